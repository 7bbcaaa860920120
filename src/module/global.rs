//! What a module says about each of its functions, variables and aliases.

use std::ops::Range;

use crate::bitstream::Record;
use crate::schema::codes::module as code;
use crate::schema::globals::{
    self, ADDRESS_SPACE_SHIFT, ATTRIBUTES, COMDAT_ID, EXPLICIT_TYPE, INITIALIZER, Slot, linkage,
};
use crate::schema::{Context, Fault, MaybeId, TypeId, ValueId};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum GlobalKind {
    Variable,
    Function,
    Alias,
    Ifunc,
}

/// LLVM's linkages, as far as removal tells them apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Linkage {
    External,
    /// Weak or common: visible, and kept although unused.
    Weak,
    LinkOnce,
    AvailableExternally,
    Appending,
    Internal,
    Private,
}

impl Linkage {
    fn decode(code: u64) -> Self {
        use linkage::*;
        match code {
            WEAK_ANY | WEAK_ODR | WEAK_ANY_OLD | WEAK_ODR_OLD | EXTERNAL_WEAK | COMMON => Self::Weak,
            APPENDING => Self::Appending,
            INTERNAL => Self::Internal,
            LINK_ONCE_ANY | LINK_ONCE_ODR | LINK_ONCE_ANY_OLD | LINK_ONCE_ODR_OLD => Self::LinkOnce,
            PRIVATE | LINKER_PRIVATE | LINKER_PRIVATE_WEAK => Self::Private,
            AVAILABLE_EXTERNALLY => Self::AvailableExternally,
            _ => Self::External,
        }
    }

    pub fn is_local(self) -> bool {
        matches!(self, Self::Internal | Self::Private)
    }

    /// Whether a definition may go once nothing in its module uses it.
    pub fn is_discardable(self) -> bool {
        self.is_local() || matches!(self, Self::LinkOnce | Self::AvailableExternally)
    }
}

bitflags::bitflags! {
    #[derive(Clone, Copy)]
    pub(crate) struct Marks: u8 {
        const HIDDEN = 1;
        const DLL_EXPORT = 1 << 1;
        const EXTERNALLY_INITIALIZED = 1 << 2;
        /// A pointer in the record's type is the global's own address. The scan then looks behind it.
        const MAY_STATE_POINTER_TYPE = 1 << 3;
    }
}

/// A module can have millions of these, so it is kept small.
pub(crate) struct Global {
    pub kind: GlobalKind,
    pub linkage: Linkage,
    pub is_definition: bool,
    pub marks: Marks,
    /// The type of what the global points to; for an alias of LLVM 3.7, the pointer's.
    pub value_type: TypeId,
    pub address_space: u32,
    /// For a function, which of the module's bodies it has. For any other, its [`Self::target`].
    pub(super) contents: MaybeId,
    /// An alias is in that of the object behind it.
    pub(super) comdat: MaybeId,
    pub(super) attributes: MaybeId,
    pub(super) name: Range<u32>,
}

impl Global {
    pub(super) fn read(record: &Record, context: &Context) -> Result<Self, Fault> {
        let (name, operands) =
            record.operands.split_at_checked(globals::name_operands(context)).ok_or(Fault::Truncated)?;
        let narrow = |operand: u64| u32::try_from(operand).map_err(|_| Fault::BadReference);
        let mut global = Self {
            kind: match record.code {
                code::VARIABLE => GlobalKind::Variable,
                code::FUNCTION => GlobalKind::Function,
                code::IFUNC => GlobalKind::Ifunc,
                _ => GlobalKind::Alias,
            },
            linkage: Linkage::External,
            is_definition: true,
            marks: if record.code == code::FUNCTION { Marks::MAY_STATE_POINTER_TYPE } else { Marks::empty() },
            value_type: TypeId(0),
            address_space: 0,
            contents: MaybeId::default(),
            comdat: MaybeId::default(),
            attributes: MaybeId::default(),
            name: match *name {
                [offset, size] => narrow(offset)?..narrow(offset.saturating_add(size))?,
                _ => 0..0,
            },
        };
        let layout = globals::layout(record.code);
        if !layout[..operands.len().min(layout.len())].contains(&Slot::Linkage) {
            return Err(Fault::Truncated);
        }
        for (&slot, &operand) in layout.iter().zip(operands) {
            match slot {
                Slot::Type => global.value_type = TypeId::from_operand(operand),
                Slot::VariableFlags if operand & EXPLICIT_TYPE == 0 => global.marks |= Marks::MAY_STATE_POINTER_TYPE,
                Slot::VariableFlags => global.address_space = narrow(operand >> ADDRESS_SPACE_SHIFT)?,
                Slot::AddressSpace => global.address_space = narrow(operand)?,
                Slot::IsDeclaration => global.is_definition = operand == 0,
                Slot::Linkage => {
                    global.linkage = Linkage::decode(operand);
                    global.marks.set(Marks::DLL_EXPORT, operand == linkage::DLL_EXPORT_OLD);
                }
                Slot::Visibility | Slot::DllStorage if global.linkage.is_local() => {}
                Slot::Visibility => global.marks.set(Marks::HIDDEN, operand == globals::HIDDEN_VISIBILITY),
                Slot::DllStorage => global.marks.set(Marks::DLL_EXPORT, operand == globals::DLL_EXPORT),
                Slot::ExternallyInitialized => global.marks.set(Marks::EXTERNALLY_INITIALIZED, operand != 0),
                Slot::Aliasee => global.contents = MaybeId::some(ValueId::from_operand(operand).0),
                INITIALIZER => {
                    global.contents = MaybeId::from_slot(operand);
                    global.is_definition = operand != 0;
                }
                COMDAT_ID => global.comdat = MaybeId::from_slot(operand),
                ATTRIBUTES => global.attributes = MaybeId::from_slot(operand),
                _ => {}
            }
        }
        Ok(global)
    }

    pub fn is_function(&self) -> bool {
        self.kind == GlobalKind::Function
    }

    pub fn is_hidden(&self) -> bool {
        self.marks.contains(Marks::HIDDEN)
    }

    pub fn has_body(&self) -> bool {
        self.is_function() && self.is_definition
    }

    /// A variable's initializer, an alias's aliasee or an ifunc's resolver.
    pub fn target(&self) -> Option<ValueId> {
        self.contents.get().filter(|_| !self.is_function()).map(ValueId)
    }

    /// Which of the module's bodies is its own.
    #[inline]
    pub(super) fn body_index(&self) -> Option<usize> {
        self.contents.get().filter(|_| self.is_function()).map(|index| index as usize)
    }

    pub fn is_variable(&self) -> bool {
        self.kind == GlobalKind::Variable
    }

    /// Whether this is a definition that other modules can name.
    pub fn is_visible(&self) -> bool {
        self.is_definition && !self.linkage.is_local()
    }
}

//! The records of the module block itself: globals, comdats and a few settings. The layouts are those of
//! `writeModuleInfo` and `writeComdats` in LLVM's `BitcodeWriter.cpp`.

use super::codes::module::*;
use super::ids::Space;
use super::operands::{Context, Operands, Walked};
use super::reference::{Fault, Role, Visitor};

/// One operand of a global's record.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Slot {
    /// Nothing that dxtrim reads, with its name.
    Other(&'static str),
    Type,
    VariableFlags,
    AddressSpace,
    IsDeclaration,
    Linkage,
    Visibility,
    DllStorage,
    ExternallyInitialized,
    Aliasee,
    /// An ID plus one, or zero.
    Optional(Space, Role),
    /// An offset in the string table. The size follows.
    Partition,
}

use Slot::{
    AddressSpace, Aliasee, DllStorage, ExternallyInitialized, IsDeclaration, Linkage, Optional, Other, Partition, Type,
    VariableFlags, Visibility,
};

// With a string table, the record of a global or a comdat starts with its name's place there.
pub(crate) const NAME_OFFSET: usize = 0;
pub(crate) const NAME_SIZE: usize = 1;
/// Without one, a comdat spells its name out, after its kind and the name's length.
pub(crate) const OLD_COMDAT_NAME: usize = 2;

// A variable's flags.
pub(crate) const IS_CONSTANT: u64 = 1;
/// The record has the type of the value, and not of its address.
pub(crate) const EXPLICIT_TYPE: u64 = 2;
pub(crate) const ADDRESS_SPACE_SHIFT: u32 = 2;

/// From `getDecodedLinkage` in LLVM's `BitcodeReader.cpp`. Any other code is external.
pub(crate) mod linkage {
    pub const WEAK_ANY_OLD: u64 = 1;
    pub const APPENDING: u64 = 2;
    pub const INTERNAL: u64 = 3;
    pub const LINK_ONCE_ANY_OLD: u64 = 4;
    pub const DLL_EXPORT_OLD: u64 = 6;
    pub const EXTERNAL_WEAK: u64 = 7;
    pub const COMMON: u64 = 8;
    pub const PRIVATE: u64 = 9;
    pub const WEAK_ODR_OLD: u64 = 10;
    pub const LINK_ONCE_ODR_OLD: u64 = 11;
    pub const AVAILABLE_EXTERNALLY: u64 = 12;
    pub const LINKER_PRIVATE: u64 = 13;
    pub const LINKER_PRIVATE_WEAK: u64 = 14;
    pub const WEAK_ANY: u64 = 16;
    pub const WEAK_ODR: u64 = 17;
    pub const LINK_ONCE_ANY: u64 = 18;
    pub const LINK_ONCE_ODR: u64 = 19;
}

pub(crate) const HIDDEN_VISIBILITY: u64 = 1;
pub(crate) const DLL_EXPORT: u64 = 2;
/// The kind of comdat that a linker keeps every copy of.
pub(crate) const NO_DEDUPLICATE: u64 = 4;

pub(crate) const INITIALIZER: Slot = Optional(Space::Value, Role::Initializer);
pub(crate) const ATTRIBUTES: Slot = Optional(Space::AttributeList, Role::Use);
pub(crate) const COMDAT_ID: Slot = Optional(Space::Comdat, Role::Use);
const SECTION: Slot = Optional(Space::Section, Role::Use);
const GC: Slot = Optional(Space::GcName, Role::Use);
const PROLOGUE: Slot = Optional(Space::Value, Role::Prologue);
const PREFIX: Slot = Optional(Space::Value, Role::Prefix);
const PERSONALITY: Slot = Optional(Space::Value, Role::Personality);
const ALIGNMENT: Slot = Other("alignment");
const THREAD_LOCAL: Slot = Other("threadLocal");
const UNNAMED_ADDRESS: Slot = Other("unnamedAddress");
const DSO_LOCAL: Slot = Other("dsoLocal");
const PARTITION_SIZE: Slot = Other("partitionSize");

/// The operands after the name of a global's record. Older writers stop sooner.
#[rustfmt::skip]
pub(crate) fn layout(code: u32) -> &'static [Slot] {
    match code {
        VARIABLE => &[
            Type, VariableFlags, INITIALIZER, Linkage, ALIGNMENT, SECTION, Visibility, THREAD_LOCAL, UNNAMED_ADDRESS,
            ExternallyInitialized, DllStorage, COMDAT_ID, ATTRIBUTES, DSO_LOCAL, Partition, PARTITION_SIZE,
            Other("sanitizers"), Other("codeModel"),
        ],
        FUNCTION => &[
            Type, Other("callingConvention"), IsDeclaration, Linkage, ATTRIBUTES, ALIGNMENT, SECTION, Visibility, GC,
            UNNAMED_ADDRESS, PROLOGUE, DllStorage, COMDAT_ID, PREFIX, PERSONALITY, DSO_LOCAL, AddressSpace, Partition,
            PARTITION_SIZE, Other("preferredAlignment"),
        ],
        ALIAS_OLD => &[Type, Aliasee, Linkage, Visibility, DllStorage, THREAD_LOCAL, UNNAMED_ADDRESS],
        ALIAS => &[
            Type, AddressSpace, Aliasee, Linkage, Visibility, DllStorage, THREAD_LOCAL, UNNAMED_ADDRESS, DSO_LOCAL,
            Partition, PARTITION_SIZE,
        ],
        IFUNC => &[Type, AddressSpace, Aliasee, Linkage, Visibility, DSO_LOCAL, Partition, PARTITION_SIZE],
        _ => &[],
    }
}

/// How many operands a global's or a comdat's name takes at the start of its record.
pub(crate) fn name_operands(context: &Context) -> usize {
    if context.has_strtab { 2 } else { 0 }
}

pub(super) fn walk(code: u32, operands: &mut Operands<impl Visitor>, context: &Context) -> Walked {
    match code {
        VARIABLE | FUNCTION | ALIAS_OLD | ALIAS | IFUNC => global(layout(code), operands, context),
        COMDAT if context.has_strtab => {
            operands.string()?;
            operands.pass(["kind"])?;
            operands.end(0)
        }
        COMDAT => operands.pass(["kind", "nameLength"]),
        VERSION | TRIPLE | DATA_LAYOUT | ASM | ASM_PROPERTY | SECTION_NAME | DEPENDENT_LIBRARY | GC_NAME
        | SOURCE_FILENAME | VST_OFFSET | METADATA_COUNT | HASH | GUID_LIST => Ok(()),
        _ => Err(Fault::UnknownCode),
    }
}

fn global(layout: &[Slot], operands: &mut Operands<impl Visitor>, context: &Context) -> Walked {
    if context.has_strtab {
        operands.string()?;
    }
    let start = operands.next;
    for (position, &slot) in layout.iter().enumerate() {
        if !operands.seek(start + position) {
            break;
        }
        match slot {
            Type => operands.type_id()?,
            Aliasee => operands.id(Space::Value, Role::Aliasee)?,
            Optional(space, role) => operands.optional_id(space, role)?,
            Partition => operands.string()?,
            _ => {}
        }
    }
    operands.seek(start);
    operands.end(layout.len())
}

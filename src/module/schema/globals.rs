//! The records of the module block itself: globals, comdats and a few settings.

use super::{Context, Fault, Operands, Role, Visitor, Walked};
use crate::module::Space;
use crate::module::codes::module::*;

/// One operand of a global's record.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::module) enum Slot {
    /// Nothing that dxtrim reads.
    Plain,
    Type,
    /// Constness in bit 0, then [`EXPLICIT_TYPE`], and the address space above them.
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
    AddressSpace, Aliasee, DllStorage, ExternallyInitialized, IsDeclaration, Linkage, Optional, Partition, Plain, Type,
    VariableFlags, Visibility,
};

/// In a variable's flags: the record has the type of the value, and not of its address.
pub(in crate::module) const EXPLICIT_TYPE: u64 = 2;

pub(in crate::module) const INITIALIZER: Slot = Optional(Space::Value, Role::Initializer);
pub(in crate::module) const ATTRIBUTES: Slot = Optional(Space::AttributeList, Role::Use);
pub(in crate::module) const COMDAT_ID: Slot = Optional(Space::Comdat, Role::Use);
const SECTION: Slot = Optional(Space::Section, Role::Use);
const GC: Slot = Optional(Space::GcName, Role::Use);
const PROLOGUE: Slot = Optional(Space::Value, Role::Prologue);
const PREFIX: Slot = Optional(Space::Value, Role::Prefix);
const PERSONALITY: Slot = Optional(Space::Value, Role::Personality);

/// The operands after the name of a global's record. Older writers stop sooner.
#[rustfmt::skip]
pub(in crate::module) fn layout(code: u32) -> &'static [Slot] {
    match code {
        VARIABLE => &[
            Type, VariableFlags, INITIALIZER, Linkage, Plain, SECTION, Visibility, Plain, Plain, ExternallyInitialized,
            DllStorage, COMDAT_ID, ATTRIBUTES, Plain, Partition, Plain, Plain, Plain,
        ],
        FUNCTION => &[
            Type, Plain, IsDeclaration, Linkage, ATTRIBUTES, Plain, SECTION, Visibility, GC, Plain, PROLOGUE,
            DllStorage, COMDAT_ID, PREFIX, PERSONALITY, Plain, AddressSpace, Partition, Plain, Plain,
        ],
        ALIAS_OLD => &[Type, Aliasee, Linkage, Visibility, DllStorage, Plain, Plain],
        ALIAS => &[Type, AddressSpace, Aliasee, Linkage, Visibility, DllStorage, Plain, Plain, Plain, Partition, Plain],
        IFUNC => &[Type, AddressSpace, Aliasee, Linkage, Visibility, Plain, Partition, Plain],
        _ => &[],
    }
}

/// How many operands a global's or a comdat's name takes at the start of its record.
pub(in crate::module) fn name_operands(context: &Context) -> usize {
    if context.has_strtab { 2 } else { 0 }
}

pub(super) fn walk(code: u32, operands: &mut Operands<impl Visitor>, context: &Context) -> Walked {
    match code {
        VARIABLE | FUNCTION | ALIAS_OLD | ALIAS | IFUNC => global(layout(code), operands, context),
        COMDAT if context.has_strtab => {
            operands.string()?;
            operands.skip(1)?;
            operands.end(0)
        }
        COMDAT => operands.skip(2),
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

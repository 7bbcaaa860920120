//! What LLVM's records mean: their codes, what each defines, and which operands refer to what.
//!
//! A walk shows every reference in a record to a [`Visitor`] and stores the visitor's answer in its place. Marking
//! answers with the same number and writing with the new one, so the two cannot disagree about a layout.
//!
//! A layout is picked by record code and flag bits, not by LLVM version. Since LLVM adds references by appending
//! operands, a record longer than its known layout is refused.

pub(crate) mod attributes;
pub(crate) mod blobs;
pub(crate) mod codes;
pub(crate) mod constants;
pub(crate) mod debug_info;
pub(crate) mod globals;
mod ids;
pub(crate) mod instructions;
pub(crate) mod metadata;
mod operands;
mod reference;
pub(crate) mod signed;
pub(crate) mod strings;
pub(crate) mod summary;
pub(crate) mod types;

use self::codes::{SOLE_RECORD, attribute, block, constant, module, value_name};
pub(crate) use self::ids::{Item, ItemSet, MaybeId, MetadataId, PerSpace, Space, TypeId, ValueId};
pub(crate) use self::operands::{Context, Signature};
use self::operands::{Operands, Walked};
pub(crate) use self::reference::{Fault, GONE, Reference, Role, Roles, Spelling, Visitor, Watcher};
use crate::bitstream::Record;

/// The table that a record adds one item to. A STRINGS record adds many, and [`strings`] says which.
#[inline(always)]
pub(crate) fn defined_space(block_id: u32, code: u32) -> Option<Space> {
    match (block_id, code) {
        (block::METADATA | block::METADATA_KINDS, _) => metadata::defined_space(code),
        (block::CONSTANTS, constant::SET_TYPE) => None,
        (block::CONSTANTS, _) => Some(Space::Value),
        (block::TYPES, codes::types::COUNT | codes::types::STRUCT_NAME) => None,
        (block::TYPES, _) => Some(Space::Type),
        (block::MODULE, module::VARIABLE | module::FUNCTION) => Some(Space::Value),
        (block::MODULE, module::ALIAS_OLD | module::ALIAS | module::IFUNC) => Some(Space::Value),
        (block::MODULE, module::COMDAT) => Some(Space::Comdat),
        (block::MODULE, module::SECTION_NAME) => Some(Space::Section),
        (block::MODULE, module::GC_NAME) => Some(Space::GcName),
        (block::ATTRIBUTE_LISTS, attribute::LIST | attribute::LIST_OLD) => Some(Space::AttributeList),
        (block::ATTRIBUTE_GROUPS, attribute::GROUP) => Some(Space::AttributeGroup),
        (block::BUNDLE_TAGS, SOLE_RECORD) => Some(Space::BundleTag),
        _ => None,
    }
}

/// Where the text starts in a record that ends in some, with one character to an operand.
pub(crate) fn text_start(block_id: u32, code: u32) -> Option<usize> {
    use self::codes::{identification, metadata, types};
    let before: &[&str] = match (block_id, code) {
        (block::METADATA, metadata::STRING | metadata::NAME) | (block::TYPES, types::STRUCT_NAME) => &[],
        (block::CONSTANTS, constant::STRING | constant::C_STRING) => &[],
        (block::MODULE, module::TRIPLE | module::DATA_LAYOUT | module::ASM | module::SOURCE_FILENAME) => &[],
        (block::IDENTIFICATION, identification::PRODUCER) | (block::BUNDLE_TAGS | block::SYNC_SCOPES, _) => &[],
        (block::METADATA | block::METADATA_KINDS, metadata::KIND) => &["id"],
        (block::VALUE_NAMES, value_name::VALUE | value_name::BASIC_BLOCK) => &["id"],
        _ => return None,
    };
    Some(before.len())
}

/// Walks any record that is not an instruction.
pub(crate) fn walk(block_id: u32, record: &mut Record, context: &Context, visitor: &mut impl Visitor) -> Walked {
    let operands = &mut Operands { all: &mut record.operands, next: 0, visitor };
    match (block_id, record.code) {
        (block::METADATA | block::METADATA_KINDS | block::ATTACHMENTS, code) => metadata::walk(code, operands, context),
        (block::CONSTANTS, code) => constants::walk(code, operands),
        (block::MODULE, code) => globals::walk(code, operands, context),
        (block::TYPES, code) => types::walk(code, operands),
        (block::ATTRIBUTE_LISTS | block::ATTRIBUTE_GROUPS, code) => attributes::walk(code, operands),
        (block::SUMMARY, code) => summary::walk(code, operands, context.summary_version),
        (block::VALUE_NAMES, value_name::VALUE) => operands.id(Space::Value, Role::Use),
        (block::VALUE_NAMES, value_name::BASIC_BLOCK) => Ok(()),
        (block::BUNDLE_TAGS | block::SYNC_SCOPES, SOLE_RECORD) => Ok(()),
        _ => Err(Fault::UnknownCode),
    }
}

//! Metadata, debug info and attachments.

use super::{Context, Fault, Operands, Role, Visitor, Walked};
use crate::module::Space;
use crate::module::codes::metadata::*;

// The operands that lead from a compile unit to the globals that it describes.
pub(crate) const UNIT_SUBPROGRAMS: usize = 11;
pub(crate) const UNIT_VARIABLES: usize = 12;
/// Up to LLVM 3.7. Later the function names its subprogram, and this is another node.
pub(crate) const SUBPROGRAM_FUNCTION: usize = 15;
/// Up to LLVM 3.9. Later the variable names its description, and this is another node.
pub(crate) const VARIABLE_GLOBAL: usize = 9;

#[inline]
pub(super) fn walk(code: u32, operands: &mut Operands<impl Visitor>, context: &Context) -> Walked {
    match code {
        STRING | STRINGS | NAME | KIND | INDEX_OFFSET | INDEX | EXPRESSION => Ok(()),
        VALUE => {
            operands.type_id()?;
            operands.id(Space::Value, Role::Described)?;
            operands.end(0)
        }
        NODE | DISTINCT_NODE => operands.rest(optional),
        NAMED_NODE | ARGUMENT_LIST => operands.rest(required),
        GENERIC_DEBUG => {
            operands.skip(3)?;
            operands.rest(optional)
        }
        LOCATION => {
            operands.skip(3)?;
            required(operands)?;
            optional(operands)?;
            operands.end(3)
        }
        ATTACHMENT => {
            // An instruction's index, unless the attachments are the function's own.
            operands.skip(operands.left() as u64 % 2)?;
            attachments(operands, context)
        }
        GLOBAL_ATTACHMENT => {
            operands.value_id()?;
            attachments(operands, context)
        }
        ENUMERATOR => {
            operands.skip(2)?;
            optional(operands)
        }
        FIXED_POINT_TYPE => fixed_point_type(operands),
        NODE_OLD | FUNCTION_NODE_OLD => Err(Fault::TooOld),
        _ => {
            let flags = operands.all.first().copied().unwrap_or(0);
            let (references, longest) = debug_layout(code, flags, operands.all.len())?;
            operands.end(longest)?;
            optional_at(references, operands)
        }
    }
}

/// A set of operand positions.
macro_rules! at {
    ($($position:literal),*) => { 0 $(| 1 << $position)* };
}

/// The operands of a debug-info node that are references, and how many operands it can have.
fn debug_layout(code: u32, flags: u64, length: usize) -> Walked<(u32, usize)> {
    let when = |bit: u64, positions: u32| if flags & bit != 0 { positions } else { 0 };
    let version = flags >> 1;
    Ok(match code {
        SUBRANGE if version == 0 => (at![], 3),
        SUBRANGE if version == 1 => (at![1], 3),
        SUBRANGE if version == 2 => (at![1, 2, 3, 4], 5),
        GENERIC_SUBRANGE => (at![1, 2, 3, 4], 5),
        FILE => (at![1, 2, 4, 5], 6),
        // The flags here say that sizes and offsets are nodes.
        BASIC_TYPE => (at![2, 9, 11] | when(2, at![3]), 12),
        DERIVED_TYPE => (at![2, 3, 5, 6, 11, 13] | when(2, at![7, 9]), 15),
        COMPOSITE_TYPE => (at![2, 3, 5, 6, 11, 13, 14, 15, 16, 17, 18, 19, 20, 21, 23, 25] | when(4, at![7, 9]), 26),
        SUBRANGE_TYPE => (at![1, 2, 4, 8, 9, 10, 11, 12] | when(2, at![5]), 13),
        STRING_TYPE if length <= 8 => (at![2, 3, 4], 8),
        STRING_TYPE => (at![2, 3, 4, 5] | when(2, at![6]), 9),
        SUBROUTINE_TYPE => (at![2], 4),
        COMPILE_UNIT => (at![2, 3, 5, 7, 9, 10, 11, 12, 13, 15, 20, 21], 24),
        SUBPROGRAM if flags & 4 != 0 => (at![1, 2, 3, 4, 6, 8, 12, 13, 14, 15, 17, 18, 19], 21),
        SUBPROGRAM => (at![1, 2, 3, 4, 6, 10, 15, 16, 17, 18, 20], 21),
        LEXICAL_BLOCK => (at![1, 2], 5),
        LEXICAL_BLOCK_FILE | TEMPLATE_TYPE => (at![1, 2], 4),
        NAMESPACE => (at![1, 2, 3], 5),
        TEMPLATE_VALUE if length <= 5 => (at![2, 3, 4], 5),
        TEMPLATE_VALUE => (at![2, 3, 5], 6),
        GLOBAL_VARIABLE if version <= 2 => (at![1, 2, 3, 4, 6, 9, 10, 12], 13),
        LOCAL_VARIABLE if flags & 2 != 0 || length <= 8 => (at![1, 2, 3, 5, 9], 10),
        LOCAL_VARIABLE => (at![2, 3, 4, 6, 9], 10),
        OBJC_PROPERTY => (at![1, 2, 4, 5, 7], 8),
        IMPORTED_ENTITY => (at![2, 3, 5, 6, 7], 8),
        MODULE => (at![1, 2, 3, 4, 5, 6], 9),
        MACRO | MACRO_FILE => (at![3, 4], 5),
        VARIABLE_EXPRESSION => (at![1, 2], 3),
        LABEL => (at![1, 2, 3], 7),
        COMMON_BLOCK => (at![1, 2, 3, 4], 6),
        ASSIGN_ID => (at![], 1),
        SUBRANGE | GLOBAL_VARIABLE => return Err(Fault::UnknownOperands),
        _ => return Err(Fault::UnknownCode),
    })
}

/// Whether a record of a metadata block is known to take one ID.
pub(in crate::module) fn is_node(code: u32) -> bool {
    matches!(code, STRING | VALUE | NODE | DISTINCT_NODE | GENERIC_DEBUG | LOCATION | EXPRESSION | ARGUMENT_LIST)
        || matches!(code, ENUMERATOR | FIXED_POINT_TYPE)
        || debug_layout(code, 0, 0).is_ok()
}

/// Whether a record of a metadata block is debug info.
pub(crate) fn is_debug_node(code: u32) -> bool {
    !matches!(code, STRING | VALUE | NODE | DISTINCT_NODE) && is_node(code)
}

fn fixed_point_type(operands: &mut Operands<impl Visitor>) -> Walked {
    let size_is_node = operands.plain()? & 2 != 0;
    optional_at(if size_is_node { at![2, 3] } else { at![2] }, operands)?;
    operands.seek(9);
    for _numerator_and_denominator in 0..2 {
        let words = operands.plain()? >> 32;
        operands.skip(words)?;
    }
    // LLVM 23 adds a file, a line and a scope.
    if operands.left() > 0 {
        optional(operands)?;
        operands.skip(1)?;
        optional(operands)?;
    }
    operands.end(0)
}

fn attachments(operands: &mut Operands<impl Visitor>, context: &Context) -> Walked {
    operands.rest(|operands| {
        let pins = context.pinning_kinds.contains(&operands.all[operands.next]);
        operands.id(Space::MetadataKind, Role::Use)?;
        operands.id(Space::Metadata, if pins { Role::Pinned } else { Role::Use })
    })
}

#[inline(always)]
fn optional_at(mut positions: u32, operands: &mut Operands<impl Visitor>) -> Walked {
    while positions != 0 && operands.seek(positions.trailing_zeros() as usize) {
        optional(operands)?;
        positions &= positions - 1;
    }
    Ok(())
}

#[inline(always)]
pub(super) fn optional(operands: &mut Operands<impl Visitor>) -> Walked {
    operands.optional_id(Space::Metadata, Role::Optional)
}

#[inline(always)]
pub(super) fn required(operands: &mut Operands<impl Visitor>) -> Walked {
    operands.id(Space::Metadata, Role::Use)
}

//! Metadata and attachments, as `parseOneMetadata` in LLVM's `MetadataLoader.cpp` reads them.

use super::codes::metadata::*;
use super::debug_info::{self, is_debug_node};
use super::ids::Space;
use super::operands::{Context, Operands, Walked};
use super::reference::{Fault, Role, Visitor};

/// Of a VALUE record, after its type.
pub(crate) const VALUE_ID: usize = 1;
/// Of a KIND record, after its ID.
pub(crate) const KIND_NAME: usize = 1;
/// Of a GLOBAL_ATTACHMENT record. Pairs of a kind and a node follow.
pub(crate) const ATTACHED_TO: usize = 0;

#[inline(always)]
pub(super) fn defined_space(code: u32) -> Option<Space> {
    match code {
        STRING | VALUE | NODE | DISTINCT_NODE => Some(Space::Metadata),
        NAMED_NODE => Some(Space::NamedMetadata),
        KIND => Some(Space::MetadataKind),
        _ => is_debug_node(code).then_some(Space::Metadata),
    }
}

#[inline]
pub(super) fn walk(code: u32, operands: &mut Operands<impl Visitor>, context: &Context) -> Walked {
    match code {
        STRINGS if context.is_llvm_3_7 => Err(Fault::UnknownCode),
        STRING | STRINGS | NAME | KIND | INDEX_OFFSET | INDEX | EXPRESSION => Ok(()),
        VALUE => {
            operands.type_id()?;
            operands.id(Space::Value, Role::Described)?;
            operands.end(0)
        }
        NODE | DISTINCT_NODE => operands.rest(optional),
        NAMED_NODE | ARGUMENT_LIST => operands.rest(required),
        GENERIC_DEBUG => {
            operands.pass(["form", "tag", "version"])?;
            operands.rest(optional)
        }
        LOCATION => {
            operands.pass(["form", "line", "column"])?;
            // Its scope, and where that was inlined.
            required(operands)?;
            optional(operands)?;
            operands.end(["isImplicit", "atomGroup", "atomRank"].len())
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
            operands.pass(["form", "valueOrWidth"])?;
            // Its name.
            optional(operands)
        }
        NODE_OLD | FUNCTION_NODE_OLD => Err(Fault::TooOld),
        _ => debug_node(code, operands),
    }
}

fn debug_node(code: u32, operands: &mut Operands<impl Visitor>) -> Walked {
    let form = operands.all.first().copied().unwrap_or(0);
    let layout = debug_info::layout_of(code, form, operands.all.len())?;
    let mut positions = layout.references;
    while positions != 0 && operands.seek(positions.trailing_zeros() as usize) {
        optional(operands)?;
        positions &= positions - 1;
    }
    operands.seek(layout.length);
    if code == FIXED_POINT_TYPE {
        rest_of_fixed_point_type(operands)?;
    }
    operands.end(0)
}

fn rest_of_fixed_point_type(operands: &mut Operands<impl Visitor>) -> Walked {
    for _numerator_and_denominator in 0..2 {
        let words = operands.plain()? >> 32;
        operands.skip(words)?;
    }
    // LLVM 23 adds a file, a line and a scope.
    if operands.left() > 0 {
        optional(operands)?;
        operands.pass(["line"])?;
        optional(operands)?;
    }
    Ok(())
}

fn attachments(operands: &mut Operands<impl Visitor>, context: &Context) -> Walked {
    operands.rest(|operands| {
        let pins = context.pinning_kinds.contains(&operands.all[operands.next]);
        operands.id(Space::MetadataKind, Role::Use)?;
        operands.id(Space::Metadata, if pins { Role::Pinned } else { Role::Use })
    })
}

#[inline(always)]
pub(super) fn optional(operands: &mut Operands<impl Visitor>) -> Walked {
    operands.optional_id(Space::Metadata, Role::Optional)
}

#[inline(always)]
pub(super) fn required(operands: &mut Operands<impl Visitor>) -> Walked {
    operands.id(Space::Metadata, Role::Use)
}

//! A module's summary for link-time optimization. The layouts are those of `parseEntireSummary` in LLVM's
//! `BitcodeReader.cpp`.

use super::{Fault, Operands, Role, Visitor, Walked};
use crate::module::Space;
use crate::module::codes::summary::*;

/// From LLVM 5 to LLVM 23.
pub(in crate::module) const KNOWN_VERSIONS: std::ops::RangeInclusive<u64> = 4..=14;

// A global's entry starts with these two operands.
pub(in crate::module) const SUBJECT: usize = 0;
pub(in crate::module) const SUBJECT_FLAGS: usize = 1;

/// What a record is about.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::module) enum Topic {
    Module,
    /// The global in its [`SUBJECT`] operand.
    Global,
    /// The function whose entry comes next.
    NextFunction,
}

pub(in crate::module) fn topic(code: u32) -> Topic {
    match code {
        FUNCTION | PROFILED_FUNCTION | WEIGHTED_FUNCTION | VARIABLE | VIRTUAL_TABLE | ALIAS => Topic::Global,
        TYPE_TESTS..=CHECKED_CONSTANT_CALL | PARAMETER_ACCESS | CALL_SITE | ALLOCATION | ALLOCATION_CONTEXTS => {
            Topic::NextFunction
        }
        _ => Topic::Module,
    }
}

pub(super) fn walk(code: u32, operands: &mut Operands<impl Visitor>, version: u64) -> Walked {
    if topic(code) == Topic::Global {
        operands.value_id()?;
        operands.skip(1)?;
    }
    match code {
        FUNCTION | PROFILED_FUNCTION | WEIGHTED_FUNCTION => {
            // Its length and flags; then how many references it has, and how many of those only read or write.
            operands.skip(2)?;
            let references = operands.plain()?;
            operands.skip(u64::from(version >= 5) + u64::from(version >= 7))?;
            (0..references).try_for_each(|_| operands.value_id())?;
            operands.rest(|call| call.value_id().and_then(|()| call.skip((code != FUNCTION).into())))
        }
        VARIABLE => {
            operands.skip((version >= 5).into())?;
            // The list of constructors can lose members.
            operands.rest(|references| references.id(Space::Value, Role::Listed))
        }
        VIRTUAL_TABLE => {
            operands.skip(1)?;
            (0..operands.plain()?).try_for_each(|_| operands.value_id())?;
            operands.rest(|slot| slot.value_id().and_then(|()| slot.skip(1)))
        }
        ALIAS => operands.value_id().and_then(|()| operands.end(0)),
        COMPATIBLE_TABLES => {
            operands.string()?;
            operands.rest(|table| table.skip(1).and_then(|()| table.id(Space::Value, Role::Listed)))
        }
        PARAMETER_ACCESS => operands.rest(parameter_access),
        VALUE_GUID | CALL_SITE => operands.value_id(),
        TYPE_TESTS..=CHECKED_CONSTANT_CALL | ALLOCATION | ALLOCATION_CONTEXTS => Ok(()),
        VERSION | FLAGS | BLOCK_COUNT | STACK_IDS | CONTEXT_TREE => Ok(()),
        _ => Err(Fault::UnknownCode),
    }
}

/// A parameter and its range, then each call that it is passed to: a parameter, the callee and a range.
fn parameter_access(operands: &mut Operands<impl Visitor>) -> Walked {
    operands.skip(3)?;
    for _call in 0..operands.plain()? {
        operands.skip(1)?;
        operands.value_id()?;
        operands.skip(2)?;
    }
    Ok(())
}

/// Takes the listed values that a walk has found [`GONE`](super::GONE) out of a record.
pub(in crate::module) fn close_gaps(code: u32, operands: &mut Vec<u64>) {
    const NAME_OPERANDS: usize = 2;
    let stays = |value: u64| value != u64::from(super::GONE);
    match code {
        VARIABLE => operands.retain(|&value| stays(value)),
        COMPATIBLE_TABLES => {
            let tables = operands.split_off(NAME_OPERANDS);
            operands.extend(tables.chunks(2).filter(|offset_and_table| stays(offset_and_table[1])).flatten());
        }
        _ => {}
    }
}

//! A module's summary for link-time optimization. The layouts are those of `parseEntireSummary` in LLVM's
//! `BitcodeReader.cpp`.

use super::codes::summary::*;
use super::ids::Space;
use super::operands::{Operands, Walked};
use super::reference::{Fault, GONE, Role, Visitor};

/// From LLVM 5 to LLVM 23.
pub(crate) const KNOWN_VERSIONS: std::ops::RangeInclusive<u64> = 4..=14;

// A global's entry starts with these two operands.
pub(crate) const SUBJECT: usize = 0;
pub(crate) const SUBJECT_FLAGS: usize = 1;

/// What a record is about.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Topic {
    Module,
    /// The global in its [`SUBJECT`] operand.
    Global,
    /// The function whose entry comes next.
    NextFunction,
}

pub(crate) fn topic(code: u32) -> Topic {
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
        operands.pass(["flags"])?;
    }
    match code {
        FUNCTION | PROFILED_FUNCTION | WEIGHTED_FUNCTION => {
            operands.pass(["instructions", "functionFlags"])?;
            let references = operands.plain()?;
            // How many of those only read, and how many only write.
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
            operands.pass(["variableFlags"])?;
            (0..operands.plain()?).try_for_each(|_| operands.value_id())?;
            operands.rest(|slot| slot.value_id().and_then(|()| slot.pass(["offset"])))
        }
        ALIAS => operands.value_id().and_then(|()| operands.end(0)),
        COMPATIBLE_TABLES => {
            operands.string()?;
            operands.rest(|table| table.pass(["offset"]).and_then(|()| table.id(Space::Value, Role::Listed)))
        }
        PARAMETER_ACCESS => operands.rest(parameter_access),
        VALUE_GUID | CALL_SITE => operands.value_id(),
        TYPE_TESTS..=CHECKED_CONSTANT_CALL | ALLOCATION | ALLOCATION_CONTEXTS => Ok(()),
        VERSION | FLAGS | BLOCK_COUNT | STACK_IDS | CONTEXT_TREE => Ok(()),
        _ => Err(Fault::UnknownCode),
    }
}

/// A parameter, then each call that it is passed to.
fn parameter_access(operands: &mut Operands<impl Visitor>) -> Walked {
    operands.pass(["parameter", "lower", "upper"])?;
    for _call in 0..operands.plain()? {
        operands.pass(["parameter"])?;
        operands.value_id()?;
        operands.pass(["lower", "upper"])?;
    }
    Ok(())
}

/// Takes the listed values that a walk has found [`GONE`] out of a record.
pub(crate) fn close_gaps(code: u32, operands: &mut Vec<u64>) {
    const NAME_OPERANDS: usize = 2;
    let stays = |value: u64| value != u64::from(GONE);
    match code {
        VARIABLE => operands.retain(|&value| stays(value)),
        COMPATIBLE_TABLES => {
            let tables = operands.split_off(NAME_OPERANDS);
            operands.extend(tables.chunks(2).filter(|offset_and_table| stays(offset_and_table[1])).flatten());
        }
        _ => {}
    }
}

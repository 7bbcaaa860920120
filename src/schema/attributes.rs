//! Attribute lists and their groups, as `parseAttributeGroupBlock` in LLVM's `BitcodeReader.cpp` reads them.

use super::codes::attribute::{GROUP, LIST, LIST_OLD};
use super::ids::Space;
use super::operands::{Operands, Walked};
use super::reference::{Fault, Role, Visitor, Watcher};

/// Of a group, after its ID: what it is about. Its attributes follow.
const SLOT: usize = 1;
/// The function itself, and not its result or a parameter.
const FUNCTION_SLOT: u64 = 0xffff_ffff;

pub(super) fn walk(code: u32, operands: &mut Operands<impl Visitor>) -> Walked {
    let group_id = |operands: &mut Operands<_>| operands.id(Space::AttributeGroup, Role::Use);
    match code {
        LIST => operands.rest(group_id),
        GROUP => {
            group_id(operands)?;
            operands.pass(["slot"])?;
            operands.rest(|operands| attribute(operands).map(drop))
        }
        // This spells its attributes out as bits, in place of naming groups.
        LIST_OLD => Ok(()),
        _ => Err(Fault::UnknownCode),
    }
}

/// Whether a group gives its function the string attribute `key`.
pub(crate) fn marks_function(group: &mut [u64], key: &str) -> bool {
    if group.get(SLOT) != Some(&FUNCTION_SLOT) {
        return false;
    }
    let operands = &mut Operands { all: group, next: SLOT + 1, visitor: &mut Watcher(|_| Ok(())) };
    while let Ok(found) = attribute(operands) {
        if operands.all[found].iter().copied().eq(key.bytes().map(u64::from)) {
            return true;
        }
    }
    false
}

/// Takes one attribute, and returns where its key is if that is a string.
fn attribute(operands: &mut Operands<impl Visitor>) -> Walked<std::ops::Range<usize>> {
    const FLAG: u64 = 0;
    const INTEGER: u64 = 1;
    const KEY: u64 = 3;
    const KEY_AND_VALUE: u64 = 4;
    const MISSING_TYPE: u64 = 5;
    const TYPE: u64 = 6;
    const RANGE: u64 = 7;
    const RANGE_LIST: u64 = 8;

    let kind = operands.plain()?;
    if let KEY | KEY_AND_VALUE = kind {
        let start = operands.next;
        while operands.plain()? != 0 {}
        let key = start..operands.next - 1;
        while kind == KEY_AND_VALUE && operands.plain()? != 0 {}
        return Ok(key);
    }
    operands.pass(["key"])?;
    match kind {
        FLAG | MISSING_TYPE => {}
        INTEGER => operands.pass(["value"])?,
        TYPE => operands.type_id()?,
        RANGE | RANGE_LIST => {
            let count = if kind == RANGE { 1 } else { operands.plain()? };
            let bit_width = operands.plain()?;
            (0..count).try_for_each(|_| operands.skip_range(bit_width))?;
        }
        _ => return Err(Fault::UnknownOperands),
    }
    Ok(0..0)
}

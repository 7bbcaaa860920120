//! Constants, as `parseConstants` in LLVM's `BitcodeReader.cpp` reads them. Value IDs are absolute, in a body too.

use super::codes::constant::*;
use super::operands::{Operands, Walked};
use super::reference::{Fault, Visitor};
use super::signed;
use crate::bitstream::Record;

/// The operand that a cast converts, or any other constant's first.
#[inline]
pub(crate) fn key_operand(record: &Record) -> u64 {
    record.operand(if record.code == CAST { ["opcode", "type"].len() } else { 0 })
}

/// An integer's value, sign-extended, from its record's code and first operand.
pub(crate) fn integer(code: u32, operand: u64) -> Option<u64> {
    match code {
        NULL => Some(0),
        INTEGER => Some(signed::decode(operand) as u64),
        _ => None,
    }
}

pub(crate) fn is_assembly(code: u32) -> bool {
    matches!(code, INLINE_ASM | INLINE_ASM_OLD | INLINE_ASM_OLD2 | INLINE_ASM_OLD3)
}

/// The text of a record that [`is_assembly`]. It follows its type, if that is stated, its flags and its length.
pub(crate) fn assembly_text(record: &Record) -> Vec<u8> {
    let length_at = if record.code == INLINE_ASM { 2 } else { 1 };
    record.text(length_at + 1).take(record.operand(length_at) as usize).collect()
}

/// One of the operands that a constant expression starts with.
#[derive(Clone, Copy)]
enum Operand {
    Type,
    Value,
    /// An opcode, a predicate or a basic block.
    Number,
}

/// Whether a constant refers to nothing but its own type, so that it need not be read to be marked.
#[inline]
pub(crate) fn is_leaf(code: u32) -> bool {
    matches!(code, NULL | UNDEF | POISON | INTEGER | WIDE_INTEGER | FLOAT | STRING | C_STRING | DATA | BYTE | WIDE_BYTE)
        || matches!(code, INLINE_ASM_OLD | INLINE_ASM_OLD2 | INLINE_ASM_OLD3)
}

#[inline]
pub(super) fn walk(code: u32, operands: &mut Operands<impl Visitor>) -> Walked {
    use Operand::{Number, Type, Value};
    let layout: &[Operand] = match code {
        _ if is_leaf(code) => return Ok(()),
        AGGREGATE => return operands.rest(Operands::value_id),
        GEP_OLD | INBOUNDS_GEP | GEP_WITH_INDEX | GEP | GEP_WITH_RANGE => return gep(code, operands),
        INLINE_ASM => return operands.type_id(),
        SET_TYPE => &[Type],
        UNOP => &[Number, Value],
        BINOP => &[Number, Value, Value],
        CAST => &[Number, Type, Value],
        SELECT | SHUFFLE => &[Value, Value, Value],
        WIDENING_SHUFFLE => &[Type, Value, Value, Value],
        // The index was once always an i32.
        EXTRACT_ELEMENT if operands.left() == 3 => &[Type, Value, Value],
        INSERT_ELEMENT if operands.left() == 3 => &[Value, Value, Value],
        EXTRACT_ELEMENT => &[Type, Value, Type, Value],
        INSERT_ELEMENT => &[Value, Value, Type, Value],
        COMPARE => &[Type, Value, Value, Number],
        BLOCK_ADDRESS => &[Type, Value, Number],
        DSO_LOCAL_EQUIVALENT | NO_CFI => &[Type, Value],
        PTRAUTH => &[Value; 4],
        PTRAUTH2 => &[Value; 5],
        _ => return Err(Fault::UnknownCode),
    };
    for operand in layout {
        match operand {
            Type => operands.type_id()?,
            Value => operands.value_id()?,
            Number => operands.skip(1)?,
        }
    }
    let may_have_flags = matches!(code, UNOP | BINOP);
    operands.end(may_have_flags.into())
}

fn gep(code: u32, operands: &mut Operands<impl Visitor>) -> Walked {
    let has_flags = !matches!(code, GEP_OLD | INBOUNDS_GEP);
    if has_flags || operands.left() % 2 == 1 {
        operands.type_id()?;
    }
    operands.skip(has_flags.into())?;
    if code == GEP_WITH_RANGE {
        let bit_width = operands.plain()?;
        operands.skip_range(bit_width)?;
    }
    operands.rest(|operands| {
        operands.type_id()?;
        operands.value_id()
    })
}

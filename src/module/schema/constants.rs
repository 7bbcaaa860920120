//! Constants. Their value IDs are absolute, in a body too.

use super::{Fault, Operands, Visitor, Walked};
use crate::module::codes::constant::*;

/// Whether a constant refers to nothing but its own type, so that it need not be read to be marked.
#[inline]
pub(in crate::module) fn is_leaf(code: u32) -> bool {
    matches!(code, NULL | UNDEF | POISON | INTEGER | WIDE_INTEGER | FLOAT | STRING | C_STRING | DATA | BYTE | WIDE_BYTE)
        || matches!(code, INLINE_ASM_OLD | INLINE_ASM_OLD2 | INLINE_ASM_OLD3)
}

#[inline]
pub(super) fn walk(code: u32, operands: &mut Operands<impl Visitor>) -> Walked {
    // The leading operands, as type, value or plain; then how many plain ones may follow.
    let (layout, trailing) = match code {
        _ if is_leaf(code) => return Ok(()),
        AGGREGATE => return operands.rest(Operands::value_id),
        GEP_OLD | INBOUNDS_GEP | GEP_WITH_INDEX | GEP | GEP_WITH_RANGE => return gep(code, operands),
        INLINE_ASM => return operands.type_id(),
        SET_TYPE => ("t", 0),
        UNOP => ("-v", 1),
        BINOP => ("-vv", 1),
        CAST => ("-tv", 0),
        SELECT | SHUFFLE => ("vvv", 0),
        WIDENING_SHUFFLE => ("tvvv", 0),
        // The index was once always an i32.
        EXTRACT_ELEMENT if operands.left() == 3 => ("tvv", 0),
        INSERT_ELEMENT if operands.left() == 3 => ("vvv", 0),
        EXTRACT_ELEMENT => ("tvtv", 0),
        INSERT_ELEMENT => ("vvtv", 0),
        COMPARE => ("tvv-", 0),
        BLOCK_ADDRESS => ("tv-", 0),
        DSO_LOCAL_EQUIVALENT | NO_CFI => ("tv", 0),
        PTRAUTH => ("vvvv", 0),
        PTRAUTH2 => ("vvvvv", 0),
        _ => return Err(Fault::UnknownCode),
    };
    for operand in layout.bytes() {
        match operand {
            b't' => operands.type_id()?,
            b'v' => operands.value_id()?,
            _ => operands.skip(1)?,
        }
    }
    operands.end(trailing)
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

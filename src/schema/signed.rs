//! Signed numbers as operands: the magnitude, with the sign in the lowest bit. See `emitSignedInt64` in LLVM's
//! `BitcodeWriter.cpp`.

#[inline(always)]
pub(crate) fn encode(value: i64) -> u64 {
    value.unsigned_abs() << 1 | u64::from(value < 0)
}

#[inline(always)]
pub(crate) fn decode(operand: u64) -> i64 {
    let magnitude = (operand >> 1) as i64;
    match operand {
        // There is no minus zero, so that stands for the one number whose magnitude does not fit.
        1 => i64::MIN,
        _ if operand & 1 == 1 => -magnitude,
        _ => magnitude,
    }
}

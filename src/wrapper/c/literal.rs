//! An integer as C spells it.

#[derive(Clone, Copy)]
pub(super) struct Literal<'t> {
    /// `0x` in either case, or nothing.
    pub prefix: &'t [u8],
    pub digits: &'t [u8],
    /// Such as `u`.
    pub suffix: &'t [u8],
}

impl<'t> Literal<'t> {
    pub fn of(text: &'t [u8]) -> Self {
        let (prefix, rest) = text.split_at(if matches!(text, [b'0', b'x' | b'X', ..]) { 2 } else { 0 });
        let suffix_size = rest.iter().rev().take_while(|byte| b"uUlLzZ".contains(byte)).count();
        let (digits, suffix) = rest.split_at(rest.len() - suffix_size);
        Self { prefix, digits, suffix }
    }

    pub fn is_hex(self) -> bool {
        !self.prefix.is_empty()
    }

    pub fn is_upper_case(self) -> bool {
        self.digits.iter().any(u8::is_ascii_uppercase)
    }

    /// Another number, spelt the same way.
    pub fn with_value(self, value: usize) -> Vec<u8> {
        let width = if self.digits.starts_with(b"0") { self.digits.len() } else { 0 };
        let digits = match (self.is_hex(), self.is_upper_case()) {
            (true, true) => format!("{value:0width$X}"),
            (true, false) => format!("{value:0width$x}"),
            (false, _) => value.to_string(),
        };
        [self.prefix, digits.as_bytes(), self.suffix].concat()
    }
}

/// `None` unless it is an integer of at most 64 bits.
pub(super) fn value(text: &[u8]) -> Option<u64> {
    let literal = Literal::of(text);
    let (radix, digits) = match literal.digits {
        digits if literal.is_hex() => (16, digits),
        [b'0', b'b' | b'B', digits @ ..] => (2, digits),
        [b'0', digits @ ..] => (8, digits),
        digits => (10, digits),
    };
    digits.iter().filter(|&&digit| digit != b'\'').try_fold(0, |value: u64, &digit| {
        let digit = Some(DIGIT_VALUES[usize::from(digit)]).filter(|&digit| digit < radix)?;
        value.checked_mul(radix.into())?.checked_add(digit.into())
    })
}

/// The value and length of a byte that `text` starts with, if it is spelt as tools do and a comma follows.
///
/// Nearly all of a header is these. Their lengths are unpredictable, so this does not branch on them.
#[inline]
pub(super) fn plain_byte(text: &[u8]) -> Option<(u8, usize)> {
    let start = *text.first_chunk::<5>()?;
    if let [b'0', b'x', high, low, b','] = start {
        let [high, low] = [high, low].map(|digit| DIGIT_VALUES[usize::from(digit)]);
        return (high | low < 16).then_some((high << 4 | low, 4));
    }
    let each = |byte: u8| u32::from_le_bytes([byte; 4]);
    let digits = u32::from_le_bytes(*start.first_chunk()?) ^ each(b'0');
    let length = ((digits.wrapping_add(each(0x80 - 10)) | digits) & each(0x80)).trailing_zeros() as usize / 8;
    let [_, hundreds, tens, ones] = digits.unbounded_shl(32 - 8 * length as u32).to_le_bytes().map(u32::from);
    let is_octal = (start[0] == b'0') & (length > 1);
    let is_plain = (1..=3).contains(&length) & (start[length] == b',') & !is_octal;
    u8::try_from(100 * hundreds + 10 * tens + ones).ok().filter(|_| is_plain).map(|byte| (byte, length))
}

/// 16 for what is no digit.
const DIGIT_VALUES: [u8; 256] = {
    let (mut values, mut byte) = ([16; 256], 0);
    while byte < values.len() {
        if let Some(value) = (byte as u8 as char).to_digit(16) {
            values[byte] = value as u8;
        }
        byte += 1;
    }
    values
};

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_quick_way_agrees_with_the_general_one() {
        let mut random = fastrand::Rng::with_seed(1);
        let texts = (0..200_000).map(|_| [(); 5].map(|()| *random.choice(b"00112589xaG,,, \xff").unwrap()));
        let bytes: Vec<_> = texts.filter_map(|text| Some((text, plain_byte(&text)?))).collect();
        assert!(bytes.len() > 10_000);
        for (text, (byte, length)) in bytes {
            assert!(value(&text[..length]) == Some(byte.into()) && text[length] == b',', "{text:?}");
        }
    }

    #[test]
    fn every_radix_has_the_value_that_a_compiler_gives_it() {
        for text in ["68", "0x44", "0X44u", "0x0044", "0104", "0b100'0100", "68ULL"] {
            assert_eq!(value(text.as_bytes()), Some(68), "{text}");
        }
        for text in ["068", "1.5", "0x4g", "1e3", "0x10000000000000000"] {
            assert_eq!(value(text.as_bytes()), None, "{text}");
        }
        assert_eq!(value(b"0x4u"), Some(4));
        assert_eq!(Literal::of(b"0x0000D1Cu").with_value(0xab), b"0x00000ABu");
    }
}

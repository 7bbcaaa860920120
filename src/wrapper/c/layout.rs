//! Spells bytes as a list of numbers. Packs store layouts, so what this writes for one can never change.

pub(crate) struct Layout {
    /// The bytes of each number: 1, 2, 4 or 8.
    pub width: usize,
    pub digits: Digits,
    /// Zeros make up this many.
    pub least_digits: usize,
    pub prefix: Vec<u8>,
    pub suffix: Vec<u8>,
    pub padding: Padding,
    /// What spaces pad a number to.
    pub cell: usize,
    /// Between two numbers of a row, with the comma.
    pub separator: Vec<u8>,
    pub rows: Rows,
    /// The count or length that `rows` goes by.
    pub row_limit: usize,
    /// If it is not empty, each row ends with this and then its bytes as text.
    pub caption: Vec<u8>,
    /// Between two rows.
    pub line_break: Vec<u8>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Digits {
    Decimal,
    LowerHex,
    UpperHex,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Padding {
    None,
    /// As fxc has it.
    BeforeNumber,
    /// As clang-format has it.
    AfterSeparator,
}

/// Where a row ends. Its length is that of its numbers, with a separator for each.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Rows {
    AtCount,
    /// As ShaderMake has it.
    PastLength,
    WithinLength,
}

/// A number has at most this many.
pub(crate) const MOST_DIGITS: usize = 20;

impl Layout {
    /// Writes from the first number to the last, which zeros make whole. Stops once `out` is longer than `limit`.
    pub fn write(&self, bytes: &[u8], out: &mut Vec<u8>, limit: usize) {
        let (mut row_start, mut row_length, mut last_length) = (0, 0, 0);
        let mut buffer = [b'0'; MOST_DIGITS];
        for (index, number) in bytes.chunks(self.width).enumerate() {
            let digits = self.spell(number.iter().rfold(0, |value, &byte| value << 8 | u64::from(byte)), &mut buffer);
            let length = self.prefix.len() + digits.len() + self.suffix.len();
            let pad = |out: &mut Vec<u8>, length: usize| out.resize(out.len() + self.cell.saturating_sub(length), b' ');
            let row_is_full = match self.rows {
                Rows::AtCount => index - row_start >= self.row_limit,
                Rows::PastLength => row_length > self.row_limit,
                Rows::WithinLength => row_length + length + self.separator.len() > self.row_limit,
            };
            if index > 0 {
                if row_is_full {
                    self.end_row(&bytes[row_start * self.width..index * self.width], out);
                    (row_start, row_length) = (index, 0);
                } else {
                    out.extend_from_slice(&self.separator);
                }
                match self.padding {
                    Padding::BeforeNumber => pad(out, length),
                    Padding::AfterSeparator if !row_is_full => pad(out, last_length),
                    _ => {}
                }
            }
            [&self.prefix, digits, &self.suffix].into_iter().for_each(|part| out.extend_from_slice(part));
            (row_length, last_length) = (row_length + length + self.separator.len(), length);
            if out.len() > limit {
                break;
            }
        }
    }

    fn end_row(&self, row: &[u8], out: &mut Vec<u8>) {
        if !self.caption.is_empty() {
            out.extend(&self.caption);
            out.extend(as_text(row));
        }
        out.extend(&self.line_break);
    }

    #[inline]
    fn spell<'b>(&self, mut value: u64, buffer: &'b mut [u8; MOST_DIGITS]) -> &'b [u8] {
        let mut start = MOST_DIGITS;
        while value > 0 || MOST_DIGITS - start < self.least_digits {
            start -= 1;
            (buffer[start], value) = match self.digits {
                Digits::Decimal => (b'0' + (value % 10) as u8, value / 10),
                Digits::LowerHex => (b"0123456789abcdef"[value as usize & 15], value >> 4),
                Digits::UpperHex => (b"0123456789ABCDEF"[value as usize & 15], value >> 4),
            };
        }
        &buffer[start..]
    }
}

/// A dot stands for what is not printable, and for `\` and the end of `??/`, which would join the next row to the comment.
pub(super) fn as_text(row: &[u8]) -> impl Iterator<Item = u8> {
    row.iter().enumerate().map(|(index, &byte)| match byte {
        b'\\' => b'.',
        b'/' if row[..index].ends_with(b"??") => b'.',
        b' '..=b'~' => byte,
        _ => b'.',
    })
}

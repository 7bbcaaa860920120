//! Abbreviations: the layouts that a bitstream defines for its own records.

/// How one number is stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Field {
    /// Always this value, in no bits.
    Literal(u64),
    Fixed(u8),
    Vbr(u8),
    /// One of [`CHAR6`], in six bits.
    Char6,
}

/// What follows a record's fixed fields.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Tail {
    None,
    Array(Field),
    Blob,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Abbrev {
    pub code: Field,
    pub fields: Vec<Field>,
    pub tail: Tail,
}

// How a definition names each encoding.
pub(super) const FIXED: u64 = 1;
pub(super) const VBR: u64 = 2;
pub(super) const ARRAY: u64 = 3;
pub(super) const CHAR: u64 = 4;
pub(super) const BLOB: u64 = 5;

pub(super) const CHAR6: &[u8; 64] = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._";

/// The position of `value` in [`CHAR6`].
#[inline]
pub(super) fn char6(value: u64) -> Option<u8> {
    const POSITIONS: [Option<u8>; 128] = {
        let mut positions = [None; 128];
        let mut position = 0;
        while position < CHAR6.len() {
            positions[CHAR6[position] as usize] = Some(position as u8);
            position += 1;
        }
        positions
    };
    *POSITIONS.get(usize::try_from(value).ok()?)?
}

impl Abbrev {
    /// How many entries the definition has: an array takes one for itself and one for its element.
    pub(super) fn entries(&self) -> usize {
        let tail = match self.tail {
            Tail::None => 0,
            Tail::Blob => 1,
            Tail::Array(_) => 2,
        };
        1 + self.fields.len() + tail
    }
}

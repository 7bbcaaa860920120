//! Abbreviations: the layouts that a bitstream defines for its own records.

use crate::base::limits;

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
    /// The definition makes no sense. LLVM minds that only once a record uses it, and Zig defines such ones.
    IllFormed,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Abbrev {
    pub code: Field,
    pub fields: Vec<Field>,
    pub tail: Tail,
}

// How a definition names each encoding.
pub(super) const LITERAL: u64 = 0;
pub(super) const FIXED: u64 = 1;
pub(super) const VBR: u64 = 2;
pub(super) const ARRAY: u64 = 3;
pub(super) const CHAR: u64 = 4;
pub(super) const BLOB: u64 = 5;

pub(super) const CHAR6: &[u8; 64] = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._";

/// The position of `value` in [`CHAR6`].
#[inline]
pub(crate) fn char6(value: u64) -> Option<u8> {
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

/// One entry of a definition.
#[derive(Clone, Copy)]
pub(super) enum Encoding {
    Field(Field),
    Array,
    Blob,
}

impl Encoding {
    /// `number` gives a literal's value or a width, for the encodings that have one.
    pub(super) fn new(encoding: u64, number: impl FnOnce() -> u64) -> Option<Self> {
        let width = |width: u64| u8::try_from(width).ok().filter(|&width| width <= 32);
        Some(match encoding {
            LITERAL => Self::Field(Field::Literal(number())),
            FIXED => Self::Field(Field::Fixed(width(number())?)),
            VBR => Self::Field(Field::Vbr(width(number())?)),
            CHAR => Self::Field(Field::Char6),
            ARRAY => Self::Array,
            BLOB => Self::Blob,
            _ => return None,
        })
    }
}

impl Abbrev {
    /// The layout for a record of `numbers` operands and a blob that fits whatever their values.
    pub fn with_blob(code: u32, numbers: usize) -> Self {
        Self { code: Field::Literal(code.into()), fields: vec![Field::Vbr(6); numbers], tail: Tail::Blob }
    }

    pub(super) fn from_definition(entries: &[Encoding]) -> Self {
        Self::well_formed(entries).unwrap_or(Self {
            code: Field::Literal(0),
            fields: Vec::new(),
            tail: Tail::IllFormed,
        })
    }

    fn well_formed(entries: &[Encoding]) -> Option<Self> {
        let (scalars, tail) = match entries {
            // Elements that take no bits would let a few bytes claim any number of them.
            [.., Encoding::Array, Encoding::Field(Field::Literal(_) | Field::Fixed(0) | Field::Vbr(0))] => return None,
            [scalars @ .., Encoding::Array, Encoding::Field(element)] => (scalars, Tail::Array(*element)),
            [scalars @ .., Encoding::Blob] => (scalars, Tail::Blob),
            scalars => (scalars, Tail::None),
        };
        let mut fields = scalars.iter().map(|entry| match *entry {
            Encoding::Field(field) if field != Field::Vbr(1) => Some(field),
            _ => None,
        });
        let code = fields.next()??;
        (tail != Tail::Array(Field::Vbr(1))).then_some(Self { code, fields: fields.collect::<Option<_>>()?, tail })
    }

    /// Its definition as pairs of numbers: zero and a literal's value, or an encoding and its width.
    pub fn to_numbers(&self) -> Vec<u64> {
        let field = |field: &Field| match *field {
            Field::Literal(value) => [LITERAL, value],
            Field::Fixed(width) => [FIXED, width.into()],
            Field::Vbr(width) => [VBR, width.into()],
            Field::Char6 => [CHAR, 0],
        };
        let tail = match &self.tail {
            Tail::None | Tail::IllFormed => Vec::new(),
            Tail::Array(element) => vec![[ARRAY, 0], field(element)],
            Tail::Blob => vec![[BLOB, 0]],
        };
        [self.code].iter().chain(&self.fields).map(field).chain(tail).flatten().collect()
    }

    /// The reverse of [`Self::to_numbers`]. `None` unless they are a well-formed definition.
    pub fn from_numbers(numbers: &[u64]) -> Option<Self> {
        limits::ABBREVIATION_FIELDS.check(numbers.len() / 2).ok()?;
        let entries = numbers.as_chunks().0.iter().map(|&[encoding, number]| Encoding::new(encoding, || number));
        Self::well_formed(&entries.collect::<Option<Vec<_>>>()?)
    }

    /// Whether its fields hold any numbers, so that a record still fits once its operands have changed.
    pub fn fits_any_values(&self) -> bool {
        self.fields.iter().all(|field| matches!(field, Field::Vbr(2..)))
    }

    /// How many entries the definition has: an array takes one for itself and one for its element.
    pub(super) fn entries(&self) -> usize {
        let tail = match self.tail {
            Tail::None | Tail::IllFormed => 0,
            Tail::Blob => 1,
            Tail::Array(_) => 2,
        };
        1 + self.fields.len() + tail
    }
}

//! A program part (DXIL, STAT or ILDB): DXC's `DxilProgramHeader`, then bitcode.

use std::borrow::Cow;

use byteorder::{ByteOrder, LE};

use super::{Pieces, ShaderKind};
use crate::base::error::{Error, Result};

const KIND_FIELD: usize = 2;
const WORDS_FIELD: usize = 4;
const MAGIC_FIELD: usize = 8;
/// Counts from the magic number.
const OFFSET_FIELD: usize = 16;
const SIZE_FIELD: usize = 20;
const HEADER_SIZE: usize = 24;

#[derive(Clone, Copy)]
pub(crate) struct ProgramPart<'a> {
    header: &'a [u8],
    pub bitcode: &'a [u8],
    /// What the part has after the bitcode and its padding.
    tail: &'a [u8],
}

impl<'a> ProgramPart<'a> {
    pub fn starts(bytes: &[u8]) -> bool {
        // Text can spell the magic number too, but not a small offset after it.
        let header = bytes.get(MAGIC_FIELD..HEADER_SIZE);
        header.is_some_and(|header| header.starts_with(b"DXIL") && bytes[OFFSET_FIELD + 2..SIZE_FIELD] == [0, 0])
    }

    /// Whether the bytes end within a header, which starts with shader model 6.x and a kind in two 16-bit fields.
    pub fn is_cut_short(bytes: &[u8]) -> bool {
        let has_version =
            matches!(bytes, [0x60..=0x6f] | [0x60..=0x6f, 0] | [0x60..=0x6f, 0, _] | [0x60..=0x6f, 0, _, 0, ..]);
        let has_magic = bytes.iter().skip(MAGIC_FIELD).zip(b"DXIL").all(|(byte, expected)| byte == expected);
        bytes.len() < HEADER_SIZE && has_version && has_magic
    }

    pub fn open(part: &'a [u8]) -> Result<Self> {
        let read = || {
            let fields = part.get(..HEADER_SIZE).filter(|_| Self::starts(part))?;
            let start = MAGIC_FIELD + LE::read_u32(&fields[OFFSET_FIELD..]) as usize;
            let (header, rest) = part.split_at_checked(start).filter(|_| start >= HEADER_SIZE)?;
            let bitcode = rest.get(..LE::read_u32(&fields[SIZE_FIELD..]) as usize)?;
            Some(Self { header, bitcode, tail: rest.get(bitcode.len().next_multiple_of(4)..).unwrap_or_default() })
        };
        read().ok_or_else(|| Error::malformed("the program header is damaged, or its bitcode is cut short").at(0))
    }

    /// Where in the part the bitcode starts.
    pub fn bitcode_offset(&self) -> usize {
        self.header.len()
    }

    pub fn kind(&self) -> ShaderKind {
        ShaderKind(LE::read_u16(&self.header[KIND_FIELD..]).into())
    }

    /// The bytes that the part has besides the bitcode that [`Self::with_bitcode`] puts in it.
    pub fn overhead(&self) -> usize {
        self.header.len() + self.tail.len()
    }

    /// Whether a part of this size is just the shortest header and the bitcode, and says so.
    pub fn is_usual(&self, part_size: usize) -> bool {
        self.header.len() == HEADER_SIZE
            && HEADER_SIZE + self.bitcode.len() == part_size
            && LE::read_u32(&self.header[WORDS_FIELD..]) as usize == part_size / 4
    }

    /// Its header, with zero for the two sizes.
    pub fn sizeless_header(&self) -> Vec<u8> {
        let mut header = self.header.to_vec();
        [WORDS_FIELD, SIZE_FIELD].into_iter().for_each(|field| LE::write_u32(&mut header[field..], 0));
        header
    }

    /// This part with other bitcode, which as the writer leaves it is a whole number of words.
    pub fn with_bitcode(&self, bitcode: Vec<u8>) -> Pieces<'a> {
        let mut header = self.header.to_vec();
        LE::write_u32(&mut header[WORDS_FIELD..], (self.header.len() + bitcode.len()).div_ceil(4) as u32);
        LE::write_u32(&mut header[SIZE_FIELD..], bitcode.len() as u32);
        vec![Cow::Owned(header), Cow::Owned(bitcode), Cow::Borrowed(self.tail)]
    }
}

//! LLVM's bitstream: bits, blocks and abbreviations, with no idea of what a record means.
//!
//! The format is described at <https://llvm.org/docs/BitCodeFormat.html>.

mod abbrev;
mod cursor;
mod reader;
mod stream;
#[cfg(test)]
mod tests;
mod writer;

pub(crate) use abbrev::{Abbrev, Field, Tail, char6};
pub(crate) use cursor::Cursor;
pub(crate) use reader::{Blobs, Block, BlockInfo, Entry, Reader, Scope};
pub(crate) use stream::Stream;
pub(crate) use writer::Writer;

/// The ID of the block that defines abbreviations for other blocks.
pub(crate) const BLOCKINFO: u32 = 0;
/// The record in BLOCKINFO that says which block the next abbreviations serve.
pub(crate) const SET_BLOCK_ID: u32 = 1;

// The abbreviation IDs that every block has.
const END_BLOCK: u32 = 0;
const ENTER_BLOCK: u32 = 1;
const DEFINE_ABBREV: u32 = 2;
const UNABBREVIATED: u32 = 3;
pub(crate) const FIRST_ABBREV: u32 = 4;

/// The width of abbreviation IDs outside any block, and the least that a block can have.
pub(crate) const MIN_ID_WIDTH: u32 = 2;

/// One record. Readers fill the same one again and again, so that decoding does not allocate.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Record<'a> {
    pub code: u32,
    pub operands: Vec<u64>,
    pub blob: Option<&'a [u8]>,
    /// Which of its block's abbreviations the record was written with.
    pub abbrev: Option<u32>,
    /// The bits of an array that a reader has been told to leave as they are. It has no operands for them.
    pub packed_array: Option<Bits<'a>>,
}

/// A run of bits in an input.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Bits<'a> {
    bytes: &'a [u8],
    start: usize,
    end: usize,
}

impl Record<'_> {
    pub fn new(code: u32, operands: impl Into<Vec<u64>>) -> Self {
        Self { code, operands: operands.into(), ..Self::default() }
    }

    /// An operand, or the zero that readers assume where an older writer stopped short.
    pub fn operand(&self, position: usize) -> u64 {
        self.operands.get(position).copied().unwrap_or(0)
    }

    /// The operands from `start` on, as the characters that they are in a name.
    pub fn text(&self, start: usize) -> impl Iterator<Item = u8> {
        self.operands.iter().skip(start).map(|&character| character as u8)
    }
}

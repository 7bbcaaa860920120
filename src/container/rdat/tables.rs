//! RDAT's framing, as in DXC's `DxilRuntimeReflection.h`: pools of strings, arrays and bytes, and tables of rows.

use std::ffi::CStr;

use byteorder::{ByteOrder, LE};

use super::layout::{ARRAYS, Numbering, PART_TYPES, Row, STRINGS, is_pool, strides};
use crate::base::error::Error;
use crate::base::limits::Effort;

pub(super) const VERSION: u32 = 0x10;
pub(super) const NULL: u32 = u32::MAX;

pub(super) enum Failure {
    /// It points outside itself, or holds something unknown.
    Unsound,
    TooLarge(Error),
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::TooLarge(error)
    }
}

pub(super) fn sound<T>(value: Option<T>) -> Result<T, Failure> {
    value.ok_or(Failure::Unsound)
}

pub(super) struct Tables<'a> {
    pub size: usize,
    pub numbering: Numbering,
    /// The types of the parts, in file order.
    pub order: Vec<usize>,
    /// By type: a pool's bytes or a table's rows.
    pub parts: [&'a [u8]; PART_TYPES],
    pub strides: [usize; PART_TYPES],
    pub effort: Effort,
}

impl<'a> Tables<'a> {
    pub fn open(bytes: &'a [u8], numbering: Numbering, module_size: usize) -> Result<Self, Failure> {
        let mut tables = Self {
            size: bytes.len(),
            numbering,
            order: Vec::new(),
            parts: [&[]; PART_TYPES],
            strides: [0; PART_TYPES],
            effort: Effort::new(bytes.len() + module_size),
        };
        let (version, count, offsets) = sound(two_words(bytes))?;
        sound((version == VERSION as usize).then_some(()))?;
        for index in 0..count {
            sound(word(offsets, index).and_then(|offset| tables.add_part(bytes.get(offset as usize..)?)))?;
        }
        Ok(tables)
    }

    fn add_part(&mut self, part: &'a [u8]) -> Option<()> {
        let (number, size, rest) = two_words(part)?;
        let kind = self.numbering.part_type(number).filter(|kind| !self.order.contains(kind))?;
        self.parts[kind] = rest.get(..size)?;
        if !is_pool(kind) {
            let (count, stride, rows) = two_words(self.parts[kind])?;
            self.parts[kind] = rows.get(..count.checked_mul(stride)?).filter(|_| strides(kind).contains(&stride))?;
            self.strides[kind] = stride;
        }
        self.order.push(kind);
        Some(())
    }

    pub fn rows(&self, table: usize) -> impl Iterator<Item = Row> {
        (0..).map_while(move |index| self.row(table, index))
    }

    pub fn row(&self, table: usize, index: u32) -> Option<Row> {
        let stride = Some(self.strides[table]).filter(|&stride| stride > 0)?;
        let bytes = self.parts[table].get((index as usize).checked_mul(stride)?..)?.get(..stride)?;
        let mut row = Row::default();
        LE::read_u32_into(bytes, &mut row[..stride / 4]);
        Some(row)
    }

    pub fn string(&self, offset: u32) -> Result<&'a [u8], Failure> {
        let rest = sound(self.parts[STRINGS].get(offset as usize..))?;
        let string = sound(CStr::from_bytes_until_nul(rest).ok())?.to_bytes();
        self.effort.spend(string.len())?;
        Ok(string)
    }

    /// The array at a word offset, where its length comes first. Null is empty.
    pub fn array(&self, offset: u32) -> Result<Vec<u32>, Failure> {
        if offset == NULL {
            return Ok(Vec::new());
        }
        let (pool, offset) = (self.parts[ARRAYS], offset as usize);
        let count = sound(word(pool, offset))? as usize;
        self.effort.spend(count)?;
        sound((1..=count).map(|index| word(pool, offset + index)).collect())
    }
}

fn word(bytes: &[u8], index: usize) -> Option<u32> {
    bytes.as_chunks().0.get(index).copied().map(u32::from_le_bytes)
}

/// Every header here is two words. Returns them, and what follows.
fn two_words(bytes: &[u8]) -> Option<(usize, usize, &[u8])> {
    Some((word(bytes, 0)? as usize, word(bytes, 1)? as usize, &bytes[8..]))
}

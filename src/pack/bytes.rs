//! The plain encodings that a pack is framed in.

use std::io::Read;

use super::damaged;
use crate::base::error::{Error, Result};

pub(crate) fn put_number(out: &mut Vec<u8>, number: u64) {
    leb128::write::unsigned(out, number).expect("a vector accepts every write");
}

/// What is left to read.
pub(crate) struct Fields<'a>(pub &'a [u8]);

impl<'a> Fields<'a> {
    pub fn number(&mut self, most: usize) -> Result<usize> {
        let number = leb128::read::unsigned(&mut self.0).map_err(|_| cut_short())?;
        usize::try_from(number)
            .ok()
            .filter(|&number| number <= most)
            .ok_or_else(|| damaged("a count is past its limit"))
    }

    pub fn bytes(&mut self, count: usize) -> Result<&'a [u8]> {
        self.0.split_off(..count).ok_or_else(cut_short)
    }

    /// Takes the zero too.
    pub fn until_zero(&mut self) -> Result<&'a [u8]> {
        let length = memchr::memchr(0, self.0).ok_or_else(cut_short)?;
        Ok(&self.bytes(length + 1)?[..length])
    }

    pub fn word(&mut self) -> Result<u32> {
        Ok(u32::from_le_bytes(*self.bytes(size_of::<u32>())?.first_chunk().ok_or_else(cut_short)?))
    }
}

fn cut_short() -> Error {
    damaged("it is cut short")
}

/// Memory grows only as Brotli yields bytes, and never past `size`.
pub(crate) fn decompress(compressed: &[u8], size: usize) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    match brotli::Decompressor::new(compressed, 1 << 12).take(size as u64).read_to_end(&mut bytes) {
        Ok(read) if read == size => Ok(bytes),
        _ => Err(damaged("its text does not decompress")),
    }
}

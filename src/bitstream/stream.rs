//! The outside of a bitcode file: the magic number, the top-level blocks and Darwin's wrapper.

use byteorder::{ByteOrder, LE};

use super::reader::damaged;
use super::{Block, Cursor, ENTER_BLOCK, MIN_ID_WIDTH, Writer};
use crate::base::error::{Error, Result};
use crate::base::limits;

const MAGIC: &[u8] = b"BC\xc0\xde";
const WRAPPER_MAGIC: &[u8] = b"\xde\xc0\x17\x0b";
const WRAPPER_SIZE: usize = 20;
const WRAPPER_OFFSET_FIELD: usize = 8;
const WRAPPER_SIZE_FIELD: usize = 12;
const WRAPPER_ALIGNMENT: usize = 16;

/// A bitcode file, taken apart as far as its top-level blocks.
#[derive(Default)]
pub(crate) struct Stream<'a> {
    /// What comes before the magic number. Empty without a wrapper.
    wrapper: &'a [u8],
    /// The bitstream, from its magic number on. Block positions count from here.
    pub bytes: &'a [u8],
    pub blocks: Vec<Block>,
}

impl<'a> Stream<'a> {
    pub fn starts(bytes: &[u8]) -> bool {
        bytes.starts_with(MAGIC) || bytes.starts_with(WRAPPER_MAGIC)
    }

    /// Whether the bytes end within a magic number.
    pub fn is_cut_short(bytes: &[u8]) -> bool {
        bytes.len() < MAGIC.len() && (MAGIC.starts_with(bytes) || WRAPPER_MAGIC.starts_with(bytes))
    }

    /// Where in `file` the bitstream starts, and with it the offsets of errors.
    pub fn start_in(file: &[u8]) -> usize {
        unwrap(file).filter(|_| file.starts_with(WRAPPER_MAGIC)).map_or(0, |(wrapper, _)| wrapper.len())
    }

    pub fn open(file: &'a [u8]) -> Result<Self> {
        let (wrapper, bytes) = match file.starts_with(WRAPPER_MAGIC) {
            true => unwrap(file).ok_or_else(|| Error::malformed("the bitcode wrapper points outside the file"))?,
            false => (&[][..], file),
        };
        if !bytes.starts_with(MAGIC) {
            return Err(damaged(0, "the magic number is missing"));
        }
        let mut cursor = Cursor::new(bytes, MAGIC.len() * 8);
        let mut blocks = Vec::new();
        // Archivers pad with zeros, or with a few bytes of anything: too few to be a block.
        let is_padding = |rest: &[u8]| rest.len() <= 8 || rest.iter().all(|&byte| byte == 0);
        while !is_padding(&bytes[cursor.position() / 8..]) {
            if cursor.fixed(MIN_ID_WIDTH) != u64::from(ENTER_BLOCK) {
                return Err(damaged(cursor.position(), "there is data outside any block"));
            }
            blocks.push(Block::step_over(&mut cursor, bytes.len() * 8)?);
            limits::TABLE_BLOCKS.check(blocks.len())?;
        }
        Ok(Self { wrapper, bytes, blocks })
    }

    /// Writes a file framed like this one, of about `size` bytes, whose top-level blocks `write` provides.
    pub fn rewrite(&self, size: usize, write: impl FnOnce(&mut Writer) -> Result<()>) -> Result<Vec<u8>> {
        let mut writer = Writer::with_capacity(size);
        writer.raw(self.wrapper);
        writer.raw(MAGIC);
        write(&mut writer)?;
        let mut file = writer.finish();
        if !self.wrapper.is_empty() {
            let size = file.len() - self.wrapper.len();
            LE::write_u32(&mut file[WRAPPER_SIZE_FIELD..], size as u32);
            file.resize(file.len().next_multiple_of(WRAPPER_ALIGNMENT), 0);
        }
        Ok(file)
    }
}

fn unwrap(file: &[u8]) -> Option<(&[u8], &[u8])> {
    let header = file.get(..WRAPPER_SIZE)?;
    let offset = LE::read_u32(&header[WRAPPER_OFFSET_FIELD..]) as usize;
    let size = LE::read_u32(&header[WRAPPER_SIZE_FIELD..]) as usize;
    let (wrapper, rest) =
        file.split_at_checked(offset).filter(|_| offset >= WRAPPER_SIZE && offset.is_multiple_of(4))?;
    Some((wrapper, rest.get(..size)?))
}

//! What a pack holds and where: its header, and the index at its end.

use std::ops::Range;

use super::bytes::{self, Fields};
use super::limits::{MAX_BLOCK_SIZE, MAX_FILES, MAX_INDEX_SIZE};
use super::names;
use super::script::{unzigzag, zigzag};
use super::{PackedFile, damaged};
use crate::base::error::{Error, ErrorKind, Result};

/// A transfer that changes line ends breaks it at once.
pub(super) const MAGIC: &[u8; 7] = b"DXTP\r\n\x1a";
const VERSION: u8 = 1;
pub(super) const HEADER_SIZE: usize = MAGIC.len() + 1;
/// The index's size as it is stored, its size, and the checksum of it and of those two.
pub(super) const TRAILER_SIZE: usize = 12;

#[derive(Default)]
pub(crate) struct Index {
    pub blocks: Vec<BlockEntry>,
    /// Those of all the blocks, in order.
    pub pieces: Vec<Piece>,
    /// Sorted by name.
    pub files: Vec<PackedFile>,
}

pub(crate) struct BlockEntry {
    /// In the pack.
    pub place: Range<u64>,
    pub checksum: u32,
    pub pieces: Range<usize>,
}

/// The contents of a file, or a part of a large one. Files that have the same contents share their pieces.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Piece {
    pub size: usize,
    checksum: u32,
}

impl Piece {
    pub fn of(bytes: &[u8]) -> Self {
        Self { size: bytes.len(), checksum: crc32fast::hash(bytes) }
    }
}

pub(crate) fn header() -> Vec<u8> {
    [MAGIC.as_slice(), &[VERSION]].concat()
}

pub(super) fn check_header(header: &[u8]) -> Result<()> {
    match header.strip_prefix(MAGIC) {
        Some([VERSION]) => Ok(()),
        Some([version]) => {
            Err(Error::unsupported(format!("the pack is of version {version}, which needs a newer dxtrim")))
        }
        _ if header.starts_with(&MAGIC[..4]) => Err(damaged("it is cut short, or its line ends were converted")),
        _ => Err(Error::new(ErrorKind::NotBitcode, "not a pack")),
    }
}

/// How many bytes before the trailer are the index's.
pub(super) fn stored_size(trailer: &[u8]) -> Result<usize> {
    Some(Fields(trailer).word()? as usize).filter(|&size| size <= MAX_INDEX_SIZE).ok_or_else(not_whole)
}

pub(super) fn not_whole() -> Error {
    damaged("its index is not intact; it may be cut short")
}

impl Index {
    /// The index and the trailer.
    pub fn write(&self, compress: impl Fn(&[u8]) -> Vec<u8>) -> Result<Vec<u8>> {
        let mut plain = Vec::new();
        let mut put = |number: usize| bytes::put_number(&mut plain, number as u64);
        put(self.blocks.len());
        for block in &self.blocks {
            put((block.place.end - block.place.start) as usize);
            put(block.pieces.len());
        }
        self.pieces.iter().for_each(|piece| put(piece.size));
        put(self.files.len());
        let mut next_piece = 0;
        for file in &self.files {
            put(file.pieces.len());
            for &piece in &file.pieces {
                put(zigzag(piece as i64 - next_piece as i64) as usize);
                next_piece = next_piece.max(piece + 1);
            }
        }
        self.files.iter().for_each(|file| plain.extend(file.name.bytes().chain([0])));
        let checksums =
            self.blocks.iter().map(|block| block.checksum).chain(self.pieces.iter().map(|piece| piece.checksum));
        plain.extend(checksums.flat_map(u32::to_le_bytes));

        let (mut stored, uses) = (compress(&plain), self.files.iter().map(|file| file.pieces.len()).sum());
        if plain.len().max(stored.len()) > MAX_INDEX_SIZE || self.files.len().max(uses) > MAX_FILES {
            let limit = format!("over the limit of {MAX_FILES} files, or of {} MiB of names", MAX_INDEX_SIZE >> 20);
            return Err(Error::new(ErrorKind::TooLarge, limit));
        }
        stored.extend([stored.len(), plain.len()].map(|size| (size as u32).to_le_bytes()).as_flattened());
        stored.extend(crc32fast::hash(&stored).to_le_bytes());
        Ok(stored)
    }

    /// `stored` is the index and the trailer, and starts at `place` in the pack.
    pub fn read(stored: &[u8], place: u64) -> Result<Self> {
        let (covered, checksum) = stored.split_last_chunk().ok_or_else(not_whole)?;
        let (rest, size) = covered.split_last_chunk().ok_or_else(not_whole)?;
        let (size, compressed) = (u32::from_le_bytes(*size) as usize, &rest[..rest.len() - size_of::<u32>()]);
        if crc32fast::hash(covered) != u32::from_le_bytes(*checksum) || size > MAX_INDEX_SIZE {
            return Err(not_whole());
        }
        let plain = bytes::decompress(compressed, size)?;
        let (mut index, mut fields) = (Self::default(), Fields(&plain));
        index.read_blocks(&mut fields, place)?;
        index.read_files(&mut fields)?;
        let checksums = index.blocks.iter_mut().map(|block| &mut block.checksum);
        for checksum in checksums.chain(index.pieces.iter_mut().map(|piece| &mut piece.checksum)) {
            *checksum = fields.word()?;
        }
        Ok(index)
    }

    fn read_blocks(&mut self, fields: &mut Fields, end_of_blocks: u64) -> Result<()> {
        let (mut place, mut piece_count) = (HEADER_SIZE as u64, 0);
        for _ in 0..fields.number(MAX_FILES)? {
            let (size, pieces) = (fields.number(2 * MAX_BLOCK_SIZE)? as u64, fields.number(MAX_FILES - piece_count)?);
            self.blocks.push(BlockEntry {
                place: place..place + size,
                checksum: 0,
                pieces: piece_count..piece_count + pieces,
            });
            (place, piece_count) = (place + size, piece_count + pieces);
        }
        if place != end_of_blocks {
            return Err(damaged("its blocks are not where its index says"));
        }
        for block in &self.blocks {
            let mut room = MAX_BLOCK_SIZE;
            for _ in block.pieces.clone() {
                let size = fields.number(room)?;
                room -= size;
                self.pieces.push(Piece { size, checksum: 0 });
            }
        }
        Ok(())
    }

    fn read_files(&mut self, fields: &mut Fields) -> Result<()> {
        let (mut next_piece, mut room) = (0, MAX_FILES);
        for _ in 0..fields.number(MAX_FILES)? {
            let mut file = PackedFile::default();
            for _ in 0..fields.number(room)? {
                let piece = (next_piece as i64).saturating_add(unzigzag(fields.number(usize::MAX)? as u64)) as usize;
                file.size +=
                    self.pieces.get(piece).ok_or_else(|| damaged("a file has a piece that does not exist"))?.size
                        as u64;
                file.pieces.push(piece);
                (next_piece, room) = (next_piece.max(piece + 1), room - 1);
            }
            // Or else a few bytes of a file could each take a whole block to read.
            if file.pieces.iter().rev().skip(1).any(|&piece| self.blocks[self.block_of(piece)].pieces.len() > 1) {
                return Err(damaged("a piece of a large file shares its block"));
            }
            self.files.push(file);
        }
        for file in &mut self.files {
            let name = str::from_utf8(fields.until_zero()?).map_err(|_| damaged("a name is not UTF-8"))?;
            file.name = name.to_owned();
        }
        self.check_names().map_err(|error| damaged(&error.to_string()))
    }

    pub fn check_names(&self) -> Result<()> {
        names::check_all(&self.files.iter().map(PackedFile::name).collect::<Vec<_>>())
    }

    pub fn block_of(&self, piece: usize) -> usize {
        self.blocks.partition_point(|block| block.pieces.end <= piece)
    }

    pub fn pieces_of(&self, block: usize) -> &[Piece] {
        &self.pieces[self.blocks[block].pieces.clone()]
    }

    /// What a block's pieces add up to.
    pub fn size_of(&self, block: usize) -> usize {
        self.pieces_of(block).iter().map(|piece| piece.size).sum()
    }
}

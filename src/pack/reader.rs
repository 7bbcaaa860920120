//! Lists a pack, and gets files out of it.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::io::{Read, Seek, SeekFrom, Write};
use std::sync::Mutex;

use rayon::prelude::*;

use super::block::{self, Decoded};
use super::cache::Cache;
use super::index::{self, HEADER_SIZE, Index, TRAILER_SIZE};
use super::limits::Load;
use super::storage::Storage;
use super::{PackedFile, damaged};
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::limits::check_input_size;
use crate::base::text;
use crate::base::threads::Threads;

/// An archive that a [`Packer`](crate::Packer) has made. It need not be trusted, and threads can share it.
///
/// A file comes back exactly as it went in, or else there is an error. Only [`for_each`](Self::for_each) uses threads.
///
/// ```
/// let bytes = std::fs::read("testdata/packs/version-1.dxpack")?;
/// let pack = dxtrim::Pack::open(&bytes)?;
///
/// assert!(pack.files().iter().any(|file| file.name() == "rt.dxil"));
/// assert!(pack.get("rt.dxil")?.starts_with(b"DXBC"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Pack<'a> {
    storage: Storage<'a>,
    index: Index,
    cache: Cache,
}

/// The contents of one file, as [`Pack::for_each`] gives them.
pub struct Unpacked<'u>(Contents<'u>);

enum Contents<'u> {
    Whole(Result<&'u [u8], &'u Error>),
    /// Too large to hold, so each piece is decoded in its turn.
    InPieces(&'u Pack<'u>, &'u PackedFile),
}

impl Unpacked<'_> {
    /// See [`Pack::write_to`].
    pub fn write_to(&self, mut out: impl Write) -> Result<(), Error> {
        match self.0 {
            Contents::Whole(bytes) => Ok(out.write_all(bytes.map_err(Error::clone)?)?),
            Contents::InPieces(pack, file) => pack.write_to(file, out),
        }
    }
}

impl<'a> Pack<'a> {
    /// Whether a file that starts with these bytes is meant as a pack.
    pub fn starts(bytes: &[u8]) -> bool {
        index::check_header(&bytes[..bytes.len().min(HEADER_SIZE)]).map_err(|error| error.kind())
            != Err(ErrorKind::NotBitcode)
    }

    /// Reads the index, and no block.
    ///
    /// # Errors
    ///
    /// If this is no pack, is a newer dxtrim's, or has a damaged index.
    pub fn open(bytes: &'a [u8]) -> Result<Self, Error> {
        Self::new(Storage::Memory(bytes), bytes.len() as u64)
    }

    /// Like [`open`](Self::open), for a pack that is too large to hold. All of `reader` is the pack.
    pub fn from_reader(mut reader: impl Read + Seek + Send + 'static) -> Result<Self, Error> {
        let size = reader.seek(SeekFrom::End(0))?;
        Self::new(Storage::Elsewhere(Mutex::new(Box::new(reader))), size)
    }

    fn new(storage: Storage<'a>, size: u64) -> Result<Self> {
        index::check_header(&storage.read(0..size.min(HEADER_SIZE as u64))?)?;
        let from_end = |bytes: usize| size.checked_sub(bytes as u64).ok_or_else(index::not_whole);
        let index_size = index::stored_size(&storage.read(from_end(TRAILER_SIZE)?..size)?)?;
        let start = from_end(index_size + TRAILER_SIZE)?;
        let index = Index::read(&storage.read(start..size)?, start)?;
        Ok(Self { storage, index, cache: Cache::default() })
    }

    /// Keeps decoded blocks until their files add up to `bytes`. They take about twice that. By default only the last is kept.
    #[must_use]
    pub fn with_cache(mut self, bytes: usize) -> Self {
        self.cache.room = bytes;
        self
    }

    /// Sorted by name.
    pub fn files(&self) -> &[PackedFile] {
        &self.index.files
    }

    /// The file that has exactly this name.
    pub fn find(&self, name: &str) -> Option<&PackedFile> {
        self.files().binary_search_by(|file| file.name().cmp(name)).ok().map(|position| &self.files()[position])
    }

    /// The contents of one file. Only its block is decoded.
    ///
    /// # Errors
    ///
    /// If there is no such file, if it is damaged, or if it is larger than [`MAX_INPUT_SIZE`](crate::MAX_INPUT_SIZE).
    pub fn get(&self, name: &str) -> Result<Vec<u8>, Error> {
        let missing =
            || Error::new(ErrorKind::Name, format!("the pack has no file {}", text::printable(name.as_bytes())));
        let file = self.find(name).ok_or_else(missing)?;
        check_input_size(file.size)?;
        let mut bytes = Vec::new();
        self.write_to(file, &mut bytes).map(|()| bytes)
    }

    /// Writes one of this pack's files, whatever its size.
    ///
    /// # Errors
    ///
    /// If it is damaged, or `out` fails. Of a file over 32 MiB, a sound first part may have been written by then.
    pub fn write_to(&self, file: &PackedFile, mut out: impl Write) -> Result<(), Error> {
        for &piece in &file.pieces {
            let block = self.index.block_of(piece);
            let slot = self.cache.slot(block, || self.index.size_of(block));
            let decoded = slot.get_or_init(|| Decoded::new(&self.stored(block)?, self.index.pieces_of(block)));
            let position = piece - self.index.blocks[block].pieces.start;
            out.write_all(&decoded.as_ref().map_err(Error::clone)?.piece(position, self.index.pieces[piece])?)?;
        }
        Ok(())
    }

    /// Gives `see` each of some of this pack's files, in no order, on the threads of the current `rayon` pool.
    ///
    /// Each block is decoded once, and a few at a time. A damaged one does not stop the others.
    pub fn for_each<'f>(
        &self,
        files: impl IntoIterator<Item = &'f PackedFile>,
        see: impl Fn(&'f PackedFile, Unpacked) + Sync,
    ) {
        let mut by_block: BTreeMap<usize, Waiting> = BTreeMap::new();
        for file in files {
            match file.pieces[..] {
                [piece] => by_block.entry(self.index.block_of(piece)).or_default().entry(piece).or_default().push(file),
                _ => see(file, Unpacked(Contents::InPieces(self, file))),
            }
        }
        let (mut load, mut together) = (Load::default(), Vec::new());
        let unpack = |blocks: Vec<(usize, Waiting<'f>)>| {
            blocks.into_par_iter().with_max_len(1).for_each(|(block, waiting)| self.for_each_in(block, waiting, &see));
        };
        for (block, waiting) in by_block {
            if load.overflows_with(self.index.size_of(block)) {
                unpack(std::mem::take(&mut together));
            }
            together.push((block, waiting));
        }
        unpack(together);
    }

    fn for_each_in<'f>(&self, block: usize, waiting: Waiting<'f>, see: &(impl Fn(&'f PackedFile, Unpacked) + Sync)) {
        let (first, waiting) = (self.index.blocks[block].pieces.start, Mutex::new(waiting));
        let waiting = || waiting.lock().expect("nothing panics under this lock");
        let is_wanted = |position: usize| waiting().contains_key(&(first + position));
        let deliver = |position: usize, bytes: Result<Vec<u8>>| {
            let files = waiting().remove(&(first + position)).unwrap_or_default();
            files.into_par_iter().for_each(|file| see(file, Unpacked(Contents::Whole(bytes.as_deref()))));
        };
        let threads = Threads { allowed: true };
        let decode =
            |stored: Cow<[u8]>| block::for_each(&stored, self.index.pieces_of(block), threads, is_wanted, deliver);
        if let Err(error) = self.stored(block).and_then(decode) {
            let unseen = std::mem::take(&mut *waiting());
            unseen.into_values().flatten().for_each(|file| see(file, Unpacked(Contents::Whole(Err(&error)))));
        }
    }

    fn stored(&self, block: usize) -> Result<Cow<'_, [u8]>> {
        let entry = &self.index.blocks[block];
        let stored = self.storage.read(entry.place.clone())?;
        match crc32fast::hash(&stored) == entry.checksum {
            true => Ok(stored),
            false => Err(damaged("a block does not match its checksum").at(entry.place.start as usize)),
        }
    }
}

/// The files of one block that are still to be seen, by their piece.
type Waiting<'f> = BTreeMap<usize, Vec<&'f PackedFile>>;

//! Makes packs. `file` turns a file into lines of a script, with the schema's help, and `block` compresses those.

mod block;
mod builder;
mod file;
mod module;
mod sources;
mod text;

use std::io::{Read, Write};

use foldhash::HashMap;
use rayon::prelude::*;
use sha2::{Digest, Sha256};

use crate::base::compress;
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::threads::Threads;
use crate::pack::index::{self, BlockEntry, Index, Piece};
use crate::pack::limits::{Load, MAX_BLOCK_SIZE};
use crate::pack::{PackedFile, names};

/// How to make a pack.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PackOptions {
    /// How many bytes of files are compressed together, and so are decoded to get any one of them. A larger file gets
    /// a block to itself. An array in a header counts as the bytes that it stands for.
    /// The default is 8 MiB, and more than 32 MiB counts as that.
    pub block_size: usize,
    /// Never use the threads of the current `rayon` pool. The pack is the same.
    pub single_threaded: bool,
}

impl Default for PackOptions {
    fn default() -> Self {
        Self { block_size: 8 << 20, single_threaded: false }
    }
}

/// What went into a pack.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct PackReport {
    /// How many files it has.
    pub files: usize,
    /// How many of them have the contents of an earlier one.
    pub duplicates: usize,
    /// What the files add up to.
    pub size_before: u64,
    /// The pack's own size.
    pub size_after: u64,
    /// How many blocks it has.
    pub blocks: usize,
    /// How many modules it has as records. Those of duplicates are not counted.
    pub modelled_modules: usize,
    /// For each module that it has only as compressed bytes, the name of its file and the reason.
    pub plain_modules: Vec<(String, Error)>,
}

/// Writes a pack, which gives back the very bytes that go in. Memory does not grow with their number.
///
/// The same files in the same order give the same pack. Like files should be neighbours, as they are in name order.
///
/// ```
/// use dxtrim::{Pack, PackOptions, Packer};
///
/// let shader = std::fs::read("testdata/dxil/rt-narrow-6-6/input.dxil")?;
/// let mut bytes = Vec::new();
///
/// let mut packer = Packer::new(&mut bytes, &PackOptions::default())?;
/// packer.add("rays/main.dxil", shader.as_slice())?;
/// packer.finish()?;
///
/// assert_eq!(Pack::open(&bytes)?.get("rays/main.dxil")?, shader);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Packer<W> {
    out: W,
    block_size: usize,
    threads: Threads,
    index: Index,
    report: PackReport,
    by_digest: HashMap<([u8; 32], Cut), usize>,
    /// By piece: the first file that has it.
    owners: Vec<usize>,
    filling: Pieces,
    full: Vec<Pieces>,
    load: Load,
}

/// What a piece is of its file.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Cut {
    Whole,
    /// The format wants these alone in their blocks.
    Part,
}

/// The pieces of one block.
#[derive(Default)]
struct Pieces {
    pieces: Vec<Vec<u8>>,
    size: usize,
    /// The same, where an array counts as its bytes.
    weight: usize,
}

impl<W: Write> Packer<W> {
    /// Starts a pack at the start of `out`.
    pub fn new(mut out: W, options: &PackOptions) -> Result<Self, Error> {
        let header = index::header();
        out.write_all(&header)?;
        Ok(Self {
            out,
            block_size: options.block_size.clamp(1, MAX_BLOCK_SIZE),
            threads: Threads { allowed: !options.single_threaded },
            index: Index::default(),
            report: PackReport { size_after: header.len() as u64, ..PackReport::default() },
            by_digest: HashMap::default(),
            owners: Vec::new(),
            filling: Pieces::default(),
            full: Vec::new(),
            load: Load::default(),
        })
    }

    /// Adds a file of any kind and size. `name` is a relative path, with `/` between its steps.
    ///
    /// # Errors
    ///
    /// If the name could leave a folder, or if reading or writing fails. After the latter the pack is of no use.
    pub fn add(&mut self, name: &str, mut contents: impl Read) -> Result<(), Error> {
        const LEAST_PIECE_SIZE: usize = 256 << 10;
        names::check(name)?;
        let (mut start, known_pieces) = (Vec::new(), self.index.pieces.len());
        contents.by_ref().take(MAX_BLOCK_SIZE as u64 + 1).read_to_end(&mut start)?;
        self.index.files.push(PackedFile { name: name.to_owned(), ..PackedFile::default() });
        if start.len() <= MAX_BLOCK_SIZE {
            start.shrink_to_fit();
            self.add_piece(start, Cut::Whole)?;
        } else {
            let (mut rest, size) = (start.as_slice().chain(contents), self.block_size.max(LEAST_PIECE_SIZE));
            loop {
                let mut piece = Vec::with_capacity(size);
                if rest.by_ref().take(size as u64).read_to_end(&mut piece)? == 0 {
                    break;
                }
                self.add_piece(piece, Cut::Part)?;
            }
        }
        self.report.duplicates += usize::from(self.index.pieces.len() == known_pieces && self.last_file().size > 0);
        Ok(())
    }

    /// Writes the rest.
    ///
    /// # Errors
    ///
    /// If writing fails, if two names are the same or one is a folder of another, or if there are too many files.
    pub fn finish(mut self) -> Result<PackReport, Error> {
        self.close_block()?;
        self.write_full_blocks()?;
        self.index.files.sort_by(|first, second| first.name.cmp(&second.name));
        self.index.check_names()?;
        let index = self.index.write(compress::tightly)?;
        // Like each block. Without its index, all of a pack would be lost.
        Index::read(&index, self.report.size_after)?;
        self.out.write_all(&index)?;
        self.out.flush()?;
        self.report.size_after += index.len() as u64;
        Ok(PackReport { files: self.index.files.len(), blocks: self.index.blocks.len(), ..self.report })
    }

    fn last_file(&mut self) -> &mut PackedFile {
        self.index.files.last_mut().expect("a file is being added")
    }

    fn add_piece(&mut self, bytes: Vec<u8>, cut: Cut) -> Result<()> {
        if bytes.is_empty() {
            return Ok(());
        }
        let next = self.index.pieces.len();
        let piece = *self.by_digest.entry((Sha256::digest(&bytes).into(), cut)).or_insert(next);
        self.last_file().pieces.push(piece);
        self.last_file().size += bytes.len() as u64;
        self.report.size_before += bytes.len() as u64;
        if piece == next {
            // A part outweighs a block, and so has no neighbour on either side.
            let weight = if cut == Cut::Part { self.block_size + 1 } else { text::weight(&bytes) };
            if self.filling.weight + weight > self.block_size || self.filling.size + bytes.len() > MAX_BLOCK_SIZE {
                self.close_block()?;
            }
            self.index.pieces.push(Piece::of(&bytes));
            self.owners.push(self.index.files.len() - 1);
            self.filling.size += bytes.len();
            self.filling.weight += weight;
            self.filling.pieces.push(bytes);
        }
        Ok(())
    }

    fn close_block(&mut self) -> Result<()> {
        if self.filling.size > 0 {
            if self.load.overflows_with(self.filling.size) {
                self.write_full_blocks()?;
            }
            self.full.push(std::mem::take(&mut self.filling));
        }
        Ok(())
    }

    fn write_full_blocks(&mut self) -> Result<()> {
        let (blocks, threads) = (std::mem::take(&mut self.full), self.threads);
        let pack = |block: Pieces| Ok((block.pieces.len(), block::pack(&block.pieces, threads)?));
        let packed: Result<Vec<_>> = match threads.allowed {
            true => blocks.into_par_iter().with_max_len(1).map(pack).collect(),
            false => blocks.into_iter().map(pack).collect(),
        };
        for (piece_count, block) in packed? {
            self.out.write_all(&block.stored)?;
            let (start, first) = (self.report.size_after, self.index.blocks.last().map_or(0, |last| last.pieces.end));
            self.report.size_after += block.stored.len() as u64;
            let (place, checksum) = (start..self.report.size_after, crc32fast::hash(&block.stored));
            self.index.blocks.push(BlockEntry { place, checksum, pieces: first..first + piece_count });

            self.report.modelled_modules += block.modelled_modules;
            for (position, why) in block.plain_modules {
                let file = &self.index.files[self.owners[first + position]];
                let is_cut = file.pieces.len() > 1 && why.kind() == ErrorKind::Malformed;
                let cut =
                    || Error::unsupported(format!("its file is over {} MiB, and so is cut up", MAX_BLOCK_SIZE >> 20));
                self.report.plain_modules.push((file.name.clone(), if is_cut { cut() } else { why }));
            }
        }
        Ok(())
    }
}

//! Compresses the pieces of one block.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::file::Transcriber;
use super::sources::SourceFinder;
use crate::base::compress;
use crate::base::error::{Error, Result};
use crate::base::threads::Threads;
use crate::pack::block;
use crate::pack::index::Piece;
use crate::pack::model::{self, Wanted};

pub(super) struct Packed {
    pub stored: Vec<u8>,
    pub modelled_modules: usize,
    /// For each of the others, the position of its piece, and why it is kept as bytes.
    pub plain_modules: Vec<(usize, Error)>,
}

/// A block is read back before it is given out. Nothing is known that fails that, but then it is kept as plain bytes.
pub(super) fn pack(pieces: &[Vec<u8>], threads: Threads) -> Result<Packed> {
    pack_with(Transcriber::file, pieces, threads).or_else(|why| {
        let plain = pack_with(Transcriber::plain_file, pieces, threads)?;
        Ok(Packed { plain_modules: vec![(0, why.within("its whole block"))], ..plain })
    })
}

fn pack_with(transcribe: fn(&mut Transcriber, &[u8]), pieces: &[Vec<u8>], threads: Threads) -> Result<Packed> {
    let (mut transcriber, mut plain_modules) = (Transcriber::default(), Vec::new());
    for (position, piece) in pieces.iter().enumerate() {
        transcribe(&mut transcriber, piece);
        plain_modules.extend(transcriber.plain_modules.drain(..).map(|why| (position, why)));
    }
    let (modelled_modules, script) = (transcriber.modelled_modules, transcriber.builder.finish());

    let code = || {
        let finder = SourceFinder::new(&script);
        model::encode(Wanted { script: &script, better_source: &|source, line| finder.better_source(source, line) })
    };
    let (coded, text) = threads.join(script.book.text.len(), code, || compress::tightly(&script.book.text));
    let stored = block::assemble(&script, &coded?, &text);
    drop(script);
    read_back(&stored, pieces, threads)?;
    Ok(Packed { stored, modelled_modules, plain_modules })
}

fn read_back(stored: &[u8], pieces: &[Vec<u8>], threads: Threads) -> Result<()> {
    let (expected, differs) = (pieces.iter().map(|piece| Piece::of(piece)).collect::<Vec<_>>(), AtomicBool::new(false));
    block::for_each(
        stored,
        &expected,
        threads,
        |_| true,
        |position, bytes| {
            differs.fetch_or(bytes.as_ref() != Ok(&pieces[position]), Relaxed);
        },
    )?;
    if differs.into_inner() { Err(Error::unsupported("a file did not come back the same")) } else { Ok(()) }
}

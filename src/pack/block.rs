//! A block: some pieces of files, compressed together and apart from all others.

use std::ops::Range;
use std::sync::Mutex;

use super::bytes::{self, Fields};
use super::index::Piece;
use super::play::Player;
use super::script::{Book, Counts, Excerpt, Script};
use super::{damaged, limits, model};
use crate::base::error::Result;
use crate::base::threads::Threads;

/// `coded` is what the model has made of `script`, and `text` is its text, compressed.
pub(crate) fn assemble(script: &Script, coded: &[u8], text: &[u8]) -> Vec<u8> {
    let Counts { templates, operands, lines, fills } = script.counts();
    let mut block = Vec::new();
    for count in [templates, operands, lines, fills, script.book.text.len(), coded.len()] {
        bytes::put_number(&mut block, count as u64);
    }
    [&block, coded, text].concat()
}

fn open(stored: &[u8], pieces: &[Piece]) -> Result<(model::Reader, Book)> {
    let (most_words, most_text) = limits::most_for(pieces.iter().map(|piece| piece.size).sum());
    let mut fields = Fields(stored);
    let mut count = || fields.number(most_words);
    let counts = Counts { templates: count()?, operands: count()?, lines: count()?, fills: count()? };
    if counts.words() > most_words {
        return Err(damaged("a block is too large for its files"));
    }
    let (text_size, coded_size) = (fields.number(most_text)?, fields.number(stored.len())?);
    let coded = fields.bytes(coded_size)?;
    model::Reader::new(coded, counts, bytes::decompress(fields.0, text_size)?)
}

/// Reads the lines, and shows `see` those of each piece once they are all there.
fn read_lines<'b>(
    reader: model::Reader,
    book: &'b Book,
    piece_count: usize,
    mut see: impl FnMut(usize, &Excerpt<'b>, Range<usize>),
) -> Result<Excerpt<'b>> {
    let (mut start, mut seen) = (None, 0);
    let mut ends_at = |script: &Excerpt<'b>, end: usize| {
        if let Some(start) = start.replace(end).filter(|_| seen < piece_count) {
            see(seen, script, start..end);
            seen += 1;
        }
    };
    let script = reader.lines(book, |script| ends_at(script, script.lines.len() - 1))?;
    ends_at(&script, script.lines.len());
    if seen < piece_count { Err(damaged("a block has fewer files than the index says")) } else { Ok(script) }
}

fn play<'b>(player: &mut Player<'b>, lines: &Excerpt<'b>, piece: Piece) -> Result<Vec<u8>> {
    let bytes = player.play(lines, piece.size)?;
    if Piece::of(&bytes) == piece { Ok(bytes) } else { Err(damaged("a file does not match its checksum")) }
}

/// Gives `see` each piece that `is_wanted`, by its position. Other threads write the first while the rest are read.
///
/// If this fails, some pieces have not been seen.
pub(crate) fn for_each(
    stored: &[u8],
    pieces: &[Piece],
    threads: Threads,
    is_wanted: impl Fn(usize) -> bool,
    see: impl Fn(usize, Result<Vec<u8>>) + Sync,
) -> Result<()> {
    let (reader, book) = open(stored, pieces)?;
    let idle_players = Mutex::new(Vec::new());
    let idle = || idle_players.lock().expect("nothing panics under this lock");
    let work = |position: usize, lines: Excerpt<'_>| {
        let lines = Excerpt { book: &book, lines: lines.lines, fills: lines.fills };
        let spare = idle().pop();
        let mut player = spare.unwrap_or_else(|| Player::new(&book));
        let played = play(&mut player, &lines, pieces[position]);
        idle().push(player);
        see(position, played);
    };
    threads.with_helpers(|helpers| {
        read_lines(reader, &book, pieces.len(), |position, script, lines| {
            if is_wanted(position) {
                let (work, lines) = (&work, script.excerpt(&book, lines));
                helpers.hand_over(move || work(position, lines));
            }
        })
        .map(drop)
    })
}

/// A block that has been read, and from which any piece can be written.
pub(crate) struct Decoded {
    script: Script,
    /// By piece.
    lines: Vec<Range<usize>>,
}

impl Decoded {
    pub fn new(stored: &[u8], pieces: &[Piece]) -> Result<Self> {
        let ((reader, book), mut of_pieces) = (open(stored, pieces)?, Vec::new());
        let Excerpt { lines, fills, .. } =
            read_lines(reader, &book, pieces.len(), |_, _, lines| of_pieces.push(lines))?;
        Ok(Self { script: Script { book, lines, fills }, lines: of_pieces })
    }

    pub fn piece(&self, position: usize, piece: Piece) -> Result<Vec<u8>> {
        let book = &self.script.book;
        play(&mut Player::new(book), &self.script.excerpt(book, self.lines[position].clone()), piece)
    }
}

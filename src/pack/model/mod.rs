//! Compresses a script, but for its text, by predicting each part of it from what has gone before.
//!
//! Every constant and context here is a part of the format: a pack decodes only under the model that encoded it.

mod aliases;
mod coder;
mod echo;
mod fills;
mod latest;
mod lines;
mod predictor;
mod templates;

use self::coder::{Decoder, Encoder};
pub(crate) use self::lines::NEAR;
use self::predictor::Predictor;
pub(crate) use self::predictor::fold;
use super::script::{Book, Counts, Excerpt, Script};
use crate::base::error::Result;

/// What only a writer has.
#[derive(Clone, Copy)]
pub(crate) struct Wanted<'w> {
    pub script: &'w Script,
    /// Given a source and a line that does not repeat it: another source, if one is worth the jump.
    pub better_source: &'w dyn Fn(usize, usize) -> Option<usize>,
}

pub(crate) fn encode(wanted: Wanted) -> Result<Vec<u8>> {
    let (book, counts) = (&wanted.script.book, wanted.script.counts());
    let mut predictor = Predictor::new(Encoder::default());
    templates::code(&mut predictor, &counts, book.text.len(), Some(book))?;
    lines::code(&mut predictor, book, &counts, Some(wanted), |_| {})?;
    Ok(predictor.coder.finish())
}

/// Reads the book, and then the lines.
pub(crate) struct Reader {
    predictor: Predictor<Decoder>,
    counts: Counts,
}

impl Reader {
    pub fn new(coded: &[u8], counts: Counts, text: Vec<u8>) -> Result<(Self, Book)> {
        let mut predictor = Predictor::new(Decoder::new(coded));
        let book = templates::code(&mut predictor, &counts, text.len(), None)?;
        Ok((Self { predictor, counts }, Book { text, ..book }))
    }

    /// `file_starts` sees the script whenever its last line is the first of a file.
    pub fn lines<'b>(mut self, book: &'b Book, file_starts: impl FnMut(&Excerpt<'b>)) -> Result<Excerpt<'b>> {
        lines::code(&mut self.predictor, book, &self.counts, None, file_starts)
    }
}

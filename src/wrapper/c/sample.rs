//! Works out the layout of a list from its start.

use super::layout::{self, Digits, Layout, MOST_DIGITS, Padding, Rows};
use super::list::List;
use super::literal::Literal;
use super::tokens::{Kind, Tokens};

/// Enough for dozens of rows.
const NUMBERS: usize = 2048;
/// A longer gap is no layout, and repeating it could take any amount of memory.
const LONGEST_GAP: usize = 256;

pub(crate) struct Sample<'t> {
    width: usize,
    numbers: Vec<&'t [u8]>,
    gaps: Vec<Gap<'t>>,
}

/// What is between two numbers.
#[derive(Clone, Copy)]
struct Gap<'t> {
    text: &'t [u8],
    /// The lengths of those numbers.
    before: usize,
    after: usize,
}

impl Gap<'_> {
    fn breaks_line(&self) -> bool {
        self.text.iter().any(is_line_end)
    }

    fn has_comment(&self) -> bool {
        self.text.contains(&b'/')
    }

    fn can_repeat(&self) -> bool {
        !self.has_comment() && self.text.len() <= LONGEST_GAP
    }
}

impl<'t> Sample<'t> {
    pub fn new(text: &'t [u8], list: &List) -> Self {
        let tokens = Tokens::within(text, list.numbers.clone()).filter(|token| token.kind == Kind::Number);
        let numbers: Vec<_> = tokens.take(NUMBERS).collect();
        let gaps = numbers.array_windows().map(|[before, after]| Gap {
            text: &text[before.end()..after.start],
            before: before.text.len(),
            after: after.text.len(),
        });
        Self { width: list.width, gaps: gaps.collect(), numbers: numbers.iter().map(|number| number.text).collect() }
    }

    pub(super) fn has_comments(&self) -> bool {
        self.gaps.iter().any(Gap::has_comment)
    }

    /// Comments are no part of it, unless they are the rows' bytes as text.
    pub fn layout(&self) -> Layout {
        let literals = || self.numbers.iter().map(|number| Literal::of(number));
        let first = Literal::of(self.numbers[0]);
        let digits = match first.is_hex() {
            true if literals().any(Literal::is_upper_case) => Digits::UpperHex,
            true => Digits::LowerHex,
            false => Digits::Decimal,
        };
        // A decimal number that starts with a zero would be octal.
        let least_digits = literals().map(|literal| literal.digits.len()).min().filter(|_| first.is_hex()).unwrap_or(1);
        let separator = self.separators().min_by_key(|gap| gap.text.len()).map_or(&b", "[..], |gap| gap.text);
        let cell = self.numbers.iter().map(|number| number.len()).max().unwrap_or(0).min(MOST_DIGITS);
        let padding = self.padding(separator.len(), cell);
        let (rows, row_limit) = self.rows(separator.len());
        let (caption, line_break) = match self.caption().filter(|_| rows == Rows::AtCount) {
            Some(captioned) => captioned,
            None => (Vec::new(), self.line_break(padding, cell)),
        };
        Layout {
            width: self.width,
            digits,
            least_digits: least_digits.clamp(1, MOST_DIGITS),
            prefix: first.prefix.to_vec(),
            suffix: first.suffix[..first.suffix.len().min(3)].to_vec(),
            padding,
            cell,
            separator: separator.to_vec(),
            rows,
            row_limit,
            caption,
            line_break,
        }
    }

    fn separators(&self) -> impl Iterator<Item = &Gap<'t>> {
        self.gaps.iter().filter(|gap| !gap.breaks_line() && gap.can_repeat())
    }

    /// The one that explains the most gaps.
    fn padding(&self, separator: usize, cell: usize) -> Padding {
        let explains = |padding: Padding, gap: &Gap| match padding {
            Padding::None => gap.text.len() == separator,
            Padding::BeforeNumber => gap.text.len() + gap.after == separator + cell,
            Padding::AfterSeparator => gap.text.len() + gap.before == separator + cell,
        };
        let choices = [Padding::AfterSeparator, Padding::BeforeNumber, Padding::None].into_iter();
        let best = choices.max_by_key(|&padding| self.separators().filter(|gap| explains(padding, gap)).count());
        best.unwrap_or(Padding::None)
    }

    fn rows(&self, separator: usize) -> (Rows, usize) {
        let mut rows: Vec<&[Gap]> = self.gaps.split_inclusive(Gap::breaks_line).collect();
        rows.pop_if(|last| !last.iter().any(Gap::breaks_line));
        // The first row may share its line with the declaration.
        let rows = &rows[usize::from(rows.len() > 1)..];
        let Some(count) = rows.iter().map(|row| row.len()).max() else { return (Rows::AtCount, u32::MAX as usize) };
        if rows.iter().all(|row| row.len() == count) || self.gaps.iter().all(|gap| gap.before == gap.after) {
            return (Rows::AtCount, count);
        }
        let length = |row: &[Gap]| row.iter().map(|gap| gap.before + separator).sum::<usize>();
        let lengths = || rows.iter().map(|row| length(row));
        let shortest = lengths().min().unwrap_or(1);
        match rows.iter().all(|row| length(&row[..row.len() - 1]) < shortest) {
            true => (Rows::PastLength, shortest - 1),
            false => (Rows::WithinLength, lengths().max().unwrap_or(1)),
        }
    }

    fn line_break(&self, padding: Padding, cell: usize) -> Vec<u8> {
        let unpadded = |gap: &Gap<'t>| {
            let spaces = if padding == Padding::BeforeNumber { cell.saturating_sub(gap.after) } else { 0 };
            gap.text.strip_suffix(&[b' '; MOST_DIGITS][..spaces]).unwrap_or(gap.text)
        };
        let breaks = || self.gaps.iter().filter(|gap| gap.breaks_line());
        match breaks().filter(|gap| gap.can_repeat()).map(unpadded).min_by_key(|gap| gap.len()) {
            Some(plain) => plain.to_vec(),
            None => [&b","[..], breaks().next().map_or(&b"\n"[..], |gap| line_end_and_indent(gap.text))].concat(),
        }
    }

    /// What comes before and after the text of a row, if the first has its bytes in a comment, as bgfx's do.
    fn caption(&self) -> Option<(Vec<u8>, Vec<u8>)> {
        let last = self.gaps.iter().position(Gap::breaks_line)?;
        let row: Vec<u8> = self.numbers[..=last]
            .iter()
            .map(|&number| super::literal::value(number)?.try_into().ok())
            .collect::<Option<_>>()?;
        let gap = Some(self.gaps[last].text).filter(|gap| gap.len() <= LONGEST_GAP)?;
        let (line, rest) = gap.split_at(gap.iter().position(is_line_end)?);
        let caption = line.trim_ascii_end().strip_suffix(layout::as_text(&row).collect::<Vec<_>>().trim_ascii_end())?;
        let is_plain = caption.strip_prefix(b",")?.trim_ascii() == b"//" && rest.trim_ascii().is_empty();
        is_plain.then(|| (caption.to_vec(), rest.to_vec()))
    }
}

pub(super) fn is_line_end(byte: &u8) -> bool {
    matches!(byte, b'\r' | b'\n')
}

fn line_end_and_indent(gap: &[u8]) -> &[u8] {
    let last = gap.iter().rposition(is_line_end).unwrap_or(0);
    let indent = gap[last + 1..].iter().take(LONGEST_GAP).take_while(|byte| matches!(byte, b' ' | b'\t')).count();
    &gap[last - usize::from(gap[..=last].ends_with(b"\r\n"))..=last + indent]
}

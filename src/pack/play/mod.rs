//! Turns the lines of a script back into a file's bytes. It knows how bits and containers are framed, and nothing of
//! what a record means: the script says all of that.

mod blocks;
mod container;
mod module;
mod numbering;
pub(crate) mod numbers;
pub(crate) mod pool;
mod shortest;

use std::ops::Range;

pub(crate) use self::blocks::MAX_DEPTH as MAX_BLOCK_DEPTH;
use self::container::ContainerBuilder;
pub(crate) use self::container::SIGNINGS;
use self::module::ModulePlayer;
use self::numbering::Numbering;
pub(crate) use self::numbering::Origins;
pub(crate) use self::shortest::shortest;
use super::damaged;
use super::script::{Action, Book, Excerpt, Operand};
use crate::base::error::{Error, Result};
use crate::wrapper::c::layout::Layout;
use crate::wrapper::utf16;

/// Its tables are as large as the book's, so one player should serve for many files.
pub(crate) struct Player<'b> {
    numbering: Numbering<'b>,
}

/// What the rest of a file may take.
struct Allowance {
    bytes: usize,
    /// A literal takes no bits, so these need a limit of their own.
    operands: usize,
}

impl<'b> Player<'b> {
    pub fn new(book: &'b Book) -> Self {
        Self { numbering: Numbering::new(book) }
    }

    /// Fails if the lines stand for more than `most_bytes`.
    pub fn play(&mut self, script: &Excerpt<'b>, most_bytes: usize) -> Result<Vec<u8>> {
        const OPERANDS_PER_BYTE: usize = 16;
        let mut allowance = Allowance { bytes: most_bytes, operands: OPERANDS_PER_BYTE * most_bytes };
        let mut file = Vec::with_capacity(most_bytes);
        let mut container: Option<ContainerBuilder> = None;
        // Where its bytes start.
        let mut list: Option<(usize, Layout)> = None;
        let mut key: &[u8] = &[];
        let mut lines = 0..script.lines.len();
        while let Some(line) = lines.next() {
            let (head, text) = (script.head(line), text_of(script, line));
            allowance.bytes = most_bytes.checked_sub(file.len()).ok_or_else(too_long)?;
            match (head.action, &mut container) {
                (Action::File | Action::Bytes, _) => file.extend(text),
                (Action::Key, _) if !text.is_empty() => key = text,
                (Action::Keyed, _) if !key.is_empty() => write_keyed(text, key, &mut file, most_bytes)?,
                (Action::Module, _) => {
                    let module = take_until(Action::EndModule, script, &mut lines)?;
                    file.extend(text);
                    file.extend(ModulePlayer::play(script, &mut self.numbering, &mut allowance, module)?);
                }
                (Action::Numbers, None) if list.is_none() => list = Some((file.len(), numbers::load(text)?)),
                (Action::EndNumbers, None) if let Some((start, layout)) = list.take() => {
                    layout.write(&file.split_off(start), &mut file, most_bytes)
                }
                (Action::Utf16, None) if let Some(&order) = numbers::ORDERS.get(head.code as usize) => {
                    return Ok(utf16::encode(&file, order));
                }
                (Action::Container, None) => container = Some(ContainerBuilder::begin(head, text, &mut file)?),
                (Action::EndContainer, Some(_)) => container.take().map_or(Ok(()), |built| built.end(&mut file))?,
                (_, Some(container)) => container.add(head, text, &mut file)?,
                (_, None) => return Err(damaged("a file has a line that belongs elsewhere")),
            }
        }
        Ok(file)
    }
}

fn write_keyed(text: &[u8], key: &[u8], file: &mut Vec<u8>, most_bytes: usize) -> Result<()> {
    for (index, run) in text.split(|&byte| byte == 0).enumerate() {
        file.extend(if index > 0 { key } else { &[] });
        file.extend(run);
        most_bytes.checked_sub(file.len()).ok_or_else(too_long)?;
    }
    Ok(())
}

fn text_of<'b>(script: &Excerpt<'b>, line: usize) -> &'b [u8] {
    match *script.operands(line) {
        [Operand::Text { start, end }] => script.book.text(start, end),
        _ => &[],
    }
}

/// Takes the lines up to the next one with this action, and that one.
fn take_until(end: Action, script: &Excerpt, lines: &mut Range<usize>) -> Result<Range<usize>> {
    let start = lines.start;
    let end = lines.find(|&line| script.head(line).action == end);
    Ok(start..end.ok_or_else(|| damaged("something that has begun does not end"))?)
}

#[cold]
fn too_long() -> Error {
    damaged("a file is longer than it is said to be")
}

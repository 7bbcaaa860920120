//! Arrays in C and C++. `scan` finds them; a new one is spelt in the `layout` that a `sample` of the old one shows,
//! and its `lengths` and `comments` follow. No other byte of the text changes.

mod comments;
mod edit;
pub(crate) mod layout;
mod lengths;
mod list;
mod literal;
mod sample;
mod scan;
mod statement;
pub(crate) mod tokens;

use std::ops::Range;

use self::edit::Edits;
use self::lengths::Resize;
pub(crate) use self::sample::Sample;
pub(crate) use self::scan::{Array, Scan};
use super::{Contents, Format, Member, Name, Opened, Wrapper, starts_shader};
use crate::base::error::Result;
use crate::base::limits::{self, MAX_INPUT_SIZE};
use crate::base::options::Sources;
use crate::container::Container;

pub(super) const FORMAT: Format = Format { may_start, open, magic_numbers: &[] };

const SPIR_V: [u8; 4] = 0x0723_0203_u32.to_le_bytes();

fn may_start(start: &[u8], sources: Sources) -> bool {
    // The last line may stop within a token.
    let lines = &start[..start.iter().rposition(sample::is_line_end).unwrap_or(0)];
    memchr::memchr(0, start).is_none() && (sources == Sources::All || Scan::new(lines, sources).is_generated)
}

/// Its arrays have given up their bytes.
struct Source {
    arrays: Vec<Array>,
    /// For each member, which array it is, and its size.
    members: Vec<(usize, usize)>,
    /// The lists in which no number is a length.
    data: Vec<Range<usize>>,
}

fn open(text: &[u8], sources: Sources) -> Result<Option<Opened>> {
    let Scan { mut arrays, is_generated, damage } = Scan::new(text, sources);
    if sources == Sources::Generated && !is_generated {
        return Ok(None);
    }
    damage?;
    let (mut members, mut sizes, mut data) = (Vec::new(), Vec::new(), Vec::new());
    for (index, array) in arrays.iter_mut().enumerate() {
        let (bytes, width) = (std::mem::take(&mut array.list.bytes), array.list.width);
        if starts_shader(&bytes) || bytes.starts_with(&SPIR_V) || width == 1 {
            data.push(array.list.numbers.clone());
        }
        if starts_shader(&bytes) {
            let bytes = without_padding(bytes, width);
            sizes.push((index, bytes.len()));
            members.push(Member { name: Name::Own(array.label(text)), contents: Contents::Decoded(bytes) });
        }
    }
    Ok(Some(Opened { members, wrapper: Box::new(Source { arrays, members: sizes, data }) }))
}

/// A container's size need not be a multiple of the array's width.
fn without_padding(mut bytes: Vec<u8>, width: usize) -> Vec<u8> {
    let size = Container::open(&bytes).map_or(bytes.len(), |container| container.size());
    if Container::starts(&bytes) && bytes.len() - size < width && bytes[size..].iter().all(|&byte| byte == 0) {
        bytes.truncate(size);
    }
    bytes
}

impl Wrapper for Source {
    fn rebuild(&self, text: &[u8], new: &[Option<Vec<u8>>]) -> Result<Vec<u8>> {
        let (mut edits, mut resizes) = (Edits::default(), vec![None; self.arrays.len()]);
        let mut room = MAX_INPUT_SIZE;
        for (&(index, old_size), bytes) in self.members.iter().zip(new) {
            let Some(bytes) = bytes else { continue };
            let (array, resize) = (&self.arrays[index], Resize { old: old_size, new: bytes.len() });
            respell(text, array, bytes, &mut room, &mut edits)?;
            if resize.old != resize.new {
                comments::update_size(text, array, resize, &mut edits);
                resizes[index] = Some(resize);
            }
        }
        if resizes.iter().any(Option::is_some) {
            lengths::update(text, &self.arrays, &resizes, &self.data, &mut edits)?;
        }
        Ok(edits.apply(text))
    }
}

/// `room` is how much more text may be written.
fn respell(text: &[u8], array: &Array, bytes: &[u8], room: &mut usize, edits: &mut Edits) -> Result<()> {
    let sample = Sample::new(text, &array.list);
    let (layout, mut numbers) = (sample.layout(), Vec::with_capacity(array.list.numbers.len()));
    layout.write(bytes, &mut numbers, *room);
    *room = room.checked_sub(numbers.len()).ok_or_else(|| limits::too_large().within("the output"))?;
    edits.replace(array.list.numbers.clone(), numbers);

    array.listing.iter().for_each(|listing| edits.remove(listing.clone()));
    if !layout.caption.is_empty() {
        comments::renew_last_caption(text, array, &layout, bytes, edits);
    } else if sample.has_comments() {
        comments::remove_around_numbers(text, array, edits);
    }
    Ok(())
}

//! Arrays in C and C++. `scan` finds them; a new one is spelt in the `layout` that a `sample` of the old one shows,
//! and its `lengths` and `comments` follow. No other byte of the text changes.

mod comments;
mod edit;
pub(crate) mod layout;
mod lengths;
mod list;
mod literal;
mod resize;
mod sample;
mod scan;
mod statement;
pub(crate) mod tokens;

use std::ops::Range;

use self::edit::Edits;
use self::resize::{Extent, Resize};
pub(crate) use self::sample::Sample;
pub(crate) use self::scan::{Array, Scan};
use super::{Contents, Format, Member, Name, Opened, Wrapper, starts_shader};
use crate::base::error::{Error, Result};
use crate::base::limits::{self, MAX_INPUT_SIZE};
use crate::base::options::Sources;

pub(super) const FORMAT: Format = Format { may_start, open, magic_numbers: &[] };

fn may_start(start: &[u8], sources: Sources) -> bool {
    // The last line may stop within a token.
    let lines = &start[..start.iter().rposition(sample::is_line_end).unwrap_or(0)];
    memchr::memchr(0, start).is_none() && (sources == Sources::All || Scan::new(lines, sources).is_generated)
}

/// Its arrays have given up their bytes.
struct Source {
    arrays: Vec<Array>,
    /// For each member, which array it is.
    members: Vec<(usize, Extent)>,
    /// The lists in which no number is a length.
    data: Vec<Range<usize>>,
}

fn open(text: &[u8], sources: Sources) -> Result<Option<Opened>> {
    let Scan { mut arrays, is_generated, ends_in_statement, damage } = Scan::new(text, sources);
    if sources == Sources::Generated && (!is_generated || ends_in_statement) {
        return Ok(None);
    }
    damage?;
    let (mut members, mut sizes, mut data) = (Vec::new(), Vec::new(), Vec::new());
    for (index, array) in arrays.iter_mut().enumerate() {
        if array.list.is_shader() || array.list.width == 1 {
            data.push(array.list.numbers.clone());
        }
        let mut bytes = std::mem::take(&mut array.list.bytes);
        if starts_shader(&bytes) {
            let extent = Extent::of(&bytes, array.list.width);
            bytes.truncate(extent.size);
            sizes.push((index, extent));
            members.push(Member { name: Name::Own(array.label(text)), contents: Contents::Decoded(bytes) });
        }
    }
    // A shorter text could have it within the start that tells text from other files.
    if let Some(offset) = memchr::memchr(0, text).filter(|_| !members.is_empty()) {
        return Err(Error::malformed(format!(
            "damaged header: line {} has a zero byte",
            tokens::line_of(text, offset)
        )));
    }
    Ok(Some(Opened { members, wrapper: Box::new(Source { arrays, members: sizes, data }) }))
}

impl Wrapper for Source {
    fn rebuild(&self, text: &[u8], new: &[Option<Vec<u8>>]) -> Result<Vec<u8>> {
        let (mut edits, mut resizes) = (Edits::default(), vec![None; self.arrays.len()]);
        let mut room = MAX_INPUT_SIZE;
        for (&(index, extent), bytes) in self.members.iter().zip(new) {
            let Some(bytes) = bytes else { continue };
            let array = &self.arrays[index];
            respell(text, array, bytes, &mut room, &mut edits)?;
            resizes[index] = Resize::new(extent, bytes.len()).map_err(|error| error.within(&array.label(text)))?;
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

    array.listings.iter().for_each(|listing| edits.remove(listing.clone()));
    if !layout.caption.is_empty() {
        comments::renew_last_caption(text, array, &layout, bytes, edits);
    } else if sample.has_comments() {
        comments::remove_around_numbers(text, array, edits);
    }
    Ok(())
}

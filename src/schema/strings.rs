//! The STRINGS record, which since LLVM 3.9 holds all the strings of a metadata block in one blob.

use std::ops::Range;

use super::codes::metadata;
use super::reference::Fault;
use crate::base::limits;
use crate::bitstream::{Abbrev, Cursor, Record, Writer};

/// LLVM's own abbreviation for it, which fits any strings.
pub(crate) fn abbrev() -> Abbrev {
    Abbrev::with_blob(metadata::STRINGS, ["count", "offsetOfText"].len())
}

/// Where in its blob each string is. The blob holds their lengths, then their text.
pub(crate) fn read(record: &Record) -> Result<Vec<Range<usize>>, Fault> {
    let (&[count, text_start], Some(blob)) = (record.operands.as_slice(), record.blob) else {
        return Err(Fault::Truncated);
    };
    let lengths = usize::try_from(text_start).ok().and_then(|end| blob.get(..end)).ok_or(Fault::Truncated)?;
    if count == 0 || count > lengths.len() as u64 * 8 / 6 || limits::ITEMS.check(count).is_err() {
        return Err(Fault::Truncated);
    }
    let mut cursor = Cursor::new(lengths, 0);
    let mut end = lengths.len();
    let next = |_| {
        let start = end;
        let length = usize::try_from(cursor.vbr6()).ok().filter(|&length| length <= blob.len() - start);
        end += length.ok_or(Fault::Truncated)?;
        Ok(start..end)
    };
    (0..count).map(next).collect()
}

/// A record of at least one string, which keeps its blob in `blob`.
pub(crate) fn record<'b>(strings: &[&[u8]], blob: &'b mut Vec<u8>) -> Record<'b> {
    let mut lengths = Writer::with_capacity(strings.len());
    strings.iter().for_each(|string| lengths.numbers(&[string.len() as u64]));
    *blob = lengths.finish();
    let operands = [strings.len() as u64, blob.len() as u64];
    strings.iter().for_each(|string| blob.extend(*string));
    Record { blob: Some(blob), ..Record::new(metadata::STRINGS, operands) }
}

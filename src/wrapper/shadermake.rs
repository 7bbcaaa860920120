//! ShaderMake's blobs of permutations, as `FindPermutationInBlob` in its `ShaderBlob.cpp` reads them.

use super::sized::Reader;
use super::{Format, Name, Opened};
use crate::base::error::Result;
use crate::base::text;

pub(super) const FORMAT: Format =
    Format { may_start: |start, _| starts(start), open: |file, _| open(file).map(Some), magic_numbers: &[MAGIC] };

const MAGIC: &[u8] = b"NVSP";

fn starts(start: &[u8]) -> bool {
    // Text can start with those letters too, but has no zero where the top of the first key's length is.
    start.starts_with(MAGIC) && start.get(MAGIC.len() + 3).is_none_or(|&byte| byte == 0)
}

fn open(file: &[u8]) -> Result<Opened> {
    let mut reader = Reader::new(file, "ShaderMake blob");
    reader.bytes(MAGIC.len())?;
    // Zeros can pad it to the words of an array.
    while reader.rest().iter().any(|&byte| byte != 0) {
        let (key_size, size) = (reader.number(4)?, reader.size()?);
        // An empty entry ends the list.
        if size.bytes == 0 {
            break;
        }
        let key = reader.bytes(key_size)?;
        reader.member(Name::Own(if key.is_empty() { "default".to_owned() } else { text::printable(key) }), size)?;
    }
    Ok(reader.finish())
}

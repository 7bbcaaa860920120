//! Where a pack's bytes are.

use std::borrow::Cow;
use std::io::{Read, Seek, SeekFrom};
use std::ops::Range;
use std::sync::Mutex;

use crate::base::error::Result;

pub(super) trait Source: Read + Seek + Send {}

impl<T: Read + Seek + Send> Source for T {}

pub(super) enum Storage<'a> {
    Memory(&'a [u8]),
    Elsewhere(Mutex<Box<dyn Source>>),
}

impl Storage<'_> {
    /// `place` is within the pack.
    pub fn read(&self, place: Range<u64>) -> Result<Cow<'_, [u8]>> {
        match self {
            Self::Memory(bytes) => Ok(Cow::Borrowed(&bytes[place.start as usize..place.end as usize])),
            Self::Elsewhere(source) => {
                let mut bytes = vec![0; (place.end - place.start) as usize];
                let mut source = source.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
                source.seek(SeekFrom::Start(place.start))?;
                source.read_exact(&mut bytes)?;
                Ok(Cow::Owned(bytes))
            }
        }
    }
}

//! What the index says of one file.

use std::path::PathBuf;

use super::names;
use crate::base::error::Error;

/// A file in a [`Pack`](crate::Pack).
#[derive(Debug, Default, PartialEq, Eq)]
pub struct PackedFile {
    pub(crate) name: String,
    pub(crate) size: u64,
    pub(crate) pieces: Vec<usize>,
}

impl PackedFile {
    /// Its steps have `/` between them, and none is empty, `.` or `..`. To write the file, use [`path`](Self::path).
    pub fn name(&self) -> &str {
        &self.name
    }

    /// In bytes, unpacked.
    pub fn size(&self) -> u64 {
        self.size
    }

    /// Reading files in the order of this number decodes each block once. Those with the same contents have the same.
    pub fn position(&self) -> usize {
        self.pieces.first().copied().unwrap_or(0)
    }

    /// Its name as a path that cannot leave the folder that it is joined to, unless that has links in it.
    ///
    /// # Errors
    ///
    /// On Windows, as for [`check_for_windows`](Self::check_for_windows).
    pub fn path(&self) -> Result<PathBuf, Error> {
        if cfg!(windows) {
            Self::check_for_windows(&self.name)?;
        }
        Ok(self.name.split('/').collect())
    }

    /// Fails on a name that Windows would refuse, or take for a drive, a stream, a device or another file.
    pub fn check_for_windows(name: &str) -> Result<(), Error> {
        names::check_for_windows(name)
    }
}

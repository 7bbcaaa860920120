//! Writes one output to what was planned for it.

use std::fs::{self, File, Metadata, Permissions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use super::read::Contents;
use super::source::{Entry, Source};
use super::{replace, terminal};

pub enum Target {
    Nowhere,
    StandardOutput,
    /// A device or a pipe, which cannot be replaced, and must not be.
    Stream(PathBuf),
    New(PathBuf),
    /// A file that is no input. This path and the next are those behind any link, so that it stays a link.
    Old(PathBuf, Box<Metadata>),
    Input(PathBuf),
}

impl Target {
    /// Writes the output for `source`, unless that would only replace a file with itself.
    pub fn write(&self, bytes: &[u8], source: &Source, input: &Contents) -> Result<()> {
        let (path, written) = match self {
            Self::Nowhere => return Ok(()),
            Self::StandardOutput => {
                let mut out = terminal::bytes_out();
                return out.write_all(bytes).and_then(|()| out.flush()).context("cannot write to standard output");
            }
            Self::Stream(path) => {
                (path, File::options().write(true).open(path).and_then(|mut file| file.write_all(bytes)))
            }
            Self::New(path) => (path, create(path, bytes, input)),
            Self::Old(path, old) => (path, replace::overwrite(path, bytes, old)),
            Self::Input(_) if bytes == input.bytes() => return Ok(()),
            Self::Input(path) if matches!(source.entry, Entry::LinkIntoDotFolder) => {
                let target = terminal::path(path);
                bail!("it is a link to {target}, and a file in a dot folder is replaced only if it is named");
            }
            Self::Input(path) => (path, replace::rewrite(path, bytes)),
        };
        written.with_context(|| format!("cannot write {}", terminal::path(path)))
    }
}

fn create(path: &Path, bytes: &[u8], input: &Contents) -> io::Result<()> {
    let permissions = input.permissions.as_ref().and_then(inherited);
    let permissions = permissions.as_ref();
    match (replace::create(path, bytes, permissions), path.parent()) {
        (Err(error), Some(folder)) if error.kind() == io::ErrorKind::NotFound => {
            fs::create_dir_all(folder)?;
            replace::create(path, bytes, permissions)
        }
        (result, _) => result,
    }
}

/// An output is no easier to read than its input. Version control leaves inputs read-only, which outputs need not be.
#[cfg(unix)]
fn inherited(input: &Permissions) -> Option<Permissions> {
    use std::os::unix::fs::PermissionsExt;
    const OWNER_WRITES: u32 = 0o200;
    Some(Permissions::from_mode(input.mode() | OWNER_WRITES))
}

/// An input's attributes on Windows say nothing of who may read it.
#[cfg(not(unix))]
fn inherited(_: &Permissions) -> Option<Permissions> {
    None
}

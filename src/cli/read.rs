//! Reads a file once, and says what kind of thing it is if it is no shader.

use std::fs::{File, Permissions};
use std::io::{self, Read};
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard};

use anyhow::{Result, bail, ensure};
use dxtrim::{ErrorKind, MAX_INPUT_SIZE, Pack, PackedFile};
use foldhash::HashMap;

use super::source::{Entry, Source};

/// Enough of a file to tell whether it is a shader.
const START: u64 = 1024;
/// How much of what was looked at early is kept for its turn. The rest is read again.
const MAX_HELD: usize = 64 << 20;

/// A file that starts like a shader.
pub struct Contents {
    bytes: Bytes,
    /// `None` for a stream.
    pub permissions: Option<Permissions>,
}

type Bytes = Box<dyn AsRef<[u8]> + Send>;

impl Contents {
    pub fn bytes(&self) -> &[u8] {
        (*self.bytes).as_ref()
    }
}

/// What reading a file, or working on it, has shown it to be.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// Sound or damaged.
    Shader,
    /// Empty, cut off, a Git LFS pointer or a dangling link: only its name says what it should have been.
    Stub,
    Other,
    Unreadable,
}

#[derive(Debug, thiserror::Error)]
#[error("{0}")]
struct Stub(String);

#[derive(Debug, thiserror::Error)]
#[error(transparent)]
struct Unreadable(#[from] io::Error);

impl Kind {
    pub fn of<T>(result: &Result<T>) -> Self {
        let is_other = |error: &dxtrim::Error| error.kind() == ErrorKind::NotBitcode;
        match result {
            Err(error) if error.is::<Stub>() => Self::Stub,
            Err(error) if error.is::<Unreadable>() => Self::Unreadable,
            Err(error) if error.downcast_ref().is_some_and(is_other) => Self::Other,
            _ => Self::Shader,
        }
    }
}

/// Lets a check look at a file before its turn, without that costing a second read.
#[derive(Default)]
pub struct Reader(Mutex<Held>);

#[derive(Default)]
struct Held {
    files: HashMap<PathBuf, Result<Contents>>,
    size: usize,
}

impl Reader {
    pub fn read(&self, source: &Source) -> Result<Contents> {
        let held = self.held().take(source);
        held.unwrap_or_else(|| read(source))
    }

    pub fn peek<T>(&self, source: &Source, look: impl FnOnce(&Result<Contents>) -> T) -> T {
        let contents = self.read(source);
        let seen = look(&contents);
        self.held().put(source, contents);
        seen
    }

    pub fn kind(&self, source: &Source) -> Kind {
        self.peek(source, Kind::of)
    }

    fn held(&self) -> MutexGuard<'_, Held> {
        self.0.lock().expect("nothing panics under this lock")
    }
}

impl Held {
    fn put(&mut self, source: &Source, contents: Result<Contents>) {
        if self.size + size(&contents) <= MAX_HELD || source.is_stream() {
            self.size += size(&contents);
            self.files.insert(source.path.clone(), contents);
        }
    }

    fn take(&mut self, source: &Source) -> Option<Result<Contents>> {
        self.files.remove(&source.path).inspect(|contents| self.size -= size(contents))
    }
}

fn size(contents: &Result<Contents>) -> usize {
    contents.as_ref().map_or(0, |contents| contents.bytes().len())
}

pub fn read(source: &Source) -> Result<Contents> {
    match &source.entry {
        Entry::DanglingLink => bail!(Stub("it is a link to nothing".to_owned())),
        Entry::Unlisted(cause) => bail!(Unreadable(io::Error::other(cause.clone()))),
        Entry::Packed(pack, position) => {
            let file = &pack.files()[*position];
            let bytes = if file.size() > MAX_INPUT_SIZE as u64 { start_of(pack, file) } else { pack.get(file.name())? };
            Ok(Contents { bytes: read_shader(bytes.as_slice(), file.size())?, permissions: None })
        }
        _ if source.is_standard_input() => {
            Ok(Contents { bytes: read_shader(io::stdin().lock(), 0)?, permissions: None })
        }
        _ => {
            let file = File::open(&source.path).map_err(Unreadable)?;
            let metadata = file.metadata().map_err(Unreadable)?;
            ensure!(!metadata.is_dir(), Unreadable(io::Error::other("it is a folder")));
            let permissions = metadata.is_file().then(|| metadata.permissions());
            Ok(Contents { bytes: read_shader(file, metadata.len())?, permissions })
        }
    }
}

/// Writing stops with an error once the start is full.
fn start_of(pack: &Pack, file: &PackedFile) -> Vec<u8> {
    let mut start = vec![0; START as usize];
    let _ = pack.write_to(file, start.as_mut_slice());
    start
}

/// Reads no more of a large file than it takes to refuse it.
fn read_shader(mut reader: impl Read, expected: u64) -> Result<Bytes> {
    let mut bytes = Vec::with_capacity(START as usize);
    reader.by_ref().take(START).read_to_end(&mut bytes).map_err(Unreadable)?;
    match dxtrim::recognize(&bytes) {
        Err(error) if dxtrim::is_stub(&bytes) => bail!(Stub(error.to_string())),
        recognized => recognized?,
    }
    ensure!(expected <= MAX_INPUT_SIZE as u64, "over the limit of {} MiB", MAX_INPUT_SIZE >> 20);
    #[cfg(target_os = "linux")]
    if expected as usize >= huge_pages::WORTHWHILE {
        return Ok(Box::new(huge_pages::read(bytes.as_slice().chain(reader), expected as usize).map_err(Unreadable)?));
    }
    bytes.reserve_exact((expected as usize).saturating_sub(bytes.len()));
    // One byte past the limit is enough for the library to refuse a stream.
    reader.take((MAX_INPUT_SIZE + 1 - bytes.len()) as u64).read_to_end(&mut bytes).map_err(Unreadable)?;
    Ok(Box::new(bytes))
}

/// Faulting in a page for every 4 KB would take a sixth of the time to narrow a large library.
#[cfg(target_os = "linux")]
mod huge_pages {
    use std::io::{self, Read};

    const PAGE: usize = 2 << 20;
    pub const WORTHWHILE: usize = PAGE / 4;

    pub struct Buffer(memmap2::MmapMut, usize);

    impl AsRef<[u8]> for Buffer {
        fn as_ref(&self) -> &[u8] {
            &self.0[..self.1]
        }
    }

    pub fn read(mut reader: impl Read, size: usize) -> io::Result<Buffer> {
        let mut memory = memmap2::MmapMut::map_anon(size.next_multiple_of(PAGE))?;
        // It is only advice.
        let _ = memory.advise(memmap2::Advice::HugePage);
        reader.read_exact(&mut memory[..size])?;
        Ok(Buffer(memory, size))
    }
}

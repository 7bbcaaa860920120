//! Reads a file once, and says what kind of thing it is if it is no shader.

use std::fs::{File, Permissions};
use std::io::{self, Read};
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard};

use anyhow::{Result, bail, ensure};
use dxtrim::{Bundle, ErrorKind, MAX_INPUT_SIZE, Member, Options, Pack, PackedFile, Sources};
use foldhash::HashMap;

use super::source::{Entry, Origin, Source};

/// Enough of a file to tell whether it may hold a shader.
const START: u64 = 4096;
/// How much of what was looked at early is kept for its turn. The rest is read again.
const MAX_HELD: usize = 64 << 20;

/// A file that starts like a shader, or holds some.
pub struct Contents {
    pub bundle: Bundle<Vec<u8>>,
    /// `None` for a stream.
    pub permissions: Option<Permissions>,
}

/// What came of one shader of a file.
pub struct Finding<T> {
    /// Its name there, unless it is the whole file.
    pub member: Option<String>,
    pub result: Result<T>,
}

impl Contents {
    pub fn bytes(&self) -> &[u8] {
        self.bundle.bytes()
    }

    /// Runs `job` on each shader. The failure of a bare one is that of its file.
    pub fn each<'c, T: Send>(
        &'c self,
        options: &Options,
        job: impl Fn(&'c [u8], &Options) -> Result<T> + Sync,
    ) -> Result<Vec<Finding<T>>> {
        let found = self.bundle.map(options, |Member { name, bytes, .. }, options| match (name, job(bytes, options)) {
            (None, Err(error)) => Err(error),
            (name, result) => Ok(Finding { member: name.map(str::to_owned), result }),
        });
        found?.into_iter().collect()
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
    // Nobody wants hand-written code changed or shipped for having been in a folder.
    let sources = if source.origin == Origin::Named { Sources::All } else { Sources::Generated };
    match &source.entry {
        Entry::DanglingLink => bail!(Stub("it is a link to nothing".to_owned())),
        Entry::Unlisted(cause) => bail!(Unreadable(io::Error::other(cause.clone()))),
        Entry::Packed(pack, position) => {
            let file = &pack.files()[*position];
            let is_huge = file.size() > MAX_INPUT_SIZE as u64;
            let bytes = if is_huge { enough_to_refuse(pack, file, sources)? } else { pack.get(file.name())? };
            Ok(Contents { bundle: open(bytes.as_slice(), file.size(), sources)?, permissions: None })
        }
        Entry::Held(bytes) => {
            Ok(Contents { bundle: open(bytes.as_slice(), bytes.len() as u64, sources)?, permissions: None })
        }
        _ if source.is_standard_input() => {
            Ok(Contents { bundle: open(io::stdin().lock(), 0, sources)?, permissions: None })
        }
        _ => {
            let file = File::open(&source.path).map_err(Unreadable)?;
            let metadata = file.metadata().map_err(Unreadable)?;
            ensure!(!metadata.is_dir(), Unreadable(io::Error::other("it is a folder")));
            let permissions = metadata.is_file().then(|| metadata.permissions());
            Ok(Contents { bundle: open(file, metadata.len(), sources)?, permissions })
        }
    }
}

/// The first shader of a header can be anywhere.
fn enough_to_refuse(pack: &Pack, file: &PackedFile, sources: Sources) -> Result<Vec<u8>> {
    let start = start_of(pack, file, START as usize)?;
    let is_undecided = dxtrim::may_hold_shaders(&start, sources).is_ok() && dxtrim::recognize(&start).is_err();
    if is_undecided { start_of(pack, file, MAX_INPUT_SIZE + 1) } else { Ok(start) }
}

/// Writing stops with an error once the start is full.
fn start_of(pack: &Pack, file: &PackedFile, size: usize) -> Result<Vec<u8>> {
    let mut start = vec![0; size];
    match pack.write_to(file, start.as_mut_slice()) {
        Err(error) if error.kind() != ErrorKind::Io => Err(error.into()),
        _ => Ok(start),
    }
}

/// Reads no more of a large file than it takes to refuse it.
fn open(mut reader: impl Read, expected: u64, sources: Sources) -> Result<Bundle<Vec<u8>>> {
    let mut start = Vec::with_capacity(START as usize);
    reader.by_ref().take(START).read_to_end(&mut start).map_err(Unreadable)?;
    if dxtrim::is_stub(&start) {
        dxtrim::recognize(&start).map_err(|error| Stub(error.to_string()))?;
    }
    dxtrim::may_hold_shaders(&start, sources)?;
    // Text that is met in a folder is an error only if it turns out to hold a shader.
    let is_sure = || sources == Sources::All || dxtrim::recognize(&start).is_ok();
    ensure!(expected <= MAX_INPUT_SIZE as u64 || !is_sure(), "over the limit of {} MiB", MAX_INPUT_SIZE >> 20);
    Ok(Bundle::open_among(read_rest(start, reader, expected).map_err(Unreadable)?, sources)?)
}

/// One byte past the limit is enough for the library to refuse it.
fn read_rest(mut bytes: Vec<u8>, reader: impl Read, expected: u64) -> io::Result<Vec<u8>> {
    let expected = expected.min(MAX_INPUT_SIZE as u64 + 1) as usize;
    bytes.reserve_exact(expected.saturating_sub(bytes.len()));
    reader.take((MAX_INPUT_SIZE + 1 - bytes.len()) as u64).read_to_end(&mut bytes)?;
    Ok(bytes)
}

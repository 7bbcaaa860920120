//! Finds the files that the arguments name, and reads them.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, ensure};
use dxtrim::{ErrorKind, MAX_INPUT_SIZE};
use walkdir::WalkDir;

use super::destination::TEMPORARY_PREFIX;
use super::terminal;

/// Enough of a file to tell whether it is a shader.
const START: u64 = 1024;

pub struct Source {
    pub path: PathBuf,
    /// How many of the path's last components an output folder mirrors.
    depth: usize,
    /// Whether it was met in a folder, where a file that is no shader is no error.
    is_from_folder: bool,
    /// Why it could not be listed.
    problem: Option<String>,
}

/// All that the arguments name.
pub struct Sources {
    pub files: Vec<Source>,
    /// Whether the arguments name exactly one file, and no folder.
    pub is_single: bool,
}

impl Sources {
    /// Folders are walked in name order, and never into `skipped`.
    pub fn find(arguments: &[PathBuf], skipped: Option<&Path>) -> Self {
        let skipped = skipped.and_then(|folder| folder.canonicalize().ok());
        let mut files = Vec::new();
        let mut has_folder = false;
        for path in arguments.iter().flat_map(|argument| expand_wildcards(argument)) {
            if path.as_os_str() != "-" && path.is_dir() {
                has_folder = true;
                walk(&path, skipped.as_deref(), &mut files);
            } else {
                files.push(Source::named(path));
            }
        }
        Self { is_single: files.len() == 1 && !has_folder, files }
    }
}

/// No shell does this on Windows, nor in a response file.
fn expand_wildcards(argument: &Path) -> Vec<PathBuf> {
    let pattern = argument.to_str().filter(|text| text.contains(['*', '?']) && !argument.exists());
    let options = glob::MatchOptions { case_sensitive: !cfg!(windows), ..glob::MatchOptions::new() };
    // Brackets are ordinary in names, and no wildcard to Windows.
    let matches = pattern.and_then(|pattern| glob::glob_with(&pattern.replace('[', "[[]"), options).ok());
    let found: Vec<PathBuf> =
        matches.into_iter().flatten().map(|found| found.unwrap_or_else(|error| error.path().into())).collect();
    if found.is_empty() { vec![argument.into()] } else { found }
}

fn walk(folder: &Path, skipped: Option<&Path>, files: &mut Vec<Source>) {
    let is_skipped = |entry: &walkdir::DirEntry| {
        let is_output = || {
            entry.file_type().is_dir() && skipped.is_some() && entry.path().canonicalize().ok().as_deref() == skipped
        };
        entry.depth() > 0
            && (is_output() || entry.file_name().as_encoded_bytes().starts_with(TEMPORARY_PREFIX.as_bytes()))
    };
    for entry in
        WalkDir::new(folder).follow_links(true).sort_by_file_name().into_iter().filter_entry(|entry| !is_skipped(entry))
    {
        match entry {
            Ok(entry) if entry.file_type().is_file() => {
                files.push(Source { depth: entry.depth(), is_from_folder: true, ..Source::named(entry.into_path()) });
            }
            Ok(_) => {}
            // A link to nothing, or back up the tree, hides no shader.
            Err(error) if error.io_error().is_none_or(|cause| cause.kind() == std::io::ErrorKind::NotFound) => {}
            Err(error) => {
                let problem = error.io_error().map(ToString::to_string);
                files.push(Source { problem, ..Source::named(error.path().unwrap_or(folder).into()) });
            }
        }
    }
}

impl Source {
    pub fn named(path: PathBuf) -> Self {
        Self { path, depth: 1, is_from_folder: false, problem: None }
    }

    pub fn is_standard_input(&self) -> bool {
        self.path.as_os_str() == "-"
    }

    /// How messages name it.
    pub fn label(&self) -> String {
        if self.is_standard_input() { "standard input".to_owned() } else { terminal::path(&self.path) }
    }

    /// Its path below the folder that it was found in, or else its file name.
    pub fn relative_path(&self) -> PathBuf {
        self.path.components().skip(self.path.components().count().saturating_sub(self.depth)).collect()
    }

    /// Reads the file and hands it to `job`. `None` if it was met in a folder and is no shader.
    pub fn process<T>(&self, job: impl FnOnce(&[u8]) -> Result<T>) -> Result<Option<T>> {
        let is_no_shader = |error: &anyhow::Error| {
            error.downcast_ref::<dxtrim::Error>().is_some_and(|error| error.kind() == ErrorKind::NotBitcode)
        };
        match self.read().and_then(|bytes| job((*bytes).as_ref())) {
            Err(error) if self.is_from_folder && is_no_shader(&error) => Ok(None),
            result => result.map(Some),
        }
    }

    fn read(&self) -> Result<Box<dyn AsRef<[u8]>>> {
        if let Some(problem) = &self.problem {
            return Err(anyhow!("{problem}"));
        }
        if self.is_standard_input() {
            return read_shader(std::io::stdin().lock(), 0);
        }
        let file = File::open(&self.path)?;
        let metadata = file.metadata()?;
        ensure!(!metadata.is_dir(), "it is a folder");
        read_shader(file, metadata.len())
    }
}

/// Reads no more of a large file than it takes to refuse it.
fn read_shader(mut reader: impl Read, expected: u64) -> Result<Box<dyn AsRef<[u8]>>> {
    let mut bytes = Vec::with_capacity(START as usize);
    reader.by_ref().take(START).read_to_end(&mut bytes)?;
    dxtrim::recognize(&bytes)?;
    ensure!(expected <= MAX_INPUT_SIZE as u64, "over the limit of {} MiB", MAX_INPUT_SIZE >> 20);
    #[cfg(target_os = "linux")]
    if expected as usize >= huge_pages::WORTHWHILE {
        return Ok(Box::new(huge_pages::read(bytes.as_slice().chain(reader), expected as usize)?));
    }
    bytes.reserve_exact((expected as usize).saturating_sub(bytes.len()));
    // One byte past the limit is enough for the library to refuse a stream.
    reader.take((MAX_INPUT_SIZE + 1 - bytes.len()) as u64).read_to_end(&mut bytes)?;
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

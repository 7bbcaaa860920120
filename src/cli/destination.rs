//! Where each output goes, and writing it so that a file is either old or new, whole.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::fs::{self, File};
use std::io::{IsTerminal, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::args::Destination;
use super::source::{Source, Sources};
use super::terminal;

/// Starts the name of a file that is still being written. One is left behind only if the process is killed.
pub const TEMPORARY_PREFIX: &str = ".dxtrim-";

impl Destination {
    pub fn is_standard_output(&self) -> bool {
        self.output.as_ref().is_some_and(|path| path.as_os_str() == "-")
    }

    pub fn writes(&self) -> bool {
        !self.dry_run && !self.check
    }

    /// Where the output for `source` goes, if anywhere.
    pub fn path_for(&self, source: &Source) -> Option<PathBuf> {
        let mirrored = || self.out_dir.as_ref().map(|folder| folder.join(source.relative_path()));
        self.output.clone().or_else(mirrored).or_else(|| self.in_place.then(|| source.path.clone()))
    }

    /// Refuses what cannot work, before anything is written, and drops inputs that are listed twice.
    pub fn check(&self, sources: &mut Sources) -> Result<()> {
        ensure!(
            self.output.is_none() || sources.is_single,
            "-o takes one input file; use --out-dir for several, or for a folder"
        );
        if sources.files.iter().any(Source::is_standard_input) {
            ensure!(self.out_dir.is_none() && !self.in_place, "standard input has no name to write under; use -o");
        }
        if self.is_standard_output() {
            ensure!(
                !std::io::stdout().is_terminal(),
                "refusing to write binary data to a terminal; redirect it, or use -o FILE"
            );
        }
        if sources.files.len() > 1 && self.writes() {
            self.check_collisions(sources)?;
        }
        Ok(())
    }

    fn check_collisions(&self, sources: &mut Sources) -> Result<()> {
        let files = &sources.files;
        let inputs: Vec<PathBuf> = files.iter().map(|file| identity(real_path(&file.path))).collect();
        let readers: HashMap<&Path, usize> = inputs.iter().map(PathBuf::as_path).zip(0..).collect();
        let is_shader = |index: usize| matches!(files[index].process(|_| Ok(())), Ok(Some(())));

        let mut writers: HashMap<PathBuf, usize> = HashMap::new();
        let mut is_repeat = vec![false; files.len()];
        for (index, file) in files.iter().enumerate() {
            let mirrored = self.path_for(file).filter(|_| !self.in_place);
            let output = mirrored.map_or_else(|| inputs[index].clone(), |path| identity(real_path(&path)));
            let overwritten = readers.get(output.as_path()).filter(|_| output != inputs[index]);
            if let Some(&other) = overwritten.filter(|&&other| is_shader(index) && is_shader(other)) {
                bail!("the output for {} would overwrite the input {}", file.label(), files[other].label());
            }
            match writers.entry(output) {
                Entry::Vacant(entry) => drop(entry.insert(index)),
                Entry::Occupied(entry) if inputs[*entry.get()] == inputs[index] => is_repeat[index] = true,
                Entry::Occupied(_) if !is_shader(index) => {}
                Entry::Occupied(mut entry) if !is_shader(*entry.get()) => drop(entry.insert(index)),
                Entry::Occupied(entry) => {
                    let output = terminal::path(&self.path_for(file).unwrap_or_default());
                    bail!("{} and {} would both be written to {output}", files[*entry.get()].label(), file.label());
                }
            }
        }
        let mut is_repeat = is_repeat.into_iter();
        sources.files.retain(|_| is_repeat.next() == Some(false));
        Ok(())
    }

    /// Writes the output for `source`, unless that would only replace a file with itself.
    pub fn write(&self, source: &Source, bytes: &[u8], is_changed: bool) -> Result<()> {
        let Some(path) = self.path_for(source) else { return Ok(()) };
        if self.is_standard_output() {
            let mut out = terminal::bytes_out();
            return out.write_all(bytes).and_then(|()| out.flush()).context("cannot write to standard output");
        }
        let written = match fs::metadata(&path) {
            // A device or a pipe cannot be replaced, and must not be.
            Ok(existing) if !existing.is_file() => File::create(&path).and_then(|mut file| file.write_all(bytes)),
            Ok(existing) => {
                // Through links, so that they stay links.
                let path = real_path(&path);
                let is_input = self.in_place || path == real_path(&source.path);
                if is_input && !is_changed {
                    Ok(())
                } else {
                    replace(&path, bytes, Some(existing.permissions()), is_input)
                }
            }
            Err(_) => self.create(&path, source, bytes),
        };
        written.with_context(|| format!("cannot write {}", terminal::path(&path)))
    }

    fn create(&self, path: &Path, source: &Source, bytes: &[u8]) -> std::io::Result<()> {
        // A read-only output would stop the next build on Windows, and version control leaves inputs so.
        let input = fs::metadata(&source.path).ok().filter(|input| input.is_file() && !source.is_standard_input());
        let permissions = input.map(|input| input.permissions()).filter(|permissions| !permissions.readonly());
        match (replace(path, bytes, permissions.clone(), false), path.parent()) {
            (Err(error), Some(folder)) if error.kind() == std::io::ErrorKind::NotFound && self.out_dir.is_some() => {
                fs::create_dir_all(folder)?;
                replace(path, bytes, permissions, false)
            }
            (result, _) => result,
        }
    }
}

/// Writes beside `path` and then renames. The only copy of something is also made to outlast a power cut.
fn replace(path: &Path, bytes: &[u8], permissions: Option<fs::Permissions>, is_only_copy: bool) -> std::io::Result<()> {
    let folder = path.parent().unwrap_or(Path::new(""));
    let mut temporary =
        tempfile::Builder::new().prefix(TEMPORARY_PREFIX).make_in(folder, |path| File::create_new(path))?;
    let file = temporary.as_file_mut();
    if let Some(permissions) = permissions {
        // Some file systems have no permissions to set.
        let _ = file.set_permissions(permissions);
    }
    // Without its blocks reserved, ext4 would write the file out before it let the rename return.
    #[cfg(target_os = "linux")]
    let _ = rustix::fs::fallocate(&*file, rustix::fs::FallocateFlags::empty(), 0, bytes.len() as u64);
    file.write_all(bytes)?;
    if is_only_copy {
        file.sync_data()?;
    }
    temporary.into_temp_path().persist(path).map_err(|failure| failure.error)
}

/// Where `path` leads through links, even if its last steps do not exist yet.
fn real_path(path: &Path) -> PathBuf {
    let resolve = |start: &Path| Some(start.canonicalize().ok()?.join(path.strip_prefix(start).ok()?));
    path.ancestors().find_map(resolve).map_or_else(|| path.to_owned(), |real| real.components().collect())
}

/// What two paths to one file have in common, on this system's usual file systems.
fn identity(path: PathBuf) -> PathBuf {
    if cfg!(any(windows, target_os = "macos")) { path.to_string_lossy().to_lowercase().into() } else { path }
}

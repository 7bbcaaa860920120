//! Settles where each output goes, and refuses what would fail or lose something, before anything is written.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs::Metadata;
use std::io;
use std::path::{self, Path, PathBuf};

use anyhow::{Context, Error, Result, anyhow, bail, ensure};
use foldhash::HashMap;

use super::args::Destination;
use super::place::{FileSet, Folder, IGNORES_CASE, Places, is_windows_device, real_path, without_case};
use super::read::{Kind, Reader};
use super::source::Source;
use super::target::Target;
use super::terminal;
use super::walk::Listing;

impl Destination {
    /// Where the output for `source` goes, as the user would spell it.
    pub fn path_for(&self, source: &Source) -> Option<PathBuf> {
        let mirrored = || self.out_dir.as_ref().map(|folder| folder.join(source.relative_path()));
        self.output.clone().or_else(mirrored).or_else(|| self.in_place.then(|| source.path.clone()))
    }

    /// A target for each file of `listing`, from which it drops a shader that would be written twice.
    pub fn plan(&self, listing: &mut Listing, response_files: &[PathBuf], reader: &Reader) -> Result<Vec<Target>> {
        ensure!(
            self.output.is_none() || listing.is_single,
            "-o takes one input file; use --out-dir for several, or for a folder"
        );
        let has_standard_input = listing.files.iter().any(Source::is_standard_input);
        ensure!(
            !has_standard_input || self.out_dir.is_none() && !self.in_place,
            "standard input has no name to write under; use -o"
        );
        if !self.writes() {
            return Ok(listing.files.iter().map(|_| Target::Nowhere).collect());
        }
        if self.is_standard_output() {
            return Ok(vec![Target::StandardOutput]);
        }

        let targets = Planner::new(self, &listing.files, response_files, reader).plan()?;
        let mut is_kept = targets.iter().map(Option::is_some);
        listing.files.retain(|_| is_kept.next() == Some(true));
        Ok(targets.into_iter().flatten().collect())
    }
}

/// Only shaders are written, but telling one takes a read. So it plans as if all files were, and looks only at those
/// that get in trouble.
struct Planner<'a> {
    destination: &'a Destination,
    files: &'a [Source],
    response_files: &'a [PathBuf],
    reader: &'a Reader,
    places: Places,
    /// `files`, then `response_files`.
    inputs: FileSet,
    /// Which file is written to each place.
    writers: HashMap<OsString, usize>,
    /// Which files need each folder that has to be made.
    makers: BTreeMap<PathBuf, Vec<usize>>,
}

impl<'a> Planner<'a> {
    fn new(
        destination: &'a Destination,
        files: &'a [Source],
        response_files: &'a [PathBuf],
        reader: &'a Reader,
    ) -> Self {
        let mut places = Places::default();
        let mut inputs: Vec<PathBuf> = files.iter().map(|file| places.file(&file.path, file.is_link())).collect();
        inputs.extend(response_files.iter().map(|path| places.file(path, path.is_symlink())));
        let (inputs, writers, makers) = (FileSet::new(inputs), HashMap::default(), BTreeMap::new());
        Self { destination, files, response_files, reader, places, inputs, writers, makers }
    }

    /// `None` for a shader that is listed a second time.
    fn plan(mut self) -> Result<Vec<Option<Target>>> {
        if let Some(folder) = &self.destination.out_dir {
            self.places.folder(folder).map_err(|why| anyhow!("cannot write to {}: {why}", terminal::path(folder)))?;
        }
        let mut targets = Vec::with_capacity(self.files.len());
        for (index, file) in self.files.iter().enumerate() {
            let target = match self.destination.path_for(file) {
                Some(path) if !self.destination.in_place => self.plan_output(index, path),
                _ => self.plan_in_place(index),
            };
            targets.push(match target {
                Err(_) if !self.is_shader(index) => Some(Target::Nowhere),
                target => target?,
            });
        }
        self.check_new_folders()?;
        Ok(targets)
    }

    fn plan_in_place(&self, index: usize) -> Result<Option<Target>> {
        let file = &self.files[index];
        ensure!(!file.is_stream(), "{} is not a file that can be replaced; use -o", file.label());
        let is_repeat = self.first_listing(index) != index && self.is_shader(index);
        Ok((!is_repeat).then(|| Target::Input(behind_link(&file.path, file.is_link()))))
    }

    fn plan_output(&mut self, index: usize, path: PathBuf) -> Result<Option<Target>> {
        if is_windows_device(&path) {
            return Ok(Some(Target::Stream(path)));
        }
        let output = self.look_at(&path).with_context(|| format!("cannot write {}", terminal::path(&path)))?;
        if output.old.as_ref().is_some_and(|old| !old.is_file()) {
            return Ok(Some(Target::Stream(path)));
        }
        if let Some(victim) = self.inputs.find(&output.place).filter(|_| output.is_taken) {
            let file = &self.files[index];
            if self.destination.output.is_some() && victim == index && !has_other_links(&path, &file.path) {
                return Ok(Some(Target::Input(behind_link(&path, output.is_link))));
            }
            return Err(self.overwriting(index, victim));
        }
        if !self.claim(index, &output.place, &path)? {
            return Ok(None);
        }
        Ok(Some(match output.old {
            Some(old) => Target::Old(behind_link(&path, output.is_link), Box::new(old)),
            None => Target::New(path),
        }))
    }

    fn look_at(&mut self, path: &Path) -> Result<Output> {
        let name =
            path.file_name().filter(|name| path.as_os_str().as_encoded_bytes().ends_with(name.as_encoded_bytes()));
        let name = name.context("it names a folder; use --out-dir")?;
        let folder = self.places.folder_of(path).map_err(Error::msg)?;
        let place = folder.place.join(name);
        let vacant = |place| Output { place, is_taken: false, is_link: false, old: None };
        if !folder.exists {
            ensure!(self.destination.out_dir.is_some(), "its folder does not exist");
            return Ok(vacant(place));
        }
        let output = match place.symlink_metadata() {
            Err(error) if error.kind() == io::ErrorKind::NotFound => vacant(place),
            Err(error) => bail!(error),
            Ok(entry) if !entry.is_symlink() => Output { place, is_taken: true, is_link: false, old: Some(entry) },
            Ok(_) => {
                // A link to nothing is replaced.
                let old = place.metadata().ok();
                Output { place: self.places.file(&place, old.is_some()), is_taken: true, is_link: old.is_some(), old }
            }
        };
        ensure!(!output.old.as_ref().is_some_and(Metadata::is_dir), "it is a folder");
        Ok(output)
    }

    /// Takes `place` for the file at `index`. False if the same shader has taken it already.
    fn claim(&mut self, index: usize, place: &Path, path: &Path) -> Result<bool> {
        if let Some(&other) = self.writers.get(&key(place)).filter(|&&other| self.is_shader(other)) {
            let (first, second) = (self.files[other].label(), self.files[index].label());
            let is_repeat = self.first_listing(other) == self.first_listing(index);
            ensure!(is_repeat, "{first} and {second} would both be written to {}", terminal::path(path));
            return Ok(false);
        }
        self.writers.insert(key(place), index);
        if let Ok(Folder { place, exists: false }) = self.places.folder_of(path) {
            self.makers.entry(place).or_default().push(index);
        }
        Ok(true)
    }

    /// Fails if one shader would be written where another needs a folder.
    fn check_new_folders(&self) -> Result<()> {
        for (folder, makers) in &self.makers {
            for &writer in folder.ancestors().filter_map(|folder| self.writers.get(&key(folder))) {
                if self.is_shader(writer)
                    && let Some(&maker) = makers.iter().find(|&&maker| self.is_shader(maker))
                {
                    let (writer, maker) = (self.files[writer].label(), self.files[maker].label());
                    bail!("{writer} would be written where {maker} needs a folder");
                }
            }
        }
        Ok(())
    }

    fn overwriting(&self, index: usize, victim: usize) -> Error {
        let victim = match victim.checked_sub(self.files.len()) {
            Some(response) => format!("the response file {}", terminal::path(&self.response_files[response])),
            None if victim == index => "the input itself; use --in-place for that".to_owned(),
            None => format!("the input {}", self.files[victim].label()),
        };
        anyhow!("the output for {} would overwrite {victim}", self.files[index].label())
    }

    fn first_listing(&self, index: usize) -> usize {
        self.inputs.find(&self.inputs.places[index]).unwrap_or(index)
    }

    fn is_shader(&self, index: usize) -> bool {
        self.reader.kind(&self.files[index]) == Kind::Shader
    }
}

/// What is at an output's path.
struct Output {
    place: PathBuf,
    /// Whether anything is there, if only a link to nothing.
    is_taken: bool,
    is_link: bool,
    old: Option<Metadata>,
}

fn behind_link(path: &Path, is_link: bool) -> PathBuf {
    if is_link { real_path(path) } else { path.to_owned() }
}

/// Whether `output` goes through a link that `input` does not, and so does not show that it names the input.
fn has_other_links(output: &Path, input: &Path) -> bool {
    let (Ok(output), Ok(input)) = (path::absolute(output), path::absolute(input)) else { return true };
    output.ancestors().any(|step| step.is_symlink() && !input.starts_with(step))
}

/// What two paths to one new file have in common, on this system's usual file systems.
fn key(place: &Path) -> OsString {
    if IGNORES_CASE { without_case(place) } else { place.into() }
}

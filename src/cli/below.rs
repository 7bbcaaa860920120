//! Settles where a pack's files go, before any is written. None may leave the folder, nor take another's place.

use std::collections::BTreeMap;
use std::fs::{self, Metadata};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Error, Result, bail, ensure};
use dxtrim::PackedFile;
use foldhash::HashMap;

use super::place::{Folder, IGNORES_CASE, Places, real_path, without_case};
use super::terminal;

pub struct Plan {
    /// By name.
    pub places: HashMap<String, Place>,
    /// The folders that are needed, and whether each is there.
    folders: BTreeMap<PathBuf, bool>,
    /// The paths that differ only in letter case.
    twins: Vec<[PathBuf; 2]>,
}

pub struct Place {
    pub path: PathBuf,
    /// The file that is there. A link is replaced, and never followed.
    pub old: Option<Metadata>,
}

impl Plan {
    pub fn new(folder: &Path, files: &[&PackedFile], pack: &Path) -> Result<Self> {
        let Folder { place, exists } = Places::default().folder(folder).map_err(Error::msg)?;
        // `new/../old` leads nowhere yet, and would lead to what is there once `new` had been made.
        let folder = if exists && !folder.is_dir() { &place } else { folder };
        let mut plan =
            Self { places: HashMap::default(), folders: [(folder.to_owned(), exists)].into(), twins: Vec::new() };
        let (mut folded, pack) = (HashMap::default(), real_path(pack));
        for file in files {
            let path = folder.join(file.path()?);
            if let Some(other) = folded.insert(without_case(&path), path.clone()) {
                plan.twins.push([other, path.clone()]);
            }
            let old = plan.look_at(&path, &pack).with_context(|| format!("cannot write {}", terminal::path(&path)))?;
            plan.places.insert(file.name().to_owned(), Place { path, old });
        }
        plan.twins.iter().filter(|_| IGNORES_CASE).try_for_each(refuse_twins)?;
        Ok(plan)
    }

    fn look_at(&mut self, path: &Path, pack: &Path) -> Result<Option<Metadata>> {
        let unseen: Vec<&Path> =
            path.ancestors().skip(1).take_while(|&above| !self.folders.contains_key(above)).collect();
        for folder in unseen.into_iter().rev() {
            let found = self.entry(folder)?;
            if let Some(found) = found.as_ref().filter(|found| !found.is_dir()) {
                bail!("{} is {}", terminal::path(folder), if found.is_symlink() { "a link" } else { "not a folder" });
            }
            self.folders.insert(folder.to_owned(), found.is_some());
        }
        let old = self.entry(path)?.filter(|old| !old.is_symlink());
        ensure!(old.as_ref().is_none_or(Metadata::is_file), "it is not a file");
        let is_pack =
            |old: &Metadata| pack.metadata().is_ok_and(|pack| pack.len() == old.len()) && real_path(path) == pack;
        ensure!(!old.as_ref().is_some_and(is_pack), "it is the pack itself");
        Ok(old)
    }

    /// What is at a path whose folder has been seen.
    fn entry(&self, path: &Path) -> Result<Option<Metadata>> {
        if path.parent().and_then(|folder| self.folders.get(folder)) == Some(&false) {
            return Ok(None);
        }
        match path.symlink_metadata() {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            found => Ok(Some(found?)),
        }
    }

    pub fn make_folders(&self) -> Result<()> {
        for (folder, _) in self.folders.iter().filter(|&(_, &exists)| !exists) {
            fs::create_dir_all(folder).with_context(|| format!("cannot write to {}", terminal::path(folder)))?;
        }
        Ok(())
    }

    /// After writing, since any system can mount a file system that ignores case.
    pub fn check_twins(&self) -> Result<()> {
        let is_one_file = |[first, second]: &&[PathBuf; 2]| same_file::is_same_file(first, second).unwrap_or(false);
        self.twins.iter().filter(is_one_file).try_for_each(refuse_twins)
    }
}

fn refuse_twins([first, second]: &[PathBuf; 2]) -> Result<()> {
    let (first, second) = (terminal::path(first), terminal::path(second));
    bail!("{first} and {second} differ only in letter case, and so are one file here; name one of them")
}

//! Finds the PDB of a shader whose hash changes, and writes the trimmed program's beside it.

use std::fs::{self, Permissions};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use dxtrim::{MAX_INPUT_SIZE, Options, Shader, Trimmed, WarningKind};

use super::source::Source;
use super::{advice, replace, terminal};

/// The folders that the command line names.
pub struct PdbFolders<'a>(&'a [PathBuf]);

/// A trimmed shader, and its PDB if that has followed.
pub struct Output<'i> {
    pub trimmed: Trimmed<'i>,
    pub pdb: Option<PdbFile>,
}

pub struct PdbFile {
    pub path: PathBuf,
    bytes: Vec<u8>,
    /// A PDB holds the source, so the new one is no easier to read than the old.
    permissions: Permissions,
}

impl<'a> PdbFolders<'a> {
    pub fn new(folders: &'a [PathBuf]) -> Result<Self> {
        for folder in folders {
            ensure!(folder.is_dir(), "--pdb-dir {}: there is no such folder", terminal::path(folder));
        }
        Ok(Self(folders))
    }

    /// Trims a shader, and its PDB if that has to follow.
    pub fn trim<'i>(&self, source: &Source, input: &'i [u8], options: &Options) -> Result<Output<'i>> {
        let mut trimmed = dxtrim::trim(input, options).map_err(advice::on_error)?;
        let report = &mut trimmed.report;
        let Some(old_hash) = report.old_hash.filter(|_| report.old_hash != report.new_hash) else {
            return Ok(Output { trimmed, pdb: None });
        };
        let mut passed_over = Vec::new();
        let Some(old) = self.find(source, report.old_debug_name.as_deref(), old_hash, &mut passed_over) else {
            // A shader that does not name a PDB may have one all the same, and the command line says that it does.
            if !self.0.is_empty() && report.old_debug_name.is_none() {
                report.warnings.push(WarningKind::PdbOutdated.into());
            }
            for why in passed_over {
                terminal::note(format_args!("{}: {why}", source.label()));
            }
            return Ok(Output { trimmed, pdb: None });
        };
        let mut trimmed =
            Shader::parse(input)?.trim_with_pdb(&old.bytes, options).with_context(|| terminal::path(&old.path))?;
        let beside_old =
            |new: dxtrim::NewPdb| PdbFile { path: old.path.with_file_name(new.name), bytes: new.bytes, ..old };
        Ok(Output { pdb: trimmed.pdb.take().map(beside_old), trimmed })
    }

    /// A file of the right name may be another build's, so only its hash counts.
    fn find(
        &self,
        source: &Source,
        debug_name: Option<&str>,
        hash: [u8; 16],
        passed_over: &mut Vec<String>,
    ) -> Option<PdbFile> {
        // The shader may have been built on Windows.
        let stated = debug_name.map(|name| PathBuf::from(name.replace('\\', "/")));
        let by_hash = PathBuf::from(dxtrim::pdb_name(hash));
        let file_name = stated.as_deref().and_then(Path::file_name).map(Path::new);
        let names = [stated.as_deref(), file_name, Some(&by_hash)];

        let folders = source.path.parent().into_iter().chain(self.0.iter().map(PathBuf::as_path));
        let in_folders = folders.flat_map(|folder| names.iter().flatten().map(|name| folder.join(name)));
        for path in stated.clone().into_iter().chain(in_folders).filter(|path| path.exists()) {
            match PdbFile::read(path.clone()).and_then(|pdb| pdb.of_shader(hash)) {
                Ok(pdb) => return Some(pdb),
                Err(why) => passed_over.push(format!("passed over {}: {why}", terminal::path(&path))),
            }
        }
        passed_over.dedup();
        None
    }
}

impl PdbFile {
    /// The path comes from a shader, and so may lead to a pipe or to anything else.
    fn read(path: PathBuf) -> Result<Self> {
        let metadata = path.metadata()?;
        ensure!(metadata.is_file() && metadata.len() <= MAX_INPUT_SIZE as u64, "it is no PDB");
        Ok(Self { bytes: fs::read(&path)?, permissions: metadata.permissions(), path })
    }

    fn of_shader(self, hash: [u8; 16]) -> Result<Self> {
        ensure!(dxtrim::pdb_hash(&self.bytes)? == hash, "it is another shader's");
        Ok(self)
    }

    pub fn write(&self) -> Result<()> {
        let written = match Self::read(self.path.clone()).ok() {
            Some(earlier) if earlier.bytes == self.bytes => Ok(()),
            Some(_) => self.path.metadata().and_then(|old| replace::overwrite(&self.path, &self.bytes, &old)),
            None => replace::create(&self.path, &self.bytes, Some(&self.permissions)),
        };
        written.with_context(|| format!("cannot write {}", terminal::path(&self.path)))
    }
}

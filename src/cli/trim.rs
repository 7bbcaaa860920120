//! The main command.

use std::path::PathBuf;

use anyhow::{Result, ensure};

use super::args::TrimArguments;
use super::batch::{Batch, Voice};
use super::json::{self, FileList};
use super::pdb::{PdbFile, PdbFolders};
use super::read::Contents;
use super::status::Status;
use super::summary::Narrator;
use super::totals::{Done, Totals};
use super::triage::{self, Outcome};
use super::{names, packed, walk};

pub fn run(arguments: &TrimArguments, response_files: &[PathBuf]) -> Result<Status> {
    let destination = &arguments.destination;
    ensure!(!(arguments.json && destination.is_standard_output()), "--json and -o - both need standard output");
    let mut json = arguments.json.then(FileList::begin).transpose()?;
    let mut totals = Totals::default();
    let outcome = trim_all(arguments, response_files, &mut totals, json.as_mut());
    if let Some(json) = json {
        json.end(json::trim_totals(&totals), outcome.as_ref().err())?;
    }
    outcome?;
    Ok(match totals {
        Totals { failed: 1.., .. } => Status::Failed,
        Totals { changed: 1.., .. } if destination.check => Status::WouldChange,
        _ => Status::Done,
    })
}

fn trim_all(
    arguments: &TrimArguments,
    response_files: &[PathBuf],
    totals: &mut Totals,
    mut json: Option<&mut FileList>,
) -> Result<()> {
    let destination = &arguments.destination;
    let pdb_folders = PdbFolders::new(&arguments.pdb_dir)?;
    let listing = walk::list(&arguments.inputs, destination.out_dir.as_deref());
    let listing = if destination.writes() { listing } else { packed::expand(listing)? };
    let mut batch = Batch::new(listing, &arguments.threads)?;
    let targets = destination.plan(&mut batch.listing, response_files, &batch.reader)?;
    let files = &batch.listing.files;
    if destination.writes() {
        triage::check_named_files(files, &batch.reader)?;
    }
    let options = names::resolve(arguments.options(), &batch)?;

    let trim = |index: usize, input: &Contents| {
        let (trimmed, pdb) = pdb_folders.trim(&files[index], input.bytes(), &options)?;
        // First, so that no shader ever names a PDB that is not there.
        pdb.iter().filter(|_| destination.writes()).try_for_each(PdbFile::write)?;
        targets[index].write(&trimmed.bytes, &files[index], input)?;
        Ok(Done { size_before: input.bytes().len(), report: trimmed.report, pdb: pdb.map(|pdb| pdb.path) })
    };
    let mut narrator = Narrator::new(arguments, batch.listing.is_single);
    let voice = Voice { shows_progress: !arguments.quiet, lists_skipped: arguments.verbose };
    batch.run(voice, trim, |index, outcome| {
        totals.add(&outcome);
        let Outcome::Shader(result) = outcome else { return Ok(()) };
        let source = &files[index];
        narrator.file(source, &result);
        if let Some(json) = &mut json {
            json.add(&json::trimmed_file(source, destination.path_for(source), &result))?;
        }
        Ok(())
    })?;
    narrator.finish(totals);
    Ok(())
}

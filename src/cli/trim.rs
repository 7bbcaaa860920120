//! The main command.

use std::path::PathBuf;

use anyhow::Result;

use super::args::TrimArguments;
use super::batch::{Batch, Voice};
use super::json::{self, FileList};
use super::pdb::{Output, PdbFile, PdbFolders};
use super::read::{Contents, Finding};
use super::source::Source;
use super::status::Status;
use super::summary::Narrator;
use super::target::Target;
use super::totals::{Done, Totals};
use super::{names, packed, terminal, triage, walk};

pub fn run(arguments: &TrimArguments, response_files: &[PathBuf]) -> Result<Status> {
    let destination = &arguments.destination;
    if destination.is_standard_output() {
        terminal::check_bytes_out(arguments.json)?;
    }
    let mut json = arguments.json.then(FileList::begin).transpose()?;
    let mut totals = Totals::default();
    let outcome = trim_all(arguments, response_files, &mut totals, json.as_mut());
    if let Some(json) = json {
        json.end(json::trim_totals(&totals), outcome.as_ref().err())?;
    }
    outcome?;
    Ok(match totals {
        Totals { failed: 1.., .. } => Status::Failed,
        Totals { changed: 1.., .. } if destination.check => Status::GateFailed,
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
    let resolve = if destination.check { names::resolve_for_gate } else { names::resolve };
    let options = resolve(arguments.options(), &batch)?;

    let trim = |index: usize, input: &Contents| {
        let source = &files[index];
        let mut findings = input.each(&options, |bytes, options| pdb_folders.trim(source, bytes, options))?;
        match findings.iter().map(|finding| finding.result.as_ref().ok()).collect::<Option<Vec<_>>>() {
            Some(outputs) => write(&outputs, input, source, &targets[index])?,
            // The file stays as it is, so nothing has been done to its other shaders.
            None => findings.retain(|finding| finding.result.is_err()),
        }
        Ok(findings
            .into_iter()
            .map(|Finding { member, result }| Finding { member, result: result.map(done) })
            .collect())
    };
    let mut narrator = Narrator::new(arguments, batch.listing.is_single);
    let voice = Voice { shows_progress: !arguments.quiet, lists_skipped: arguments.verbose };
    batch.run(voice, trim, |index, outcome| {
        totals.add(&outcome);
        let (source, findings) = (&files[index], outcome.findings());
        narrator.file(source, &findings);
        if let Some(json) = &mut json {
            let output = destination.path_for(source);
            findings
                .iter()
                .try_for_each(|finding| json.add(&json::trimmed_shader(source, output.as_deref(), finding)))?;
        }
        Ok(())
    })?;
    narrator.finish(totals);
    Ok(())
}

/// `outputs` are those of all the shaders in `input`.
fn write(outputs: &[&Output], input: &Contents, source: &Source, target: &Target) -> Result<()> {
    let shaders: Vec<&[u8]> = outputs.iter().map(|output| &*output.trimmed.bytes).collect();
    let file = input.bundle.with_members(&shaders)?;
    if !matches!(target, Target::Nowhere) {
        // First, so that no shader ever names a PDB that is not there.
        outputs.iter().flat_map(|output| &output.pdb).try_for_each(PdbFile::write)?;
    }
    target.write(&file, source, input)
}

fn done(Output { trimmed, pdb }: Output) -> Done {
    let size_before = trimmed.bytes.len() as i64 + trimmed.report.savings.total();
    Done { size_before: size_before as usize, report: trimmed.report, pdb: pdb.map(|pdb| pdb.path) }
}

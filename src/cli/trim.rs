//! The main command.

use anyhow::{Result, ensure};
use dxtrim::Report;

use super::Status;
use super::args::TrimArguments;
use super::batch::Batch;
use super::json::{self, FileList};
use super::source::{Source, Sources};
use super::summary::{Narrator, Totals};

/// What came of one input.
pub struct Done {
    pub size_before: usize,
    pub report: Report,
}

pub fn run(arguments: &TrimArguments) -> Result<Status> {
    let destination = &arguments.destination;
    ensure!(!(arguments.json && destination.is_standard_output()), "--json and -o - both need standard output");
    let mut json = arguments.json.then(FileList::begin).transpose()?;
    let mut totals = Totals::default();
    let outcome = trim_all(arguments, &mut totals, json.as_mut());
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

fn trim_all(arguments: &TrimArguments, totals: &mut Totals, mut json: Option<&mut FileList>) -> Result<()> {
    let destination = &arguments.destination;
    let mut sources = Sources::find(&arguments.inputs, destination.out_dir.as_deref());
    destination.check(&mut sources)?;
    let batch = Batch::new(sources, arguments.options(), &arguments.threads)?;

    let trim = |source: &Source, input: &[u8]| {
        let trimmed = dxtrim::trim(input, &batch.options)?;
        destination.write(source, &trimmed.bytes, trimmed.report.changed)?;
        Ok(Done { size_before: input.len(), report: trimmed.report })
    };
    let mut narrator = Narrator::new(arguments, batch.sources.is_single);
    batch.run(!arguments.quiet, trim, |source, result| {
        totals.add(&result);
        let Some(result) = result.transpose() else { return Ok(()) };
        narrator.file(source, &result);
        json.as_mut()
            .map_or(Ok(()), |json| json.add(&json::trimmed_file(source, destination.path_for(source), &result)))
    })?;
    narrator.finish(totals);
    Ok(())
}

//! Fits the library's options to a batch, whose names have to match in only one of its files.

use std::sync::Mutex;

use anyhow::Result;
use dxtrim::{NameCheck, Options};
use rayon::prelude::*;

use super::batch::{Batch, Voice};
use super::read::Finding;
use super::source::Source;
use super::terminal;

/// The options for each file of `batch`. Fails, before any job has run, if a name matches nothing in any of them.
pub fn resolve(mut options: Options, batch: &Batch) -> Result<Options> {
    options.single_threaded = !batch.shares_files;
    if options.has_names() && !batch.listing.is_single {
        check(&options, batch)?;
        options.allow_unmatched_names = true;
    }
    Ok(options)
}

/// The same for `--check`, to which a name that is excluded and is not there is just what is wanted.
pub fn resolve_for_gate(mut options: Options, batch: &Batch) -> Result<Options> {
    if options.exclude.is_empty() {
        return resolve(options, batch);
    }
    let exclude = std::mem::take(&mut options.exclude);
    if options.has_names() {
        check(&options, batch)?;
    }
    (options.exclude, options.allow_unmatched_names) = (exclude, true);
    options.single_threaded = !batch.shares_files;
    Ok(options)
}

fn check(options: &Options, batch: &Batch) -> Result<()> {
    let files = &batch.listing.files;
    let check_file = |source: &Source| {
        batch.reader.peek(source, |contents| Some(contents.as_ref().ok()?.bundle.check_names(options)))
    };
    let so_far: Mutex<Option<NameCheck>> = Mutex::default();
    let is_satisfied = files.par_iter().any(|source| {
        let Some(Ok(check)) = check_file(source) else { return false };
        let mut so_far = so_far.lock().expect("nothing panics under this lock");
        let merged = so_far.take().into_iter().fold(check, |check, earlier| earlier.merge(check));
        so_far.insert(merged).is_satisfied()
    });
    // With no check at all, no file can be read as a shader, and the run itself will say so.
    let check = so_far.into_inner().expect("nothing panics under this lock").filter(|_| !is_satisfied);
    let Some(Err(unmatched)) = check.map(|check| check.finish()) else { return Ok(()) };

    // The name may be in a file that cannot be read, and no later step will report those now.
    let voice = Voice { shows_progress: false, lists_skipped: false };
    batch.run(
        voice,
        |_, contents| Ok(contents.bundle.check_names(options).map(|_| Vec::<Finding<()>>::new())?),
        |index, outcome| {
            for error in outcome.findings().into_iter().filter_map(|finding| finding.result.err()) {
                terminal::error(format_args!("{}: {error:#}", files[index].label()));
            }
            Ok(())
        },
    )?;
    Err(unmatched.into())
}

//! Runs one job over many files in parallel, and hands back the results in order.

use std::num::NonZeroUsize;

use anyhow::{Result, ensure};
use rayon::prelude::*;

use super::args::Threads;
use super::read::{Contents, Finding, Reader};
use super::source::Source;
use super::terminal;
use super::triage::{Outcome, Triage};
use super::walk::Listing;

/// How many files' results are held before they are reported.
const WINDOW: usize = 1024;
/// A smaller file does not repay starting threads.
const LARGE_FILE: u64 = 128 << 10;

pub struct Batch {
    pub listing: Listing,
    pub reader: Reader,
    /// Whether the work on one file may be shared among threads.
    pub shares_files: bool,
    pool: Option<rayon::ThreadPool>,
}

/// What a batch says of its own accord.
#[derive(Clone, Copy)]
pub struct Voice {
    pub shows_progress: bool,
    pub lists_skipped: bool,
}

impl Batch {
    pub fn new(listing: Listing, threads: &Threads) -> Result<Self> {
        let has_many = listing.files.len() > 1;
        ensure!(
            !has_many || !listing.files.iter().any(Source::is_standard_input),
            "standard input cannot be one of several inputs"
        );
        let is_large = |source: &Source| source.path.metadata().is_ok_and(|file| file.len() >= LARGE_FILE);
        let has_threads = has_many || listing.files.iter().any(|source| source.is_standard_input() || is_large(source));
        let pool = has_threads.then(|| threads.start()).transpose()?;
        // A thread that waited inside one file would take up another, and the files in flight would have no bound.
        let shares_files = has_threads && !has_many && threads.jobs != Some(NonZeroUsize::MIN);
        Ok(Self { listing, reader: Reader::default(), shares_files, pool })
    }

    /// For a command that gives it one listing after another.
    pub fn always_threaded(threads: &Threads) -> Result<Self> {
        Ok(Self {
            listing: Listing::default(),
            reader: Reader::default(),
            shares_files: false,
            pool: Some(threads.start()?),
        })
    }

    pub fn has_threads(&self) -> bool {
        self.pool.is_some()
    }

    /// Gives `job` each file that has shaders, by its index in the listing. Fails if there is none.
    pub fn run<T: Send>(
        &self,
        voice: Voice,
        job: impl Fn(usize, &Contents) -> Result<Vec<Finding<T>>> + Sync,
        mut report: impl FnMut(usize, Outcome<T>) -> Result<()>,
    ) -> Result<()> {
        let files = self.listing.files.as_slice();
        let process = |index: usize| job(index, &self.reader.read(&files[index])?);
        let mut triage = Triage::new(&self.listing, voice.lists_skipped, &mut report);
        if files.len() == 1 {
            triage.add(0, process(0))?;
            return triage.finish();
        }
        let progress = terminal::progress(voice.shows_progress, files.len() as u64, "{pos}/{len} files");
        for start in (0..files.len()).step_by(WINDOW) {
            let window = start..files.len().min(start + WINDOW);
            let work = window.clone().into_par_iter().with_max_len(1).map(process);
            let results: Vec<_> = work.inspect(|_| progress.inc(1)).collect();
            progress.suspend(|| window.zip(results).try_for_each(|(index, result)| triage.add(index, result)))?;
        }
        progress.finish_and_clear();
        triage.finish()
    }
}

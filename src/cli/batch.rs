//! Runs one job over many files in parallel, and hands back the results in order.

use std::io::IsTerminal;
use std::sync::Mutex;

use anyhow::{Result, ensure};
use dxtrim::{NameCheck, Options};
use indicatif::{ProgressBar, ProgressStyle};
use rayon::prelude::*;

use super::args::Threads;
use super::source::{Source, Sources};
use super::terminal;

/// How many files' results are held before they are reported.
const WINDOW: usize = 1024;
/// A smaller file does not repay starting threads.
const LARGE_FILE: u64 = 128 << 10;
/// More threads than this only cost memory.
const MAX_THREADS: usize = 256;

pub struct Batch {
    pub sources: Sources,
    pub options: Options,
    _pool: Option<rayon::ThreadPool>,
}

impl Batch {
    /// Sets the threads up and, among many inputs, resolves the names in `options` before any job has run.
    pub fn new(sources: Sources, mut options: Options, threads: &Threads) -> Result<Self> {
        let jobs = threads.jobs.map(|jobs| jobs.get().min(MAX_THREADS));
        let has_many = sources.files.len() > 1;
        ensure!(
            !has_many || !sources.files.iter().any(Source::is_standard_input),
            "standard input cannot be one of several inputs"
        );
        let is_large = |source: &Source| source.path.metadata().is_ok_and(|file| file.len() >= LARGE_FILE);
        let has_threads = has_many || sources.files.iter().any(|source| source.is_standard_input() || is_large(source));
        // This thread joins the pool, and so gives it all parallel work. Unlike a global pool, it is not waited for.
        let pool = rayon::ThreadPoolBuilder::new().num_threads(jobs.unwrap_or(0)).use_current_thread();
        let _pool = has_threads.then(|| pool.build()).transpose()?;
        // A thread that waited inside one file would take up another, and the files in flight would have no bound.
        options.single_threaded = has_many || !has_threads || jobs == Some(1);
        let has_names = !options.exports.is_empty() || !options.keep.is_empty();
        if has_names && !sources.is_single {
            resolve_names(&sources.files, &options)?;
            options.allow_unmatched_names = true;
        }
        Ok(Self { sources, options, _pool })
    }

    /// A result is `None` for a file that was met in a folder and is no shader.
    pub fn run<T: Send>(
        &self,
        shows_progress: bool,
        job: impl Fn(&Source, &[u8]) -> Result<T> + Sync,
        mut report: impl FnMut(&Source, Result<Option<T>>) -> Result<()>,
    ) -> Result<()> {
        let process = |source: &Source| source.process(|bytes| job(source, bytes));
        let files = self.sources.files.as_slice();
        if let [only] = files {
            return report(only, process(only));
        }
        let progress = if shows_progress && std::io::stderr().is_terminal() {
            ProgressBar::new(files.len() as u64)
        } else {
            ProgressBar::hidden()
        };
        progress.set_style(ProgressStyle::with_template("{wide_bar} {pos}/{len} files")?);
        for window in files.chunks(WINDOW) {
            let results: Vec<_> = window.par_iter().with_max_len(1).map(process).inspect(|_| progress.inc(1)).collect();
            progress.suspend(|| window.iter().zip(results).try_for_each(|(source, result)| report(source, result)))?;
        }
        progress.finish_and_clear();
        Ok(())
    }
}

/// Fails if a name matches nothing in any input.
fn resolve_names(files: &[Source], options: &Options) -> Result<()> {
    let so_far: Mutex<Option<NameCheck>> = Mutex::default();
    let check_names = |source: &Source| source.process(|bytes| Ok(dxtrim::check_names(bytes, options)?));
    let is_satisfied = files.par_iter().any(|source| {
        let Ok(Some(check)) = check_names(source) else { return false };
        let mut so_far = so_far.lock().expect("nothing panics under this lock");
        let merged = so_far.take().into_iter().fold(check, |check, earlier| earlier.merge(check));
        so_far.insert(merged).is_satisfied()
    });
    let check = so_far.into_inner().expect("nothing panics under this lock").filter(|_| !is_satisfied);
    let Some(Err(unmatched)) = check.map(|check| check.finish()) else { return Ok(()) };
    // The name may be in a file that cannot be read, and no later step will report those now.
    for (source, error) in files.iter().filter_map(|source| Some((source, check_names(source).err()?))) {
        terminal::error(format_args!("{}: {error:#}", source.label()));
    }
    Err(unmatched.into())
}

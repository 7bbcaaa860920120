//! Work shared among threads, but only where there is enough of it to repay waking them.

use rayon::prelude::*;

/// Bytes of bitcode that take about as long to decode as a thread takes to wake.
const WORTH_SHARING: usize = 32 << 10;

/// How many bytes a thread takes at a time.
const RUN: usize = WORTH_SHARING / 4;

/// Whether the work on one input may use rayon's threads. Results never depend on it.
#[derive(Clone, Copy)]
pub(crate) struct Threads {
    pub allowed: bool,
}

impl Threads {
    pub const NONE: Self = Self { allowed: false };

    pub fn worth(self, bytes: usize) -> bool {
        self.allowed && bytes >= WORTH_SHARING
    }

    /// Runs two jobs that each go through about `bytes` bytes.
    pub fn join<A: Send, B: Send>(
        self,
        bytes: usize,
        first: impl FnOnce() -> A + Send,
        second: impl FnOnce() -> B + Send,
    ) -> (A, B) {
        if self.worth(bytes) { rayon::join(first, second) } else { (first(), second()) }
    }

    /// Runs `lead`, which hands work to other threads as it goes, and waits for all of that.
    pub fn with_helpers<'w, T>(self, lead: impl FnOnce(Helpers<'_, 'w>) -> T) -> T {
        if self.allowed { rayon::in_place_scope(|scope| lead(Helpers(Some(scope)))) } else { lead(Helpers(None)) }
    }

    /// Does in parallel some work whose results are cached. Where that does not pay, it is left until they are wanted.
    pub fn ahead<T: Sync>(self, items: &[T], size: impl Fn(&T) -> usize, work: impl Fn(&T) + Sync) {
        if self.worth(items.iter().map(&size).sum()) {
            let runs: Vec<&[T]> = runs(items, size).collect();
            runs.into_par_iter().with_max_len(1).for_each(|run| run.iter().for_each(&work));
        }
    }

    /// Hands `items` to `work` in runs, and its results to `finish` in order.
    ///
    /// Only a few runs are under way at once, so their results never add up to a second copy of the input.
    pub fn in_runs<T: Sync, R: Send, E: Send>(
        self,
        items: &[T],
        size: impl Fn(&T) -> usize,
        work: impl Fn(&[T]) -> Result<R, E> + Sync,
        mut finish: impl FnMut(R),
    ) -> Result<(), E> {
        const RUNS_PER_THREAD: usize = 16;
        let mut runs = runs(items, &size);
        if !self.worth(items.iter().map(&size).sum()) {
            return runs.try_for_each(|run| work(run).map(&mut finish));
        }
        let mut finish_all = |results: Vec<Result<R, E>>| results.into_iter().try_for_each(|run| run.map(&mut finish));
        let mut results = Vec::new();
        for batch in runs.collect::<Vec<_>>().chunks(RUNS_PER_THREAD * rayon::current_num_threads()) {
            let earlier = std::mem::take(&mut results);
            // The other threads go on while this one finishes the batch before.
            rayon::in_place_scope(|scope| {
                scope.spawn(|_| results = batch.par_iter().with_max_len(1).map(|run| work(run)).collect());
                finish_all(earlier)
            })?;
        }
        finish_all(results)
    }
}

pub(crate) struct Helpers<'s, 'w>(Option<&'s rayon::Scope<'w>>);

impl<'w> Helpers<'_, 'w> {
    /// Without threads, the work is done at once.
    pub fn hand_over(&self, work: impl FnOnce() + Send + 'w) {
        match self.0 {
            Some(scope) => scope.spawn(|_| work()),
            None => work(),
        }
    }
}

fn runs<T>(items: &[T], size: impl Fn(&T) -> usize) -> impl Iterator<Item = &[T]> {
    let mut filled = 0;
    items.split_inclusive(move |item| {
        filled = if filled >= RUN { 0 } else { filled } + size(item);
        filled >= RUN
    })
}

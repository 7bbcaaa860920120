//! Starts the threads that all parallel work is done on.

use super::args::Threads;

impl Threads {
    /// This thread joins the pool, and so gives it all parallel work. Unlike a global pool, it is not waited for.
    pub fn start(&self) -> anyhow::Result<rayon::ThreadPool> {
        /// More threads than this only cost memory.
        const MOST: usize = 256;
        let count = self.jobs.map_or(0, |jobs| jobs.get().min(MOST));
        let pool = rayon::ThreadPoolBuilder::new().num_threads(count).use_current_thread();
        #[cfg(target_os = "linux")]
        let pool = pool.start_handler(leaving(rustix::thread::sched_getcpu()));
        let pool = pool.build()?;
        // A thread that is waiting for this core has to run before it can leave.
        std::thread::yield_now();
        Ok(pool)
    }
}

/// Linux may start a thread on its parent's core, and only move it after milliseconds. A whole trim takes no longer.
#[cfg(target_os = "linux")]
fn leaving(parent_core: usize) -> impl Fn(usize) {
    use rustix::thread::{sched_getaffinity, sched_getcpu, sched_setaffinity};
    move |_| {
        if sched_getcpu() == parent_core
            && let Ok(allowed) = sched_getaffinity(None)
        {
            let mut others = allowed;
            others.unset(parent_core);
            // It fails if there is no other.
            let _ = sched_setaffinity(None, &others).and_then(|()| sched_setaffinity(None, &allowed));
        }
    }
}

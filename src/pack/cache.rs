//! The blocks that were decoded last. Neighbours are often wanted together.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, OnceLock};

use super::block::Decoded;
use crate::base::error::Result;

/// Threads that want the same block wait for the one that decodes it.
pub(super) type Slot = Arc<OnceLock<Result<Decoded>>>;

#[derive(Default)]
pub(super) struct Cache {
    /// What the files of the blocks may add up to. The latest block stays whatever its size.
    pub room: usize,
    latest_first: Mutex<VecDeque<Cached>>,
}

struct Cached {
    block: usize,
    size: usize,
    slot: Slot,
}

impl Cache {
    pub fn slot(&self, block: usize, size: impl FnOnce() -> usize) -> Slot {
        const MOST_BLOCKS: usize = 1 << 10;
        let mut cached = self.latest_first.lock().expect("nothing panics under this lock");
        let found = cached.iter().position(|cached| cached.block == block).and_then(|place| cached.remove(place));
        let wanted = found.unwrap_or_else(|| Cached { block, size: size(), slot: Slot::default() });
        let (slot, mut total) = (wanted.slot.clone(), wanted.size);
        cached.truncate(MOST_BLOCKS);
        cached.retain(|other| {
            total += other.size;
            total <= self.room
        });
        cached.push_front(wanted);
        slot
    }
}

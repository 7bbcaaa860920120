//! A short list of fills, by how lately each was put on it.

use crate::pack::script::Fill;

const CAPACITY: usize = 64;

/// Rank zero is the latest.
pub(super) struct Latest {
    fills: [Fill; CAPACITY],
    len: usize,
}

impl Latest {
    pub const EMPTY: Self = Self { fills: [Fill::ZERO; CAPACITY], len: 0 };

    pub fn clear(&mut self) {
        self.len = 0;
    }

    #[inline(always)]
    pub fn get(&self, rank: u32) -> Option<Fill> {
        self.fills.get(self.len.checked_sub(1)?.checked_sub(rank as usize)?).copied()
    }

    #[inline(always)]
    pub fn rank(&self, fill: Fill) -> Option<u32> {
        self.fills[..self.len].iter().rev().position(|&other| other == fill).map(|rank| rank as u32)
    }

    /// Returns whether it was there.
    #[inline(always)]
    pub fn remove(&mut self, fill: Fill) -> bool {
        let Some(rank) = self.rank(fill) else { return false };
        self.fills.copy_within(self.len - rank as usize..self.len, self.len - 1 - rank as usize);
        self.len -= 1;
        true
    }

    /// When it is full, the older half goes.
    #[inline(always)]
    pub fn push(&mut self, fill: Fill) {
        if self.len == CAPACITY {
            self.len /= 2;
            self.fills.copy_within(self.len.., 0);
        }
        self.fills[self.len] = fill;
        self.len += 1;
    }
}

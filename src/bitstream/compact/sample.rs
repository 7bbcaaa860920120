//! A bounded sample of a block's records, grouped by code and length.

use foldhash::HashMap;

use super::cluster::{Cluster, MAX_FIELDS};
use crate::bitstream::Record;
use crate::bitstream::abbrev::char6;

/// A group is thinned by half whenever it reaches this many rows.
const MAX_ROWS: usize = 1024;

#[derive(Default)]
pub(super) struct Sample {
    pub groups: HashMap<(u32, usize), Group>,
    /// Records that can only be arrays, by code and by the kind of element that they need.
    pub arrays: HashMap<(u32, u32), Cluster>,
    operands_seen: usize,
}

/// Records of one code and length.
#[derive(Default)]
pub(super) struct Group {
    /// The operands of the rows, end to end.
    pub operands: Vec<u64>,
    pub rows: usize,
    /// How many records the rows stand for.
    pub seen: usize,
    /// One in two to this power is kept.
    thinning: u32,
}

impl Sample {
    #[inline]
    pub fn add(&mut self, record: &Record) {
        let operands = record.operands.as_slice();
        self.operands_seen += 1 + operands.len();
        match operands.len() {
            _ if record.blob.is_some() => {}
            length if length <= MAX_FIELDS => self.groups.entry((record.code, length)).or_default().add(operands),
            _ => self.add_array(record.code, operands, 1.0),
        }
    }

    pub fn add_array(&mut self, code: u32, operands: &[u64], weight: f32) {
        // The first operand is often an ID before text.
        let elements = operands.get(1..).unwrap_or_default();
        let is_char6 = elements.iter().all(|&element| char6(element).is_some());
        let kind =
            if is_char6 { u32::MAX } else { elements.iter().fold(0, |any, element| any | element).leading_zeros() };
        self.arrays.entry((code, kind)).or_insert_with(|| Cluster::new(code)).add(operands, weight);
    }

    pub fn operands_seen(&self) -> usize {
        self.operands_seen
    }
}

impl Group {
    #[inline]
    fn add(&mut self, operands: &[u64]) {
        self.seen += 1;
        // Scrambled, since code repeats with short periods.
        let draw = (self.seen as u32).wrapping_mul(0x9e37_79b9);
        if draw.leading_zeros() < self.thinning {
            return;
        }
        self.operands.extend_from_slice(operands);
        self.rows += 1;
        if self.rows == MAX_ROWS {
            self.thin(operands.len());
        }
    }

    /// Keeps one row of each pair.
    #[cold]
    fn thin(&mut self, length: usize) {
        self.rows /= 2;
        self.thinning += 1;
        for row in 0..self.rows {
            let kept = 2 * row + (row.count_ones() % 2) as usize;
            self.operands.copy_within(kept * length..(kept + 1) * length, row * length);
        }
        self.operands.truncate(self.rows * length);
    }
}

//! Splits records of one code and length into clusters, for as long as another abbreviation pays for itself.

use std::collections::VecDeque;
use std::ops::Range;

use super::choose::Mask;
use super::cluster::{Cluster, Column, bit_length};
use super::sample::Rows;

/// Each needs a bit of a [`Mask`], and some bits are left for the abbreviations that a block inherits.
const MAX_CLUSTERS: usize = Mask::BITS as usize - 28;
/// How many of the most promising tests are tried in full. More gain under 0.1%.
const TRIED: usize = 3;

/// Whether one operand is within a range.
#[derive(Clone, Copy)]
struct Test {
    position: usize,
    least: u64,
    span: u64,
}

#[derive(Default)]
pub(super) struct Splitter<'g> {
    operands: &'g [u64],
    /// How many records a row stands for.
    weight: f32,
    /// What a split has to save, in bits.
    least_gain: f32,
    // Kept between splits, to save allocating them.
    rows: Vec<u32>,
    pending: VecDeque<(Range<usize>, Vec<Column>)>,
    tests: Vec<(f32, Test)>,
    sides: [Vec<u32>; 2],
    halves: [Vec<Column>; 2],
}

impl<'g> Splitter<'g> {
    pub fn new(least_gain: f32) -> Self {
        Self { least_gain, ..Self::default() }
    }

    /// Splits rows of `length` operands, which stand for `scale` times the records that they were drawn from.
    pub fn split_all(&mut self, code: u32, length: usize, rows: &'g Rows, scale: f32, clusters: &mut Vec<Cluster>) {
        (self.operands, self.weight) = (rows.operands(), rows.weight() * scale);
        // A row is its offset in the operands, and a cluster is a range of this list.
        let mut offsets = std::mem::take(&mut self.rows);
        offsets.splice(.., (0..rows.len()).map(|row| (row * length) as u32));
        let columns = (0..length).map(|position| self.column(&offsets, position)).collect();
        self.pending.push_back((0..offsets.len(), columns));
        let mut count = 1;
        while let Some((range, columns)) = self.pending.pop_front() {
            match (count < MAX_CLUSTERS).then(|| self.split(&mut offsets[range.clone()], &columns)).flatten() {
                Some((middle, [first, second])) => {
                    count += 1;
                    let middle = range.start + middle;
                    self.pending.extend([(range.start..middle, first), (middle..range.end, second)]);
                }
                None => clusters.push(Cluster::uniform(code, range.len() as f32 * self.weight, columns)),
            }
        }
        self.rows = offsets;
    }

    fn values<'r>(&self, rows: &'r [u32], position: usize) -> impl Iterator<Item = u64> + use<'r, 'g> {
        let operands = &self.operands[position..];
        rows.iter().map(|&row| operands[row as usize])
    }

    fn column(&self, rows: &[u32], position: usize) -> Column {
        Column::of_numbers(self.values(rows, position), self.weight)
    }

    /// Reorders `rows` into the two halves of their best split. Returns where the second starts, and their columns.
    fn split(&mut self, rows: &mut [u32], columns: &[Column]) -> Option<(usize, [Vec<Column>; 2])> {
        // A cluster of a few sampled rows would be fitted to chance.
        let fewest_rows = if self.weight > 1.0 { 3 } else { 1 };
        let (whole, definition) = (Cluster::fields_cost(columns), Cluster::definition_cost(columns));
        // A split costs a second definition, and at best makes every operand free.
        if whole - definition < definition + self.least_gain || rows.len() < 2 * fewest_rows {
            return None;
        }
        self.tests.clear();
        for (position, column) in columns.iter().enumerate().filter(|(_, column)| !column.is_literal()) {
            let tests = self.promising_tests(rows, position, column);
            self.tests.extend(tests);
        }
        self.tests.sort_by(|first, second| second.0.total_cmp(&first.0));

        // A test on one operand often narrows others too, which only trying it shows.
        let (mut best, mut least_cost) = (None, whole - self.least_gain);
        for index in 0..self.tests.len().min(TRIED) {
            let (promise, test) = self.tests[index];
            // At best, every other operand that varies gains as much as the one tested.
            if promise * (self.tests.len() / 2) as f32 <= definition + whole - least_cost {
                break;
            }
            let counts = self.divide(rows, test);
            if counts[0].min(counts[1]) < fewest_rows {
                continue;
            }
            let mut halves = std::mem::take(&mut self.halves);
            self.describe_sides(columns, counts, &mut halves);
            let cost = halves.iter().map(|half| Cluster::fields_cost(half)).sum();
            if cost < least_cost {
                least_cost = cost;
                rows[..counts[0]].copy_from_slice(&self.sides[0][..counts[0]]);
                rows[counts[0]..].copy_from_slice(&self.sides[1][..counts[1]]);
                self.halves = best.replace((counts[0], halves)).map(|(_, halves)| halves).unwrap_or_default();
            } else {
                self.halves = halves;
            }
        }
        best
    }

    /// Only the smaller side is counted.
    fn describe_sides(&self, columns: &[Column], counts: [usize; 2], halves: &mut [Vec<Column>; 2]) {
        let (small, large) = if counts[0] <= counts[1] { (0, 1) } else { (1, 0) };
        let rows = |side: usize| &self.sides[side][..counts[side]];
        for half in halves.iter_mut() {
            half.clear();
            half.reserve_exact(columns.len());
        }
        for (position, column) in columns.iter().enumerate() {
            let [of_small, of_large] = match column.is_literal() {
                true => [small, large].map(|side| column.with_count(counts[side] as f32 * self.weight)),
                false => {
                    let counted = self.column(rows(small), position);
                    [counted, column.without(&counted, self.values(rows(large), position))]
                }
            };
            halves[small].push(of_small);
            halves[large].push(of_large);
        }
    }

    /// Puts the rows that pass at the start of one side and the others at the start of the other, and counts them.
    fn divide(&mut self, rows: &[u32], test: Test) -> [usize; 2] {
        let values = self.values(rows, test.position);
        let [passing, failing] = &mut self.sides;
        passing.resize(passing.len().max(rows.len()), 0);
        failing.resize(passing.len(), 0);
        let mut passed = 0;
        // Each row is stored on both sides, since a branch here would be mispredicted.
        for (index, (&row, value)) in rows.iter().zip(values).enumerate() {
            (passing[passed], failing[index - passed]) = (row, row);
            passed += usize::from(value.wrapping_sub(test.least) <= test.span);
        }
        [passed, rows.len() - passed]
    }

    /// "Is it the most frequent value?" and the best "is it short?", each with the bits that this operand would save.
    fn promising_tests(&self, rows: &[u32], position: usize, column: &Column) -> [(f32, Test); 2] {
        let (mut lengths, mut counts) = ([0u16; 65], [0u16; 64]);
        let (mut mode, mut mode_count) = (0, 0);
        for value in self.values(rows, position) {
            lengths[bit_length(value) as usize] += 1;
            // Values that share a slot are counted as one, which only makes the estimate hopeful.
            let count = &mut counts[(value.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 58) as usize];
            *count += 1;
            mode = std::hint::select_unpredictable(*count > mode_count, value, mode);
            mode_count = mode_count.max(*count);
        }
        let longest = column.longest();
        let whole = column.least_bits(longest);

        let mut rest = *column;
        rest.add_length(bit_length(mode), -f32::from(mode_count.min(lengths[bit_length(mode) as usize])) * self.weight);
        let equal = (whole - rest.least_bits(longest), Test { position, least: mode, span: 0 });

        let (mut short, mut long) = (Column::EMPTY, *column);
        let mut threshold = (0.0, equal.1);
        for length in (0..longest).filter(|&length| lengths[length as usize] > 0) {
            let count = f32::from(lengths[length as usize]) * self.weight;
            short.add_length(length, count);
            long.add_length(length, -count);
            let gain = whole - short.least_bits(length) - long.least_bits(longest);
            if gain > threshold.0 {
                threshold = (gain, Test { position, least: 0, span: (1 << length) - 1 });
            }
        }
        [equal, threshold]
    }
}

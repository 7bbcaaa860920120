//! Splits records of one code and length into clusters, for as long as another abbreviation pays for itself.

use super::cluster::{Cluster, Column, bit_length};
use super::sample::Group;

/// A [`Chooser`](super::choose::Chooser) keeps one bit for each.
pub(super) const MAX_CLUSTERS: usize = 56;

fn knob(name: &str, default: f32) -> f32 {
    std::env::var(name).map_or(default, |v| v.parse().unwrap())
}
/// How many of the most promising tests are tried in full. A test on one operand often narrows others too.
static TRIED: std::sync::LazyLock<f32> = std::sync::LazyLock::new(|| knob("TRIED", 3.0));
pub static GAIN: std::sync::LazyLock<f32> = std::sync::LazyLock::new(|| knob("GAIN", 512.0));

/// A question about one operand.
#[derive(Clone, Copy)]
struct Test {
    position: usize,
    least: u64,
    most: u64,
}

struct Splitter<'g> {
    operands: &'g [u64],
    /// How many records a row stands for.
    weight: f32,
    /// A cluster that a few sampled rows make would be fitted to chance.
    fewest_rows: usize,
}

/// Splits `group`, where each split has to save `least_gain` bits.
pub(super) fn split(
    code: u32,
    length: usize,
    group: &Group,
    weight: f32,
    least_gain: f32,
    clusters: &mut Vec<Cluster>,
) {
    let splitter = Splitter { operands: &group.operands, weight, fewest_rows: if weight > 1.0 { 3 } else { 1 } };
    // Each row is its offset in the operands.
    let rows: Vec<u32> = (0..group.rows).map(|row| (row * length) as u32).collect();
    let columns = (0..length).map(|position| splitter.column(&rows, position)).collect();
    let mut pending = std::collections::VecDeque::from([(rows, columns)]);
    let mut count = 1;
    while let Some((rows, columns)) = pending.pop_front() {
        let columns: Vec<Column> = columns;
        match (count < MAX_CLUSTERS).then(|| splitter.best_split(&rows, &columns, least_gain)).flatten() {
            Some(halves) => {
                count += 1;
                pending.extend(halves);
            }
            None => clusters.push(Cluster::uniform(code, rows.len() as f32 * weight, columns)),
        }
    }
}

impl Splitter<'_> {
    fn values(&self, rows: &[u32], position: usize) -> impl Iterator<Item = u64> + Clone {
        let operands = &self.operands[position..];
        rows.iter().map(|&row| operands[row as usize])
    }

    fn column(&self, rows: &[u32], position: usize) -> Column {
        Column::of(self.values(rows, position), self.weight)
    }

    fn best_split(&self, rows: &[u32], columns: &[Column], least_gain: f32) -> Option<[(Vec<u32>, Vec<Column>); 2]> {
        let whole = Cluster::fields_cost(columns);
        // Even if it made every operand free, a split would cost another definition.
        let definition = 18.0 + 9.0 * columns.len() as f32;
        if whole - 2.0 * definition < least_gain * 2.0 + definition || rows.len() < 2 * self.fewest_rows {
            return None;
        }
        let varying = columns.iter().enumerate().filter(|(_, column)| !column.is_literal());
        let mut tests: Vec<(f32, Test)> =
            varying.flat_map(|(position, column)| self.promising_tests(rows, position, column)).collect();
        tests.sort_by(|first, second| second.0.total_cmp(&first.0));

        let (mut best, mut least_cost) = (None, whole - least_gain);
        for &(_, test) in tests.iter().take(*TRIED as usize) {
            let passes = |&row: &u32| (test.least..=test.most).contains(&self.operands[row as usize + test.position]);
            let (passing, failing): (Vec<u32>, Vec<u32>) = rows.iter().partition(|row| passes(row));
            if passing.len().min(failing.len()) < self.fewest_rows {
                continue;
            }
            let halves = [passing, failing].map(|rows| {
                let columns: Vec<Column> = (0..columns.len()).map(|position| self.column(&rows, position)).collect();
                (rows, columns)
            });
            let cost = halves.iter().map(|(_, columns)| Cluster::fields_cost(columns)).sum();
            if cost < least_cost {
                (best, least_cost) = (Some(halves), cost);
            }
        }
        best
    }

    /// "Is it the most frequent value?" and the best "is it short?", each with the bits that this operand would save.
    fn promising_tests(&self, rows: &[u32], position: usize, column: &Column) -> [(f32, Test); 2] {
        const SLOTS: usize = 64;
        let mut lengths = [0u16; 65];
        let (mut counts, mut mode, mut mode_count, mut any) = ([0u16; SLOTS], 0, 0, 0);
        for value in self.values(rows, position) {
            lengths[bit_length(value) as usize] += 1;
            any |= value;
            // Values that share a slot are counted as one, which only makes the estimate hopeful.
            let count = &mut counts[(value.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 58) as usize];
            *count += 1;
            if *count > mode_count {
                (mode, mode_count) = (value, *count);
            }
        }
        let longest = bit_length(any);
        let whole = column.least_bits(longest);
        let present = || (0..=longest).filter(|&length| lengths[length as usize] > 0);

        let mut rest = *column;
        rest.add_length(bit_length(mode), -f32::from(mode_count.min(lengths[bit_length(mode) as usize])) * self.weight);
        let equal = (whole - rest.least_bits(longest), Test { position, least: mode, most: mode });

        let (mut short, mut long) = (Column::EMPTY, *column);
        let mut threshold = (f32::MIN, equal.1);
        for length in present().filter(|&length| length < longest) {
            let count = f32::from(lengths[length as usize]) * self.weight;
            short.add_length(length, count);
            long.add_length(length, -count);
            let gain = whole - short.least_bits(length) - long.least_bits(longest);
            if gain > threshold.0 {
                threshold = (gain, Test { position, least: 0, most: (1 << length) - 1 });
            }
        }
        [equal, threshold]
    }
}

//! Chooses which earlier line a line is to be predicted from. A reader is told, so this can change freely.

use crate::pack::model::NEAR;
use crate::pack::model::fold;
use crate::pack::script::{Script, Target};

/// How many lines on either side of the source are tried, and how many of the earlier lines in each chain.
const NEIGHBOURS: usize = 16;
const CHAIN_DEPTH: usize = 12;
/// How far a candidate is followed, and through how many lines that differ.
const LOOKAHEAD: usize = 256;
const MOST_MISSES: usize = 2;

// In bits, about.
const NEAR_JUMP: i32 = 7;
const FAR_JUMP: i32 = 26;
const MISS: i32 = 8;
const TEMPLATE: i32 = 3;
const FILL: i32 = 2;

pub(super) struct SourceFinder<'s> {
    script: &'s Script,
    /// By line: the same for lines that are likely to predict each other.
    looks: Vec<u32>,
    chains: [Chain; 3],
}

impl<'s> SourceFinder<'s> {
    pub fn new(script: &'s Script) -> Self {
        /// What is further away than this has often moved, and is predicted all the same.
        const CLOSE: u32 = 3;
        let look = |line: usize| {
            script.fills(line).iter().fold(script.lines[line].template, |look, fill| match fill.target() {
                Target::Line(target) => fold(look, target.abs_diff(line as u32).min(CLOSE)),
                _ => fold(look, fill.word()),
            })
        };
        let looks: Vec<u32> = (0..script.lines.len()).map(look).collect();
        let templates: Vec<u32> = script.lines.iter().map(|line| line.template).collect();
        let chains = [Chain::new(&looks, 3), Chain::new(&templates, 8), Chain::new(&looks, 32)];
        Self { script, looks, chains }
    }

    pub fn better_source(&self, current: usize, line: usize) -> Option<usize> {
        let neighbours = current.saturating_sub(NEIGHBOURS)..line.min(current + NEIGHBOURS);
        let candidates = neighbours.chain(self.chains.iter().flat_map(|chain| chain.before(line)));
        let (mut best, mut most) = (None, self.gain(current, line).max(self.gain(current, line + 1) - MISS));
        for source in
            candidates.filter(|&source| self.script.lines[source].template == self.script.lines[line].template)
        {
            let cost = match source.abs_diff(current) {
                away @ ..=NEAR => NEAR_JUMP + 2 * away.max(1).ilog2() as i32,
                _ => FAR_JUMP,
            };
            let worth = self.gain(source, line) - cost;
            if worth > most {
                (best, most) = (Some(source), worth);
            }
        }
        best
    }

    /// What following `source` saves from `line` on.
    fn gain(&self, source: usize, line: usize) -> i32 {
        let lines = &self.script.lines;
        let (mut gain, mut most, mut misses) = (0, 0, 0);
        for (old, new) in (source..).zip(line..lines.len()).take(LOOKAHEAD) {
            if self.looks[old] == self.looks[new] {
                gain += TEMPLATE + FILL * self.script.book.template(lines[new].template).holes.clamp(1, 4) as i32;
                most = most.max(gain);
            } else if lines[old].template != lines[new].template {
                (gain, misses) = (gain - MISS, misses + 1);
                if misses > MOST_MISSES {
                    break;
                }
            }
        }
        most
    }
}

/// By line: the last before it at which the same run of keys starts.
struct Chain(Vec<u32>);

impl Chain {
    const NONE: u32 = u32::MAX;

    fn new(keys: &[u32], run: usize) -> Self {
        const BASE: u32 = 0x0100_0193;
        let bits = keys.len().max(2).ilog2();
        let (mut latest, mut previous) = (vec![Self::NONE; 1 << bits], Vec::with_capacity(keys.len()));
        let (mut hash, oldest_weight) = (0u32, BASE.wrapping_pow(run as u32 - 1));
        for (end, &key) in keys.iter().enumerate() {
            hash = hash.wrapping_mul(BASE).wrapping_add(key);
            if let Some(start) = (end + 1).checked_sub(run) {
                let bucket = fold(hash, 0) >> (u32::BITS - bits);
                previous.push(std::mem::replace(&mut latest[bucket as usize], start as u32));
                hash = hash.wrapping_sub(keys[start].wrapping_mul(oldest_weight));
            }
        }
        Self(previous)
    }

    fn before(&self, line: usize) -> impl Iterator<Item = usize> {
        let previous = |&line: &usize| self.0.get(line).filter(|&&line| line != Self::NONE).map(|&line| line as usize);
        std::iter::successors(Some(line), previous).skip(1).take(CHAIN_DEPTH)
    }
}

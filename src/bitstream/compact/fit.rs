//! Chooses a block's abbreviations together with the width of their IDs.
//!
//! Records are first split into more clusters than will be kept. The two that lose least by sharing an abbreviation
//! are then merged, again and again, and each time the count fits a narrower ID, the total is weighed against the last.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::Rules;
use super::cluster::Cluster;
use super::sample::Sample;
use super::split::split;
use crate::bitstream::{Abbrev, FIRST_ABBREV, MIN_ID_WIDTH};

const MAX_ID_WIDTH: u32 = 8;
/// Fewer records of one code and length than this start out in an array.
const FEWEST_FOR_FIELDS: usize = 3;

pub(super) struct Fit {
    pub id_width: u32,
    /// With the inherited ones first.
    pub abbrevs: Vec<Abbrev>,
}

/// Fits a block whose records are `scale` times as many as `sample` has seen.
pub(super) fn fit(sample: Sample, scale: f32, block_id: u32, rules: &Rules, inherited: &[Abbrev]) -> Fit {
    let mut given = inherited.to_vec();
    let blobs = rules.blobs.iter().filter(|(id, abbrev)| *id == block_id && !inherited.contains(abbrev));
    given.extend(blobs.map(|(_, abbrev)| abbrev.clone()));

    let clusters = first_clusters(sample, scale, |code| (block_id, code) == rules.byte_strings);
    let records: f32 = clusters.iter().map(|cluster| cluster.count).sum();
    let mut merger = Merger::new(clusters);
    merger.merge_while(|_, loss| loss <= 0.0);

    let width_for = |count: usize| (given.len() as u32 + count as u32 + FIRST_ABBREV).next_power_of_two().ilog2();
    let narrowest = width_for(0).max(MIN_ID_WIDTH);
    let mut best: Option<(f32, u32, Vec<Abbrev>)> = None;
    for id_width in (narrowest..=width_for(merger.count).min(MAX_ID_WIDTH).max(narrowest)).rev() {
        let room = (1 << id_width) - FIRST_ABBREV as usize - given.len();
        merger.merge_while(|count, _| count > room);
        let total = merger.loss + records * id_width as f32;
        if best.as_ref().is_some_and(|&(least, ..)| total >= least) {
            break;
        }
        best = Some((total, id_width, merger.clusters.iter().flatten().map(|(cluster, _)| cluster.abbrev()).collect()));
    }
    let (_, id_width, fitted) = best.expect("the narrowest width is always tried");
    given.extend(fitted);
    Fit { id_width, abbrevs: given }
}

/// Sorted by code.
fn first_clusters(mut sample: Sample, scale: f32, is_byte_string: impl Fn(u32) -> bool) -> Vec<Cluster> {
    let mut groups: Vec<_> = std::mem::take(&mut sample.groups).into_iter().collect();
    groups.sort_unstable_by_key(|&(key, _)| key);
    // A bit more in every ID doubles the abbreviations, so one that saves far less than its share of that is no use.
    let records = groups.iter().map(|(_, group)| group.seen).sum::<usize>() as f32 * scale;
    let least_gain = records / *super::split::GAIN;

    let mut clusters = Vec::new();
    for ((code, length), group) in groups {
        let weight = group.seen as f32 / group.rows as f32;
        if group.rows >= FEWEST_FOR_FIELDS && !is_byte_string(code) {
            split(code, length, &group, weight * scale, least_gain, &mut clusters);
        } else {
            (0..group.rows).for_each(|row| sample.add_array(code, &group.operands[row * length..][..length], weight));
        }
    }
    let mut arrays: Vec<_> = sample.arrays.into_iter().collect();
    arrays.sort_unstable_by_key(|&(key, _)| key);
    for (_, mut cluster) in arrays {
        cluster.scale(scale);
        cluster.is_byte_string = is_byte_string(cluster.code);
        clusters.push(cluster);
    }
    clusters.sort_by_key(|cluster| cluster.code);
    clusters
}

struct Merger {
    /// Each with its cost. A merge empties two places and adds one at the end.
    clusters: Vec<Option<(Cluster, f32)>>,
    count: usize,
    /// What merging has cost so far.
    loss: f32,
    /// Each possible merge, cheapest first. A cluster that "merges" with itself goes unabbreviated.
    merges: BinaryHeap<Reverse<(i64, usize, usize)>>,
    scratch: Cluster,
}

impl Merger {
    fn new(clusters: Vec<Cluster>) -> Self {
        let mut merger =
            Self { clusters: Vec::new(), count: 0, loss: 0.0, merges: BinaryHeap::new(), scratch: Cluster::new(0) };
        clusters.into_iter().for_each(|cluster| merger.add(cluster));
        merger
    }

    fn add(&mut self, cluster: Cluster) {
        let (index, cost) = (self.clusters.len(), cluster.cost());
        let unabbreviated = cluster.unabbreviated_cost() - cost;
        self.merges.push(Reverse((unabbreviated as i64, index, index)));
        for (other_index, other) in self.clusters.iter().enumerate() {
            let Some((other, other_cost)) = other.as_ref().filter(|(other, _)| other.code == cluster.code) else {
                continue;
            };
            self.scratch.reset_to(&cluster);
            self.scratch.absorb(other);
            self.merges.push(Reverse(((self.scratch.cost() - cost - other_cost) as i64, other_index, index)));
        }
        self.clusters.push(Some((cluster, cost)));
        self.count += 1;
    }

    /// Makes the cheapest merge for as long as `wanted`, given the number of clusters and the bits that it loses.
    fn merge_while(&mut self, wanted: impl Fn(usize, f32) -> bool) {
        while let Some(&Reverse((loss, first, second))) = self.merges.peek() {
            let is_current = self.clusters[first].is_some() && self.clusters[second].is_some();
            if is_current && !wanted(self.count, loss as f32) {
                return;
            }
            self.merges.pop();
            if !is_current {
                continue;
            }
            self.loss += loss as f32;
            self.count -= 1;
            if let (Some((mut merged, _)), Some((other, _))) =
                (self.clusters[first].take(), self.clusters[second].take())
            {
                self.count -= 1;
                merged.absorb(&other);
                self.add(merged);
            }
        }
    }
}

//! Chooses a block's abbreviations together with the width of their IDs.
//!
//! Records are first split into more clusters than will be kept. The two that lose least by sharing an abbreviation
//! are then merged, again and again, and each time the count fits a narrower ID, the total is weighed against the last.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::cluster::Cluster;
use super::sample::Sample;
use super::split::Splitter;
use super::text::cluster_names;
use crate::bitstream::{Abbrev, FIRST_ABBREV, MIN_ID_WIDTH};
use crate::encode::readers::Kind;

const MAX_ID_WIDTH: u32 = 8;

/// Returns the width of an ID, and the `given` abbreviations with the fitted ones after them.
pub(super) fn fit(sample: Sample, scale: f32, mut given: Vec<Abbrev>) -> (u32, Vec<Abbrev>) {
    let records = sample.records as f32 * scale;
    let mut merger = Merger::new(first_clusters(sample, scale), records);
    merger.merge_while(|_, loss| loss <= 0.0);

    let width_for = |count: usize| (given.len() as u32 + count as u32 + FIRST_ABBREV).next_power_of_two().ilog2();
    let narrowest = width_for(0).max(MIN_ID_WIDTH);
    let mut best: Option<Candidate> = None;
    for id_width in (narrowest..=width_for(merger.count).min(MAX_ID_WIDTH).max(narrowest)).rev() {
        let room = (1 << id_width) - FIRST_ABBREV as usize - given.len();
        merger.merge_while(|count, _| count > room);
        let cost = merger.loss + records * id_width as f32;
        if best.as_ref().is_some_and(|best| cost >= best.cost) {
            break;
        }
        let abbrevs = merger.clusters.iter().flatten().map(|(cluster, _)| cluster.abbrev()).collect();
        best = Some(Candidate { cost, id_width, abbrevs });
    }
    let best = best.expect("the narrowest width is always tried");
    given.extend(best.abbrevs);
    (best.id_width, given)
}

struct Candidate {
    cost: f32,
    id_width: u32,
    abbrevs: Vec<Abbrev>,
}

fn first_clusters(mut sample: Sample, scale: f32) -> Vec<Cluster> {
    // A bit more in every ID doubles the abbreviations, so one that saves far less than its share of that is no use.
    let least_gain = sample.records as f32 * scale / (2 << MAX_ID_WIDTH) as f32;
    let (mut clusters, mut splitter) = (Vec::new(), Splitter::new(least_gain));
    for (of_code, code) in sample.by_code.iter_mut().zip(0..) {
        for (length, rows) in of_code.by_length.iter().enumerate() {
            match rows.len() {
                0 => {}
                1 => of_code.arrays.add(Cluster::of_rows(code, &[rows.operands()], length, 1.0)),
                _ => splitter.split_all(code, length, rows, scale, &mut clusters),
            }
        }
        if of_code.names.len() > 0 {
            cluster_names(code, of_code.names.iter().collect(), of_code.names.weight() * scale, &mut clusters);
        }
        for (_, mut cluster) in of_code.arrays.0.drain(..) {
            cluster.scale(scale);
            cluster.is_byte_string = of_code.kind == Kind::ByteString;
            clusters.push(cluster);
        }
    }
    clusters
}

struct Merger {
    /// Each with its cost. A merge empties two places and adds one at the end.
    clusters: Vec<Option<(Cluster, f32)>>,
    count: usize,
    /// What merging has cost so far.
    loss: f32,
    /// Each possible merge, cheapest first.
    merges: BinaryHeap<Reverse<Merge>>,
    /// By code, the clusters that there are now.
    by_code: Vec<Vec<usize>>,
    /// A merge that loses more than this is never worth a narrower ID.
    most_loss: f32,
    scratch: Cluster,
}

/// A cluster that "merges" with itself goes unabbreviated.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Merge {
    loss: i32,
    first: u32,
    second: u32,
}

impl Merger {
    fn new(clusters: Vec<Cluster>, records: f32) -> Self {
        // Halving the clusters saves each record one bit. This is several times one merge's share of that.
        let most_loss = 6.0 * records / clusters.len().max(1) as f32;
        let by_code = vec![Vec::new(); clusters.last().map_or(0, |last| last.code as usize + 1)];
        let mut merger = Self {
            clusters: Vec::with_capacity(2 * clusters.len()),
            count: 0,
            loss: 0.0,
            merges: BinaryHeap::new(),
            by_code,
            most_loss,
            scratch: Cluster::new(0),
        };
        clusters.into_iter().for_each(|cluster| merger.add(cluster));
        merger
    }

    fn add(&mut self, mut cluster: Cluster) {
        cluster.settle();
        let (index, cost) = (self.clusters.len(), cluster.cost());
        let unabbreviated = cluster.unabbreviated_cost() - cost;
        self.merges.push(Reverse(Merge { loss: unabbreviated as i32, first: index as u32, second: index as u32 }));
        let others = &mut self.by_code[cluster.code as usize];
        others.retain(|&other_index| {
            let Some((other, other_cost)) = &self.clusters[other_index] else { return false };
            let apart = cost + other_cost;
            let loss =
                cluster.shared_cost(other, apart + self.most_loss, &mut self.scratch).map(|shared| shared - apart);
            if let Some(loss) = loss.filter(|&loss| loss <= self.most_loss) {
                self.merges.push(Reverse(Merge { loss: loss as i32, first: other_index as u32, second: index as u32 }));
            }
            true
        });
        others.push(index);
        self.clusters.push(Some((cluster, cost)));
        self.count += 1;
    }

    /// Makes the cheapest merge for as long as `wanted`, given the number of clusters and the bits that it loses.
    fn merge_while(&mut self, wanted: impl Fn(usize, f32) -> bool) {
        while let Some(&Reverse(Merge { loss, first, second })) = self.merges.peek() {
            let (first, second) = (first as usize, second as usize);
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

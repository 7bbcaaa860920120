//! A bounded sample of a block's records.

use super::cluster::{Cluster, MAX_FIELDS};
use crate::bitstream::{Abbrev, Record, Writer};
use crate::encode::Sink;
use crate::encode::readers::{Kind, kind_of};

/// LLVM's codes are all below this. A record with a higher one goes unabbreviated.
pub(super) const CODES: usize = 128;
/// The rows of one code and length are thinned by half whenever they reach this many.
const MAX_ROWS: usize = 4096;
/// Names are thinned sooner than other rows: they are long, and only their starts matter.
const MAX_NAMES: usize = 256;
const LONGEST_NAME: usize = 256;

/// Samples blocks of several IDs at once.
#[derive(Default)]
pub(crate) struct Sampler {
    samples: Vec<Sample>,
    /// Where in `samples` each open block is.
    open: Vec<usize>,
}

impl Sampler {
    pub(super) fn operands(&self) -> usize {
        self.samples.iter().map(|sample| sample.operands).sum()
    }

    pub(super) fn into_samples(self) -> impl Iterator<Item = Sample> {
        self.samples.into_iter().filter(|sample| sample.records > 0)
    }
}

impl Sink for &mut Sampler {
    fn enter(&mut self, block_id: u32, _: u32) {
        let known = self.samples.iter().position(|sample| sample.block_id == block_id);
        self.open.push(known.unwrap_or(self.samples.len()));
        if known.is_none() {
            self.samples.push(Sample::new(block_id));
        }
    }

    #[inline(always)]
    fn record(&mut self, record: &Record, _: Option<(u32, &Abbrev)>) {
        self.samples[*self.open.last().expect("a record is in a block")].add(record);
    }

    fn exit(&mut self, _: u32) {
        self.open.pop();
    }

    fn append(&mut self, _: Writer) {
        unreachable!("a body is written by one sink");
    }
}

pub(super) struct Sample {
    pub block_id: u32,
    pub by_code: Vec<OfCode>,
    pub records: usize,
    operands: usize,
}

pub(super) struct OfCode {
    pub kind: Kind,
    /// The records that are short enough to be fields, by length.
    pub by_length: Vec<Rows>,
    pub names: Rows,
    pub arrays: Arrays,
}

/// Records that are no rows, summed up by the bit length of their elements.
#[derive(Default)]
pub(super) struct Arrays(pub Vec<(u32, Cluster)>);

/// Some of the records that have been seen, spread evenly.
#[derive(Default)]
pub(super) struct Rows {
    operands: Vec<u64>,
    /// Where each row ends in the operands.
    ends: Vec<u32>,
    seen: usize,
    /// One record in two to this power is kept.
    thinning: u32,
}

impl Sample {
    pub fn new(block_id: u32) -> Self {
        Self { block_id, by_code: Vec::new(), records: 0, operands: 0 }
    }

    #[inline]
    pub fn add(&mut self, record: &Record) {
        let (code, operands) = (record.code as usize, record.operands.as_slice());
        self.records += 1;
        self.operands += 1 + operands.len();
        if code >= CODES || record.blob.is_some() {
            return;
        }
        while self.by_code.len() <= code {
            let kind = kind_of(self.block_id, self.by_code.len() as u32);
            self.by_code.push(OfCode {
                kind,
                by_length: Vec::new(),
                names: Rows::default(),
                arrays: Arrays::default(),
            });
        }
        let of_code = &mut self.by_code[code];
        match (of_code.kind, operands.len()) {
            (Kind::Numbers, length @ ..=MAX_FIELDS) => {
                if of_code.by_length.len() <= length {
                    of_code.by_length.resize_with(length + 1, Rows::default);
                }
                of_code.by_length[length].add(operands, MAX_ROWS);
            }
            (Kind::Name, 1..=LONGEST_NAME) => of_code.names.add(operands, MAX_NAMES),
            (Kind::ByteString, _) => of_code.arrays.add(Cluster::of_rows(record.code, &[operands], 0, 1.0)),
            // A long list may start with a few operands of another nature.
            _ => of_code.arrays.add(Cluster::of_rows(record.code, &[operands], 3, 1.0)),
        }
    }
}

impl Arrays {
    pub fn add(&mut self, cluster: Cluster) {
        let class = cluster.element_class();
        match self.0.iter_mut().find(|(other, _)| *other == class) {
            Some((_, sum)) => sum.absorb(&cluster),
            None => self.0.push((class, cluster)),
        }
    }
}

impl Rows {
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    /// How many records a row stands for.
    pub fn weight(&self) -> f32 {
        self.seen as f32 / self.len() as f32
    }

    /// The rows end to end.
    pub fn operands(&self) -> &[u64] {
        &self.operands
    }

    pub fn iter(&self) -> impl Iterator<Item = &[u64]> {
        let starts = [0].iter().chain(&self.ends);
        starts.zip(&self.ends).map(|(&start, &end)| &self.operands[start as usize..end as usize])
    }

    #[inline]
    fn add(&mut self, operands: &[u64], most_rows: usize) {
        self.seen += 1;
        // Scrambled, since code repeats with short periods.
        let draw = (self.seen as u32).wrapping_mul(0x9e37_79b9);
        if draw.leading_zeros() >= self.thinning {
            self.push(operands);
            if self.len() == most_rows {
                self.thin();
            }
        }
    }

    #[inline]
    fn push(&mut self, operands: &[u64]) {
        const ROWS_AT_FIRST: usize = 16;
        if self.ends.is_empty() {
            self.ends.reserve(ROWS_AT_FIRST);
            self.operands.reserve(ROWS_AT_FIRST * operands.len());
        }
        self.operands.extend_from_slice(operands);
        self.ends.push(self.operands.len() as u32);
    }

    /// Keeps one row of each pair.
    #[cold]
    fn thin(&mut self) {
        let mut thinned = Self { seen: self.seen, thinning: self.thinning + 1, ..Self::default() };
        self.iter().zip(0u32..).filter(|(_, index)| index.count_ones() % 2 == 0).for_each(|(row, _)| thinned.push(row));
        *self = thinned;
    }
}

//! Abbreviations fitted to one module.
//!
//! A block is sampled, its records are sorted into clusters that each get one abbreviation, and every record is then
//! written with whichever abbreviation suits it best. Function bodies share one fit, through BLOCKINFO.
//!
//! The output stays within what [readers](super::readers) accept, by construction:
//! - `cluster` is the only place that makes a field;
//! - a block's definitions come first, so none parts a metadata name from its node;
//! - there is at most one BLOCKINFO, ahead of the module's other blocks, with nothing for the module itself.

mod choose;
mod cluster;
mod fit;
mod sample;
mod sink;
mod split;
mod tape;
mod text;

use std::collections::BTreeMap;

use self::choose::Chooser;
use self::sample::Sample;
pub(crate) use self::sample::Sampler;
use self::sink::CompactSink;
use super::Encoder;
use crate::base::error::Result;
use crate::bitstream::{Abbrev, BLOCKINFO, MIN_ID_WIDTH, Record, SET_BLOCK_ID, Writer};
use crate::schema::codes::block;
use crate::schema::strings;

/// How many operands of bodies are read to fit the abbreviations that all of them share.
const SAMPLED_OPERANDS: usize = 150_000;

pub(crate) struct Compact {
    /// Whether a metadata block may have a STRINGS record, which cannot go unabbreviated.
    has_blobs: bool,
    /// By block ID: what BLOCKINFO defines.
    shared: BTreeMap<u32, Fitted>,
}

/// A block's abbreviations, ready for writing with.
struct Fitted {
    id_width: u32,
    /// With the inherited ones first.
    abbrevs: Vec<Abbrev>,
    chooser: Chooser,
}

impl Compact {
    /// Fits what the module's `bodies` share. `write_body` hands over the records of one.
    pub fn new<B>(bodies: &[B], has_blobs: bool, write_body: impl Fn(&B, &mut Sampler) -> Result<()>) -> Result<Self> {
        let mut compact = Self { has_blobs, shared: BTreeMap::new() };
        if bodies.len() < 2 {
            return Ok(compact);
        }
        // From all over the module. Which ones does not depend on their encoding, so compacting twice changes nothing.
        let mut order: Vec<usize> = (0..bodies.len()).collect();
        order.sort_unstable_by_key(|index| index.reverse_bits());

        let (mut sampler, mut sampled) = (Sampler::default(), 0);
        while sampled < bodies.len() && sampler.operands() <= SAMPLED_OPERANDS {
            write_body(&bodies[order[sampled]], &mut sampler)?;
            sampled += 1;
        }
        for sample in sampler.into_samples() {
            let (block_id, scale) = (sample.block_id, bodies.len() as f32 / sampled as f32);
            compact.shared.insert(block_id, compact.fit(sample, scale));
        }
        Ok(compact)
    }

    fn inherited(&self, block_id: u32) -> &[Abbrev] {
        self.shared.get(&block_id).map_or(&[], |shared| &shared.abbrevs)
    }

    /// Fits a block whose records are `scale` times as many as `sample` has seen.
    fn fit(&self, sample: Sample, scale: f32) -> Fitted {
        let mut given = self.inherited(sample.block_id).to_vec();
        if self.has_blobs && sample.block_id == block::METADATA && given.is_empty() {
            given.push(strings::abbrev());
        }
        let (id_width, abbrevs) = fit::fit(sample, scale, given);
        Fitted { id_width, chooser: Chooser::new(&abbrevs), abbrevs }
    }

    fn write_block_info(&self, out: &mut Writer) {
        out.enter(BLOCKINFO, MIN_ID_WIDTH);
        for (&id, shared) in self.shared.iter().filter(|(_, shared)| !shared.abbrevs.is_empty()) {
            out.record(&Record::new(SET_BLOCK_ID, [id.into()]), None);
            shared.abbrevs.iter().for_each(|abbrev| out.define(abbrev));
        }
        out.exit_unless_empty();
    }
}

impl Encoder for Compact {
    type Sink<'w> = CompactSink<'w>;

    fn sink<'w>(&'w self, out: &'w mut Writer) -> CompactSink<'w> {
        CompactSink::new(self, out)
    }
}

impl Fitted {
    #[inline(always)]
    fn write(&self, record: &Record, out: &mut Writer) {
        let chosen = self.chooser.choose(record, &self.abbrevs);
        out.record(record, chosen.map(|index| (index, &self.abbrevs[index as usize])));
    }
}

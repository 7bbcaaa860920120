//! Writes the same records again, under abbreviations fitted to them.
//!
//! A block is sampled, its records are sorted into clusters that each get one abbreviation, and every record is then
//! written with whichever abbreviation suits it best. Function bodies share one fit, through BLOCKINFO.
//!
//! The output stays within what the open readers of DXIL accept, by construction:
//! - `cluster` is the only place that makes a field, and only of the widths that they take;
//! - a block's definitions come first, so none parts a metadata name from its node;
//! - there is at most one BLOCKINFO, ahead of the module's other blocks, with nothing for the module itself.

mod choose;
mod cluster;
mod fit;
mod sample;
mod split;
mod text;

use std::collections::BTreeMap;

use self::choose::Chooser;
use self::fit::Fit;
use self::sample::Sample;
use super::{
    Abbrev, BLOCKINFO, Blobs, Block, BlockInfo, Entry, MIN_ID_WIDTH, Reader, Record, SET_BLOCK_ID, Stream, Writer,
};
use crate::error::{Error, Result};
use crate::limits;
use crate::threads::Threads;

/// How many operands of bodies are read to fit the abbreviations that all of them share.
const SAMPLED_OPERANDS: usize = 150_000;

/// LLVM's codes are all below this. A record with a higher one goes unabbreviated.
const CODES: usize = 128;

/// What the encoder has to know about the format that the bitstream carries.
pub(crate) struct Rules {
    /// The top-level block to re-encode. The others are copied.
    pub module_block: u32,
    /// The block that the module has many of.
    pub body_block: u32,
    /// What the records of a block and a code hold.
    pub kind_of: fn(u32, u32) -> Kind,
    /// A block that may have blobs, and the abbreviation for them.
    pub blobs: Option<(u32, Abbrev)>,
    /// Which records of a block keep their blob.
    pub blobs_in: fn(u32) -> Blobs,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    Numbers,
    /// Text, perhaps after one number.
    Name,
    /// Text that some reader takes only as one array of bytes or of Char6.
    ByteString,
}

/// `file` in fewer bytes, or `None` if fitting gains nothing. It must hold no offsets into itself.
pub(crate) fn compact(file: &[u8], rules: &Rules, threads: Threads) -> Result<Option<Vec<u8>>> {
    let stream = Stream::open(file)?;
    let compacted = stream.rewrite(file.len() * 3 / 4, |out| {
        stream.blocks.iter().try_for_each(|&block| match block.id == rules.module_block {
            true => Encoder::new(stream.bytes, block, rules)?.module(block, threads, out),
            false => {
                out.copy(stream.bytes, block);
                Ok(())
            }
        })
    })?;
    Ok((compacted.len() < file.len()).then_some(compacted))
}

struct Encoder<'e> {
    bytes: &'e [u8],
    rules: &'e Rules,
    /// The input's.
    info: BlockInfo,
    /// By block ID: what the output's BLOCKINFO defines.
    shared: BTreeMap<u32, Encoding>,
}

/// A block's abbreviations, ready for writing with.
struct Encoding {
    id_width: u32,
    abbrevs: Vec<Abbrev>,
    chooser: Chooser,
}

impl Encoding {
    fn new(Fit { id_width, abbrevs }: Fit) -> Self {
        Self { id_width, chooser: Chooser::new(&abbrevs), abbrevs }
    }

    #[inline(always)]
    fn write(&self, record: &Record, out: &mut Writer) -> Result<()> {
        let chosen = self.chooser.choose(record, &self.abbrevs);
        if chosen.is_none() && record.blob.is_some() {
            return Err(Error::unsupported("cannot compact this module: it has a blob where none is known"));
        }
        out.record(record, chosen.map(|index| (index, &self.abbrevs[index as usize])));
        Ok(())
    }
}

impl<'e> Encoder<'e> {
    fn new(bytes: &'e [u8], module: Block, rules: &'e Rules) -> Result<Self> {
        let mut encoder = Self { bytes, rules, info: BlockInfo::default(), shared: BTreeMap::new() };
        let mut bodies = Vec::new();
        let (mut reader, mut record) = (Reader::new(bytes, module, BlockInfo::EMPTY), Record::default());
        while let Some(entry) = reader.next(&mut record)? {
            match entry {
                Entry::Block(block) if block.id == BLOCKINFO => encoder.info = BlockInfo::read(bytes, block)?,
                Entry::Block(block) if block.id == rules.body_block => bodies.push(block),
                _ => {}
            }
        }
        if bodies.len() > 1 {
            encoder.fit_shared(&bodies)?;
        }
        Ok(encoder)
    }

    /// Fits abbreviations to bodies from all over the module. Which ones does not depend on how they are encoded, so
    /// compacting twice changes nothing.
    fn fit_shared(&mut self, bodies: &[Block]) -> Result<()> {
        let mut samples: BTreeMap<u32, Sample> = BTreeMap::new();
        let mut order: Vec<usize> = (0..bodies.len()).collect();
        order.sort_unstable_by_key(|index| index.reverse_bits());
        let mut read = 0;
        for index in order {
            read += 1;
            let mut pending = vec![bodies[index]];
            while let Some(block) = pending.pop() {
                self.sample(
                    block,
                    samples.entry(block.id).or_insert_with(|| Sample::new(block.id, self.rules.kind_of)),
                    |inner| pending.push(inner),
                )?;
            }
            if samples.values().map(|sample| sample.operands).sum::<usize>() > SAMPLED_OPERANDS {
                break;
            }
        }
        for (id, sample) in samples {
            let fit = fit::fit(sample, bodies.len() as f32 / read as f32, id, self.rules, &[]);
            self.shared.insert(id, Encoding::new(fit));
        }
        Ok(())
    }

    fn sample(&self, block: Block, sample: &mut Sample, mut nested: impl FnMut(Block)) -> Result<()> {
        let (mut reader, mut record) = (self.reader(block), Record::default());
        while let Some(entry) = reader.next(&mut record)? {
            match entry {
                Entry::Record => sample.add(&record),
                Entry::Block(inner) => nested(inner),
                Entry::Abbrev => {}
            }
        }
        Ok(())
    }

    fn reader(&self, block: Block) -> Reader<'e, '_> {
        Reader::new(self.bytes, block, self.info.at(block)).keeping((self.rules.blobs_in)(block.id))
    }

    /// Enters a block with abbreviations fitted to it alone, on top of those that it inherits.
    fn enter_fitted(&self, block: Block, out: &mut Writer) -> Result<Encoding> {
        let mut sample = Sample::new(block.id, self.rules.kind_of);
        self.sample(block, &mut sample, drop)?;
        let inherited = self.shared.get(&block.id).map_or(&[][..], |shared| &shared.abbrevs);
        let encoding = Encoding::new(fit::fit(sample, 1.0, block.id, self.rules, inherited));
        out.enter(block.id, encoding.id_width);
        encoding.abbrevs[inherited.len()..].iter().for_each(|abbrev| out.define(abbrev));
        Ok(encoding)
    }

    fn module(&self, module: Block, threads: Threads, out: &mut Writer) -> Result<()> {
        let encoding = self.enter_fitted(module, out)?;
        let (mut reader, mut record) = (self.reader(module), Record::default());
        let (mut bodies, mut has_block_info) = (Vec::new(), false);
        loop {
            let entry = reader.next(&mut record)?;
            if let Some(Entry::Block(block)) = entry {
                if !std::mem::replace(&mut has_block_info, true) {
                    self.block_info(out);
                }
                if block.id == self.rules.body_block {
                    bodies.push(block);
                    continue;
                }
            }
            self.bodies(&std::mem::take(&mut bodies), threads, out)?;
            match entry {
                Some(Entry::Record) => encoding.write(&record, out)?,
                Some(Entry::Block(block)) if block.id != BLOCKINFO => self.block(block, None, 1, out)?,
                Some(_) => {}
                None => break,
            }
        }
        out.exit();
        Ok(())
    }

    fn block_info(&self, out: &mut Writer) {
        out.enter(BLOCKINFO, MIN_ID_WIDTH);
        for (&id, shared) in self.shared.iter().filter(|(_, shared)| !shared.abbrevs.is_empty()) {
            out.record(&Record::new(SET_BLOCK_ID, [id.into()]), None);
            shared.abbrevs.iter().for_each(|abbrev| out.define(abbrev));
        }
        out.exit_unless_empty();
    }

    fn bodies(&self, bodies: &[Block], threads: Threads, out: &mut Writer) -> Result<()> {
        let encode = |run: &[Block]| {
            let mut writer = Writer::with_capacity(run.iter().map(Block::size).sum());
            run.iter().try_for_each(|&body| self.block(body, self.shared.get(&body.id), 1, &mut writer))?;
            Ok(writer)
        };
        threads.in_runs(bodies, Block::size, encode, |writer| out.append_blocks(writer))
    }

    fn block(&self, block: Block, shared: Option<&Encoding>, depth: usize, out: &mut Writer) -> Result<()> {
        limits::BLOCK_DEPTH.check(depth)?;
        let own;
        let encoding = match shared {
            Some(shared) => {
                out.enter(block.id, shared.id_width);
                shared
            }
            None => {
                own = self.enter_fitted(block, out)?;
                &own
            }
        };
        let (mut reader, mut record) = (self.reader(block), Record::default());
        while let Some(entry) = reader.next(&mut record)? {
            match entry {
                Entry::Record => encoding.write(&record, out)?,
                Entry::Block(inner) => self.block(inner, self.shared.get(&inner.id), depth + 1, out)?,
                Entry::Abbrev => {}
            }
        }
        // A body stands for its function even if it is empty.
        if block.id == self.rules.body_block {
            out.exit()
        } else {
            out.exit_unless_empty()
        }
        Ok(())
    }
}

//! Applies a [`Plan`]: one pass over the input that hands the survivors' records to an encoder.
//!
//! What is derived from the rest is never copied stale. Offsets, indexes, use-lists and the linker's symbol table are
//! dropped, since LLVM does without them; an LTO summary is renumbered.

mod bodies;
mod renumber;
mod strings;
mod summary;
mod tables;

use self::bodies::BodyWriter;
use self::renumber::Renumber;
use super::{Module, Plan, Summary};
use crate::base::error::Result;
use crate::base::threads::Threads;
use crate::bitstream::{Abbrev, BLOCKINFO, Block, BlockInfo, Entry, Reader, Record, Writer};
use crate::encode::{Encoder, Sink};
use crate::schema::codes::{SOLE_RECORD, block, module};
use crate::schema::{self, Item, PerSpace, Space, ValueId, blobs};

impl Plan<'_> {
    /// The whole file. Only the module block is the encoder's.
    pub fn write(&self, encoder: &impl Encoder, threads: Threads) -> Result<Vec<u8>> {
        let stream = &self.draft.module.stream;
        stream.rewrite(self.expected_size(), |out| {
            let mut strings = Vec::new();
            for &block in &stream.blocks {
                match block.id {
                    block::IDENTIFICATION => out.copy(stream.bytes, block),
                    block::MODULE => strings = ModuleWriter::new(self, encoder, threads, out).write(block)?,
                    block::STRTAB => write_string_table(&strings, out),
                    _ => {}
                }
            }
            Ok(())
        })
    }

    /// One of [`Self::bodies`], on its own.
    pub fn write_body(&self, function: ValueId, out: impl Sink) -> Result<()> {
        BodyWriter::new(self, out).write(&[function])
    }

    fn expected_size(&self) -> usize {
        let module = self.draft.module;
        let dead_bodies = module.globals().filter(|&(id, _)| !self.keeps(id)).map(|(id, _)| module.body_size(id));
        module.stream.bytes.len().saturating_sub(dead_bodies.sum())
    }
}

fn write_string_table(strings: &[u8], out: &mut Writer) {
    let abbrev = Abbrev::with_blob(SOLE_RECORD, 0);
    out.enter_with_one_abbrev(block::STRTAB, 0, &abbrev);
    out.record(&Record { code: SOLE_RECORD, blob: Some(strings), ..Record::default() }, Some((0, &abbrev)));
    out.exit();
}

struct ModuleWriter<'w, E: Encoder> {
    plan: &'w Plan<'w>,
    module: &'w Module<'w>,
    encoder: &'w E,
    threads: Threads,
    out: E::Sink<'w>,
    renumber: Renumber<'w>,
    /// How many of each space's items have been read.
    passed: PerSpace<usize>,
    has_added_constants: bool,
    /// While a block is written without the input's abbreviations: the index of the one for strings.
    lone_abbrev: Option<u32>,
}

impl<'w, E: Encoder> ModuleWriter<'w, E> {
    fn new(plan: &'w Plan<'w>, encoder: &'w E, threads: Threads, out: &'w mut Writer) -> Self {
        Self {
            plan,
            module: plan.draft.module,
            encoder,
            threads,
            out: encoder.sink(out),
            renumber: Renumber::for_module(plan),
            passed: PerSpace::default(),
            has_added_constants: false,
            lone_abbrev: None,
        }
    }

    /// Returns the new string table.
    fn write(mut self, block: Block) -> Result<Vec<u8>> {
        let mut reader = blobs::reader(self.module.stream.bytes, block, BlockInfo::EMPTY);
        let mut record = Record::default();
        let mut definitions = self.module.definitions().into_iter();
        // Those in a row are written together, so that threads can share them.
        let mut waiting_bodies = Vec::new();
        // LLVM 3.8 to 4 put names after the bodies, and an offset to them before. Without the offset they go first, as
        // in 3.7, or LLVM would read the bodies too early to upgrade their debug info.
        let is_names = |block: &&Block| block.id == block::VALUE_NAMES && !self.module.context.has_strtab;
        let mut unwritten_names = self.module.blocks.iter().filter(is_names).copied().collect::<Vec<_>>().into_iter();

        self.out.enter(block.id, block.id_width);
        loop {
            self.skip_dead_items(block::MODULE, &mut reader);
            let entry = reader.next(&mut record)?;
            if let None | Some(Entry::Block(Block { id: block::METADATA | block::FUNCTION, .. })) = entry {
                self.constants_without_a_block()?;
            }
            if let Some(Entry::Block(Block { id: block::FUNCTION, .. })) = entry {
                if !self.module.is_llvm_3_7() {
                    unwritten_names.try_for_each(|names| self.table(names))?;
                }
                waiting_bodies.extend(definitions.next().filter(|&function| self.plan.keeps(function)));
                continue;
            }
            self.function_bodies(&std::mem::take(&mut waiting_bodies))?;
            match entry {
                Some(Entry::Record) => self.module_record(&reader, &mut record)?,
                Some(Entry::Abbrev) => self.define(&reader),
                Some(Entry::Block(Block { id: block::VALUE_NAMES, .. })) => {
                    unwritten_names.next().map_or(Ok(()), |names| self.table(names))?;
                }
                Some(Entry::Block(inner)) => self.inner_block(inner)?,
                None => break,
            }
        }
        self.out.exit(block.id);
        Ok(self.renumber.into_strings())
    }

    fn inner_block(&mut self, block: Block) -> Result<()> {
        match (block.id, self.out.verbatim()) {
            (BLOCKINFO | block::SYNC_SCOPES, Some(out)) => out.copy(self.module.stream.bytes, block),
            (block::SUMMARY | block::FULL_LTO_SUMMARY, _) if self.module.summary == Summary::Known => {
                self.summary(block)?;
            }
            (BLOCKINFO | block::USE_LISTS | block::SUMMARY | block::FULL_LTO_SUMMARY, _) => {}
            _ => self.table(block)?,
        }
        Ok(())
    }

    fn module_record(&mut self, reader: &Reader, record: &mut Record) -> Result<()> {
        if let Some(space) = schema::defined_space(block::MODULE, record.code) {
            let item = self.next(space);
            return self.item(item, block::MODULE, reader, record);
        }
        match record.code {
            module::VST_OFFSET | module::METADATA_COUNT => return Ok(()),
            module::SOURCE_FILENAME if self.plan.draft.omits.source_name => return Ok(()),
            module::HASH if self.module.summary != Summary::Known => return Ok(()),
            module::HASH if self.plan.draft.changes_object_code => self.renew_hash(&mut record.operands),
            module::GUID_LIST => record.operands = self.surviving_guids(&record.operands),
            _ => {}
        }
        self.emit(block::MODULE, reader, record)
    }

    /// The list has two words for each value, by position.
    fn surviving_guids(&self, words: &[u64]) -> Vec<u64> {
        let guids = words.chunks(2).zip(self.module.items(Space::Value));
        let mut words: Vec<u64> =
            guids.filter(|&(_, value)| self.plan.keeps(value)).flat_map(|(guid, _)| guid).copied().collect();
        words.resize(2 * self.plan.numbers[Space::Value].count as usize, 0);
        words
    }

    fn function_bodies(&mut self, functions: &[ValueId]) -> Result<()> {
        let (plan, encoder) = (self.plan, self.encoder);
        let size = |&function: &ValueId| plan.draft.module.body_size(function);
        let write_run = |run: &[ValueId]| {
            let mut out = Writer::with_capacity(run.iter().map(size).sum());
            BodyWriter::new(plan, encoder.sink(&mut out)).write(run)?;
            Ok(out)
        };
        self.threads.in_runs(functions, size, write_run, |run| self.out.append(run))
    }

    /// The item that the next record of a space defines.
    fn next(&mut self, space: Space) -> Item {
        self.passed[space] += 1;
        space.item(self.passed[space] - 1)
    }

    /// Passes on the definition that `reader` has read.
    fn define(&mut self, reader: &Reader) {
        if let Some(out) = self.out.verbatim().filter(|_| self.lone_abbrev.is_none()) {
            out.define(reader.last_abbrev());
        }
    }

    /// Writes an item's record, edited, if it survives.
    fn item(&mut self, item: Item, block_id: u32, reader: &Reader, record: &mut Record) -> Result<()> {
        if !self.plan.keeps(item) {
            return Ok(());
        }
        self.plan.draft.edit(item, record);
        self.emit(block_id, reader, record)
    }

    /// Writes a record that `reader` has read, renumbered.
    fn emit(&mut self, block_id: u32, reader: &Reader, record: &mut Record) -> Result<()> {
        self.renumber_record(block_id, reader, record)?;
        self.out.record(record, reader.abbrev_of(record).filter(|_| self.lone_abbrev.is_none()));
        Ok(())
    }

    #[inline(always)]
    fn renumber_record(&mut self, block_id: u32, reader: &Reader, record: &mut Record) -> Result<()> {
        schema::walk(block_id, record, &self.module.context, &mut self.renumber)
            .map_err(|fault| self.module.fault(fault, block_id, record.code, reader.entry_start()))
    }
}

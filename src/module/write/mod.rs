//! Applies a [`Plan`]: one pass over the input that writes the survivors with the input's own abbreviations.
//!
//! What is derived from the rest is never copied stale. Offsets, indexes, use-lists and the linker's symbol table are
//! dropped, since LLVM does without them; an LTO summary is renumbered.

mod renumber;
mod summary;
mod tables;

use self::renumber::{BodyWriter, Renumber};
use super::codes::{SOLE_RECORD, block, module};
use super::schema::{self, Fault};
use super::{Bodies, Item, Module, PerSpace, Plan, Space, Summary, ValueId, encoding};
use crate::bitstream::{Abbrev, BLOCKINFO, Block, BlockInfo, Entry, Reader, Record, Writer};
use crate::error::Result;
use crate::threads::Threads;

impl Plan<'_> {
    pub fn write(&self, bodies: &Bodies, threads: Threads) -> Result<Vec<u8>> {
        let module = self.draft.module;
        let dead_bodies = module.globals().filter(|&(id, _)| !self.keeps(id)).map(|(id, _)| module.body_size(id));
        let size = module.stream.bytes.len().saturating_sub(dead_bodies.sum());
        module.stream.rewrite(size + 1024, |out| {
            let renumber = Renumber::for_module(self);
            let passed = PerSpace::default();
            let mut pass = Pass {
                plan: self,
                module,
                bodies,
                threads,
                out,
                renumber,
                passed,
                has_added_constants: false,
                lone_abbrev: None,
            };
            for &block in &module.stream.blocks {
                match block.id {
                    block::IDENTIFICATION => pass.out.copy(module.stream.bytes, block),
                    block::MODULE => pass.module_block(block)?,
                    block::STRTAB => pass.string_table(block),
                    _ => {}
                }
            }
            Ok(())
        })
    }
}

struct Pass<'p> {
    plan: &'p Plan<'p>,
    module: &'p Module<'p>,
    bodies: &'p Bodies<'p>,
    threads: Threads,
    out: &'p mut Writer,
    renumber: Renumber<'p>,
    /// How many of each space's items have been read.
    passed: PerSpace<usize>,
    has_added_constants: bool,
    /// While a block is written without the input's abbreviations: the index of the one for strings.
    lone_abbrev: Option<u32>,
}

impl Pass<'_> {
    fn module_block(&mut self, block: Block) -> Result<()> {
        let mut reader = encoding::reader(self.module.stream.bytes, block, BlockInfo::EMPTY);
        let mut record = Record::default();
        let mut owners = self.module.globals().filter(|(_, global)| global.body.is_some()).map(|(id, _)| id);
        let mut live_bodies = Vec::new();
        // LLVM 3.8 to 4 put names after the bodies, and an offset to them before. Without the offset they go first, as
        // in 3.7, or LLVM would read the bodies too early to upgrade their debug info.
        let is_names = |block: &&Block| block.id == block::VALUE_NAMES && !self.module.context.has_strtab;
        let mut names: Vec<Block> = self.module.blocks.iter().filter(is_names).copied().collect();
        self.out.enter(block.id, block.id_width);
        loop {
            self.skip_dead_items(block::MODULE, &mut reader);
            let entry = reader.next(&mut record)?;
            if let None | Some(Entry::Block(Block { id: block::METADATA | block::FUNCTION, .. })) = entry {
                self.constants_without_a_block()?;
            }
            if let Some(Entry::Block(Block { id: block::FUNCTION, .. })) = entry {
                if !self.module.is_llvm_3_7() {
                    names.drain(..).try_for_each(|names| self.table(names))?;
                }
                live_bodies.extend(owners.next().filter(|&function| self.plan.keeps(function)));
                continue;
            }
            self.function_bodies(&std::mem::take(&mut live_bodies))?;
            match entry {
                Some(Entry::Record) => self.module_record(&reader, &mut record)?,
                Some(Entry::Abbrev) => self.out.define(reader.last_abbrev()),
                Some(Entry::Block(inner)) => match inner.id {
                    BLOCKINFO | block::SYNC_SCOPES => self.out.copy(self.module.stream.bytes, inner),
                    block::SUMMARY | block::FULL_LTO_SUMMARY if self.module.summary == Summary::Known => {
                        self.summary(inner)?
                    }
                    block::USE_LISTS | block::SUMMARY | block::FULL_LTO_SUMMARY => {}
                    block::VALUE_NAMES => names.drain(..names.len().min(1)).try_for_each(|names| self.table(names))?,
                    _ => self.table(inner)?,
                },
                None => break,
            }
        }
        self.out.exit();
        Ok(())
    }

    fn module_record(&mut self, reader: &Reader, record: &mut Record) -> Result<()> {
        let space = match record.code {
            module::VARIABLE | module::FUNCTION | module::ALIAS_OLD | module::ALIAS | module::IFUNC => Space::Value,
            module::COMDAT => Space::Comdat,
            module::SECTION_NAME => Space::Section,
            module::GC_NAME => Space::GcName,
            module::HASH if self.module.summary == Summary::Known => {
                if self.plan.draft.changes_object_code {
                    self.renew_hash(&mut record.operands);
                }
                return self.emit(block::MODULE, reader, record);
            }
            module::SOURCE_FILENAME if self.plan.draft.drops_source_name => return Ok(()),
            module::VST_OFFSET | module::METADATA_COUNT | module::HASH => return Ok(()),
            module::GUID_LIST => {
                // Two words for each value, by position.
                let survivors = record.operands.chunks(2).zip(0..self.module.count(Space::Value) as u32);
                let survivors = survivors.filter(|&(_, index)| self.plan.keeps(ValueId(index)));
                record.operands = survivors.flat_map(|(guid, _)| guid).copied().collect();
                record.operands.resize(2 * self.plan.numbers[Space::Value].count as usize, 0);
                return self.emit(block::MODULE, reader, record);
            }
            _ => return self.emit(block::MODULE, reader, record),
        };
        let item = self.next(space);
        self.item(item, block::MODULE, reader, record)
    }

    fn function_bodies(&mut self, functions: &[ValueId]) -> Result<()> {
        if functions.is_empty() {
            return Ok(());
        }
        let (plan, module) = (self.plan, self.module);
        let rewrite = |run: &[ValueId]| {
            let mut writer = BodyWriter::new(plan, run.iter().map(|&function| module.body_size(function)).sum());
            let mut record = Record::default();
            run.iter().try_for_each(|&function| writer.body(function, self.bodies, &mut record)).map(|()| writer.out)
        };
        self.threads.in_runs(
            functions,
            |&function| module.body_size(function),
            rewrite,
            |run| self.out.append_blocks(run),
        )
    }

    fn string_table(&mut self, block: Block) {
        let abbrev = Abbrev::with_blob(SOLE_RECORD, 0);
        let record = Record { code: SOLE_RECORD, blob: Some(self.renumber.strings()), ..Record::default() };
        self.out.enter_with_one_abbrev(block.id, 0, &abbrev);
        self.out.record(&record, Some((0, &abbrev)));
        self.out.exit();
    }

    /// The item that the next record of a space defines.
    fn next(&mut self, space: Space) -> Item {
        self.passed[space] += 1;
        space.item(self.passed[space] - 1)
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
        let failed = |fault: Fault, code: u32| self.module.fault(fault, block_id, code, reader.entry_start());
        schema::walk(block_id, record, &self.module.context, &mut self.renumber)
            .map_err(|fault| failed(fault, record.code))?;
        self.out.record(record, reader.abbrev_of(record).filter(|_| self.lone_abbrev.is_none()));
        Ok(())
    }
}

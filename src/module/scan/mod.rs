//! Builds a [`Module`]: one pass over the module-level blocks that steps over function bodies.

mod finish;
mod records;

use super::faults::damaged;
use super::{Module, Place};
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::limits::{self, Effort};
use crate::bitstream::{BLOCKINFO, Block, BlockInfo, Entry, Reader, Record, Stream};
use crate::schema::codes::{self, block, metadata, module};
use crate::schema::{Space, TypeId, blobs};

// The module's version: see `MODULE_CODE_VERSION` in LLVM's `BitCodeFormat.rst`.
const ABSOLUTE_VALUES: u64 = 0;
const RELATIVE_VALUES: u64 = 1;
const WITH_STRING_TABLE: u64 = 2;

impl<'a> Module<'a> {
    pub fn scan(bitcode: &'a [u8]) -> Result<Self> {
        let module = Self { stream: Stream::open(bitcode)?, effort: Effort::new(bitcode.len() * 8), ..Self::default() };
        let mut scan = Scan { module, ..Scan::default() };
        match scan.file() {
            Ok(()) => Ok(scan.module),
            // What follows unknown content may only look damaged.
            Err(error) => Err(scan.module.first_unknown.unwrap_or(error)),
        }
    }
}

#[derive(Default)]
struct Scan<'a> {
    module: Module<'a>,
    constant_type: Option<TypeId>,
    int32: Option<TypeId>,
    /// A struct's or a named node's name, which has a record to itself just before.
    pending_name: Option<Place>,
    items: usize,
}

impl<'a> Scan<'a> {
    fn file(&mut self) -> Result<()> {
        let blocks = self.module.stream.blocks.clone();
        match blocks.iter().filter(|block| block.id == block::MODULE).count() {
            0 => return Err(Error::malformed("the file holds 0 modules, and dxtrim takes exactly one")),
            1 => {}
            many => {
                return Err(Error::unsupported(format!("the file holds {many} modules, and dxtrim takes exactly one")));
            }
        }
        let mut awaits_string_table = false;
        for block in blocks {
            match block.id {
                block::MODULE => {
                    self.module_block(block)?;
                    awaits_string_table = self.module.context.has_strtab;
                }
                block::IDENTIFICATION => self.table(block, BlockInfo::EMPTY)?,
                block::STRTAB if awaits_string_table => {
                    awaits_string_table = false;
                    self.table(block, BlockInfo::EMPTY)?;
                }
                block::SYMTAB => {}
                _ => self.note_unknown_block(block),
            }
        }
        self.finish()
    }

    fn module_block(&mut self, block: Block) -> Result<()> {
        let bytes = self.module.stream.bytes;
        let mut info = None;
        let mut reader = blobs::reader(bytes, block, BlockInfo::EMPTY);
        let mut record = Record::default();
        let mut version = ABSOLUTE_VALUES;
        // The module's own scope is first, but is complete only at the end.
        self.module.scopes.push(Reader::new(bytes, block, BlockInfo::EMPTY).into_scope());
        while let Some(entry) = reader.next(&mut record)? {
            match entry {
                Entry::Abbrev => {}
                Entry::Record if record.code == module::VERSION && self.items == 0 => {
                    version = record.operand(0);
                    self.module.context.has_strtab = version == WITH_STRING_TABLE;
                    // Every later writer says who it is, or has a string table. No trim takes either away.
                    self.module.context.is_llvm_3_7 = version != WITH_STRING_TABLE && self.module.producer.is_none();
                }
                Entry::Record => self.record(block::MODULE, &mut record, 0, &reader)?,
                Entry::Block(block) if block.id == block::FUNCTION => self.module.bodies.push(block),
                Entry::Block(block) => self.inner_block(block, &mut info)?,
            }
        }
        self.module.scopes[0] = reader.into_scope();
        self.module.info = info.unwrap_or_default();
        match version {
            RELATIVE_VALUES | WITH_STRING_TABLE => Ok(()),
            ABSOLUTE_VALUES => Err(self.module.refusal("it is from before LLVM 3.7, the oldest supported")),
            _ => Err(self.module.refusal(&format!("module version {version} is unknown"))),
        }
    }

    fn inner_block(&mut self, block: Block, info: &mut Option<BlockInfo>) -> Result<()> {
        self.module.blocks.push(block);
        limits::TABLE_BLOCKS.check(self.module.blocks.len())?;
        let in_force = info.as_ref().unwrap_or(BlockInfo::EMPTY);
        match block.id {
            BLOCKINFO if info.is_none() && self.module.bodies.is_empty() => {
                *info = Some(BlockInfo::read(self.module.stream.bytes, block)?);
            }
            block::TYPES if self.module.count(Space::Type) > 0 => self.note_unknown_block(block),
            block::TYPES
            | block::ATTRIBUTE_LISTS
            | block::ATTRIBUTE_GROUPS
            | block::CONSTANTS
            | block::METADATA
            | block::METADATA_KINDS
            | block::BUNDLE_TAGS
            | block::SYNC_SCOPES => self.table(block, in_force)?,
            block::VALUE_NAMES if !self.module.context.has_strtab => self.table(block, in_force)?,
            // All of these are derived from the rest.
            block::VALUE_NAMES | block::USE_LISTS | block::SUMMARY | block::FULL_LTO_SUMMARY => {}
            _ => self.note_unknown_block(block),
        }
        Ok(())
    }

    /// Reads a block that holds only records.
    fn table(&mut self, block: Block, info: &BlockInfo) -> Result<()> {
        let mut reader = blobs::reader(self.module.stream.bytes, block, info);
        let mut record = Record::default();
        let scope = self.module.scopes.len() as u16;
        (self.constant_type, self.pending_name) = (None, None);
        while let Some(entry) = reader.next(&mut record)? {
            match entry {
                Entry::Abbrev => {}
                Entry::Block(inner) => self.note_unknown_block(inner),
                Entry::Record => {
                    if block.id == block::METADATA && record.code == metadata::STRINGS {
                        let is_pliant = reader.abbrev_of(&record).is_some_and(|(_, abbrev)| abbrev.fits_any_values());
                        self.module.has_rigid_strings |= !is_pliant;
                    }
                    self.record(block.id, &mut record, scope, &reader)?;
                }
            }
        }
        if self.pending_name.is_some() {
            return Err(damaged(&format!("{} ends in a name", codes::describe_block(block.id))));
        }
        if !matches!(block.id, block::IDENTIFICATION | block::STRTAB) {
            self.module.scopes.push(reader.into_scope());
        }
        Ok(())
    }

    #[inline]
    fn record(&mut self, block_id: u32, record: &mut Record<'a>, scope: u16, reader: &Reader) -> Result<()> {
        let bit = reader.entry_start();
        let place = Place::Record { code: record.code as u8, scope, bit: bit as u32, end: reader.position() as u32 };
        let noted = self.note(block_id, record, place);
        limits::ITEMS.check(self.items)?;
        limits::GLOBALS.check(self.module.globals.len())?;
        noted.or_else(|fault| self.go_on_if_unknown(self.module.fault(fault, block_id, record.code, bit)))
    }

    fn go_on_if_unknown(&mut self, error: Error) -> Result<()> {
        if error.kind() != ErrorKind::Unsupported {
            return Err(error);
        }
        self.module.first_unknown.get_or_insert(error);
        Ok(())
    }

    fn note_unknown_block(&mut self, block: Block) {
        let error = self.module.unknown_block(block);
        self.module.first_unknown.get_or_insert(error);
    }
}

//! An LLVM module as records: what they refer to, and how to write fewer of them. No IR is built.
//!
//! [`Module::scan`] notes where each module-level record is and steps over function bodies. A [`Draft`] holds the
//! few edits that a rewrite makes, a [`Plan`] adds what survives, and writing applies the plan in one pass.

mod body;
pub(crate) mod codes;
mod draft;
mod encoding;
mod global;
mod ids;
mod inspect;
mod layout;
mod local;
mod metadata_table;
mod plan;
mod scan;
pub(crate) mod schema;
mod strings;
mod summary;
mod uses;
mod write;

use std::borrow::Cow;

pub(crate) use draft::Draft;
pub(crate) use global::{Global, GlobalKind, Linkage};
pub(crate) use ids::{Item, ItemSet, MetadataId, PerSpace, Space, TypeId, ValueId};
pub(crate) use inspect::encode_integer;
pub(crate) use local::LocalMetadata;
pub(crate) use metadata_table::MetadataTable;
pub(crate) use plan::Plan;
pub(crate) use schema::{Reference, Role};
pub(crate) use summary::Summary;
pub(crate) use uses::Bodies;

use self::schema::{Context, Fault};
use crate::bitstream::{Block, BlockInfo, Record, Scope, Stream};
use crate::error::{Error, Result};
use crate::limits::Effort;

/// An index of a module. Records stay in the input, and are decoded when they are asked for.
pub(crate) struct Module<'a> {
    pub stream: Stream<'a>,
    /// The blocks in the module block, function bodies aside.
    pub blocks: Vec<Block>,
    pub triple: Vec<u8>,
    pub data_layout: Vec<u8>,
    /// The assembly text that stands outside any function.
    pub assembly: Vec<u8>,
    pub summary: Summary,
    pub context: Context,
    /// The first thing that the scan did not understand. It could hide a reference, so it bars any rewrite.
    pub doubt: Option<Error>,
    /// Spent, in bits, by [`Self::record`]. Whoever relies on its answers checks that it has not run out.
    pub effort: Effort,
    /// What the identification block says. LLVM 3.7 writes none.
    producer: Option<String>,
    info: BlockInfo,
    /// Whether a STRINGS record has an abbreviation that fewer strings might not fit.
    has_rigid_strings: bool,
    /// The module block, then each block in it that holds items.
    scopes: Vec<Scope>,
    places: PerSpace<Vec<Place>>,
    globals: Vec<Global>,
    /// The string table, or the symbol table's names laid end to end.
    names: Cow<'a, [u8]>,
    constant_types: Vec<TypeId>,
    /// DXIL's metadata is mostly numbers, so these are kept at hand: each constant's first operand, and the value that
    /// each piece of metadata stands for, if it does.
    first_operands: Vec<u64>,
    metadata_values: Vec<ValueId>,
    /// Sorted by type.
    struct_names: Vec<(TypeId, Place)>,
    /// By the index of the named node.
    metadata_names: Vec<Vec<u8>>,
    /// The attachments of variables and declarations, sorted by global.
    attachments: Vec<(ValueId, Place)>,
}

/// Where an item is in the input.
#[derive(Clone, Copy)]
enum Place {
    /// A record, as a range of bits.
    Record { code: u8, scope: u16, bit: u32, end: u32 },
    /// One string of a metadata STRINGS record, as a range of bytes.
    Text { start: u32, end: u32 },
    /// A gap in a table whose entries state their own IDs.
    Absent,
}

impl<'a> Module<'a> {
    pub fn count(&self, space: Space) -> usize {
        self.places[space].len()
    }

    pub fn global_count(&self) -> usize {
        self.globals.len()
    }

    pub fn globals(&self) -> impl Iterator<Item = (ValueId, &Global)> + Clone {
        self.globals.iter().enumerate().map(|(index, global)| (ValueId(index as u32), global))
    }

    /// The globals that pass `test`.
    pub fn select(&self, mut test: impl FnMut(ValueId, &Global) -> bool) -> Vec<ValueId> {
        self.globals().filter(|&(id, global)| test(id, global)).map(|(id, _)| id).collect()
    }

    pub fn is_global(&self, value: ValueId) -> bool {
        value.index() < self.globals.len()
    }

    pub fn global(&self, id: ValueId) -> &Global {
        &self.globals[id.index()]
    }

    pub fn name(&self, id: ValueId) -> &[u8] {
        let name = &self.global(id).name;
        &self.names[name.start as usize..name.end as usize]
    }

    pub fn find(&self, name: &str) -> Option<ValueId> {
        self.globals().map(|(id, _)| id).find(|&id| self.name(id) == name.as_bytes())
    }

    /// Whether this is the dialect that DXIL is written in.
    pub fn is_llvm_3_7(&self) -> bool {
        self.producer.is_none() && !self.context.has_strtab
    }

    /// The code of an item's record, without decoding it.
    #[inline]
    pub fn code(&self, item: impl Into<Item>) -> Option<u32> {
        match self.places.get(item)? {
            Place::Record { code, .. } => Some((*code).into()),
            _ => None,
        }
    }

    /// An item's record. `None` for an item that does not exist or has no record to itself.
    pub fn record(&self, item: impl Into<Item>) -> Option<Record<'a>> {
        self.effort.check().ok()?;
        let mut record = Record::new(0, Vec::with_capacity(16));
        let bits = self.read(*self.places.get(item)?, &mut record)?;
        self.effort.spend(bits + record.operands.len()).ok().map(|()| record)
    }

    /// The bits that an item's record takes.
    pub fn record_bits(&self, item: Item) -> usize {
        if let Some(Place::Record { bit, end, .. }) = self.places.get(item) { (end - bit) as usize } else { 0 }
    }

    /// Returns the record's length in bits.
    fn read(&self, place: Place, record: &mut Record<'a>) -> Option<usize> {
        let Place::Record { scope, bit, .. } = place else { return None };
        let bits = self.scopes[scope as usize].read(self.stream.bytes, &self.info, bit as usize, record);
        Some(bits.expect("the scan has read this record"))
    }

    fn block_of(&self, item: Item) -> u32 {
        let is_global = item.space == Space::Value && self.is_global(ValueId(item.index));
        if is_global { codes::block::MODULE } else { item.space.block() }
    }

    #[cold]
    fn fault(&self, fault: Fault, block_id: u32, code: u32, bit: usize) -> Error {
        let what = format!("{} {fault}", codes::describe_record(block_id, code));
        let error = match fault {
            Fault::Truncated | Fault::BadReference => Error::malformed(format!("damaged bitcode: {what}")),
            _ => self.refusal(&what),
        };
        error.at(bit / 8)
    }

    #[cold]
    fn unknown_block(&self, block: Block) -> Error {
        let name = codes::describe_block(block.id);
        self.refusal(&format!("{name} is unknown in that place")).at(block.contents().start)
    }

    fn refusal(&self, what: &str) -> Error {
        let producer = self.producer.as_deref().unwrap_or("not stated, as in LLVM 3.7");
        Error::unsupported(format!("cannot safely rewrite this module: {what}; its producer is {producer}"))
    }

    /// The value of `result`, unless it failed only on content that is not understood, which is then noted in `doubt`.
    pub fn tolerate<T>(result: Result<T>, doubt: &mut Option<Error>) -> Result<Option<T>> {
        match result {
            Err(error) if error.kind() == crate::ErrorKind::Unsupported => {
                doubt.get_or_insert(error);
                Ok(None)
            }
            other => other.map(Some),
        }
    }
}

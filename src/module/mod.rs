//! An LLVM module as records: where they are, what they say, and how to write fewer of them. No IR is built.
//!
//! [`Module::scan`] notes where each module-level record is and steps over function bodies. A [`Draft`] holds the
//! edits that passes make, a [`Plan`] adds the new number of all that survives, and writing applies it in one go.

mod body;
mod draft;
mod faults;
mod global;
mod inspect;
mod local;
mod metadata_table;
mod plan;
mod scan;
mod summary;
mod uses;
mod write;

use std::borrow::Cow;

pub(crate) use self::draft::Draft;
pub(crate) use self::global::{Global, GlobalKind, Linkage, Marks};
pub(crate) use self::inspect::Tuple;
pub(crate) use self::local::LocalMetadata;
pub(crate) use self::metadata_table::MetadataTable;
pub(crate) use self::plan::{Needed, Plan};
pub(crate) use self::summary::Summary;
use self::uses::UsesCache;
use crate::base::error::{Error, Result};
use crate::base::limits::Effort;
use crate::base::symbol::{Symbol, SymbolKind};
use crate::bitstream::{Block, BlockInfo, Record, Scope, Stream};
use crate::schema::codes::block;
use crate::schema::{Context, Item, PerSpace, Space, TypeId, ValueId};

/// An index of a module. Records stay in the input, and are decoded when they are asked for.
#[derive(Default)]
pub(crate) struct Module<'a> {
    pub stream: Stream<'a>,
    /// The blocks in the module block, function bodies aside.
    pub blocks: Vec<Block>,
    /// In the order of their functions.
    pub bodies: Vec<Block>,
    pub triple: Vec<u8>,
    pub data_layout: Vec<u8>,
    /// The assembly text that stands outside any function.
    pub assembly: Vec<u8>,
    pub summary: Summary,
    pub context: Context,
    /// Spent, in bits, by the questions that many entries can ask of one record. Marking visits each only once.
    pub effort: Effort,
    /// See [`Self::check_known`].
    first_unknown: Option<Error>,
    /// What the identification block says. LLVM 3.7 writes none.
    producer: Option<String>,
    info: BlockInfo,
    /// Whether a STRINGS record has an abbreviation that fewer strings might not fit.
    has_rigid_strings: bool,
    /// The module block, then each block in it that holds items.
    scopes: Vec<Scope>,
    places: PerSpace<Vec<Place>>,
    globals: Vec<Global>,
    /// By comdat.
    comdat_members: Vec<Vec<ValueId>>,
    /// The string table, or the symbol table's names laid end to end.
    names: Cow<'a, [u8]>,
    constant_types: Vec<TypeId>,
    /// DXIL's metadata is mostly numbers and casts, so each constant's key operand is kept at hand, if it fits.
    key_operands: Vec<u32>,
    /// By metadata: the value that it stands for, if it does.
    metadata_values: Vec<ValueId>,
    /// Sorted by type.
    struct_names: Vec<(TypeId, Place)>,
    /// By the index of the named node.
    metadata_names: Vec<Vec<u8>>,
    /// The attachments of variables and declarations, sorted by global.
    attachments: Vec<(ValueId, Place)>,
    uses: UsesCache,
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
    /// Fails with the first thing that the scan did not understand. It could hide a reference, so it bars any rewrite.
    pub fn check_known(&self) -> Result<()> {
        self.first_unknown.clone().map_or(Ok(()), Err)
    }

    pub fn block_info(&self) -> &BlockInfo {
        &self.info
    }

    pub fn count(&self, space: Space) -> usize {
        self.places[space].len()
    }

    pub fn items(&self, space: Space) -> impl Iterator<Item = Item> + use<> {
        (0..self.count(space)).map(move |index| space.item(index))
    }

    pub fn types(&self) -> impl Iterator<Item = TypeId> + use<> {
        (0..self.count(Space::Type) as u32).map(TypeId)
    }

    pub fn constants(&self) -> impl Iterator<Item = ValueId> + use<> {
        (self.global_count() as u32..self.count(Space::Value) as u32).map(ValueId)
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

    /// The functions that have a body.
    pub fn definitions(&self) -> Vec<ValueId> {
        self.select(|_, global| global.has_body())
    }

    pub fn is_global(&self, value: ValueId) -> bool {
        value.index() < self.globals.len()
    }

    /// The global that an item is, if it is one.
    #[inline]
    pub fn as_global(&self, item: Item) -> Option<ValueId> {
        Some(ValueId(item.index)).filter(|&value| item.space == Space::Value && self.is_global(value))
    }

    pub fn global(&self, id: ValueId) -> &Global {
        &self.globals[id.index()]
    }

    pub fn name(&self, id: ValueId) -> &[u8] {
        let name = &self.global(id).name;
        &self.names[name.start as usize..name.end as usize]
    }

    pub fn symbol(&self, id: ValueId) -> Symbol {
        let global = self.global(id);
        let kind = match global.kind {
            GlobalKind::Function if global.is_definition => SymbolKind::Function,
            GlobalKind::Function => SymbolKind::Declaration,
            GlobalKind::Variable => SymbolKind::Variable,
            GlobalKind::Alias | GlobalKind::Ifunc => SymbolKind::Alias,
        };
        Symbol::new(kind, self.name(id))
    }

    pub fn find(&self, name: &str) -> Option<ValueId> {
        self.globals().map(|(id, _)| id).find(|&id| self.name(id) == name.as_bytes())
    }

    /// Whether this is the dialect that DXIL is written in.
    pub fn is_llvm_3_7(&self) -> bool {
        self.context.is_llvm_3_7
    }

    /// The code of an item's record, without decoding it.
    #[inline]
    pub fn code(&self, item: impl Into<Item>) -> Option<u32> {
        match self.places.get(item)? {
            Place::Record { code, .. } => Some((*code).into()),
            _ => None,
        }
    }

    /// An item's record, which is empty if the item does not exist or has no record to itself.
    ///
    /// This and all that builds on it fail only once [`Self::effort`] has run out.
    pub fn record(&self, item: impl Into<Item>) -> Result<Record<'a>> {
        let mut record = Record::new(0, Vec::with_capacity(16));
        let bits = self.places.get(item).and_then(|&place| self.read(place, &mut record));
        self.effort.spend(bits.unwrap_or(0) + record.operands.len())?;
        Ok(record)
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
        if self.as_global(item).is_some() { block::MODULE } else { item.space.block() }
    }
}

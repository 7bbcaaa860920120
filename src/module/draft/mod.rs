//! The edits that passes make besides removing things, laid over an unchanged [`Module`].

mod bodies;
mod globals;

use foldhash::{HashMap, HashSet};

use self::bodies::EditedBody;
pub(crate) use self::globals::GlobalEdit;
use self::globals::Run;
use super::Module;
use super::inspect::{Edits, Unedited};
use crate::base::error::Result;
use crate::bitstream::Record;
use crate::schema::codes::{metadata, types};
use crate::schema::metadata::ATTACHED_TO;
use crate::schema::{Item, MetadataId, PerSpace, Reference, Space, TypeId, ValueId};

/// A module and its edits. Edits use the module's own numbering; an addition takes the next free ID in it.
pub(crate) struct Draft<'m> {
    pub module: &'m Module<'m>,
    pub omits: Omissions,
    pub struct_names: HashMap<TypeId, Vec<u8>>,
    /// The metadata that variables and declarations no longer have attached.
    pub detached: HashSet<MetadataId>,
    /// Whether the module compiles to something else than it did, so that its own hash must be another.
    pub changes_object_code: bool,
    /// By global.
    pub(super) globals: Vec<GlobalEdit>,
    /// By global, once any has a new name.
    renamed: Vec<Option<Run>>,
    /// The globals' new names, end to end. They are numbered as if they followed the module's.
    pub(super) new_names: Vec<u8>,
    pub(super) added: PerSpace<Vec<Addition>>,
    replaced: HashMap<Item, Vec<u64>>,
    dropped_named: HashSet<Item>,
    bodies: HashMap<ValueId, EditedBody>,
}

/// Whole kinds of things that are left out.
#[derive(Default)]
pub(crate) struct Omissions {
    pub local_names: bool,
    pub source_name: bool,
    pub debug_info: bool,
    /// The metadata kinds and bundle tags that nothing uses. Compilers list every one they know.
    pub unused_tags: bool,
}

pub(super) struct Addition {
    pub record: Record<'static>,
    /// Of a constant.
    of_type: Option<TypeId>,
    /// Of metadata: what it goes just before. Not every reader of DXIL takes forward references there.
    pub before: Option<MetadataId>,
}

impl Addition {
    fn new(code: u32, operands: Vec<u64>) -> Self {
        Self { record: Record::new(code, operands), of_type: None, before: None }
    }
}

impl<'m> Draft<'m> {
    pub fn new(module: &'m Module<'m>) -> Self {
        Self {
            module,
            omits: Omissions::default(),
            struct_names: HashMap::default(),
            detached: HashSet::default(),
            changes_object_code: false,
            globals: vec![GlobalEdit::default(); module.global_count()],
            renamed: Vec::new(),
            new_names: Vec::new(),
            added: PerSpace::default(),
            replaced: HashMap::default(),
            dropped_named: HashSet::default(),
            bodies: HashMap::default(),
        }
    }

    /// How many items a space has, additions included.
    pub fn count(&self, space: Space) -> usize {
        self.module.count(space) + self.added[space].len()
    }

    /// The code of an item's record, an addition's too.
    pub fn code(&self, item: Item) -> Option<u32> {
        self.addition(item).map(|addition| addition.record.code).or_else(|| self.module.code(item))
    }

    /// The operands that an item has by now. Empty for one without a record.
    pub fn operands(&self, item: impl Into<Item>) -> Vec<u64> {
        let mut record = Record::default();
        self.read(item.into(), &mut record);
        record.operands
    }

    /// Shows `see` every reference that an item has by now, those in a function's body aside. `record` is a buffer.
    #[inline]
    pub fn references(&self, item: Item, record: &mut Record<'m>, see: impl FnMut(Reference)) -> Result<()> {
        self.module.edited_references(item, self, record, see)
    }

    pub fn is_replaced(&self, item: impl Into<Item>) -> bool {
        self.replaced.contains_key(&item.into())
    }

    /// The operands of an item, for a pass that has its positions from the module. Fails if another has moved them.
    pub fn unedited_operands(&self, item: impl Into<Item> + Copy) -> Result<Vec<u64>> {
        match self.is_replaced(item) {
            true => Err(self.module.refusal("one metadata list serves two purposes")),
            false => Ok(self.operands(item)),
        }
    }

    pub fn replace(&mut self, item: impl Into<Item>, operands: Vec<u64>) {
        self.replaced.insert(item.into(), operands);
    }

    /// Changes one operand, if the item has that many.
    pub fn set_operand(&mut self, item: impl Into<Item> + Copy, position: usize, value: u64) {
        let mut operands = self.operands(item);
        if let Some(operand) = operands.get_mut(position).filter(|operand| **operand != value) {
            *operand = value;
            self.replace(item, operands);
        }
    }

    /// The named metadata that stays.
    pub fn named(&self) -> impl Iterator<Item = Item> {
        self.module.items(Space::NamedMetadata).filter(|named| !self.dropped_named.contains(named))
    }

    /// Keeps the rows of named metadata that pass `keep`. If that empties it, it goes.
    pub fn retain_named(&mut self, named: Item, mut keep: impl FnMut(&Self, MetadataId) -> Result<bool>) -> Result<()> {
        let (rows, mut kept) = (self.operands(named), Vec::new());
        for &row in &rows {
            if keep(self, MetadataId::from_operand(row))? {
                kept.push(row);
            }
        }
        if kept.len() < rows.len() {
            if kept.is_empty() {
                self.drop_named(named);
            }
            self.replace(named, kept);
        }
        Ok(())
    }

    pub fn drop_named(&mut self, named: Item) {
        self.dropped_named.insert(named);
    }

    pub fn add_array_type(&mut self, element: TypeId, length: usize) -> TypeId {
        self.add_type(types::ARRAY, vec![length as u64, element.0.into()])
    }

    pub fn add_constant(&mut self, of_type: TypeId, code: u32, operands: Vec<u64>) -> ValueId {
        ValueId(self.add(Space::Value, Addition { of_type: Some(of_type), ..Addition::new(code, operands) }))
    }

    pub fn add_metadata(&mut self, before: MetadataId, code: u32, operands: Vec<u64>) -> MetadataId {
        MetadataId(self.add(Space::Metadata, Addition { before: Some(before), ..Addition::new(code, operands) }))
    }

    pub fn add_value_metadata(&mut self, before: MetadataId, of_type: TypeId, value: ValueId) -> MetadataId {
        self.add_metadata(before, metadata::VALUE, vec![of_type.0.into(), value.0.into()])
    }

    fn add_type(&mut self, code: u32, operands: Vec<u64>) -> TypeId {
        TypeId(self.add(Space::Type, Addition::new(code, operands)))
    }

    fn add(&mut self, space: Space, addition: Addition) -> u32 {
        self.added[space].push(addition);
        self.count(space) as u32 - 1
    }

    pub(super) fn addition(&self, item: Item) -> Option<&Addition> {
        self.added[item.space].get((item.index as usize).checked_sub(self.module.count(item.space))?)
    }

    /// Applies the edits to an item's record as it was read.
    #[inline]
    pub(super) fn edit(&self, item: Item, record: &mut Record) {
        if let Some(operands) = self.replaced.get(&item) {
            record.operands.clone_from(operands);
        }
        if let Some(global) = self.module.as_global(item) {
            self.edit_global(global, record);
        }
    }
}

impl<'m> Edits<'m> for Draft<'m> {
    fn count(&self, space: Space) -> usize {
        Draft::count(self, space)
    }

    fn constant_type(&self, constant: ValueId) -> TypeId {
        let added = self.addition(constant.into()).and_then(|addition| addition.of_type);
        added.unwrap_or_else(|| Unedited(self.module).constant_type(constant))
    }

    fn read(&self, item: Item, record: &mut Record<'m>) -> bool {
        match self.addition(item) {
            Some(addition) => record.clone_from(&addition.record),
            None if Unedited(self.module).read(item, record) => {}
            None => return false,
        }
        self.edit(item, record);
        true
    }

    fn edit_attachments(&self, record: &mut Record) -> bool {
        if self.detached.is_empty() {
            return true;
        }
        let pairs = record.operands.split_off(ATTACHED_TO + 1);
        for pair in pairs.chunks(2) {
            let is_detached = matches!(*pair, [_kind, node] if self.detached.contains(&MetadataId::from_operand(node)));
            if !is_detached {
                record.operands.extend(pair);
            }
        }
        record.operands.len() > ATTACHED_TO + 1
    }
}

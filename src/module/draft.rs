//! The edits that a rewrite makes besides removing things, laid over an unchanged [`Module`].

use foldhash::{HashMap, HashSet};

use super::codes::{block, metadata, types};
use super::schema::globals::{self, COMDAT_ID, INITIALIZER, Slot};
use super::schema::{self, Fault, Watcher};
use super::{Item, Linkage, MetadataId, Module, PerSpace, Place, Reference, Role, Space, TypeId, ValueId};
use crate::bitstream::Record;
use crate::error::Result;

const NO_DEDUPLICATE: u64 = 4;

/// A module and its edits. Edits use the module's own numbering; an addition takes the next free ID in it.
pub(crate) struct Draft<'m> {
    pub module: &'m Module<'m>,
    /// By global.
    pub changes: Vec<Change>,
    /// The globals' new names, end to end. They are numbered as if they followed the module's.
    pub(super) new_names: Vec<u8>,
    pub struct_names: HashMap<TypeId, Vec<u8>>,
    pub drops_local_names: bool,
    pub drops_source_name: bool,
    pub drops_debug_info: bool,
    /// The metadata that variables and declarations no longer have attached.
    pub detached: HashSet<MetadataId>,
    /// Whether the metadata kinds and bundle tags that nothing uses go too. Compilers list every one they know.
    pub drops_unused_tags: bool,
    /// Whether the module compiles to something else than it did, so that its hash must be another.
    pub changes_object_code: bool,
    replaced: HashMap<Item, Vec<u64>>,
    dropped_named: HashSet<u32>,
    pub(super) added: PerSpace<Vec<Addition>>,
}

/// The edits to a global's own record.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Change {
    pub becomes_internal: bool,
    pub leaves_comdat: bool,
    /// Whether it goes although it is live, because all that used it is stripped.
    pub is_dropped: bool,
    /// The offset and the size of its new name.
    new_name: Option<(u32, u32)>,
}

pub(super) struct Addition {
    pub record: Record<'static>,
    /// A constant's type, or the metadata that new metadata goes just before. Not every reader of DXIL takes forward
    /// references in metadata.
    pub anchor: u32,
}

impl<'m> Draft<'m> {
    pub fn new(module: &'m Module<'m>) -> Self {
        Self {
            module,
            changes: vec![Change::default(); module.global_count()],
            struct_names: HashMap::default(),
            drops_local_names: false,
            new_names: Vec::new(),
            drops_source_name: false,
            drops_debug_info: false,
            detached: HashSet::default(),
            drops_unused_tags: false,
            changes_object_code: false,
            replaced: HashMap::default(),
            dropped_named: HashSet::default(),
            added: PerSpace::default(),
        }
    }

    /// How many items a space has, additions included.
    pub fn count(&self, space: Space) -> usize {
        self.module.count(space) + self.added[space].len()
    }

    pub fn linkage(&self, global: ValueId) -> Linkage {
        if self.changes[global.index()].becomes_internal {
            Linkage::Internal
        } else {
            self.module.global(global).linkage
        }
    }

    /// Gives a global another name, or with an empty one none.
    pub fn rename(&mut self, global: ValueId, name: &[u8]) {
        if name != self.module.name(global) {
            let offset = self.module.names.len() + self.new_names.len();
            self.changes[global.index()].new_name = Some((offset as u32, name.len() as u32));
            self.new_names.extend(name);
            self.changes_object_code = true;
        }
    }

    pub fn new_name(&self, global: ValueId) -> Option<&[u8]> {
        let (offset, size) = self.changes[global.index()].new_name?;
        self.string(offset.into(), size.into())
    }

    /// A run of the string table, or of the new names after it.
    pub(super) fn string(&self, offset: u64, size: u64) -> Option<&[u8]> {
        let (offset, size) = (usize::try_from(offset).ok()?, usize::try_from(size).ok()?);
        match offset.checked_sub(self.module.names.len()) {
            Some(new_offset) => self.new_names.get(new_offset..)?.get(..size),
            None => self.module.names[offset..].get(..size),
        }
    }

    pub fn is_replaced(&self, item: impl Into<Item>) -> bool {
        self.replaced.contains_key(&item.into())
    }

    /// The operands that an item has by now. Empty for one without a record.
    pub fn operands(&self, item: impl Into<Item>) -> Vec<u64> {
        let mut record = Record::default();
        self.read(item.into(), &mut record);
        record.operands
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

    /// Keeps the rows of named metadata that pass `keep`. If that empties it, it goes.
    pub fn retain_named(&mut self, named: Item, mut keep: impl FnMut(&Self, MetadataId) -> bool) {
        let mut rows = self.operands(named);
        let count = rows.len();
        rows.retain(|&row| keep(self, MetadataId::from_operand(row)));
        if rows.len() < count {
            if rows.is_empty() {
                self.dropped_named.insert(named.index);
            }
            self.replace(named, rows);
        }
    }

    pub fn drop_named(&mut self, named: Item) {
        self.dropped_named.insert(named.index);
    }

    /// The named metadata that stays.
    pub fn named(&self) -> impl Iterator<Item = Item> {
        let all = self.module.named_metadata().map(|(named, _)| named);
        all.filter(|named| !self.dropped_named.contains(&named.index))
    }

    fn add_type(&mut self, code: u32, operands: Vec<u64>) -> TypeId {
        TypeId(self.add(Space::Type, Record::new(code, operands), 0))
    }

    pub fn add_array_type(&mut self, element: TypeId, length: usize) -> TypeId {
        self.add_type(types::ARRAY, vec![length as u64, element.0.into()])
    }

    pub fn add_value_metadata(&mut self, before: MetadataId, of_type: TypeId, value: ValueId) -> MetadataId {
        self.add_metadata(before, metadata::VALUE, vec![of_type.0.into(), value.0.into()])
    }

    pub fn add_constant(&mut self, of_type: TypeId, code: u32, operands: Vec<u64>) -> ValueId {
        ValueId(self.add(Space::Value, Record::new(code, operands), of_type.0))
    }

    pub fn add_metadata(&mut self, before: MetadataId, code: u32, operands: Vec<u64>) -> MetadataId {
        MetadataId(self.add(Space::Metadata, Record::new(code, operands), before.0))
    }

    /// Gives a variable another type and initializer.
    pub fn reinitialize(&mut self, variable: ValueId, value_type: TypeId, initializer: ValueId) {
        let address_space = u64::from(self.module.global(variable).address_space);
        if !self.module.context.has_strtab {
            // Writers list the type of a global's address, and some readers may look for it.
            self.add_type(types::POINTER, vec![value_type.0.into(), address_space]);
        }
        let mut record = self.module.record(variable).unwrap_or_default();
        for (slot, operand) in self.slots(&mut record) {
            match slot {
                Slot::Type => *operand = value_type.0.into(),
                Slot::VariableFlags => *operand = *operand & 1 | globals::EXPLICIT_TYPE | address_space << 2,
                INITIALIZER => *operand = u64::from(initializer.0) + 1,
                _ => {}
            }
        }
        self.replace(variable, record.operands);
    }

    /// Tells linkers to keep every copy of a comdat, as they must once its members are internal.
    pub fn stop_deduplicating(&mut self, comdat: Item) {
        self.set_operand(comdat, globals::name_operands(&self.module.context), NO_DEDUPLICATE);
    }

    /// Shows `see` every reference that an item has by now, those in a function's body aside.
    pub fn references(&self, item: Item, record: &mut Record<'m>, mut see: impl FnMut(Reference)) -> Result<()> {
        let module = self.module;
        let block_id = module.block_of(item);
        if block_id == block::CONSTANTS {
            see(Reference { space: Space::Type, role: Role::Use, index: self.constant_type(ValueId(item.index)).0 });
        }
        let mut watcher = Watcher(|reference: Reference| {
            let exists = (reference.index as usize) < self.count(reference.space);
            exists.then(|| see(reference)).ok_or(Fault::BadReference)
        });
        let mut walk = |block_id: u32, record: &mut Record, place: Option<&Place>| {
            schema::walk(block_id, record, &module.context, &mut watcher).map_err(|fault| {
                let bit = if let Some(&Place::Record { bit, .. }) = place { bit } else { 0 };
                module.fault(fault, block_id, record.code, bit as usize)
            })
        };
        let is_leaf = match (block_id, module.code(item)) {
            (block::CONSTANTS, Some(code)) => schema::is_leaf_constant(code),
            (block::METADATA, Some(code)) => code == metadata::STRING,
            (block_id, _) => block_id == block::METADATA_KINDS,
        };
        if !is_leaf && self.read(item, record) {
            walk(block_id, record, module.places.get(item))?;
        }
        if block_id == block::MODULE && item.space == Space::Value {
            for place in module.attachment_places(ValueId(item.index)) {
                module.read(*place, record);
                self.edit_attachments(record);
                walk(block::METADATA, record, Some(place))?;
            }
        }
        Ok(())
    }

    /// Takes what is detached out of a global's record of attachments. Returns whether any is left.
    pub(super) fn edit_attachments(&self, record: &mut Record) -> bool {
        if self.detached.is_empty() {
            return true;
        }
        let pairs = record.operands.split_off(1);
        let stays =
            |pair: &&[u64]| pair.get(1).is_none_or(|&node| !self.detached.contains(&MetadataId::from_operand(node)));
        record.operands.extend(pairs.chunks(2).filter(stays).flatten());
        record.operands.len() > 1
    }

    pub(super) fn constant_type(&self, constant: ValueId) -> TypeId {
        match self.addition(constant.into()) {
            Some(addition) => TypeId(addition.anchor),
            None => self.module.constant_types[constant.index() - self.module.global_count()],
        }
    }

    /// Applies the edits to an item's record as it was read.
    #[inline]
    pub(super) fn edit(&self, item: Item, record: &mut Record) {
        if let Some(operands) = self.replaced.get(&item) {
            record.operands.clone_from(operands);
        }
        let change = self.changes.get(item.index as usize).filter(|_| item.space == Space::Value);
        let Some(change) = change.filter(|&&change| change != Change::default()) else { return };
        if let Some((offset, size)) = change.new_name.filter(|_| self.module.context.has_strtab) {
            record.operands[..2].copy_from_slice(&[offset.into(), size.into()]);
        }
        for (slot, operand) in self.slots(record) {
            match slot {
                Slot::Linkage if change.becomes_internal => *operand = Linkage::INTERNAL_CODE,
                Slot::Visibility | Slot::DllStorage if change.becomes_internal => *operand = 0,
                COMDAT_ID if change.leaves_comdat => *operand = 0,
                _ => {}
            }
        }
    }

    /// The code of an item's record, an addition's too.
    pub fn code(&self, item: Item) -> Option<u32> {
        self.addition(item).map(|addition| addition.record.code).or_else(|| self.module.code(item))
    }

    /// Returns whether the item has a record.
    fn read(&self, item: Item, record: &mut Record<'m>) -> bool {
        match self.addition(item) {
            Some(addition) => record.clone_from(&addition.record),
            None if self.module.places.get(item).and_then(|&place| self.module.read(place, record)).is_some() => {}
            None => return false,
        }
        self.edit(item, record);
        true
    }

    fn addition(&self, item: Item) -> Option<&Addition> {
        self.added[item.space].get((item.index as usize).checked_sub(self.module.count(item.space))?)
    }

    fn add(&mut self, space: Space, record: Record<'static>, anchor: u32) -> u32 {
        self.added[space].push(Addition { record, anchor });
        self.count(space) as u32 - 1
    }

    fn slots<'r>(&self, global: &'r mut Record) -> impl Iterator<Item = (Slot, &'r mut u64)> + use<'r> {
        let operands = global.operands.iter_mut().skip(globals::name_operands(&self.module.context));
        globals::layout(global.code).iter().copied().zip(operands)
    }
}

//! Questions about what a module's records say. A record of an unexpected shape gives an empty answer.

mod bodies;
mod globals;
mod metadata;
mod values;

pub(crate) use self::metadata::Tuple;
use super::{Module, Place};
use crate::base::error::Result;
use crate::bitstream::Record;
use crate::schema::codes::{block, metadata as metadata_code};
use crate::schema::{self, Fault, Item, Reference, Role, Space, ValueId, Watcher, constants};

impl<'a> Module<'a> {
    /// Shows `see` every reference that an item has, those in a function's body aside. `record` is a buffer.
    pub fn references(&self, item: Item, record: &mut Record<'a>, see: impl FnMut(Reference)) -> Result<()> {
        self.edited_references(item, &Unedited(self), record, see)
    }

    #[inline]
    pub(super) fn edited_references(
        &self,
        item: Item,
        edits: &impl Edits<'a>,
        record: &mut Record<'a>,
        mut see: impl FnMut(Reference),
    ) -> Result<()> {
        let block_id = self.block_of(item);
        if block_id == block::CONSTANTS {
            see(Reference { space: Space::Type, role: Role::Use, index: edits.constant_type(ValueId(item.index)).0 });
        }
        let mut watcher = Watcher(|reference: Reference| {
            if reference.index as usize >= edits.count(reference.space) {
                return Err(Fault::BadReference);
            }
            see(reference);
            Ok(())
        });
        let mut walk = |block_id: u32, record: &mut Record, place: Option<&Place>| {
            schema::walk(block_id, record, &self.context, &mut watcher).map_err(|fault| {
                let bit = if let Some(&Place::Record { bit, .. }) = place { bit } else { 0 };
                self.fault(fault, block_id, record.code, bit as usize)
            })
        };
        let is_leaf = match (block_id, self.code(item)) {
            (block::CONSTANTS, Some(code)) => constants::is_leaf(code),
            (block::METADATA, Some(code)) => code == metadata_code::STRING,
            (block_id, _) => block_id == block::METADATA_KINDS,
        };
        if !is_leaf && edits.read(item, record) {
            walk(block_id, record, self.places.get(item))?;
        }
        if let Some(global) = self.as_global(item) {
            for place in self.attachment_places(global) {
                self.read(*place, record);
                edits.edit_attachments(record);
                walk(block::METADATA, record, Some(place))?;
            }
        }
        Ok(())
    }

    /// The IDs in one space that an item's record refers to.
    fn references_in(&self, item: Item, space: Space) -> Result<Vec<u32>> {
        Ok(match self.code(item) {
            Some(_) => self.walk_for(self.block_of(item), &mut self.record(item)?, space),
            None => Vec::new(),
        })
    }

    fn walk_for(&self, block_id: u32, record: &mut Record, space: Space) -> Vec<u32> {
        let mut found = Vec::new();
        let mut watcher = Watcher(|reference: Reference| {
            if reference.space == space && (reference.index as usize) < self.count(space) {
                found.push(reference.index);
            }
            Ok(())
        });
        // If the record survives, finding what it needs reports the fault.
        let _ = schema::walk(block_id, record, &self.context, &mut watcher);
        found
    }
}

/// What lies between a module's records and whoever follows their references: a draft, or nothing.
pub(super) trait Edits<'a> {
    fn count(&self, space: Space) -> usize;

    fn constant_type(&self, constant: ValueId) -> schema::TypeId;

    /// Returns whether the item has a record.
    fn read(&self, item: Item, record: &mut Record<'a>) -> bool;

    /// Edits a global's record of attachments. Returns whether any is left.
    fn edit_attachments(&self, _record: &mut Record) -> bool {
        true
    }
}

pub(super) struct Unedited<'m, 'a>(pub &'m Module<'a>);

impl<'a> Edits<'a> for Unedited<'_, 'a> {
    fn count(&self, space: Space) -> usize {
        self.0.count(space)
    }

    fn constant_type(&self, constant: ValueId) -> schema::TypeId {
        self.0.constant_types[constant.index() - self.0.global_count()]
    }

    fn read(&self, item: Item, record: &mut Record<'a>) -> bool {
        self.0.places.get(item).and_then(|&place| self.0.read(place, record)).is_some()
    }
}

//! What a module's metadata and a body's own have in common, so that one pass can edit either.

use std::ops::Range;

use super::{Draft, Place};
use crate::schema::codes::metadata;
use crate::schema::{MetadataId, Space};

pub(crate) trait MetadataTable {
    /// The IDs that can be edited here.
    fn ids(&self) -> Range<u32>;

    /// The code of any metadata that this table can refer to. A string has [`metadata::STRING`] however it is stored.
    fn metadata_code(&self, id: MetadataId) -> Option<u32>;

    /// The operands of a node, where zero is null and the rest are IDs plus one.
    fn slots(&self, id: MetadataId) -> Vec<u64>;

    fn set_slots(&mut self, id: MetadataId, slots: Vec<u64>);

    fn tuples(&self) -> Vec<MetadataId> {
        let is_tuple =
            |&id: &MetadataId| matches!(self.metadata_code(id), Some(metadata::NODE | metadata::DISTINCT_NODE));
        self.ids().map(MetadataId).filter(is_tuple).collect()
    }
}

impl MetadataTable for Draft<'_> {
    fn ids(&self) -> Range<u32> {
        0..self.module.count(Space::Metadata) as u32
    }

    fn metadata_code(&self, id: MetadataId) -> Option<u32> {
        match self.module.places.get(id) {
            Some(Place::Text { .. }) => Some(metadata::STRING),
            _ => self.code(id.into()),
        }
    }

    fn slots(&self, id: MetadataId) -> Vec<u64> {
        self.operands(id)
    }

    fn set_slots(&mut self, id: MetadataId, slots: Vec<u64>) {
        self.replace(id, slots);
    }
}

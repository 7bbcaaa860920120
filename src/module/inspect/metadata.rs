//! Questions about metadata.

use std::borrow::Cow;

use crate::base::error::Result;
use crate::module::{Module, Place};
use crate::schema::codes::{constant, metadata};
use crate::schema::metadata::KIND_NAME;
use crate::schema::{Item, MetadataId, Space, ValueId};

impl<'a> Module<'a> {
    pub fn named_metadata(&self) -> impl Iterator<Item = (Item, &[u8])> {
        self.items(Space::NamedMetadata).zip(self.metadata_names.iter().map(Vec::as_slice))
    }

    pub fn find_named(&self, name: &str) -> Option<Item> {
        self.named_metadata().find(|(_, found)| *found == name.as_bytes()).map(|(named, _)| named)
    }

    /// The ID that this module gives a kind of attachment.
    pub fn metadata_kind(&self, name: &str) -> Result<Option<u64>> {
        for kind in self.items(Space::MetadataKind) {
            if self.record(kind)?.text(KIND_NAME).eq(name.bytes()) {
                return Ok(Some(kind.index.into()));
            }
        }
        Ok(None)
    }

    /// The nodes under a name. Empty if there is no such name.
    pub fn named_nodes(&self, name: &str) -> Result<Vec<MetadataId>> {
        self.find_named(name).map_or(Ok(Vec::new()), |named| self.rows(named))
    }

    pub fn rows(&self, named: Item) -> Result<Vec<MetadataId>> {
        Ok(self.references_in(named, Space::Metadata)?.into_iter().map(MetadataId).collect())
    }

    pub fn is_tuple(&self, node: impl Into<Option<MetadataId>>) -> bool {
        matches!(node.into().and_then(|node| self.code(node)), Some(metadata::NODE | metadata::DISTINCT_NODE))
    }

    /// Empty for null, and for anything that is no tuple.
    pub fn tuple(&self, node: impl Into<Option<MetadataId>>) -> Result<Tuple> {
        match node.into() {
            Some(node) if self.is_tuple(node) => Ok(Tuple(self.record(node)?.operands)),
            _ => Ok(Tuple(Vec::new())),
        }
    }

    pub fn string(&self, node: impl Into<Option<MetadataId>>) -> Result<Option<Cow<'a, [u8]>>> {
        let Some(node) = node.into() else { return Ok(None) };
        Ok(match self.places.get(node) {
            Some(&Place::Text { start, end }) => {
                self.effort.spend(8 * (end - start) as usize)?;
                Some(Cow::Borrowed(&self.stream.bytes[start as usize..end as usize]))
            }
            _ if self.code(node) == Some(metadata::STRING) => Some(self.record(node)?.text(0).collect()),
            _ => None,
        })
    }

    /// The global or constant that a piece of metadata stands for.
    pub fn metadata_value(&self, node: impl Into<Option<MetadataId>>) -> Option<ValueId> {
        let value = *self.metadata_values.get(node.into()?.index())?;
        (value.index() < self.count(Space::Value)).then_some(value)
    }

    pub fn metadata_integer(&self, node: impl Into<Option<MetadataId>>) -> Option<u64> {
        self.integer(self.metadata_value(node)?)
    }

    /// The global that a piece of metadata names, perhaps through casts.
    pub fn metadata_global(&self, node: impl Into<Option<MetadataId>>) -> Option<ValueId> {
        // Folding leaves no more than one of the address space and one of the type.
        const MOST_CASTS: usize = 3;
        let mut value = self.metadata_value(node)?;
        for _ in 0..MOST_CASTS {
            if self.constant_code(value) == Some(constant::CAST) {
                value = ValueId::from_operand(self.key_operand(value));
            }
        }
        self.is_global(value).then_some(value)
    }
}

/// The operands of a tuple, each an ID plus one, or zero for null.
pub(crate) struct Tuple(Vec<u64>);

impl Tuple {
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// `None` for null, and past the end.
    pub fn get(&self, position: usize) -> Option<MetadataId> {
        MetadataId::from_slot(*self.0.get(position)?)
    }

    pub fn iter(&self) -> impl Iterator<Item = Option<MetadataId>> {
        self.0.iter().map(|&slot| MetadataId::from_slot(slot))
    }

    pub fn slots(&self) -> &[u64] {
        &self.0
    }
}

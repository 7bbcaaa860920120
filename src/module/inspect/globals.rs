//! Questions about globals that their own records do not answer.

use std::borrow::Cow;

use crate::base::error::Result;
use crate::bitstream::Record;
use crate::module::{Module, Place};
use crate::schema::codes::block;
use crate::schema::globals::{NAME_OFFSET, NAME_SIZE, NO_DEDUPLICATE, OLD_COMDAT_NAME, name_operands};
use crate::schema::{Item, MetadataId, Space, ValueId, attributes};

impl Module<'_> {
    pub fn comdat(&self, global: ValueId) -> Option<Item> {
        self.global(global).comdat.get().map(|comdat| Space::Comdat.item(comdat as usize))
    }

    pub fn comdat_members(&self, comdat: Item) -> &[ValueId] {
        &self.comdat_members[comdat.index as usize]
    }

    pub fn comdat_name(&self, comdat: Item) -> Result<Cow<'_, [u8]>> {
        let record = self.record(comdat)?;
        if !self.context.has_strtab {
            return Ok(record.text(OLD_COMDAT_NAME).collect());
        }
        let [offset, size] = [NAME_OFFSET, NAME_SIZE].map(|position| record.operand(position) as usize);
        Ok(self.names.get(offset..).and_then(|rest| rest.get(..size)).unwrap_or_default().into())
    }

    /// Whether a linker keeps only one of the comdats that have this one's name.
    pub fn is_deduplicated(&self, comdat: Item) -> Result<bool> {
        Ok(self.record(comdat)?.operand(name_operands(&self.context)) != NO_DEDUPLICATE)
    }

    /// The nodes attached to a variable or a declaration.
    pub fn attached_nodes(&self, global: ValueId) -> Vec<MetadataId> {
        let (mut nodes, mut record) = (Vec::new(), Record::default());
        for &place in self.attachment_places(global) {
            self.read(place, &mut record);
            nodes.extend(self.walk_for(block::METADATA, &mut record, Space::Metadata).into_iter().map(MetadataId));
        }
        nodes
    }

    /// The functions that have the string attribute `key`.
    pub fn functions_with_attribute(&self, key: &str) -> Result<Vec<ValueId>> {
        let mut group_has_it = Vec::new();
        for group in self.items(Space::AttributeGroup) {
            group_has_it.push(attributes::marks_function(&mut self.record(group)?.operands, key));
        }
        if !group_has_it.contains(&true) {
            return Ok(Vec::new());
        }
        let mut list_has_it = Vec::new();
        for list in self.items(Space::AttributeList) {
            let groups = self.references_in(list, Space::AttributeGroup)?;
            list_has_it.push(groups.into_iter().any(|group| group_has_it[group as usize]));
        }
        Ok(self.select(|_, global| {
            global.is_function()
                && global.attributes.get().is_some_and(|list| list_has_it.get(list as usize) == Some(&true))
        }))
    }

    pub fn parameter_count(&self, function: ValueId) -> usize {
        let signature = self.context.signatures[self.global(function).value_type.index()].as_ref();
        signature.map_or(0, |signature| signature.parameters.len())
    }

    pub(super) fn attachment_places(&self, global: ValueId) -> impl Iterator<Item = &Place> {
        let first = self.attachments.partition_point(|&(owner, _)| owner < global);
        self.attachments[first..].iter().take_while(move |(owner, _)| *owner == global).map(|(_, place)| place)
    }
}

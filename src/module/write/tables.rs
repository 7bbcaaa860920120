//! Writes the module-level blocks that hold types, attributes, constants, metadata and names.

use super::Pass;
use crate::bitstream::{Block, Entry, Reader, Record};
use crate::error::Result;
use crate::module::codes::{block, constant, metadata, types, value_name};
use crate::module::{Item, Place, Space, TypeId, ValueId, encoding, schema, strings};

/// What a constants block remembers between records.
#[derive(Default)]
struct CurrentType {
    written: Option<TypeId>,
    /// The abbreviation that the input sets types with.
    abbrev: Option<u32>,
}

impl Pass<'_> {
    pub(super) fn table(&mut self, block: Block) -> Result<()> {
        let mut reader = encoding::reader(self.module.stream.bytes, block, self.module.info.at(block));
        let mut record = Record::default();
        let mut current_type = CurrentType::default();
        if block.id == block::METADATA && self.module.has_rigid_strings {
            let inherited = self.module.info.at(block).of(block.id).len();
            self.out.enter_with_one_abbrev(block.id, inherited, &encoding::strings_abbrev());
            self.lone_abbrev = Some(inherited as u32);
        } else {
            self.out.enter(block.id, block.id_width);
        }
        reader.packs_text = block.id == block::VALUE_NAMES && self.module.is_llvm_3_7();
        loop {
            self.skip_dead_items(block.id, &mut reader);
            let Some(entry) = reader.next(&mut record)? else { break };
            let Entry::Record = entry else {
                // The scan has doubts about a nested block, so this is a definition.
                if self.lone_abbrev.is_none() {
                    self.out.define(reader.last_abbrev());
                }
                continue;
            };
            let item = match block.id {
                block::METADATA | block::METADATA_KINDS => self.metadata(&reader, &mut record)?,
                block::CONSTANTS => self.constant(&reader, &record, &mut current_type)?,
                block::TYPES => self.type_record(&reader, &mut record)?,
                block::VALUE_NAMES => self.value_name(&mut record),
                block::ATTRIBUTE_GROUPS => Some(Space::AttributeGroup.item(record.operand(0) as usize)),
                block::ATTRIBUTE_LISTS => Some(self.next(Space::AttributeList)),
                _ => Some(self.next(Space::BundleTag)),
            };
            // A record that is about an item stays or goes with it.
            match item {
                Some(item) if is_about(block.id, record.code) => self.about(item, block.id, &reader, &mut record)?,
                Some(item) => self.item(item, block.id, &reader, &mut record)?,
                None => {}
            }
        }
        match block.id {
            block::TYPES => self.added_types(&reader)?,
            block::CONSTANTS => self.added_constants(&reader, &mut current_type)?,
            _ => {}
        }
        self.out.exit_unless_empty();
        self.lone_abbrev = None;
        Ok(())
    }

    /// Gives the added constants a block, if the input has none for them to join.
    pub(super) fn constants_without_a_block(&mut self) -> Result<()> {
        if !self.has_added_constants && self.passed[Space::Value] == self.module.count(Space::Value) {
            let any_reader = Reader::new(self.module.stream.bytes, self.module.scopes[0].block, &self.module.info);
            self.out.enter(block::CONSTANTS, 4);
            self.added_constants(&any_reader, &mut CurrentType::default())?;
            self.out.exit_unless_empty();
        }
        Ok(())
    }

    /// Steps over the records of dead items without decoding them, where the scan has noted their ends.
    #[inline]
    pub(super) fn skip_dead_items(&mut self, block_id: u32, reader: &mut Reader) {
        let space = match block_id {
            block::MODULE | block::CONSTANTS => Space::Value,
            block::METADATA => Space::Metadata,
            _ => return,
        };
        while let Some(&Place::Record { bit, end, .. }) = self.module.places[space].get(self.passed[space])
            && bit as usize == reader.position()
            && !self.plan.keeps(space.item(self.passed[space]))
            && self.plan.inserted_before(space.item(self.passed[space])).next().is_none()
        {
            self.next(space);
            reader.skip_to(end as usize);
        }
    }

    fn about(&mut self, item: Item, block_id: u32, reader: &Reader, record: &mut Record) -> Result<()> {
        if self.plan.keeps(item) { self.emit(block_id, reader, record) } else { Ok(()) }
    }

    fn type_record(&mut self, reader: &Reader, record: &mut Record) -> Result<Option<Item>> {
        match record.code {
            types::COUNT => {
                record.operands = vec![self.plan.numbers[Space::Type].count.into()];
                self.emit(block::TYPES, reader, record).map(|()| None)
            }
            types::STRUCT_NAME => {
                let named = TypeId(self.passed[Space::Type] as u32);
                if let Some(name) = self.plan.draft.struct_names.get(&named) {
                    record.operands = name.iter().map(|&character| character.into()).collect();
                }
                Ok(Some(named.into()))
            }
            _ => Ok(Some(self.next(Space::Type))),
        }
    }

    fn added_types(&mut self, reader: &Reader) -> Result<()> {
        for addition in &self.plan.draft.added[Space::Type] {
            let item = self.next(Space::Type);
            self.item(item, block::TYPES, reader, &mut addition.record.clone())?;
        }
        Ok(())
    }

    fn constant(&mut self, reader: &Reader, record: &Record, current: &mut CurrentType) -> Result<Option<Item>> {
        if record.code == constant::SET_TYPE {
            current.abbrev = record.abbrev;
            return Ok(None);
        }
        let item = self.next(Space::Value);
        if self.plan.keeps(item) {
            let of_type = self.plan.draft.constant_type(ValueId(item.index));
            if current.written.replace(of_type) != Some(of_type) {
                let set_type = Record::new(constant::SET_TYPE, [of_type.0.into()]);
                self.emit(block::CONSTANTS, reader, &mut Record { abbrev: current.abbrev, ..set_type })?;
            }
        }
        Ok(Some(item))
    }

    fn added_constants(&mut self, reader: &Reader, current: &mut CurrentType) -> Result<()> {
        if self.has_added_constants || self.passed[Space::Value] < self.module.count(Space::Value) {
            return Ok(());
        }
        self.has_added_constants = true;
        for addition in &self.plan.draft.added[Space::Value] {
            if let Some(item) = self.constant(reader, &addition.record, current)? {
                self.item(item, block::CONSTANTS, reader, &mut addition.record.clone())?;
            }
        }
        Ok(())
    }

    fn metadata(&mut self, reader: &Reader, record: &mut Record) -> Result<Option<Item>> {
        Ok(match record.code {
            code if schema::metadata::is_node(code) => {
                let item = self.next(Space::Metadata);
                for added in self.plan.inserted_before(item) {
                    let addition =
                        &self.plan.draft.added[Space::Metadata][added.index() - self.module.count(Space::Metadata)];
                    self.item(added.into(), block::METADATA, reader, &mut addition.record.clone())?;
                }
                Some(item)
            }
            metadata::STRINGS => {
                self.strings(reader, record);
                None
            }
            metadata::NAME => Some(Space::NamedMetadata.item(self.passed[Space::NamedMetadata])),
            metadata::NAMED_NODE => Some(self.next(Space::NamedMetadata)),
            metadata::KIND => Some(Space::MetadataKind.item(record.operand(0) as usize)),
            metadata::GLOBAL_ATTACHMENT => {
                self.plan.draft.edit_attachments(record).then(|| ValueId::from_operand(record.operand(0)).into())
            }
            _ => None,
        })
    }

    fn strings(&mut self, reader: &Reader, record: &Record) {
        let blob = record.blob.unwrap_or_default();
        let mut strings = strings::read(record).expect("the scan has read these strings");
        strings.retain(|_| {
            let item = self.next(Space::Metadata);
            self.plan.keeps(item)
        });
        if strings.is_empty() {
            return;
        }
        let strings: Vec<&[u8]> = strings.into_iter().map(|string| &blob[string]).collect();
        let standard = encoding::strings_abbrev();
        let abbrev = self.lone_abbrev.map(|index| (index, &standard)).or_else(|| reader.abbrev_of(record));
        strings::write(&strings, abbrev, self.out);
    }

    fn value_name(&self, record: &mut Record) -> Option<Item> {
        if record.code == value_name::FUNCTION && record.operands.len() > 1 {
            // Up to LLVM 4 a function's name comes with the offset of its body.
            record.operands.remove(1);
            record.code = value_name::VALUE;
        }
        let global = ValueId::from_operand(record.operand(0));
        let Some(name) = self.plan.draft.new_name(global) else { return Some(global.into()) };
        record.operands.truncate(1);
        record.operands.extend(name.iter().map(|&character| u64::from(character)));
        record.packed_array = None;
        (!name.is_empty()).then_some(global.into())
    }
}

/// Whether a record names or annotates an item that another record defines.
fn is_about(block_id: u32, code: u32) -> bool {
    match block_id {
        block::TYPES => code == types::STRUCT_NAME,
        block::METADATA | block::METADATA_KINDS => matches!(code, metadata::NAME | metadata::GLOBAL_ATTACHMENT),
        _ => block_id == block::VALUE_NAMES,
    }
}

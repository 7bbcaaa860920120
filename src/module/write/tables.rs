//! Writes the module-level blocks that hold types, attributes, constants, metadata and names.

use super::ModuleWriter;
use crate::base::error::Result;
use crate::bitstream::{Block, Entry, Reader, Record};
use crate::encode::{Encoder, Sink};
use crate::module::Place;
use crate::module::inspect::Edits;
use crate::schema::codes::{block, constant, metadata, types, value_name};
use crate::schema::metadata::ATTACHED_TO;
use crate::schema::{self, Fault, Item, Space, TypeId, ValueId, blobs, strings};

/// What a constants block remembers between records.
#[derive(Default)]
struct CurrentType {
    written: Option<TypeId>,
    /// The abbreviation that the input sets types with.
    abbrev: Option<u32>,
}

impl<E: Encoder> ModuleWriter<'_, E> {
    pub(super) fn table(&mut self, block: Block) -> Result<()> {
        let mut reader = blobs::reader(self.module.stream.bytes, block, self.module.info.at(block));
        reader.packs_text =
            block.id == block::VALUE_NAMES && self.module.is_llvm_3_7() && self.out.verbatim().is_some();
        let (mut record, mut current_type) = (Record::default(), CurrentType::default());
        self.enter_table(block);
        loop {
            self.skip_dead_items(block.id, &mut reader);
            match reader.next(&mut record)? {
                Some(Entry::Record) => self.table_record(block.id, &reader, &mut record, &mut current_type)?,
                Some(Entry::Abbrev) => self.define(&reader),
                Some(Entry::Block(inner)) => return Err(self.module.unknown_block(inner)),
                None => break,
            }
        }
        match block.id {
            block::TYPES => self.added_types(&reader)?,
            block::CONSTANTS => self.added_constants(&reader, &mut current_type)?,
            _ => {}
        }
        self.out.exit(block.id);
        self.lone_abbrev = None;
        Ok(())
    }

    /// Gives the added constants a block, if the input has none for them to join.
    pub(super) fn constants_without_a_block(&mut self) -> Result<()> {
        const LLVM_S_ID_WIDTH: u32 = 4;
        if !self.has_added_constants && self.passed[Space::Value] == self.module.count(Space::Value) {
            let any_reader = Reader::new(self.module.stream.bytes, self.module.scopes[0].block, &self.module.info);
            self.out.enter(block::CONSTANTS, LLVM_S_ID_WIDTH);
            self.added_constants(&any_reader, &mut CurrentType::default())?;
            self.out.exit(block::CONSTANTS);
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

    fn enter_table(&mut self, block: Block) {
        match self.out.verbatim() {
            Some(out) if block.id == block::METADATA && self.module.has_rigid_strings => {
                let inherited = self.module.info.at(block).of(block.id).len();
                out.enter_with_one_abbrev(block.id, inherited, &strings::abbrev());
                self.lone_abbrev = Some(inherited as u32);
            }
            _ => self.out.enter(block.id, block.id_width),
        }
    }

    #[inline(always)]
    fn table_record(
        &mut self,
        block_id: u32,
        reader: &Reader,
        record: &mut Record,
        current_type: &mut CurrentType,
    ) -> Result<()> {
        let Some(space) = schema::defined_space(block_id, record.code) else {
            return self.other_record(block_id, reader, record, current_type);
        };
        let item = if space.has_stated_ids() { space.item(record.operand(0) as usize) } else { self.next(space) };
        match space {
            Space::Value => self.set_type_for(item, reader, current_type)?,
            Space::Metadata => self.added_metadata_before(item, reader)?,
            _ => {}
        }
        self.item(item, block_id, reader, record)
    }

    /// A record that names or annotates an item stays or goes with it.
    fn other_record(
        &mut self,
        block_id: u32,
        reader: &Reader,
        record: &mut Record,
        current_type: &mut CurrentType,
    ) -> Result<()> {
        let (plan, upcoming) = (self.plan, |space: Space| space.item(self.passed[space]));
        let stays = match (block_id, record.code) {
            (block::TYPES, types::COUNT) => {
                record.operands = vec![plan.numbers[Space::Type].count.into()];
                true
            }
            (block::TYPES, types::STRUCT_NAME) => {
                if let Some(name) = plan.draft.struct_names.get(&TypeId(upcoming(Space::Type).index)) {
                    record.operands = name.iter().map(|&character| character.into()).collect();
                }
                plan.keeps(upcoming(Space::Type))
            }
            (block::CONSTANTS, constant::SET_TYPE) => {
                current_type.abbrev = record.abbrev;
                false
            }
            (block::VALUE_NAMES, _) => self.edit_value_name(record),
            (block::SYNC_SCOPES, _) => true,
            (_, metadata::NAME) => plan.keeps(upcoming(Space::NamedMetadata)),
            (_, metadata::GLOBAL_ATTACHMENT) => {
                plan.draft.edit_attachments(record) && plan.keeps(ValueId::from_operand(record.operand(ATTACHED_TO)))
            }
            (_, metadata::STRINGS) => {
                self.surviving_strings(reader, record);
                false
            }
            (_, metadata::INDEX | metadata::INDEX_OFFSET) => false,
            (_, code) => return Err(self.module.fault(Fault::UnknownCode, block_id, code, reader.entry_start())),
        };
        if stays { self.emit(block_id, reader, record) } else { Ok(()) }
    }

    fn added_types(&mut self, reader: &Reader) -> Result<()> {
        for addition in &self.plan.draft.added[Space::Type] {
            let item = self.next(Space::Type);
            self.item(item, block::TYPES, reader, &mut addition.record.clone())?;
        }
        Ok(())
    }

    /// Says what type a constant has, if it survives and the last one had another.
    fn set_type_for(&mut self, constant: Item, reader: &Reader, current: &mut CurrentType) -> Result<()> {
        let of_type = self.plan.draft.constant_type(ValueId(constant.index));
        if !self.plan.keeps(constant) || current.written.replace(of_type) == Some(of_type) {
            return Ok(());
        }
        let set_type = Record::new(constant::SET_TYPE, [of_type.0.into()]);
        self.emit(block::CONSTANTS, reader, &mut Record { abbrev: current.abbrev, ..set_type })
    }

    fn added_constants(&mut self, reader: &Reader, current: &mut CurrentType) -> Result<()> {
        if self.has_added_constants || self.passed[Space::Value] < self.module.count(Space::Value) {
            return Ok(());
        }
        self.has_added_constants = true;
        for addition in &self.plan.draft.added[Space::Value] {
            let item = self.next(Space::Value);
            self.set_type_for(item, reader, current)?;
            self.item(item, block::CONSTANTS, reader, &mut addition.record.clone())?;
        }
        Ok(())
    }

    fn added_metadata_before(&mut self, item: Item, reader: &Reader) -> Result<()> {
        for added in self.plan.inserted_before(item).map(Item::from) {
            let addition = self.plan.draft.addition(added).expect("only additions are inserted");
            self.item(added, block::METADATA, reader, &mut addition.record.clone())?;
        }
        Ok(())
    }

    fn surviving_strings(&mut self, reader: &Reader, record: &Record) {
        let (blob, mut survivors) = (record.blob.unwrap_or_default(), Vec::new());
        for string in strings::read(record).expect("the scan has read these strings") {
            if self.plan.keeps(self.next(Space::Metadata)) {
                survivors.push(&blob[string]);
            }
        }
        if !survivors.is_empty() {
            let standard = strings::abbrev();
            let abbrev = self.lone_abbrev.map(|index| (index, &standard)).or_else(|| reader.abbrev_of(record));
            self.out.record(&strings::record(&survivors, &mut Vec::new()), abbrev);
        }
    }

    /// Returns whether the record stays.
    fn edit_value_name(&self, record: &mut Record) -> bool {
        /// Up to LLVM 4 a function's name comes with the offset of its body, after its ID.
        const BODY_OFFSET: usize = 1;
        if record.code == value_name::FUNCTION && record.operands.len() > BODY_OFFSET {
            record.operands.remove(BODY_OFFSET);
            record.code = value_name::VALUE;
        }
        let global = ValueId::from_operand(record.operand(0));
        let new_name = self.plan.draft.new_name(global);
        if let Some(name) = new_name {
            record.operands.truncate(1);
            record.operands.extend(name.iter().map(|&character| u64::from(character)));
            record.packed_array = None;
        }
        self.plan.keeps(global) && new_name != Some(b"")
    }
}

//! What the scan notes of each module-level record.

use std::borrow::Cow;

use super::Scan;
use crate::base::{limits, text};
use crate::bitstream::Record;
use crate::module::{Global, Place};
use crate::schema::codes::{SOLE_RECORD, block, constant, identification, metadata, module, types, value_name};
use crate::schema::metadata::{ATTACHED_TO, KIND_NAME, VALUE_ID};
use crate::schema::types::INTEGER_WIDTH;
use crate::schema::{self, Fault, Signature, Space, TypeId, ValueId, Watcher, constants, strings};

/// The kinds of attachment that LLVM's verifier does not let name null.
const PINNING_KINDS: [&str; 2] = ["associated", "implicit.ref"];

type Noted = Result<(), Fault>;

impl<'a> Scan<'a> {
    #[inline]
    pub(super) fn note(&mut self, block_id: u32, record: &mut Record<'a>, place: Place) -> Noted {
        let is_metadata = matches!(block_id, block::METADATA | block::METADATA_KINDS);
        if is_metadata && self.pending_name.take().is_some() != (record.code == metadata::NAMED_NODE) {
            return Err(Fault::BadReference);
        }
        match schema::defined_space(block_id, record.code) {
            Some(Space::Metadata) => self.metadata(record, place),
            Some(Space::Value) if block_id == block::MODULE => self.global(record, place),
            Some(Space::Value) => self.constant(record, place),
            Some(Space::Type) => self.type_record(record, place),
            Some(space) if space.has_stated_ids() => self.add_at_stated_id(space, record, place),
            Some(space) if block_id == block::MODULE => self.add(space, place).and(self.check(block_id, record)),
            Some(space) => self.add(space, place),
            None if is_metadata => self.other_metadata(record, place),
            None => self.other(block_id, record, place),
        }
    }

    fn global(&mut self, record: &Record, place: Place) -> Noted {
        // Constants are numbered after all the globals.
        if !self.module.constant_types.is_empty() {
            return Err(Fault::UnknownCode);
        }
        let global = Global::read(record, &self.module.context)?;
        self.add(Space::Value, place)?;
        self.module.globals.push(global);
        Ok(())
    }

    fn type_record(&mut self, record: &mut Record, place: Place) -> Noted {
        let id = TypeId(self.module.count(Space::Type) as u32);
        if let Some(name) = self.pending_name.take() {
            self.module.struct_names.push((id, name));
        }
        let mut signature = None;
        match record.code {
            types::INTEGER if record.operand(INTEGER_WIDTH) == 32 => self.int32 = Some(id),
            types::FUNCTION | types::FUNCTION_OLD => {
                let code_of = |operand: u64| self.module.code(TypeId::from_operand(operand));
                signature = Some(Signature::read(record, code_of).ok_or(Fault::Truncated)?);
            }
            _ => {}
        }
        self.add(Space::Type, place)?;
        self.module.context.signatures.push(signature);
        self.check(block::TYPES, record)
    }

    #[inline]
    fn constant(&mut self, record: &mut Record, place: Place) -> Noted {
        // A block starts at i32, which a module that never says so need not even list.
        let of_type = self.constant_type.or(self.int32);
        self.add(Space::Value, place)?;
        self.module.constant_types.push(of_type.unwrap_or(TypeId(0)));
        self.module.key_operands.push(constants::key_operand(record).try_into().unwrap_or(u32::MAX));
        of_type.ok_or(Fault::UnknownOperands)?;
        self.check(block::CONSTANTS, record)
    }

    #[inline]
    fn metadata(&mut self, record: &Record, place: Place) -> Noted {
        if record.code == metadata::VALUE && record.operands.len() == VALUE_ID + 1 {
            self.module.metadata_values.resize(self.module.count(Space::Metadata), ValueId(u32::MAX));
            self.module.metadata_values.push(ValueId::from_operand(record.operands[VALUE_ID]));
        }
        self.add(Space::Metadata, place)
    }

    fn other_metadata(&mut self, record: &Record, place: Place) -> Noted {
        match record.code {
            metadata::STRINGS if !self.module.is_llvm_3_7() => self.strings(record)?,
            metadata::NAME => {
                self.pending_name = Some(place);
                self.module.metadata_names.push(record.text(0).collect());
            }
            metadata::GLOBAL_ATTACHMENT => {
                let global = ValueId::from_operand(*record.operands.get(ATTACHED_TO).ok_or(Fault::Truncated)?);
                if !self.module.is_global(global) {
                    return Err(Fault::BadReference);
                }
                self.items += 1;
                self.module.attachments.push((global, place));
            }
            metadata::INDEX_OFFSET | metadata::INDEX => {}
            metadata::NODE_OLD | metadata::FUNCTION_NODE_OLD => return Err(Fault::TooOld),
            _ => return Err(Fault::UnknownCode),
        }
        Ok(())
    }

    fn strings(&mut self, record: &Record) -> Noted {
        let blob = record.blob.ok_or(Fault::Truncated)?;
        let offset = blob.as_ptr().addr() - self.module.stream.bytes.as_ptr().addr();
        for string in strings::read(record)? {
            let (start, end) = ((offset + string.start) as u32, (offset + string.end) as u32);
            self.add(Space::Metadata, Place::Text { start, end })?;
        }
        Ok(())
    }

    fn other(&mut self, block_id: u32, record: &mut Record<'a>, place: Place) -> Noted {
        match (block_id, record.code) {
            (block::CONSTANTS, constant::SET_TYPE) => {
                let id = TypeId::from_operand(*record.operands.first().ok_or(Fault::Truncated)?);
                self.module.code(id).ok_or(Fault::BadReference)?;
                self.constant_type = Some(id);
            }
            (block::TYPES, types::STRUCT_NAME) => self.pending_name = Some(place),
            (block::VALUE_NAMES, value_name::VALUE) => self.name_global(record, ["value"].len())?,
            (block::VALUE_NAMES, value_name::FUNCTION) => self.name_global(record, ["value", "bodyOffset"].len())?,
            (block::MODULE, module::TRIPLE) => self.module.triple = record.text(0).collect(),
            (block::MODULE, module::DATA_LAYOUT) => self.module.data_layout = record.text(0).collect(),
            (block::MODULE, module::ASM) => self.module.assembly = record.text(0).collect(),
            // Too late to say how the records before it are to be read.
            (block::MODULE, module::VERSION) => return Err(Fault::UnknownCode),
            (block::MODULE | block::TYPES, _) => self.check(block_id, record)?,
            (block::STRTAB, SOLE_RECORD) => self.module.names = Cow::Borrowed(record.blob.ok_or(Fault::Truncated)?),
            (block::IDENTIFICATION, identification::PRODUCER) => {
                self.module.producer = Some(text::printable(&record.text(0).collect::<Vec<_>>()));
            }
            (block::IDENTIFICATION, _) | (block::SYNC_SCOPES, SOLE_RECORD) => {}
            _ => return Err(Fault::UnknownCode),
        }
        Ok(())
    }

    fn name_global(&mut self, record: &Record, name_start: usize) -> Noted {
        let id = ValueId::from_operand(*record.operands.first().ok_or(Fault::Truncated)?);
        let global = self.module.globals.get_mut(id.index()).filter(|global| global.name.is_empty());
        let global = global.ok_or(Fault::BadReference)?;
        let names = self.module.names.to_mut();
        let start = names.len() as u32;
        names.extend(record.text(name_start));
        global.name = start..names.len() as u32;
        Ok(())
    }

    /// Checks that the schema knows a record. Where it points is checked if it turns out to be needed.
    fn check(&self, block_id: u32, record: &mut Record) -> Noted {
        schema::walk(block_id, record, &self.module.context, &mut Watcher(|_| Ok(())))
    }

    #[inline]
    fn add(&mut self, space: Space, place: Place) -> Noted {
        // A body numbers its own items from the module's count, which must be final by then.
        if !self.module.bodies.is_empty() {
            return Err(Fault::UnknownCode);
        }
        self.items += 1;
        self.module.places[space].push(place);
        Ok(())
    }

    fn add_at_stated_id(&mut self, space: Space, record: &Record, place: Place) -> Noted {
        let &stated = record.operands.first().ok_or(Fault::BadReference)?;
        let id = limits::EXPLICIT_IDS.check(stated).map_err(|_| Fault::BadReference)?;
        if space == Space::MetadataKind && PINNING_KINDS.iter().any(|kind| record.text(KIND_NAME).eq(kind.bytes())) {
            self.module.context.pinning_kinds.insert(stated);
        }
        let places = &mut self.module.places[space];
        places.resize(places.len().max(id + 1), Place::Absent);
        match std::mem::replace(&mut places[id], place) {
            Place::Absent => Ok(()),
            _ => Err(Fault::BadReference),
        }
    }
}

//! Builds a [`Module`]: one pass over the module-level records that steps over function bodies.

use std::borrow::Cow;

use super::codes::{self, SOLE_RECORD, attribute, block, constant, metadata, module, types, value_name};
use super::schema::types::Signature;
use super::schema::{self, Fault, Watcher};
use super::{Global, Module, Place, Space, TypeId, ValueId, encoding, strings};
use crate::bitstream::{BLOCKINFO, Block, BlockInfo, Entry, Reader, Record, Stream};
use crate::error::{Error, Result};
use crate::{limits, text};

const PINNING_KINDS: [&str; 2] = ["associated", "implicit.ref"];

impl<'a> Module<'a> {
    pub fn scan(bitcode: &'a [u8]) -> Result<Self> {
        let module = Self {
            stream: Stream::open(bitcode)?,
            blocks: Vec::new(),
            triple: Vec::new(),
            data_layout: Vec::new(),
            assembly: Vec::new(),
            summary: Default::default(),
            context: Default::default(),
            doubt: None,
            effort: limits::Effort::new(bitcode.len() * 8),
            producer: None,
            has_rigid_strings: false,
            info: BlockInfo::default(),
            scopes: Vec::new(),
            places: Default::default(),
            globals: Vec::new(),
            names: Cow::default(),
            constant_types: Vec::new(),
            first_operands: Vec::new(),
            metadata_values: Vec::new(),
            struct_names: Vec::new(),
            metadata_names: Vec::new(),
            attachments: Vec::new(),
        };
        let mut scan =
            Scan { module, bodies: Vec::new(), constant_type: None, int32: None, pending_name: None, items: 0 };
        match scan.file() {
            Ok(()) => Ok(scan.module),
            // What follows unknown content may only look damaged.
            Err(error) => Err(scan.module.doubt.unwrap_or(error)),
        }
    }
}

struct Scan<'a> {
    module: Module<'a>,
    bodies: Vec<Block>,
    constant_type: Option<TypeId>,
    int32: Option<TypeId>,
    /// A struct's or a named node's name, which has a record to itself just before.
    pending_name: Option<Place>,
    items: usize,
}

impl<'a> Scan<'a> {
    fn file(&mut self) -> Result<()> {
        let blocks = self.module.stream.blocks.clone();
        let modules: Vec<usize> = (0..blocks.len()).filter(|&index| blocks[index].id == block::MODULE).collect();
        let &[position] = modules.as_slice() else {
            let message = format!("the file holds {} modules, and dxtrim takes exactly one", modules.len());
            return Err(if modules.is_empty() { Error::malformed(message) } else { Error::unsupported(message) });
        };
        let mut has_strtab = false;
        for (index, &block) in blocks.iter().enumerate() {
            match block.id {
                block::MODULE => self.module_block(block)?,
                block::IDENTIFICATION => self.table(block, &BlockInfo::default())?,
                block::STRTAB if index > position && self.module.context.has_strtab && !has_strtab => {
                    has_strtab = true;
                    self.table(block, &BlockInfo::default())?;
                }
                block::SYMTAB => {}
                _ => self.doubt_block(block),
            }
        }
        self.finish()
    }

    fn module_block(&mut self, block: Block) -> Result<()> {
        let bytes = self.module.stream.bytes;
        let mut info = None;
        let mut reader = encoding::reader(bytes, block, BlockInfo::EMPTY);
        let mut record = Record::default();
        let mut version = 0;
        // The module's own scope is first, but is complete only at the end.
        self.module.scopes.push(Reader::new(bytes, block, BlockInfo::EMPTY).into_scope());
        while let Some(entry) = reader.next(&mut record)? {
            match entry {
                Entry::Abbrev => {}
                Entry::Record if record.code == module::VERSION && self.items == 0 => {
                    version = record.operand(0);
                    self.module.context.has_strtab = version == 2;
                }
                Entry::Record => self.record(block::MODULE, &mut record, 0, &reader)?,
                Entry::Block(block) if block.id == block::FUNCTION => self.bodies.push(block),
                Entry::Block(block) => {
                    self.module.blocks.push(block);
                    limits::TABLE_BLOCKS.check(self.module.blocks.len())?;
                    self.inner_block(block, &mut info)?;
                }
            }
        }
        self.module.scopes[0] = reader.into_scope();
        self.module.info = info.unwrap_or_default();
        match version {
            1 | 2 => Ok(()),
            0 => Err(self.module.refusal("it is from before LLVM 3.7, the oldest supported")),
            _ => Err(self.module.refusal(&format!("module version {version} is unknown"))),
        }
    }

    fn inner_block(&mut self, block: Block, info: &mut Option<BlockInfo>) -> Result<()> {
        match block.id {
            BLOCKINFO if info.is_none() && self.bodies.is_empty() => {
                *info = Some(BlockInfo::read(self.module.stream.bytes, block)?);
            }
            block::TYPES if self.module.count(Space::Type) > 0 => self.doubt_block(block),
            block::TYPES
            | block::ATTRIBUTE_LISTS
            | block::ATTRIBUTE_GROUPS
            | block::CONSTANTS
            | block::METADATA
            | block::METADATA_KINDS
            | block::BUNDLE_TAGS
            | block::SYNC_SCOPES => {
                self.table(block, info.as_ref().unwrap_or(BlockInfo::EMPTY))?;
            }
            block::VALUE_NAMES if !self.module.context.has_strtab => {
                self.table(block, info.as_ref().unwrap_or(BlockInfo::EMPTY))?;
            }
            // All of these are derived from the rest.
            block::VALUE_NAMES | block::USE_LISTS | block::SUMMARY | block::FULL_LTO_SUMMARY => {}
            _ => self.doubt_block(block),
        }
        Ok(())
    }

    fn table(&mut self, block: Block, info: &BlockInfo) -> Result<()> {
        let mut reader = encoding::reader(self.module.stream.bytes, block, info);
        let mut record = Record::default();
        let scope = self.module.scopes.len() as u16;
        // The names in this block are read back before it ends.
        let mut name = Vec::new();
        (self.constant_type, self.pending_name) = (None, None);
        while let Some(entry) = reader.next(&mut record)? {
            match entry {
                Entry::Abbrev => {}
                Entry::Block(inner) => self.doubt_block(inner),
                Entry::Record => {
                    match (block.id, record.code) {
                        (block::METADATA, metadata::NAME) => name = record.text(0).collect(),
                        (block::METADATA, metadata::STRINGS) => {
                            let abbrev = reader.abbrev_of(&record);
                            self.module.has_rigid_strings |= abbrev.is_none_or(|(_, abbrev)| !abbrev.fits_any_values());
                        }
                        (block::METADATA, metadata::NAMED_NODE) => {
                            self.module.metadata_names.push(std::mem::take(&mut name));
                        }
                        _ => {}
                    }
                    self.record(block.id, &mut record, scope, &reader)?;
                }
            }
        }
        if self.pending_name.is_some() {
            return Err(Error::malformed(format!(
                "damaged bitcode: {} ends in a name",
                codes::describe_block(block.id)
            )));
        }
        if !matches!(block.id, block::IDENTIFICATION | block::STRTAB) {
            self.module.scopes.push(reader.into_scope());
        }
        Ok(())
    }

    #[inline]
    fn record(&mut self, block_id: u32, record: &mut Record<'a>, scope: u16, reader: &Reader) -> Result<()> {
        let bit = reader.entry_start();
        let place = Place::Record { code: record.code as u8, scope, bit: bit as u32, end: reader.position() as u32 };
        let noted = match block_id {
            block::METADATA | block::METADATA_KINDS => self.metadata(record, place),
            block::CONSTANTS => self.constant(record, place),
            block::MODULE => self.module_record(record, place),
            block::TYPES => self.type_record(record, place),
            _ => self.other_record(block_id, record, place),
        };
        limits::ITEMS.check(self.items)?;
        limits::GLOBALS.check(self.module.globals.len())?;
        match noted {
            Ok(()) => Ok(()),
            Err(fault) => {
                let error = self.module.fault(fault, block_id, record.code, bit);
                Module::tolerate::<()>(Err(error), &mut self.module.doubt).map(drop)
            }
        }
    }

    fn module_record(&mut self, record: &mut Record, place: Place) -> Result<(), Fault> {
        match record.code {
            module::VARIABLE | module::FUNCTION | module::ALIAS_OLD | module::ALIAS | module::IFUNC => {
                if !self.module.constant_types.is_empty() {
                    return Err(Fault::UnknownCode);
                }
                let global = Global::read(record, &self.module.context)?;
                self.module.globals.push(global);
                return self.add(Space::Value, place);
            }
            module::COMDAT => self.add(Space::Comdat, place)?,
            module::SECTION_NAME => self.add(Space::Section, place)?,
            module::GC_NAME => self.add(Space::GcName, place)?,
            module::TRIPLE => self.module.triple = record.text(0).collect(),
            module::DATA_LAYOUT => self.module.data_layout = record.text(0).collect(),
            module::ASM => self.module.assembly = record.text(0).collect(),
            module::VERSION => return Err(Fault::UnknownCode),
            _ => {}
        }
        self.check(block::MODULE, record)
    }

    fn type_record(&mut self, record: &mut Record, place: Place) -> Result<(), Fault> {
        match record.code {
            types::COUNT => {}
            types::STRUCT_NAME => self.pending_name = Some(place),
            code => {
                let id = TypeId(self.module.count(Space::Type) as u32);
                if let Some(name) = self.pending_name.take() {
                    self.module.struct_names.push((id, name));
                }
                let code_of = |operand: u64| self.module.code(TypeId::from_operand(operand));
                let signature = match code {
                    types::FUNCTION | types::FUNCTION_OLD => {
                        Some(Signature::read(record, code_of).ok_or(Fault::Truncated)?)
                    }
                    _ => None,
                };
                if code == types::INTEGER && record.operand(0) == 32 {
                    self.int32 = Some(id);
                }
                self.module.context.signatures.push(signature);
                self.add(Space::Type, place)?;
            }
        }
        self.check(block::TYPES, record)
    }

    #[inline]
    fn constant(&mut self, record: &mut Record, place: Place) -> Result<(), Fault> {
        if record.code == constant::SET_TYPE {
            let id = TypeId::from_operand(*record.operands.first().ok_or(Fault::Truncated)?);
            self.constant_type = Some(id);
            return self.module.code(id).map(drop).ok_or(Fault::BadReference);
        }
        // A block starts at i32, which a module that never says so need not even list.
        let id = self.constant_type.or(self.int32).ok_or(Fault::UnknownOperands);
        self.module.constant_types.push(id.unwrap_or(TypeId(0)));
        self.module.first_operands.push(record.operand(0));
        self.add(Space::Value, place)?;
        id.and_then(|_| self.check(block::CONSTANTS, record))
    }

    #[inline]
    fn metadata(&mut self, record: &mut Record, place: Place) -> Result<(), Fault> {
        if self.pending_name.take().is_some() != (record.code == metadata::NAMED_NODE) {
            return Err(Fault::BadReference);
        }
        match record.code {
            metadata::VALUE if record.operands.len() == 2 => {
                self.module.metadata_values.resize(self.module.count(Space::Metadata), ValueId(u32::MAX));
                self.module.metadata_values.push(ValueId::from_operand(record.operands[1]));
                self.add(Space::Metadata, place)?;
            }
            code if schema::metadata::is_node(code) => self.add(Space::Metadata, place)?,
            metadata::STRINGS => {
                let bytes = self.module.stream.bytes;
                let blob = record.blob.ok_or(Fault::Truncated)?;
                let offset = blob.as_ptr().addr() - bytes.as_ptr().addr();
                for string in strings::read(record)? {
                    let (start, end) = ((offset + string.start) as u32, (offset + string.end) as u32);
                    self.add(Space::Metadata, Place::Text { start, end })?;
                }
            }
            metadata::NAME => self.pending_name = Some(place),
            metadata::NAMED_NODE => self.add(Space::NamedMetadata, place)?,
            metadata::KIND => {
                if PINNING_KINDS.iter().any(|kind| record.text(1).eq(kind.bytes())) {
                    self.module.context.pinning_kinds.insert(record.operand(0));
                }
                self.add_at(Space::MetadataKind, record.operands.first().copied(), place)?;
            }
            metadata::GLOBAL_ATTACHMENT => {
                let global = ValueId::from_operand(*record.operands.first().ok_or(Fault::Truncated)?);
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

    fn other_record(&mut self, block_id: u32, record: &Record<'a>, place: Place) -> Result<(), Fault> {
        match (block_id, record.code) {
            (block::VALUE_NAMES, value_name::VALUE) => self.name_global(record, 1)?,
            (block::VALUE_NAMES, value_name::FUNCTION) => self.name_global(record, 2)?,
            (block::ATTRIBUTE_LISTS, attribute::LIST | attribute::LIST_OLD) => self.add(Space::AttributeList, place)?,
            (block::ATTRIBUTE_GROUPS, attribute::GROUP) => {
                self.add_at(Space::AttributeGroup, record.operands.first().copied(), place)?;
            }
            (block::BUNDLE_TAGS, SOLE_RECORD) => self.add(Space::BundleTag, place)?,
            (block::STRTAB, SOLE_RECORD) => self.module.names = Cow::Borrowed(record.blob.ok_or(Fault::Truncated)?),
            (block::IDENTIFICATION, codes::identification::PRODUCER) => {
                self.module.producer = Some(text::printable(&record.text(0).collect::<Vec<_>>()));
            }
            (block::IDENTIFICATION, _) | (block::SYNC_SCOPES, SOLE_RECORD) => {}
            _ => return Err(Fault::UnknownCode),
        }
        Ok(())
    }

    fn name_global(&mut self, record: &Record, name_start: usize) -> Result<(), Fault> {
        let id = ValueId::from_operand(*record.operands.first().ok_or(Fault::Truncated)?);
        let global = self.module.globals.get_mut(id.index()).filter(|global| global.name.is_empty());
        let names = self.module.names.to_mut();
        let start = names.len() as u32;
        names.extend(record.text(name_start));
        global.ok_or(Fault::BadReference)?.name = start..names.len() as u32;
        Ok(())
    }

    /// Checks that the schema knows a record. Where it points is checked if it turns out to be needed.
    fn check(&self, block_id: u32, record: &mut Record) -> Result<(), Fault> {
        schema::walk(block_id, record, &self.module.context, &mut Watcher(|_| Ok(())))
    }

    #[inline]
    fn add(&mut self, space: Space, place: Place) -> Result<(), Fault> {
        // A body numbers its own items from the module's count, which must be final by then.
        if !self.bodies.is_empty() {
            return Err(Fault::UnknownCode);
        }
        self.items += 1;
        self.module.places[space].push(place);
        Ok(())
    }

    /// Adds an item that states its own ID.
    fn add_at(&mut self, space: Space, id: Option<u64>, place: Place) -> Result<(), Fault> {
        let id = id.and_then(|id| limits::EXPLICIT_IDS.check(id).ok()).ok_or(Fault::BadReference)?;
        let places = &mut self.module.places[space];
        places.resize(places.len().max(id + 1), Place::Absent);
        match std::mem::replace(&mut places[id], place) {
            Place::Absent => Ok(()),
            _ => Err(Fault::BadReference),
        }
    }

    fn doubt_block(&mut self, block: Block) {
        let error = self.module.unknown_block(block);
        self.module.doubt.get_or_insert(error);
    }

    /// Older writers give a global the type of its address, where later ones give that of its value.
    fn resolve_value_types(&mut self) -> Result<()> {
        let module = &mut self.module;
        for index in 0..module.globals.len() {
            let global = &module.globals[index];
            let is_pointer = module.code(global.value_type) == Some(types::POINTER);
            if is_pointer && global.may_state_pointer_type {
                let pointer = module.record(global.value_type).unwrap_or_default();
                let global = &mut module.globals[index];
                global.value_type = TypeId::from_operand(pointer.operand(0));
                global.address_space = pointer.operand(1) as u32;
            }
            let global = &module.globals[index];
            let signature = module.context.signatures.get(global.value_type.index());
            if signature.is_none_or(|signature| global.is_function() && signature.is_none()) {
                return Err(Error::malformed("damaged bitcode: a global has a type that it cannot have"));
            }
        }
        let function_type = |global: &Global| global.is_function().then_some(global.value_type);
        module.context.function_types = module.globals.iter().map(function_type).collect();
        Ok(())
    }

    fn finish(&mut self) -> Result<()> {
        self.resolve_value_types()?;
        let module = &mut self.module;
        let damaged = |what: &str| Err(Error::malformed(format!("damaged bitcode: {what}")));
        let defined = |global: &&mut Global| global.is_function() && global.is_definition;
        if module.globals.iter_mut().filter(defined).count() != self.bodies.len() {
            return damaged("the functions and their bodies differ in number");
        }
        for (function, &body) in module.globals.iter_mut().filter(defined).zip(&self.bodies) {
            function.body = Some(body);
        }
        let (values, comdats) = (module.count(Space::Value), module.count(Space::Comdat));
        let mut name_bytes = 0u64;
        for global in &module.globals {
            name_bytes += global.name.len() as u64;
            if global.name.end as usize > module.names.len()
                || name_bytes > (module.names.len() as u64) * limits::EXPANSION as u64
            {
                return damaged("names do not fit the string table, which may be missing or cut short");
            }
            if global.target.is_some_and(|id| id.index() >= values)
                || global.comdat.is_some_and(|id| id as usize >= comdats)
            {
                return damaged("a global refers to something that does not exist");
            }
        }
        let debug_intrinsics = module.select(|id, global| {
            let signature = module.context.signatures[global.value_type.index()].as_ref();
            module.name(id).starts_with(b"llvm.dbg.") && signature.is_some_and(|signature| !signature.returns_value)
        });
        module.context.debug_intrinsics = debug_intrinsics.iter().map(|id| id.0).collect();
        module.attachments.sort_by_key(|&(global, _)| global);
        let is_summary = |inner: &&Block| matches!(inner.id, block::SUMMARY | block::FULL_LTO_SUMMARY);
        match module.blocks.iter().filter(is_summary).collect::<Vec<_>>()[..] {
            [] => {}
            [&summary] => {
                let examined = module.examine_summary(summary);
                module.summary = Module::tolerate(examined, &mut module.doubt)?.unwrap_or_default();
            }
            [_, &second, ..] => self.doubt_block(second),
        }
        Ok(())
    }
}

//! Questions about what a module's records say. A record of an unexpected shape answers `None`.

use std::borrow::Cow;

use foldhash::HashMap;

use super::body::BodyVisitor;
use super::codes::{block, constant, instruction, metadata, module, types};
use super::schema::{self, Fault, Visitor, Watcher};
use super::{Item, MetadataId, Module, Place, Reference, Role, Space, TypeId, ValueId};
use crate::bitstream::{Abbrev, Record};
use crate::error::Result;

impl<'a> Module<'a> {
    pub fn body_size(&self, global: ValueId) -> usize {
        self.global(global).body.map_or(0, |body| body.size())
    }

    pub fn named_metadata(&self) -> impl Iterator<Item = (Item, &[u8])> {
        let names = self.metadata_names.iter().take(self.count(Space::NamedMetadata));
        names.enumerate().map(|(index, name)| (Space::NamedMetadata.item(index), name.as_slice()))
    }

    pub fn find_named(&self, name: &str) -> Option<Item> {
        self.named_metadata().find(|(_, found)| *found == name.as_bytes()).map(|(named, _)| named)
    }

    /// The ID that this module gives a kind of attachment.
    pub fn metadata_kind(&self, name: &str) -> Option<u64> {
        let mut kinds = (0..self.count(Space::MetadataKind)).filter_map(|id| self.record(Space::MetadataKind.item(id)));
        kinds.find(|kind| kind.text(1).eq(name.bytes())).map(|kind| kind.operand(0))
    }

    /// The nodes under a name. Empty if there is no such name.
    pub fn named_nodes(&self, name: &str) -> Vec<MetadataId> {
        self.find_named(name).map(|named| self.rows(named)).unwrap_or_default()
    }

    pub fn rows(&self, named: Item) -> Vec<MetadataId> {
        self.references_in(named, Space::Metadata).map(MetadataId).collect()
    }

    /// The operands of a tuple. Empty for null, and for anything that is no tuple.
    pub fn tuple(&self, node: impl Into<Option<MetadataId>>) -> Vec<Option<MetadataId>> {
        let node =
            node.into().filter(|&node| matches!(self.code(node), Some(metadata::NODE | metadata::DISTINCT_NODE)));
        let record = node.and_then(|node| self.record(node)).unwrap_or_default();
        record.operands.into_iter().map(MetadataId::from_slot).collect()
    }

    pub fn string(&self, node: MetadataId) -> Option<Cow<'a, [u8]>> {
        match *self.places.get(node)? {
            Place::Text { start, end } => Some(Cow::Borrowed(&self.stream.bytes[start as usize..end as usize])),
            _ => self.record_with_code(node, metadata::STRING).map(|record| record.text(0).collect()),
        }
    }

    /// The global or constant that a piece of metadata stands for.
    pub fn metadata_value(&self, node: MetadataId) -> Option<ValueId> {
        self.metadata_values.get(node.index()).copied().filter(|value| value.index() < self.count(Space::Value))
    }

    pub fn metadata_integer(&self, node: MetadataId) -> Option<u64> {
        self.integer(self.metadata_value(node)?)
    }

    /// The global that a piece of metadata names, perhaps through casts.
    pub fn metadata_global(&self, node: MetadataId) -> Option<ValueId> {
        self.behind_casts(self.metadata_value(node)?)
    }

    /// The global that a value is, or is a cast of.
    fn behind_casts(&self, mut value: ValueId) -> Option<ValueId> {
        // A cast of the address space and one of the type are the most that folding leaves.
        for _ in 0..3 {
            if self.constant_code(value) == Some(constant::CAST) {
                value = *self.constant_operands(value).first()?;
            }
        }
        self.is_global(value).then_some(value)
    }

    /// An integer constant's value, sign-extended.
    pub fn integer(&self, value: ValueId) -> Option<u64> {
        decode_integer(self.constant_code(value)?, self.first_operands[value.index() - self.global_count()])
    }

    /// `None` for a global.
    pub fn constant_code(&self, value: ValueId) -> Option<u32> {
        self.code(value).filter(|_| !self.is_global(value))
    }

    /// `None` for a global.
    pub fn constant_type(&self, value: ValueId) -> Option<TypeId> {
        self.constant_types.get(value.index().checked_sub(self.global_count())?).copied()
    }

    /// The values that a constant is made of. Empty for a global.
    pub fn constant_operands(&self, value: ValueId) -> Vec<ValueId> {
        let is_compound = self.constant_code(value).is_some_and(|code| !schema::is_leaf_constant(code));
        if is_compound { self.references_in(value.into(), Space::Value).map(ValueId).collect() } else { Vec::new() }
    }

    /// The types that a type is made of.
    pub fn type_parts(&self, id: TypeId) -> impl Iterator<Item = TypeId> + use<> {
        self.references_in(id.into(), Space::Type).map(TypeId)
    }

    /// The types of globals' addresses and of constants, where the type table lists them.
    pub fn value_types(&self, values: &[ValueId]) -> Vec<Option<TypeId>> {
        // By what it points to, if it says, and its address space.
        let mut pointers: HashMap<(Option<u64>, u64), TypeId> = HashMap::default();
        if values.iter().any(|&value| self.is_global(value)) {
            for id in (0..self.count(Space::Type) as u32).map(TypeId) {
                if let Some(pointer) = self.record_with_code(id, types::POINTER) {
                    pointers.insert((Some(pointer.operand(0)), pointer.operand(1)), id);
                } else if let Some(pointer) = self.record_with_code(id, types::OPAQUE_POINTER) {
                    pointers.insert((None, pointer.operand(0)), id);
                }
            }
        }
        let type_of = |&value: &ValueId| {
            let Some(global) = self.globals.get(value.index()) else { return self.constant_type(value) };
            if self.code(value) == Some(module::ALIAS_OLD) {
                return Some(global.value_type);
            }
            let pointer_to = |pointee: Option<u64>| pointers.get(&(pointee, global.address_space.into())).copied();
            pointer_to(None).or_else(|| pointer_to(Some(global.value_type.0.into())))
        };
        values.iter().map(type_of).collect()
    }

    /// Every struct that has a name, with it.
    pub fn struct_names(&self) -> impl Iterator<Item = (TypeId, Vec<u8>)> {
        let structs = self
            .struct_names
            .iter()
            .filter(|(id, _)| matches!(self.code(*id), Some(types::NAMED_STRUCT | types::OPAQUE)));
        structs.map(|&(id, place)| {
            let mut record = Record::default();
            self.read(place, &mut record);
            (id, record.text(0).collect())
        })
    }

    pub fn comdat_name(&self, comdat: Item) -> Vec<u8> {
        let record = self.record(comdat).unwrap_or_default();
        if !self.context.has_strtab {
            // The name follows the kind and its own length.
            return record.text(2).collect();
        }
        let from_offset = self.names.iter().skip(record.operand(0) as usize);
        from_offset.take(record.operand(1) as usize).copied().collect()
    }

    /// Shows `see` each piece of inline assembly that the module or one of `functions` holds.
    pub fn inline_assembly(&self, functions: &[ValueId], mut see: impl FnMut(&[u8])) -> Result<()> {
        let is_assembly = |code: u32| {
            matches!(
                code,
                constant::INLINE_ASM | constant::INLINE_ASM_OLD | constant::INLINE_ASM_OLD2 | constant::INLINE_ASM_OLD3
            )
        };
        let mut see_text = |record: &Record| {
            // The text follows its type, if that is stated, its flags and its length.
            let length_at = if record.code == constant::INLINE_ASM { 2 } else { 1 };
            see(&record.text(length_at + 1).take(record.operand(length_at) as usize).collect::<Vec<u8>>());
        };
        let constants = (self.global_count() as u32..self.count(Space::Value) as u32).map(ValueId);
        for constant in constants.filter(|&constant| self.code(constant).is_some_and(is_assembly)) {
            see_text(&self.record(constant).unwrap_or_default());
        }
        functions.iter().try_for_each(|&function| {
            self.observe(function, |seen| match seen {
                Seen::Record(block::CONSTANTS, record) if is_assembly(record.code) => see_text(record),
                _ => {}
            })
        })
    }

    /// The nodes attached to a variable or a declaration.
    pub fn attached_nodes(&self, global: ValueId) -> Vec<MetadataId> {
        let mut record = Record::default();
        let mut nodes = Vec::new();
        for &place in self.attachment_places(global) {
            self.read(place, &mut record);
            nodes.extend(self.walk_for(block::METADATA, &mut record, Space::Metadata).map(MetadataId));
        }
        nodes
    }

    /// The functions that have the string attribute `key`.
    pub fn functions_with_attribute(&self, key: &str) -> Vec<ValueId> {
        let marks = |index: usize| {
            let group = self.record(Space::AttributeGroup.item(index));
            group.is_some_and(|mut group| schema::attributes::marks_function(&mut group.operands, key))
        };
        let groups: Vec<bool> = (0..self.count(Space::AttributeGroup)).map(marks).collect();
        if !groups.contains(&true) {
            return Vec::new();
        }
        let has_group =
            |list: Item| self.references_in(list, Space::AttributeGroup).any(|group| groups[group as usize]);
        let lists: Vec<bool> =
            (0..self.count(Space::AttributeList)).map(|index| has_group(Space::AttributeList.item(index))).collect();
        self.select(|_, global| {
            global.is_function() && global.attributes.is_some_and(|list| lists.get(list as usize) == Some(&true))
        })
    }

    pub fn parameter_count(&self, function: ValueId) -> usize {
        self.first_local_constant(function) as usize - self.count(Space::Value)
    }

    /// Whether a function starts with `ret void`, not counting calls of the functions that `ignores`.
    pub fn returns_at_once(&self, function: ValueId, ignores: impl Fn(ValueId) -> bool) -> bool {
        let mut callee = None;
        let mut verdict = None;
        let visited = self.observe(function, |seen| match seen {
            Seen::Reference(Reference { role: Role::Call, index, .. }) => callee = Some(ValueId(index)),
            Seen::Record(block::FUNCTION, record) => match record.code {
                instruction::DECLARE_BLOCKS | instruction::DEBUG_LOC | instruction::DEBUG_LOC_AGAIN => {}
                instruction::DEBUG_VALUE..=instruction::DEBUG_DECLARE_VALUE => {}
                instruction::CALL if callee.is_some_and(|callee| self.is_global(callee) && ignores(callee)) => {}
                code => drop(verdict.get_or_insert(code == instruction::RETURN && record.operands.is_empty())),
            },
            _ => {}
        });
        visited.is_ok() && verdict == Some(true)
    }

    /// The types that a body casts to, loads or merges: some of those that its instructions certainly have.
    pub fn stated_result_types(&self, function: ValueId) -> Result<Vec<TypeId>> {
        let (mut last_type, mut found) = (None, Vec::new());
        self.observe(function, |seen| match seen {
            Seen::Reference(Reference { space: Space::Type, index, .. }) => last_type = Some(TypeId(index)),
            Seen::Record(
                block::FUNCTION,
                Record { code: instruction::CAST | instruction::LOAD | instruction::PHI, .. },
            ) => {
                found.extend(last_type.take());
            }
            Seen::Record(..) => last_type = None,
            _ => {}
        })?;
        Ok(found)
    }

    /// The first field of each constant of a struct type that a body uses, where that field is an integer.
    pub fn first_fields(&self, function: ValueId, struct_type: TypeId) -> Result<Vec<u64>> {
        let mut aggregates = Vec::new();
        let mut local_integers = Vec::new();
        let mut current_type = None;
        self.observe(function, |seen| match seen {
            Seen::Reference(Reference { space: Space::Value, role: Role::Use, index })
                if self.constant_type(ValueId(index)) == Some(struct_type) =>
            {
                aggregates.extend(self.constant_operands(ValueId(index)).first());
            }
            Seen::Record(block::CONSTANTS, record) if record.code == constant::SET_TYPE => {
                current_type = Some(TypeId::from_operand(record.operand(0)));
            }
            Seen::Record(block::CONSTANTS, record) => {
                local_integers.push(decode_integer(record.code, record.operand(0)));
                if record.code == constant::AGGREGATE && current_type == Some(struct_type) {
                    aggregates.push(ValueId::from_operand(record.operand(0)));
                }
            }
            _ => {}
        })?;
        let integer = |field: ValueId| match field.0.checked_sub(self.first_local_constant(function)) {
            Some(local) => *local_integers.get(local as usize)?,
            None => self.integer(field),
        };
        Ok(aggregates.into_iter().filter_map(integer).collect())
    }

    pub(super) fn attachment_places(&self, global: ValueId) -> impl Iterator<Item = &Place> {
        let first = self.attachments.partition_point(|&(owner, _)| owner < global);
        self.attachments[first..].iter().take_while(move |(owner, _)| *owner == global).map(|(_, place)| place)
    }

    fn record_with_code(&self, item: impl Into<Item> + Copy, code: u32) -> Option<Record<'a>> {
        if self.code(item) == Some(code) { self.record(item) } else { None }
    }

    /// The items of one space that an item's record refers to.
    fn references_in(&self, item: Item, space: Space) -> std::vec::IntoIter<u32> {
        let record = self.record(item);
        record.map(|mut record| self.walk_for(self.block_of(item), &mut record, space)).unwrap_or_default()
    }

    fn walk_for(&self, block_id: u32, record: &mut Record, space: Space) -> std::vec::IntoIter<u32> {
        let mut found = Vec::new();
        let mut watcher = Watcher(|reference: Reference| {
            if reference.space == space && (reference.index as usize) < self.count(space) {
                found.push(reference.index);
            }
            Ok(())
        });
        // Marking reports the fault, if the record matters.
        let _ = schema::walk(block_id, record, &self.context, &mut watcher);
        found.into_iter()
    }

    fn observe(&self, function: ValueId, mut see: impl FnMut(Seen)) -> Result<()> {
        let Some(body) = self.body(function) else { return Ok(()) };
        self.visit_body(body, &mut Record::default(), &mut Observer(&mut see))
    }
}

/// The operand of an integer constant: its magnitude, with the sign in the lowest bit.
pub(crate) fn encode_integer(value: u64) -> u64 {
    if value as i64 >= 0 { value << 1 } else { value.wrapping_neg() << 1 | 1 }
}

fn decode_integer(code: u32, operand: u64) -> Option<u64> {
    match (code, operand) {
        (constant::NULL, _) => Some(0),
        (constant::INTEGER, 1) => Some(1 << 63),
        (constant::INTEGER, encoded) if encoded & 1 == 1 => Some((encoded >> 1).wrapping_neg()),
        (constant::INTEGER, encoded) => Some(encoded >> 1),
        _ => None,
    }
}

enum Seen<'r> {
    Reference(Reference),
    Record(u32, &'r Record<'r>),
}

struct Observer<'f>(&'f mut dyn FnMut(Seen));

impl Visitor for Observer<'_> {
    fn visit(&mut self, reference: Reference) -> Result<u32, Fault> {
        (self.0)(Seen::Reference(reference));
        Ok(reference.index)
    }
}

impl BodyVisitor for Observer<'_> {
    fn record(&mut self, block_id: u32, record: &Record, _: Option<(u32, &Abbrev)>) {
        (self.0)(Seen::Record(block_id, record));
    }
}

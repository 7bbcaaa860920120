//! Questions about constants and types.

use foldhash::{HashMap, HashSet};

use crate::base::error::Result;
use crate::bitstream::Record;
use crate::module::Module;
use crate::schema::codes::{module, types};
use crate::schema::types::{OPAQUE_POINTER_ADDRESS_SPACE, POINTEE, POINTER_ADDRESS_SPACE};
use crate::schema::{Space, TypeId, ValueId, constants};

impl Module<'_> {
    /// An integer constant's value, sign-extended.
    pub fn integer(&self, value: ValueId) -> Option<u64> {
        constants::integer(self.constant_code(value)?, self.key_operand(value))
    }

    /// See [`constants::key_operand`].
    pub(super) fn key_operand(&self, constant: ValueId) -> u64 {
        let kept = self.key_operands[constant.index() - self.global_count()];
        if kept < u32::MAX {
            return kept.into();
        }
        let mut record = Record::default();
        self.read(self.places[Space::Value][constant.index()], &mut record);
        constants::key_operand(&record)
    }

    /// `None` for a global.
    pub fn constant_code(&self, value: ValueId) -> Option<u32> {
        self.code(value).filter(|_| !self.is_global(value))
    }

    /// `None` for a global.
    pub fn constant_type(&self, value: ValueId) -> Option<TypeId> {
        self.constant_types.get(value.index().checked_sub(self.global_count())?).copied()
    }

    /// The type of a constant, or of what a global points to.
    pub fn content_type(&self, value: ValueId) -> TypeId {
        self.constant_type(value).unwrap_or_else(|| self.global(value).value_type)
    }

    /// The values that a constant is made of. Empty for a global.
    pub fn constant_operands(&self, value: ValueId) -> Result<Vec<ValueId>> {
        if self.constant_code(value).is_none_or(constants::is_leaf) {
            return Ok(Vec::new());
        }
        Ok(self.references_in(value.into(), Space::Value)?.into_iter().map(ValueId).collect())
    }

    /// The types that a type is made of.
    pub fn type_parts(&self, id: TypeId) -> Result<Vec<TypeId>> {
        Ok(self.references_in(id.into(), Space::Type)?.into_iter().map(TypeId).collect())
    }

    /// These types, and all that they are made of at any depth.
    pub fn types_within(&self, mut pending: Vec<TypeId>) -> Result<HashSet<TypeId>> {
        let mut found = HashSet::default();
        while let Some(id) = pending.pop() {
            if found.insert(id) {
                pending.extend(self.type_parts(id)?);
            }
        }
        Ok(found)
    }

    /// The types of globals' addresses and of constants, where the type table lists them.
    pub fn value_types(&self, values: &[ValueId]) -> Result<Vec<Option<TypeId>>> {
        let has_globals = values.iter().any(|&value| self.is_global(value));
        let pointers = if has_globals { self.pointer_types()? } else { HashMap::default() };
        let type_of = |&value: &ValueId| {
            let Some(global) = self.globals.get(value.index()) else { return self.constant_type(value) };
            if self.code(value) == Some(module::ALIAS_OLD) {
                return Some(global.value_type);
            }
            let address_space = global.address_space.into();
            let pointer_to = |pointee: Option<TypeId>| pointers.get(&Pointer { pointee, address_space }).copied();
            pointer_to(None).or_else(|| pointer_to(Some(global.value_type)))
        };
        Ok(values.iter().map(type_of).collect())
    }

    fn pointer_types(&self) -> Result<HashMap<Pointer, TypeId>> {
        let mut pointers = HashMap::default();
        for id in self.types().filter(|&id| matches!(self.code(id), Some(types::POINTER | types::OPAQUE_POINTER))) {
            let record = self.record(id)?;
            let pointer = match record.code {
                types::POINTER => Pointer {
                    pointee: Some(TypeId::from_operand(record.operand(POINTEE))),
                    address_space: record.operand(POINTER_ADDRESS_SPACE),
                },
                _ => Pointer { pointee: None, address_space: record.operand(OPAQUE_POINTER_ADDRESS_SPACE) },
            };
            pointers.insert(pointer, id);
        }
        Ok(pointers)
    }

    /// Every struct that has a name, with it.
    pub fn struct_names(&self) -> HashMap<TypeId, Vec<u8>> {
        let (mut names, mut record) = (HashMap::default(), Record::default());
        for &(id, place) in &self.struct_names {
            if matches!(self.code(id), Some(types::NAMED_STRUCT | types::OPAQUE)) {
                self.read(place, &mut record);
                names.insert(id, record.text(0).collect());
            }
        }
        names
    }
}

#[derive(PartialEq, Eq, Hash)]
struct Pointer {
    /// `None` if it is opaque.
    pointee: Option<TypeId>,
    address_space: u64,
}

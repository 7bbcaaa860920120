//! The edits to the records of globals and comdats.

use super::Draft;
use crate::bitstream::Record;
use crate::schema::codes::types;
use crate::schema::globals::{self, ADDRESS_SPACE_SHIFT, COMDAT_ID, EXPLICIT_TYPE, INITIALIZER, IS_CONSTANT, Slot};
use crate::schema::{Item, TypeId, ValueId};

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct GlobalEdit {
    pub becomes_internal: bool,
    pub leaves_comdat: bool,
    /// Whether it goes although it is live, because all that used it is stripped.
    pub is_dropped: bool,
}

/// A part of the string table.
#[derive(Clone, Copy)]
pub(super) struct Run {
    offset: u32,
    size: u32,
}

impl Draft<'_> {
    pub fn global(&self, id: ValueId) -> &GlobalEdit {
        &self.globals[id.index()]
    }

    pub fn global_mut(&mut self, id: ValueId) -> &mut GlobalEdit {
        &mut self.globals[id.index()]
    }

    /// Whether any live global is dropped.
    pub fn drops_globals(&self) -> bool {
        self.globals.iter().any(|edit| edit.is_dropped)
    }

    /// Gives a global another name, or with an empty one none.
    pub fn rename(&mut self, global: ValueId, name: &[u8]) {
        if name != self.module.name(global) {
            let offset = self.module.names.len() + self.new_names.len();
            self.renamed.resize(self.globals.len(), None);
            self.renamed[global.index()] = Some(Run { offset: offset as u32, size: name.len() as u32 });
            self.new_names.extend(name);
            self.changes_object_code = true;
        }
    }

    /// Gives a variable another type and initializer.
    pub fn reinitialize(&mut self, variable: ValueId, value_type: TypeId, initializer: ValueId) {
        let address_space = u64::from(self.module.global(variable).address_space);
        if !self.module.context.has_strtab {
            // Writers list the type of a global's address, and some readers may look for it.
            self.add_type(types::POINTER, vec![value_type.0.into(), address_space]);
        }
        let mut record = Record::new(self.code(variable.into()).unwrap_or_default(), self.operands(variable));
        for (slot, operand) in self.slots(&mut record) {
            match slot {
                Slot::Type => *operand = value_type.0.into(),
                Slot::VariableFlags => {
                    *operand = *operand & IS_CONSTANT | EXPLICIT_TYPE | address_space << ADDRESS_SPACE_SHIFT;
                }
                INITIALIZER => *operand = u64::from(initializer.0) + 1,
                _ => {}
            }
        }
        self.replace(variable, record.operands);
    }

    /// Tells linkers to keep every copy of a comdat.
    pub fn stop_deduplicating(&mut self, comdat: Item) {
        self.set_operand(comdat, globals::name_operands(&self.module.context), globals::NO_DEDUPLICATE);
    }

    pub(in crate::module) fn new_name(&self, global: ValueId) -> Option<&[u8]> {
        let Run { offset, size } = (*self.renamed.get(global.index())?)?;
        self.string(offset.into(), size.into())
    }

    /// A run of the string table, or of the new names after it.
    pub(in crate::module) fn string(&self, offset: u64, size: u64) -> Option<&[u8]> {
        let (offset, size) = (usize::try_from(offset).ok()?, usize::try_from(size).ok()?);
        match offset.checked_sub(self.module.names.len()) {
            Some(new_offset) => self.new_names.get(new_offset..)?.get(..size),
            None => self.module.names[offset..].get(..size),
        }
    }

    #[inline]
    pub(super) fn edit_global(&self, global: ValueId, record: &mut Record) {
        if let Some(&Some(Run { offset, size })) = self.renamed.get(global.index())
            && self.module.context.has_strtab
        {
            record.operands[globals::NAME_OFFSET] = offset.into();
            record.operands[globals::NAME_SIZE] = size.into();
        }
        let edit = self.global(global);
        if *edit == GlobalEdit::default() {
            return;
        }
        for (slot, operand) in self.slots(record) {
            match slot {
                Slot::Linkage if edit.becomes_internal => *operand = globals::linkage::INTERNAL,
                Slot::Visibility | Slot::DllStorage if edit.becomes_internal => *operand = 0,
                COMDAT_ID if edit.leaves_comdat => *operand = 0,
                _ => {}
            }
        }
    }

    fn slots<'r>(&self, global: &'r mut Record) -> impl Iterator<Item = (Slot, &'r mut u64)> + use<'r> {
        let operands = global.operands.iter_mut().skip(globals::name_operands(&self.module.context));
        globals::layout(global.code).iter().copied().zip(operands)
    }
}

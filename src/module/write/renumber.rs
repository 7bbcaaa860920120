//! The visitor that answers each reference with its target's new number.

use super::strings::StringTable;
use crate::base::limits;
use crate::module::Plan;
use crate::schema::{Fault, GONE, PerSpace, Reference, Role, Space, Visitor};

pub(super) struct Renumber<'p> {
    plan: &'p Plan<'p>,
    /// In a body, the IDs past the module's are the body's own. Outside, they are the draft's additions.
    first_local: PerSpace<u32>,
    /// Set whenever a stand-in takes the place of a value that is gone.
    pub used_stand_in: bool,
    strings: StringTable,
}

impl<'p> Renumber<'p> {
    pub fn for_module(plan: &'p Plan<'p>) -> Self {
        let first_local = PerSpace::new(|space| plan.draft.count(space) as u32);
        Self { plan, first_local, used_stand_in: false, strings: StringTable::default() }
    }

    /// From here on, the IDs past the module's are a body's or the summary's own.
    pub fn leave_additions_behind(&mut self) {
        self.first_local = PerSpace::new(|space| self.plan.draft.module.count(space) as u32);
    }

    pub fn strings(&self) -> &[u8] {
        &self.strings.text
    }

    pub fn into_strings(self) -> Vec<u8> {
        self.strings.text
    }

    #[cold]
    fn gone(&mut self, reference: Reference) -> Result<u32, Fault> {
        match reference.role {
            Role::Listed | Role::Optional => Ok(GONE),
            Role::Described => {
                self.used_stand_in = true;
                let stand_in = self.plan.stand_ins.get(&reference.index).ok_or(Fault::BadReference)?;
                Ok(self.plan.new_id((*stand_in).into()))
            }
            _ => Err(Fault::BadReference),
        }
    }
}

impl Visitor for Renumber<'_> {
    #[inline(always)]
    fn visit(&mut self, reference: Reference) -> Result<u32, Fault> {
        let Reference { space, index, .. } = reference;
        // Kinds are matched by name when they are read, but DXIL readers may know the usual numbers.
        if space == Space::MetadataKind {
            return Ok(index);
        }
        if self.plan.nulls(reference) {
            return Ok(GONE);
        }
        match self.plan.numbers[space].map(index, self.first_local[space]) {
            GONE => self.gone(reference),
            new => Ok(new),
        }
    }

    #[inline(always)]
    fn value_shift(&self) -> u32 {
        self.plan.numbers[Space::Value].local_shift()
    }

    fn string(&mut self, offset: u64, size: u64) -> Result<u64, Fault> {
        if size == 0 {
            return Ok(0);
        }
        let draft = &self.plan.draft;
        let is_in_proportion =
            self.strings.text.len() / limits::EXPANSION <= draft.module.names.len() + draft.new_names.len();
        let text = draft.string(offset, size).filter(|_| is_in_proportion).ok_or(Fault::BadReference)?;
        Ok(self.strings.add(offset, text))
    }
}

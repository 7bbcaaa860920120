//! What the scan can check and work out only once it has seen everything.

use foldhash::HashMap;

use super::Scan;
use crate::base::error::Result;
use crate::base::limits;
use crate::bitstream::{Block, Record};
use crate::module::faults::damaged;
use crate::module::uses::UsesCache;
use crate::module::{Global, GlobalKind, Marks, Module};
use crate::schema::codes::{block, constant, types};
use crate::schema::types::{POINTEE, POINTER_ADDRESS_SPACE};
use crate::schema::{MaybeId, Reference, Role, Space, TypeId, ValueId};

impl Scan<'_> {
    pub(super) fn finish(&mut self) -> Result<()> {
        let module = &mut self.module;
        module.attachments.sort_by_key(|&(global, _)| global);
        module.resolve_value_types()?;
        module.assign_bodies()?;
        module.check_globals()?;
        module.find_debug_intrinsics();
        module.group_comdats()?;
        self.examine_summary()
    }

    fn examine_summary(&mut self) -> Result<()> {
        let is_summary = |inner: &Block| matches!(inner.id, block::SUMMARY | block::FULL_LTO_SUMMARY);
        let summaries: Vec<Block> = self.module.blocks.iter().copied().filter(is_summary).collect();
        match summaries[..] {
            [] => {}
            [summary] => match self.module.examine_summary(summary) {
                Ok(examined) => self.module.summary = examined,
                Err(error) => self.go_on_if_unknown(error)?,
            },
            [_, second, ..] => self.note_unknown_block(second),
        }
        Ok(())
    }
}

impl Module<'_> {
    /// Older writers give a global the type of its address, where later ones give that of its value.
    fn resolve_value_types(&mut self) -> Result<()> {
        for index in 0..self.globals.len() {
            let Global { value_type, marks, .. } = self.globals[index];
            if marks.contains(Marks::MAY_STATE_POINTER_TYPE) && self.code(value_type) == Some(types::POINTER) {
                let pointer = self.record(value_type)?;
                self.globals[index].value_type = TypeId::from_operand(pointer.operand(POINTEE));
                self.globals[index].address_space = pointer.operand(POINTER_ADDRESS_SPACE) as u32;
            }
            let global = &self.globals[index];
            let signature = self.context.signatures.get(global.value_type.index());
            if signature.is_none_or(|signature| global.is_function() && signature.is_none()) {
                return Err(damaged("a global has a type that it cannot have"));
            }
        }
        if !self.context.has_strtab {
            let function_type = |global: &Global| global.is_function().then_some(global.value_type);
            self.context.function_types = self.globals.iter().map(function_type).collect();
        }
        Ok(())
    }

    fn assign_bodies(&mut self) -> Result<()> {
        if self.globals.iter().filter(|global| global.has_body()).count() != self.bodies.len() {
            return Err(damaged("the functions and their bodies differ in number"));
        }
        for (function, index) in self.globals.iter_mut().filter(|global| global.has_body()).zip(0..) {
            function.contents = MaybeId::some(index);
        }
        self.uses = UsesCache::new(&self.bodies);
        Ok(())
    }

    fn check_globals(&self) -> Result<()> {
        let (values, comdats) = (self.count(Space::Value), self.count(Space::Comdat));
        let mut room_for_names = self.names.len() as i64 * limits::EXPANSION as i64;
        for global in &self.globals {
            room_for_names -= global.name.len() as i64;
            if global.name.end as usize > self.names.len() || room_for_names < 0 {
                return Err(damaged("names do not fit the string table, which may be missing or cut short"));
            }
            let lacks_target = global.target().is_some_and(|target| target.index() >= values);
            let lacks_comdat = global.comdat.get().is_some_and(|comdat| comdat as usize >= comdats);
            if lacks_target || lacks_comdat {
                return Err(damaged("a global refers to something that does not exist"));
            }
        }
        Ok(())
    }

    /// Only a bare declaration is one, so that nothing else dies when it is stripped.
    fn find_debug_intrinsics(&mut self) {
        let found = self.select(|id, global| {
            let signature = self.context.signatures[global.value_type.index()].as_ref();
            self.name(id).starts_with(b"llvm.dbg.")
                && signature.is_some_and(|signature| !signature.returns_value)
                && !global.is_definition
                && self.keeps_nothing_alive(id)
        });
        self.context.debug_intrinsics = found.iter().map(|id| id.0).collect();
    }

    fn keeps_nothing_alive(&self, declaration: ValueId) -> bool {
        let mut keeps_any = false;
        let walked =
            self.references(declaration.into(), &mut Record::default(), |Reference { space, role, .. }| {
                keeps_any |= matches!(space, Space::Value | Space::Comdat) || role == Role::Pinned;
            });
        walked.is_ok() && !keeps_any
    }

    /// An alias is in the comdat of the object behind it.
    fn group_comdats(&mut self) -> Result<()> {
        if self.count(Space::Comdat) == 0 {
            return Ok(());
        }
        let mut resolved = HashMap::default();
        for alias in self.select(|_, global| global.kind == GlobalKind::Alias) {
            self.globals[alias.index()].comdat = self.comdat_behind(alias, &mut resolved)?;
        }
        let mut members = vec![Vec::new(); self.count(Space::Comdat)];
        for (id, global) in self.globals() {
            if let Some(comdat) = global.comdat.get() {
                members[comdat as usize].push(id);
            }
        }
        self.comdat_members = members;
        Ok(())
    }

    /// `resolved` has what each value on a path has led to, so that no chain is walked twice and no cycle for ever.
    fn comdat_behind(&self, alias: ValueId, resolved: &mut HashMap<ValueId, MaybeId>) -> Result<MaybeId> {
        let (mut path, mut next) = (Vec::new(), Some(alias));
        let comdat = loop {
            let Some(value) = next else { break MaybeId::default() };
            if let Some(&known) = resolved.get(&value) {
                break known;
            }
            next = match self.globals.get(value.index()) {
                Some(alias) if alias.kind == GlobalKind::Alias => alias.target(),
                Some(object) => break object.comdat,
                None => self.base_operand(value)?,
            };
            resolved.insert(value, MaybeId::default());
            path.push(value);
        };
        resolved.extend(path.into_iter().map(|value| (value, comdat)));
        Ok(comdat)
    }

    /// The operand that a constant expression is an address within.
    fn base_operand(&self, expression: ValueId) -> Result<Option<ValueId>> {
        let mut operands = self.constant_operands(expression)?;
        if self.constant_code(expression) == Some(constant::BINOP) {
            operands.retain(|&operand| self.integer(operand).is_none());
            return Ok((operands.len() == 1).then(|| operands[0]));
        }
        Ok(operands.first().copied())
    }
}

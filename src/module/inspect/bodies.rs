//! Questions that take going through a function's body.

use crate::base::error::Result;
use crate::bitstream::{Abbrev, Record};
use crate::module::Module;
use crate::module::body::BodyVisitor;
use crate::schema::codes::{block, constant, instruction};
use crate::schema::instructions::is_debug_record;
use crate::schema::{Fault, Reference, Role, Space, TypeId, ValueId, Visitor, constants};

impl Module<'_> {
    pub fn body_size(&self, global: ValueId) -> usize {
        self.body(global).map_or(0, |body| body.block.size())
    }

    /// Shows `see` each piece of inline assembly that the module or one of `functions` holds.
    pub fn inline_assembly(&self, functions: &[ValueId], mut see: impl FnMut(&[u8])) -> Result<()> {
        for constant in self.constants().filter(|&constant| self.code(constant).is_some_and(constants::is_assembly)) {
            see(&constants::assembly_text(&self.record(constant)?));
        }
        for &function in functions {
            self.observe(function, |seen| match seen {
                Seen::Record(block::CONSTANTS, record) if constants::is_assembly(record.code) => {
                    see(&constants::assembly_text(record));
                }
                _ => {}
            })?;
        }
        Ok(())
    }

    /// Whether a function starts with `ret void`, not counting calls of the functions that `ignores`.
    pub fn returns_at_once(&self, function: ValueId, ignores: impl Fn(ValueId) -> bool) -> bool {
        let mut callee = None;
        let mut verdict = None;
        let visited = self.observe(function, |seen| match seen {
            Seen::Reference(Reference { role: Role::Call, index, .. }) => callee = Some(ValueId(index)),
            Seen::Record(block::FUNCTION, record) => match record.code {
                code if code == instruction::DECLARE_BLOCKS || is_debug_record(code) => {}
                instruction::CALL if callee.is_some_and(|callee| self.is_global(callee) && ignores(callee)) => {}
                code => _ = verdict.get_or_insert(code == instruction::RETURN && record.operands.is_empty()),
            },
            _ => {}
        });
        // One that cannot be read stays, so marking will come to it and say what is wrong.
        visited.is_ok() && verdict == Some(true)
    }

    /// The types that a body casts to, loads or merges: some of those that its instructions certainly have.
    pub fn stated_result_types(&self, function: ValueId) -> Result<Vec<TypeId>> {
        let (mut last_type, mut found) = (None, Vec::new());
        self.observe(function, |seen| match seen {
            Seen::Reference(Reference { space: Space::Type, index, .. }) => last_type = Some(TypeId(index)),
            Seen::Reference(_) => {}
            Seen::Record(block_id, record) => {
                let states_result = matches!(record.code, instruction::CAST | instruction::LOAD | instruction::PHI);
                found.extend(last_type.take().filter(|_| block_id == block::FUNCTION && states_result));
            }
        })?;
        Ok(found)
    }

    /// The first field of each constant of a struct type that a body uses, where that field is an integer.
    pub fn first_fields(&self, function: ValueId, struct_type: TypeId) -> Result<Vec<u64>> {
        let (mut shared_structs, mut fields, mut local_integers) = (Vec::new(), Vec::new(), Vec::new());
        let mut current_type = None;
        self.observe(function, |seen| match seen {
            Seen::Reference(Reference { space: Space::Value, role: Role::Use, index })
                if self.constant_type(ValueId(index)) == Some(struct_type) =>
            {
                shared_structs.push(ValueId(index));
            }
            Seen::Record(block::CONSTANTS, record) if record.code == constant::SET_TYPE => {
                current_type = Some(TypeId::from_operand(record.operand(0)));
            }
            Seen::Record(block::CONSTANTS, record) => {
                local_integers.push(constants::integer(record.code, record.operand(0)));
                if record.code == constant::AGGREGATE && current_type == Some(struct_type) {
                    fields.push(ValueId::from_operand(record.operand(0)));
                }
            }
            _ => {}
        })?;
        for shared in shared_structs {
            fields.extend(self.constant_operands(shared)?.first());
        }
        let integer = |field: ValueId| match field.0.checked_sub(self.first_local_constant(function)) {
            Some(local) => *local_integers.get(local as usize)?,
            None => self.integer(field),
        };
        Ok(fields.into_iter().filter_map(integer).collect())
    }

    fn observe(&self, function: ValueId, mut see: impl FnMut(Seen)) -> Result<()> {
        let Some(body) = self.body(function) else { return Ok(()) };
        self.visit_body(body, &mut Record::default(), &mut Observer(&mut see))
    }
}

enum Seen<'r> {
    Reference(Reference),
    /// With the ID of its block. It comes after its references.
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

//! The records of a function block.
//!
//! Most values are relative: the next value's ID less the target's, wrapped to 32 bits. In some slots a type follows
//! a value, but only one that is not yet defined, so positions are found by walking.

use super::metadata::{optional, required};
use super::types::Parameter;
use super::{Context, Fault, GONE, Operands, Reference, Role, Visitor, Walked};
use crate::bitstream::Record;
use crate::module::codes::instruction::*;
use crate::module::{Space, TypeId};

/// What a record adds to its function.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::module) enum Effect {
    /// A value, which takes the next ID.
    Value,
    NoValue,
    /// Nothing: the walk has emptied the record, and LLVM rejects it empty.
    Dropped,
}

const CALL_EXPLICIT_TYPE: u64 = 1 << 15;
const CALL_FAST_MATH: u64 = 1 << 17;
const INVOKE_EXPLICIT_TYPE: u64 = 1 << 13;
/// Says that the next input of an operand bundle is metadata.
const BUNDLE_METADATA: u64 = 0x8000_0000;
/// In the upper half of a switch's first operand, this marked a layout of LLVM 3.3.
const OLD_SWITCH_MAGIC: u64 = 0x4b5;

#[inline(always)]
pub(in crate::module) fn walk_instruction(
    record: &mut Record,
    next_value: u32,
    context: &Context,
    visitor: &mut impl Visitor,
) -> Walked<Effect> {
    let is_list = record.code == BLOCK_ADDRESS_USERS;
    let operands = Operands { all: &mut record.operands, next: 0, visitor };
    let effect = Instruction { operands, next_value, context }.walk(record.code)?;
    if is_list {
        record.operands.retain(|&user| user != u64::from(GONE));
    }
    Ok(if is_list && record.operands.is_empty() { Effect::Dropped } else { effect })
}

struct Instruction<'w, V> {
    operands: Operands<'w, V>,
    next_value: u32,
    context: &'w Context,
}

impl<V: Visitor> Instruction<'_, V> {
    #[inline(always)]
    fn walk(&mut self, code: u32) -> Walked<Effect> {
        use Effect::{NoValue, Value};
        // Each arm takes the references, and gives the number of plain operands that may follow.
        const ANY: usize = usize::MAX;
        let (effect, trailing) = match code {
            BINOP | COMPARE | COMPARE_OLD => {
                self.typed()?;
                self.value()?;
                (Value, 2)
            }
            CALL | INVOKE | CALL_BRANCH => return self.call(code),
            EXTRACT_VALUE => self.typed().map(|()| (Value, ANY))?,
            UNOP => self.typed().map(|()| (Value, 2))?,
            FREEZE => self.typed().map(|()| (Value, 0))?,
            RESUME => self.typed().map(|()| (NoValue, 0))?,
            CAST | LOAD | ATOMIC_LOAD => {
                self.typed()?;
                let trailing = if code == ATOMIC_LOAD { 4 } else { 2 };
                // A load can leave its type for the pointer to tell.
                if code == CAST || self.operands.left() != trailing {
                    self.operands.type_id()?;
                }
                (Value, trailing)
            }
            STORE | ATOMIC_STORE | INSERT_VALUE | EXTRACT_ELEMENT => {
                self.typed()?;
                self.typed()?;
                match code {
                    STORE => (NoValue, 2),
                    ATOMIC_STORE => (NoValue, 4),
                    INSERT_VALUE => (Value, ANY),
                    _ => (Value, 0),
                }
            }
            SELECT | INSERT_ELEMENT => {
                self.typed()?;
                self.value()?;
                self.typed()?;
                (Value, (code == SELECT).into())
            }
            SHUFFLE => {
                self.typed()?;
                self.value()?;
                self.value()?;
                (Value, 0)
            }
            GEP => {
                self.operands.skip(1)?;
                self.operands.type_id()?;
                self.typed_rest()?;
                (Value, 0)
            }
            PHI => self.phi().map(|()| (Value, 1))?,
            RETURN => self.typed_rest().map(|()| (NoValue, 0))?,
            BRANCH => {
                if self.operands.seek(2) {
                    self.value()?;
                }
                (NoValue, 0)
            }
            ALLOCA => {
                self.operands.type_id()?;
                self.operands.type_id()?;
                self.operands.value_id()?;
                (Value, 2)
            }
            DEBUG_LOC => {
                self.operands.skip(2)?;
                optional(&mut self.operands)?;
                optional(&mut self.operands)?;
                (NoValue, 3)
            }
            DEBUG_LOC_AGAIN | UNREACHABLE => (NoValue, 0),
            DECLARE_BLOCKS => (NoValue, 1),
            _ => self.walk_rare(code)?,
        };
        self.operands.end(trailing).map(|()| effect)
    }

    fn walk_rare(&mut self, code: u32) -> Walked<(Effect, usize)> {
        use Effect::{NoValue, Value};
        Ok(match code {
            DEBUG_VALUE | DEBUG_DECLARE | DEBUG_DECLARE_VALUE => self.metadata_ids(4).map(|()| (NoValue, 0))?,
            DEBUG_ASSIGN => self.metadata_ids(7).map(|()| (NoValue, 0))?,
            DEBUG_LABEL => self.metadata_ids(2).map(|()| (NoValue, 0))?,
            DEBUG_SIMPLE_VALUE => {
                self.metadata_ids(3)?;
                self.relative(Space::Value, Role::Described)?;
                (NoValue, 0)
            }
            SWITCH if self.operands.all.first().is_some_and(|first| first >> 16 == OLD_SWITCH_MAGIC) => {
                return Err(Fault::TooOld);
            }
            SWITCH => {
                self.type_then_value()?;
                self.operands.skip(1)?;
                self.operands.rest(|case| case.value_id().and_then(|()| case.skip(1)))?;
                (NoValue, 0)
            }
            INDIRECT_BRANCH => self.type_then_value().map(|()| (NoValue, usize::MAX))?,
            VA_ARG => {
                self.type_then_value()?;
                self.operands.type_id()?;
                (Value, 0)
            }
            FENCE => (NoValue, 2),
            // The older codes, which LLVM and DXC still read and Mesa still writes, state fewer types.
            CMPXCHG_OLD | SELECT_OLD => {
                self.typed()?;
                self.value()?;
                self.value()?;
                (Value, if code == CMPXCHG_OLD { 5 } else { 0 })
            }
            STORE_OLD | ATOMIC_STORE_OLD => {
                self.typed()?;
                self.value()?;
                (NoValue, if code == STORE_OLD { 2 } else { 4 })
            }
            GEP_OLD | INBOUNDS_GEP_OLD => self.typed_rest().map(|()| (Value, 0))?,
            CMPXCHG => {
                self.typed()?;
                self.typed()?;
                self.value()?;
                (Value, 6)
            }
            ATOMICRMW | ATOMICRMW_OLD => {
                self.typed()?;
                // clang's DXIL writer gives the new code the old layout.
                if code == ATOMICRMW && self.context.has_strtab {
                    self.typed()?
                } else {
                    self.value()?
                }
                (Value, 5)
            }
            LANDING_PAD | LANDING_PAD_OLD => {
                self.operands.type_id()?;
                if code == LANDING_PAD_OLD {
                    // The personality, which is now the function's.
                    self.typed()?;
                }
                self.operands.skip(1)?;
                for _clause in 0..self.operands.plain()? {
                    self.operands.skip(1)?;
                    self.typed()?;
                }
                (Value, 0)
            }
            CATCH_PAD | CLEANUP_PAD => {
                self.value()?;
                self.operands.skip(1)?;
                self.typed_rest()?;
                (Value, 0)
            }
            CATCH_SWITCH => self.value().map(|()| (Value, usize::MAX))?,
            CATCH_RETURN | CLEANUP_RETURN => self.value().map(|()| (NoValue, 1))?,
            OPERAND_BUNDLE => self.bundle().map(|()| (NoValue, 0))?,
            BLOCK_ADDRESS_USERS => {
                self.operands.rest(|users| users.id(Space::Value, Role::Listed))?;
                (NoValue, 0)
            }
            _ => return Err(Fault::UnknownCode),
        })
    }

    #[inline(always)]
    fn call(&mut self, code: u32) -> Walked<Effect> {
        self.operands.optional_id(Space::AttributeList, Role::Use)?;
        let flags = self.operands.plain()?;
        let before_type = match code {
            CALL => (flags & CALL_FAST_MATH != 0).into(),
            INVOKE => 2,
            _ => self.operands.skip(1).and_then(|()| self.operands.plain())?,
        };
        self.operands.skip(before_type)?;

        let states_type = flags & if code == INVOKE { INVOKE_EXPLICIT_TYPE } else { CALL_EXPLICIT_TYPE } != 0;
        let first = *self.operands.all.get(self.operands.next).ok_or(Fault::Truncated)?;
        let function_type = if states_type {
            self.operands.type_id()?;
            TypeId::from_operand(first)
        } else {
            // That of any other callee would take the type of every value.
            let callee = self.next_value.wrapping_sub(first as u32);
            self.context.function_types.get(callee as usize).copied().flatten().ok_or(Fault::TooOld)?
        };
        let signature = self.context.signatures.get(function_type.index()).and_then(Option::as_ref);
        let signature = signature.ok_or(Fault::BadReference)?;
        let callee = self.typed_as(Role::Call)?;
        for parameter in &signature.parameters {
            match parameter {
                Parameter::Value => self.value()?,
                Parameter::Metadata if self.context.debug_intrinsics.contains(&callee) => self.metadata(Role::Use)?,
                Parameter::Metadata => self.metadata(Role::Pinned)?,
                // LLVM 22 writes this as a value but reads it as a block.
                Parameter::Label if self.context.has_strtab => return Err(Fault::UnknownOperands),
                Parameter::Label => self.operands.skip(1)?,
            }
        }
        if signature.variadic {
            self.typed_rest()?;
        }
        self.operands.end(0)?;
        Ok(if signature.returns_value { Effect::Value } else { Effect::NoValue })
    }

    /// Incoming values are signed distances, with the sign in the lowest bit.
    #[inline(always)]
    fn phi(&mut self) -> Walked {
        self.operands.type_id()?;
        while self.operands.left() >= 2 {
            let encoded = self.operands.plain()?;
            let magnitude = (encoded >> 1) as u32;
            let distance = if encoded & 1 == 0 { magnitude } else { magnitude.wrapping_neg() };
            let distance = self.remap_distance(Space::Value, Role::Use, distance)? as i32;
            self.operands.store(u64::from(distance.unsigned_abs()) << 1 | u64::from(distance < 0));
            self.operands.skip(1)?;
        }
        Ok(())
    }

    fn bundle(&mut self) -> Walked {
        self.operands.id(Space::BundleTag, Role::Use)?;
        while self.operands.left() > 0 {
            if self.operands.all[self.operands.next] == BUNDLE_METADATA {
                self.operands.skip(1)?;
                self.metadata(Role::Pinned)?;
            } else {
                self.typed()?;
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn remap_distance(&mut self, space: Space, role: Role, distance: u32) -> Walked<u32> {
        let target = self.operands.visitor.visit_relative(Reference {
            space,
            role,
            index: self.next_value.wrapping_sub(distance),
        })?;
        Ok(self.next_value.wrapping_add(self.operands.visitor.value_shift()).wrapping_sub(target))
    }

    /// Takes a distance back from the next value, and returns the ID that it led to.
    #[inline(always)]
    fn relative(&mut self, space: Space, role: Role) -> Walked<u32> {
        let distance = self.operands.plain()? as u32;
        let new = self.remap_distance(space, role, distance)?;
        self.operands.store(new);
        Ok(self.next_value.wrapping_sub(distance))
    }

    #[inline(always)]
    fn value(&mut self) -> Walked {
        self.relative(Space::Value, Role::Use).map(drop)
    }

    /// A metadata argument is a distance from the next *value's* ID all the same.
    fn metadata(&mut self, role: Role) -> Walked {
        self.relative(Space::Metadata, role).map(drop)
    }

    fn metadata_ids(&mut self, count: usize) -> Walked {
        (0..count).try_for_each(|_| required(&mut self.operands))
    }

    /// Takes a value and, if it is a forward reference, its type.
    #[inline(always)]
    fn typed_as(&mut self, role: Role) -> Walked<u32> {
        let target = self.relative(Space::Value, role)?;
        if target >= self.next_value {
            self.operands.type_id()?;
        }
        Ok(target)
    }

    #[inline(always)]
    fn typed(&mut self) -> Walked {
        self.typed_as(Role::Use).map(drop)
    }

    #[inline(always)]
    fn typed_rest(&mut self) -> Walked {
        while self.operands.left() > 0 {
            self.typed()?;
        }
        Ok(())
    }

    fn type_then_value(&mut self) -> Walked {
        self.operands.type_id()?;
        self.value()
    }
}

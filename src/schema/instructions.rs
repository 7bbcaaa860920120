//! The records of a function block, as `parseFunctionBody` in LLVM's `BitcodeReader.cpp` reads them.
//!
//! Most values are relative: the next value's ID less the target's, wrapped to 32 bits. In some slots a type follows
//! a value, but only one that is not yet defined, so positions are found by walking.

use super::codes::instruction::*;
use super::ids::{Space, TypeId};
use super::metadata::{optional, required};
use super::operands::{Context, Operands, Parameter, Walked};
use super::reference::{Fault, GONE, Reference, Role, Spelling, Visitor};
use super::signed;
use crate::bitstream::Record;

/// What a record adds to its function.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Effect {
    /// A value, which takes the next ID.
    Value,
    NoValue,
    /// Nothing: the walk has emptied the record, and LLVM rejects it empty.
    Dropped,
}

pub(crate) const CALL_EXPLICIT_TYPE: u64 = 1 << 15;
const CALL_FAST_MATH: u64 = 1 << 17;
const INVOKE_EXPLICIT_TYPE: u64 = 1 << 13;
/// Says that the next input of an operand bundle is metadata.
const BUNDLE_METADATA: u64 = 0x8000_0000;
/// In the upper half of a switch's first operand, this marked a layout of LLVM 3.3.
const OLD_SWITCH_MAGIC: u64 = 0x4b5;

// The operands that may end a record, none of them a reference.
type Trailing = usize;
const NOTHING: Trailing = 0;
/// Indices into an aggregate, or basic blocks.
const ANY_NUMBER: Trailing = usize::MAX;
const FLAGS: Trailing = 1;
const ONE_BLOCK: Trailing = 1;
const OPCODE_AND_FLAGS: Trailing = 2;
const ACCESS: Trailing = ["alignment", "isVolatile"].len();
const ORDERING: Trailing = ["ordering", "scope"].len();
const ATOMIC_ACCESS: Trailing = ACCESS + ORDERING;
const EXCHANGE_OLD: Trailing = ["isVolatile", "ordering", "scope", "failureOrdering", "isWeak"].len();
const EXCHANGE: Trailing = EXCHANGE_OLD + ["alignment"].len();

/// Whether a record only describes the program. A call of `llvm.dbg.*` does too.
pub(crate) fn is_debug_record(code: u32) -> bool {
    matches!(code, DEBUG_LOC | DEBUG_LOC_AGAIN | DEBUG_VALUE..=DEBUG_DECLARE_VALUE)
}

/// Whether a record is the last of its basic block, and defines no value.
pub(crate) fn only_ends_block(code: u32) -> bool {
    matches!(code, RETURN | BRANCH | SWITCH | UNREACHABLE | INDIRECT_BRANCH | RESUME | CATCH_RETURN | CLEANUP_RETURN)
}

#[inline(always)]
pub(crate) fn walk(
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

/// The ways in which an operand refers to something.
#[derive(Clone, Copy)]
enum Operand {
    /// A value by its distance and, if it is a forward reference, its type.
    Typed,
    /// A value by its distance alone.
    Untyped,
    /// A value by its ID.
    Absolute,
    Type,
}

use Operand::{Absolute, Type, Typed, Untyped};

struct Instruction<'w, V> {
    operands: Operands<'w, V>,
    next_value: u32,
    context: &'w Context,
}

impl<V: Visitor> Instruction<'_, V> {
    #[inline(always)]
    fn walk(&mut self, code: u32) -> Walked<Effect> {
        use Effect::{NoValue, Value};
        let (effect, trailing) = match code {
            BINOP | COMPARE | COMPARE_OLD => {
                self.take([Typed, Untyped])?;
                (Value, OPCODE_AND_FLAGS)
            }
            CALL | INVOKE | CALL_BRANCH => return self.call(code),
            EXTRACT_VALUE => {
                self.take([Typed])?;
                (Value, ANY_NUMBER)
            }
            CAST => {
                self.take([Typed, Type])?;
                (Value, OPCODE_AND_FLAGS)
            }
            LOAD | ATOMIC_LOAD => {
                self.take([Typed])?;
                let trailing = if code == LOAD { ACCESS } else { ATOMIC_ACCESS };
                // A load can leave its type for the pointer to tell.
                if self.operands.left() != trailing {
                    self.take([Type])?;
                }
                (Value, trailing)
            }
            STORE | ATOMIC_STORE => {
                self.take([Typed, Typed])?;
                (NoValue, if code == STORE { ACCESS } else { ATOMIC_ACCESS })
            }
            INSERT_VALUE | EXTRACT_ELEMENT => {
                self.take([Typed, Typed])?;
                (Value, if code == INSERT_VALUE { ANY_NUMBER } else { NOTHING })
            }
            SELECT | INSERT_ELEMENT => {
                self.take([Typed, Untyped, Typed])?;
                (Value, if code == SELECT { FLAGS } else { NOTHING })
            }
            SHUFFLE | SELECT_OLD => {
                self.take([Typed, Untyped, Untyped])?;
                (Value, NOTHING)
            }
            GEP => {
                self.operands.pass(["flags"])?;
                self.take([Type])?;
                self.typed_rest()?;
                (Value, NOTHING)
            }
            PHI => {
                self.phi()?;
                (Value, FLAGS)
            }
            RETURN => {
                self.typed_rest()?;
                (NoValue, NOTHING)
            }
            BRANCH => {
                for _target in 0..self.operands.left().min(["ifTrue", "ifFalse"].len()) {
                    self.operands.basic_block()?;
                }
                // The condition, if there is one.
                if self.operands.left() > 0 {
                    self.take([Untyped])?;
                }
                (NoValue, NOTHING)
            }
            ALLOCA => {
                self.take([Type, Type, Absolute])?;
                (Value, ["alignment", "addressSpace"].len())
            }
            DEBUG_LOC => {
                self.operands.pass(["line", "column"])?;
                // Its scope, and where that was inlined.
                optional(&mut self.operands)?;
                optional(&mut self.operands)?;
                (NoValue, ["isImplicit", "atomGroup", "atomRank"].len())
            }
            DEBUG_LOC_AGAIN | UNREACHABLE => (NoValue, NOTHING),
            DECLARE_BLOCKS => (NoValue, ["count"].len()),
            _ => self.walk_rare(code)?,
        };
        self.operands.end(trailing)?;
        Ok(effect)
    }

    fn walk_rare(&mut self, code: u32) -> Walked<(Effect, Trailing)> {
        use Effect::{NoValue, Value};
        Ok(match code {
            UNOP | FREEZE => {
                self.take([Typed])?;
                (Value, if code == UNOP { OPCODE_AND_FLAGS } else { NOTHING })
            }
            DEBUG_VALUE..=DEBUG_DECLARE_VALUE => {
                self.debug_record(code)?;
                (NoValue, NOTHING)
            }
            SWITCH if self.operands.all.first().is_some_and(|first| first >> 16 == OLD_SWITCH_MAGIC) => {
                return Err(Fault::TooOld);
            }
            SWITCH => {
                self.take([Type, Untyped])?;
                // The default, and then each case.
                self.operands.basic_block()?;
                while self.operands.left() > 0 {
                    self.take([Absolute])?;
                    self.operands.basic_block()?;
                }
                (NoValue, NOTHING)
            }
            INDIRECT_BRANCH => {
                self.take([Type, Untyped])?;
                (NoValue, ANY_NUMBER)
            }
            VA_ARG => {
                self.take([Type, Untyped, Type])?;
                (Value, NOTHING)
            }
            FENCE => (NoValue, ORDERING),
            // The older codes, which LLVM and DXC still read and Mesa still writes, state fewer types.
            CMPXCHG_OLD => {
                self.take([Typed, Untyped, Untyped])?;
                (Value, EXCHANGE_OLD)
            }
            STORE_OLD | ATOMIC_STORE_OLD => {
                self.take([Typed, Untyped])?;
                (NoValue, if code == STORE_OLD { ACCESS } else { ATOMIC_ACCESS })
            }
            GEP_OLD | INBOUNDS_GEP_OLD => {
                self.typed_rest()?;
                (Value, NOTHING)
            }
            CMPXCHG => {
                self.take([Typed, Typed, Untyped])?;
                (Value, EXCHANGE)
            }
            ATOMICRMW | ATOMICRMW_OLD => {
                // clang's DXIL writer gives the new code the old layout.
                let is_new = code == ATOMICRMW && self.context.has_strtab;
                self.take([Typed, if is_new { Typed } else { Untyped }])?;
                (Value, ["operation"].len() + ATOMIC_ACCESS)
            }
            RESUME => {
                self.take([Typed])?;
                (NoValue, NOTHING)
            }
            LANDING_PAD | LANDING_PAD_OLD => {
                self.landing_pad(code)?;
                (Value, NOTHING)
            }
            CATCH_PAD | CLEANUP_PAD => {
                self.take([Untyped])?;
                self.operands.pass(["count"])?;
                self.typed_rest()?;
                (Value, NOTHING)
            }
            CATCH_SWITCH => {
                self.take([Untyped])?;
                (Value, ANY_NUMBER)
            }
            CATCH_RETURN | CLEANUP_RETURN => {
                self.take([Untyped])?;
                (NoValue, ONE_BLOCK)
            }
            OPERAND_BUNDLE => {
                self.bundle()?;
                (NoValue, NOTHING)
            }
            BLOCK_ADDRESS_USERS => {
                self.operands.rest(|users| users.id(Space::Value, Role::Listed))?;
                (NoValue, NOTHING)
            }
            _ => return Err(Fault::UnknownCode),
        })
    }

    fn debug_record(&mut self, code: u32) -> Walked {
        let nodes: &[&str] = match code {
            DEBUG_LABEL => &["location", "label"],
            DEBUG_SIMPLE_VALUE => &["location", "variable", "expression"],
            DEBUG_ASSIGN => &["location", "variable", "expression", "value", "id", "addressExpression", "address"],
            _ => &["location", "variable", "expression", "value"],
        };
        for _node in nodes {
            required(&mut self.operands)?;
        }
        if code == DEBUG_SIMPLE_VALUE {
            self.relative(Space::Value, Role::Described)?;
        }
        Ok(())
    }

    fn landing_pad(&mut self, code: u32) -> Walked {
        self.take([Type])?;
        if code == LANDING_PAD_OLD {
            // The personality, which is now the function's.
            self.take([Typed])?;
        }
        self.operands.pass(["isCleanup"])?;
        for _clause in 0..self.operands.plain()? {
            self.operands.pass(["kind"])?;
            self.take([Typed])?;
        }
        Ok(())
    }

    #[inline(always)]
    fn call(&mut self, code: u32) -> Walked<Effect> {
        self.operands.optional_id(Space::AttributeList, Role::Use)?;
        let flags = self.operands.plain()?;
        match code {
            CALL => self.operands.skip((flags & CALL_FAST_MATH != 0).into())?,
            INVOKE => self.operands.pass(["normalBlock", "unwindBlock"])?,
            _ => {
                self.operands.pass(["defaultBlock"])?;
                let indirect_blocks = self.operands.plain()?;
                self.operands.skip(indirect_blocks)?;
            }
        }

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
                Parameter::Value => self.take([Untyped])?,
                Parameter::Metadata if self.context.debug_intrinsics.contains(&callee) => self.metadata(Role::Use)?,
                Parameter::Metadata => self.metadata(Role::Pinned)?,
                // LLVM 22 writes this as a value but reads it as a block.
                Parameter::Label if self.context.has_strtab => return Err(Fault::UnknownOperands),
                Parameter::Label => self.operands.pass(["block"])?,
            }
        }
        if signature.variadic {
            self.typed_rest()?;
        }
        self.operands.end(NOTHING)?;
        Ok(if signature.returns_value { Effect::Value } else { Effect::NoValue })
    }

    /// Incoming values are signed distances.
    #[inline(always)]
    fn phi(&mut self) -> Walked {
        self.operands.type_id()?;
        while self.operands.left() >= 2 {
            let operand = self.operands.spelt(Spelling::SignedDistance)?;
            let distance = signed::decode(operand) as u32;
            let new = self.remap_distance(Space::Value, Role::Use, distance)?;
            self.operands.store(if new == distance { operand } else { signed::encode((new as i32).into()) });
            self.operands.basic_block()?;
        }
        Ok(())
    }

    fn bundle(&mut self) -> Walked {
        self.operands.id(Space::BundleTag, Role::Use)?;
        while self.operands.left() > 0 {
            if self.operands.all[self.operands.next] == BUNDLE_METADATA {
                self.operands.pass(["marker"])?;
                self.metadata(Role::Pinned)?;
            } else {
                self.take([Typed])?;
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
    ///
    /// Readers ignore all but 32 bits. The rest stay where the distance does, as they would if the record were copied.
    #[inline(always)]
    fn relative(&mut self, space: Space, role: Role) -> Walked<u32> {
        let operand = self.operands.spelt(Spelling::Distance(space, role))?;
        let distance = operand as u32;
        let new = self.remap_distance(space, role, distance)?;
        self.operands.store(if new == distance { operand } else { new.into() });
        Ok(self.next_value.wrapping_sub(distance))
    }

    #[inline(always)]
    fn take<const COUNT: usize>(&mut self, operands: [Operand; COUNT]) -> Walked {
        // The compiler would not unroll a loop here, and would dispatch on each operand at run time.
        const { assert!(COUNT <= 3) };
        self.take_one(operands.first())?;
        self.take_one(operands.get(1))?;
        self.take_one(operands.get(2))
    }

    #[inline(always)]
    fn take_one(&mut self, operand: Option<&Operand>) -> Walked {
        match operand {
            Some(Typed) => self.typed_as(Role::Use).map(drop),
            Some(Untyped) => self.relative(Space::Value, Role::Use).map(drop),
            Some(Absolute) => self.operands.value_id(),
            Some(Type) => self.operands.type_id(),
            None => Ok(()),
        }
    }

    /// A metadata argument is a distance from the next *value's* ID all the same.
    fn metadata(&mut self, role: Role) -> Walked {
        self.relative(Space::Metadata, role).map(drop)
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
    fn typed_rest(&mut self) -> Walked {
        while self.operands.left() > 0 {
            self.take([Typed])?;
        }
        Ok(())
    }
}

//! Which operands of each record refer to what. This is the only place that says so.
//!
//! A walk shows every reference in a record to a [`Visitor`] and stores the visitor's answer in its place. Marking
//! answers with the same number and writing with the new one, so the two cannot disagree about a layout.
//!
//! A layout is picked by record code and flag bits, not by LLVM version. Since LLVM adds references by appending
//! operands, a record longer than its known layout is refused.

pub(super) mod attributes;
mod constants;
pub(super) mod globals;
mod instructions;
pub(crate) mod metadata;
pub(super) mod summary;
pub(super) mod types;

use foldhash::HashSet;

pub(super) use self::constants::is_leaf as is_leaf_constant;
pub(super) use self::instructions::{Effect, walk_instruction};
use super::codes::{block, value_name};
use super::{Item, Space, TypeId};
use crate::bitstream::Record;

/// One operand that refers to an item.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Reference {
    pub space: Space,
    pub role: Role,
    pub index: u32,
}

impl Reference {
    pub fn item(self) -> Item {
        Item { space: self.space, index: self.index }
    }
}

/// What a reference means for its target. The roles that a body can hold come first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Use,
    Call,
    /// A value that metadata or debug info describes. That keeps no global alive.
    Described,
    /// A value in a list, which it leaves when it goes.
    Listed,
    /// Metadata in a slot that can be null.
    Optional,
    /// Metadata that, unlike the rest, keeps the globals that it names alive.
    Pinned,
    Initializer,
    Aliasee,
    Prefix,
    Prologue,
    Personality,
}

/// A visitor's answer for the target of a [`Role::Listed`] or [`Role::Optional`] reference that does not survive.
pub(crate) const GONE: u32 = u32::MAX;

pub(crate) trait Visitor {
    /// Returns the number that the reference is to hold.
    fn visit(&mut self, reference: Reference) -> Result<u32, Fault>;

    /// The same for a value that is given by its distance, which stays as it is if the value is the body's own.
    #[inline(always)]
    fn visit_relative(&mut self, reference: Reference) -> Result<u32, Fault> {
        self.visit(reference)
    }

    /// What is added, wrapping, to the IDs of a body's own values.
    fn value_shift(&self) -> u32 {
        0
    }

    /// Returns the offset that a run of the string table is to have.
    fn string(&mut self, offset: u64, _size: u64) -> Result<u64, Fault> {
        Ok(offset)
    }
}

/// What is wrong with a record. The caller knows which record, and where.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum Fault {
    #[error("is unknown")]
    UnknownCode,
    #[error("has operands that are unknown")]
    UnknownOperands,
    #[error("has a layout from before LLVM 3.7, the oldest supported")]
    TooOld,
    #[error("is cut short")]
    Truncated,
    #[error("refers to something that does not exist")]
    BadReference,
}

type Walked<T = ()> = Result<T, Fault>;

/// The little that layouts depend on besides the record itself.
#[derive(Default)]
pub(crate) struct Context {
    /// Module version 2: names are in the string table, and records start with their place in it.
    pub has_strtab: bool,
    pub(super) summary_version: u64,
    /// By type ID, for function types.
    pub(super) signatures: Vec<Option<types::Signature>>,
    /// By global, for functions.
    pub(super) function_types: Vec<Option<TypeId>>,
    /// The `llvm.dbg.*` functions.
    pub(super) debug_intrinsics: HashSet<u32>,
    /// The kinds of attachment that cannot name null, and so keep their targets alive.
    pub(super) pinning_kinds: HashSet<u64>,
}

impl Context {
    pub fn is_debug_intrinsic(&self, value: u32) -> bool {
        self.debug_intrinsics.contains(&value)
    }
}

/// Walks any record that is not an instruction.
pub(super) fn walk(block_id: u32, record: &mut Record, context: &Context, visitor: &mut impl Visitor) -> Walked {
    let operands = &mut Operands { all: &mut record.operands, next: 0, visitor };
    match (block_id, record.code) {
        (block::METADATA | block::METADATA_KINDS | block::ATTACHMENTS, code) => metadata::walk(code, operands, context),
        (block::CONSTANTS, code) => constants::walk(code, operands),
        (block::MODULE, code) => globals::walk(code, operands, context),
        (block::TYPES, code) => types::walk(code, operands),
        (block::ATTRIBUTE_LISTS | block::ATTRIBUTE_GROUPS, code) => attributes::walk(code, operands),
        (block::SUMMARY, code) => summary::walk(code, operands, context.summary_version),
        (block::VALUE_NAMES, value_name::VALUE) => operands.id(Space::Value, Role::Use),
        (block::VALUE_NAMES, value_name::BASIC_BLOCK) | (block::BUNDLE_TAGS, super::codes::SOLE_RECORD) => Ok(()),
        _ => Err(Fault::UnknownCode),
    }
}

/// A record's operands, taken in order.
struct Operands<'w, V> {
    all: &'w mut [u64],
    next: usize,
    visitor: &'w mut V,
}

impl<V: Visitor> Operands<'_, V> {
    #[inline(always)]
    fn left(&self) -> usize {
        self.all.len() - self.next
    }

    /// Takes an operand that is no reference.
    #[inline(always)]
    fn plain(&mut self) -> Walked<u64> {
        let operand = *self.all.get(self.next).ok_or(Fault::Truncated)?;
        self.next += 1;
        Ok(operand)
    }

    /// Replaces the operand just taken.
    #[inline(always)]
    fn store(&mut self, operand: impl Into<u64>) {
        self.all[self.next - 1] = operand.into();
    }

    #[inline(always)]
    fn skip(&mut self, count: u64) -> Walked {
        if count > self.left() as u64 {
            return Err(Fault::Truncated);
        }
        self.next += count as usize;
        Ok(())
    }

    /// Ends a layout that has at most `count` more operands, none of them references.
    #[inline(always)]
    fn end(&self, count: usize) -> Walked {
        if self.left() > count { Err(Fault::UnknownOperands) } else { Ok(()) }
    }

    #[inline(always)]
    fn visit(&mut self, space: Space, role: Role, index: u64) -> Walked<u32> {
        let index = index.try_into().map_err(|_| Fault::BadReference)?;
        self.visitor.visit(Reference { space, role, index })
    }

    #[inline(always)]
    fn id(&mut self, space: Space, role: Role) -> Walked {
        let index = self.plain()?;
        let new = self.visit(space, role, index)?;
        self.store(new);
        Ok(())
    }

    /// Takes an ID plus one, where zero is none.
    #[inline(always)]
    fn optional_id(&mut self, space: Space, role: Role) -> Walked {
        if let Some(index) = self.plain()?.checked_sub(1) {
            let new = self.visit(space, role, index)?;
            self.store(new.wrapping_add(1));
        }
        Ok(())
    }

    #[inline(always)]
    fn type_id(&mut self) -> Walked {
        self.id(Space::Type, Role::Use)
    }

    #[inline(always)]
    fn value_id(&mut self) -> Walked {
        self.id(Space::Value, Role::Use)
    }

    /// Takes an offset and a size in the string table.
    fn string(&mut self) -> Walked {
        let (offset, size) = (self.plain()?, self.plain()?);
        self.all[self.next - 2] = self.visitor.string(offset, size)?;
        Ok(())
    }

    /// Repeats `step` until no operand is left.
    #[inline(always)]
    fn rest(&mut self, mut step: impl FnMut(&mut Self) -> Walked) -> Walked {
        while self.left() > 0 {
            step(self)?;
        }
        Ok(())
    }

    /// Moves to `position`, and returns whether the record reaches that far.
    #[inline(always)]
    fn seek(&mut self, position: usize) -> bool {
        self.next = position.min(self.all.len());
        self.left() > 0
    }

    /// Steps over a range of integers that are `bit_width` wide.
    fn skip_range(&mut self, bit_width: u64) -> Walked {
        if bit_width <= 64 {
            return self.skip(2);
        }
        let word_counts = self.plain()?;
        self.skip((word_counts >> 32) + (word_counts & 0xffff_ffff))
    }
}

/// A visitor that only looks.
pub(crate) struct Watcher<F>(pub F);

impl<F: FnMut(Reference) -> Result<(), Fault>> Visitor for Watcher<F> {
    #[inline(always)]
    fn visit(&mut self, reference: Reference) -> Result<u32, Fault> {
        (self.0)(reference).map(|()| reference.index)
    }
}

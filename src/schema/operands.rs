//! The steps that every layout is written in.

use foldhash::HashSet;

use super::ids::{Space, TypeId};
use super::reference::{Fault, Reference, Role, Spelling, Visitor};

pub(super) type Walked<T = ()> = Result<T, Fault>;

/// The little that layouts depend on besides the record itself.
#[derive(Default)]
pub(crate) struct Context {
    /// Module version 2: names are in the string table, and records start with their place in it.
    pub has_strtab: bool,
    /// The dialect that DXIL is written in.
    pub is_llvm_3_7: bool,
    pub summary_version: u64,
    /// By type ID, for function types.
    pub signatures: Vec<Option<Signature>>,
    /// By global, for functions. Only calls from before the string table leave their type unsaid, so it is empty since.
    pub function_types: Vec<Option<TypeId>>,
    /// The `llvm.dbg.*` functions.
    pub debug_intrinsics: HashSet<u32>,
    /// The kinds of attachment that cannot name null, and so keep their targets alive.
    pub pinning_kinds: HashSet<u64>,
}

/// What a call's layout depends on in its function type.
pub(crate) struct Signature {
    pub parameters: Box<[Parameter]>,
    pub variadic: bool,
    pub returns_value: bool,
}

/// How an argument is encoded.
#[derive(Clone, Copy)]
pub(crate) enum Parameter {
    Value,
    Metadata,
    Label,
}

impl Context {
    pub fn is_debug_intrinsic(&self, value: u32) -> bool {
        self.debug_intrinsics.contains(&value)
    }
}

/// A record's operands, taken in order.
pub(super) struct Operands<'w, V> {
    pub all: &'w mut [u64],
    pub next: usize,
    pub visitor: &'w mut V,
}

impl<V: Visitor> Operands<'_, V> {
    #[inline(always)]
    pub fn left(&self) -> usize {
        self.all.len() - self.next
    }

    /// Takes an operand that is no reference.
    #[inline(always)]
    pub fn plain(&mut self) -> Walked<u64> {
        let operand = *self.all.get(self.next).ok_or(Fault::Truncated)?;
        self.next += 1;
        Ok(operand)
    }

    /// Takes an operand that is a reference, for the caller to visit.
    #[inline(always)]
    pub fn spelt(&mut self, spelling: Spelling) -> Walked<u64> {
        let operand = self.plain()?;
        self.visitor.locate(self.next - 1, spelling);
        Ok(operand)
    }

    #[inline(always)]
    pub fn basic_block(&mut self) -> Walked {
        self.spelt(Spelling::BasicBlock).map(drop)
    }

    /// Replaces the operand just taken.
    #[inline(always)]
    pub fn store(&mut self, operand: impl Into<u64>) {
        self.all[self.next - 1] = operand.into();
    }

    #[inline(always)]
    pub fn skip(&mut self, count: u64) -> Walked {
        if count > self.left() as u64 {
            return Err(Fault::Truncated);
        }
        self.next += count as usize;
        Ok(())
    }

    /// Steps over operands that are no references. Their names are for the reader.
    #[inline(always)]
    pub fn pass<const COUNT: usize>(&mut self, _names: [&str; COUNT]) -> Walked {
        self.skip(COUNT as u64)
    }

    /// Ends a layout that has at most `count` more operands, none of them references.
    #[inline(always)]
    pub fn end(&self, count: usize) -> Walked {
        if self.left() > count { Err(Fault::UnknownOperands) } else { Ok(()) }
    }

    #[inline(always)]
    pub fn visit(&mut self, space: Space, role: Role, index: u64) -> Walked<u32> {
        let index = index.try_into().map_err(|_| Fault::BadReference)?;
        self.visitor.visit(Reference { space, role, index })
    }

    #[inline(always)]
    pub fn id(&mut self, space: Space, role: Role) -> Walked {
        let index = self.spelt(Spelling::Id(space))?;
        let new = self.visit(space, role, index)?;
        self.store(new);
        Ok(())
    }

    /// Takes an ID plus one, where zero is none.
    #[inline(always)]
    pub fn optional_id(&mut self, space: Space, role: Role) -> Walked {
        if let Some(index) = self.spelt(Spelling::IdPlusOne(space))?.checked_sub(1) {
            let new = self.visit(space, role, index)?;
            self.store(new.wrapping_add(1));
        }
        Ok(())
    }

    #[inline(always)]
    pub fn type_id(&mut self) -> Walked {
        self.id(Space::Type, Role::Use)
    }

    #[inline(always)]
    pub fn value_id(&mut self) -> Walked {
        self.id(Space::Value, Role::Use)
    }

    /// Takes an offset and a size in the string table.
    pub fn string(&mut self) -> Walked {
        let (offset, size) = (self.plain()?, self.plain()?);
        self.all[self.next - 2] = self.visitor.string(offset, size)?;
        Ok(())
    }

    /// Repeats `step` until no operand is left.
    #[inline(always)]
    pub fn rest(&mut self, mut step: impl FnMut(&mut Self) -> Walked) -> Walked {
        while self.left() > 0 {
            step(self)?;
        }
        Ok(())
    }

    /// Moves to `position`, and returns whether the record reaches that far.
    #[inline(always)]
    pub fn seek(&mut self, position: usize) -> bool {
        self.next = position.min(self.all.len());
        self.left() > 0
    }

    /// Steps over a range of integers that are `bit_width` wide.
    pub fn skip_range(&mut self, bit_width: u64) -> Walked {
        if bit_width <= 64 {
            return self.pass(["lower", "upper"]);
        }
        let word_counts = self.plain()?;
        self.skip((word_counts >> 32) + (word_counts & 0xffff_ffff))
    }
}

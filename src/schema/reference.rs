//! A reference from one record to another, and whoever is shown it.

use super::ids::{Item, Space};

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

/// What a reference means for its target.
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

/// A set of [`Role`]s.
#[derive(Clone, Copy, Default)]
pub(crate) struct Roles(u16);

impl Roles {
    pub const ALL: Self = Self(u16::MAX);

    #[inline(always)]
    pub fn contains(self, role: Role) -> bool {
        const { assert!((Role::Personality as u32) < u16::BITS, "the last role needs a bit") };
        self.0 >> role as u32 & 1 == 1
    }

    pub fn insert(&mut self, role: Role) {
        self.0 |= 1 << role as u32;
    }
}

/// A visitor's answer for the target of a [`Role::Listed`] or [`Role::Optional`] reference that does not survive.
pub(crate) const GONE: u32 = u32::MAX;

/// How an operand gives what it refers to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Spelling {
    Id(Space),
    /// Zero is none.
    IdPlusOne(Space),
    /// Back from the next value.
    Distance(Space, Role),
    SignedDistance,
    /// The index of a basic block, which no rewrite changes and so no visit shows.
    BasicBlock,
}

pub(crate) trait Visitor {
    /// Says where in the record the next reference is.
    #[inline(always)]
    fn locate(&mut self, _position: usize, _spelling: Spelling) {}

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

/// A visitor that only looks.
pub(crate) struct Watcher<F>(pub F);

impl<F: FnMut(Reference) -> Result<(), Fault>> Visitor for Watcher<F> {
    #[inline(always)]
    fn visit(&mut self, reference: Reference) -> Result<u32, Fault> {
        (self.0)(reference).map(|()| reference.index)
    }
}

//! Every limit on an input. `docs/limits.md` states them for users.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::error::{Error, ErrorKind};

/// The largest input that dxtrim reads, in bytes.
pub const MAX_INPUT_SIZE: usize = 256 << 20;

pub(crate) const CONTAINER_PARTS: Limit = Limit(1 << 10, "parts in a container");
pub(crate) const BLOCK_DEPTH: Limit = Limit(8, "levels of nested blocks");
pub(crate) const ABBREVIATIONS: Limit = Limit(1 << 16, "abbreviations in a block");
/// A literal field takes no bits in a record, so this bounds the work that one bit can cause.
pub(crate) const ABBREVIATION_FIELDS: Limit = Limit(64, "fields in an abbreviation");
pub(crate) const OPERANDS: Limit = Limit(1 << 25, "operands in a record");
pub(crate) const GLOBALS: Limit = Limit(1 << 21, "functions, variables and aliases");
pub(crate) const ITEMS: Limit = Limit(1 << 24, "types, constants, attributes and metadata nodes");
pub(crate) const EXPLICIT_IDS: Limit = Limit(1 << 18, "attribute groups or metadata kinds");
pub(crate) const TABLE_BLOCKS: Limit = Limit(1 << 8, "module-level blocks besides function bodies");

/// How many times over an input may spell out its own size by sharing or overlapping entries.
pub(crate) const EXPANSION: usize = 64;

/// A maximum, and what it counts.
#[derive(Clone, Copy)]
pub(crate) struct Limit(pub usize, &'static str);

impl Limit {
    #[inline]
    pub fn check(self, count: impl TryInto<usize>) -> Result<usize, Error> {
        count.try_into().ok().filter(|&count| count <= self.0).ok_or_else(|| self.exceeded())
    }

    #[cold]
    fn exceeded(self) -> Error {
        Error::new(ErrorKind::TooLarge, format!("over the limit of {} {}", self.0, self.1))
    }
}

/// Bounds the work of following references that many entries share, which could otherwise be quadratic.
pub(crate) struct Effort {
    allowed: u64,
    spent: AtomicU64,
}

impl Effort {
    /// The effort for an input of `size`, in the same unit.
    pub fn new(size: usize) -> Self {
        const FOR_ANY_INPUT: u64 = 1 << 24;
        Self { allowed: FOR_ANY_INPUT + size as u64 * EXPANSION as u64, spent: AtomicU64::new(0) }
    }

    /// Fails once too much has been spent, and from then on.
    pub fn spend(&self, amount: usize) -> Result<(), Error> {
        if self.spent.fetch_add(amount as u64, Relaxed) > self.allowed {
            return Err(Limit(EXPANSION, "times the input's size in shared entries").exceeded());
        }
        Ok(())
    }

    pub fn check(&self) -> Result<(), Error> {
        self.spend(0)
    }
}

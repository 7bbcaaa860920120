//! The library's limits on an input. `docs/limits.md` states them for users.

use std::sync::atomic::{AtomicI64, Ordering::Relaxed};

use super::error::{Error, ErrorKind};

/// The largest input that dxtrim reads, in bytes.
pub const MAX_INPUT_SIZE: usize = 256 << 20;

/// How much of a file's start tells whether it may hold a shader.
pub(crate) const START_SIZE: usize = 4096;

pub(crate) fn check_input_size(size: u64) -> Result<(), Error> {
    if size > MAX_INPUT_SIZE as u64 { Err(too_large()) } else { Ok(()) }
}

/// What dxtrim writes, it must be able to read.
pub(crate) fn check_output(output: Option<&[u8]>) -> Result<(), Error> {
    check_input_size(output.map_or(0, |bytes| bytes.len() as u64)).map_err(|error| error.within("the output"))
}

pub(crate) fn too_large() -> Error {
    Error::new(ErrorKind::TooLarge, format!("over the limit of {} MiB", MAX_INPUT_SIZE >> 20))
}

pub(crate) const MEMBERS: Limit = Limit(1 << 18, "shaders in a file");
pub(crate) const CONTAINER_PARTS: Limit = Limit(1 << 10, "parts in a container");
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
#[derive(Default)]
pub(crate) struct Effort {
    /// What one job may spend.
    allowance: i64,
    left: AtomicI64,
}

impl Effort {
    /// The effort for one job on an input of `size`, in the same unit.
    pub fn new(size: usize) -> Self {
        const FOR_ANY_INPUT: i64 = 1 << 24;
        let allowance = FOR_ANY_INPUT + size as i64 * EXPANSION as i64;
        Self { allowance, left: AtomicI64::new(allowance) }
    }

    /// Allows for one more job on the same input. Jobs may run at once, so they share what all of them are allowed.
    pub fn renew(&self) {
        self.left.fetch_add(self.allowance, Relaxed);
    }

    /// Fails if that is more than is left.
    pub fn spend(&self, amount: usize) -> Result<(), Error> {
        if self.left.fetch_sub(amount as i64, Relaxed) < amount as i64 {
            return Err(Limit(EXPANSION, "times the input's size in shared entries").exceeded());
        }
        Ok(())
    }
}

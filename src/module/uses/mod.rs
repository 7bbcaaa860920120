//! What each function body refers to outside itself. A body is decoded for this only on request.

mod collect;

use std::borrow::Cow;
use std::sync::{Mutex, OnceLock};

use self::collect::Collector;
use super::Module;
use super::body::Body;
use crate::base::error::{Error, Result};
use crate::base::threads::Threads;
use crate::bitstream::Block;
use crate::schema::{Reference, ValueId};

/// The uses of a smaller body would take more memory than it does, and are quickly found again.
const SMALLEST_CACHED: usize = 64;

#[derive(Clone, Default)]
pub(crate) struct Uses {
    /// Each distinct reference to a module-level item, in order of appearance.
    pub references: Box<[Reference]>,
    /// Whether the body has debug info among its own metadata.
    pub has_debug_nodes: bool,
    pub(super) has_names: bool,
    pub(super) has_use_lists: bool,
    /// Empty if there would be too many to be worth keeping.
    pub(super) stops: Box<[Stop]>,
    /// See [`Self::check`].
    failure: Option<Error>,
}

impl Uses {
    /// Fails if the body could be read only in part. The references are then those before that place.
    pub fn check(&self) -> Result<()> {
        self.failure.clone().map_or(Ok(()), Err)
    }
}

/// An entry of a function block that a rewrite may have to change. What lies between two stops can be copied as bits.
#[derive(Clone, Copy, Default)]
pub(super) struct Stop {
    pub bit: u32,
    /// The ID of the next value there, wrapped. A stop comes before it can wrap all the way.
    pub next_value: u16,
    /// A bit for each space whose numbering the entry depends on.
    pub spaces: u16,
}

impl Stop {
    /// The bit, which is no space's, of an entry that is never copied.
    pub const ALWAYS: u16 = 1 << 15;
    /// Half of what [`Self::next_value`] can count.
    pub const MOST_VALUES_APART: u32 = 1 << (u16::BITS - 1);
}

#[derive(Default)]
pub(super) struct UsesCache {
    /// It ends with the last body that is large enough.
    by_body: Vec<OnceLock<Box<Uses>>>,
    /// For the globals that have no body.
    none: Uses,
    /// A collector is as large as the module's tables, so threads pass them on rather than make their own.
    idle: Mutex<Vec<Collector>>,
}

impl UsesCache {
    pub fn new(bodies: &[Block]) -> Self {
        let count = bodies.iter().rposition(|body| body.size() >= SMALLEST_CACHED).map_or(0, |last| last + 1);
        Self { by_body: vec![OnceLock::new(); count], ..Self::default() }
    }
}

impl Module<'_> {
    #[inline]
    pub fn uses(&self, global: ValueId) -> Cow<'_, Uses> {
        match (self.body(global), self.cached_uses(global)) {
            (None, _) => Cow::Borrowed(&self.uses.none),
            (Some(body), Some(cached)) => Cow::Borrowed(cached.get_or_init(|| Box::new(self.collect_uses(body)))),
            (Some(body), None) => Cow::Owned(self.collect_uses(body)),
        }
    }

    /// Decodes bodies in parallel, for [`Self::uses`] to have them at hand.
    pub fn prepare_uses(&self, globals: &[ValueId], threads: Threads) {
        let is_awaited = |&id: &ValueId| self.cached_uses(id).is_some_and(|cached| cached.get().is_none());
        let awaited: Vec<ValueId> = globals.iter().copied().filter(is_awaited).collect();
        threads.ahead(&awaited, |&id| self.body_size(id), |&id| _ = self.uses(id));
    }

    #[inline]
    fn cached_uses(&self, global: ValueId) -> Option<&OnceLock<Box<Uses>>> {
        let index = self.global(global).body_index().filter(|&index| self.bodies[index].size() >= SMALLEST_CACHED)?;
        Some(&self.uses.by_body[index])
    }

    pub(super) fn collect_uses(&self, body: Body) -> Uses {
        let idle = || self.uses.idle.lock().expect("nothing panics under this lock");
        let spare = idle().pop();
        let mut collector = spare.unwrap_or_else(|| Collector::new(self));
        let uses = collector.collect(self, body);
        idle().push(collector);
        uses
    }
}

//! Finds the globals that roots reach, and the first reason for each.

use super::{Graph, Named, Reason};
use crate::base::error::{Error, ErrorKind, Result};
use crate::bitstream::Record;
use crate::module::Module;
use crate::schema::{Item, ItemSet, MaybeId, Space, ValueId};

/// A global, or metadata whose globals are all roots. Every global may be one, so the reason fills an item's padding.
#[derive(Clone, Copy)]
pub(crate) struct Root {
    space: Space,
    index: u32,
    pub reason: Reason,
}

impl Root {
    pub fn new(item: impl Into<Item>, reason: Reason) -> Self {
        let Item { space, index } = item.into();
        Self { space, index, reason }
    }

    pub fn item(self) -> Item {
        Item { space: self.space, index: self.index }
    }

    pub fn all(items: impl IntoIterator<Item = impl Into<Item>>, reason: Reason) -> Vec<Self> {
        items.into_iter().map(|item| Self::new(item, reason)).collect()
    }
}

/// Why something stays.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Cause {
    /// What keeps it, unless it is a root.
    pub from: Option<Named>,
    pub reason: Reason,
}

impl Cause {
    pub fn root(reason: Reason) -> Self {
        Self { from: None, reason }
    }

    pub fn after(from: Named, reason: Reason) -> Self {
        Self { from: Some(from), reason }
    }
}

pub(crate) struct Liveness {
    pub roots: Vec<Root>,
    reached: ItemSet,
    /// By global.
    arrivals: Vec<Option<Arrival>>,
    /// See [`Self::check_complete`].
    first_unknown: Option<Error>,
}

/// How a global was first reached.
#[derive(Clone, Copy)]
struct Arrival {
    /// None for a root.
    from: MaybeId,
    reason: Reason,
}

impl Liveness {
    pub fn find(graph: &Graph, roots: Vec<Root>) -> Result<Self> {
        let module = graph.module;
        let is_node = |space: Space| matches!(space, Space::Value | Space::Metadata | Space::Comdat);
        let nothing = Self {
            roots: Vec::new(),
            reached: ItemSet::new(|space| if is_node(space) { module.count(space) } else { 0 }),
            arrivals: vec![None; module.global_count()],
            first_unknown: module.check_known().err(),
        };
        nothing.with_roots(graph, roots)
    }

    /// What is live once there are more roots.
    pub fn with_roots(mut self, graph: &Graph, roots: Vec<Root>) -> Result<Self> {
        if roots.iter().any(|root| root.index as usize >= graph.module.count(root.space)) {
            return Err(Error::malformed("damaged bitcode: named metadata lists a node that does not exist"));
        }
        self.roots.extend(&roots);
        let marker = Marker { graph, found: self, pending: roots, wave: Vec::new(), record: Record::default() };
        marker.drain()
    }

    /// Fails with the first thing on the way that was not understood, and that so may keep more alive.
    pub fn check_complete(&self) -> Result<()> {
        self.first_unknown.clone().map_or(Ok(()), Err)
    }

    #[inline]
    pub fn reaches(&self, item: impl Into<Item>) -> bool {
        self.reached.contains(item)
    }

    /// Whether a global is reached by no other: it is a root, or root metadata names it.
    pub fn is_root(&self, global: ValueId) -> bool {
        self.arrivals[global.index()].is_some_and(|arrival| arrival.from.get().is_none())
    }

    pub fn kept_on_request(&self, module: &Module) -> impl Iterator<Item = ValueId> {
        self.roots.iter().filter(|root| root.reason == Reason::Kept).filter_map(|root| module.as_global(root.item()))
    }

    /// The last step of a shortest chain from a root. `None` if the global is dead.
    pub fn cause(&self, global: ValueId) -> Option<Cause> {
        let Arrival { from, reason } = self.arrivals[global.index()]?;
        Some(Cause { from: from.get().map(ValueId).map(Named::Global), reason })
    }
}

/// Goes breadth first, so that each global's reasons lead back along a shortest chain, and so that the bodies of a
/// whole wave can be decoded at once.
struct Marker<'g, 'm> {
    graph: &'g Graph<'m>,
    found: Liveness,
    /// What the global at hand leads to. Each is a root of what lies behind it.
    pending: Vec<Root>,
    /// The globals that are marked, and whose successors are not.
    wave: Vec<ValueId>,
    record: Record<'m>,
}

impl Marker<'_, '_> {
    fn drain(mut self) -> Result<Liveness> {
        self.mark_pending(MaybeId::default())?;
        while !self.wave.is_empty() {
            self.graph.module.prepare_uses(&self.wave, self.graph.threads);
            for global in std::mem::take(&mut self.wave) {
                self.enqueue_successors(global.into(), None)?;
                self.mark_pending(MaybeId::some(global.0))?;
            }
        }
        Ok(self.found)
    }

    /// Goes through constants, comdats and metadata as far as the globals behind them.
    fn mark_pending(&mut self, from: MaybeId) -> Result<()> {
        let mut next = 0;
        while let Some((item, reason)) = self.pending.get(next).map(|root| (root.item(), root.reason)) {
            next += 1;
            if !self.found.reached.insert(item) {
                continue;
            }
            match self.graph.module.as_global(item) {
                Some(global) => {
                    self.found.arrivals[global.index()] = Some(Arrival { from, reason });
                    self.wave.push(global);
                }
                None => self.enqueue_successors(item, Some(reason))?,
            }
        }
        self.pending.clear();
        Ok(())
    }

    /// What lies behind an item that is no global has the `inherited` reason of the way there.
    fn enqueue_successors(&mut self, item: Item, inherited: Option<Reason>) -> Result<()> {
        let shown = self.graph.successors(item, &mut self.record, |successor, reason| {
            if !self.found.reached.contains(successor) {
                self.pending.push(Root::new(successor, inherited.unwrap_or(reason)));
            }
        });
        match shown {
            // That matters only if the module turns out to need a rewrite.
            Err(error) if error.kind() == ErrorKind::Unsupported => {
                self.found.first_unknown.get_or_insert(error);
                Ok(())
            }
            shown => shown,
        }
    }
}

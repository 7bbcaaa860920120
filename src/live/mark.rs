//! Finds the globals that roots reach, and the first reason for each.

use super::{Graph, Named, Reason};
use crate::bitstream::Record;
use crate::error::{Error, Result};
use crate::module::{Item, ItemSet, Module, Space, ValueId};

/// A global, or metadata whose globals are all roots.
pub(crate) type Root = (Item, Reason);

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
    /// The first thing on the way that was not understood, and that so may keep more alive.
    pub doubt: Option<Error>,
    reached: ItemSet,
    /// By global: the global that first reached it, unless it is a root, and how.
    reasons: Vec<Option<(Option<ValueId>, Reason)>>,
}

impl Liveness {
    /// Marks from `roots`. The draft must have all the additions that bear on what is live.
    pub fn new(graph: &mut Graph, roots: Vec<Root>) -> Result<Self> {
        let is_node = |space: Space| matches!(space, Space::Value | Space::Metadata | Space::Comdat);
        let mut liveness = Self {
            roots: Vec::new(),
            doubt: graph.module.doubt.clone(),
            reached: ItemSet::new(|space| if is_node(space) { graph.draft.count(space) } else { 0 }),
            reasons: vec![None; graph.module.global_count()],
        };
        liveness.add_roots(graph, roots)?;
        Ok(liveness)
    }

    /// Goes breadth first, so that each global's reasons lead back along a shortest chain, and so that the bodies of
    /// a whole wave can be decoded at once.
    pub fn add_roots(&mut self, graph: &mut Graph, roots: Vec<Root>) -> Result<()> {
        if roots.iter().any(|(root, _)| root.index as usize >= graph.draft.count(root.space)) {
            return Err(Error::malformed("damaged bitcode: named metadata lists a node that does not exist"));
        }
        let (mut wave, mut pending, mut record) = (Vec::new(), roots.clone(), Record::default());
        self.roots.extend(roots);
        self.reach(graph, None, &mut pending, &mut wave, &mut record)?;
        while !wave.is_empty() {
            graph.bodies.load(&wave)?;
            for global in std::mem::take(&mut wave) {
                let found = graph.successors(global.into(), &mut record, |item, reason| {
                    if !self.reached.contains(item) {
                        pending.push((item, reason));
                    }
                });
                Module::tolerate(found, &mut self.doubt)?;
                self.reach(graph, Some(global), &mut pending, &mut wave, &mut record)?;
            }
        }
        self.doubt = self.doubt.take().or_else(|| graph.bodies.doubt.clone());
        Ok(())
    }

    /// Marks `pending`, going through constants, comdats and metadata as far as the globals behind them.
    fn reach<'m>(
        &mut self,
        graph: &Graph<'m>,
        from: Option<ValueId>,
        pending: &mut Vec<Root>,
        wave: &mut Vec<ValueId>,
        record: &mut Record<'m>,
    ) -> Result<()> {
        let mut next = 0;
        while let Some(&(item, reason)) = pending.get(next) {
            next += 1;
            if !self.reached.insert(item) {
                continue;
            }
            if let Some(global) = graph.as_global(item) {
                self.reasons[global.index()] = Some((from, reason));
                wave.push(global);
                continue;
            }
            let found = graph.successors(item, record, |inner, _| {
                if !self.reached.contains(inner) {
                    pending.push((inner, reason));
                }
            });
            Module::tolerate(found, &mut self.doubt)?;
        }
        pending.clear();
        Ok(())
    }

    #[inline]
    pub fn reaches(&self, item: impl Into<Item>) -> bool {
        self.reached.contains(item)
    }

    /// Whether a global is reached by no other: it is a root, or root metadata names it.
    pub fn is_root(&self, global: ValueId) -> bool {
        matches!(self.reasons[global.index()], Some((None, _)))
    }

    /// The last step of a shortest chain from a root. `None` if the global is dead.
    pub fn cause(&self, global: ValueId) -> Option<Cause> {
        self.reasons[global.index()].map(|(from, reason)| Cause { from: from.map(Named::Global), reason })
    }
}

//! Carries the program's losses to its other copies, STAT and ILDB.
//!
//! Reflection fails on a stale STAT, and the linker prefers ILDB, so a stale one would bring dead code back. Each has
//! its own numbering, and STAT has no bodies to follow, so they are matched to the program by name.

use foldhash::HashSet;

use super::{Dxil, Outcome};
use crate::error::{Error, Result};
use crate::live::lists::Constructors;
use crate::live::{Graph, Liveness, Reason};
use crate::module::ValueId;

/// What a trim does to the program's symbols.
#[derive(Default)]
pub(crate) struct Losses<'m> {
    removed: HashSet<&'m [u8]>,
    made_internal: HashSet<&'m [u8]>,
}

impl<'m> Losses<'m> {
    pub fn of(graph: &Graph<'m>, liveness: &Liveness) -> Self {
        let module = graph.module;
        let mut losses = Self::default();
        for (id, _) in module.globals().filter(|&(id, _)| !module.name(id).is_empty()) {
            if !liveness.reaches(id) {
                losses.removed.insert(module.name(id));
            } else if graph.draft.changes[id.index()].becomes_internal {
                losses.made_internal.insert(module.name(id));
            }
        }
        losses
    }

    pub fn is_empty(&self) -> bool {
        self.removed.is_empty() && self.made_internal.is_empty()
    }

    /// Makes the same changes to a copy, and returns what survives of it.
    pub fn apply(&self, graph: &mut Graph, dxil: Option<&Dxil>, outcome: &Outcome) -> Result<Liveness> {
        let module = graph.module;
        if !outcome.lost_resources.is_empty() && dxil.is_none_or(|dxil| dxil.resources.len() != outcome.resource_count)
        {
            return Err(Error::malformed("its resources are not the program's; strip the part to go on without it"));
        }
        let is_removed = |id: ValueId| self.removed.contains(module.name(id));
        if let Some(constructors) = Constructors::read(module) {
            constructors.remove(&mut graph.draft, is_removed);
        }
        for id in module.select(|id, global| global.is_definition && self.made_internal.contains(module.name(id))) {
            graph.draft.changes[id.index()].becomes_internal = true;
        }
        // What has no name, or is in no program, cannot be matched: it stays if surviving code uses it.
        let follows_code =
            |name: &[u8]| !self.removed.is_empty() && (name.is_empty() || name.starts_with(b"llvm.dbg."));
        let mut roots = module.select(|id, _| !is_removed(id) && !follows_code(module.name(id)));
        let resources = dxil.iter().flat_map(|dxil| &dxil.resources);
        roots.extend(
            resources.filter(|row| !outcome.lost_resources.contains(&(row.class, row.id))).filter_map(|row| row.symbol),
        );
        Liveness::new(graph, roots.into_iter().map(|id| (id.into(), Reason::Linkage)).collect())
    }
}

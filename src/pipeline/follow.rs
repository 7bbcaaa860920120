//! Carries the program's fate over to its other copies: STAT, ILDB and those in a PDB.
//!
//! Reflection fails on a stale STAT, and the linker prefers ILDB, so a stale one would bring dead code back. Each has
//! its own numbering, and STAT has no bodies to follow, so they are matched to the program by name.

use foldhash::HashSet;

use super::analyse::Analysis;
use super::open::Program;
use crate::base::error::{Error, Result};
use crate::live::lists::FewerConstructors;
use crate::live::{Fate, Graph, Hiding, Liveness, Reason, Root};
use crate::schema::ValueId;

/// What a trim does to the program's symbols.
pub(super) struct Losses<'a> {
    analysis: &'a Analysis<'a>,
    removed: HashSet<&'a [u8]>,
    made_internal: HashSet<&'a [u8]>,
}

impl<'a> Losses<'a> {
    pub fn of(analysis: &'a Analysis<'a>) -> Self {
        let (fate, module) = (&analysis.fate, analysis.fate.module());
        let mut losses = Self { analysis, removed: HashSet::default(), made_internal: HashSet::default() };
        for (id, _) in module.globals().filter(|&(id, _)| !module.name(id).is_empty()) {
            if !fate.keeps(id) {
                losses.removed.insert(module.name(id));
            } else if fate.hiding.internal.contains(&id) {
                losses.made_internal.insert(module.name(id));
            }
        }
        losses
    }

    pub fn is_empty(&self) -> bool {
        self.removed.is_empty() && self.made_internal.is_empty()
    }

    pub fn fate_of<'c>(&self, copy: &'c Program) -> Result<Fate<'c>> {
        let (module, fallout) = (&copy.module, &self.analysis.fallout);
        let resources = copy.dxil().map_or(&[][..], |dxil| &dxil.resources);
        if !fallout.lost_resources.is_empty() && resources.len() != fallout.resource_count {
            return Err(Error::malformed("its resources are not the program's; strip the part to go on without it"));
        }
        let is_removed = |id: ValueId| self.removed.contains(module.name(id));
        // What has no name, or is in no program, cannot be matched: it stays if surviving code uses it.
        let follows_code = |id: ValueId| {
            !self.removed.is_empty() && (module.name(id).is_empty() || module.name(id).starts_with(b"llvm.dbg."))
        };
        let mut roots = module.select(|id, _| !is_removed(id) && !follows_code(id));
        let staying = resources.iter().filter(|resource| !fallout.lost_resources.contains(&resource.id));
        roots.extend(staying.filter_map(|resource| resource.symbol));

        let constructors = FewerConstructors::without(module, is_removed)?;
        let graph = Graph::new(module, Vec::new(), constructors, self.analysis.fate.graph.threads);
        let liveness = Liveness::find(&graph, Root::all(roots, Reason::Linkage))?;
        let hidden = module.select(|id, global| global.is_definition && self.made_internal.contains(module.name(id)));
        Ok(Fate { graph, liveness, hiding: Hiding::of(hidden) })
    }
}

//! What a trim does to each global of a module.

use super::{Graph, Hiding, Liveness};
use crate::module::{Linkage, Module};
use crate::schema::ValueId;

pub(crate) struct Fate<'m> {
    pub graph: Graph<'m>,
    pub liveness: Liveness,
    pub hiding: Hiding,
}

impl<'m> Fate<'m> {
    pub fn module(&self) -> &'m Module<'m> {
        self.graph.module
    }

    pub fn keeps(&self, global: ValueId) -> bool {
        self.liveness.reaches(global)
    }

    pub fn survivors(&self) -> Vec<ValueId> {
        self.module().select(|id, _| self.keeps(id))
    }

    pub fn removes_any(&self) -> bool {
        self.module().globals().any(|(id, _)| !self.keeps(id))
    }

    /// Whether any global dies or changes.
    pub fn changes_any(&self) -> bool {
        self.graph.constructors.is_some() || !self.hiding.is_empty() || self.removes_any()
    }

    /// The linkage that a global is left with.
    pub fn linkage(&self, global: ValueId) -> Linkage {
        self.hiding.linkage(self.module(), global)
    }
}

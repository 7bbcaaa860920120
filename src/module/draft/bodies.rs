//! Function bodies that stand in for the input's, because their own metadata has been edited.

use std::borrow::Cow;

use super::Draft;
use crate::base::error::Result;
use crate::base::threads::Threads;
use crate::bitstream::Block;
use crate::module::LocalMetadata;
use crate::module::body::Body;
use crate::module::uses::Uses;
use crate::schema::ValueId;

pub(super) struct EditedBody {
    /// The function block, alone at the top of a bitstream.
    bytes: Vec<u8>,
    uses: Uses,
}

impl Draft<'_> {
    /// What a global's body refers to by now.
    #[inline]
    pub fn uses(&self, global: ValueId) -> Cow<'_, Uses> {
        self.bodies.get(&global).map_or_else(|| self.module.uses(global), |edited| Cow::Borrowed(&edited.uses))
    }

    /// Lets `edit` change the metadata of each body among `globals`.
    pub fn edit_local_metadata(
        &mut self,
        globals: &[ValueId],
        threads: Threads,
        edit: impl Fn(&mut LocalMetadata) + Sync,
    ) -> Result<()> {
        let module = self.module;
        let edit_run = |run: &[ValueId]| -> Result<Vec<_>> {
            let mut edited = Vec::new();
            for body in run.iter().filter_map(|&global| self.body(global)) {
                let mut local = LocalMetadata::read(module, body)?;
                edit(&mut local);
                if let Some(bytes) = local.write()? {
                    let uses = module.collect_uses(standing_in(body.function, &bytes));
                    uses.check()?;
                    edited.push((body.function, EditedBody { bytes, uses }));
                }
            }
            Ok(edited)
        };
        let mut edited = Vec::new();
        threads.in_runs(globals, |&id| module.body_size(id), edit_run, |run| edited.extend(run))?;
        self.bodies.extend(edited);
        Ok(())
    }

    /// The body that a function has by now.
    pub(in crate::module) fn body(&self, function: ValueId) -> Option<Body<'_>> {
        match self.bodies.get(&function) {
            Some(edited) => Some(standing_in(function, &edited.bytes)),
            None => self.module.body(function),
        }
    }
}

fn standing_in(function: ValueId, bytes: &[u8]) -> Body<'_> {
    Body { function, bytes, block: Block::first_in(bytes) }
}

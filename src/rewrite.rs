//! Writes one module again, once it is known what survives of it.

use crate::analysis::Stage;
use crate::bitstream;
use crate::container::Tag;
use crate::dxil::{self, Outcome};
use crate::error::Result;
use crate::live::names::Patterns;
use crate::live::{self, Graph, Liveness};
use crate::options::{Options, Strip};
use crate::report::Savings;

/// A module, and what has been decided about it.
pub(crate) struct Rewrite<'r, 'm> {
    pub graph: Graph<'m>,
    pub liveness: &'r Liveness,
    pub stage: &'r Stage,
    pub outcome: &'r Outcome,
    /// Whether any global dies or changes.
    pub is_trimmed: bool,
    /// The part that the module is in, if it is STAT or ILDB.
    pub companion: Option<Tag>,
}

impl Rewrite<'_, '_> {
    /// The new bitcode, or `None` if `original` is to stay.
    pub fn run(mut self, original: &[u8], options: &Options) -> Result<Option<(Vec<u8>, Savings)>> {
        let module = self.graph.module;
        let strips_names = options.strip.contains(&Strip::Names);
        let is_required = self.is_trimmed || strips_names;
        // A rewrite drops an LTO summary, and that is too much to lose for the encoding alone.
        if !is_required && (!options.compact || module.has_summary()) {
            return Ok(None);
        }
        if let Some(doubt) = &self.liveness.doubt {
            return Err(doubt.clone());
        }
        if module.globals().any(|(id, _)| !self.liveness.reaches(id)) {
            self.prune_metadata()?;
        }
        if strips_names {
            let keep = Patterns::parse(&options.keep)?;
            dxil::names::strip(&mut self.graph, self.liveness, self.stage.dxil(), keep, self.companion.is_some());
        }
        // No driver reads STAT, so once it has to change, nothing speaks against compacting it.
        let compacts = options.compact || self.is_trimmed && self.companion == Some(Tag::REFLECTION);
        self.graph.draft.drops_unused_tags = compacts;
        let (plan, bodies) = live::plan(self.graph, self.liveness)?;
        let plain = plan.write(&bodies, options.threads())?;
        drop((plan, bodies));

        let mut savings = Savings::default();
        let cause = match (self.is_trimmed, strips_names) {
            (true, _) => &mut savings.trimming,
            (false, true) => &mut savings.stripping,
            (false, false) => &mut savings.compacting,
        };
        *cause = original.len() as i64 - plain.len() as i64;
        let mut bitcode = plain;
        if compacts && let Some(compact) = bitstream::compact(&bitcode, &module.encoding_rules(), options.threads())? {
            let cause = if options.compact { &mut savings.compacting } else { &mut savings.trimming };
            *cause += (bitcode.len() - compact.len()) as i64;
            bitcode = compact;
        }
        Ok((bitcode != original && (is_required || bitcode.len() < original.len())).then_some((bitcode, savings)))
    }

    fn prune_metadata(&mut self) -> Result<()> {
        let debug_rows = live::debug_info::weak_rows(self.graph.module, self.liveness);
        match self.stage {
            Stage::Finished(dxil) => {
                return dxil::prune::finished(dxil, self.outcome, &mut self.graph, self.liveness, debug_rows);
            }
            Stage::FrontEnd => dxil::prune::front_end(&mut self.graph.draft, self.liveness),
            Stage::HighLevel | Stage::Plain => {}
        }
        live::settle(&mut self.graph, self.liveness, debug_rows)
    }
}

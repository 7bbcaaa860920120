//! Writes one module again, once it is known what survives of it.

use crate::analysis::Stage;
use crate::bitstream;
use crate::container::{Part, Pieces, Program, Tag};
use crate::dxil::companion::Losses;
use crate::dxil::{self, Dxil, Outcome};
use crate::error::Result;
use crate::live::{self, Graph, Liveness};
use crate::module::{Module, Summary};
use crate::options::{Options, Strip};
use crate::strip;
use crate::strip::names::NewNames;

/// A module's new bitcode.
pub(crate) struct Rewritten {
    pub bitcode: Vec<u8>,
    /// What was there to strip.
    pub stripped: Vec<Strip>,
    /// Whether stripping took any symbol with it.
    pub drops_symbols: bool,
}

/// Rewrites STAT or ILDB, if the program's losses or the options call for it.
pub(crate) fn companion<'a>(
    part: Part<'a>,
    losses: &Losses,
    new_names: &NewNames,
    outcome: &Outcome,
    options: &Options,
) -> Result<Option<Pieces<'a>>> {
    let has_work = !losses.is_empty() || options.compact || options.strip.contains(&Strip::Names);
    // Before validator 1.5, STAT held counters and no module.
    if !has_work && !options.strip.contains(&Strip::Debug) || !Program::starts(part.data) {
        return Ok(None);
    }
    let locate = |error: crate::Error| error.after(part.offset).in_part(part.tag);
    let program = Program::open(part.data).map_err(locate)?;
    let rewrite = || {
        let module = Module::scan(program.bitcode)?;
        let stage = Dxil::read(&module).map_or(Stage::Plain, Stage::Finished);
        let mut graph = Graph::new(&module, options.threads());
        let liveness = losses.apply(&mut graph, stage.dxil(), outcome)?;
        let is_trimmed = !losses.is_empty();
        let rewrite = Rewrite {
            graph,
            liveness: &liveness,
            stage: &stage,
            outcome,
            new_names,
            is_trimmed,
            companion: Some(part.tag),
        };
        Ok(rewrite.run(program.bitcode, options)?.map(|new| program.with_bitcode(new.bitcode)))
    };
    rewrite().map_err(|error: crate::Error| locate(error.after(program.bitcode_offset())))
}

/// A module, and what has been decided about it.
pub(crate) struct Rewrite<'r, 'm> {
    pub graph: Graph<'m>,
    pub liveness: &'r Liveness,
    pub stage: &'r Stage,
    pub outcome: &'r Outcome,
    pub new_names: &'r NewNames<'r>,
    /// Whether any global dies or changes.
    pub is_trimmed: bool,
    /// The part that the module is in, if it is STAT or ILDB.
    pub companion: Option<Tag>,
}

impl Rewrite<'_, '_> {
    /// The new bitcode, or `None` if `original` is to stay.
    pub fn run(mut self, original: &[u8], options: &Options) -> Result<Option<Rewritten>> {
        let module = self.graph.module;
        let strips_names = options.strip.contains(&Strip::Names);
        let strips_debug =
            options.strip.contains(&Strip::Debug) && strip::debug_info::is_present(&self.graph, self.liveness);
        let is_required = self.is_trimmed || strips_names || strips_debug;
        // An LTO summary is too much to lose for the encoding alone.
        if !is_required && (!options.compact || module.summary == Summary::Unknown) {
            return Ok(None);
        }
        if let Some(doubt) = &self.liveness.doubt {
            return Err(doubt.clone());
        }
        if module.globals().any(|(id, _)| !self.liveness.reaches(id)) {
            self.prune_metadata()?;
        }
        if strips_debug {
            strip::debug_info::strip(&mut self.graph, self.liveness, self.stage.dxil().is_some())?;
        }
        match self.companion {
            None if strips_names => {
                strip::names::strip_program(&mut self.graph, self.liveness, self.stage.dxil(), self.new_names)?
            }
            Some(_) if strips_names => strip::names::strip_copy(&mut self.graph, self.new_names),
            _ => {}
        }
        let drops_symbols = self.graph.draft.changes.iter().any(|change| change.is_dropped);
        // No driver reads STAT, so once it has to change, nothing speaks against compacting it.
        let compacts = options.compact || self.is_trimmed && self.companion == Some(Tag::REFLECTION);
        self.graph.draft.drops_unused_tags = compacts;
        self.graph.draft.changes_object_code |= self.is_trimmed;
        let (plan, bodies) = live::plan(self.graph, self.liveness)?;
        let mut bitcode = plan.write(&bodies, options.threads())?;
        drop((plan, bodies));

        if compacts && let Some(compact) = bitstream::compact(&bitcode, &module.encoding_rules(), options.threads())? {
            bitcode = compact;
        }
        let stripped = [strips_debug.then_some(Strip::Debug), strips_names.then_some(Strip::Names)];
        let is_better = bitcode != original && (is_required || bitcode.len() < original.len());
        Ok(is_better.then(|| Rewritten { bitcode, stripped: stripped.into_iter().flatten().collect(), drops_symbols }))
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

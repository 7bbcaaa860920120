//! Writes one module again, once it is known what survives of it.

use crate::analysis::Stage;
use crate::bitstream::{self, Abbrev, Field, Kind, Tail};
use crate::container::Tag;
use crate::dxil::{self, Outcome};
use crate::error::Result;
use crate::live::{self, Graph, Liveness};
use crate::module::Module;
use crate::module::codes::{block, metadata, types};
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
        if !self.is_trimmed && !strips_names && !options.compact {
            return Ok(None);
        }
        if let Some(doubt) = &self.liveness.doubt {
            return Err(doubt.clone());
        }
        if module.globals().any(|(id, _)| !self.liveness.reaches(id)) {
            self.prune_metadata()?;
        }
        if strips_names {
            dxil::names::strip(&mut self.graph, self.liveness, self.stage.dxil(), self.companion.is_some());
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
        if compacts && let Some(compact) = bitstream::compact(&bitcode, &encoding_rules(module), options.threads())? {
            let cause = if options.compact { &mut savings.compacting } else { &mut savings.trimming };
            *cause += (bitcode.len() - compact.len()) as i64;
            bitcode = compact;
        }
        let is_required = self.is_trimmed || strips_names;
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

/// What the compact encoder has to know about LLVM.
fn encoding_rules(module: &Module) -> bitstream::Rules {
    let strings =
        Abbrev { code: Field::Literal(metadata::STRINGS.into()), fields: vec![Field::Vbr(6); 2], tail: Tail::Blob };
    bitstream::Rules {
        module_block: block::MODULE,
        body_block: block::FUNCTION,
        kind_of: |block_id, code| match (block_id, code) {
            (block::METADATA, metadata::STRING) => Kind::ByteString,
            (block::METADATA, metadata::NAME | metadata::KIND) | (block::TYPES, types::STRUCT_NAME) => Kind::Name,
            (block::VALUE_NAMES | block::METADATA_KINDS | block::BUNDLE_TAGS, _) => Kind::Name,
            _ => Kind::Numbers,
        },
        blobs: (!module.is_llvm_3_7()).then_some((block::METADATA, strings)),
    }
}

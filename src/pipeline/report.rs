//! Says what a trim has done.

use std::borrow::Cow;

use foldhash::HashSet;

use super::analyse::Analysis;
use super::assemble::Output;
use super::measure::Meter;
use super::open::Input;
use super::recipe::{Encoding, Recipe};
use crate::base::error::Result;
use crate::base::options::{Options, Strip};
use crate::base::report::{Report, Savings};
use crate::base::symbol::Symbol;
use crate::base::warning::{Note, Warning, WarningKind};
use crate::container::{Container, Part, Tag};
use crate::live::{Liveness, Reason};
use crate::module::Summary;
use crate::passes::debug_info;
use crate::schema::ValueId;

pub(super) fn report(
    input: &Input,
    analysis: &Analysis,
    recipe: &Recipe,
    output: &Output,
    meter: &Meter,
    options: &Options,
) -> Result<Report> {
    let (fate, module) = (&analysis.fate, analysis.fate.module());
    let made_internal = module.select(|id, _| fate.keeps(id) && fate.hiding.internal.contains(&id));
    let mut report = Report {
        changed: output.bytes.is_some(),
        removed: removed(input, analysis),
        made_internal: made_internal.into_iter().map(|id| module.symbol(id)).collect(),
        stripped: output.stripped.clone(),
        savings: savings(input, recipe, output, meter)?,
        warnings: warnings(input, analysis, recipe, output).into_iter().map(Warning::from).collect(),
        notes: notes(input, analysis, recipe, output, options),
        helper_export_size: helper_export_size(input, analysis, options)?,
        ..Report::default()
    };
    if let Some(old) = &input.container {
        let rebuilt = output.bytes.as_deref().map(Container::open).transpose()?;
        describe_containers(old, rebuilt.as_ref().unwrap_or(old), &mut report);
    }
    Ok(report)
}

fn removed(input: &Input, analysis: &Analysis) -> Vec<Symbol> {
    let module = &input.program.module;
    // A resource is listed as one, and not as its variable.
    let resources: HashSet<ValueId> = input.program.dxil().iter().flat_map(|dxil| dxil.resource_symbols()).collect();
    let globals = module.select(|id, _| !analysis.fate.keeps(id) && !resources.contains(&id));
    let symbols = globals.into_iter().map(|id| module.symbol(id));
    let mut removed: Vec<Symbol> = symbols.chain(analysis.fallout.removed.iter().cloned()).collect();
    removed.sort_by_cached_key(|symbol| symbol.kind);
    removed
}

/// Marks again, but decodes nothing again.
fn helper_export_size(input: &Input, analysis: &Analysis, options: &Options) -> Result<usize> {
    if !analysis.may_want_shaders_only(input, options) {
        return Ok(0);
    }
    let (fate, module) = (&analysis.fate, analysis.fate.module());
    let others = fate.liveness.roots.iter().filter(|root| root.reason != Reason::Export).copied().collect();
    let without = input.program.work(|| Liveness::find(&fate.graph, others))?;
    Ok(module.select(|id, _| fate.keeps(id) && !without.reaches(id)).into_iter().map(|id| module.body_size(id)).sum())
}

/// In the order trim, strip, encode: each is what its step adds to those before it.
fn savings(input: &Input, recipe: &Recipe, output: &Output, meter: &Meter) -> Result<Savings> {
    let Some(bytes) = &output.bytes else { return Ok(Savings::default()) };
    let after_stripping = match recipe.encoding {
        Encoding::Original => bytes.len(),
        _ => meter.size_under(&Recipe { encoding: Encoding::Original, ..recipe.clone() })?,
    };
    let only_trimming = || meter.size_under(&Recipe { renews_hash: recipe.renews_hash, ..Recipe::default() });
    let after_trimming = match (!output.stripped.is_empty()).then(only_trimming) {
        None => after_stripping,
        // A part that cannot be trimmed can still be stripped, and then all is saved by that.
        Some(Err(error)) if error.part().is_some() => input.bytes.len(),
        Some(size) => size?,
    };
    let saved = |before: usize, after: usize| before as i64 - after as i64;
    Ok(Savings {
        trimming: saved(input.bytes.len(), after_trimming),
        stripping: saved(after_trimming, after_stripping),
        compacting: saved(after_stripping, bytes.len()),
    })
}

fn warnings(input: &Input, analysis: &Analysis, recipe: &Recipe, output: &Output) -> Vec<WarningKind> {
    let mut warnings = [analysis.warnings.as_slice(), &analysis.fallout.warnings].concat();
    for holder in [Strip::Reflection, Strip::Debug] {
        let is_left = |part: &Part| part.goes_with(holder) && recipe.strips(part).is_none();
        let is_in_program = || holder == Strip::Debug && debug_info::is_present(&analysis.fate);
        let is_asked_to_stay = recipe.new_names.is_some() && !recipe.strip.contains(&holder);
        if is_asked_to_stay && (input.parts().iter().any(is_left) || is_in_program()) {
            warnings.push(WarningKind::NamesRemain { holder });
        }
    }
    if output.outdates_pdb {
        warnings.push(WarningKind::PdbOutdated);
    }
    if output.rewrites_program && input.program.module.summary == Summary::Unknown {
        warnings.push(WarningKind::SummaryDropped);
    }
    warnings
}

fn notes(input: &Input, analysis: &Analysis, recipe: &Recipe, output: &Output, options: &Options) -> Vec<Note> {
    let mut notes = Vec::new();
    if !options.exports.is_empty() && !analysis.selection.has_match {
        notes.push(Note::NotNarrowed);
    }
    let was_to_be_encoded = recipe.encoding != Encoding::Original && !output.rewrites_program;
    if was_to_be_encoded && input.program.module.summary == Summary::Unknown {
        notes.push(Note::SummaryInTheWay);
    }
    if options.sign && input.container.is_none() {
        notes.push(Note::NothingToSign);
    }
    notes
}

fn describe_containers(old: &Container, new: &Container, report: &mut Report) {
    (report.old_hash, report.new_hash) = (old.hash(), new.hash());
    report.old_debug_name = old.debug_name().map(Cow::into_owned);
    report.debug_name = new.debug_name().map(Cow::into_owned);
    report.digest = Some(new.digest());
    report.reflection_size = new.find(Tag::REFLECTION).map_or(0, |part| part.size());
}

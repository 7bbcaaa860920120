//! The last phase: puts the new modules in the input's framing, with every other part true to them.

use std::borrow::Cow;
use std::collections::BTreeMap;

use super::analyse::Analysis;
use super::open::Input;
use super::pdb;
use super::recipe::Recipe;
use super::write::Written;
use crate::base::error::Result;
use crate::base::options::Strip;
use crate::container::pdb::debug_name_part;
use crate::container::rdat::Rdat;
use crate::container::{self, Container, Hash, Pieces, ProgramPart, Signing, Tag};

#[derive(Default)]
pub(crate) struct Output {
    /// `None` if the output is the input.
    pub bytes: Option<Vec<u8>>,
    /// The separate PDB for the new hash.
    pub pdb: Option<Vec<u8>>,
    /// What was there to strip, in the parts and in the program.
    pub(super) stripped: Vec<Strip>,
    pub(super) rewrites_program: bool,
    /// Whether the hash has changed, and all the debug info is in a PDB that has not followed it.
    pub(super) outdates_pdb: bool,
}

/// New data for the parts of a container, by the offset of the old. Some tags can come twice.
pub(super) type NewParts<T> = BTreeMap<usize, T>;

pub(super) fn assemble(
    input: &Input,
    analysis: &Analysis,
    recipe: &Recipe,
    mut modules: Vec<Written>,
    pdb: Option<&[u8]>,
    signs: bool,
) -> Result<Output> {
    let program = modules.iter().find(|module| module.task.part == Tag::PROGRAM);
    let mut output =
        Output { stripped: stripped(input, recipe, program), rewrites_program: program.is_some(), ..Output::default() };
    let Some(container) = &input.container else {
        output.bytes = modules.pop().map(|module| match input.program.header {
            Some(header) => header.with_bitcode(module.bitcode).concat(),
            None => module.bitcode,
        });
        return Ok(output);
    };

    let new_hash = program.and_then(|program| program.hash);
    match (new_hash, pdb) {
        (Some(hash), Some(old)) => output.pdb = Some(pdb::follow(old, container, hash, analysis)?),
        (Some(_), None) => output.outdates_pdb = relies_on_separate_pdb(container, recipe),
        (None, _) => {}
    }

    let mut new_parts: NewParts<Pieces> = NewParts::new();
    for (offset, data) in dependent_parts(input, analysis, recipe, new_hash, pdb.is_some())? {
        new_parts.insert(offset, vec![Cow::Owned(data)]);
    }
    for Written { task, bitcode, .. } in modules {
        let old = container.find(task.part).expect("a module is written for the part that it came from");
        new_parts.insert(old.offset, ProgramPart::open(old.data)?.with_bitcode(bitcode));
    }
    let signing = if signs { Signing::Retail } else { input.signing()? };
    if !new_parts.is_empty() || !output.stripped.is_empty() || input.signing() != Ok(signing) {
        output.bytes = Some(rebuild(container, recipe, new_parts, signing));
    }
    Ok(output)
}

/// `-Zi` names a PDB whether or not one is written, so a name means little beside ILDB, even if that is stripped now.
fn relies_on_separate_pdb(container: &Container, recipe: &Recipe) -> bool {
    let embeds_debug_info = container.find(Tag::DEBUG).is_some() || keeps_private_pdb(container, recipe);
    container.debug_name().is_some() && !embeds_debug_info
}

fn keeps_private_pdb(container: &Container, recipe: &Recipe) -> bool {
    container.parts.iter().any(|part| part.is_private_pdb() && recipe.strips(part).is_none())
}

/// The new data of the parts that describe the program, and hold no copy of it.
pub(super) fn dependent_parts(
    input: &Input,
    analysis: &Analysis,
    recipe: &Recipe,
    new_hash: Option<Hash>,
    has_separate_pdb: bool,
) -> Result<NewParts<Vec<u8>>> {
    let mut parts = NewParts::new();
    let Some(container) = &input.container else { return Ok(parts) };
    let fallout = &analysis.fallout;
    for part in container.parts.iter().filter(|part| recipe.strips(part).is_none()) {
        let new = match (part.tag, new_hash) {
            (Tag::PIPELINE_STATE, _) => fallout.pipeline_state.clone(),
            (Tag::FEATURES, _) => fallout.features.map(|features| features.0.to_le_bytes().to_vec()),
            (Tag::RUNTIME_DATA, _) => runtime_data(input, analysis, recipe, part.data)?,
            (Tag::HASH, Some(hash)) => Some(container::hash_part(hash)),
            (Tag::PRIVATE, Some(hash)) if part.is_private_pdb() => {
                Some(pdb::follow(part.data, container, hash, analysis).map_err(|error| error.in_part(part.tag))?)
            }
            (Tag::DEBUG_NAME, Some(hash)) if has_separate_pdb || keeps_private_pdb(container, recipe) => {
                container.debug_name().map(|old| debug_name_part(&old, hash))
            }
            _ => None,
        };
        parts.extend(new.map(|data| (part.offset, data)));
    }
    Ok(parts)
}

/// RDAT lists every function by name, internal ones too.
fn runtime_data(input: &Input, analysis: &Analysis, recipe: &Recipe, original: &[u8]) -> Result<Option<Vec<u8>>> {
    let (module, narrowed) = (&input.program.module, &analysis.fallout.runtime_data);
    let Some(names) = &recipe.new_names else { return Ok(narrowed.clone()) };
    if !module.definitions().into_iter().any(|function| names.of(module.name(function)).is_some()) {
        return Ok(narrowed.clone());
    }
    let rdat = Rdat::open(narrowed.as_deref().unwrap_or(original), input.program.bitcode.len())?;
    Ok(rdat.renamed(|old| names.of(old))?.or_else(|| narrowed.clone()))
}

fn stripped(input: &Input, recipe: &Recipe, program: Option<&Written>) -> Vec<Strip> {
    let applies = |&strip: &Strip| match (strip, program) {
        (Strip::Debug, Some(program)) if program.task.strips_debug => true,
        (Strip::Names, Some(program)) => program.task.strips_names,
        _ => input.parts().iter().any(|part| recipe.strips(part) == Some(strip)),
    };
    Strip::ALL.iter().copied().filter(applies).collect()
}

fn rebuild(container: &Container, recipe: &Recipe, mut new: NewParts<Pieces>, signing: Signing) -> Vec<u8> {
    let mut parts = Vec::with_capacity(container.parts.len());
    for part in container.parts.iter().filter(|part| recipe.strips(part).is_none()) {
        parts.push((part.tag, new.remove(&part.offset).unwrap_or_else(|| vec![Cow::Borrowed(part.data)])));
    }
    container.rebuild(&parts, signing)
}

//! Decides which of an input's modules have to be written again, and how.

use super::analyse::Analysis;
use super::follow::Losses;
use super::open::{Input, Program};
use super::recipe::{Encoding, Recipe};
use crate::base::error::Result;
use crate::base::options::Strip;
use crate::container::{Part, Tag};
use crate::dxil::Fallout;
use crate::live::Fate;
use crate::module::Summary;
use crate::passes::debug_info;
use crate::passes::names::NewNames;

/// One module to edit and write.
pub(super) struct Rewrite<'r> {
    pub program: &'r Program<'r>,
    pub fate: &'r Fate<'r>,
    pub fallout: &'r Fallout,
    pub new_names: Option<&'r NewNames<'r>>,
    pub task: Task,
    pub needs_hash: bool,
}

/// Under one analysis, the same task gives the same bytes.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Task {
    pub part: Tag,
    pub trims: bool,
    pub strips_debug: bool,
    pub strips_names: bool,
    pub encoding: Encoding,
}

impl Task {
    /// Whether it changes records, and not only their encoding.
    pub fn edits(self) -> bool {
        self.trims || self.strips_debug || self.strips_names
    }

    /// No driver reads STAT, so once it has to change, nothing speaks against compacting it.
    pub fn is_always_compact(self) -> bool {
        self.trims && self.part == Tag::REFLECTION
    }
}

/// Gives `work` a rewrite for each module that needs one: the program, and its copies beside it on another thread.
pub(super) fn for_each_module<T: Send>(
    input: &Input,
    analysis: &Analysis,
    recipe: &Recipe,
    work: impl Fn(&Rewrite) -> Result<Option<T>> + Sync,
) -> Result<Vec<T>> {
    let (program, fate) = (&input.program, &analysis.fate);
    let trims = fate.changes_any();
    let mut copies: Vec<Part> = input.parts().iter().copied().filter(Part::is_copy).collect();
    copies.retain(|part| recipe.strips(part).is_none() && (trims || recipe.may_rewrite()));

    let of_program = || program.work(|| run(program, fate, trims, analysis, recipe, &work));
    let of_copies = || {
        let mut done = Vec::new();
        for &part in &copies {
            if let Some(copy) = input.copy_in(part)? {
                done.extend(for_copy(copy, analysis, recipe, &work)?);
            }
        }
        Ok(done)
    };
    let shared_work = if copies.is_empty() { 0 } else { program.bitcode.len() };
    let (of_program, of_copies): (_, Result<Vec<T>>) = fate.graph.threads.join(shared_work, of_program, of_copies);
    Ok(of_program?.into_iter().chain(of_copies?).collect())
}

/// The same for one copy of the program.
pub(super) fn for_copy<T>(
    copy: &Program,
    analysis: &Analysis,
    recipe: &Recipe,
    work: impl Fn(&Rewrite) -> Result<Option<T>>,
) -> Result<Option<T>> {
    let losses = Losses::of(analysis);
    copy.work(|| run(copy, &losses.fate_of(copy)?, !losses.is_empty(), analysis, recipe, work))
}

fn run<T>(
    program: &Program,
    fate: &Fate,
    trims: bool,
    analysis: &Analysis,
    recipe: &Recipe,
    work: impl Fn(&Rewrite) -> Result<Option<T>>,
) -> Result<Option<T>> {
    let mut task = Task {
        part: program.tag(),
        trims,
        strips_debug: recipe.strip.contains(&Strip::Debug) && debug_info::is_present(fate),
        strips_names: recipe.new_names.is_some(),
        encoding: recipe.encoding,
    };
    if task.encoding == Encoding::Original && task.is_always_compact() {
        task.encoding = Encoding::Compact;
    }
    // An LTO summary is too much to lose for the encoding alone.
    if !task.edits() && (task.encoding == Encoding::Original || program.module.summary == Summary::Unknown) {
        return Ok(None);
    }
    fate.liveness.check_complete()?;
    let needs_hash = recipe.renews_hash && task.part == Tag::PROGRAM;
    work(&Rewrite { program, fate, fallout: &analysis.fallout, new_names: recipe.new_names.as_ref(), task, needs_hash })
}

//! The second phase: finds what is live under the options, and what follows from that.

use super::open::Input;
use super::{exclude, roots};
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::options::Options;
use crate::base::warning::WarningKind;
use crate::container::Tag;
use crate::dxil::{Fallout, subobjects};
use crate::live::{Fate, Named, Reason, Selection};
use crate::names::NameCheck;

pub(crate) struct Analysis<'i> {
    pub selection: Selection,
    pub fate: Fate<'i>,
    pub fallout: Fallout,
    pub warnings: Vec<WarningKind>,
}

/// The part of an analysis that says why something stays.
pub(crate) struct Marking<'i> {
    pub selection: Selection,
    pub fate: Fate<'i>,
    warnings: Vec<WarningKind>,
}

pub(crate) fn analyse<'i>(input: &'i Input, options: &Options) -> Result<Analysis<'i>> {
    let Marking { selection, fate, mut warnings } = mark(input, options)?;
    warnings.extend(exclude::warnings(input, &selection, &fate));
    let program = &input.program;
    let pipeline_state = input.part(Tag::PIPELINE_STATE).zip(program.header.map(|header| header.kind()));
    let fallout = match program.dxil() {
        Some(dxil) => program.work(|| Fallout::find(dxil, &selection, &fate, &input.runtime_data, pipeline_state))?,
        None => Fallout::default(),
    };
    Ok(Analysis { selection, fate, fallout, warnings })
}

pub(crate) fn mark<'i>(input: &'i Input, options: &Options) -> Result<Marking<'i>> {
    input.program.work(|| {
        let (selection, mut warnings) = select(input, options)?;
        let fate = roots::decide(input, &selection, options.threads(), &mut warnings)?;
        if fate.changes_any() {
            fate.liveness.check_complete()?;
        }
        Ok(Marking { selection, fate, warnings })
    })
}

impl Analysis<'_> {
    /// Whether this has both shaders and other exports, and nobody has said which of them are wanted.
    pub fn may_want_shaders_only(&self, input: &Input, options: &Options) -> bool {
        let has_root = |reason: Reason| self.fate.liveness.roots.iter().any(|root| root.reason == reason);
        options.exports.is_empty()
            && !input.interface.exports.is_empty()
            && has_root(Reason::Entry)
            && has_root(Reason::Export)
    }
}

impl Input<'_> {
    /// Which of the names in `options` match something here.
    pub fn check_names(&self, options: &Options) -> Result<NameCheck> {
        let (module, interface) = (&self.program.module, &self.interface);
        Ok(Selection::new(module, interface, options)?.name_check(module, interface))
    }
}

/// What the options select, with all that the subobjects among it cannot stay without.
fn select(input: &Input, options: &Options) -> Result<(Selection, Vec<WarningKind>)> {
    let (module, interface) = (&input.program.module, &input.interface);
    let mut selection = Selection::new(module, interface, options)?;
    if !options.allow_unmatched_names {
        let names = selection.name_check(module, interface);
        input.check_all_names_are_known(&names).and_then(|()| names.finish())?;
        if !options.exports.is_empty() && !selection.has_match {
            return Err(Error::new(ErrorKind::Roots, "the list of exports names only resources"));
        }
    }
    selection.check_ambiguity(interface)?;
    let names_subobjects =
        !selection.subobjects.is_empty() || selection.excluded.iter().any(|named| named.subobject().is_some());
    let directory = if names_subobjects { input.directory(&selection) } else { None };
    let with_requested = |selection: Selection| match &directory {
        Some(directory) => subobjects::with_requested(directory, selection),
        None => (selection, Vec::new()),
    };
    if !selection.excluded.is_empty() {
        if let Some(directory) = &directory {
            selection.excluded.extend(directory.shaders_of_excluded_groups().into_iter().map(Named::Global));
        }
        (selection, _) = with_requested(selection);
        exclude::remove_roots(input, &mut selection);
    }
    Ok(with_requested(selection))
}

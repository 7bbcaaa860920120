//! Makes the subobjects that the options name stay, by selecting what they cannot stay without.

use foldhash::HashSet;

use super::{Directory, Survivors};
use crate::base::symbol::{Symbol, SymbolKind};
use crate::base::warning::WarningKind;
use crate::container::rdat::SubobjectKind;
use crate::live::{Cause, Named, Reason, Root, Selection};
use crate::schema::ValueId;

/// `selection`, and all that the subobjects in it hold.
///
/// A hit group holds its shaders, and an association its exports. A setting holds its associations only if all of them
/// would go, since it would then be a default. There is a warning for each such setting.
pub(crate) fn with_requested(directory: &Directory, mut selection: Selection) -> (Selection, Vec<WarningKind>) {
    let requests = selection.subobjects.clone();
    for request in &requests {
        selection.causes.entry(Named::Subobject(request.subobject)).or_insert(Cause::root(request.reason));
    }
    let mut holder = Holder { directory, selection, expanded: HashSet::default(), held_names: HashSet::default() };
    for request in &requests {
        holder.expand(request.subobject);
    }

    let selected = holder.selection.globals();
    let survivors = Survivors::find(directory, |function| selected.contains(&function));
    let mut warnings = Vec::new();
    for setting in requests.iter().map(|request| request.subobject).filter(|&subobject| !survivors.stays(subobject)) {
        for &association in directory.associations_of(setting) {
            holder.subobject(association, Cause::after(Named::Subobject(setting), Reason::InAssociation));
        }
        let setting = Symbol::new(SymbolKind::Subobject, directory.subobjects[setting].name);
        warnings.push(WarningKind::KeptAssociations { setting });
    }
    warnings.dedup();
    (holder.selection, warnings)
}

struct Holder<'h, 'r> {
    directory: &'h Directory<'r>,
    selection: Selection,
    expanded: HashSet<usize>,
    /// Many subobjects can name the same overloads.
    held_names: HashSet<(&'r [u8], Reason)>,
}

impl<'r> Holder<'_, 'r> {
    fn subobject(&mut self, subobject: usize, cause: Cause) {
        self.selection.causes.entry(Named::Subobject(subobject)).or_insert(cause);
        self.expand(subobject);
    }

    /// Holds what a subobject names. This goes no deeper than from an association to a hit group.
    fn expand(&mut self, subobject: usize) {
        if !self.expanded.insert(subobject) {
            return;
        }
        let (directory, holder) = (self.directory, Named::Subobject(subobject));
        match &directory.subobjects[subobject].kind {
            SubobjectKind::HitGroup { shaders } => {
                for name in shaders {
                    self.functions(name, &[directory.shaders_called(name)], Cause::after(holder, Reason::HitGroup));
                }
            }
            SubobjectKind::Association { exports, .. } => {
                let cause = Cause::after(holder, Reason::Associated);
                for name in exports {
                    if let Some(overloads) = directory.functions_called(name) {
                        self.functions(name, &[&overloads.shaders, &overloads.others], cause);
                    }
                    if let Some(group) = directory.hit_group_called(name) {
                        self.subobject(group, cause);
                    }
                }
            }
            SubobjectKind::Setting { .. } => {}
        }
    }

    fn functions(&mut self, name: &'r [u8], functions: &[&[ValueId]], cause: Cause) {
        if self.held_names.insert((name, cause.reason)) {
            for &function in functions.iter().copied().flatten() {
                self.selection.exports.push(Root::new(function, cause.reason));
                self.selection.causes.entry(Named::Global(function)).or_insert(cause);
            }
        }
    }
}

//! Takes what the options exclude out of a selection, and says what stays all the same.

use foldhash::HashSet;

use super::open::Input;
use super::trace::{self, Tracer};
use crate::base::warning::WarningKind;
use crate::live::{Fate, Named, Root, Selection};
use crate::schema::ValueId;

/// How many steps of a chain a warning has.
const LONGEST_CHAIN: usize = 16;

/// Leaves only the requests for subobjects that were named outright, since those stay whatever they need.
pub(super) fn remove_roots(input: &Input, selection: &mut Selection) {
    let Selection { excluded, exports, kept, .. } = selection;
    let globals: HashSet<ValueId> = excluded.iter().filter_map(|&named| input.interface.global(named)).collect();
    let is_left = |root: &Root| !globals.contains(&ValueId(root.item().index));
    selection.is_narrowed |= !exports.iter().all(is_left);
    exports.retain(is_left);
    kept.retain(is_left);
    selection.named.retain(|named| !globals.contains(named));
    selection.subobjects.retain(|request| request.is_named && !excluded.contains(&Named::Subobject(request.subobject)));
    selection.causes.clear();
}

pub(super) fn warnings(input: &Input, selection: &Selection, fate: &Fate) -> Vec<WarningKind> {
    if selection.excluded.is_empty() {
        return Vec::new();
    }
    let mut tracer = Tracer::new(input, selection, fate, input.directory(selection).as_ref());
    let mut warnings = Vec::new();
    // A resource's name can be its variable's too.
    let mut seen = HashSet::default();
    for &named in
        selection.excluded.iter().filter(|&&named| input.interface.global(named).is_none_or(|id| seen.insert(id)))
    {
        let last = tracer.trace(named);
        let mut links: Vec<_> = trace::backwards(&tracer.links, last).take(LONGEST_CHAIN + 1).collect();
        let Some(first) = links.last() else { continue };
        let root = (links.len() <= LONGEST_CHAIN).then(|| first.reason.label());
        links.reverse();
        warnings
            .push(WarningKind::ExcludedStays { root, chain: links.iter().map(|link| link.symbol.clone()).collect() });
    }
    warnings
}

//! Which ray-tracing subobjects outlive the shaders that they name.

use foldhash::{HashMap, HashSet};

use crate::container::rdat::{Rdat, SubobjectKind};
use crate::text;

pub(super) struct Survivors<'a> {
    /// By subobject.
    pub kept: Vec<bool>,
    /// The functions and hit groups that associations can no longer name.
    pub lost_names: HashSet<&'a [u8]>,
    pub warnings: Vec<String>,
}

/// `functions` says which of the RDAT's functions stay. Names that this library never defined are another's, and stay.
pub(super) fn survivors<'a>(rdat: &Rdat<'a>, functions: &[bool]) -> Survivors<'a> {
    let mut stays: HashMap<&[u8], bool> = HashMap::default();
    for (function, &is_kept) in rdat.functions.iter().zip(functions).filter(|_| !rdat.subobjects.is_empty()) {
        for name in [function.name, function.short_name].into_iter().filter(|name| !name.is_empty()) {
            *stays.entry(name).or_default() |= is_kept;
        }
    }
    let mut lost_names: HashSet<&[u8]> = stays.iter().filter(|(_, stays)| !**stays).map(|(&name, _)| name).collect();
    let mut kept = vec![true; rdat.subobjects.len()];
    let mut warnings = Vec::new();

    for (subobject, kept) in rdat.subobjects.iter().zip(&mut kept) {
        let SubobjectKind::HitGroup { shaders } = &subobject.kind else { continue };
        let find = |wanted: bool| shaders.iter().find(|&shader| stays.get(shader) == Some(&wanted));
        let Some(lost) = find(false) else { continue };
        *kept = false;
        lost_names.insert(subobject.name);
        if let Some(survivor) = find(true) {
            let [group, lost, survivor] = [subobject.name, lost, survivor].map(text::printable);
            warnings.push(format!("removed hit group {group}: {survivor} stays, but {lost} does not"));
        }
    }

    // An association without exports is a default for all of them, and so is a subobject without associations.
    // Neither may become one by losing names.
    let mut is_still_associated: HashMap<&[u8], bool> = HashMap::default();
    for (association, kept) in rdat.subobjects.iter().zip(&mut kept) {
        if let SubobjectKind::Association { subobject, exports } = &association.kind {
            *kept = exports.is_empty() || exports.iter().any(|export| !lost_names.contains(export));
            *is_still_associated.entry(subobject).or_default() |= *kept;
        }
    }
    for (subobject, kept) in rdat.subobjects.iter().zip(&mut kept) {
        if let SubobjectKind::Other { .. } = subobject.kind {
            *kept = is_still_associated.get(subobject.name) != Some(&false);
        }
    }
    Survivors { kept, lost_names, warnings }
}

//! The part of a module's interface that the options select.

use std::collections::BTreeSet;

use foldhash::{HashMap, HashSet};

use super::names::{NameCheck, Patterns, Sought};
use super::{Cause, Interface, Named, Reason, Root};
use crate::error::{Error, ErrorKind, Result};
use crate::module::{Module, ValueId};
use crate::options::Options;

pub(crate) struct Selection {
    /// Whether fewer than all entries and exports were asked for.
    pub is_narrowed: bool,
    /// Whether the list of exports picks an entry, an export or a subobject.
    pub has_match: bool,
    /// The selected entries and exports.
    pub exports: Vec<Root>,
    /// What is to be kept besides.
    pub kept: Vec<Root>,
    /// The subobjects that were asked for, by index, as exports or as kept.
    pub subobjects: Vec<(usize, Reason)>,
    /// How the subobjects that were asked for come to hold other subobjects, and functions.
    pub causes: HashMap<Named, Cause>,
    /// The exports that were named outright, and not just by a glob.
    pub named: BTreeSet<ValueId>,
    /// The names in each option, and which of them have matched.
    searches: Vec<(Sought, Patterns)>,
}

impl Selection {
    pub fn new(module: &Module, interface: &Interface, options: &Options) -> Result<Self> {
        let (mut wanted, mut keep) = (Patterns::parse(&options.exports)?, Patterns::parse(&options.keep)?);
        let mut offered: Vec<(ValueId, Reason)> = interface.entries.iter().map(|&id| (id, Reason::Entry)).collect();
        if !options.shaders_only {
            offered.extend(interface.exports.iter().map(|&id| (id, Reason::Export)));
        }

        let offers = offered.iter().map(|&(id, _)| (Named::Global(id), module.name(id)));
        let mut outright = wanted.find_named(offers.clone().chain(interface.subobject_names()));
        // A glob never picks a hidden helper, a variable of a shader module or a setting, but its own name does.
        let visible = module.globals().filter(|(_, global)| !options.shaders_only && global.is_visible());
        let unoffered = wanted.find_named(visible.map(|(id, _)| (id, module.name(id))));
        outright.extend(unoffered.iter().copied().map(Named::Global));
        // A resource is no export, so its name keeps it and narrows nothing.
        let resources = wanted.find_named(interface.resource_names(module));
        let globbed = wanted.find_globbed(offers.chain(interface.hit_group_names()));
        let picked: BTreeSet<Named> = outright.iter().copied().chain(globbed).collect();

        let has_match = !picked.is_empty();
        offered.retain(|&(id, _)| !has_match || picked.contains(&Named::Global(id)));
        offered.extend(unoffered.into_iter().map(|id| (id, Reason::Export)));
        let kept = [keep.find(interface.names(module)), resources].concat();
        let subobjects = |all: &mut dyn Iterator<Item = &Named>, reason: Reason| -> Vec<(usize, Reason)> {
            all.filter_map(|named| Some((named.subobject()?, reason))).collect()
        };
        Ok(Self {
            is_narrowed: has_match || options.shaders_only,
            has_match,
            exports: offered.into_iter().map(|(id, reason)| (id.into(), reason)).collect(),
            kept: kept.iter().filter_map(|&named| Some((interface.global(named)?.into(), Reason::Kept))).collect(),
            subobjects: [subobjects(&mut picked.iter(), Reason::Export), subobjects(&mut kept.iter(), Reason::Kept)]
                .concat(),
            causes: HashMap::default(),
            named: outright.into_iter().filter_map(|named| interface.global(named)).collect(),
            searches: vec![(Sought::Export, wanted), (Sought::Symbol, keep)],
        })
    }

    /// All that is selected or kept.
    pub fn globals(&self) -> HashSet<ValueId> {
        self.exports.iter().chain(&self.kept).map(|(root, _)| ValueId(root.index)).collect()
    }

    pub fn name_check(&self, module: &Module, interface: &Interface) -> NameCheck {
        NameCheck::new(self.searches.clone(), interface.names(module).map(|(_, name)| name))
    }

    /// Fails if it is for the module to say what its exports are, and it says two things.
    pub fn check_ambiguity(&self, interface: &Interface) -> Result<()> {
        let exports = self.exports.iter().filter(|(_, reason)| *reason == Reason::Export);
        let (mut doubtful, marked): (HashSet<_>, HashSet<_>) =
            exports.map(|(root, _)| ValueId(root.index)).partition(|id| interface.doubtful.contains(id));
        doubtful.retain(|id| !self.named.contains(id));
        // Beside a marked export, a second run would take what only a glob picked for a helper.
        if !doubtful.is_empty() && (!self.is_narrowed || !marked.is_empty()) {
            let message = "some exports are marked by hlsl.export and others only by visibility, so an unmarked \
                           function could be a helper or an export; name each export with --exports";
            return Err(Error::new(ErrorKind::Roots, message));
        }
        Ok(())
    }
}

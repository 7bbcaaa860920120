//! The part of a module's interface that the options select.

use std::collections::BTreeSet;

use foldhash::{HashMap, HashSet};

use super::{Cause, Interface, Named, Reason, Root};
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::options::Options;
use crate::module::Module;
use crate::names::{NameCheck, Patterns, Sought};
use crate::schema::ValueId;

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
    pub subobjects: Vec<Request>,
    /// How the subobjects that were asked for come to hold other subobjects, and functions.
    pub causes: HashMap<Named, Cause>,
    /// The exports that were named outright, and not just by a glob.
    pub named: BTreeSet<ValueId>,
    /// What is to be no root. It is still among the others until the subobjects have had their say.
    pub excluded: BTreeSet<Named>,
    /// The names in each option, and which of them have matched.
    searches: Vec<(Sought, Patterns)>,
}

#[derive(Clone, Copy)]
pub(crate) struct Request {
    pub subobject: usize,
    pub reason: Reason,
    /// Whether it was asked for by more than a glob among the exports.
    pub is_named: bool,
}

impl Selection {
    pub fn new(module: &Module, interface: &Interface, options: &Options) -> Result<Self> {
        let (mut wanted, mut keep) = (Patterns::parse(&options.exports)?, Patterns::parse(&options.keep)?);
        let mut exports = Root::all(interface.entries.iter().copied(), Reason::Entry);
        if !options.shaders_only {
            exports.extend(Root::all(interface.exports.iter().copied(), Reason::Export));
        }

        let mut unwanted = Patterns::parse(&options.exclude)?;
        let mut excluded = BTreeSet::from_iter(unwanted.find_named(interface.names(module)));
        let all_offers =
            interface.entries.iter().chain(&interface.exports).map(|&id| (Named::Global(id), module.name(id)));
        excluded.extend(unwanted.find_globbed(all_offers.chain(interface.hit_group_names())));

        let offers = exports.iter().map(global_of).map(|id| (Named::Global(id), module.name(id)));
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
        exports.retain(|root| !has_match || picked.contains(&Named::Global(global_of(root))));
        exports.extend(Root::all(unoffered, Reason::Export));
        let kept = [keep.find(interface.names(module)), resources].concat();
        let mut subobjects: Vec<Request> =
            requests(&picked, Reason::Export).chain(requests(&kept, Reason::Kept)).collect();
        let named_subobjects: HashSet<usize> =
            outright.iter().chain(&kept).filter_map(|named| named.subobject()).collect();
        subobjects.iter_mut().for_each(|request| request.is_named = named_subobjects.contains(&request.subobject));
        Ok(Self {
            is_narrowed: has_match || options.shaders_only,
            has_match,
            exports,
            kept: Root::all(kept.iter().filter_map(|&named| interface.global(named)), Reason::Kept),
            subobjects,
            causes: HashMap::default(),
            named: outright.into_iter().filter_map(|named| interface.global(named)).collect(),
            excluded,
            searches: vec![(Sought::Export, wanted), (Sought::Symbol, keep), (Sought::Export, unwanted)],
        })
    }

    /// All that is selected or kept.
    pub fn globals(&self) -> HashSet<ValueId> {
        self.exports.iter().chain(&self.kept).map(global_of).collect()
    }

    pub fn name_check(&self, module: &Module, interface: &Interface) -> NameCheck {
        NameCheck::new(self.searches.clone(), interface.names(module).map(|(_, name)| name))
    }

    /// Fails if it is for the module to say what its exports are, and it says two things.
    pub fn check_ambiguity(&self, interface: &Interface) -> Result<()> {
        let exports = self.exports.iter().filter(|root| root.reason == Reason::Export).map(global_of);
        let (mut doubtful, marked): (Vec<_>, Vec<_>) = exports.partition(|id| interface.doubtful.contains(id));
        doubtful.retain(|id| !self.named.contains(id));
        // Beside a marked export, a second run would take what only a glob picked for a helper.
        if !doubtful.is_empty() && (!self.is_narrowed || !marked.is_empty()) {
            let message = "some exports are marked by hlsl.export and others only by visibility, so an unmarked \
                           function could be a helper or an export; name each export";
            return Err(Error::new(ErrorKind::Roots, message));
        }
        Ok(())
    }
}

/// Only globals are selected.
fn global_of(root: &Root) -> ValueId {
    ValueId(root.item().index)
}

fn requests<'n>(all: impl IntoIterator<Item = &'n Named>, reason: Reason) -> impl Iterator<Item = Request> {
    all.into_iter().filter_map(move |named| Some(Request { subobject: named.subobject()?, reason, is_named: false }))
}

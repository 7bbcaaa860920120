//! Says why something stays, from the causes that marking recorded.

use std::collections::BTreeSet;

use foldhash::{HashMap, HashSet};

use super::open::Input;
use crate::base::error::Result;
use crate::base::symbol::{Symbol, SymbolKind};
use crate::dxil::subobjects::{Directory, Survivors};
use crate::live::{Cause, Fate, Named, Reason, Selection};
use crate::names::{NameCheck, Patterns, Sought};
use crate::schema::ValueId;

/// One step of a chain. Chains share their starts.
#[derive(Clone, Debug)]
pub(crate) struct Link {
    pub reason: Reason,
    pub symbol: Symbol,
    previous: Option<usize>,
}

/// From the link at `last` to its root.
pub(crate) fn backwards(links: &[Link], last: Option<usize>) -> impl Iterator<Item = &Link> {
    std::iter::successors(last, |&link| links[link].previous).map(|link| &links[link])
}

/// Follows causes back to their roots, each only once.
pub(crate) struct Tracer<'t, 'a> {
    input: &'t Input<'a>,
    selection: &'t Selection,
    fate: &'t Fate<'t>,
    /// By subobject.
    subobject_causes: Vec<Option<Cause>>,
    /// The resources that each variable is the symbol of.
    resources: HashMap<ValueId, Vec<usize>>,
    pub links: Vec<Link>,
    link_of: HashMap<Named, usize>,
}

impl<'t, 'a> Tracer<'t, 'a> {
    pub fn new(
        input: &'t Input<'a>,
        selection: &'t Selection,
        fate: &'t Fate<'t>,
        directory: Option<&Directory>,
    ) -> Self {
        let survivors = directory.map(|directory| Survivors::find(directory, |id| fate.keeps(id)));
        let subobject_causes = survivors.map(|survivors| survivors.causes).unwrap_or_default();
        let mut resources: HashMap<ValueId, Vec<usize>> = HashMap::default();
        for (index, resource) in input.interface.resources.iter().enumerate() {
            resources.entry(resource.variable).or_default().push(index);
        }
        Self { input, selection, fate, subobject_causes, resources, links: Vec::new(), link_of: HashMap::default() }
    }

    /// What `name` asks about.
    pub fn find(&self, name: &str, directory: Option<&Directory>) -> Result<(BTreeSet<Named>, NameCheck)> {
        let all = || self.input.interface.names(&self.input.program.module);
        let mut patterns = Patterns::parse(&[name.to_owned()])?;
        let found = patterns.find(all());
        let check = NameCheck::new(vec![(Sought::Symbol, patterns)], all().map(|(_, name)| name));
        self.input.check_all_names_are_known(&check)?;

        let (mut asked, mut seen_overloads) = (BTreeSet::new(), HashSet::default());
        for named in found {
            if let Named::Global(variable) = named
                && let Some(resources) = self.resources.get(&variable)
            {
                asked.extend(resources.iter().copied().map(Named::Resource));
                continue;
            }
            asked.insert(named);
            if let (Named::Subobject(subobject), Some(directory)) = (named, directory) {
                for overloads in directory.shaders_in(subobject).filter(|all| seen_overloads.insert(all.as_ptr())) {
                    asked.extend(overloads.iter().copied().map(Named::Global));
                }
            }
        }
        Ok((asked, check))
    }

    /// Adds the links that lead to `named`, and returns the last. `None` if it does not stay.
    pub fn trace(&mut self, named: Named) -> Option<usize> {
        let (mut unlinked, mut next) = (Vec::new(), Some(named));
        while let Some(current) = next.filter(|current| !self.link_of.contains_key(current)) {
            let cause = self.cause(current)?;
            unlinked.push((current, cause.reason));
            next = cause.from;
        }
        let mut previous = next.map(|linked| self.link_of[&linked]);
        for (current, reason) in unlinked.into_iter().rev() {
            self.link_of.insert(current, self.links.len());
            self.links.push(Link { reason, symbol: self.symbol(current), previous });
            previous = Some(self.links.len() - 1);
        }
        previous
    }

    fn cause(&self, named: Named) -> Option<Cause> {
        let Self { selection, fate, .. } = self;
        let requested = selection.causes.get(&named).copied();
        match named {
            Named::Subobject(index) => self.subobject_causes[index].map(|cause| requested.unwrap_or(cause)),
            Named::Global(_) | Named::Resource(_) => {
                let cause = fate.liveness.cause(self.input.interface.global(named)?)?;
                // Marking takes what a subobject holds for a root.
                Some(requested.filter(|requested| requested.reason == cause.reason).unwrap_or(cause))
            }
        }
    }

    pub fn symbol(&self, named: Named) -> Symbol {
        let interface = &self.input.interface;
        match named {
            Named::Global(id) => match self.resources.get(&id) {
                Some(resources) => self.symbol(Named::Resource(resources[0])),
                None => self.input.program.module.symbol(id),
            },
            Named::Resource(index) => Symbol::new(SymbolKind::Resource, &interface.resources[index].name),
            Named::Subobject(index) => Symbol::new(SymbolKind::Subobject, &interface.subobjects[index].name),
        }
    }
}

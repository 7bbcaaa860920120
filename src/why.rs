//! Says why a symbol stays, from the reasons that marking recorded.

use foldhash::{HashMap, HashSet};

use crate::analysis::Analysis;
use crate::error::{Error, ErrorKind};
use crate::input::Input;
use crate::live::Reason;
use crate::live::names::{NameCheck, Patterns, SYMBOL};
use crate::module::ValueId;
use crate::options::Options;
use crate::report::{Symbol, SymbolKind};

/// Why one symbol stays, or that it does not.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Explanation {
    /// The symbol that was asked about.
    pub symbol: Symbol,
    /// A shortest chain from a root to the symbol, both included. Empty if a trim removes the symbol.
    pub chain: Vec<Step>,
}

/// One link of a chain.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Step {
    /// How the step before reaches this one or, in the first step, why it is a root.
    pub reason: Reason,
    /// What is reached.
    pub symbol: Symbol,
}

/// Explains each symbol that `name` matches, given the roots that `options` select.
///
/// `name` is written like those of [`Options::exports`]. A hit group stands for its shaders.
///
/// ```
/// let library = std::fs::read("testdata/dxil/rt-narrow-6-6/input.dxil")?;
/// let explained = dxtrim::why(&library, "WoodMap", &dxtrim::Options::default())?;
///
/// let root = &explained[0].chain[0];
/// assert_eq!(root.reason, dxtrim::Reason::Entry);
/// assert!(root.symbol.name.starts_with("?wood@"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
///
/// As for [`trim`](crate::trim), except that the digest is not checked; and if `name` matches nothing.
pub fn why(input: &[u8], name: &str, options: &Options) -> Result<Vec<Explanation>, Error> {
    let input = Input::open(input)?;
    let module = input
        .module()?
        .ok_or_else(|| Error::new(ErrorKind::Name, "the container has no DXIL part, and so no symbols"))?;
    let Analysis { subject, selection, liveness, .. } = Analysis::run(&module, &input, options)?;
    let hit_groups = &subject.interface.hit_groups;

    let names = [name];
    let mut patterns = Patterns::parse(&names)?;
    let mut asked = module.select(|id, _| patterns.matches(module.name(id)));
    asked.extend(hit_groups.iter().filter(|(group, _)| patterns.matches(group)).flat_map(|(_, shaders)| shaders));
    // A resource's name need not be its symbol's.
    let resources = subject.stage.dxil().map(|dxil| dxil.resource_names(&module)).unwrap_or_default();
    asked.extend(resources.iter().filter(|(_, name)| patterns.matches(name)).map(|&(symbol, _)| symbol));
    let known =
        module.globals().map(|(id, _)| module.name(id)).chain(hit_groups.iter().map(|(group, _)| group.as_slice()));
    NameCheck::new(patterns.unmatched(SYMBOL).collect(), known).finish()?;
    asked.sort_unstable();
    asked.dedup();

    let resources: HashSet<ValueId> = resources.into_iter().map(|(symbol, _)| symbol).collect();
    let symbol_of = |id: ValueId| {
        let symbol = Symbol::of(&module, id);
        Symbol { kind: if resources.contains(&id) { SymbolKind::Resource } else { symbol.kind }, ..symbol }
    };
    let named_groups = selection.hit_groups.iter().map(|&index| &hit_groups[index]);
    let group_of: HashMap<ValueId, &[u8]> =
        named_groups.flat_map(|(group, shaders)| shaders.iter().map(|&shader| (shader, group.as_slice()))).collect();
    let explain = |id: ValueId| {
        let links = liveness.chain(id);
        module.effort.spend(links.len() * 64)?;
        let group =
            links.first().filter(|(_, reason)| *reason == Reason::HitGroup).and_then(|(root, _)| group_of.get(root));
        let group = group.map(|name| Step { reason: Reason::Export, symbol: Symbol::new(SymbolKind::Subobject, name) });
        let steps = links.into_iter().map(|(id, reason)| Step { reason, symbol: symbol_of(id) });
        Ok(Explanation { symbol: symbol_of(id), chain: group.into_iter().chain(steps).collect() })
    };
    asked.into_iter().map(explain).collect()
}

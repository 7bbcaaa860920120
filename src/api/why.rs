//! Says why a symbol stays, from the causes that marking recorded.

use std::collections::BTreeSet;

use foldhash::{HashMap, HashSet};

use super::{Bundle, Shader};
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::limits::Effort;
use crate::base::options::Options;
use crate::base::symbol::{Symbol, SymbolKind};
use crate::base::text;
use crate::base::threads::Threads;
use crate::dxil::subobjects::{Directory, Survivors};
use crate::live::{Cause, Named, Reason};
use crate::names::{NameCheck, Patterns, Sought};
use crate::pipeline::{self, Input, Marking};
use crate::schema::ValueId;

/// Why one symbol stays, or that it does not.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Explanation {
    /// In a header or a blob, the [name](crate::Member::name) of the shader that the symbol is in.
    pub member: Option<String>,
    /// The symbol that was asked about, named as a trim's report names it.
    pub symbol: Symbol,
    /// If it is a resource, the name of its variable, still mangled. Resources can share a name, but not this.
    pub variable: Option<String>,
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

/// The result of [`explain`]. Its chains share their steps, so it grows only as the input does.
#[derive(Clone, Debug)]
pub struct Explanations(Vec<Answers>);

/// Those of one shader.
#[derive(Clone, Debug)]
struct Answers {
    member: Option<String>,
    questions: Vec<Question>,
    links: Vec<Link>,
}

#[derive(Clone, Debug)]
struct Question {
    symbol: Symbol,
    variable: Option<String>,
    /// The link that ends its chain, if it stays.
    last: Option<usize>,
}

#[derive(Clone, Debug)]
struct Link {
    step: Step,
    previous: Option<usize>,
}

impl Explanations {
    /// The symbols that were asked about, in the order of [`iter`](Self::iter).
    pub fn symbols(&self) -> impl ExactSizeIterator<Item = &Symbol> {
        self.questions().map(|(_, question)| &question.symbol)
    }

    /// The [`member`](Explanation::member) that each is in, in the same order.
    pub fn members(&self) -> impl ExactSizeIterator<Item = Option<&str>> {
        self.questions().map(|(answers, _)| answers.member.as_deref())
    }

    /// Spells out one chain at a time: first those of globals, then of resources, then of subobjects.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Explanation> {
        self.questions().map(|(Answers { member, links, .. }, Question { symbol, variable, last })| {
            let backwards = std::iter::successors(*last, |&link| links[link].previous);
            let mut chain: Vec<Step> = backwards.map(|link| links[link].step.clone()).collect();
            chain.reverse();
            Explanation { member: member.clone(), symbol: symbol.clone(), variable: variable.clone(), chain }
        })
    }

    fn questions(&self) -> impl ExactSizeIterator<Item = (&Answers, &Question)> {
        let all = self.0.iter().flat_map(|answers| answers.questions.iter().map(move |question| (answers, question)));
        all.collect::<Vec<_>>().into_iter()
    }
}

/// Explains each symbol, resource and subobject that `name` matches, given the roots that `options` select.
///
/// `name` is written like those of [`Options::keep`]. A hit group brings its shaders with it. In a [`Bundle`], it
/// has to match in only one shader.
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
/// As for [`explain`]; and if the chains together would take far more memory than the input, as those to every function
/// of a long call chain do. `explain` has no such limit.
pub fn why(input: &[u8], name: &str, options: &Options) -> Result<Vec<Explanation>, Error> {
    const BYTES_PER_STEP: usize = 64;
    let memory = Effort::new(input.len() * 8);
    let afford = |one: Explanation| memory.spend(one.chain.len() * BYTES_PER_STEP).map(|()| one);
    explain(input, name, options)?.iter().map(afford).collect()
}

/// Does as [`why`], but spells each chain out only when it is wanted.
///
/// ```
/// let library = std::fs::read("testdata/dxil/rt-narrow-6-6/input.dxil")?;
/// let explanations = dxtrim::explain(&library, "*", &dxtrim::Options::default())?;
///
/// assert!(explanations.iter().all(|explained| !explained.chain.is_empty()));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
///
/// As for [`trim`](crate::trim), except that the digest is not checked; and if `name` matches nothing.
pub fn explain(input: &[u8], name: &str, options: &Options) -> Result<Explanations, Error> {
    let bundle = Bundle::open(input)?;
    let answered = bundle.map(options, |member, options| {
        member.with_shader(Threads::NONE, |shader| shader.answer(name, member.name, options))
    })?;
    Explanations::of(answered.into_iter().collect::<Result<Vec<_>>>()?.into_iter().flatten())
}

impl Explanations {
    fn of(answered: impl IntoIterator<Item = (Answers, NameCheck)>) -> Result<Self> {
        let no_symbols = || Error::new(ErrorKind::Name, "it has no DXIL, and so no symbols");
        let (answers, checks): (Vec<_>, Vec<_>) = answered.into_iter().unzip();
        checks.into_iter().reduce(NameCheck::merge).ok_or_else(no_symbols)?.finish()?;
        Ok(Self(answers))
    }
}

impl Shader<'_> {
    /// See [`explain`](crate::explain).
    pub fn explain(&self, name: &str, options: &Options) -> Result<Explanations, Error> {
        Explanations::of(self.answer(name, None, options)?)
    }

    /// `None` if it has no program.
    fn answer(&self, name: &str, member: Option<&str>, options: &Options) -> Result<Option<(Answers, NameCheck)>> {
        let Some(input) = self.input() else { return Ok(None) };
        let marking = pipeline::mark(input, options)?;
        let directory = input.directory();
        let mut tracer = Tracer::new(input, &marking, directory.as_ref());
        let (asked, check) = tracer.find(name, directory.as_ref())?;
        let questions = asked.into_iter().map(|named| tracer.ask(named)).collect();
        Ok(Some((Answers { member: member.map(str::to_owned), questions, links: tracer.links }, check)))
    }
}

/// Follows causes back to their roots, each only once.
struct Tracer<'t, 'a> {
    input: &'t Input<'a>,
    marking: &'t Marking<'t>,
    /// By subobject.
    subobject_causes: Vec<Option<Cause>>,
    /// The resources that each variable is the symbol of.
    resources: HashMap<ValueId, Vec<usize>>,
    links: Vec<Link>,
    link_of: HashMap<Named, usize>,
}

impl<'t, 'a> Tracer<'t, 'a> {
    fn new(input: &'t Input<'a>, marking: &'t Marking<'t>, directory: Option<&Directory>) -> Self {
        let survivors = directory.map(|directory| Survivors::find(directory, |id| marking.fate.keeps(id)));
        let subobject_causes = survivors.map(|survivors| survivors.causes).unwrap_or_default();
        let mut resources: HashMap<ValueId, Vec<usize>> = HashMap::default();
        for (index, resource) in input.interface.resources.iter().enumerate() {
            resources.entry(resource.variable).or_default().push(index);
        }
        Self { input, marking, subobject_causes, resources, links: Vec::new(), link_of: HashMap::default() }
    }

    /// What `name` asks about.
    fn find(&self, name: &str, directory: Option<&Directory>) -> Result<(BTreeSet<Named>, NameCheck)> {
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

    fn ask(&mut self, named: Named) -> Question {
        let (module, interface) = (&self.input.program.module, &self.input.interface);
        let variable = interface.global(named).filter(|_| matches!(named, Named::Resource(_)));
        let variable = variable.map(|variable| text::printable(module.name(variable)));
        Question { symbol: self.symbol(named), variable, last: self.trace(named) }
    }

    /// Adds the links that lead to `named`, and returns the last. `None` if it does not stay.
    fn trace(&mut self, named: Named) -> Option<usize> {
        let (mut unlinked, mut next) = (Vec::new(), Some(named));
        while let Some(current) = next.filter(|current| !self.link_of.contains_key(current)) {
            let cause = self.cause(current)?;
            unlinked.push((current, cause.reason));
            next = cause.from;
        }
        let mut previous = next.map(|linked| self.link_of[&linked]);
        for (current, reason) in unlinked.into_iter().rev() {
            self.link_of.insert(current, self.links.len());
            self.links.push(Link { step: Step { reason, symbol: self.symbol(current) }, previous });
            previous = Some(self.links.len() - 1);
        }
        previous
    }

    fn cause(&self, named: Named) -> Option<Cause> {
        let Marking { selection, fate, .. } = self.marking;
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

    fn symbol(&self, named: Named) -> Symbol {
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

//! Says why a symbol stays.

use super::{Bundle, Shader};
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::limits::Effort;
use crate::base::options::Options;
use crate::base::symbol::Symbol;
use crate::base::text;
use crate::live::{Named, Reason};
use crate::names::NameCheck;
use crate::pipeline;
use crate::pipeline::trace::{self, Link, Tracer};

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
            let step = |link: &Link| Step { reason: link.reason, symbol: link.symbol.clone() };
            let mut chain: Vec<Step> = trace::backwards(links, *last).map(step).collect();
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
    let answered = bundle
        .map(options, |member, options| member.with_shader(|shader| shader.answer(name, member.name, options)))?;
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
        let directory = input.directory(&marking.selection);
        let mut tracer = Tracer::new(input, &marking.selection, &marking.fate, directory.as_ref());
        let (asked, check) = tracer.find(name, directory.as_ref())?;
        let ask = |named: Named| {
            let variable = input.interface.global(named).filter(|_| matches!(named, Named::Resource(_)));
            let variable = variable.map(|variable| text::printable(input.program.module.name(variable)));
            Question { symbol: tracer.symbol(named), variable, last: tracer.trace(named) }
        };
        let questions = asked.into_iter().map(ask).collect();
        Ok(Some((Answers { member: member.map(str::to_owned), questions, links: tracer.links }, check)))
    }
}

//! What is to be done besides trimming.

use foldhash::HashSet;

use super::analyse::Analysis;
use super::open::Input;
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::mangling::short_name;
use crate::base::options::{Options, Strip};
use crate::container::Part;
use crate::passes::names::NewNames;
use crate::schema::ValueId;

/// One for each encoder in `encode/`.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) enum Encoding {
    #[default]
    Original,
    Compact,
    Compressible,
}

impl Encoding {
    fn of(options: &Options) -> Result<Self> {
        match (options.compact, options.compressible) {
            (false, false) => Ok(Self::Original),
            (true, false) => Ok(Self::Compact),
            (false, true) => Ok(Self::Compressible),
            (true, true) => Err(Error::new(ErrorKind::Options, "a module cannot be both compact and compressible")),
        }
    }
}

#[derive(Clone, Default)]
pub(crate) struct Recipe<'r> {
    pub(super) strip: &'r [Strip],
    pub(super) encoding: Encoding,
    /// If names are stripped.
    pub(super) new_names: Option<NewNames<'r>>,
    /// Whether another program gets another HASH.
    pub(super) renews_hash: bool,
}

impl<'r> Recipe<'r> {
    pub fn new(input: &Input, analysis: &Analysis<'r>, options: &'r Options) -> Result<Self> {
        Self::only_trimming(input, options).with(input, analysis, &options.strip, Encoding::of(options)?)
    }

    pub fn only_trimming(input: &Input, options: &Options) -> Self {
        let has_hash = input.container.as_ref().is_some_and(|container| container.hash().is_some());
        Self { renews_hash: has_hash && !options.keep_hash, ..Self::default() }
    }

    /// This recipe with other things to strip, and another encoding.
    pub fn with<'n>(
        &self,
        input: &Input,
        analysis: &Analysis<'n>,
        strip: &'n [Strip],
        encoding: Encoding,
    ) -> Result<Recipe<'n>> {
        let program = &input.program;
        let choose = || NewNames::choose(&analysis.fate, program.dxil(), &spared(input, analysis));
        let new_names = strip.contains(&Strip::Names).then(|| program.work(choose)).transpose()?;
        Ok(Recipe { strip, encoding, new_names, renews_hash: self.renews_hash })
    }

    /// Whether it can change a module in which nothing is dead.
    pub(super) fn may_rewrite(&self) -> bool {
        self.encoding != Encoding::Original || self.new_names.is_some() || self.strip.contains(&Strip::Debug)
    }

    /// The word that takes a part out, if any does.
    pub(super) fn strips(&self, part: &Part) -> Option<Strip> {
        self.strip.iter().copied().find(|&strip| part.goes_with(strip))
    }
}

/// What keeps its name although no linker reads it: subobjects name it, or the same options must find it again.
fn spared(input: &Input, analysis: &Analysis) -> HashSet<ValueId> {
    let module = &input.program.module;
    let mut spared: HashSet<ValueId> =
        analysis.selection.kept.iter().filter_map(|root| module.as_global(root.item())).collect();
    let named: HashSet<&[u8]> = input.runtime_data.readable().iter().flat_map(|rdat| rdat.associated_names()).collect();
    if !named.is_empty() {
        spared.extend(
            module.select(|id, _| named.contains(module.name(id)) || named.contains(short_name(module.name(id)))),
        );
    }
    spared
}

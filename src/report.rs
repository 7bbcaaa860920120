//! What a trim did.

use crate::module::{GlobalKind, Module, ValueId};
use crate::options::Strip;
use crate::text;

/// What [`trim`](crate::trim) did to an input.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Report {
    /// Whether the output differs from the input.
    pub changed: bool,
    /// What went from the program.
    pub removed: Vec<Symbol>,
    /// What stays, but has become internal.
    pub made_internal: Vec<Symbol>,
    /// What was asked to be stripped, and was there.
    pub stripped: Vec<Strip>,
    /// The bytes saved, by cause.
    pub savings: Savings,
    /// The bytes that stripping reflection would still save.
    pub reflection_size: usize,
    /// The input's HASH part, if it has one.
    pub old_hash: Option<[u8; 16]>,
    /// The output's HASH part, if it has one.
    pub new_hash: Option<[u8; 16]>,
    /// The name or path that the input gives for its PDB, in its ILDN part.
    pub old_debug_name: Option<String>,
    /// The same for the output.
    pub debug_name: Option<String>,
    /// The digest in the output's header, if it is a container.
    pub digest: Option<[u8; 16]>,
    /// Whether the input's only debug info is a PDB that has not followed the hash. See
    /// [`trim_with_pdb`](crate::trim_with_pdb).
    pub outdates_pdb: bool,
    /// Results that may not be what was meant.
    pub warnings: Vec<String>,
    /// Why an option had nothing to do here.
    pub notes: Vec<String>,
}

/// Bytes saved. Each figure is what its step adds to those before it, so the three add up to the input's size less the
/// output's, and one can be slightly negative.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Savings {
    /// By removing what is dead.
    pub trimming: i64,
    /// By [`Options::strip`](crate::Options::strip).
    pub stripping: i64,
    /// By [`Options::compact`](crate::Options::compact).
    pub compacting: i64,
}

impl Savings {
    /// All the bytes saved.
    pub fn total(self) -> i64 {
        self.trimming + self.stripping + self.compacting
    }
}

impl std::ops::AddAssign for Savings {
    fn add_assign(&mut self, other: Self) {
        self.trimming += other.trimming;
        self.stripping += other.stripping;
        self.compacting += other.compacting;
    }
}

/// Something in a program that has a name.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Symbol {
    /// What it is.
    pub kind: SymbolKind,
    /// Its name, still mangled, made [`printable`](crate::printable). Empty if it has none.
    pub name: String,
}

/// What a [`Symbol`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum SymbolKind {
    /// A function with a body.
    Function,
    /// A function without one: an import, an intrinsic or a DXIL operation.
    Declaration,
    /// A global variable.
    Variable,
    /// An alias or an ifunc.
    Alias,
    /// A texture, buffer or sampler of a DXIL module.
    Resource,
    /// A hit group, root signature, configuration or association of a ray-tracing library.
    Subobject,
}

impl SymbolKind {
    /// Every kind.
    pub const ALL: &[Self] =
        &[Self::Function, Self::Declaration, Self::Variable, Self::Alias, Self::Resource, Self::Subobject];

    /// A lower-case noun.
    pub fn label(self) -> &'static str {
        match self {
            Self::Function => "function",
            Self::Declaration => "declaration",
            Self::Variable => "variable",
            Self::Alias => "alias",
            Self::Resource => "resource",
            Self::Subobject => "subobject",
        }
    }
}

impl Symbol {
    pub(crate) fn new(kind: SymbolKind, name: &[u8]) -> Self {
        Self { kind, name: text::printable(name) }
    }

    pub(crate) fn of(module: &Module, id: ValueId) -> Self {
        let global = module.global(id);
        let kind = match global.kind {
            GlobalKind::Function if global.is_definition => SymbolKind::Function,
            GlobalKind::Function => SymbolKind::Declaration,
            GlobalKind::Variable => SymbolKind::Variable,
            GlobalKind::Alias | GlobalKind::Ifunc => SymbolKind::Alias,
        };
        Self::new(kind, module.name(id))
    }
}

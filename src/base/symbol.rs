//! How reports name things.

use super::text;

/// Something in a program that has a name.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Symbol {
    /// What it is.
    pub kind: SymbolKind,
    /// Its name, still mangled, made [`printable`](crate::printable). Empty if it has none.
    pub name: String,
    /// Only where `name` has escapes.
    unescaped: Option<Box<[u8]>>,
}

impl Symbol {
    /// Its name as the program has it, but for LLVM's leading 0x01 marker. This can hold any bytes.
    pub fn raw_name(&self) -> &[u8] {
        self.unescaped.as_deref().unwrap_or(self.name.as_bytes())
    }

    pub(crate) fn new(kind: SymbolKind, name: &[u8]) -> Self {
        let (raw, name) = (text::unmarked(name), text::printable(name));
        Self { kind, unescaped: (raw != name.as_bytes()).then(|| raw.into()), name }
    }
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

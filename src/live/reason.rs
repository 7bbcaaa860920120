//! The reasons that a symbol can have to stay.

/// Why a symbol stays: how it is a root, or how the symbol before it in a chain reaches it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Reason {
    /// A root: a shader entry.
    Entry,
    /// A root: an export of a shader library.
    Export,
    /// A root: named in [`Options::keep`](crate::Options::keep).
    Kept,
    /// A root: a definition that a linker can see.
    Linkage,
    /// A root: a list such as `llvm.used` or `llvm.global_ctors`.
    List,
    /// A root: the symbol of a resource that stays although no live code uses it.
    Resource,
    /// A root: dead, but perhaps the only reason for a shader flag that the module declares.
    ShaderFlag,
    /// A root: the hull shader of a patch-constant function that stays, and is valid only beside one.
    HullShader,
    /// A root: named in the module's assembly text.
    Assembly,
    /// A root: a function such as `memcpy`, which the code generator may add calls to.
    RuntimeCall,
    /// Named by metadata that cannot do without it.
    Metadata,
    /// Called.
    Call,
    /// Used by an instruction.
    Use,
    /// Part of an initializer.
    Initializer,
    /// The target of an alias, or the resolver of an ifunc.
    Aliasee,
    /// Part of a function's prefix data.
    Prefix,
    /// Part of a function's prologue data.
    Prologue,
    /// A function's personality.
    Personality,
    /// In the same comdat.
    Comdat,
    /// In the list of constructors.
    Constructor,
    /// In the list of destructors.
    Destructor,
    /// A hull shader's patch-constant function.
    PatchConstantFunction,
    /// A work-graph node that an output names.
    NodeOutput,
    /// A work-graph node that runs on the same input records.
    SharedInput,
    /// A shader of a hit group.
    HitGroup,
    /// A root: it uses something that is kept on request, and that is not valid unused.
    User,
    /// A root: a subobject that applies to every export without one of its own.
    Default,
    /// A root: a hit group or an association that names nothing of this library's.
    OtherLibrary,
    /// A hit group that the shader is in.
    InHitGroup,
    /// An association that names it.
    InAssociation,
    /// Named by an association: its root signature or configuration, or one of its exports.
    Associated,
}

impl Reason {
    /// A few lower-case words for people. They are stable, so programs may match on them too.
    pub fn label(self) -> &'static str {
        match self {
            Self::Entry => "entry",
            Self::Export => "export",
            Self::Kept => "kept on request",
            Self::Linkage => "visible to the linker",
            Self::List => "list",
            Self::Resource => "declared resource",
            Self::ShaderFlag => "may justify a shader flag",
            Self::HullShader => "hull shader of a root",
            Self::Assembly => "named by assembly",
            Self::RuntimeCall => "runtime library call",
            Self::Metadata => "metadata",
            Self::Call => "calls",
            Self::Use => "uses",
            Self::Initializer => "initializer",
            Self::Aliasee => "aliasee",
            Self::Prefix => "prefix data",
            Self::Prologue => "prologue data",
            Self::Personality => "personality",
            Self::Comdat => "comdat",
            Self::Constructor => "constructor",
            Self::Destructor => "destructor",
            Self::PatchConstantFunction => "patch-constant function",
            Self::NodeOutput => "node output",
            Self::SharedInput => "shared input",
            Self::HitGroup => "hit group",
            Self::User => "uses what is kept",
            Self::Default => "default",
            Self::OtherLibrary => "for another library",
            Self::InHitGroup => "in hit group",
            Self::InAssociation => "in association",
            Self::Associated => "associates",
        }
    }
}

//! What a trim has to say about a result, as values. They name no option of any command.

use std::borrow::Borrow;
use std::fmt;
use std::ops::Deref;

use super::mangling::short_name;
use super::options::Strip;
use super::symbol::Symbol;
use super::text;

/// A result that may not be what was meant. It prints as, and dereferences to, a sentence.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Warning {
    kind: WarningKind,
    text: String,
}

/// What a [`Warning`] is about.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant says what its fields are")]
pub enum WarningKind {
    /// `export` was named, but goes: its linkage lets it once it is unused.
    ExportDiscarded { export: Symbol },
    /// The last of `chain` is excluded, but stays because each of the others needs the next. `root` is the
    /// [label](crate::Reason::label) of the first one's reason, unless the chain is too long to have its start.
    ExcludedStays { root: Option<&'static str>, chain: Vec<Symbol> },
    /// No entry or export is selected.
    OnlySubobjectsRemain,
    /// `function` is dead, but stays because it may be the only reason for `flag`.
    KeptForFlag { function: Symbol, flag: String },
    /// `hull_shader` stays because its `patch_constant_function` is not valid alone.
    KeptHullShader { hull_shader: Symbol, patch_constant_function: Symbol },
    /// `user` stays because `used` is kept on request, and is not valid unused.
    KeptUser { user: Symbol, used: Symbol },
    /// The exports that `setting` is associated with stay, or it would become a default.
    KeptAssociations { setting: Symbol },
    /// `group` goes with the shader that `goes`, although another of its shaders `stays`.
    HitGroupRemoved { group: Symbol, stays: Symbol, goes: Symbol },
    /// `import`, another library's shader, had `setting` through `group`, which goes.
    ImportLosesSetting { group: Symbol, import: Symbol, setting: Symbol },
    /// Names were stripped, but `holder` was not, and still has them.
    NamesRemain { holder: Strip },
    /// An LTO summary of an unknown version goes.
    SummaryDropped,
    /// The hash has changed, and the shader's only debug info is a PDB that has not followed it. See
    /// [`Shader::trim_with_pdb`](crate::Shader::trim_with_pdb).
    PdbOutdated,
}

impl Warning {
    /// What it is about, for programs that treat warnings differently.
    pub fn kind(&self) -> &WarningKind {
        &self.kind
    }
}

impl From<WarningKind> for Warning {
    fn from(kind: WarningKind) -> Self {
        Self { text: sentence(&kind), kind }
    }
}

fn sentence(kind: &WarningKind) -> String {
    let short = |symbol: &Symbol| text::printable(short_name(symbol.raw_name()));
    match kind {
        WarningKind::ExportDiscarded { export } => {
            format!("{} is named as an export, but its linkage lets it go once unused", export.name)
        }
        WarningKind::ExcludedStays { root, chain } => {
            let names: Vec<String> = chain.iter().map(short).collect();
            let start = root.map_or("... ->".to_owned(), |root| format!("({root})"));
            format!(
                "{} is excluded, but stays: {start} {}",
                names.last().map_or("", String::as_str),
                names.join(" -> ")
            )
        }
        WarningKind::OnlySubobjectsRemain => {
            "only subobjects remain: no entry or export of this module is selected".to_owned()
        }
        WarningKind::KeptForFlag { function, flag } => {
            format!(
                "kept {}: it is dead, but may be the only reason for a declared shader flag ({flag})",
                function.name
            )
        }
        WarningKind::KeptHullShader { hull_shader, patch_constant_function } => {
            let (shader, function) = (short(hull_shader), short(patch_constant_function));
            format!("kept {shader}: the patch-constant function {function} is valid only beside a hull shader")
        }
        WarningKind::KeptUser { user, used } => {
            format!("kept {}: {} is valid only beside code that uses it", short(user), short(used))
        }
        WarningKind::KeptAssociations { setting } => {
            format!("kept what {} is associated with: alone, it would be the default for every export", setting.name)
        }
        WarningKind::HitGroupRemoved { group, stays, goes } => {
            format!("removed hit group {}: {} stays, but {} does not", group.name, stays.name, goes.name)
        }
        WarningKind::ImportLosesSetting { group, import, setting } => {
            let (group, import, setting) = (&group.name, &import.name, &setting.name);
            format!("removed hit group {group}: {import}, of another library, no longer gets {setting} from it")
        }
        WarningKind::NamesRemain { holder } => {
            format!("the {} data exists to hold names, and still does", holder.label())
        }
        WarningKind::SummaryDropped => {
            "dropped an LTO summary of an unknown version; the module links as plain bitcode".to_owned()
        }
        WarningKind::PdbOutdated => "its hash has changed and no PDB has followed, so debuggers find none".to_owned(),
    }
}

/// Why an option had nothing to do. It prints as, and dereferences to, a sentence.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Note {
    /// The container has no DXIL part.
    NoProgram,
    /// The file holds shaders, but no container or module.
    OtherBackEnd,
    /// No export matches, so the module keeps them all.
    NotNarrowed,
    /// The input is no container.
    NothingToSign,
    /// Another encoding would cost the module its LTO summary.
    SummaryInTheWay,
}

impl Note {
    fn sentence(self) -> &'static str {
        match self {
            Self::NoProgram => "the container has no DXIL part, so it is left as it is",
            Self::OtherBackEnd => "it is for another back end, so it is left as it is",
            Self::NotNarrowed => "no export matches here, so the list does not narrow this module",
            Self::NothingToSign => "only a container has a digest, so there is nothing to sign",
            Self::SummaryInTheWay => "not encoded again, because that would drop its LTO summary",
        }
    }
}

/// Lets a type be printed, searched and joined as the sentence that it gives.
macro_rules! reads_as_text {
    ($type:ty, $this:ident => $text:expr) => {
        impl Deref for $type {
            type Target = str;

            fn deref(&self) -> &str {
                let $this = self;
                $text
            }
        }

        impl Borrow<str> for $type {
            fn borrow(&self) -> &str {
                self
            }
        }

        impl fmt::Display for $type {
            fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
                formatter.pad(self)
            }
        }
    };
}

reads_as_text!(Warning, warning => &warning.text);
reads_as_text!(Note, note => note.sentence());

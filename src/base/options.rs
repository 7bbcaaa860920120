//! What the caller asks for.

use std::str::FromStr;

use super::error::{Error, ErrorKind};
use super::threads::Threads;

/// What to do besides removing what is dead. The default asks for nothing more.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Options {
    /// If not empty, only these entries and exports are roots.
    ///
    /// Each is a short or mangled name, a glob or a hit group, or a list of them with `,` or `;` between.
    pub exports: Vec<String>,
    /// Exports that are not shader entries are not roots.
    pub shaders_only: bool,
    /// Further roots, named like [`exports`](Self::exports).
    pub keep: Vec<String>,
    /// These are no roots, whatever the other options say. A hit group takes with it the shaders that no other has.
    pub exclude: Vec<String>,
    /// What to leave out. A part that is absent is no error.
    pub strip: Vec<Strip>,
    /// Re-encode every module with abbreviations fitted to it.
    pub compact: bool,
    /// Re-encode every module on byte boundaries, so that shaders compress well together. This excludes `compact`.
    pub compressible: bool,
    /// Give a container the retail digest, whatever digest it had. This does not validate it.
    pub sign: bool,
    /// Leave the HASH part as it is even if the program changes.
    pub keep_hash: bool,
    /// A name that matches nothing is no error, and an input in which no export matches is not narrowed.
    ///
    /// This is for one list of names over many inputs; see [`NameCheck`](crate::NameCheck).
    pub allow_unmatched_names: bool,
    /// Never share the work on a large input among the threads of the current `rayon` pool. The output is the same.
    pub single_threaded: bool,
}

impl Options {
    /// Whether they have names that must match something.
    pub fn has_names(&self) -> bool {
        !self.exports.is_empty() || !self.keep.is_empty() || !self.exclude.is_empty()
    }

    pub(crate) fn threads(&self) -> Threads {
        Threads { allowed: !self.single_threaded }
    }
}

/// Which files of C or C++ are searched for shaders.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sources {
    /// Any.
    All,
    /// Only those that declare nothing but variables, as generated headers do. This is for files that nobody has named.
    Generated,
}

/// Something that a shader can ship without.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Strip {
    /// The STAT part.
    Reflection,
    /// All debug info and source: the ILDB and SRCI parts, a PDB in the PRIV part, and what is inside the program.
    Debug,
    /// The ILDN part: the name of the PDB.
    DebugName,
    /// The RTS0 part.
    RootSignature,
    /// The PRIV part.
    Private,
    /// The names that no validator, linker or driver reads. What must have one gets one that says nothing.
    Names,
}

impl Strip {
    /// Everything that can be stripped.
    pub const ALL: &[Self] =
        &[Self::Reflection, Self::Debug, Self::DebugName, Self::RootSignature, Self::Private, Self::Names];

    /// Its word on the command line.
    pub fn label(self) -> &'static str {
        match self {
            Self::Reflection => "reflection",
            Self::Debug => "debug",
            Self::DebugName => "debug-name",
            Self::RootSignature => "root-signature",
            Self::Private => "private",
            Self::Names => "names",
        }
    }

    /// The part that it is chiefly about.
    pub(crate) fn four_cc(self) -> Option<&'static [u8; 4]> {
        match self {
            Self::Reflection => Some(b"STAT"),
            Self::Debug => Some(b"ILDB"),
            Self::DebugName => Some(b"ILDN"),
            Self::RootSignature => Some(b"RTS0"),
            Self::Private => Some(b"PRIV"),
            Self::Names => None,
        }
    }
}

/// Takes a [`label`](Self::label) or a part's FourCC, in any letter case.
impl FromStr for Strip {
    type Err = Error;

    fn from_str(word: &str) -> Result<Self, Error> {
        let word = word.trim();
        let is_named = |strip: &&Self| {
            word.eq_ignore_ascii_case(strip.label())
                || strip.four_cc().is_some_and(|four_cc| word.as_bytes().eq_ignore_ascii_case(four_cc))
        };
        Self::ALL.iter().find(is_named).copied().ok_or_else(|| {
            let choices: Vec<&str> = Self::ALL.iter().map(|strip| strip.label()).collect();
            Error::new(ErrorKind::Name, format!("expected one of {}", choices.join(", ")))
        })
    }
}

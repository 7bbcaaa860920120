//! A parsed input, which every job starts from.

use super::recognize::{PDB, not_bitcode, recognize};
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::limits;
use crate::base::options::Options;
use crate::base::threads::Threads;
use crate::container::{Container, Tag};
use crate::names::NameCheck;
use crate::pipeline::{self, Input, Opened};
use crate::wrapper;

/// A DXContainer, a bare DXIL program or LLVM bitcode, parsed once for any number of jobs.
///
/// Each function body is decoded when a job first needs it, and not again. Threads can share one `Shader`.
///
/// ```
/// use dxtrim::{Options, Shader};
///
/// let bytes = std::fs::read("testdata/dxil/rt-narrow-6-6/input.dxil")?;
/// let library = Shader::parse(&bytes)?;
///
/// for tier in ["camera,sky", "camera,sky,wood"] {
///     let mut options = Options::default();
///     options.exports = vec![tier.into()];
///     assert!(library.trim(&options)?.bytes.len() < bytes.len());
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Shader<'a> {
    bytes: &'a [u8],
    /// `None` for a bundle's member that is for another back end.
    opened: Option<Opened<'a>>,
}

impl<'a> Shader<'a> {
    /// Reads all but the function bodies.
    ///
    /// # Errors
    ///
    /// If the input is none of these, is damaged, or is past a limit. Its digest is for each job to check.
    /// A file that only holds shaders is for a [`Bundle`](crate::Bundle) to open.
    pub fn parse(bytes: &'a [u8]) -> Result<Self, Error> {
        if !wrapper::starts_bare(bytes) {
            recognize(bytes)?;
            return Err(Error::new(ErrorKind::NotBitcode, "not one shader, but a file that holds shaders"));
        }
        limits::check_input_size(bytes.len() as u64)?;
        Self::open(bytes, Threads::NONE)
    }

    /// What it was parsed from.
    pub fn bytes(&self) -> &'a [u8] {
        self.bytes
    }

    /// See [`check_names`](crate::check_names).
    pub fn check_names(&self, options: &Options) -> Result<NameCheck, Error> {
        self.input().map_or_else(|| NameCheck::without_symbols(options), |input| input.check_names(options))
    }

    /// Parses a member of a bundle.
    pub(super) fn open(bytes: &'a [u8], ahead: Threads) -> Result<Self> {
        match wrapper::starts_bare(bytes).then(|| pipeline::open(bytes, ahead)).transpose()? {
            // Early versions of dxc wrote the debug container itself as the PDB.
            Some(Opened::WithoutProgram(container)) if container.is_pdb() => Err(not_bitcode(PDB)),
            opened => Ok(Self { bytes, opened }),
        }
    }

    /// Parses for a job that checks the digest. A wrong one explains whatever else is wrong.
    pub(super) fn parse_for(bytes: &'a [u8], options: &Options) -> Result<Self> {
        let is_wrong = |container: Container| container.part(Tag::PROGRAM).is_some() && container.signing().is_none();
        let narrows = !options.exports.is_empty() || options.shaders_only;
        Self::open(bytes, Threads { allowed: narrows && !options.single_threaded }).map_err(|error| {
            match Container::starts(bytes) && !options.sign {
                true if Container::open(bytes).is_ok_and(is_wrong) => Error::wrong_digest(),
                _ => error,
            }
        })
    }

    /// Runs `job` while the digest is checked. A wrong one is the error, whatever the job makes of the input.
    pub(super) fn checking_digest<T: Send>(
        &self,
        options: &Options,
        job: impl FnOnce() -> Result<T> + Send,
    ) -> Result<T> {
        let Some(input) = self.input().filter(|input| input.container.is_some()) else { return job() };
        let (done, signing) = options.threads().join(self.bytes.len(), job, || input.signing());
        if !options.sign {
            signing?;
        }
        done
    }

    /// For a container without DXIL, in which no name can match.
    pub(super) fn require_no_names(&self, options: &Options) -> Result<()> {
        if options.allow_unmatched_names { Ok(()) } else { self.check_names(options)?.finish() }
    }

    /// `None` for a container without DXIL.
    pub(super) fn input(&self) -> Option<&Input<'a>> {
        if let Some(Opened::WithProgram(input)) = &self.opened { Some(input) } else { None }
    }

    pub(super) fn container(&self) -> Option<&Container<'a>> {
        match self.opened.as_ref()? {
            Opened::WithProgram(input) => input.container.as_ref(),
            Opened::WithoutProgram(container) => Some(container),
        }
    }
}

//! A file, and the shaders in it.

use std::borrow::Cow;

use rayon::prelude::*;

use super::Shader;
use super::recognize::{may_hold_shaders, recognize, unrecognized};
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::limits::{self, MAX_INPUT_SIZE};
use crate::base::options::{Options, Sources};
use crate::base::threads::Threads;
use crate::names::NameCheck;
use crate::wrapper::{self, Nest};

/// Any file that dxtrim reads, as the shaders in it: C or C++ with arrays, a bgfx shader, a ShaderMake blob, or one
/// bare shader. `B` owns or borrows the file's bytes.
///
/// [`trim`](crate::trim) and the other jobs take such files as they are. This is for treating each shader in its own way.
///
/// ```
/// let header = std::fs::read("testdata/wrappers/dxc.h")?;
/// let bundle = dxtrim::Bundle::open(&header)?;
/// assert_eq!(bundle.members()[0].name, Some("g_rays"));
///
/// let mut options = dxtrim::Options::default();
/// options.compact = true;
/// let smaller = dxtrim::trim(bundle.members()[0].bytes, &options)?.bytes;
/// assert!(bundle.with_members(&[smaller])?.len() < header.len());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Bundle<B> {
    file: B,
    nest: Option<Nest>,
}

/// One shader of a [`Bundle`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Member<'a> {
    /// Its array, its permutation, or both with a colon between, made [`printable`](crate::printable). No two members
    /// have one name. `None` if it is the whole file.
    pub name: Option<&'a str>,
    /// What [`trim`](crate::trim) and the other jobs take.
    pub bytes: &'a [u8],
}

/// Finds which of the names in `options` match something in `input`, without trimming it.
pub fn check_names(input: &[u8], options: &Options) -> Result<NameCheck, Error> {
    Bundle::open(input)?.check_names(options)
}

impl<B: AsRef<[u8]>> Bundle<B> {
    /// Finds the shaders, and parses none of them.
    ///
    /// # Errors
    ///
    /// Of kind [`ErrorKind::NotBitcode`] if there is none. Others if the wrapper is damaged or past a limit.
    pub fn open(file: B) -> Result<Self, Error> {
        Self::open_among(file, Sources::All)
    }

    /// The same, where only some source files count.
    pub fn open_among(file: B, sources: Sources) -> Result<Self, Error> {
        let bytes = file.as_ref();
        if bytes.len() > MAX_INPUT_SIZE {
            // A caller reads only as far as the limit, so text may stop where no generated header would.
            let is_known = may_hold_shaders(bytes, sources).is_ok() && recognize(&bytes[..MAX_INPUT_SIZE]).is_ok();
            return Err(if is_known { limits::too_large() } else { unrecognized(bytes, sources) });
        }
        let nest = match wrapper::starts_bare(bytes) {
            true => None,
            false => Some(Nest::open(bytes, sources)?.ok_or_else(|| unrecognized(bytes, sources))?),
        };
        Ok(Self { nest, file })
    }

    /// What it was opened from.
    pub fn bytes(&self) -> &[u8] {
        self.file.as_ref()
    }

    /// Its containers and modules, in order. A file that has only shaders for other back ends is its own one member,
    /// like a bare shader, and every job leaves it as it is.
    pub fn members(&self) -> Vec<Member<'_>> {
        let mut members = Vec::new();
        if let Some(nest) = &self.nest {
            nest.each_shader(self.bytes(), &mut |name, bytes| members.push(Member { name: Some(name), bytes }));
        }
        if members.is_empty() { vec![Member { name: None, bytes: self.bytes() }] } else { members }
    }

    /// Runs `job` on each member, as if they were the files of a folder: on the threads of the current `rayon` pool, and
    /// with options under which a name has to match in only one.
    ///
    /// # Errors
    ///
    /// If there are several members and a name matches in none.
    pub fn map<'b, T: Send>(
        &'b self,
        options: &Options,
        job: impl Fn(Member<'b>, &Options) -> T + Sync,
    ) -> Result<Vec<T>, Error> {
        let members = self.members();
        if let [only] = members[..] {
            return Ok(vec![job(only, options)]);
        }
        if options.has_names() && !options.allow_unmatched_names {
            self.check_names(options)?.finish()?;
        }
        let of_each = Options { allow_unmatched_names: true, single_threaded: true, ..options.clone() };
        Ok(match options.threads().worth(members.iter().map(|member| member.bytes.len()).sum()) {
            true => members.into_par_iter().with_max_len(1).map(|member| job(member, &of_each)).collect(),
            false => members.into_iter().map(|member| job(member, &of_each)).collect(),
        })
    }

    /// See [`check_names`](crate::check_names).
    pub fn check_names(&self, options: &Options) -> Result<NameCheck, Error> {
        let mut check = NameCheck::without_symbols(options)?;
        for member in self.members() {
            check = check.merge(member.with_shader(|shader| shader.check_names(options))?);
            if check.is_satisfied() {
                break;
            }
        }
        Ok(check)
    }

    /// The file with these in place of its [`members`](Self::members). It is borrowed if they are all as they were.
    ///
    /// Each length that the file states follows. What describes a member's old bytes goes, and all else stays.
    ///
    /// # Errors
    ///
    /// If the file may state a length in a way that cannot be updated, if it would be too large to open again, or if
    /// `members` are too many or too few.
    pub fn with_members<'b>(&'b self, members: &'b [impl AsRef<[u8]>]) -> Result<Cow<'b, [u8]>, Error> {
        let old = self.members();
        match (&self.nest, members) {
            _ if members.len() != old.len() => {
                Err(Error::new(ErrorKind::Options, "each member needs one in its place"))
            }
            (Some(nest), _) if old[0].name.is_some() => {
                let rebuilt = nest.rebuild(self.bytes(), &mut members.iter().map(AsRef::as_ref))?;
                limits::check_output(rebuilt.as_deref())?;
                Ok(rebuilt.map_or(Cow::Borrowed(self.bytes()), Cow::Owned))
            }
            _ => Ok(Cow::Borrowed(members[0].as_ref())),
        }
    }
}

impl<'a> Member<'a> {
    pub(super) fn with_shader<T>(self, job: impl FnOnce(Shader<'a>) -> Result<T>) -> Result<T> {
        Shader::open(self.bytes, Threads::NONE).and_then(job).map_err(|error| self.blame(error))
    }

    pub(super) fn blame(self, error: Error) -> Error {
        self.name.into_iter().fold(error, Error::within)
    }
}

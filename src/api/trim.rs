//! The main job: one input in, one output out.

use std::borrow::Cow;

use super::{Bundle, Shader};
use crate::base::error::{Error, Result};
use crate::base::limits;
use crate::base::options::Options;
use crate::base::report::Report;
use crate::base::warning::Note;
use crate::container::pdb;
use crate::pipeline;

/// The result of [`trim`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Trimmed<'a> {
    /// The output. It borrows the input when the two are the same.
    pub bytes: Cow<'a, [u8]>,
    /// What was done. If the input holds several shaders, this is their sum, and has no hashes.
    pub report: Report,
    /// If the input is a header or a blob, the [name](crate::Member::name) and the report of each shader in it.
    pub members: Vec<(String, Report)>,
    /// From [`Shader::trim_with_pdb`], if the hash has changed.
    pub pdb: Option<NewPdb>,
}

/// The PDB of a trimmed shader.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct NewPdb {
    /// The file name that debuggers will look for, in the folder of the old PDB.
    pub name: String,
    /// Its contents.
    pub bytes: Vec<u8>,
}

/// Removes what no entry or export reaches from a DXContainer, a bare DXIL program or LLVM bitcode, or from
/// each of those in a [`Bundle`].
///
/// The output has the input's framing and dialect. If nothing is dead and `options` ask for nothing more, it is the
/// input. The same input and options always give the same bytes.
///
/// ```
/// let bitcode = std::fs::read("testdata/bitcode/hlsl-library/input.bc")?;
/// let options = dxtrim::Options::default();
///
/// let once = dxtrim::trim(&bitcode, &options)?;
/// assert_eq!(once.report.removed.len(), 4);
///
/// let twice = dxtrim::trim(&once.bytes, &options)?;
/// assert!(!twice.report.changed);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
///
/// If the input is not bitcode, is damaged, is past a limit, has a wrong digest, or holds something unknown that a
/// rewrite would have to renumber; and if a name matches nothing or nothing would remain. See
/// [`ErrorKind`](crate::ErrorKind).
pub fn trim<'a>(input: &'a [u8], options: &Options) -> Result<Trimmed<'a>, Error> {
    let bundle = Bundle::open(input)?;
    if bundle.members()[0].name.is_none() {
        return Shader::parse_for(input, options)?.trim(options);
    }
    let trimmed = bundle.map(options, |member, options| {
        let trimmed = trim(member.bytes, options).map_err(|error| member.blame(error))?;
        Ok((trimmed.bytes, (member.name.unwrap_or_default().to_owned(), trimmed.report)))
    })?;
    let (outputs, members): (Vec<_>, Vec<_>) = trimmed.into_iter().collect::<Result<_>>()?;
    let bytes = match bundle.with_members(&outputs)? {
        Cow::Owned(bytes) => Cow::Owned(bytes),
        Cow::Borrowed(_) => Cow::Borrowed(input),
    };
    let report = match members.as_slice() {
        [(_, only)] => only.clone(),
        all => Report::sum(all.iter().map(|(_, report)| report)),
    };
    Ok(Trimmed { bytes, report, members, pdb: None })
}

/// The hash of the shader that a PDB describes, to compare with [`Report::old_hash`].
///
/// # Errors
///
/// If this is not a shader's PDB, or is damaged.
pub fn pdb_hash(pdb: &[u8]) -> Result<[u8; 16], Error> {
    pipeline::hash_in_pdb(pdb)
}

/// What dxc calls the PDB of the shader with this hash, unless it is told a name.
pub fn pdb_name(hash: [u8; 16]) -> String {
    pdb::file_name(hash)
}

impl<'a> Shader<'a> {
    /// See [`trim`](crate::trim).
    pub fn trim(&self, options: &Options) -> Result<Trimmed<'a>, Error> {
        self.trim_both(None, options)
    }

    /// Like [`trim`](Self::trim), for a shader that has a separate PDB.
    ///
    /// Debuggers reject a PDB once the shader's hash is another. So if the hash changes, the result has the PDB of the
    /// trimmed program, and the output names that one. `pdb` may be full (`-Zi`) or slim (`-Zs`).
    ///
    /// # Errors
    ///
    /// As for a trim; and if the hash changes and `pdb` is damaged or another shader's.
    pub fn trim_with_pdb(&self, pdb: &[u8], options: &Options) -> Result<Trimmed<'a>, Error> {
        self.trim_both(Some(pdb), options)
    }

    fn trim_both(&self, pdb: Option<&[u8]>, options: &Options) -> Result<Trimmed<'a>> {
        let unchanged = Cow::Borrowed(self.bytes());
        let Some(input) = self.input() else {
            self.require_no_names(options)?;
            let note = if self.container().is_some() { Note::NoProgram } else { Note::OtherBackEnd };
            let report = Report { notes: vec![note], ..Report::default() };
            return Ok(Trimmed { bytes: unchanged, report, members: Vec::new(), pdb: None });
        };
        let (output, report) = self.checking_digest(options, || pipeline::trim(input, pdb, options))?;
        limits::check_output(output.bytes.as_deref())?;
        let pdb = output.pdb.zip(report.new_hash).map(|(bytes, hash)| NewPdb { name: pdb_name(hash), bytes });
        Ok(Trimmed { bytes: output.bytes.map_or(unchanged, Cow::Owned), report, members: Vec::new(), pdb })
    }
}

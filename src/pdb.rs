//! Makes the PDB of a trimmed program from that of the original. Debuggers reject one whose hash is another.

use std::borrow::Cow;

use crate::container::pdb::{self, Pdb};
use crate::container::{self, Signing, Tag};
use crate::dxil::Outcome;
use crate::dxil::companion::Losses;
use crate::error::{Error, Result};
use crate::options::Options;
use crate::rewrite;

/// The PDB of a trimmed shader.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct NewPdb {
    /// The file name that debuggers will look for, in the folder of the old PDB: the new hash and `.pdb`.
    pub name: String,
    /// Its contents.
    pub bytes: Vec<u8>,
}

/// The hash of the shader that a PDB describes, to compare with [`Report::old_hash`](crate::Report::old_hash).
///
/// # Errors
///
/// If this is not a shader's PDB, or is damaged.
pub fn pdb_hash(pdb: &[u8]) -> Result<[u8; 16], Error> {
    Pdb::open(pdb)?.hash().ok_or_else(|| Error::malformed("the PDB states no hash"))
}

/// What dxc calls the PDB of the shader with this hash, unless it is told a name.
pub fn pdb_name(hash: [u8; 16]) -> String {
    pdb::file_name(hash)
}

/// What a trim has done to a program.
pub(crate) struct Trim<'t> {
    pub old_hash: [u8; 16],
    pub new_hash: [u8; 16],
    pub losses: &'t Losses<'t>,
    pub outcome: &'t Outcome,
}

pub(crate) fn follow(old: &[u8], trim: &Trim, options: &Options) -> Result<NewPdb> {
    if pdb_hash(old)? != trim.old_hash {
        return Err(Error::malformed("it has another shader's hash"));
    }
    let pdb = Pdb::open(old)?;
    let container = pdb.container()?;
    if container.part(Tag::PDB_INFO).is_some() {
        return Err(Error::unsupported("cannot update its PDBI part"));
    }
    // A PDB is where the names are wanted, and no driver's to read.
    let only_trim = Options { single_threaded: options.single_threaded, ..Options::default() };
    let mut parts = Vec::new();
    for part in &container.parts {
        let new = match part.tag {
            Tag::HASH => Some(vec![container::hash_part(trim.new_hash).into()]),
            Tag::DEBUG_NAME => {
                let old_name = container.debug_name().unwrap_or_default();
                Some(vec![pdb::debug_name_part(&old_name, trim.new_hash).into()])
            }
            Tag::REFLECTION | Tag::DEBUG => {
                rewrite::companion(*part, trim.losses, &Default::default(), trim.outcome, &only_trim)?
            }
            _ => None,
        };
        parts.push((part.tag, new.unwrap_or_else(|| vec![Cow::Borrowed(part.data)])));
    }
    let container = container.rebuild(&parts, container.signing().unwrap_or(Signing::Unsigned));
    Ok(NewPdb { name: pdb::file_name(trim.new_hash), bytes: pdb.rebuild(container, trim.new_hash) })
}

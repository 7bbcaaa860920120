//! Makes the PDB of a trimmed program from that of the original. Debuggers reject one whose hash is another.

use std::borrow::Cow;

use super::analyse::Analysis;
use super::open::Program;
use super::recipe::Recipe;
use super::{edit, rewrite, write};
use crate::base::error::{Error, Result};
use crate::container::pdb::{Pdb, debug_name_part};
use crate::container::{self, Container, Hash, Part, Pieces, Signing, Tag};

/// The hash of the shader that a PDB describes.
pub(crate) fn hash_in_pdb(pdb: &[u8]) -> Result<Hash> {
    Pdb::open(pdb)?.hash().ok_or_else(|| Error::malformed("the PDB states no hash"))
}

/// `old` is the PDB of `shader`.
pub(super) fn follow(old: &[u8], shader: &Container, new_hash: Hash, analysis: &Analysis) -> Result<Vec<u8>> {
    for_new_hash(old, shader, new_hash, analysis).map_err(|error| error.within("its PDB"))
}

fn for_new_hash(old: &[u8], shader: &Container, new_hash: Hash, analysis: &Analysis) -> Result<Vec<u8>> {
    let pdb = Pdb::open(old)?;
    if pdb.hash() != shader.hash() {
        return Err(Error::malformed("it has another shader's hash"));
    }
    let container = pdb.container()?;
    if container.part(Tag::PDB_INFO).is_some() {
        return Err(Error::unsupported("cannot update its PDBI part"));
    }
    let mut parts = Vec::new();
    for &part in &container.parts {
        let new = match part.tag {
            Tag::HASH => Some(vec![container::hash_part(new_hash).into()]),
            Tag::DEBUG_NAME => container.debug_name().map(|old| vec![debug_name_part(&old, new_hash).into()]),
            _ if part.is_copy() => trim_copy(part, analysis)?,
            _ => None,
        };
        parts.push((part.tag, new.unwrap_or_else(|| vec![Cow::Borrowed(part.data)])));
    }
    let container = container.rebuild(&parts, container.signing().unwrap_or(Signing::Unsigned));
    Ok(pdb.rebuild(container, new_hash))
}

/// A PDB is where the names are wanted, and no driver's to read, so it is neither stripped nor encoded again.
fn trim_copy<'p>(part: Part<'p>, analysis: &Analysis) -> Result<Option<Pieces<'p>>> {
    let copy = Program::in_part(part)?;
    let written = rewrite::for_copy(&copy, analysis, &Recipe::default(), |rewrite| {
        write::write(rewrite, edit::edit(rewrite)?, None)
    })?;
    Ok(copy.header.zip(written).map(|(header, written)| header.with_bitcode(written.bitcode)))
}

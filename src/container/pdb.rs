//! A shader's PDB, which is a container of debug parts inside a multi-stream file, and the ILDN part that names it.
//!
//! The layout is that of DXC's `DxilPDB.cpp`.

use std::borrow::Cow;

use super::{Container, Hash, Tag, msf};
use crate::base::error::{Error, Result};

const HEADER_STREAM: usize = 1;
/// Where in that stream the shader's hash is.
const UNIQUE_ID: std::ops::Range<usize> = 12..28;
const CONTAINER_STREAM: usize = 5;

pub(crate) enum Pdb<'a> {
    Streams(Vec<Vec<u8>>),
    /// Early versions of dxc wrote just the container.
    Bare(&'a [u8]),
}

impl<'a> Pdb<'a> {
    /// Whether these bytes are meant as a PDB.
    pub fn starts(bytes: &[u8]) -> bool {
        msf::starts(bytes)
            || Container::starts(bytes) && Container::open(bytes).is_ok_and(|container| container.is_pdb())
    }

    pub fn open(bytes: &'a [u8]) -> Result<Self> {
        if !msf::starts(bytes) {
            return Self::starts(bytes).then_some(Self::Bare(bytes)).ok_or_else(|| Error::malformed("it is no PDB"));
        }
        let streams = msf::read(bytes).ok_or_else(|| Error::malformed("the PDB is damaged or cut short"))?;
        let has_container = streams.get(CONTAINER_STREAM).is_some_and(|stream| Container::starts(stream));
        if !has_container || streams[HEADER_STREAM].len() < UNIQUE_ID.end {
            return Err(Error::malformed("the PDB is not a shader's"));
        }
        Ok(Self::Streams(streams))
    }

    pub fn container(&self) -> Result<Container<'_>> {
        Container::open(match self {
            Self::Streams(streams) => &streams[CONTAINER_STREAM],
            Self::Bare(bytes) => bytes,
        })
    }

    /// The HASH of the shader that it describes.
    pub fn hash(&self) -> Option<Hash> {
        match self {
            Self::Streams(streams) => streams[HEADER_STREAM][UNIQUE_ID].try_into().ok(),
            Self::Bare(_) => self.container().ok()?.hash(),
        }
    }

    /// A PDB of this kind for another shader.
    pub fn rebuild(self, container: Vec<u8>, hash: Hash) -> Vec<u8> {
        let Self::Streams(mut streams) = self else { return container };
        streams[HEADER_STREAM][UNIQUE_ID].copy_from_slice(&hash);
        streams[CONTAINER_STREAM] = container;
        msf::write(&streams)
    }
}

impl<'a> Container<'a> {
    /// Whether it has debug parts and no program.
    pub fn is_pdb(&self) -> bool {
        self.part(Tag::PROGRAM).is_none() && Tag::DEBUG_INFO.iter().any(|&tag| self.part(tag).is_some())
    }

    /// The name or path of the PDB. ILDN holds two bytes of flags, two of length, and then the name.
    pub fn debug_name(&self) -> Option<Cow<'a, str>> {
        let (&[_, _, low, high], rest) = self.part(Tag::DEBUG_NAME)?.split_first_chunk()?;
        Some(String::from_utf8_lossy(rest.get(..u16::from_le_bytes([low, high]).into())?))
    }
}

/// What dxc calls the PDB of a shader, unless it is told a name.
pub(crate) fn file_name(hash: Hash) -> String {
    super::hash_text(hash) + ".pdb"
}

/// An ILDN part that names the PDB for `hash`, in the folder that the `old` name is in.
pub(crate) fn debug_name_part(old: &str, hash: Hash) -> Vec<u8> {
    let folder = old.trim_end_matches(|character| character != '/' && character != '\\');
    let name = [folder, &file_name(hash)].concat();
    let Ok(length) = u16::try_from(name.len()) else { return debug_name_part("", hash) };
    let mut part = [&[0, 0], &length.to_le_bytes(), name.as_bytes(), &[0]].concat();
    part.resize(part.len().next_multiple_of(4), 0);
    part
}

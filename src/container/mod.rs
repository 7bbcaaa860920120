//! The DXContainer: its parts, its digest, and the encodings of the parts that dxtrim changes.
//!
//! The framing is that of DXC's `DxilContainer.h`.

mod digest;
mod kinds;
mod msf;
pub(crate) mod pdb;
mod program;
pub(crate) mod rdat;

use std::borrow::Cow;

use byteorder::{ByteOrder, LE};
pub(crate) use digest::Signing;
pub(crate) use kinds::{ResourceClass, ResourceId, ShaderKind};
pub(crate) use program::ProgramPart;

use crate::base::error::{Error, Result};
use crate::base::options::Strip;
use crate::base::{limits, text};

pub(crate) const MAGIC: &[u8] = b"DXBC";
pub(crate) const DIGEST: std::ops::Range<usize> = 4..20;
const TOTAL_SIZE_FIELD: usize = 24;
const PART_COUNT_FIELD: usize = 28;
const HEADER_SIZE: usize = 32;
const PART_HEADER_SIZE: usize = 8;

/// The identity of a program, as its HASH part has it.
pub(crate) type Hash = [u8; 16];

/// A part's FourCC.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Tag(pub [u8; 4]);

impl Tag {
    pub const PROGRAM: Self = Self(*b"DXIL");
    pub const REFLECTION: Self = Self(*b"STAT");
    pub const DEBUG: Self = Self(*b"ILDB");
    pub const DEBUG_NAME: Self = Self(*b"ILDN");
    pub const PRIVATE: Self = Self(*b"PRIV");
    pub const RUNTIME_DATA: Self = Self(*b"RDAT");
    pub const FEATURES: Self = Self(*b"SFI0");
    pub const PIPELINE_STATE: Self = Self(*b"PSV0");
    pub const HASH: Self = Self(*b"HASH");
    pub const SOURCES: Self = Self(*b"SRCI");
    pub const PDB_INFO: Self = Self(*b"PDBI");

    /// The parts that hold debug info or source.
    pub const DEBUG_INFO: [Self; 3] = [Self::DEBUG, Self::SOURCES, Self::PDB_INFO];

    /// The parts that describe the program, and so have to be changed with it.
    const DEPENDENT: [Self; 7] = [
        Self::PROGRAM,
        Self::REFLECTION,
        Self::DEBUG,
        Self::RUNTIME_DATA,
        Self::FEATURES,
        Self::PIPELINE_STATE,
        Self::HASH,
    ];
}

impl std::fmt::Display for Tag {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(&text::printable(&self.0))
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Part<'a> {
    pub tag: Tag,
    pub data: &'a [u8],
    /// Where the data starts in the container.
    pub offset: usize,
}

impl Part<'_> {
    /// Its offset in the table of parts, and its header.
    pub const OVERHEAD: usize = size_of::<u32>() + PART_HEADER_SIZE;

    /// The bytes that the part adds to its container.
    pub fn size(&self) -> usize {
        Self::OVERHEAD + self.data.len()
    }

    /// Whether it holds another copy of the program. Before validator 1.5, STAT held counters instead.
    pub fn is_copy(&self) -> bool {
        matches!(self.tag, Tag::REFLECTION | Tag::DEBUG) && ProgramPart::starts(self.data)
    }

    pub fn is_private_pdb(&self) -> bool {
        self.tag == Tag::PRIVATE && pdb::Pdb::starts(self.data)
    }

    /// Whether stripping this takes the part out.
    pub fn goes_with(&self, strip: Strip) -> bool {
        let is_debug_info = || Tag::DEBUG_INFO.contains(&self.tag) || self.is_private_pdb();
        strip.four_cc() == Some(&self.tag.0) || strip == Strip::Debug && is_debug_info()
    }
}

/// A part's new data, in pieces so that a module is not copied just to put a header before it.
pub(crate) type Pieces<'a> = Vec<Cow<'a, [u8]>>;

pub(crate) struct Container<'a> {
    /// As much of the file as the header's size covers.
    bytes: &'a [u8],
    /// Whatever the file has after that.
    tail: &'a [u8],
    pub parts: Vec<Part<'a>>,
}

impl<'a> Container<'a> {
    pub fn starts(bytes: &[u8]) -> bool {
        bytes.starts_with(MAGIC)
    }

    /// Whether the bytes end within the magic number.
    pub fn is_cut_short(bytes: &[u8]) -> bool {
        MAGIC[..MAGIC.len() - 1].starts_with(bytes)
    }

    pub fn open(file: &'a [u8]) -> Result<Self> {
        let damaged = |what: &str| Error::malformed(format!("damaged container: {what}"));
        let header = file.get(..HEADER_SIZE).ok_or_else(|| damaged("the header is cut short"))?;
        let size = LE::read_u32(&header[TOTAL_SIZE_FIELD..]) as usize;
        let (bytes, tail) = file
            .split_at_checked(size)
            .ok_or_else(|| damaged(&format!("it is cut short, at {} of {size} bytes", file.len())))?;
        let count = limits::CONTAINER_PARTS.check(LE::read_u32(&header[PART_COUNT_FIELD..]))?;
        let offsets =
            bytes.get(HEADER_SIZE..HEADER_SIZE + 4 * count).ok_or_else(|| damaged("the part table is cut short"))?;

        let part_at = |offset: &[u8]| {
            let offset = LE::read_u32(offset) as usize;
            let (header, rest) = bytes.get(offset..)?.split_at_checked(PART_HEADER_SIZE)?;
            let data = rest.get(..LE::read_u32(&header[4..]) as usize)?;
            Some(Part { tag: Tag(*header.first_chunk()?), data, offset: offset + PART_HEADER_SIZE })
        };
        let parts: Option<Vec<Part>> = offsets.chunks(4).map(part_at).collect();
        let parts = parts.ok_or_else(|| damaged("a part runs past the end"))?;
        if parts.iter().map(|part| part.size() as u64).sum::<u64>() > (size - HEADER_SIZE) as u64 {
            return Err(damaged("its parts overlap"));
        }
        let is_repeated = |tag: &&Tag| parts.iter().filter(|part| part.tag == **tag).count() > 1;
        if let Some(tag) = Tag::DEPENDENT.iter().find(is_repeated) {
            return Err(damaged(&format!("it has more than one {tag} part")));
        }
        Ok(Self { bytes, tail, parts })
    }

    pub fn part(&self, tag: Tag) -> Option<&'a [u8]> {
        self.find(tag).map(|part| part.data)
    }

    pub fn find(&self, tag: Tag) -> Option<Part<'a>> {
        self.parts.iter().copied().find(|part| part.tag == tag)
    }

    /// The bytes that a rebuilt container has besides its parts.
    pub fn overhead(&self) -> usize {
        HEADER_SIZE + self.tail.len()
    }

    /// What its header says that it takes. The file may go on after that.
    pub fn size(&self) -> usize {
        self.bytes.len()
    }

    /// The fields of its header that its parts do not give: the magic number, the digest and the version.
    pub fn identity(&self) -> Vec<u8> {
        self.bytes[..TOTAL_SIZE_FIELD].to_vec()
    }

    /// Whether its parts come in order, with nothing between or after them.
    pub fn is_gapless(&self) -> bool {
        let first = HEADER_SIZE + size_of::<u32>() * self.parts.len();
        let after =
            |end: usize, part: &Part| (part.offset == end + PART_HEADER_SIZE).then(|| part.offset + part.data.len());
        self.parts.iter().try_fold(first, after) == Some(self.size())
    }

    /// How the container is signed, or `None` if its digest is wrong.
    pub fn signing(&self) -> Option<Signing> {
        Signing::detect(&self.bytes[DIGEST], &self.bytes[DIGEST.end..])
    }

    pub fn digest(&self) -> [u8; 16] {
        self.bytes[DIGEST].try_into().expect("the range is sixteen bytes long")
    }

    /// The program's identity, from the HASH part.
    pub fn hash(&self) -> Option<Hash> {
        self.part(Tag::HASH)?.get(4..)?.try_into().ok()
    }

    /// A container like this one, with other parts. Nothing is padded: older validators compare unpadded parts.
    pub fn rebuild(&self, parts: &[(Tag, Pieces)], signing: Signing) -> Vec<u8> {
        let data_size = |pieces: &Pieces| pieces.iter().map(|piece| piece.len()).sum::<usize>();
        let mut offset = HEADER_SIZE + 4 * parts.len();
        let size = offset + parts.iter().map(|(_, pieces)| PART_HEADER_SIZE + data_size(pieces)).sum::<usize>();

        let mut file = Vec::with_capacity(size + self.tail.len());
        file.extend(&self.bytes[..HEADER_SIZE]);
        LE::write_u32(&mut file[TOTAL_SIZE_FIELD..], size as u32);
        LE::write_u32(&mut file[PART_COUNT_FIELD..], parts.len() as u32);
        for (_, pieces) in parts {
            file.extend((offset as u32).to_le_bytes());
            offset += PART_HEADER_SIZE + data_size(pieces);
        }
        for (tag, pieces) in parts {
            file.extend(tag.0);
            file.extend((data_size(pieces) as u32).to_le_bytes());
            pieces.iter().for_each(|piece| file.extend_from_slice(piece));
        }
        let digest = signing.digest(&file[DIGEST.end..]);
        file[DIGEST].copy_from_slice(&digest);
        file.extend(self.tail);
        file
    }
}

/// The identity of a program: the MD5 of its bitcode.
pub(crate) fn hash_of(bitcode: &[u8]) -> Hash {
    use md5::Digest;
    md5::Md5::digest(bitcode).into()
}

/// As dxc spells a hash in the name of a PDB.
pub(crate) fn hash_text(hash: Hash) -> String {
    format!("{:032x}", u128::from_be_bytes(hash))
}

/// A HASH part with no flags, which says that the hash is that of the bitcode alone.
pub(crate) fn hash_part(hash: Hash) -> Vec<u8> {
    [&[0; 4], hash.as_slice()].concat()
}

//! What the bitstream's readers and encoders have to know about LLVM.

use super::Module;
use super::codes::{SOLE_RECORD, block, metadata, types};
use crate::bitstream::{Abbrev, Blobs, Block, BlockInfo, Kind, Reader, Rules};

/// A reader for one of a module's blocks. Only two records hold a blob; any other that is written so is its bytes.
pub(super) fn reader<'a, 'i>(bytes: &'a [u8], block: Block, info: &'i BlockInfo) -> Reader<'a, 'i> {
    Reader::new(bytes, block, info).keeping(blobs_in(block.id))
}

fn blobs_in(block_id: u32) -> Blobs {
    match block_id {
        block::METADATA => Blobs::OfCode(metadata::STRINGS),
        block::STRTAB => Blobs::OfCode(SOLE_RECORD),
        _ => Blobs::None,
    }
}

/// LLVM's own abbreviation for a STRINGS record.
pub(super) fn strings_abbrev() -> Abbrev {
    Abbrev::with_blob(metadata::STRINGS, 2)
}

impl Module<'_> {
    pub fn encoding_rules(&self) -> Rules {
        Rules {
            module_block: block::MODULE,
            body_block: block::FUNCTION,
            kind_of: |block_id, code| match (block_id, code) {
                (block::METADATA, metadata::STRING) => Kind::ByteString,
                (block::METADATA, metadata::NAME | metadata::KIND) | (block::TYPES, types::STRUCT_NAME) => Kind::Name,
                (block::VALUE_NAMES | block::METADATA_KINDS | block::BUNDLE_TAGS, _) => Kind::Name,
                _ => Kind::Numbers,
            },
            blobs: (!self.is_llvm_3_7()).then(|| (block::METADATA, strings_abbrev())),
            blobs_in,
        }
    }
}

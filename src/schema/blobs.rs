//! Which records hold a blob. Any other that is written with one is its bytes, as LLVM reads it.

use super::codes::{SOLE_RECORD, block, metadata};
use crate::bitstream::{Blobs, Block, BlockInfo, Reader};

/// A reader for one of a module's blocks.
pub(crate) fn reader<'a, 'i>(bytes: &'a [u8], block: Block, info: &'i BlockInfo) -> Reader<'a, 'i> {
    let blobs = match block.id {
        block::METADATA => Blobs::OfCode(metadata::STRINGS),
        block::STRTAB => Blobs::OfCode(SOLE_RECORD),
        _ => Blobs::None,
    };
    Reader::new(bytes, block, info).keeping(blobs)
}

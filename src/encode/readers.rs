//! What every open reader of DXIL accepts, which is less than the format allows. `docs/compact.md` has the list.
//!
//! The readers are DXC's `BitstreamReader.cpp`, dxil-spirv's and RenderDoc's `llvm_decoder.cpp`, and vkd3d's `dxil.c`.

use crate::schema::codes::{block, metadata, types};

pub(super) const VBR_WIDTHS: [u8; 7] = [2, 3, 4, 5, 6, 7, 8];
pub(super) const MAX_FIXED_WIDTH: u32 = 31;

/// What the records of one code hold.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Numbers,
    /// Text, perhaps after one number.
    Name,
    /// Text that some reader takes only as one array of bytes or of Char6.
    ByteString,
}

pub(super) fn kind_of(block_id: u32, code: u32) -> Kind {
    match (block_id, code) {
        (block::METADATA, metadata::STRING) => Kind::ByteString,
        (block::METADATA, metadata::NAME | metadata::KIND) | (block::TYPES, types::STRUCT_NAME) => Kind::Name,
        (block::VALUE_NAMES | block::METADATA_KINDS | block::BUNDLE_TAGS, _) => Kind::Name,
        _ => Kind::Numbers,
    }
}

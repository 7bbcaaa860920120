//! What the compact encoder has to know about LLVM.

use super::Module;
use super::codes::{block, metadata, types};
use crate::bitstream::{Abbrev, Field, Kind, Rules, Tail};

impl Module<'_> {
    pub fn encoding_rules(&self) -> Rules {
        let strings =
            Abbrev { code: Field::Literal(metadata::STRINGS.into()), fields: vec![Field::Vbr(6); 2], tail: Tail::Blob };
        Rules {
            module_block: block::MODULE,
            body_block: block::FUNCTION,
            kind_of: |block_id, code| match (block_id, code) {
                (block::METADATA, metadata::STRING) => Kind::ByteString,
                (block::METADATA, metadata::NAME | metadata::KIND) | (block::TYPES, types::STRUCT_NAME) => Kind::Name,
                (block::VALUE_NAMES | block::METADATA_KINDS | block::BUNDLE_TAGS, _) => Kind::Name,
                _ => Kind::Numbers,
            },
            blobs: (!self.is_llvm_3_7()).then_some((block::METADATA, strings)),
        }
    }
}

//! The input's own abbreviations. A record that no longer fits its own goes unabbreviated.

use super::{Encoder, Sink};
use crate::bitstream::{Abbrev, Record, Writer};
use crate::schema::codes::block;

pub(crate) struct Original;

impl Encoder for Original {
    type Sink<'w> = &'w mut Writer;

    fn sink<'w>(&'w self, out: &'w mut Writer) -> &'w mut Writer {
        out
    }
}

impl Sink for &mut Writer {
    fn enter(&mut self, block_id: u32, id_width: u32) {
        Writer::enter(self, block_id, id_width);
    }

    #[inline(always)]
    fn record(&mut self, record: &Record, abbrev: Option<(u32, &Abbrev)>) {
        Writer::record(self, record, abbrev);
    }

    fn exit(&mut self, block_id: u32) {
        match block_id {
            block::FUNCTION => Writer::exit(self),
            _ => self.exit_unless_empty(),
        }
    }

    fn append(&mut self, blocks: Writer) {
        self.copy_blocks(blocks.written());
    }

    #[inline(always)]
    fn verbatim(&mut self) -> Option<&mut Writer> {
        Some(self)
    }
}

//! Turns a module's records into bits. Each encoding is one [`Encoder`], and none changes a record.

mod compact;
mod compressible;
mod original;
mod readers;

pub(crate) use self::compact::Compact;
pub(crate) use self::compressible::Compressible;
pub(crate) use self::original::Original;
use crate::bitstream::{Abbrev, Record, Writer};

/// A way to encode one module. Threads share it, and each writes its function bodies through a sink of its own.
pub(crate) trait Encoder: Sync {
    type Sink<'w>: Sink
    where
        Self: 'w;

    fn sink<'w>(&'w self, out: &'w mut Writer) -> Self::Sink<'w>;
}

/// Takes blocks and records in order. `id_width` and `abbrev` say how the input had them, which it may ignore.
pub(crate) trait Sink {
    fn enter(&mut self, block_id: u32, id_width: u32);

    fn record(&mut self, record: &Record, abbrev: Option<(u32, &Abbrev)>);

    /// A block without records is left out, unless it is a body, which stands for its function.
    fn exit(&mut self, block_id: u32);

    /// Takes the blocks that another sink of the same encoder has written.
    fn append(&mut self, blocks: Writer);

    /// The bits themselves, if the input's abbreviations are kept. Only then can definitions and runs be copied.
    #[inline(always)]
    fn verbatim(&mut self) -> Option<&mut Writer> {
        None
    }
}

//! Writes a block at once if it shares its abbreviations, and else holds its records until all of them are known.

use super::sample::Sample;
use super::tape::{Tape, Taped};
use super::{Compact, Fitted};
use crate::bitstream::{Abbrev, Record, Writer};
use crate::encode::Sink;
use crate::schema::codes::block;

pub(crate) struct CompactSink<'w> {
    compact: &'w Compact,
    /// While a block is held, this takes the blocks inside it.
    out: &'w mut Writer,
    open: Vec<Open<'w>>,
}

enum Open<'w> {
    Shared(&'w Fitted),
    Held(Box<Held>),
}

struct Held {
    sample: Sample,
    tape: Tape,
    /// How many bytes of inner blocks the tape has a place for.
    placed: usize,
    /// What the block is to be written to.
    outer: Writer,
}

impl<'w> CompactSink<'w> {
    pub(super) fn new(compact: &'w Compact, out: &'w mut Writer) -> Self {
        Self { compact, out, open: Vec::new() }
    }

    fn write_held(&mut self, mut held: Held) {
        held.place_inner_blocks(self.out);
        let block_id = held.sample.block_id;
        let inner = std::mem::replace(self.out, held.outer);
        let fitted = self.compact.fit(held.sample, 1.0);

        Writer::enter(self.out, block_id, fitted.id_width);
        for abbrev in &fitted.abbrevs[self.compact.inherited(block_id).len()..] {
            self.out.define(abbrev);
        }
        let mut copied = 0;
        held.tape.replay(|taped| match taped {
            Taped::Record(record) => fitted.write(record, self.out),
            Taped::BlocksUpTo(end) => {
                if block_id == block::MODULE && copied == 0 {
                    self.compact.write_block_info(self.out);
                }
                self.out.copy_blocks(&inner.written()[copied..end]);
                copied = end;
            }
        });
    }
}

impl Held {
    #[inline(always)]
    fn place_inner_blocks(&mut self, inner: &Writer) {
        if inner.written().len() > self.placed {
            self.placed = inner.written().len();
            self.tape.blocks_up_to(self.placed);
        }
    }
}

impl Sink for CompactSink<'_> {
    fn enter(&mut self, block_id: u32, _: u32) {
        let is_in_body = block_id == block::FUNCTION || matches!(self.open.last(), Some(Open::Shared(_)));
        match self.compact.shared.get(&block_id).filter(|_| is_in_body) {
            Some(shared) => {
                Writer::enter(self.out, block_id, shared.id_width);
                self.open.push(Open::Shared(shared));
            }
            None => {
                let outer = std::mem::replace(self.out, Writer::with_capacity(0));
                let held = Held { sample: Sample::new(block_id), tape: Tape::default(), placed: 0, outer };
                self.open.push(Open::Held(Box::new(held)));
            }
        }
    }

    #[inline(always)]
    fn record(&mut self, record: &Record, _: Option<(u32, &Abbrev)>) {
        match self.open.last_mut().expect("a record is in a block") {
            Open::Shared(shared) => shared.write(record, self.out),
            Open::Held(held) => {
                held.place_inner_blocks(self.out);
                held.sample.add(record);
                held.tape.record(record);
            }
        }
    }

    fn exit(&mut self, block_id: u32) {
        if let Some(Open::Held(held)) = self.open.pop() {
            self.write_held(*held);
        }
        Sink::exit(&mut self.out, block_id);
    }

    fn append(&mut self, blocks: Writer) {
        self.out.append(blocks);
    }
}

//! Goes through a function body, keeping count of its values so that the schema can be applied to it.

use super::Module;
use crate::base::error::Result;
use crate::bitstream::{Abbrev, Block, Entry, Reader, Record};
use crate::schema::codes::{block, metadata};
use crate::schema::instructions::{self, Effect};
use crate::schema::{self, Fault, Space, ValueId, Visitor, blobs, strings};

/// Sees a body in order: the references in a record, and then the record with the visitor's answers in it.
pub(super) trait BodyVisitor: Visitor {
    /// Comes before each entry of the function block itself. The visitor may move on to a later one.
    #[inline(always)]
    fn before_entry(&mut self, _reader: &mut Reader, _next_value: &mut u32) {}

    /// Returns whether to go through the block.
    fn enter(&mut self, _block: Block) -> bool {
        true
    }

    fn exit(&mut self, _block: Block) {}

    /// Whether it can do with the names of values as bits, and so without their characters.
    fn takes_packed_names(&mut self) -> bool {
        true
    }

    fn define(&mut self, _abbrev: &Abbrev) {}

    fn record(&mut self, _block_id: u32, _record: &Record, _abbrev: Option<(u32, &Abbrev)>) {}

    /// The record just seen took this many metadata IDs.
    fn took_metadata_ids(&mut self, _count: usize) {}

    /// There is a use-list block here. Use-lists are never visited, since a rewrite drops them.
    fn passed_use_lists(&mut self) {}
}

/// A function's block, and the bytes that it is in: the input's, unless the body has been edited.
#[derive(Clone, Copy)]
pub(crate) struct Body<'b> {
    pub function: ValueId,
    pub bytes: &'b [u8],
    pub block: Block,
}

impl<'a> Module<'a> {
    /// The body that the input gives a function. `None` for any other global.
    pub(super) fn body(&self, function: ValueId) -> Option<Body<'a>> {
        Some(Body { function, bytes: self.stream.bytes, block: self.bodies[self.global(function).body_index()?] })
    }

    /// Visits a body, with `record` as the buffer.
    #[inline(always)]
    pub(super) fn visit_body<'b>(
        &self,
        body: Body<'b>,
        record: &mut Record<'b>,
        visitor: &mut impl BodyVisitor,
    ) -> Result<()> {
        let mut next_value = self.first_local_constant(body.function);
        let mut reader = blobs::reader(body.bytes, body.block, &self.info);
        loop {
            visitor.before_entry(&mut reader, &mut next_value);
            let Some(entry) = reader.next(record)? else { return Ok(()) };
            match entry {
                Entry::Record => {
                    let effect = instructions::walk(record, next_value, &self.context, visitor)
                        .map_err(|fault| self.fault(fault, block::FUNCTION, record.code, reader.entry_start()))?;
                    next_value += u32::from(effect == Effect::Value);
                    if effect != Effect::Dropped {
                        visitor.record(block::FUNCTION, record, reader.abbrev_of(record));
                    }
                }
                Entry::Abbrev => visitor.define(reader.last_abbrev()),
                Entry::Block(inner) => match inner.id {
                    block::USE_LISTS => visitor.passed_use_lists(),
                    block::CONSTANTS | block::METADATA | block::VALUE_NAMES | block::ATTACHMENTS => {
                        if visitor.enter(inner) {
                            next_value += self.visit_inner_block(body.bytes, inner, record, visitor)?;
                            visitor.exit(inner);
                        }
                    }
                    _ => return Err(self.unknown_block(inner)),
                },
            }
        }
    }

    /// The ID that follows the module's values and the function's arguments.
    pub(super) fn first_local_constant(&self, function: ValueId) -> u32 {
        (self.count(Space::Value) + self.parameter_count(function)) as u32
    }

    /// Returns how many values the block defines.
    fn visit_inner_block<'b>(
        &self,
        bytes: &'b [u8],
        block: Block,
        record: &mut Record<'b>,
        visitor: &mut impl BodyVisitor,
    ) -> Result<u32> {
        let mut reader = blobs::reader(bytes, block, &self.info);
        reader.packs_text = block.id == block::VALUE_NAMES && visitor.takes_packed_names();
        let mut values = 0;
        while let Some(entry) = reader.next(record)? {
            match entry {
                Entry::Record => {
                    let metadata_ids = schema::walk(block.id, record, &self.context, visitor)
                        .and_then(|()| metadata_ids(block.id, record))
                        .map_err(|fault| self.fault(fault, block.id, record.code, reader.entry_start()))?;
                    values += u32::from(schema::defined_space(block.id, record.code) == Some(Space::Value));
                    visitor.record(block.id, record, reader.abbrev_of(record));
                    if metadata_ids > 0 {
                        visitor.took_metadata_ids(metadata_ids);
                    }
                }
                Entry::Abbrev => visitor.define(reader.last_abbrev()),
                Entry::Block(inner) => return Err(self.unknown_block(inner)),
            }
        }
        Ok(values)
    }
}

#[inline]
fn metadata_ids(block_id: u32, record: &Record) -> Result<usize, Fault> {
    match (block_id, record.code) {
        (block::METADATA, metadata::STRINGS) => Ok(strings::read(record)?.len()),
        (block::METADATA, code) if schema::defined_space(block_id, code) == Some(Space::Metadata) => Ok(1),
        (block::ATTACHMENTS, metadata::ATTACHMENT) => Ok(0),
        (block::METADATA | block::ATTACHMENTS, _) => Err(Fault::UnknownCode),
        _ => Ok(0),
    }
}

//! Writes a body again with its edited metadata, less the nodes that nothing names any more.

use super::{Attachment, DebugSpotter, LocalMetadata, Node};
use crate::base::error::{Error, Result};
use crate::bitstream::{Abbrev, Block, Record, Writer};
use crate::module::MetadataTable;
use crate::module::body::BodyVisitor;
use crate::schema::codes::{block, metadata};
use crate::schema::debug_info::is_debug_node;
use crate::schema::{self, Fault, MetadataId, Reference, Space, Visitor, Watcher, strings};

impl LocalMetadata<'_> {
    /// The function block, alone at the top of a bitstream. `None` if the edits have changed nothing.
    pub fn write(mut self) -> Result<Option<Vec<u8>>> {
        if !self.keeps_debug_records {
            self.check_debug_calls_only_describe()?;
            self.renumber_instructions();
        }
        let is_used = self.used_nodes();
        let is_debug = |node: &Node| matches!(node, Node::Record(record) if is_debug_node(record.code));
        let loses_debug_node = || self.nodes.iter().zip(&is_used).any(|(node, is_used)| !is_used && is_debug(node));
        if !self.is_edited && (self.keeps_debug_records || !loses_debug_node()) {
            return Ok(None);
        }
        let mut next_id = self.ids().start;
        let new_id = |&is_used: &bool| {
            next_id += u32::from(is_used);
            next_id.wrapping_sub(1)
        };
        let mut writer = BodyWriter {
            local: &self,
            new_ids: is_used.iter().map(new_id).collect(),
            is_used,
            out: Writer::with_capacity(self.body.block.size()),
            spotter: DebugSpotter::new(self.module),
            written_blocks: Vec::new(),
        };
        writer.out.enter(self.body.block.id, self.body.block.id_width);
        self.module.visit_body(self.body, &mut Record::default(), &mut writer)?;
        writer.out.exit();
        Ok(Some(writer.out.finish()))
    }

    fn check_debug_calls_only_describe(&self) -> Result<()> {
        let pinning = self.attachments.iter().filter(|one| self.module.context.pinning_kinds.contains(&one.kind));
        let mut pinners = pinning.filter_map(|attachment| attachment.instruction);
        if self.has_working_debug_call || pinners.any(|index| self.debug_calls.binary_search(&index).is_ok()) {
            let message = "cannot strip a call of llvm.dbg.* that has an operand bundle or uses a global";
            return Err(Error::unsupported(message));
        }
        Ok(())
    }

    /// Attachments count the instructions before theirs, calls of `llvm.dbg.*` included.
    fn renumber_instructions(&mut self) {
        self.attachments.retain_mut(|attachment| {
            let Some(index) = &mut attachment.instruction else { return true };
            let Err(calls_before) = self.debug_calls.binary_search(index) else { return false };
            *index -= calls_before as u64;
            true
        });
    }

    fn used_nodes(&self) -> Vec<bool> {
        let mut pending = self.arguments.clone();
        pending.extend(self.attachments.iter().map(|attachment| attachment.node));
        if self.keeps_debug_records {
            pending.extend(&self.debug_arguments);
        }
        let mut is_used = vec![false; self.nodes.len()];
        while let Some(id) = pending.pop() {
            let Some(position) = self.position(id).filter(|&position| !is_used[position]) else { continue };
            is_used[position] = true;
            if let Node::Record(record) = &self.nodes[position] {
                let mut follow = Watcher(|reference: Reference| {
                    pending.extend((reference.space == Space::Metadata).then_some(MetadataId(reference.index)));
                    Ok(())
                });
                self.walk(&mut record.clone(), &mut follow);
            }
        }
        is_used
    }

    fn walk(&self, node: &mut Record, visitor: &mut impl Visitor) {
        schema::walk(block::METADATA, node, &self.module.context, visitor).expect("reading has walked this node");
    }
}

struct BodyWriter<'l> {
    local: &'l LocalMetadata<'l>,
    /// Both by position among the body's own metadata.
    is_used: Vec<bool>,
    new_ids: Vec<u32>,
    out: Writer,
    spotter: DebugSpotter<'l>,
    /// The IDs of the blocks whose records, from however many of them, have been written as one.
    written_blocks: Vec<u32>,
}

impl BodyWriter<'_> {
    fn metadata_block(&mut self, block: Block) {
        let local = self.local;
        let used = local.nodes.iter().zip(&self.is_used).filter(|(_, is_used)| **is_used);
        let used: Vec<&Node> = used.map(|(node, _)| node).collect();
        let (inherited, abbrev) = (local.module.info.of(block.id).len(), strings::abbrev());
        if used.iter().any(|node| node.text().is_some()) {
            self.out.enter_with_one_abbrev(block.id, inherited, &abbrev);
        } else {
            self.out.enter(block.id, block.id_width);
        }
        for run in used.chunk_by(|first, second| first.text().is_some() && second.text().is_some()) {
            if let [Node::Record(record)] = run {
                let mut record = record.clone();
                local.walk(&mut record, self);
                self.out.record(&record, None);
            } else {
                let texts: Vec<&[u8]> = run.iter().filter_map(|node| node.text()).collect();
                self.out.record(&strings::record(&texts, &mut Vec::new()), Some((inherited as u32, &abbrev)));
            }
        }
        self.out.exit_unless_empty();
    }

    fn attachment_block(&mut self, block: Block) {
        self.out.enter(block.id, block.id_width);
        for of_one in self.local.attachments.chunk_by(|first, second| first.instruction == second.instruction) {
            let pair = |attachment: &Attachment| [attachment.kind, self.new_id(attachment.node).into()];
            let operands: Vec<u64> = of_one[0].instruction.into_iter().chain(of_one.iter().flat_map(pair)).collect();
            self.out.record(&Record::new(metadata::ATTACHMENT, operands), None);
        }
        self.out.exit_unless_empty();
    }

    fn new_id(&self, old: MetadataId) -> u32 {
        self.local.position(old).map_or(old.0, |position| self.new_ids[position])
    }
}

impl Node {
    fn text(&self) -> Option<&[u8]> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }
}

impl Visitor for BodyWriter<'_> {
    fn visit(&mut self, reference: Reference) -> Result<u32, Fault> {
        self.spotter.see(reference);
        Ok(if reference.space == Space::Metadata { self.new_id(MetadataId(reference.index)) } else { reference.index })
    }
}

impl BodyVisitor for BodyWriter<'_> {
    fn enter(&mut self, block: Block) -> bool {
        let is_first = !self.written_blocks.contains(&block.id);
        match block.id {
            block::CONSTANTS => self.out.enter(block.id, block.id_width),
            block::VALUE_NAMES => self.out.copy(self.local.body.bytes, block),
            block::METADATA if is_first => self.metadata_block(block),
            block::ATTACHMENTS if is_first => self.attachment_block(block),
            _ => {}
        }
        self.written_blocks.extend(is_first.then_some(block.id));
        // The constants have to be counted, so they are gone through.
        block.id == block::CONSTANTS
    }

    fn exit(&mut self, _: Block) {
        self.out.exit();
    }

    fn define(&mut self, abbrev: &Abbrev) {
        self.out.define(abbrev);
    }

    fn record(&mut self, block_id: u32, record: &Record, abbrev: Option<(u32, &Abbrev)>) {
        if block_id != block::FUNCTION || self.local.keeps_debug_records || !self.spotter.is_debug(record.code) {
            self.out.record(record, abbrev);
        }
    }
}

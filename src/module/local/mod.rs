//! A function body's own metadata, read out so that it can be edited.
//!
//! Since LLVM 3.9 a body holds every string and node that only it uses. An edited body is written again as bytes that
//! keep the module's numbering, and from then on stands in for the original.

mod write;

use std::ops::Range;

use super::body::{Body, BodyVisitor};
use super::{MetadataTable, Module, Place};
use crate::base::error::Result;
use crate::bitstream::{Abbrev, Block, Record};
use crate::schema::codes::{block, instruction, metadata};
use crate::schema::instructions::is_debug_record;
use crate::schema::{Fault, MetadataId, Reference, Role, Space, ValueId, Visitor, strings};

pub(crate) struct LocalMetadata<'b> {
    module: &'b Module<'b>,
    body: Body<'b>,
    /// Their IDs follow the module's.
    nodes: Vec<Node>,
    attachments: Vec<Attachment>,
    /// The metadata that instructions name: the program's, and those that only describe it.
    arguments: Vec<MetadataId>,
    debug_arguments: Vec<MetadataId>,
    /// The calls of `llvm.dbg.*`, by their index among the instructions.
    debug_calls: Vec<u64>,
    /// Whether one of them has an operand bundle or takes a global, and so does more than describe.
    has_working_debug_call: bool,
    has_debug_records: bool,
    keeps_debug_records: bool,
    is_edited: bool,
}

enum Node {
    Text(Vec<u8>),
    Record(Record<'static>),
}

#[derive(Clone, Copy)]
pub(crate) struct Attachment {
    /// `None` for the function's own.
    instruction: Option<u64>,
    pub kind: u64,
    pub node: MetadataId,
}

impl<'b> LocalMetadata<'b> {
    pub fn read(module: &'b Module<'b>, body: Body<'b>) -> Result<Self> {
        let found = Self {
            module,
            body,
            nodes: Vec::new(),
            attachments: Vec::new(),
            arguments: Vec::new(),
            debug_arguments: Vec::new(),
            debug_calls: Vec::new(),
            has_working_debug_call: false,
            has_debug_records: false,
            keeps_debug_records: true,
            is_edited: false,
        };
        let spotter = DebugSpotter::new(module);
        let mut survey =
            Survey { found, spotter, named: Vec::new(), takes_global: false, follows_bundle: false, instructions: 0 };
        module.visit_body(body, &mut Record::default(), &mut survey)?;
        Ok(survey.found)
    }

    /// Leaves out the locations, the debug records and the calls of `llvm.dbg.*`.
    pub fn drop_debug_records(&mut self) {
        self.keeps_debug_records = false;
        self.is_edited |= self.has_debug_records;
    }

    pub fn retain_attachments(&mut self, keep: impl FnMut(&Attachment) -> bool) {
        let count = self.attachments.len();
        self.attachments.retain(keep);
        self.is_edited |= self.attachments.len() < count;
    }

    /// Where in [`Self::nodes`] an ID is, if it is the body's own.
    fn position(&self, id: MetadataId) -> Option<usize> {
        id.index().checked_sub(self.module.count(Space::Metadata)).filter(|&position| position < self.nodes.len())
    }
}

impl MetadataTable for LocalMetadata<'_> {
    fn ids(&self) -> Range<u32> {
        let first = self.module.count(Space::Metadata) as u32;
        first..first + self.nodes.len() as u32
    }

    fn metadata_code(&self, id: MetadataId) -> Option<u32> {
        match (self.position(id).map(|position| &self.nodes[position]), self.module.places.get(id)) {
            (Some(Node::Record(record)), _) => Some(record.code),
            (Some(Node::Text(_)), _) | (_, Some(Place::Text { .. })) => Some(metadata::STRING),
            (None, _) => self.module.code(id),
        }
    }

    fn slots(&self, id: MetadataId) -> Vec<u64> {
        match self.position(id).map(|position| &self.nodes[position]) {
            Some(Node::Record(record)) => record.operands.clone(),
            _ => Vec::new(),
        }
    }

    fn set_slots(&mut self, id: MetadataId, slots: Vec<u64>) {
        if let Some(Node::Record(record)) = self.position(id).map(|position| &mut self.nodes[position]) {
            record.operands = slots;
            self.is_edited = true;
        }
    }
}

/// Tells the records of a function block that only describe the program from those that are part of it.
struct DebugSpotter<'b> {
    module: &'b Module<'b>,
    calls_debug_intrinsic: bool,
}

impl<'b> DebugSpotter<'b> {
    fn new(module: &'b Module<'b>) -> Self {
        Self { module, calls_debug_intrinsic: false }
    }

    fn see(&mut self, reference: Reference) {
        if reference.role == Role::Call {
            self.calls_debug_intrinsic = self.module.context.is_debug_intrinsic(reference.index);
        }
    }

    /// Whether the record whose references it has just seen is debug info.
    fn is_debug(&self, code: u32) -> bool {
        match code {
            instruction::CALL => self.calls_debug_intrinsic,
            code => is_debug_record(code),
        }
    }
}

struct Survey<'b> {
    found: LocalMetadata<'b>,
    spotter: DebugSpotter<'b>,
    /// The metadata that the record being read names.
    named: Vec<MetadataId>,
    /// Whether a call of `llvm.dbg.*` takes any of the module's values but a number.
    takes_global: bool,
    follows_bundle: bool,
    instructions: u64,
}

impl Survey<'_> {
    fn function_record(&mut self, code: u32) {
        let is_debug = self.spotter.is_debug(code);
        let is_instruction = match code {
            instruction::DECLARE_BLOCKS | instruction::OPERAND_BUNDLE | instruction::BLOCK_ADDRESS_USERS => false,
            code => code == instruction::CALL || !is_debug,
        };
        if is_debug {
            self.found.has_debug_records = true;
            self.found.debug_arguments.append(&mut self.named);
            self.found.debug_calls.extend(is_instruction.then_some(self.instructions));
            self.found.has_working_debug_call |= is_instruction && (self.takes_global || self.follows_bundle);
        } else {
            self.follows_bundle = code == instruction::OPERAND_BUNDLE;
            self.found.arguments.append(&mut self.named);
        }
        self.instructions += u64::from(is_instruction);
    }
}

impl Visitor for Survey<'_> {
    fn visit(&mut self, reference: Reference) -> Result<u32, Fault> {
        self.spotter.see(reference);
        if reference.space == Space::Metadata {
            self.named.push(MetadataId(reference.index));
        } else if self.spotter.calls_debug_intrinsic && (reference.space, reference.role) == (Space::Value, Role::Use) {
            let (module, value) = (self.found.module, ValueId(reference.index));
            self.takes_global |= value.index() < module.count(Space::Value) && module.integer(value).is_none();
        }
        Ok(reference.index)
    }
}

impl BodyVisitor for Survey<'_> {
    fn enter(&mut self, block: Block) -> bool {
        block.id != block::VALUE_NAMES
    }

    fn record(&mut self, block_id: u32, record: &Record, _: Option<(u32, &Abbrev)>) {
        match (block_id, record.blob) {
            (block::FUNCTION, _) => self.function_record(record.code),
            (block::METADATA, Some(blob)) => {
                let strings = strings::read(record).expect("the walk has read these strings");
                self.found.nodes.extend(strings.into_iter().map(|string| Node::Text(blob[string].to_vec())));
            }
            (block::METADATA, None) => {
                self.found.nodes.push(Node::Record(Record::new(record.code, record.operands.clone())));
            }
            (block::ATTACHMENTS, _) => {
                let (instruction, pairs) = record.operands.split_at(record.operands.len() % 2);
                self.found.attachments.extend(pairs.as_chunks().0.iter().map(|&[kind, node]| Attachment {
                    instruction: instruction.first().copied(),
                    kind,
                    node: MetadataId::from_operand(node),
                }));
            }
            _ => {}
        }
        self.named.clear();
        self.takes_global = false;
    }
}

//! Writes function bodies. Under the input's abbreviations, whatever keeps its numbers is copied as bits.

use std::borrow::Cow;

use foldhash::HashSet;

use super::renumber::Renumber;
use crate::base::error::Result;
use crate::bitstream::{Abbrev, Block, Reader, Record};
use crate::encode::Sink;
use crate::module::Plan;
use crate::module::body::BodyVisitor;
use crate::module::uses::{Stop, Uses};
use crate::schema::codes::block;
use crate::schema::{Fault, GONE, Reference, Role, Space, ValueId, Visitor};

pub(super) struct BodyWriter<'p, S> {
    plan: &'p Plan<'p>,
    renumber: Renumber<'p>,
    out: S,
    next_metadata: u32,
    /// The current body's own metadata that names a value that is gone.
    dangling: HashSet<u32>,
    /// Those of the current body that are still ahead, and the spaces in which it has anything to change.
    stops: &'p [Stop],
    changed_spaces: u16,
}

impl<'p, S: Sink> BodyWriter<'p, S> {
    pub fn new(plan: &'p Plan<'p>, out: S) -> Self {
        let mut renumber = Renumber::for_module(plan);
        renumber.leave_additions_behind();
        Self { plan, renumber, out, next_metadata: 0, dangling: HashSet::default(), stops: &[], changed_spaces: 0 }
    }

    pub fn write(mut self, functions: &[ValueId]) -> Result<()> {
        let mut record = Record::default();
        functions.iter().try_for_each(|&function| self.body(function, &mut record))
    }

    fn body(&mut self, function: ValueId, record: &mut Record<'p>) -> Result<()> {
        let draft = &self.plan.draft;
        let body = draft.body(function).expect("only definitions have bodies to write");
        if let Some(out) = self.out.verbatim() {
            let uses = draft.uses(function);
            let changed_spaces = changed_spaces(self.plan, &uses);
            let loses_block = (draft.omits.local_names && uses.has_names) || uses.has_use_lists;
            if changed_spaces == 0 && !loses_block {
                out.copy(body.bytes, body.block);
                return Ok(());
            }
            self.stops = if let Cow::Borrowed(cached) = uses { &cached.stops } else { &[] };
            self.changed_spaces = changed_spaces | Stop::ALWAYS;
        }
        self.next_metadata = draft.module.count(Space::Metadata) as u32;
        self.dangling = HashSet::default();
        self.out.enter(body.block.id, body.block.id_width);
        draft.module.visit_body(body, record, self)?;
        self.out.exit(body.block.id);
        Ok(())
    }
}

/// A bit for each space in which a body refers to something by a number that changes.
fn changed_spaces(plan: &Plan, uses: &Uses) -> u16 {
    let mut spaces = 0;
    for space in [Space::Value, Space::Metadata] {
        if plan.numbers[space].local_shift() != 0 {
            spaces |= space.bit();
        }
    }
    for &reference in uses.references.iter().filter(|reference| reference.space != Space::MetadataKind) {
        if plan.new_id(reference.item()) != reference.index || plan.nulls(reference) {
            spaces |= reference.space.bit();
        }
    }
    spaces
}

impl<S> Visitor for BodyWriter<'_, S> {
    #[inline(always)]
    fn visit(&mut self, reference: Reference) -> Result<u32, Fault> {
        if reference.role == Role::Optional && self.dangling.contains(&reference.index) {
            return Ok(GONE);
        }
        self.renumber.visit(reference)
    }

    #[inline(always)]
    fn value_shift(&self) -> u32 {
        self.renumber.value_shift()
    }
}

impl<S: Sink> BodyVisitor for BodyWriter<'_, S> {
    #[inline(always)]
    fn before_entry(&mut self, reader: &mut Reader, next_value: &mut u32) {
        let Some(out) = self.out.verbatim() else { return };
        while let Some(stop) = self.stops.split_off_first() {
            if stop.spaces & self.changed_spaces != 0 {
                *next_value += u32::from(stop.next_value.wrapping_sub(*next_value as u16));
                return out.copy_records(reader.skip_to(stop.bit as usize));
            }
        }
    }

    fn enter(&mut self, block: Block) -> bool {
        let is_kept = block.id != block::VALUE_NAMES || !self.plan.draft.omits.local_names;
        if is_kept {
            self.out.enter(block.id, block.id_width);
        }
        self.renumber.used_stand_in = false;
        is_kept
    }

    fn exit(&mut self, block: Block) {
        self.out.exit(block.id);
    }

    fn takes_packed_names(&mut self) -> bool {
        self.out.verbatim().is_some()
    }

    fn define(&mut self, abbrev: &Abbrev) {
        if let Some(out) = self.out.verbatim() {
            out.define(abbrev);
        }
    }

    #[inline(always)]
    fn record(&mut self, _: u32, record: &Record, abbrev: Option<(u32, &Abbrev)>) {
        self.out.record(record, abbrev);
    }

    fn took_metadata_ids(&mut self, count: usize) {
        if std::mem::take(&mut self.renumber.used_stand_in) {
            self.dangling.insert(self.next_metadata);
        }
        self.next_metadata += count as u32;
    }
}

//! The visitors that answer each reference with its target's new number.

use foldhash::{HashMap, HashSet};

use crate::bitstream::{Abbrev, Block, Reader, Record, Writer};
use crate::error::Result;
use crate::limits;
use crate::module::body::BodyVisitor;
use crate::module::codes::block;
use crate::module::schema::{Fault, GONE, Visitor};
use crate::module::uses::Stop;
use crate::module::{Bodies, PerSpace, Plan, Reference, Role, Space, ValueId};

pub(super) struct Renumber<'p> {
    plan: &'p Plan<'p>,
    /// In a body, the IDs past the module's are the body's own. Outside, they are the draft's additions.
    first_local: PerSpace<u32>,
    used_stand_in: bool,
    /// The new string table, and where each run of the old one went.
    strings: Vec<u8>,
    string_offsets: HashMap<(u64, u64), u64>,
}

impl<'p> Renumber<'p> {
    pub fn for_module(plan: &'p Plan<'p>) -> Self {
        let first_local = PerSpace::new(|space| plan.draft.count(space) as u32);
        Self { plan, first_local, used_stand_in: false, strings: Vec::new(), string_offsets: HashMap::default() }
    }

    /// From here on, the IDs past the module's are a body's or the summary's own.
    pub fn leave_additions_behind(&mut self) {
        self.first_local = PerSpace::new(|space| self.plan.draft.module.count(space) as u32);
    }

    pub fn strings(&self) -> &[u8] {
        &self.strings
    }

    #[cold]
    fn gone(&mut self, reference: Reference) -> Result<u32, Fault> {
        match reference.role {
            Role::Listed | Role::Optional => Ok(GONE),
            Role::Described => {
                self.used_stand_in = true;
                let stand_in = self.plan.stand_ins.get(&reference.index).ok_or(Fault::BadReference)?;
                Ok(self.plan.new_id((*stand_in).into()))
            }
            _ => Err(Fault::BadReference),
        }
    }
}

impl Visitor for Renumber<'_> {
    #[inline(always)]
    fn visit(&mut self, reference: Reference) -> Result<u32, Fault> {
        let Reference { space, index, .. } = reference;
        // Kinds are matched by name when they are read, but DXIL readers may know the usual numbers.
        if space == Space::MetadataKind {
            return Ok(index);
        }
        if self.plan.nulls(reference) {
            return Ok(GONE);
        }
        match self.plan.numbers[space].map(index, self.first_local[space]) {
            GONE => self.gone(reference),
            new => Ok(new),
        }
    }

    #[inline(always)]
    fn value_shift(&self) -> u32 {
        self.plan.numbers[Space::Value].local_shift()
    }

    fn string(&mut self, offset: u64, size: u64) -> Result<u64, Fault> {
        if size == 0 {
            return Ok(0);
        }
        let draft = &self.plan.draft;
        let is_in_proportion =
            self.strings.len() / limits::EXPANSION <= draft.module.names.len() + draft.new_names.len();
        let text = draft.string(offset, size).filter(|_| is_in_proportion).ok_or(Fault::BadReference)?;
        Ok(*self.string_offsets.entry((offset, size)).or_insert_with(|| {
            self.strings.extend(text);
            (self.strings.len() - text.len()) as u64
        }))
    }
}

/// Writes function bodies one after another.
pub(super) struct BodyWriter<'p> {
    renumber: Renumber<'p>,
    pub out: Writer,
    next_metadata: u32,
    /// The current body's own metadata that names a value that is gone.
    dangling: HashSet<u32>,
    /// Those of the current body that are still ahead, and the spaces in which it has anything to change.
    stops: &'p [Stop],
    changed_spaces: u16,
}

impl<'p> BodyWriter<'p> {
    pub fn new(plan: &'p Plan<'p>, capacity: usize) -> Self {
        let mut renumber = Renumber::for_module(plan);
        renumber.leave_additions_behind();
        Self {
            renumber,
            out: Writer::with_capacity(capacity),
            next_metadata: 0,
            dangling: HashSet::default(),
            stops: &[],
            changed_spaces: 0,
        }
    }

    pub fn body(&mut self, function: ValueId, bodies: &'p Bodies, record: &mut Record<'p>) -> Result<()> {
        let (plan, module) = (self.renumber.plan, self.renumber.plan.draft.module);
        let body = bodies.body(function).expect("only definitions have bodies to write");
        let is_shifted = |space: &Space| plan.numbers[*space].local_shift() != 0;
        let changes = |reference: &&Reference| {
            reference.space != Space::MetadataKind && plan.new_id(reference.item()) != reference.index
                || plan.nulls(**reference)
        };
        let changed = bodies.references(function).iter().filter(changes).map(|reference| reference.space);
        self.changed_spaces = changed
            .chain([Space::Value, Space::Metadata].into_iter().filter(is_shifted))
            .fold(0, |all, space| all | space.bit());
        if self.changed_spaces == 0 && !plan.draft.drops_local_names && !bodies.has_use_lists(function) {
            self.out.copy(body.bytes, body.block);
            return Ok(());
        }
        self.changed_spaces |= Stop::ALWAYS;
        self.stops = bodies.stops(function);
        self.next_metadata = self.renumber.first_local[Space::Metadata];
        self.dangling = HashSet::default();
        self.out.enter(body.block.id, body.block.id_width);
        module.visit_body(body, record, self)?;
        self.out.exit();
        Ok(())
    }
}

impl Visitor for BodyWriter<'_> {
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

impl BodyVisitor for BodyWriter<'_> {
    #[inline(always)]
    fn before_entry(&mut self, reader: &mut Reader, next_value: &mut u32) {
        while let Some(stop) = self.stops.split_off_first() {
            if stop.spaces & self.changed_spaces != 0 {
                *next_value += u32::from(stop.next_value.wrapping_sub(*next_value as u16));
                return self.out.copy_records(reader.skip_to(stop.bit as usize));
            }
        }
    }

    fn enter(&mut self, block: Block) -> bool {
        let is_kept = block.id != block::VALUE_NAMES || !self.renumber.plan.draft.drops_local_names;
        if is_kept {
            self.out.enter(block.id, block.id_width);
        }
        self.renumber.used_stand_in = false;
        is_kept
    }

    fn exit(&mut self) {
        self.out.exit_unless_empty();
    }

    fn define(&mut self, abbrev: &Abbrev) {
        self.out.define(abbrev);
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

//! What each function body refers to outside itself. A body is decoded for this once, and only on request.

use std::sync::Mutex;

use foldhash::HashMap;

use super::body::{Body, BodyVisitor};
use super::codes::block;
use super::schema::metadata::is_debug_node;
use super::schema::{Fault, Visitor};
use super::{LocalMetadata, Module, PerSpace, Reference, Role, Space, ValueId};
use crate::bitstream::{Abbrev, Block, Reader, Record, Tail};
use crate::error::{Error, Result};
use crate::threads::Threads;

/// The references of the bodies that have been loaded.
pub(crate) struct Bodies<'m> {
    module: &'m Module<'m>,
    threads: Threads,
    by_global: Vec<Option<Uses>>,
    edited: EditedBodies,
    /// A collector is as large as the module's tables, so threads pass them on rather than make their own.
    idle: Mutex<Vec<Collector>>,
    /// The first thing in a loaded body that was not understood.
    pub doubt: Option<Error>,
}

/// Function blocks that stand in for the input's.
#[derive(Default)]
struct EditedBodies(HashMap<ValueId, Vec<u8>>);

impl EditedBodies {
    fn or_original<'b>(&'b self, module: &Module<'b>, function: ValueId) -> Option<Body<'b>> {
        match self.0.get(&function) {
            Some(bytes) => Some(Body { function, bytes, block: Block::first_in(bytes) }),
            None => module.body(function),
        }
    }
}

struct Uses {
    /// Each distinct reference to a module-level item, in order of appearance.
    references: Box<[Reference]>,
    /// Empty if there would be too many to be worth keeping.
    stops: Box<[Stop]>,
    has_use_lists: bool,
    has_debug_nodes: bool,
}

/// An entry of a function block that a rewrite may have to change. What lies between two stops can be copied as bits.
#[derive(Clone, Copy, Default)]
pub(super) struct Stop {
    pub bit: u32,
    /// The ID of the next value there, wrapped. A stop comes before it can wrap all the way.
    pub next_value: u16,
    /// A bit for each [`Space`] whose numbering the entry depends on.
    pub spaces: u16,
}

impl Stop {
    /// The bit, which is no space's, of an entry that is never copied.
    pub const ALWAYS: u16 = 1 << 15;
}

impl<'m> Bodies<'m> {
    pub fn new(module: &'m Module<'m>, threads: Threads) -> Self {
        let by_global = module.globals().map(|_| None).collect();
        Self { module, threads, by_global, edited: EditedBodies::default(), idle: Mutex::default(), doubt: None }
    }

    /// Decodes the bodies of those of `globals` that have one.
    pub fn load(&mut self, globals: &[ValueId]) -> Result<()> {
        let module = self.module;
        let is_wanted = |id: &ValueId| module.global(*id).body.is_some() && self.by_global[id.index()].is_none();
        let wanted: Vec<ValueId> = globals.iter().copied().filter(is_wanted).collect();
        let idle = || self.idle.lock().expect("nothing panics under this lock");
        let decode = |run: &[ValueId]| {
            let mut collector = idle().pop().unwrap_or_else(|| Collector::new(module));
            let (mut record, mut doubt) = (Record::default(), None);
            let mut found = Vec::with_capacity(run.len());
            for &function in run {
                let body = self.edited.or_original(module, function).expect("only definitions are wanted");
                collector.start(body.block, module.info.of(body.block.id));
                Module::tolerate(module.visit_body(body, &mut record, &mut collector), &mut doubt)?;
                found.push((function, collector.finish()));
            }
            idle().push(collector);
            Ok((found, doubt))
        };
        self.threads.in_runs(
            &wanted,
            |&id| module.body_size(id),
            decode,
            |(found, doubt)| {
                self.doubt = self.doubt.take().or(doubt);
                for (function, uses) in found {
                    self.by_global[function.index()] = Some(uses);
                }
            },
        )
    }

    /// Lets `edit` change the metadata of each of the loaded bodies of `globals`. It returns whether it did.
    pub fn edit_metadata(
        &mut self,
        globals: &[ValueId],
        edit: impl Fn(&mut LocalMetadata) -> bool + Sync,
    ) -> Result<()> {
        let module = self.module;
        let edit_run = |run: &[ValueId]| {
            let mut written = Vec::new();
            for body in run.iter().filter_map(|&global| self.body(global)) {
                let mut local = LocalMetadata::read(module, body)?;
                if edit(&mut local) {
                    written.push((body.function, local.write()?));
                }
            }
            Ok(written)
        };
        let mut edited = Vec::new();
        self.threads.in_runs(globals, |&id| module.body_size(id), edit_run, |written| edited.extend(written))?;

        let functions: Vec<ValueId> = edited.iter().map(|&(function, _)| function).collect();
        functions.iter().for_each(|function| self.by_global[function.index()] = None);
        self.edited.0.extend(edited);
        self.load(&functions)
    }

    /// The body that a function has by now.
    pub(super) fn body(&self, function: ValueId) -> Option<Body<'_>> {
        self.edited.or_original(self.module, function)
    }

    /// Whether a loaded body has debug info among its own metadata.
    pub fn has_debug_nodes(&self, global: ValueId) -> bool {
        self.by_global[global.index()].as_ref().is_some_and(|uses| uses.has_debug_nodes)
    }

    /// Empty for a global whose body is not loaded.
    pub fn references(&self, global: ValueId) -> &[Reference] {
        self.by_global[global.index()].as_ref().map_or(&[], |uses| &uses.references)
    }

    /// Empty if the whole body has to be decoded.
    pub(super) fn stops(&self, function: ValueId) -> &[Stop] {
        self.by_global[function.index()].as_ref().map_or(&[], |uses| &uses.stops)
    }

    pub(super) fn has_use_lists(&self, function: ValueId) -> bool {
        self.by_global[function.index()].as_ref().is_none_or(|uses| uses.has_use_lists)
    }
}

struct Collector {
    /// For each item, a bit for each role that the current body has used it in. One last entry stands for all
    /// higher IDs, and is full in the spaces where those are the body's own.
    seen: PerSpace<Vec<u8>>,
    references: Vec<Reference>,
    has_use_lists: bool,
    has_debug_nodes: bool,
    local: LocalReferences,
    stops: Vec<Stop>,
    /// How many of the stops are this body's, and how many it may have.
    stop_count: usize,
    most_stops: usize,
    /// What the entry being read depends on. The rest of its stop is already in place.
    spaces: u16,
}

/// The body's own metadata, through which a pinned node may reach a global.
#[derive(Default)]
struct LocalReferences {
    is_being_read: bool,
    references: Vec<Reference>,
    /// For each local ID, where its references end.
    ends: Vec<usize>,
    pinned: Vec<usize>,
}

impl Collector {
    fn new(module: &Module) -> Self {
        let seen = PerSpace::new(|space| {
            let mut seen = vec![0; module.count(space) + 1];
            if let Space::Value | Space::Metadata = space {
                seen[module.count(space)] = u8::MAX;
            }
            seen
        });
        Self {
            seen,
            references: Vec::new(),
            has_use_lists: false,
            has_debug_nodes: false,
            local: LocalReferences::default(),
            stops: Vec::new(),
            stop_count: 0,
            most_stops: 0,
            spaces: 0,
        }
    }

    #[inline(always)]
    fn note(&mut self, reference: Reference) -> Result<(), Fault> {
        let seen = &mut self.seen[reference.space];
        let (beyond, bit) = (seen.len() - 1, 1 << reference.role as u8);
        let slot = beyond.min(reference.index as usize);
        if seen[slot] & bit == 0 {
            if slot == beyond {
                return Err(Fault::BadReference);
            }
            seen[slot] |= bit;
            self.references.push(reference);
        }
        Ok(())
    }

    fn local_index(&self, reference: Reference) -> Option<usize> {
        let first_local = self.seen[Space::Metadata].len() - 1;
        (reference.index as usize).checked_sub(first_local).filter(|_| reference.space == Space::Metadata)
    }

    fn start(&mut self, body: Block, inherited: &[Abbrev]) {
        // A body's stops take at most twice its own size.
        self.most_stops = 2 * body.size() / size_of::<Stop>();
        self.stops.resize(self.stops.len().max(self.most_stops + 1), Stop::default());
        (self.stop_count, self.spaces) = (0, 0);
        inherited.iter().for_each(|abbrev| self.beware_of(abbrev));
    }

    /// A blob is aligned, so its bits mean nothing elsewhere. A body that may have one gets no stops.
    fn beware_of(&mut self, abbrev: &Abbrev) {
        if abbrev.tail == Tail::Blob {
            self.most_stops = 0;
        }
    }

    /// Keeps the entry just read if it is a stop. That is too hard to predict for a branch.
    #[inline(always)]
    fn end_entry(&mut self) {
        self.stops[self.stop_count].spaces = self.spaces;
        self.stop_count = self.most_stops.min(self.stop_count + usize::from(self.spaces != 0));
    }

    /// Ends one body, and gets ready for the next.
    fn finish(&mut self) -> Uses {
        let mut local = std::mem::take(&mut self.local);
        let mut followed = vec![false; if local.pinned.is_empty() { 0 } else { local.ends.len() }];
        while let Some(node) = local.pinned.pop() {
            if followed.get_mut(node).is_none_or(|followed| std::mem::replace(followed, true)) {
                continue;
            }
            let start = node.checked_sub(1).map_or(0, |before| local.ends[before]);
            for &reference in &local.references[start..local.ends[node]] {
                local.pinned.extend(self.local_index(reference));
                let role = if reference.space == Space::Metadata { Role::Pinned } else { Role::Use };
                self.note(Reference { role, ..reference }).expect("the same item was noted in another role");
            }
        }
        local.references.clear();
        local.ends.clear();
        self.local = LocalReferences { is_being_read: false, ..local };

        for reference in &self.references {
            self.seen[reference.space][reference.index as usize] = 0;
        }
        let references = self.references.drain(..).collect();
        self.spaces = Stop::ALWAYS;
        self.end_entry();
        let stops = self.stops[..if self.stop_count < self.most_stops { self.stop_count } else { 0 }].into();
        let [has_use_lists, has_debug_nodes] = [&mut self.has_use_lists, &mut self.has_debug_nodes].map(std::mem::take);
        Uses { references, stops, has_use_lists, has_debug_nodes }
    }
}

impl Visitor for Collector {
    #[inline(always)]
    fn visit(&mut self, reference: Reference) -> Result<u32, Fault> {
        self.note(reference)?;
        self.spaces |= reference.space.bit();
        if reference.role == Role::Pinned {
            let index = self.local_index(reference);
            self.local.pinned.extend(index);
        }
        if (reference.space == Space::Metadata || reference.role == Role::Described) && self.local.is_being_read {
            self.local.references.push(reference);
        }
        Ok(reference.index)
    }

    #[inline(always)]
    fn visit_relative(&mut self, reference: Reference) -> Result<u32, Fault> {
        if reference.space != Space::Value {
            self.spaces |= Space::Value.bit();
            return self.visit(reference);
        }
        let is_shared = (reference.index as usize) < self.seen[Space::Value].len() - 1;
        self.spaces |= u16::from(is_shared) * Space::Value.bit();
        self.note(reference).map(|()| reference.index)
    }
}

impl BodyVisitor for Collector {
    #[inline(always)]
    fn before_entry(&mut self, reader: &mut Reader, next_value: &mut u32) {
        self.end_entry();
        self.spaces = if next_value.is_multiple_of(1 << 15) { Stop::ALWAYS } else { 0 };
        self.stops[self.stop_count] = Stop { bit: reader.position() as u32, next_value: *next_value as u16, spaces: 0 };
    }

    fn enter(&mut self, block: Block) -> bool {
        self.spaces = Stop::ALWAYS;
        self.local.is_being_read = block.id == block::METADATA;
        // A body names only its own values.
        block.id != block::VALUE_NAMES
    }

    fn define(&mut self, abbrev: &Abbrev) {
        self.spaces = Stop::ALWAYS;
        if !self.local.is_being_read {
            self.beware_of(abbrev);
        }
    }

    fn exit(&mut self) {
        self.local.is_being_read = false;
    }

    #[inline(always)]
    fn record(&mut self, block_id: u32, record: &Record, _: Option<(u32, &Abbrev)>) {
        self.has_debug_nodes |= block_id == block::METADATA && is_debug_node(record.code);
    }

    fn took_metadata_ids(&mut self, count: usize) {
        self.local.ends.resize(self.local.ends.len() + count, self.local.references.len());
    }

    fn passed_use_lists(&mut self) {
        (self.has_use_lists, self.spaces) = (true, Stop::ALWAYS);
    }
}

//! Goes through one body for its [`Uses`].

use super::{Stop, Uses};
use crate::bitstream::{Abbrev, Block, Reader, Record, Tail};
use crate::module::Module;
use crate::module::body::{Body, BodyVisitor};
use crate::schema::codes::block;
use crate::schema::debug_info::is_debug_node;
use crate::schema::{Fault, PerSpace, Reference, Role, Roles, Space, Visitor};

pub(super) struct Collector {
    /// For each item, the roles that the current body has used it in. One last entry stands for all higher IDs, and
    /// is full in the spaces where those are the body's own.
    seen: PerSpace<Vec<Roles>>,
    references: Vec<Reference>,
    has_names: bool,
    has_use_lists: bool,
    has_debug_nodes: bool,
    local: LocalReferences,
    stops: Vec<Stop>,
    /// How many of the stops are this body's, and how many it may have.
    stop_count: usize,
    most_stops: usize,
    /// What the entry being read depends on. The rest of its stop is already in place.
    spaces: u16,
    /// Whether BLOCKINFO gives every body an abbreviation with a blob.
    inherits_blob: bool,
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
    pub fn new(module: &Module) -> Self {
        let seen = PerSpace::new(|space| {
            let mut seen = vec![Roles::default(); module.count(space) + 1];
            if let Space::Value | Space::Metadata = space {
                seen[module.count(space)] = Roles::ALL;
            }
            seen
        });
        Self {
            seen,
            references: Vec::new(),
            has_names: false,
            has_use_lists: false,
            has_debug_nodes: false,
            local: LocalReferences::default(),
            stops: Vec::new(),
            stop_count: 0,
            most_stops: 0,
            spaces: 0,
            inherits_blob: module.info.of(block::FUNCTION).iter().any(|abbrev| abbrev.tail == Tail::Blob),
        }
    }

    pub fn collect(&mut self, module: &Module, body: Body) -> Uses {
        self.start(body.block);
        let visited = module.visit_body(body, &mut Record::new(0, Vec::with_capacity(32)), self);
        Uses { failure: visited.err(), ..self.finish() }
    }

    #[inline(always)]
    fn note(&mut self, reference: Reference) -> Result<(), Fault> {
        let seen = &mut self.seen[reference.space];
        let beyond = seen.len() - 1;
        let slot = beyond.min(reference.index as usize);
        if !seen[slot].contains(reference.role) {
            if slot == beyond {
                return Err(Fault::BadReference);
            }
            seen[slot].insert(reference.role);
            self.references.push(reference);
        }
        Ok(())
    }

    fn local_index(&self, reference: Reference) -> Option<usize> {
        let first_local = self.seen[Space::Metadata].len() - 1;
        (reference.index as usize).checked_sub(first_local).filter(|_| reference.space == Space::Metadata)
    }

    fn start(&mut self, body: Block) {
        // A body's stops take at most twice its own size.
        self.most_stops = 2 * body.size() / size_of::<Stop>();
        self.stops.resize(self.stops.len().max(self.most_stops + 1), Stop::default());
        (self.stop_count, self.spaces) = (0, 0);
        if self.inherits_blob {
            self.beware_of_blobs();
        }
    }

    /// A blob is aligned, so its bits mean nothing elsewhere. A body that may have one gets no stops.
    fn beware_of_blobs(&mut self) {
        self.most_stops = 0;
    }

    /// Keeps the entry just read if it is a stop. That is too hard to predict for a branch.
    #[inline(always)]
    fn end_entry(&mut self) {
        self.stops[self.stop_count].spaces = self.spaces;
        self.stop_count = self.most_stops.min(self.stop_count + usize::from(self.spaces != 0));
    }

    /// What a pinned node of the body's own leads to is pinned too.
    fn follow_pinned_nodes(&mut self) {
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
    }

    /// Ends one body, and gets ready for the next.
    fn finish(&mut self) -> Uses {
        self.follow_pinned_nodes();
        for reference in &self.references {
            self.seen[reference.space][reference.index as usize] = Roles::default();
        }
        let references = self.references.drain(..).collect();
        self.spaces = Stop::ALWAYS;
        self.end_entry();
        let stops = self.stops[..if self.stop_count < self.most_stops { self.stop_count } else { 0 }].into();
        let [has_names, has_use_lists, has_debug_nodes] =
            [&mut self.has_names, &mut self.has_use_lists, &mut self.has_debug_nodes].map(std::mem::take);
        Uses { references, stops, has_names, has_use_lists, has_debug_nodes, failure: None }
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
        self.spaces = if next_value.is_multiple_of(Stop::MOST_VALUES_APART) { Stop::ALWAYS } else { 0 };
        self.stops[self.stop_count] = Stop { bit: reader.position() as u32, next_value: *next_value as u16, spaces: 0 };
    }

    fn enter(&mut self, block: Block) -> bool {
        self.spaces = Stop::ALWAYS;
        self.local.is_being_read = block.id == block::METADATA;
        self.has_names |= block.id == block::VALUE_NAMES;
        // A body names only its own values.
        block.id != block::VALUE_NAMES
    }

    fn define(&mut self, abbrev: &Abbrev) {
        self.spaces = Stop::ALWAYS;
        if !self.local.is_being_read && abbrev.tail == Tail::Blob {
            self.beware_of_blobs();
        }
    }

    fn exit(&mut self, _: Block) {
        self.local.is_being_read = false;
    }

    #[inline(always)]
    fn record(&mut self, block_id: u32, record: &Record, _: Option<(u32, &Abbrev)>) {
        if block_id == block::METADATA && is_debug_node(record.code) {
            self.has_debug_nodes = true;
            // Debug info keeps nothing alive, even where it is pinned.
            self.local.references.truncate(self.local.ends.last().copied().unwrap_or(0));
        }
    }

    fn took_metadata_ids(&mut self, count: usize) {
        self.local.ends.resize(self.local.ends.len() + count, self.local.references.len());
    }

    fn passed_use_lists(&mut self) {
        (self.has_use_lists, self.spaces) = (true, Stop::ALWAYS);
    }
}

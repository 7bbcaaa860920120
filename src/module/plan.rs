//! The new number of everything that survives.

use foldhash::HashMap;

use super::Draft;
use super::faults::damaged;
use crate::base::error::Result;
use crate::schema::codes::{constant, types};
use crate::schema::{GONE, Item, ItemSet, MetadataId, PerSpace, Reference, Role, Space, TypeId, ValueId};

/// What the survivors of a draft need.
pub(crate) struct Needed {
    /// With everything that they refer to, but for what the other two fields have.
    pub items: ItemSet,
    /// The values that are gone, but that a slot which cannot be null describes. Sorted.
    pub lost: Vec<ValueId>,
    /// By metadata: it stands for a value that is gone.
    pub dangling: Vec<bool>,
}

/// All that writing needs to know. Survivors keep their order, so a reference keeps its direction.
pub(crate) struct Plan<'m> {
    pub(super) draft: Draft<'m>,
    pub(super) numbers: PerSpace<Numbering>,
    /// For a value that is gone but described in a slot that cannot be null, a constant of its type.
    pub(super) stand_ins: HashMap<u32, ValueId>,
    /// By metadata: it names a value that is gone.
    dangling: Vec<bool>,
    /// The added metadata, in the order that it is written.
    insertions: Vec<Insertion>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Insertion {
    before: MetadataId,
    added: MetadataId,
}

/// The new IDs in one space, as what to add to the old ones.
#[derive(Default)]
pub(super) struct Numbering {
    /// One last entry serves all of a body's own IDs, so that telling them from the module's takes no branch.
    deltas: Vec<u32>,
    pub count: u32,
}

impl Numbering {
    /// `order` lists the old IDs of the survivors. A body's own IDs start at `first_local`.
    fn new(len: usize, first_local: usize, first_new: u32, order: impl Iterator<Item = u32>) -> Self {
        let mut deltas: Vec<u32> = (0..len as u32 + 1).map(|old| GONE - old).collect();
        let mut count = first_new;
        for old in order {
            deltas[old as usize] = count.wrapping_sub(old);
            count += 1;
        }
        deltas[len] = count.wrapping_sub(first_local as u32);
        Self { deltas, count }
    }

    /// The new ID, or [`GONE`]. IDs from `first_local` on are a body's own.
    #[inline(always)]
    pub fn map(&self, old: u32, first_local: u32) -> u32 {
        let slot = if old < first_local { old as usize } else { self.deltas.len() - 1 };
        old.wrapping_add(self.deltas[slot])
    }

    #[inline(always)]
    pub fn local_shift(&self) -> u32 {
        self.deltas[self.deltas.len() - 1]
    }
}

impl<'m> Plan<'m> {
    pub fn new(mut draft: Draft<'m>, Needed { items: mut kept, lost, dangling }: Needed) -> Result<Self> {
        let module = draft.module;
        let first_stand_in = draft.count(Space::Value);
        let stand_ins = stand_ins(&mut draft, &lost)?;
        if !module.context.has_strtab {
            keep_implied_types(&draft, &mut kept);
        }
        let insertions = insertions(&draft, &kept);

        let numbers = PerSpace::new(|space| {
            let (len, first_local) = (draft.count(space), module.count(space));
            let is_stand_in = |index: u32| space == Space::Value && index as usize >= first_stand_in;
            let is_kept = |&index: &u32| kept.contains(Item { space, index }) || is_stand_in(index);
            match space {
                Space::Metadata => {
                    Numbering::new(len, first_local, 0, in_written_order(first_local, &insertions).filter(is_kept))
                }
                // Groups state their own IDs. LLVM takes any, but counts from one, and so do other readers.
                Space::AttributeGroup => Numbering::new(len, first_local, 1, (0..len as u32).filter(is_kept)),
                _ => Numbering::new(len, first_local, 0, (0..len as u32).filter(is_kept)),
            }
        });
        Ok(Self { draft, numbers, stand_ins, dangling, insertions })
    }

    /// The functions whose bodies are written, in order.
    pub fn bodies(&self) -> Vec<ValueId> {
        self.draft.module.select(|id, global| global.has_body() && self.keeps(id))
    }

    /// The new ID of a module-level item, or [`GONE`].
    #[inline]
    pub(super) fn new_id(&self, item: Item) -> u32 {
        self.numbers[item.space].map(item.index, u32::MAX)
    }

    /// Whether a reference is to metadata that names a value that is gone, from a slot that can be null instead.
    #[inline(always)]
    pub(super) fn nulls(&self, reference: Reference) -> bool {
        reference.role == Role::Optional && self.dangling.get(reference.index as usize) == Some(&true)
    }

    /// The added metadata that is written just before an item.
    pub(super) fn inserted_before(&self, item: Item) -> impl Iterator<Item = MetadataId> {
        let first = self.insertions.partition_point(|insertion| insertion.before.0 < item.index);
        let here = self.insertions[first..].iter().take_while(move |insertion| item == insertion.before.into());
        here.map(|insertion| insertion.added)
    }

    #[inline]
    pub(super) fn keeps(&self, item: impl Into<Item>) -> bool {
        self.new_id(item.into()) != GONE
    }
}

fn insertions(draft: &Draft, kept: &ItemSet) -> Vec<Insertion> {
    let ids = (draft.module.count(Space::Metadata) as u32..).map(MetadataId);
    let all = draft.added[Space::Metadata].iter().zip(ids);
    let mut insertions: Vec<Insertion> =
        all.filter_map(|(addition, added)| Some(Insertion { before: addition.before?, added })).collect();
    insertions.retain(|insertion| kept.contains(insertion.added));
    insertions.sort_unstable();
    insertions
}

/// The module's `count` metadata IDs, with the added ones among them.
fn in_written_order(count: usize, mut waiting: &[Insertion]) -> impl Iterator<Item = u32> {
    (0..count as u32).flat_map(move |old| {
        let here;
        (here, waiting) = waiting.split_at(waiting.iter().take_while(|insertion| insertion.before.0 == old).count());
        here.iter().map(|insertion| insertion.added.0).chain([old])
    })
}

/// Adds one undefined constant for each type among `lost`.
fn stand_ins(draft: &mut Draft, lost: &[ValueId]) -> Result<HashMap<u32, ValueId>> {
    // Readers from before poison take its code for undef.
    let code = if draft.module.context.has_strtab { constant::POISON } else { constant::UNDEF };
    let mut by_type: HashMap<TypeId, ValueId> = HashMap::default();
    let mut stand_ins = HashMap::default();
    for (value, of_type) in lost.iter().zip(draft.module.value_types(lost)?) {
        let of_type = of_type.ok_or_else(|| damaged("the type of a global is not listed"))?;
        let stand_in = by_type.entry(of_type).or_insert_with(|| draft.add_constant(of_type, code, Vec::new()));
        stand_ins.insert(value.0, *stand_in);
    }
    Ok(stand_ins)
}

/// Keeps the types that no record names but that instructions and globals have, such as the pointer to a live type.
/// LLVM makes them up again; a driver's reader may look for them in the table.
fn keep_implied_types(draft: &Draft, kept: &mut ItemSet) {
    for id in (0..draft.count(Space::Type) as u32).map(TypeId) {
        let mut parts_are_kept = true;
        let is_implied = match draft.code(id.into()) {
            _ if kept.contains(id) => continue,
            Some(types::FUNCTION | types::FUNCTION_OLD) => false,
            Some(types::ARRAY | types::NAMED_STRUCT | types::OPAQUE | types::TARGET) => false,
            _ => {
                let see = |part: Reference| parts_are_kept &= kept.contains(part.item());
                // Nothing needs this type, so if it is damaged it can simply go.
                draft.references(id.into(), &mut Default::default(), see).is_ok()
            }
        };
        if is_implied && parts_are_kept {
            kept.insert(id);
        }
    }
}

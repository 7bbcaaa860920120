//! The new number of everything that survives.

use foldhash::HashMap;

use super::codes::{constant, types};
use super::schema::GONE;
use super::{Draft, Item, ItemSet, MetadataId, PerSpace, Reference, Role, Space, TypeId, ValueId};
use crate::error::{Error, Result};

/// All that writing needs to know. Survivors keep their order, so a reference keeps its direction.
pub(crate) struct Plan<'m> {
    pub(super) draft: Draft<'m>,
    pub(super) numbers: PerSpace<Numbering>,
    /// For a value that is gone but described in a slot that cannot be null, a constant of its type.
    pub(super) stand_ins: HashMap<u32, ValueId>,
    /// By metadata: it names a value that is gone.
    dangling: Vec<bool>,
    /// The added metadata, in the order that it is written.
    insertions: Vec<(MetadataId, MetadataId)>,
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
        let mut deltas: Vec<u32> = (0..len as u32).map(|old| GONE - old).collect();
        let mut count = first_new;
        for old in order {
            deltas[old as usize] = count.wrapping_sub(old);
            count += 1;
        }
        deltas.push(count.wrapping_sub(first_local as u32));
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
    /// `kept` must hold everything that its members refer to, but for the values in `lost`, which only metadata and
    /// debug info name, and the metadata in `dangling`.
    pub fn new(mut draft: Draft<'m>, mut kept: ItemSet, lost: &[ValueId], dangling: Vec<bool>) -> Result<Self> {
        let module = draft.module;
        let first_stand_in = draft.count(Space::Value);
        let stand_ins = stand_ins(&mut draft, lost)?;
        if !module.context.has_strtab {
            keep_implied_types(&draft, &mut kept);
        }

        let added = draft.added[Space::Metadata].iter().zip(module.count(Space::Metadata) as u32..);
        let mut insertions: Vec<_> =
            added.map(|(addition, id)| (MetadataId(addition.anchor), MetadataId(id))).collect();
        insertions.retain(|&(_, id)| kept.contains(id));
        insertions.sort_unstable();

        let numbers = PerSpace::new(|space| {
            let (len, first_local) = (draft.count(space), module.count(space));
            let is_kept = |&index: &u32| {
                kept.contains(Item { space, index }) || space == Space::Value && index as usize >= first_stand_in
            };
            if space != Space::Metadata {
                // Groups state their own IDs. LLVM takes any, but counts from one, and so do other readers.
                let first_new = (space == Space::AttributeGroup).into();
                return Numbering::new(len, first_local, first_new, (0..len as u32).filter(is_kept));
            }
            let mut waiting = insertions.as_slice();
            let with_insertions = (0..first_local as u32).flat_map(|old| {
                let here = waiting.split_off(..waiting.iter().take_while(|(anchor, _)| anchor.0 == old).count());
                here.unwrap_or_default().iter().map(|(_, added)| added.0).chain([old])
            });
            Numbering::new(len, first_local, 0, with_insertions.filter(is_kept))
        });
        Ok(Self { draft, numbers, stand_ins, dangling, insertions })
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
        let first = self.insertions.partition_point(|(anchor, _)| anchor.0 < item.index);
        self.insertions[first..].iter().take_while(move |&&(anchor, _)| item == anchor.into()).map(|&(_, added)| added)
    }

    #[inline]
    pub(super) fn keeps(&self, item: impl Into<Item>) -> bool {
        self.new_id(item.into()) != GONE
    }
}

/// Adds one undefined constant for each type among `lost`.
fn stand_ins(draft: &mut Draft, lost: &[ValueId]) -> Result<HashMap<u32, ValueId>> {
    // Readers from before poison take its code for undef.
    let code = if draft.module.context.has_strtab { constant::POISON } else { constant::UNDEF };
    let mut by_type: HashMap<TypeId, ValueId> = HashMap::default();
    let types = draft.module.value_types(lost);
    let stand_in = |(value, of_type): (&ValueId, Option<TypeId>)| {
        let of_type = of_type.ok_or_else(|| Error::malformed("damaged bitcode: the type of a global is not listed"))?;
        Ok((value.0, *by_type.entry(of_type).or_insert_with(|| draft.add_constant(of_type, code, Vec::new()))))
    };
    lost.iter().zip(types).map(stand_in).collect()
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
                draft.references(id.into(), &mut Default::default(), see).is_ok()
            }
        };
        if is_implied && parts_are_kept {
            kept.insert(id);
        }
    }
}

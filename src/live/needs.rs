//! Finds what the surviving globals of a draft need: their types, attributes, constants and metadata.

use foldhash::{HashMap, HashSet};

use super::Liveness;
use crate::base::error::{Error, Result};
use crate::bitstream::Record;
use crate::module::{Draft, Needed};
use crate::schema::{Item, ItemSet, MetadataId, Reference, Role, Space, ValueId};

/// Metadata that is needed once a given item is.
pub(crate) type Followers = HashMap<Item, Vec<MetadataId>>;

pub(crate) fn find(draft: &Draft, liveness: &Liveness, followers: &Followers) -> Result<Needed> {
    let module = draft.module;
    let mut search = Search::new(draft, liveness)?;
    search.need_roots(draft, liveness);

    let mut record = Record::default();
    while let Some(item) = search.pending.pop() {
        // An ID that is stated can be in range and yet undefined.
        if item.space.has_stated_ids() && module.code(item).is_none() {
            return Err(Error::malformed("damaged bitcode: it uses an undefined metadata kind or attribute group"));
        }
        if let Some(global) = module.as_global(item) {
            draft.uses(global).references.iter().for_each(|&reference| search.see(reference));
        }
        draft.references(item, &mut record, |reference| search.see(reference))?;
        for node in followers.get(&item).into_iter().flatten() {
            if node.index() < draft.count(Space::Metadata) {
                search.see(Reference { space: Space::Metadata, role: Role::Optional, index: node.0 });
            }
        }
    }
    let mut lost: Vec<ValueId> = search.lost.into_iter().collect();
    lost.sort_unstable();
    Ok(Needed { items: search.items, lost, dangling: search.dangling })
}

/// The fields that [`Needed`] has too mean the same.
struct Search {
    items: ItemSet,
    lost: HashSet<ValueId>,
    dangling: Vec<bool>,
    pending: Vec<Item>,
    /// By value: a dead global, or a constant built on one.
    is_gone: Vec<bool>,
}

impl Search {
    fn new(draft: &Draft, liveness: &Liveness) -> Result<Self> {
        let module = draft.module;
        let is_gone = gone_values(draft, liveness)?;
        let is_dangling =
            |node: Item| module.metadata_value(MetadataId(node.index)).is_some_and(|value| is_gone[value.index()]);
        Ok(Self {
            items: ItemSet::new(|space| draft.count(space)),
            lost: HashSet::default(),
            dangling: module.items(Space::Metadata).map(is_dangling).collect(),
            pending: Vec::new(),
            is_gone,
        })
    }

    fn need_roots(&mut self, draft: &Draft, liveness: &Liveness) {
        let module = draft.module;
        for survivor in module.select(|id, _| survives(draft, liveness, id)) {
            self.need(survivor.into());
        }
        draft.named().for_each(|named| self.need(named));
        if !draft.omits.unused_tags {
            let tags = module.items(Space::MetadataKind).chain(module.items(Space::BundleTag));
            tags.filter(|&tag| module.code(tag).is_some()).for_each(|tag| self.need(tag));
        }
    }

    #[inline]
    fn see(&mut self, reference: Reference) {
        match reference.role {
            Role::Listed => {}
            Role::Optional if self.dangling.get(reference.index as usize) == Some(&true) => {}
            Role::Described if self.is_gone[reference.index as usize] => _ = self.lost.insert(ValueId(reference.index)),
            _ => self.need(reference.item()),
        }
    }

    #[inline]
    fn need(&mut self, item: Item) {
        if self.items.insert(item) {
            self.pending.push(item);
        }
    }
}

fn survives(draft: &Draft, liveness: &Liveness, global: ValueId) -> bool {
    liveness.reaches(global) && !draft.global(global).is_dropped
}

fn gone_values(draft: &Draft, liveness: &Liveness) -> Result<Vec<bool>> {
    #[derive(PartialEq, Eq, PartialOrd, Ord)]
    struct Use {
        operand: ValueId,
        user: ValueId,
    }

    let module = draft.module;
    let mut is_gone = vec![false; draft.count(Space::Value)];
    let mut pending = module.select(|id, _| !survives(draft, liveness, id));
    if pending.is_empty() {
        return Ok(is_gone);
    }
    let mut uses = Vec::new();
    for user in module.constants().filter(|&constant| !liveness.reaches(constant)) {
        uses.extend(module.constant_operands(user)?.into_iter().map(|operand| Use { operand, user }));
    }
    uses.sort_unstable();
    while let Some(value) = pending.pop() {
        if !std::mem::replace(&mut is_gone[value.index()], true) {
            let first = uses.partition_point(|one| one.operand < value);
            pending.extend(uses[first..].iter().take_while(|one| one.operand == value).map(|one| one.user));
        }
    }
    Ok(is_gone)
}

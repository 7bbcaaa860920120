//! Finds what the surviving globals need: their types, attributes, constants and metadata.

use foldhash::{HashMap, HashSet};

use super::{Graph, Liveness};
use crate::bitstream::Record;
use crate::error::{Error, Result};
use crate::module::{Bodies, Item, ItemSet, MetadataId, Plan, Reference, Role, Space, ValueId};

/// Rows of a metadata list that keep nothing alive. Each stays only if something else needs its subject.
pub(crate) struct WeakRows {
    /// A tuple, or named metadata.
    pub list: Item,
    /// How many operands a row has.
    pub width: usize,
    /// Where each row starts in the list, and its subject.
    pub rows: Vec<(usize, Item)>,
}

/// Takes the weak rows whose subject nothing needs out of their lists.
pub(crate) fn settle(graph: &mut Graph, liveness: &Liveness, mut lists: Vec<WeakRows>) -> Result<()> {
    let mut seen = HashSet::default();
    lists.retain(|weak| !weak.rows.is_empty() && seen.insert(weak.list));
    if lists.is_empty() {
        return Ok(());
    }
    let originals: Vec<Vec<u64>> = lists.iter().map(|weak| graph.draft.operands(weak.list)).collect();
    let without = |weak: &WeakRows, original: &[u64], drops: &dyn Fn(Item) -> bool| {
        let mut kept: Vec<Option<u64>> = original.iter().copied().map(Some).collect();
        for &(start, _) in weak.rows.iter().filter(|&&(_, subject)| drops(subject)) {
            kept[start..start + weak.width].fill(None);
        }
        kept.into_iter().flatten().collect::<Vec<u64>>()
    };

    // A row that stays may be what needs another row's subject.
    let mut follows: HashMap<Item, Vec<MetadataId>> = HashMap::default();
    for (weak, original) in lists.iter().zip(&originals) {
        for &(start, subject) in &weak.rows {
            let row = original[start..start + weak.width].iter().filter_map(|&operand| match weak.list.space {
                Space::NamedMetadata => Some(MetadataId::from_operand(operand)),
                _ => MetadataId::from_slot(operand),
            });
            follows.entry(subject).or_default().extend(row);
        }
        graph.draft.replace(weak.list, without(weak, original, &|_| true));
    }
    let kept = Needs::find(graph, liveness, &follows)?.kept;
    for (weak, original) in lists.iter().zip(&originals) {
        graph.draft.replace(weak.list, without(weak, original, &|subject| !kept.contains(subject)));
    }
    Ok(())
}

/// Turns a graph whose edits are complete into a plan to write.
pub(crate) fn plan<'m>(graph: Graph<'m>, liveness: &Liveness) -> Result<(Plan<'m>, Bodies<'m>)> {
    let Needs { kept, lost, dangling, .. } = Needs::find(&graph, liveness, &HashMap::default())?;
    let mut lost: Vec<ValueId> = lost.into_iter().collect();
    lost.sort_unstable();
    Ok((Plan::new(graph.draft, kept, &lost, dangling)?, graph.bodies))
}

struct Needs {
    kept: ItemSet,
    pending: Vec<Item>,
    /// By value: a dead global, or a constant built on one.
    is_gone: Vec<bool>,
    /// By metadata: it stands for a value that is gone.
    dangling: Vec<bool>,
    /// The values that are gone, but that a slot which cannot be null describes.
    lost: HashSet<ValueId>,
}

impl Needs {
    /// `follows` lists metadata that is needed once a given item is.
    fn find(graph: &Graph, liveness: &Liveness, follows: &HashMap<Item, Vec<MetadataId>>) -> Result<Self> {
        let (module, draft) = (graph.module, &graph.draft);
        let is_gone = gone_values(graph, liveness);
        let is_dangling =
            |node: u32| module.metadata_value(MetadataId(node)).is_some_and(|value| is_gone[value.index()]);
        let dangling = (0..module.count(Space::Metadata) as u32).map(is_dangling).collect();
        let kept = ItemSet::new(|space| draft.count(space));
        let mut needs = Self { kept, pending: Vec::new(), is_gone, dangling, lost: HashSet::default() };

        let survivors = module.select(|id, _| liveness.reaches(id) && !draft.changes[id.index()].is_dropped);
        survivors.into_iter().for_each(|id| needs.need(id.into()));
        draft.named().for_each(|named| needs.need(named));
        for space in [Space::MetadataKind, Space::BundleTag].into_iter().filter(|_| !draft.drops_unused_tags) {
            let all = (0..module.count(space)).map(|index| space.item(index));
            all.filter(|&item| space == Space::BundleTag || module.record_bits(item) > 0)
                .for_each(|item| needs.need(item));
        }
        let mut record = Record::default();
        while let Some(item) = needs.pending.pop() {
            // These state their own IDs, so one can be in range and yet undefined.
            if matches!(item.space, Space::MetadataKind | Space::AttributeGroup) && module.record_bits(item) == 0 {
                return Err(Error::malformed("damaged bitcode: it uses an undefined metadata kind or attribute group"));
            }
            graph.references(item, &mut record, |reference| needs.see(reference))?;
            let rows =
                follows.get(&item).into_iter().flatten().filter(|node| node.index() < draft.count(Space::Metadata));
            rows.for_each(|node| needs.see(Reference { space: Space::Metadata, role: Role::Optional, index: node.0 }));
        }
        module.effort.check()?;
        Ok(needs)
    }

    #[inline]
    fn see(&mut self, reference: Reference) {
        match reference.role {
            Role::Listed => {}
            Role::Optional if self.dangling.get(reference.index as usize) == Some(&true) => {}
            Role::Described if self.is_gone[reference.index as usize] => {
                self.lost.insert(ValueId(reference.index));
            }
            _ => self.need(reference.item()),
        }
    }

    #[inline]
    fn need(&mut self, item: Item) {
        if self.kept.insert(item) {
            self.pending.push(item);
        }
    }
}

fn gone_values(graph: &Graph, liveness: &Liveness) -> Vec<bool> {
    let module = graph.module;
    let mut is_gone = vec![false; graph.draft.count(Space::Value)];
    let mut pending = module.select(|id, _| !liveness.reaches(id));
    if pending.is_empty() {
        return is_gone;
    }
    let mut users: Vec<(ValueId, ValueId)> = Vec::new();
    for constant in (module.global_count() as u32..module.count(Space::Value) as u32).map(ValueId) {
        if !liveness.reaches(constant) {
            users.extend(module.constant_operands(constant).into_iter().map(|operand| (operand, constant)));
        }
    }
    users.sort_unstable();
    while let Some(value) = pending.pop() {
        if !std::mem::replace(&mut is_gone[value.index()], true) {
            let first = users.partition_point(|&(operand, _)| operand < value);
            pending.extend(users[first..].iter().take_while(|&&(operand, _)| operand == value).map(|&(_, user)| user));
        }
    }
    is_gone
}

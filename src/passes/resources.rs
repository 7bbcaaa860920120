//! Closes up DXIL's lists of resources. An ID is a position in its list; registers stay as they are.

use foldhash::HashSet;

use crate::base::error::Result;
use crate::dxil::metadata::RESOURCES;
use crate::dxil::resource::{self, Resource};
use crate::dxil::{Dxil, Fallout, entry};
use crate::module::Draft;
use crate::schema::MetadataId;

pub(crate) fn run(draft: &mut Draft, dxil: &Dxil, fallout: &Fallout) -> Result<()> {
    if fallout.lost_resources.is_empty() {
        return Ok(());
    }
    let mut emptied = HashSet::default();
    for tuple in dxil.resource_tuples(draft.module)? {
        let lists = close_up_lists(draft, tuple, fallout)?;
        match lists.iter().all(|&list| list == MetadataId::NULL_SLOT) {
            true => _ = emptied.insert(tuple),
            false => draft.replace(tuple, lists),
        }
    }

    for entry in dxil.entries.iter().filter(|entry| entry.resources.is_some_and(|tuple| emptied.contains(&tuple))) {
        draft.set_operand(entry.node, entry::RESOURCES, MetadataId::NULL_SLOT);
    }
    match draft.module.find_named(RESOURCES) {
        Some(named) => draft.retain_named(named, |_, tuple| Ok(!emptied.contains(&tuple))),
        None => Ok(()),
    }
}

/// Returns the operands of the tuple of lists, with null for each list that is now empty.
fn close_up_lists(draft: &mut Draft, tuple: MetadataId, fallout: &Fallout) -> Result<Vec<u64>> {
    let mut lists = draft.module.tuple(tuple)?.slots().to_vec();
    let resources = Resource::read_all(draft.module, Some(tuple))?;
    for of_class in resources.chunk_by(|first, second| first.id.class == second.id.class) {
        let staying: Vec<&Resource> = of_class.iter().filter(|one| !fallout.lost_resources.contains(&one.id)).collect();
        // The record that had a position has the constant for it, so none needs adding.
        for (resource, predecessor) in staying.iter().zip(of_class) {
            let id = predecessor.fields.get(resource::ID).map_or(MetadataId::NULL_SLOT, MetadataId::slot);
            draft.set_operand(resource.node, resource::ID, id);
        }
        let slot = &mut lists[of_class[0].id.class.0 as usize];
        match MetadataId::from_slot(*slot).filter(|_| !staying.is_empty()) {
            Some(list) => draft.replace(list, staying.iter().map(|resource| resource.node.slot()).collect()),
            None => *slot = MetadataId::NULL_SLOT,
        }
    }
    Ok(lists)
}

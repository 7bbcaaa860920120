//! Finds what each root alone keeps alive.

use foldhash::HashMap;

use super::{Graph, Liveness, Root};
use crate::base::error::{ErrorKind, Result};
use crate::bitstream::Record;
use crate::schema::{Item, ValueId};

/// The items that only one of the `droppable` roots reaches, each with that root.
///
/// An item's owner changes at most twice, from none to one to many, so this is one pass and not one for each root.
pub(crate) fn sole_owners(
    graph: &Graph,
    liveness: &Liveness,
    droppable: impl Fn(&Root) -> bool,
) -> Result<Vec<(Item, ValueId)>> {
    // `None` is many, or a root that stays.
    let mut owners: HashMap<Item, Option<ValueId>> = HashMap::default();
    let as_owner = |root: &Root| (root.item(), graph.module.as_global(root.item()).filter(|_| droppable(root)));
    let mut pending: Vec<(Item, Option<ValueId>)> = liveness.roots.iter().map(as_owner).collect();
    let mut record = Record::default();
    while let Some((item, claimant)) = pending.pop() {
        let owner = match owners.get(&item) {
            None => claimant,
            Some(&owner) if owner.is_none() || owner == claimant => continue,
            Some(_) => None,
        };
        owners.insert(item, owner);
        match graph.successors(item, &mut record, |successor, _| pending.push((successor, owner))) {
            // What cannot be rewritten can still be measured.
            Err(error) if error.kind() == ErrorKind::Unsupported => {}
            shown => shown?,
        }
    }
    Ok(owners.into_iter().filter_map(|(item, owner)| Some((item, owner?))).collect())
}

//! Strips the debug info inside a module, as LLVM's `StripDebugInfo` does.
//!
//! This only cuts the links from the program to its debug info. What is then unreachable is never written.

use foldhash::{HashMap, HashSet};

use crate::base::error::{Error, Result};
use crate::dxil;
use crate::live::Fate;
use crate::module::{Draft, LocalMetadata, MetadataTable, Module};
use crate::schema::debug_info::is_debug_node;
use crate::schema::{MetadataId, Space};

/// The module flags that DXC takes out with a shader's debug info. `opt` leaves them.
const DEBUG_FLAGS: [&[u8]; 2] = [b"Dwarf Version", b"Debug Info Version"];
/// Of a module flag, after how it merges.
const FLAG_NAME: usize = 1;

/// Whether the survivors have any.
pub(crate) fn is_present(fate: &Fate) -> bool {
    let module = fate.module();
    module.named_metadata().any(|(_, name)| holds_debug_info(name))
        || module.items(Space::Metadata).any(|item| module.code(item).is_some_and(is_debug_node))
        || module.globals().any(|(id, _)| fate.keeps(id) && module.uses(id).has_debug_nodes)
}

pub(crate) fn run(draft: &mut Draft, fate: &Fate, is_dxil: bool) -> Result<()> {
    let (module, survivors) = (draft.module, fate.survivors());
    let debug_nodes = cut_out(draft, &HashSet::default());
    if is_dxil || dxil::is_high_level(module) {
        check_dxil_holds_none(module, &debug_nodes)?;
    }
    for (named, name) in module.named_metadata() {
        if holds_debug_info(name) {
            draft.drop_named(named);
        } else {
            draft.retain_named(named, |_, row| Ok(!debug_nodes.contains(&row)))?;
        }
    }
    if is_dxil {
        drop_debug_flags(draft)?;
    }
    for &id in survivors.iter().filter(|&&id| module.context.is_debug_intrinsic(id.0) && !fate.liveness.is_root(id)) {
        draft.global_mut(id).is_dropped = true;
    }

    // This one describes a type even where that is void, and so an empty tuple.
    let allocation_site = module.metadata_kind("heapallocsite")?;
    draft.edit_local_metadata(&survivors, fate.graph.threads, |local: &mut LocalMetadata| {
        let own = cut_out(local, &debug_nodes);
        local.retain_attachments(|attachment| {
            let is_debug = own.contains(&attachment.node) || debug_nodes.contains(&attachment.node);
            !is_debug && Some(attachment.kind) != allocation_site
        });
        local.drop_debug_records();
    })?;
    draft.detached = debug_nodes;
    (draft.omits.debug_info, draft.changes_object_code) = (true, true);
    Ok(())
}

/// Whether named metadata is debug info, or goes with it.
fn holds_debug_info(name: &[u8]) -> bool {
    name.starts_with(b"llvm.dbg.") || name == b"llvm.gcov" || dxil::metadata::holds_source(name)
}

/// In DXIL's own metadata an operand's position is its meaning, so none can be cut out.
fn check_dxil_holds_none(module: &Module, debug_nodes: &HashSet<MetadataId>) -> Result<()> {
    let (mut pending, mut seen) = (dxil::metadata::rows(module, &[])?, HashSet::default());
    while let Some(node) = pending.pop() {
        if debug_nodes.contains(&node) {
            return Err(Error::malformed("the `dx.*` metadata has debug info where DXIL's own records belong"));
        }
        pending.extend(module.tuple(node)?.iter().flatten().filter(|&inner| seen.insert(inner)));
    }
    Ok(())
}

/// Takes debug info out of the tuples that also hold something else, such as a loop's locations from among its hints.
///
/// Returns the table's debug nodes, and with them the tuples that hold nothing else. `outer` has the same for the
/// module, if the table is a body's.
fn cut_out(table: &mut impl MetadataTable, outer: &HashSet<MetadataId>) -> HashSet<MetadataId> {
    let tuples: Vec<(MetadataId, Vec<u64>)> = table.tuples().into_iter().map(|id| (id, table.slots(id))).collect();
    let mut holders: HashMap<MetadataId, Vec<usize>> = HashMap::default();
    let mut other_operands = vec![0; tuples.len()];
    for (position, (tuple, slots)) in tuples.iter().enumerate() {
        // A loop's first operand is itself.
        for operand in slots.iter().filter_map(|&slot| MetadataId::from_slot(slot)).filter(|operand| operand != tuple) {
            holders.entry(operand).or_default().push(position);
            other_operands[position] += 1;
        }
    }

    let is_debug = |&id: &MetadataId| table.metadata_code(id).is_some_and(is_debug_node);
    let mut found: HashSet<MetadataId> = table.ids().map(MetadataId).filter(is_debug).collect();
    let mut pending: Vec<MetadataId> =
        holders.keys().filter(|id| found.contains(id) || outer.contains(id)).copied().collect();
    while let Some(node) = pending.pop() {
        for position in holders.remove(&node).unwrap_or_default() {
            other_operands[position] -= 1;
            if other_operands[position] == 0 && found.insert(tuples[position].0) {
                pending.push(tuples[position].0);
            }
        }
    }

    let stays = |&slot: &u64| MetadataId::from_slot(slot).is_none_or(|id| !found.contains(&id) && !outer.contains(&id));
    for (tuple, slots) in &tuples {
        if !found.contains(tuple) && !slots.iter().all(stays) {
            table.set_slots(*tuple, slots.iter().copied().filter(stays).collect());
        }
    }
    found
}

fn drop_debug_flags(draft: &mut Draft) -> Result<()> {
    let module = draft.module;
    let Some(flags) = module.find_named("llvm.module.flags") else { return Ok(()) };
    draft.retain_named(flags, |_, flag| {
        let name = module.string(module.tuple(flag)?.get(FLAG_NAME))?;
        Ok(name.is_none_or(|name| !DEBUG_FLAGS.contains(&&*name)))
    })
}

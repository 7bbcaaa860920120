//! Takes the rows about dead globals and types out of shader metadata. DXC and clang cannot load them with nulls in.

use foldhash::HashSet;

use super::Outcome;
use super::metadata::*;
use crate::error::Result;
use crate::live::{self, Graph, Liveness, WeakRows};
use crate::module::codes::{constant, metadata};
use crate::module::{Draft, Item, MetadataId, Module, encode_integer};

// What a tuple of type or payload annotations starts with.
const STRUCTS_TAG: u64 = 0;
const FUNCTIONS_TAG: u64 = 1;

/// Before the back end, clang's metadata is lists of rows that each start with their subject.
pub(crate) fn front_end(draft: &mut Draft, liveness: &Liveness) {
    let module = draft.module;
    for (named, _) in module.named_metadata().filter(|(_, name)| name.starts_with(b"dx.") || name.starts_with(b"hlsl."))
    {
        draft.retain_named(named, |_, row| {
            !names_dead_global(module, liveness, module.tuple(row).first().copied().flatten())
        });
    }
}

/// Prunes finished DXIL, together with the `weak_rows` that are waiting to be settled.
pub(crate) fn finished(
    dxil: &Dxil,
    outcome: &Outcome,
    graph: &mut Graph,
    liveness: &Liveness,
    mut weak_rows: Vec<WeakRows>,
) -> Result<()> {
    let module = graph.module;
    if let Some(entry_points) = module.find_named(ENTRY_POINTS) {
        let dead =
            dxil.entries.iter().filter(|entry| entry.function.is_some_and(|function| !liveness.reaches(function)));
        let dead: HashSet<MetadataId> = dead.map(|entry| entry.node).collect();
        graph.draft.retain_named(entry_points, |_, entry| !dead.contains(&entry));
    }
    if !outcome.lost_resources.is_empty() {
        resources(dxil, outcome, &mut graph.draft);
    }
    flags(dxil, dxil.flags & !outcome.cleared_flags, &mut graph.draft);

    let annotations = [TYPE_ANNOTATIONS, PAYLOAD_ANNOTATIONS].map(|name| module.find_named(name));
    for list in annotations.into_iter().flatten().flat_map(|named| module.rows(named)) {
        weak_rows.extend(annotation_list(list, &mut graph.draft, liveness));
    }
    let target_types = module.find_named(TARGET_TYPES);
    weak_rows.extend(target_types.map(|named| target_type_rows(module, named)));
    live::settle(graph, liveness, weak_rows)?;

    // DXC cannot load a tuple that has only its tag.
    for named in annotations.into_iter().flatten() {
        graph.draft.retain_named(named, |draft, list| !draft.is_replaced(list) || draft.operands(list).len() > 1);
    }
    if let Some(emptied) = target_types.filter(|&named| graph.draft.operands(named).is_empty()) {
        graph.draft.drop_named(emptied);
    }
    Ok(())
}

/// Takes the dead functions out of a list of functions and their notes. For a list of structs, returns its rows.
fn annotation_list(list: MetadataId, draft: &mut Draft, liveness: &Liveness) -> Option<WeakRows> {
    let module = draft.module;
    let operands = module.tuple(list);
    let (&tag, pairs) = operands.split_first()?;
    let pairs = pairs.chunks_exact(2);
    match module.metadata_integer(tag?)? {
        FUNCTIONS_TAG => {
            let live = pairs.filter(|pair| !names_dead_global(module, liveness, pair[0])).flatten();
            draft.replace(list, slots([&tag].into_iter().chain(live)));
            None
        }
        STRUCTS_TAG => {
            let rows =
                pairs.enumerate().filter_map(|(index, pair)| Some((1 + 2 * index, type_named(module, pair[0]?)?)));
            Some(WeakRows { list: list.into(), width: 2, rows: rows.collect() })
        }
        _ => None,
    }
}

/// Each row is a tuple that starts with its type.
fn target_type_rows(module: &Module, named: Item) -> WeakRows {
    let subject = |row: MetadataId| type_named(module, (*module.tuple(row).first()?)?);
    let rows = module.rows(named).into_iter().enumerate().filter_map(|(index, row)| Some((index, subject(row)?)));
    WeakRows { list: named, width: 1, rows: rows.collect() }
}

/// Metadata names a type by an undefined value of it.
fn type_named(module: &Module, node: MetadataId) -> Option<Item> {
    Some(module.constant_type(module.metadata_value(node)?)?.into())
}

/// Closes up the lists of resources. An ID is a position in its list; registers stay as they are.
fn resources(dxil: &Dxil, outcome: &Outcome, draft: &mut Draft) {
    let module = draft.module;
    let mut tuples: Vec<MetadataId> = dxil.entries.iter().filter_map(|entry| entry.resources).collect();
    tuples.extend(module.named_nodes(RESOURCES));
    tuples.sort_unstable();
    tuples.dedup();
    let mut emptied = HashSet::default();
    for tuple in tuples {
        let mut lists = module.tuple(tuple);
        for of_class in Resource::read_all(module, Some(tuple)).chunk_by(|first, second| first.class == second.class) {
            let staying =
                of_class.iter().filter(|resource| !outcome.lost_resources.contains(&(resource.class, resource.id)));
            // The record that had a position has the constant for it, so none needs adding.
            for (resource, predecessor) in staying.clone().zip(of_class) {
                draft.set_operand(
                    resource.node,
                    RESOURCE_ID,
                    slots(predecessor.fields.get(RESOURCE_ID)).pop().unwrap_or(0),
                );
            }
            let records: Vec<u64> = staying.map(|resource| resource.node.slot()).collect();
            let list = &mut lists[of_class[0].class];
            match list.filter(|_| !records.is_empty()) {
                Some(list) => draft.replace(list, records),
                None => *list = None,
            }
        }
        match lists.iter().all(Option::is_none) {
            true => drop(emptied.insert(tuple)),
            false => draft.replace(tuple, slots(&lists)),
        }
    }
    for entry in dxil.entries.iter().filter(|entry| entry.resources.is_some_and(|tuple| emptied.contains(&tuple))) {
        draft.set_operand(entry.node, ENTRY_RESOURCES, 0);
    }
    if let Some(named) = module.find_named(RESOURCES) {
        draft.retain_named(named, |_, tuple| !emptied.contains(&tuple));
    }
}

/// Gives the first entry new properties. Its old ones, and the constant in them, may serve others too.
fn flags(dxil: &Dxil, flags: u64, draft: &mut Draft) {
    let (module, entry) = (draft.module, &dxil.entries[0]);
    let flags_type =
        entry.properties.get(FLAGS_TAG).and_then(|node| module.constant_type(module.metadata_value(node)?));
    let (Some(old), Some(position), Some(flags_type)) =
        (entry.properties_node, entry.properties.position(FLAGS_TAG), flags_type)
    else {
        return;
    };
    if flags == dxil.flags {
        return;
    }
    let mut properties = draft.operands(old);
    if flags == 0 {
        properties.drain(position..position + 2);
    } else {
        let value = draft.add_constant(flags_type, constant::INTEGER, vec![encode_integer(flags)]);
        properties[position + 1] = draft.add_value_metadata(old, flags_type, value).slot();
    }
    let new = (!properties.is_empty()).then(|| draft.add_metadata(old, metadata::NODE, properties));
    draft.set_operand(entry.node, ENTRY_PROPERTIES, new.map_or(0, MetadataId::slot));
}

fn names_dead_global(module: &Module, liveness: &Liveness, node: Option<MetadataId>) -> bool {
    node.and_then(|node| module.metadata_global(node)).is_some_and(|global| !liveness.reaches(global))
}

fn slots<'n>(nodes: impl IntoIterator<Item = &'n Option<MetadataId>>) -> Vec<u64> {
    nodes.into_iter().map(|node| node.map_or(0, MetadataId::slot)).collect()
}

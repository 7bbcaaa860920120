//! The edges between work-graph nodes, which name each other by node ID and never call each other.

use std::borrow::Cow;
use std::collections::BTreeSet;

use super::metadata::{Dxil, Tagged};
use crate::error::Result;
use crate::live::{Graph, Reason};
use crate::module::{MetadataId, Module, ValueId};

// The tags of an entry's properties.
const NODE_ID_TAG: u64 = 15;
const SHARED_INPUT_TAG: u64 = 17;
const OUTPUTS_TAG: u64 = 21;
// The tags of an output.
const OUTPUT_ID_TAG: u64 = 0;
const OUTPUT_ARRAY_SIZE_TAG: u64 = 5;

/// A name, and an index in the array of nodes that have that name.
type NodeId<'m> = (Cow<'m, [u8]>, u32);

pub(super) fn link_nodes(dxil: &Dxil, graph: &mut Graph) -> Result<()> {
    let module = graph.module;
    let nodes = dxil.entries.iter().filter_map(|entry| Some((entry.function?, &entry.properties)));
    let with_id =
        |(function, properties): (ValueId, &Tagged)| Some((node_id(module, properties.get(NODE_ID_TAG))?, function));
    let by_id: BTreeSet<(NodeId, ValueId)> = nodes.clone().filter_map(with_id).collect();
    let named = |(name, first): NodeId<'_>, count: u32| -> Result<Vec<ValueId>> {
        let last = first.saturating_add(count.saturating_sub(1));
        let range = ((name.clone(), first), ValueId(0))..=((name, last), ValueId(u32::MAX));
        let found: Vec<ValueId> = by_id.range(range).map(|&(_, function)| function).collect();
        module.effort.spend(found.len() * 64).map(|()| found)
    };

    for (node, properties) in nodes {
        if let Some(id) = node_id(module, properties.get(SHARED_INPUT_TAG)) {
            // Both run on the same records, so neither is whole without the other.
            for other in named(id, 1)? {
                graph.link(node, other, Reason::SharedInput);
                graph.link(other, node, Reason::SharedInput);
            }
        }
        for output in module.tuple(properties.get(OUTPUTS_TAG)) {
            let output = Tagged::read(module, output);
            let Some(id) = node_id(module, output.get(OUTPUT_ID_TAG)) else { continue };
            // Absent or zero for a single node, and all ones for an unbounded array.
            let count = output.get(OUTPUT_ARRAY_SIZE_TAG).and_then(|size| module.metadata_integer(size)).unwrap_or(0);
            named(id, count as u32)?.into_iter().for_each(|target| graph.link(node, target, Reason::NodeOutput));
        }
    }
    Ok(())
}

fn node_id<'m>(module: &Module<'m>, node: Option<MetadataId>) -> Option<NodeId<'m>> {
    let [Some(name), Some(index)] = module.tuple(node)[..] else { return None };
    Some((module.string(name)?, module.metadata_integer(index)? as u32))
}

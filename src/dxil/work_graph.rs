//! The edges between work-graph nodes, which name each other by node ID and never call each other.

use std::collections::BTreeMap;

use super::Dxil;
use super::tagged::Tagged;
use crate::base::error::Result;
use crate::live::{Link, Reason};
use crate::module::Module;
use crate::schema::{MetadataId, ValueId};

// The tags of an entry's properties, from DXC's `DxilMetadataHelper.h`.
const NODE_ID_TAG: u64 = 15;
const SHARED_INPUT_TAG: u64 = 17;
const OUTPUTS_TAG: u64 = 21;
// The tags of an output.
const OUTPUT_ID_TAG: u64 = 0;
const OUTPUT_ARRAY_SIZE_TAG: u64 = 5;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct NodeId {
    name: Vec<u8>,
    /// In the array of nodes that have that name.
    index: u32,
}

impl NodeId {
    fn read(module: &Module, node: Option<MetadataId>) -> Result<Option<Self>> {
        let [name, index] = module.tuple(node)?.iter().collect::<Vec<_>>()[..] else { return Ok(None) };
        let both = module.string(name)?.zip(module.metadata_integer(index));
        Ok(both.map(|(name, index)| Self { name: name.into_owned(), index: index as u32 }))
    }
}

pub(super) fn links(dxil: &Dxil, module: &Module) -> Result<Vec<Link>> {
    let mut nodes: BTreeMap<NodeId, Vec<ValueId>> = BTreeMap::new();
    for entry in &dxil.entries {
        if let (Some(function), Some(id)) = (entry.function, NodeId::read(module, entry.properties.get(NODE_ID_TAG))?) {
            nodes.entry(id).or_default().push(function);
        }
    }
    let named = |first: NodeId, count: u32| {
        let last = NodeId { index: first.index.saturating_add(count.saturating_sub(1)), ..first.clone() };
        let found: Vec<ValueId> = nodes.range(first..=last).flat_map(|(_, functions)| functions).copied().collect();
        module.effort.spend(found.len() * 8 * size_of::<Link>()).map(|()| found)
    };

    let mut links = Vec::new();
    for entry in &dxil.entries {
        let Some(node) = entry.function else { continue };
        if let Some(id) = NodeId::read(module, entry.properties.get(SHARED_INPUT_TAG))? {
            // Both run on the same records, so neither is whole without the other.
            for other in named(id, 1)? {
                links.push(Link { from: node, to: other, reason: Reason::SharedInput });
                links.push(Link { from: other, to: node, reason: Reason::SharedInput });
            }
        }
        for output in module.tuple(entry.properties.get(OUTPUTS_TAG))?.iter() {
            let output = Tagged::read(module, output)?;
            let Some(id) = NodeId::read(module, output.get(OUTPUT_ID_TAG))? else { continue };
            // Absent or zero for a single node, and all ones for an unbounded array.
            let count = module.metadata_integer(output.get(OUTPUT_ARRAY_SIZE_TAG)).unwrap_or(0);
            for target in named(id, count as u32)? {
                links.push(Link { from: node, to: target, reason: Reason::NodeOutput });
            }
        }
    }
    Ok(links)
}

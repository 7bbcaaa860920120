//! What each entry and export of a library costs.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::ExportSize;
use crate::base::error::Result;
use crate::base::text;
use crate::live::{self, Fate, Reason, Root};
use crate::module::Module;
use crate::pipeline::{Input, Kind};
use crate::schema::codes::constant;
use crate::schema::{Item, Space, ValueId};

/// Empty unless the input is a library of shaders.
pub(super) fn measure(input: &Input, fate: &Fate) -> Result<Vec<ExportSize>> {
    let module = fate.module();
    match &input.program.kind {
        Kind::FrontEnd { .. } => {}
        Kind::Finished(dxil) if dxil.is_library => {}
        _ => return Ok(Vec::new()),
    }
    let is_export =
        |root: &Root| matches!(root.reason, Reason::Entry | Reason::Export | Reason::HitGroup | Reason::Associated);
    let exports = fate.liveness.roots.iter().filter(|root| is_export(root));
    let mut freed_bits: BTreeMap<ValueId, usize> =
        exports.filter_map(|root| Some((module.as_global(root.item())?, 0))).collect();
    for (item, owner) in live::sole_owners(&fate.graph, &fate.liveness, is_export)? {
        *freed_bits.entry(owner).or_default() += bits_freed_with(module, item);
    }

    let mut sizes = Vec::new();
    for (id, bits) in freed_bits {
        sizes.push(ExportSize { name: text::printable(module.name(id)), own: module.body_size(id), frees: bits / 8 });
    }
    sizes.sort_by_key(|export| Reverse((export.frees, export.own)));
    Ok(sizes)
}

/// Only bodies and tables count, since metadata may need a lesser constant too.
fn bits_freed_with(module: &Module, item: Item) -> usize {
    if let Some(global) = module.as_global(item) {
        return module.body_size(global) * 8;
    }
    match (item.space, module.code(item)) {
        (Space::Value, Some(constant::DATA | constant::AGGREGATE | constant::STRING | constant::C_STRING)) => {
            module.record_bits(item)
        }
        _ => 0,
    }
}

//! Finds the rows of a compile unit that describe dead globals.

use foldhash::HashSet;

use super::weak_rows::{WeakRow, WeakRows};
use crate::base::error::Result;
use crate::live::Fate;
use crate::module::Module;
use crate::schema::MetadataId;
use crate::schema::codes::metadata;
use crate::schema::debug_info::{SUBPROGRAM_FUNCTION, UNIT_SUBPROGRAMS, UNIT_VARIABLES, VARIABLE_GLOBAL};

/// Such a row goes unless survivors need it, as code that was inlined needs its subprogram.
pub(super) fn find(fate: &Fate) -> Result<Vec<WeakRows>> {
    let module = fate.module();
    let mut lists = Vec::new();
    for unit in module.named_nodes("llvm.dbg.cu")? {
        if module.code(unit) == Some(metadata::COMPILE_UNIT) {
            lists.extend(operand(module, unit, UNIT_SUBPROGRAMS)?);
            lists.extend(operand(module, unit, UNIT_VARIABLES)?);
        }
    }
    if lists.is_empty() {
        return Ok(Vec::new());
    }

    let dead_variables = module.select(|id, global| global.is_variable() && !fate.keeps(id));
    let attached_to_dead: HashSet<MetadataId> =
        dead_variables.into_iter().flat_map(|id| module.attached_nodes(id)).collect();
    let mut found = Vec::new();
    for list in lists {
        let mut rows = Vec::new();
        for (start, row) in module.tuple(list)?.iter().enumerate() {
            let Some(row) = row else { continue };
            if attached_to_dead.contains(&row) || describes_dead_global(fate, row)? {
                rows.push(WeakRow { start, subject: row.into() });
            }
        }
        found.push(WeakRows { list: list.into(), width: 1, rows });
    }
    Ok(found)
}

/// In older debug info the row names the global, and not the other way round.
fn describes_dead_global(fate: &Fate, row: MetadataId) -> Result<bool> {
    let module = fate.module();
    let described = match module.code(row) {
        Some(metadata::SUBPROGRAM) => operand(module, row, SUBPROGRAM_FUNCTION)?,
        Some(metadata::GLOBAL_VARIABLE) => operand(module, row, VARIABLE_GLOBAL)?,
        _ => None,
    };
    Ok(module.metadata_global(described).is_some_and(|global| !fate.keeps(global)))
}

fn operand(module: &Module, node: MetadataId, position: usize) -> Result<Option<MetadataId>> {
    Ok(MetadataId::from_slot(module.record(node)?.operand(position)))
}

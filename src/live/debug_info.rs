//! The rows of a compile unit that describe dead globals.

use foldhash::HashSet;

use super::{Liveness, WeakRows};
use crate::module::codes::metadata;
use crate::module::schema::metadata::{SUBPROGRAM_FUNCTION, UNIT_SUBPROGRAMS, UNIT_VARIABLES, VARIABLE_GLOBAL};
use crate::module::{MetadataId, Module};

/// Such a row goes unless survivors need it, as code that was inlined needs its subprogram.
pub(crate) fn weak_rows(module: &Module, liveness: &Liveness) -> Vec<WeakRows> {
    let units = module.named_nodes("llvm.dbg.cu");
    if units.is_empty() {
        return Vec::new();
    }
    let dead_variables = module.select(|id, global| global.is_variable() && !liveness.reaches(id));
    let attached_to_dead: HashSet<MetadataId> =
        dead_variables.into_iter().flat_map(|id| module.attached_nodes(id)).collect();
    let operand = |node: MetadataId, position: usize| MetadataId::from_slot(module.record(node)?.operand(position));
    let describes_dead = |&row: &MetadataId| {
        let described = match module.code(row) {
            Some(metadata::SUBPROGRAM) => operand(row, SUBPROGRAM_FUNCTION),
            Some(metadata::GLOBAL_VARIABLE) => operand(row, VARIABLE_GLOBAL),
            _ => None,
        };
        let global = described.and_then(|node| module.metadata_global(node));
        global.is_some_and(|global| !liveness.reaches(global)) || attached_to_dead.contains(&row)
    };

    let units = units.into_iter().filter(|&unit| module.code(unit) == Some(metadata::COMPILE_UNIT));
    let lists = units.flat_map(|unit| [operand(unit, UNIT_SUBPROGRAMS), operand(unit, UNIT_VARIABLES)]).flatten();
    let rows_of = |list: MetadataId| {
        let rows = module.tuple(list).into_iter().enumerate();
        let rows = rows.filter_map(|(position, row)| Some((position, row.filter(describes_dead)?.into())));
        WeakRows { list: list.into(), width: 1, rows: rows.collect() }
    };
    lists.map(rows_of).collect()
}

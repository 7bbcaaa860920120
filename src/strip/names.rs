//! Strips the names that no validator, linker or driver reads. `docs/command-line.md` lists those that stay.

pub(crate) use super::symbols::NewNames;
use super::{access_types, scopes, types};
use crate::dxil::{self, Dxil};
use crate::error::Result;
use crate::live::{Graph, Liveness};
use crate::module::Summary;

pub(crate) fn strip_program(
    graph: &mut Graph,
    liveness: &Liveness,
    dxil: Option<&Dxil>,
    names: &NewNames,
) -> Result<()> {
    strip_copy(graph, names);
    scopes::strip(graph, liveness)?;
    // ThinLTO tells the locals of two modules apart by it.
    graph.draft.drops_source_name = graph.module.summary != Summary::Known;
    // DXC's later passes tell the types of `-fcgl` output apart by name.
    if !dxil::is_high_level(graph.module) {
        types::strip(&mut graph.draft, liveness, dxil);
    }
    if let Some(dxil) = dxil {
        dxil::names::strip(dxil, &mut graph.draft);
        access_types::strip(&mut graph.draft);
    }
    Ok(())
}

/// STAT and ILDB exist to hold names, so they only follow the program's symbols.
pub(crate) fn strip_copy(graph: &mut Graph, names: &NewNames) {
    let module = graph.module;
    graph.draft.drops_local_names = true;
    for (id, _) in module.globals() {
        if let Some(name) = names.of(module.name(id)) {
            graph.draft.rename(id, name);
        }
    }
}

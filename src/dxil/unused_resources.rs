//! Finds the resources that stay although no live code uses them.

use foldhash::HashSet;

use super::Dxil;
use crate::base::error::Result;
use crate::container::ResourceId;
use crate::container::rdat::Rdat;
use crate::live::{Graph, Liveness, Reason, Root};
use crate::module::Module;
use crate::schema::ValueId;

/// A resource goes only from a library, and only with the dead code that used it. `has_bindings` says that a PSV0 part
/// lists them all.
pub(crate) fn staying(
    dxil: &Dxil,
    graph: &Graph,
    liveness: &Liveness,
    rdat: Option<&Rdat>,
    has_bindings: bool,
) -> Result<Vec<Root>> {
    let mut unreached: Vec<ValueId> = dxil.resource_symbols().filter(|&symbol| !liveness.reaches(symbol)).collect();
    if !unreached.is_empty() && dxil.is_library && !has_bindings && !binds_by_number(graph.module) {
        let used = match rdat {
            Some(rdat) => used_according_to(rdat, dxil),
            None => used_by_dead_code(dxil, graph, liveness)?,
        };
        unreached.retain(|symbol| !used.contains(symbol));
    }
    Ok(Root::all(unreached, Reason::Resource))
}

/// Whether code makes handles from IDs or registers, so that an unused symbol does not mean an unused resource.
fn binds_by_number(module: &Module) -> bool {
    ["dx.op.createHandle", "dx.op.createHandleFromBinding"].iter().any(|name| module.find(name).is_some())
}

fn used_according_to(rdat: &Rdat, dxil: &Dxil) -> HashSet<ValueId> {
    let used: HashSet<ResourceId> = rdat.resources.iter().filter(|row| row.is_used).map(|row| row.id).collect();
    dxil.resources
        .iter()
        .filter(|resource| used.contains(&resource.id))
        .filter_map(|resource| resource.symbol)
        .collect()
}

/// Without RDAT to say so, the dead bodies have to be read after all.
fn used_by_dead_code(dxil: &Dxil, graph: &Graph, liveness: &Liveness) -> Result<HashSet<ValueId>> {
    let dead = graph.module.select(|id, global| global.has_body() && !liveness.reaches(id));
    if dead.is_empty() {
        return Ok(HashSet::default());
    }
    let from_dead = Liveness::find(graph, Root::all(dead, Reason::Export))?;
    from_dead.check_complete()?;
    Ok(dxil.resource_symbols().filter(|&symbol| from_dead.reaches(symbol)).collect())
}

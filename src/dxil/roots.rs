//! The roots and edges that DXIL's metadata adds.

use foldhash::HashSet;

use super::metadata::{Dxil, ENTRY_POINTS, PAYLOAD_ANNOTATIONS, RESOURCES, TARGET_TYPES, TYPE_ANNOTATIONS};
use super::{guard, users, work_graph};
use crate::container::rdat::{Rdat, SubobjectKind};
use crate::error::Result;
use crate::live::names::short_name;
use crate::live::{Graph, Interface, Liveness, NamedResource, NamedSubobject, Reason, Root};
use crate::module::{Module, ValueId};
use crate::text;

/// The entries, exports, resources and subobjects of finished DXIL.
pub(crate) fn interface(module: &Module, dxil: &Dxil, rdat: Option<&Rdat>) -> Interface {
    let mut interface = Interface::of_shader(module, dxil.entry_functions());
    for resource in &dxil.resources {
        let named = resource.symbol.map(|variable| NamedResource { name: resource.label(module), variable });
        interface.resources.extend(named);
    }
    for subobject in rdat.iter().flat_map(|rdat| &rdat.subobjects) {
        let is_hit_group = matches!(subobject.kind, SubobjectKind::HitGroup { .. });
        interface.subobjects.push(NamedSubobject { name: subobject.name.to_vec(), is_hit_group });
    }
    interface
}

/// Adds the edges that no call shows. Returns the roots that need no selecting, and the functions that must stay
/// external however they come to survive.
pub(crate) fn connect(dxil: &Dxil, graph: &mut Graph) -> Result<(Vec<Root>, HashSet<ValueId>)> {
    let module = graph.module;
    let mut external: HashSet<ValueId> = dxil.entry_functions().into_iter().collect();
    let mut roots = Vec::new();
    if !dxil.is_library {
        roots.extend(dxil.entry_functions().into_iter().map(|entry| (entry.into(), Reason::Entry)));
    }
    for entry in &dxil.entries {
        let Some(patch_function) = entry.patch_constant_function(module) else { continue };
        // DXC's linker crashes on an internal one.
        external.insert(patch_function);
        match entry.function {
            Some(hull_shader) => graph.link(hull_shader, patch_function, Reason::PatchConstantFunction),
            None => roots.push((patch_function.into(), Reason::PatchConstantFunction)),
        }
    }
    work_graph::link_nodes(dxil, graph)?;
    // DXC cannot load a null where it expects a global, and only these have rows that dxtrim can take out.
    roots.extend(metadata_roots(
        module,
        &[ENTRY_POINTS, RESOURCES, TYPE_ANNOTATIONS, PAYLOAD_ANNOTATIONS, TARGET_TYPES],
    ));
    Ok((roots, external))
}

/// The `dx.*` metadata, but for the names in `except`.
pub(crate) fn metadata_roots(module: &Module, except: &[&str]) -> Vec<Root> {
    let is_root = |name: &[u8]| name.starts_with(b"dx.") && !except.iter().any(|other| other.as_bytes() == name);
    let rows = module.named_metadata().filter(|(_, name)| is_root(name)).flat_map(|(named, _)| module.rows(named));
    rows.map(|node| (node.into(), Reason::Metadata)).collect()
}

/// Adds the roots that depend on what is dead, and returns a warning for each definition among them.
pub(crate) fn complete(
    dxil: &Dxil,
    graph: &mut Graph,
    liveness: &mut Liveness,
    rdat: Option<&Rdat>,
    has_bindings: bool,
) -> Result<Vec<String>> {
    let mut warnings = Vec::new();
    let mut keep = |found: Vec<(Root, String)>, graph: &mut Graph, liveness: &mut Liveness| {
        let (roots, said): (Vec<Root>, Vec<String>) = found.into_iter().unzip();
        warnings.extend(said);
        liveness.add_roots(graph, roots)
    };
    keep(users::missing(dxil, graph, liveness)?, graph, liveness)?;
    if rdat.is_none() {
        keep(guard::flag_sources(dxil, graph, liveness)?, graph, liveness)?;
    }
    keep(missing_hull_shaders(dxil, graph.module, liveness), graph, liveness)?;

    let mut unreached: Vec<ValueId> = dxil.resource_symbols().filter(|&symbol| !liveness.reaches(symbol)).collect();
    if !unreached.is_empty() && dxil.is_library && !has_bindings && !binds_by_number(graph.module) {
        let used = symbols_in_code(dxil, graph, liveness, rdat)?;
        unreached.retain(|symbol| !used.contains(symbol));
    }
    liveness.add_roots(graph, unreached.into_iter().map(|symbol| (symbol.into(), Reason::Resource)).collect())?;
    Ok(warnings)
}

/// A hull shader for each patch-constant function that stays without any, and a warning. Its operations are invalid
/// in a function that no hull shader names.
fn missing_hull_shaders(dxil: &Dxil, module: &Module, liveness: &Liveness) -> Vec<(Root, String)> {
    let pairs = dxil.entries.iter().filter_map(|entry| Some((entry.patch_constant_function(module)?, entry.function?)));
    let (live, dead): (Vec<_>, Vec<_>) = pairs.partition(|&(_, hull_shader)| liveness.reaches(hull_shader));
    let mut served: HashSet<ValueId> = live.into_iter().map(|(patch_function, _)| patch_function).collect();
    let missing = dead
        .into_iter()
        .filter(|&(patch_function, _)| liveness.reaches(patch_function) && served.insert(patch_function));
    let root = |(patch_function, hull_shader): (ValueId, ValueId)| {
        let [patch_name, hull_name] =
            [patch_function, hull_shader].map(|id| text::printable(short_name(module.name(id))));
        let warning =
            format!("kept {hull_name}: the patch-constant function {patch_name} is valid only beside a hull shader");
        ((hull_shader.into(), Reason::HullShader), warning)
    };
    missing.map(root).collect()
}

/// Whether code makes handles from IDs or registers, so that an unused symbol does not mean an unused resource.
fn binds_by_number(module: &Module) -> bool {
    ["dx.op.createHandle", "dx.op.createHandleFromBinding"].iter().any(|name| module.find(name).is_some())
}

/// The resource symbols that any code uses, dead code included.
fn symbols_in_code(
    dxil: &Dxil,
    graph: &mut Graph,
    liveness: &Liveness,
    rdat: Option<&Rdat>,
) -> Result<HashSet<ValueId>> {
    let module = graph.module;
    if let Some(rdat) = rdat {
        let used = rdat.resources.iter().filter(|resource| resource.is_used);
        let used: HashSet<(usize, usize)> =
            used.map(|resource| (resource.class as usize, resource.id as usize)).collect();
        let used = dxil.resources.iter().filter(|resource| used.contains(&(resource.class, resource.id)));
        return Ok(used.filter_map(|resource| resource.symbol).collect());
    }
    // Without RDAT to say so, the dead bodies have to be read after all.
    let dead = module.select(|id, global| global.body.is_some() && !liveness.reaches(id));
    let from_dead = Liveness::new(graph, dead.into_iter().map(|function| (function.into(), Reason::Export)).collect())?;
    Ok(dxil.resource_symbols().filter(|&symbol| from_dead.reaches(symbol)).collect())
}

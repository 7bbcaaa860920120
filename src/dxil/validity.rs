//! Finds the dead functions that something live is not valid without.

use foldhash::HashSet;

use super::metadata::{Dxil, GROUPSHARED_ADDRESS_SPACE};
use crate::base::error::Result;
use crate::base::warning::WarningKind;
use crate::live::{Graph, Liveness, Named, Reason, Root};
use crate::module::Module;
use crate::schema::ValueId;

/// A root that nobody asked for, and what to say about it.
pub(crate) struct ExtraRoot {
    pub root: Root,
    pub why: WarningKind,
}

/// A hull shader for each patch-constant function that stays without any. Its operations are invalid in a function
/// that no hull shader names.
pub(crate) fn hull_shaders(dxil: &Dxil, module: &Module, liveness: &Liveness) -> Vec<ExtraRoot> {
    let pairs = dxil.entries.iter().filter_map(|entry| entry.function.zip(entry.patch_constant_function));
    let mut served: HashSet<ValueId> =
        pairs.clone().filter(|&(shader, _)| liveness.reaches(shader)).map(|(_, function)| function).collect();
    let mut needed = Vec::new();
    for (shader, function) in pairs {
        if liveness.reaches(function) && served.insert(function) {
            let (hull_shader, patch_constant_function) = (module.symbol(shader), module.symbol(function));
            let why = WarningKind::KeptHullShader { hull_shader, patch_constant_function };
            needed.push(ExtraRoot { root: Root::new(shader, Reason::HullShader), why });
        }
    }
    needed
}

/// A function to use each thing that is kept on request, where the validator rejects it unused.
pub(crate) fn users(dxil: &Dxil, graph: &Graph, liveness: &Liveness) -> Result<Vec<ExtraRoot>> {
    let module = graph.module;
    let mut unused = invalid_unless_used(dxil, module, liveness);
    if unused.is_empty() {
        return Ok(Vec::new());
    }
    let (live, dead): (Vec<_>, Vec<_>) = module.definitions().into_iter().partition(|&id| liveness.reaches(id));
    let from_live = Liveness::find(graph, Root::all(live, Reason::User))?;
    unused.retain(|&symbol| !from_live.reaches(symbol));
    if unused.is_empty() {
        return Ok(Vec::new());
    }

    let from_dead = Liveness::find(graph, Root::all(dead, Reason::User))?;
    from_dead.check_complete()?;
    let (mut needed, mut passed) = (Vec::new(), HashSet::default());
    for symbol in unused {
        // Back through any initializers to a function, unless an earlier symbol has led there.
        let mut user = symbol;
        while let Some(Named::Global(before)) = from_dead.cause(user).and_then(|cause| cause.from)
            && passed.insert(before)
        {
            user = before;
        }
        if from_dead.is_root(user) {
            let why = WarningKind::KeptUser { user: module.symbol(user), used: module.symbol(symbol) };
            needed.push(ExtraRoot { root: Root::new(user, Reason::User), why });
        }
    }
    Ok(needed)
}

/// Among what is kept on request.
fn invalid_unless_used(dxil: &Dxil, module: &Module, liveness: &Liveness) -> Vec<ValueId> {
    let mut kept: Vec<ValueId> = liveness.kept_on_request(module).collect();
    if kept.is_empty() {
        return kept;
    }
    // From shader model 6.6, a resource's record casts its symbol, and that counts as a use.
    let bare = dxil.resources.iter().filter(|resource| resource.symbol == resource.typed_symbol);
    let bare_resources: HashSet<ValueId> = bare.filter_map(|resource| resource.symbol).collect();
    kept.retain(|id| {
        let global = module.global(*id);
        let needs_user = match global.is_variable() {
            true => global.linkage.is_local() || global.address_space == GROUPSHARED_ADDRESS_SPACE,
            false => !global.is_definition,
        };
        needs_user || bare_resources.contains(id)
    });
    kept
}

//! Finds code to use what is kept on request, where DXIL's validator rejects it unused.

use foldhash::HashSet;

use super::metadata::Dxil;
use crate::error::Result;
use crate::live::names::short_name;
use crate::live::{Graph, Liveness, Named, Reason, Root};
use crate::module::{Module, ValueId};
use crate::text;

const GROUPSHARED: u32 = 3;

/// A function for each such symbol that no live code uses, and a warning.
pub(super) fn missing(dxil: &Dxil, graph: &mut Graph, liveness: &Liveness) -> Result<Vec<(Root, String)>> {
    let module = graph.module;
    let mut kept = liveness.roots.iter().filter(|(_, reason)| *reason == Reason::Kept).peekable();
    if kept.peek().is_none() {
        return Ok(Vec::new());
    }
    // From shader model 6.6, a resource's record casts its symbol, and that counts as a use.
    let bare = dxil.resources.iter().filter(|resource| resource.symbol == resource.typed_symbol(module));
    let bare_resources: HashSet<ValueId> = bare.filter_map(|resource| resource.symbol).collect();
    let mut unused: Vec<ValueId> = kept.filter_map(|&(root, _)| graph.as_global(root)).collect();
    unused.retain(|id| needs_user(module, *id) || bare_resources.contains(id));
    if unused.is_empty() {
        return Ok(Vec::new());
    }

    let functions = module.select(|_, global| global.body.is_some());
    let from_functions = |graph: &mut Graph, are_live: bool| {
        let chosen = functions.iter().filter(|&&function| liveness.reaches(function) == are_live);
        Liveness::new(graph, chosen.map(|&function| (function.into(), Reason::User)).collect())
    };
    let from_live = from_functions(graph, true)?;
    unused.retain(|&symbol| !from_live.reaches(symbol));
    if unused.is_empty() {
        return Ok(Vec::new());
    }

    let from_dead = from_functions(graph, false)?;
    let (mut found, mut passed) = (Vec::new(), HashSet::default());
    for symbol in unused {
        // Back through any initializers to a function, unless an earlier symbol has led there.
        let mut user = symbol;
        while let Some(Named::Global(before)) = from_dead.cause(user).and_then(|cause| cause.from)
            && passed.insert(before)
        {
            user = before;
        }
        if from_dead.is_root(user) {
            let [user_name, name] = [user, symbol].map(|id| text::printable(short_name(module.name(id))));
            let warning = format!("kept {user_name}: {name} is valid only beside code that uses it");
            found.push(((user.into(), Reason::User), warning));
        }
    }
    Ok(found)
}

fn needs_user(module: &Module, id: ValueId) -> bool {
    let global = module.global(id);
    match global.is_variable() {
        true => global.linkage.is_local() || global.address_space == GROUPSHARED,
        false => !global.is_definition,
    }
}

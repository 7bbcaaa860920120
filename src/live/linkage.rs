//! Makes definitions internal: LLVM's internalize pass, and the finalize-linkage passes of its shader targets.

use foldhash::HashSet;

use super::{Graph, lists};
use crate::module::{Global, GlobalKind, Linkage, Space, ValueId};

/// Leaves only `exports` visible, with the exceptions that LLVM's internalize makes.
pub(crate) fn internalize(graph: &mut Graph, exports: &HashSet<ValueId>) {
    let module = graph.module;
    let triple = String::from_utf8_lossy(&module.triple);
    let guard = if triple.contains("-aix") { "__ssp_canary_word" } else { "__stack_chk_guard" };
    let mut reserved = vec!["llvm.global.annotations", "__stack_chk_fail", guard];
    reserved.extend(lists::ALL);
    reserved.extend(triple.starts_with("nvptx").then_some("__llvm_rpc_client"));
    let used = lists::members(module, &[lists::USED]);

    hide(graph, |id, global| {
        let is_named = || {
            exports.contains(&id)
                || used.contains(&id)
                || reserved.iter().any(|name| module.name(id) == name.as_bytes())
        };
        global.linkage == Linkage::AvailableExternally
            || global.is_dll_export
            || global.is_externally_initialized
            || !global.linkage.is_local() && is_named()
    });
}

/// Makes a shader module's helpers internal: every function but those that `stay` and the members of LLVM's lists.
pub(crate) fn finalize(graph: &mut Graph, stay: &HashSet<ValueId>) {
    let listed = lists::members(graph.module, &lists::ALL);
    hide(graph, |id, global| {
        let is_data = global.is_variable() || global.linkage == Linkage::Appending;
        !global.linkage.is_local() && (is_data || stay.contains(&id) || listed.contains(&id))
    });
}

/// DXIL's validator takes a private variable for an unused one.
pub(crate) fn promote_private_variables(graph: &mut Graph) {
    for variable in graph.module.select(|_, global| global.is_variable() && global.linkage == Linkage::Private) {
        graph.draft.changes[variable.index()].becomes_internal = true;
    }
}

/// Makes every definition internal but those that `is_spared`. One spared member spares a whole comdat.
fn hide(graph: &mut Graph, is_spared: impl Fn(ValueId, &Global) -> bool) {
    let module = graph.module;
    let is_spared = |&id: &ValueId| {
        let global = module.global(id);
        !global.is_definition || global.kind == GlobalKind::Ifunc || is_spared(id, global)
    };
    let mut hidden = module.select(|id, _| graph.comdat(id).is_none() && !is_spared(&id));
    for (comdat, members) in graph.members.iter().enumerate().filter(|(_, members)| !members.iter().any(is_spared)) {
        hidden.extend(members);
        match members[..] {
            [] => {}
            [only] => graph.draft.changes[only.index()].leaves_comdat = true,
            // WebAssembly has no such comdats, and needs none.
            _ if module.triple.starts_with(b"wasm") => {}
            _ => graph.draft.stop_deduplicating(Space::Comdat.item(comdat)),
        }
    }
    for id in hidden.into_iter().filter(|&id| !module.global(id).linkage.is_local()) {
        graph.draft.changes[id.index()].becomes_internal = true;
    }
}

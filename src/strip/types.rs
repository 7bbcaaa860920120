//! Strips the names of struct types.

use foldhash::{HashMap, HashSet};

use crate::dxil::{self, Dxil};
use crate::live::Liveness;
use crate::module::{Draft, Module, TypeId, ValueId};

/// Wine's vkd3d refuses a struct without a name. Readers number the ones that share it.
const PLACEHOLDER: &[u8] = b"_";

pub(super) fn strip(draft: &mut Draft, liveness: &Liveness, dxil: Option<&Dxil>) {
    let module = draft.module;
    let mut names: HashMap<TypeId, Vec<u8>> = module.struct_names().collect();
    names.retain(|_, name| !dxil::names::is_dxil_type(name));
    if let Some(library) = dxil.filter(|dxil| dxil.is_library) {
        // DXC's linker compares these by name when two libraries declare one resource.
        for id in types_within(module, library.resource_types(module, liveness)) {
            names.remove(&id);
        }
    }

    let mut overloads: Vec<(ValueId, TypeId)> = Vec::new();
    for function in module.select(|id, global| global.is_function() && liveness.reaches(id)) {
        let name = module.name(function);
        if !name.starts_with(b"llvm.") && !name.starts_with(b"dx.") {
            continue;
        }
        let within = types_within(module, vec![module.global(function).value_type]);
        let mut spelt: Vec<TypeId> =
            within.into_iter().filter(|id| names.get(id).is_some_and(|part| contains(name, part))).collect();
        spelt.sort_unstable();
        if name.starts_with(b"dx.op.") {
            // An operation has one struct for its overload, whose name ends its own.
            let last = spelt.into_iter().filter(|id| name.ends_with(&names[id])).max_by_key(|id| names[id].len());
            overloads.extend(last.map(|id| (function, id)));
        } else {
            // LLVM checks an intrinsic's name against its types.
            spelt.iter().for_each(|id| drop(names.remove(id)));
        }
    }

    let built_in_part = |name: &[u8]| dxil.and_then(|_| dxil::names::built_in_part(name));
    let mut numbers: HashMap<TypeId, usize> = HashMap::default();
    for (operation, id) in overloads {
        let Some(old) = names.get(&id).filter(|&old| built_in_part(old).as_ref() != Some(old)) else { continue };
        // DXC checks the same, so the two change together, and each overload needs a name of its own.
        let next = numbers.len();
        let new = format!("_{:x}", numbers.entry(id).or_insert(next)).into_bytes();
        let name = module.name(operation);
        draft.rename(operation, &[&name[..name.len() - old.len()], &new].concat());
        draft.struct_names.insert(id, new);
    }
    for (id, old) in names {
        draft.struct_names.entry(id).or_insert_with(|| built_in_part(&old).unwrap_or_else(|| PLACEHOLDER.to_vec()));
    }
}

fn types_within(module: &Module, mut pending: Vec<TypeId>) -> HashSet<TypeId> {
    let mut found = HashSet::default();
    while let Some(id) = pending.pop() {
        if found.insert(id) {
            pending.extend(module.type_parts(id));
        }
    }
    found
}

fn contains(text: &[u8], part: &[u8]) -> bool {
    String::from_utf8_lossy(text).contains(&*String::from_utf8_lossy(part))
}

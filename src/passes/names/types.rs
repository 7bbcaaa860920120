//! Strips the names of struct types.

use foldhash::{HashMap, HashSet};

use crate::base::error::Result;
use crate::dxil::{Dxil, built_in};
use crate::live::Fate;
use crate::module::{Draft, Module};
use crate::schema::{TypeId, ValueId};

/// Wine's vkd3d refuses a struct without a name. Readers number the ones that share it.
const PLACEHOLDER: &[u8] = b"_";

type Names = HashMap<TypeId, Vec<u8>>;

pub(super) fn strip(draft: &mut Draft, fate: &Fate, dxil: Option<&Dxil>) -> Result<()> {
    let module = draft.module;
    let mut names = module.struct_names();
    names.retain(|_, name| !built_in::is_dxil_type(name));
    if let Some(library) = dxil.filter(|dxil| dxil.is_library) {
        // DXC's linker compares these by name when two libraries declare one resource.
        let shared = resource_types(library, fate)?;
        names.retain(|id, _| !shared.contains(id));
    }

    let mut overloads: Vec<(ValueId, TypeId)> = Vec::new();
    for function in module.select(|id, global| global.is_function() && fate.keeps(id)) {
        let name = module.name(function);
        if name.starts_with(b"dx.op.") {
            // An operation has one struct for its overload, whose name ends its own.
            let at_end = spelt_in(module, function, &names)?.into_iter().filter(|id| name.ends_with(&names[id]));
            match at_end.max_by_key(|id| names[id].len()) {
                Some(overload) => overloads.push((function, overload)),
                // With the placeholder for its name, a struct would pass for the overload.
                None if name.ends_with(PLACEHOLDER) => {
                    for id in module.types_within(vec![module.global(function).value_type])? {
                        names.remove(&id);
                    }
                }
                None => {}
            }
        } else if name.starts_with(b"llvm.") || name.starts_with(b"dx.") {
            // LLVM checks an intrinsic's name against its types.
            for id in spelt_in(module, function, &names)? {
                names.remove(&id);
            }
        }
    }

    let built_in_part = |name: &[u8]| dxil.and_then(|_| built_in::built_in_part(name));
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
    Ok(())
}

/// All the types within what the surviving resources are in HLSL.
fn resource_types(dxil: &Dxil, fate: &Fate) -> Result<HashSet<TypeId>> {
    let module = fate.module();
    let staying = dxil.resources.iter().filter(|resource| resource.stays(fate));
    module.types_within(staying.filter_map(|resource| Some(module.content_type(resource.typed_symbol?))).collect())
}

/// The structs in a function's type whose names are a part of its own. Sorted.
fn spelt_in(module: &Module, function: ValueId, names: &Names) -> Result<Vec<TypeId>> {
    let name = String::from_utf8_lossy(module.name(function));
    let mut spelt: Vec<TypeId> = module.types_within(vec![module.global(function).value_type])?.into_iter().collect();
    let is_spelt = |part: &Vec<u8>| part.len() <= name.len() && name.contains(&*String::from_utf8_lossy(part));
    spelt.retain(|id| names.get(id).is_some_and(is_spelt));
    spelt.sort_unstable();
    Ok(spelt)
}

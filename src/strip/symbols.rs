//! Chooses what to call the functions and variables whose names nothing reads.

use foldhash::{HashMap, HashSet};
use md5::{Digest, Md5};

use crate::dxil::Dxil;
use crate::error::Result;
use crate::live::codegen::{self, AssemblyNames};
use crate::live::{Graph, Liveness, lists};
use crate::module::{Module, ValueId};

/// By the old name. An empty one is none at all.
#[derive(Default)]
pub(crate) struct NewNames<'m>(HashMap<&'m [u8], Vec<u8>>);

impl<'m> NewNames<'m> {
    /// Those in `spared` keep their names, whatever they are.
    pub fn choose(
        graph: &Graph<'m>,
        liveness: &Liveness,
        dxil: Option<&Dxil>,
        spared: &HashSet<ValueId>,
    ) -> Result<Self> {
        let module = graph.module;
        let survivors = module.select(|id, _| liveness.reaches(id) && !module.name(id).is_empty());
        let mut assembly = AssemblyNames::default();
        let (mut unread, prefix) = match dxil {
            Some(dxil) => (unread_in_dxil(graph, dxil, &survivors), dxil_prefix(graph, dxil, &survivors)),
            None => {
                assembly.add(&module.assembly);
                module.inline_assembly(&survivors, |text| assembly.add(text))?;
                (unread_by_llvm(graph, &survivors, &assembly), "_".to_owned())
            }
        };
        // Assembly text can name the members of these lists in ways that nothing shows.
        let used = lists::members(module, &[lists::USED, lists::COMPILER_USED]);
        unread.retain(|&id| !spared.contains(&id) && !used.contains(&id) && !is_reserved(module, id));

        let staying = survivors.iter().filter(|id| unread.binary_search(id).is_err());
        let taken: HashSet<&[u8]> = staying.map(|&id| module.name(id)).collect();
        let candidates = (0u32..).map(|number| format!("{prefix}{number:x}").into_bytes());
        let mut placeholders = candidates.filter(|name| !taken.contains(name.as_slice()) && !assembly.contains(name));
        let mut new_name = |id: ValueId| {
            // Code generators derive symbols from names, and vkd3d finds functions by them. DXC's linker wants one
            // only for a variable that it would otherwise take for another library's.
            let is_unlinked = |dxil: &Dxil| !dxil.is_library || graph.draft.linkage(id).is_local();
            let needs_name = !module.global(id).is_variable() || !dxil.is_some_and(is_unlinked);
            needs_name.then(|| placeholders.next()).flatten().unwrap_or_default()
        };
        Ok(Self(unread.iter().map(|&id| (module.name(id), new_name(id))).collect()))
    }

    pub fn of(&self, old: &[u8]) -> Option<&[u8]> {
        self.0.get(old).map(Vec::as_slice)
    }
}

fn is_reserved(module: &Module, id: ValueId) -> bool {
    module.name(id).starts_with(b"llvm.") || module.name(id).starts_with(b"dx.")
}

fn unread_by_llvm(graph: &Graph, survivors: &[ValueId], assembly: &AssemblyNames) -> Vec<ValueId> {
    let module = graph.module;
    let is_unread = |&id: &ValueId| {
        let name = module.name(id);
        // COFF finds a comdat's leader by name.
        let comdat = graph.comdat(id).filter(|_| !graph.draft.changes[id.index()].leaves_comdat);
        let leads_comdat = || comdat.is_some_and(|comdat| module.comdat_name(comdat) == name);
        graph.draft.linkage(id).is_local()
            && !leads_comdat()
            && !assembly.contains(name)
            && !codegen::is_runtime_call(name)
    };
    survivors.iter().copied().filter(is_unread).collect()
}

/// A finished shader is known by its entry alone. DXC's linker joins a library's exports, imports and resources by
/// name, and never its other variables.
fn unread_in_dxil(graph: &Graph, dxil: &Dxil, survivors: &[ValueId]) -> Vec<ValueId> {
    let mut read: HashSet<ValueId> = dxil.entry_functions().into_iter().collect();
    if dxil.is_library {
        read.extend(dxil.resource_symbols());
    }
    let patch_functions = dxil.patch_constant_functions(graph.module);
    let is_unread = |&id: &ValueId| {
        let is_own = graph.draft.linkage(id).is_local() || graph.module.global(id).is_variable();
        !read.contains(&id) && (is_own || !dxil.is_library && patch_functions.contains(&id))
    };
    survivors.iter().copied().filter(is_unread).collect()
}

/// Libraries are linked and loaded together, so each needs placeholders that no other has. Its exports tell it apart.
fn dxil_prefix(graph: &Graph, dxil: &Dxil, survivors: &[ValueId]) -> String {
    if !dxil.is_library {
        return "_".to_owned();
    }
    let module = graph.module;
    let mut digest = Md5::new();
    let is_export = |&&id: &&ValueId| module.global(id).body.is_some() && !graph.draft.linkage(id).is_local();
    survivors.iter().filter(is_export).for_each(|&export| digest.update(module.name(export)));
    format!("_{:010x}_", u128::from_le_bytes(digest.finalize().into()) >> 88)
}

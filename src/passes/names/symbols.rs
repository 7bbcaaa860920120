//! Chooses what to call the functions and variables whose names nothing reads.

use foldhash::{HashMap, HashSet};
use md5::{Digest, Md5};

use crate::base::error::{Error, Result};
use crate::base::text;
use crate::dxil::Dxil;
use crate::live::codegen::{self, AssemblyNames};
use crate::live::{Fate, lists};
use crate::module::Module;
use crate::schema::ValueId;

/// By the old name. An empty one is none at all.
#[derive(Clone)]
pub(crate) struct NewNames<'m>(HashMap<&'m [u8], Vec<u8>>);

impl<'m> NewNames<'m> {
    /// Those in `spared` keep their names, whatever they are.
    pub fn choose(fate: &Fate<'m>, dxil: Option<&Dxil>, spared: &HashSet<ValueId>) -> Result<Self> {
        let module = fate.module();
        let named = module.select(|id, _| fate.keeps(id) && !module.name(id).is_empty());
        check_distinct(module, &named)?;
        let mut assembly = AssemblyNames::default();
        let mut unread = match dxil {
            Some(dxil) => unread_in_dxil(fate, dxil, &named),
            None => {
                assembly.add(&module.assembly);
                module.inline_assembly(&named, |text| assembly.add(text))?;
                unread_by_llvm(fate, &named, &assembly)?
            }
        };
        // Assembly text can name the members of these lists in ways that nothing shows.
        let used = lists::members(module, &[lists::USED, lists::COMPILER_USED])?;
        let is_reserved = |name: &[u8]| name.starts_with(b"llvm.") || name.starts_with(b"dx.");
        unread.retain(|id| !spared.contains(id) && !used.contains(id) && !is_reserved(module.name(*id)));

        let staying = named.iter().filter(|id| unread.binary_search(id).is_err());
        let taken: HashSet<&[u8]> = staying.map(|&id| module.name(id)).collect();
        let prefix = if dxil.is_some_and(|dxil| dxil.is_library) { library_prefix(fate, &named) } else { "_".into() };
        let candidates = (0u32..).map(|number| format!("{prefix}{number:x}").into_bytes());
        let mut placeholders = candidates.filter(|name| !taken.contains(name.as_slice()) && !assembly.contains(name));

        let mut names = HashMap::default();
        for id in unread {
            let placeholder = if needs_name(fate, dxil, id) { placeholders.next() } else { None };
            names.insert(module.name(id), placeholder.unwrap_or_default());
        }
        Ok(Self(names))
    }

    pub fn of(&self, old: &[u8]) -> Option<&[u8]> {
        self.0.get(old).map(Vec::as_slice)
    }
}

/// A new name goes to whatever has the old one.
fn check_distinct(module: &Module, named: &[ValueId]) -> Result<()> {
    let mut seen = HashSet::default();
    match named.iter().map(|&id| module.name(id)).find(|&name| !seen.insert(name)) {
        Some(name) => {
            Err(Error::malformed(format!("damaged bitcode: two globals are named {}", text::printable(name))))
        }
        None => Ok(()),
    }
}

/// Code generators derive symbols from names, and vkd3d finds functions by them. DXC's linker wants one only for a
/// variable that it would otherwise take for another library's.
fn needs_name(fate: &Fate, dxil: Option<&Dxil>, id: ValueId) -> bool {
    match dxil {
        Some(dxil) if fate.module().global(id).is_variable() => dxil.is_library && !fate.linkage(id).is_local(),
        _ => true,
    }
}

fn unread_by_llvm(fate: &Fate, named: &[ValueId], assembly: &AssemblyNames) -> Result<Vec<ValueId>> {
    let module = fate.module();
    let mut unread = Vec::new();
    for &id in named.iter().filter(|&&id| fate.linkage(id).is_local()) {
        let name = module.name(id);
        // COFF finds a comdat's leader by name.
        let leads_comdat = match module.comdat(id) {
            Some(comdat) if !fate.hiding.leaving_comdats.contains(&id) => module.comdat_name(comdat)? == name,
            _ => false,
        };
        if !leads_comdat && !assembly.contains(name) && !codegen::is_runtime_call(name) {
            unread.push(id);
        }
    }
    Ok(unread)
}

/// A finished shader is known by its entry alone. DXC's linker joins a library's exports, imports and resources by
/// name, and never its other variables.
fn unread_in_dxil(fate: &Fate, dxil: &Dxil, named: &[ValueId]) -> Vec<ValueId> {
    let mut read: HashSet<ValueId> = dxil.entry_functions().collect();
    if dxil.is_library {
        read.extend(dxil.resource_symbols());
    }
    let patch_functions: HashSet<ValueId> = dxil.patch_constant_functions().collect();
    let is_unread = |&id: &ValueId| {
        let is_own = fate.linkage(id).is_local() || fate.module().global(id).is_variable();
        !read.contains(&id) && (is_own || !dxil.is_library && patch_functions.contains(&id))
    };
    named.iter().copied().filter(is_unread).collect()
}

/// Libraries are linked and loaded together, so each needs placeholders that no other has. Its exports tell it apart.
fn library_prefix(fate: &Fate, named: &[ValueId]) -> String {
    const BITS: u32 = 40;
    let module = fate.module();
    let mut digest = Md5::new();
    for &export in named.iter().filter(|&&id| module.global(id).has_body() && !fate.linkage(id).is_local()) {
        digest.update(module.name(export));
    }
    format!("_{:010x}_", u128::from_le_bytes(digest.finalize().into()) >> (u128::BITS - BITS))
}

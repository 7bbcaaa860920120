//! Strips the names that no validator, linker or driver reads. `docs/command-line.md` lists those that stay.

mod access_types;
mod reflection;
mod scopes;
mod symbols;
mod types;

pub(crate) use self::symbols::NewNames;
use crate::base::error::Result;
use crate::dxil::{self, Dxil};
use crate::live::Fate;
use crate::module::{Draft, Summary};

pub(crate) fn run(draft: &mut Draft, fate: &Fate, dxil: Option<&Dxil>, names: &NewNames) -> Result<()> {
    rename_symbols(draft, names);
    scopes::strip(draft, fate)?;
    // ThinLTO tells the locals of two modules apart by it.
    draft.omits.source_name = draft.module.summary != Summary::Known;
    // DXC's later passes tell the types of `-fcgl` output apart by name.
    if !dxil::is_high_level(draft.module) {
        types::strip(draft, fate, dxil)?;
    }
    if let Some(dxil) = dxil {
        reflection::strip(draft, fate, dxil)?;
        access_types::strip(draft)?;
    }
    Ok(())
}

/// STAT and ILDB exist to hold names, so they only follow the program's symbols.
pub(crate) fn rename_symbols(draft: &mut Draft, names: &NewNames) {
    let module = draft.module;
    draft.omits.local_names = true;
    for (id, _) in module.globals() {
        if let Some(name) = names.of(module.name(id)) {
            draft.rename(id, name);
        }
    }
}

//! Which definitions become internal, by the rules of LLVM's `Internalize.cpp` and `DXILFinalizeLinkage.cpp`.

use foldhash::HashSet;

use super::lists;
use crate::base::error::Result;
use crate::module::{Global, GlobalKind, Linkage, Marks, Module};
use crate::schema::{Item, Space, ValueId};

#[derive(Default)]
pub(crate) struct Hiding {
    pub internal: HashSet<ValueId>,
    /// Each was alone in its comdat.
    pub leaving_comdats: HashSet<ValueId>,
    /// The comdats that linkers must keep every copy of, now that their members are internal.
    pub private_comdats: Vec<Item>,
}

impl Hiding {
    /// Leaves only `exports` visible, with the exceptions that LLVM's internalize makes.
    pub fn all_but(module: &Module, exports: &HashSet<ValueId>) -> Result<Self> {
        let triple = String::from_utf8_lossy(&module.triple);
        let guard = if triple.contains("-aix") { "__ssp_canary_word" } else { "__stack_chk_guard" };
        let mut reserved = vec!["llvm.global.annotations", "__stack_chk_fail", guard];
        reserved.extend(lists::ALL);
        reserved.extend(triple.starts_with("nvptx").then_some("__llvm_rpc_client"));
        let used = lists::members(module, &[lists::USED])?;

        let is_reserved = |id: ValueId| reserved.iter().any(|name| module.name(id) == name.as_bytes());
        Self::sparing(module, |id, global| {
            global.linkage == Linkage::AvailableExternally
                || global.marks.intersects(Marks::DLL_EXPORT | Marks::EXTERNALLY_INITIALIZED)
                || !global.linkage.is_local() && (exports.contains(&id) || used.contains(&id) || is_reserved(id))
        })
    }

    /// Hides a shader module's helpers: every function but those that `stay` and the members of LLVM's lists.
    pub fn helpers(module: &Module, stay: &HashSet<ValueId>) -> Result<Self> {
        let listed = lists::members(module, &lists::ALL)?;
        Self::sparing(module, |id, global| {
            let is_data = global.is_variable() || global.linkage == Linkage::Appending;
            !global.linkage.is_local() && (is_data || stay.contains(&id) || listed.contains(&id))
        })
    }

    /// DXIL's validator takes a private variable for an unused one.
    pub fn private_variables(module: &Module) -> Self {
        Self::of(module.select(|_, global| global.is_variable() && global.linkage == Linkage::Private))
    }

    pub fn of(globals: Vec<ValueId>) -> Self {
        Self { internal: globals.into_iter().collect(), ..Self::default() }
    }

    pub fn and(mut self, other: Self) -> Self {
        self.internal.extend(other.internal);
        self.leaving_comdats.extend(other.leaving_comdats);
        self.private_comdats.extend(other.private_comdats);
        self
    }

    pub fn is_empty(&self) -> bool {
        self.internal.is_empty() && self.leaving_comdats.is_empty() && self.private_comdats.is_empty()
    }

    pub fn linkage(&self, module: &Module, global: ValueId) -> Linkage {
        if self.internal.contains(&global) { Linkage::Internal } else { module.global(global).linkage }
    }

    /// Hides every definition but those that `is_spared`. One spared member spares a whole comdat.
    fn sparing(module: &Module, is_spared: impl Fn(ValueId, &Global) -> bool) -> Result<Self> {
        let is_spared = |&id: &ValueId| {
            let global = module.global(id);
            !global.is_definition || global.kind == GlobalKind::Ifunc || is_spared(id, global)
        };
        let mut hiding = Self::default();
        let mut hidden = module.select(|id, _| module.comdat(id).is_none() && !is_spared(&id));
        for comdat in module.items(Space::Comdat) {
            let members = module.comdat_members(comdat);
            if members.iter().any(is_spared) {
                continue;
            }
            hidden.extend(members);
            match *members {
                [] => {}
                [only] => _ = hiding.leaving_comdats.insert(only),
                // WebAssembly has no such comdats, and needs none.
                _ if module.triple.starts_with(b"wasm") => {}
                _ => hiding.private_comdats.extend(module.is_deduplicated(comdat)?.then_some(comdat)),
            }
        }
        hiding.internal.extend(hidden.into_iter().filter(|&id| !module.global(id).linkage.is_local()));
        Ok(hiding)
    }
}

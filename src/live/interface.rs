//! What a module offers to the outside, and all else in it that users can name.

use foldhash::HashSet;

use crate::base::error::Result;
use crate::module::{Global, Linkage, Module};
use crate::schema::ValueId;

const ENTRY_ATTRIBUTE: &str = "hlsl.shader";
const EXPORT_ATTRIBUTE: &str = "hlsl.export";

#[derive(Default)]
pub(crate) struct Interface {
    pub entries: Vec<ValueId>,
    /// Without the entries.
    pub exports: Vec<ValueId>,
    pub resources: Vec<NamedResource>,
    pub subobjects: Vec<NamedSubobject>,
    /// If the module marks exports in two ways that disagree, those that only their visibility marks.
    pub(super) doubtful: HashSet<ValueId>,
}

/// A resource that code reaches through a variable. Their names can differ.
pub(crate) struct NamedResource {
    pub name: Vec<u8>,
    pub variable: ValueId,
}

pub(crate) struct NamedSubobject {
    pub name: Vec<u8>,
    pub is_hit_group: bool,
}

/// Something that has a name. The indices are into the lists of an [`Interface`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Named {
    Global(ValueId),
    Resource(usize),
    Subobject(usize),
}

impl Named {
    pub fn subobject(self) -> Option<usize> {
        if let Self::Subobject(index) = self { Some(index) } else { None }
    }
}

/// Whether a module's triple says that it is a shader.
pub(crate) fn targets_shaders(module: &Module) -> bool {
    let triple = String::from_utf8_lossy(&module.triple);
    triple.starts_with("dxil") || triple.starts_with("spirv") && triple.contains("vulkan")
}

/// The entries of HLSL before the back end, or `None` if the module is not that.
pub(crate) fn front_end_entries(module: &Module) -> Result<Option<Vec<ValueId>>> {
    let mut entries = module.functions_with_attribute(ENTRY_ATTRIBUTE)?;
    if entries.is_empty() && !targets_shaders(module) {
        return Ok(None);
    }
    entries.retain(|&entry| module.global(entry).is_definition);
    Ok(Some(entries))
}

impl Interface {
    /// Any module's: every definition that a linker can see.
    pub fn of_plain(module: &Module) -> Self {
        Self { exports: module.select(|_, global| global.is_visible()), ..Self::default() }
    }

    /// A shader module's, where clang and dxc hide or internalize whatever is not exported.
    pub fn of_shader(module: &Module, entries: Vec<ValueId>) -> Self {
        let is_entry: HashSet<ValueId> = entries.iter().copied().collect();
        let is_export = |global: &Global| {
            global.is_definition && !global.is_variable() && global.linkage == Linkage::External && !global.is_hidden()
        };
        Self {
            exports: module.select(|id, global| is_export(global) && !is_entry.contains(&id)),
            entries,
            ..Self::default()
        }
    }

    /// That of HLSL before the back end, where an attribute may mark the exports.
    pub fn of_front_end(module: &Module, entries: Vec<ValueId>) -> Result<Self> {
        let mut interface = Self::of_shader(module, entries);
        let mut marked = module.functions_with_attribute(EXPORT_ATTRIBUTE)?;
        if marked.is_empty() {
            return Ok(interface);
        }
        marked.retain(|&id| module.global(id).is_visible() && interface.entries.binary_search(&id).is_err());

        // Being visible marks a function too, but only where others are hidden.
        let hides_any = module.globals().any(|(_, global)| global.has_body() && global.is_hidden());
        interface.exports.retain(|export| hides_any && marked.binary_search(export).is_err());
        interface.doubtful.extend(&interface.exports);
        interface.exports.extend(marked);
        Ok(interface)
    }

    /// The global that something is, or lives and dies with.
    pub fn global(&self, named: Named) -> Option<ValueId> {
        match named {
            Named::Global(id) => Some(id),
            Named::Resource(index) => Some(self.resources[index].variable),
            Named::Subobject(_) => None,
        }
    }

    /// Everything, with its name.
    pub fn names<'s>(&'s self, module: &'s Module) -> impl Iterator<Item = (Named, &'s [u8])> + Clone {
        let globals = module.globals().map(|(id, _)| (Named::Global(id), module.name(id)));
        let resources = self.resources.iter().enumerate();
        let resources = resources.map(|(index, resource)| (Named::Resource(index), resource.name.as_slice()));
        globals.chain(resources).chain(self.subobject_names())
    }

    /// Each resource twice: with its own name, and with its variable's.
    pub(super) fn resource_names<'s>(&'s self, module: &'s Module) -> impl Iterator<Item = (Named, &'s [u8])> {
        self.resources.iter().enumerate().flat_map(|(index, NamedResource { name, variable })| {
            [name, module.name(*variable)].map(|name| (Named::Resource(index), name))
        })
    }

    pub(super) fn subobject_names(&self) -> impl Iterator<Item = (Named, &[u8])> + Clone {
        self.subobjects
            .iter()
            .enumerate()
            .map(|(index, subobject)| (Named::Subobject(index), subobject.name.as_slice()))
    }

    pub(super) fn hit_group_names(&self) -> impl Iterator<Item = (Named, &[u8])> {
        let all = self.subobject_names().zip(&self.subobjects);
        all.filter_map(|(named, subobject)| subobject.is_hit_group.then_some(named))
    }
}

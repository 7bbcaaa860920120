//! What a module offers to the outside, and the part of it that the options select.

use std::collections::BTreeSet;

use foldhash::HashSet;

use super::names::{EXPORT, NameCheck, Patterns, SYMBOL};
use super::{Reason, Root};
use crate::error::{Error, ErrorKind, Result};
use crate::module::{Global, Linkage, Module, ValueId};
use crate::options::Options;

const ENTRY_ATTRIBUTE: &str = "hlsl.shader";
const EXPORT_ATTRIBUTE: &str = "hlsl.export";

#[derive(Default)]
pub(crate) struct Interface {
    pub entries: Vec<ValueId>,
    /// Without the entries.
    pub exports: Vec<ValueId>,
    /// Each hit group's name, and those of its shaders that this module defines.
    pub hit_groups: Vec<(Vec<u8>, Vec<ValueId>)>,
    /// If the module marks exports in two ways that disagree, those that only their visibility marks.
    doubtful: HashSet<ValueId>,
}

pub(crate) struct Selection {
    /// Whether fewer than all entries and exports were asked for.
    pub is_narrowed: bool,
    /// Whether any name in the list of exports matches.
    pub has_match: bool,
    /// The selected entries and exports.
    pub exports: Vec<Root>,
    /// What is to be kept besides.
    pub kept: Vec<Root>,
    /// The hit groups that were named, by index.
    pub hit_groups: Vec<usize>,
    /// The exports that were named outright, and not just by a glob.
    pub named: BTreeSet<ValueId>,
    pub names: NameCheck,
}

impl Selection {
    /// All that is selected or kept.
    pub fn globals(&self) -> HashSet<ValueId> {
        self.exports.iter().chain(&self.kept).map(|(root, _)| ValueId(root.index)).collect()
    }
}

/// Whether a module's triple says that it is a shader.
pub(crate) fn targets_shaders(module: &Module) -> bool {
    let triple = String::from_utf8_lossy(&module.triple);
    triple.starts_with("dxil") || triple.starts_with("spirv") && triple.contains("vulkan")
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
            global.is_definition && !global.is_variable() && global.linkage == Linkage::External && !global.is_hidden
        };
        Self {
            exports: module.select(|id, global| is_export(global) && !is_entry.contains(&id)),
            entries,
            ..Self::default()
        }
    }

    /// That of HLSL before the back end, or `None` if the module is not that.
    pub fn of_front_end(module: &Module) -> Option<Self> {
        let mut entries = module.functions_with_attribute(ENTRY_ATTRIBUTE);
        if entries.is_empty() && !targets_shaders(module) {
            return None;
        }
        entries.retain(|&entry| module.global(entry).is_definition);
        let mut interface = Self::of_shader(module, entries);

        let mut marked = module.functions_with_attribute(EXPORT_ATTRIBUTE);
        if !marked.is_empty() {
            marked.retain(|&function| {
                module.global(function).is_visible() && interface.entries.binary_search(&function).is_err()
            });
            interface.exports.retain(|export| marked.binary_search(export).is_err());
            let hides =
                module.globals().any(|(_, global)| global.is_function() && global.is_definition && global.is_hidden);
            if !hides {
                interface.exports.clear();
            }
            interface.doubtful.extend(&interface.exports);
            interface.exports.extend(marked);
        }
        Some(interface)
    }

    pub fn select(&self, module: &Module, options: &Options) -> Result<Selection> {
        let (mut wanted, mut keep) = (Patterns::parse(&options.exports)?, Patterns::parse(&options.keep)?);
        let with_reason = |ids: &[ValueId], reason: Reason| ids.iter().map(|&id| (id, reason)).collect::<Vec<_>>();
        let mut offered = with_reason(&self.entries, Reason::Entry);
        if !options.shaders_only {
            offered.extend(with_reason(&self.exports, Reason::Export));
        }
        let all_symbols = || module.globals().map(|(id, _)| (id, module.name(id)));

        let mut exports = offered.clone();
        exports.retain(|&(id, _)| wanted.matches(module.name(id)));
        let mut kept = with_reason(&module.select(|id, _| keep.matches(module.name(id))), Reason::Kept);
        let mut hit_groups = Vec::new();
        for (index, (name, shaders)) in self.hit_groups.iter().enumerate() {
            let (is_wanted, is_kept) = (wanted.matches(name), keep.matches(name));
            if is_wanted || is_kept {
                hit_groups.push(index);
                if is_wanted { &mut exports } else { &mut kept }.extend(with_reason(shaders, Reason::HitGroup));
            }
        }
        // A glob never picks a hidden helper or a variable of a shader module, but its own name does.
        let may_be_named = |&(id, _): &(ValueId, &[u8])| !options.shaders_only && module.global(id).is_visible();
        let others = wanted.match_leftovers(all_symbols().filter(may_be_named));
        exports.extend(with_reason(&others, Reason::Export));

        if !wanted.any_matched() {
            exports = offered;
        }
        let unmatched = wanted.unmatched(EXPORT).chain(keep.unmatched(SYMBOL)).collect();
        let group_names = self.hit_groups.iter().map(|(name, _)| name.as_slice());
        let as_roots =
            |found: Vec<(ValueId, Reason)>| found.into_iter().map(|(id, reason)| (id.into(), reason)).collect();
        Ok(Selection {
            is_narrowed: wanted.any_matched() || options.shaders_only,
            has_match: wanted.any_matched(),
            named: exports
                .iter()
                .map(|&(id, _)| id)
                .filter(|&id| !wanted.is_empty() && wanted.names(module.name(id)))
                .collect(),
            exports: as_roots(exports),
            kept: as_roots(kept),
            hit_groups,
            names: NameCheck::new(unmatched, all_symbols().map(|(_, name)| name).chain(group_names)),
        })
    }

    /// Fails if it is for the module to say what its exports are, and it says two things.
    pub fn check_ambiguity(&self, selection: &Selection) -> Result<()> {
        let exports = selection.exports.iter().filter(|(_, reason)| *reason == Reason::Export);
        let (mut doubtful, marked): (HashSet<_>, HashSet<_>) =
            exports.map(|(root, _)| ValueId(root.index)).partition(|id| self.doubtful.contains(id));
        doubtful.retain(|id| !selection.named.contains(id));
        // Beside a marked export, a second run would take what only a glob picked for a helper.
        if !doubtful.is_empty() && (!selection.is_narrowed || !marked.is_empty()) {
            let message = "some exports are marked by hlsl.export and others only by visibility, so an unmarked \
                           function could be a helper or an export; name each export with --exports";
            return Err(Error::new(ErrorKind::Roots, message));
        }
        Ok(())
    }
}

//! Strips the names that no validator, linker or driver reads.

use foldhash::HashSet;

use super::metadata::{Dxil, RESOURCE_NAME, TYPE_ANNOTATIONS};
use crate::live::names::Patterns;
use crate::live::{Graph, Liveness, lists};
use crate::module::codes::metadata;
use crate::module::{Draft, Global, Module, TypeId, ValueId};

/// The names that DXC recognises HLSL's own types by, after `class.` or `struct.` and one of the variants.
const BUILT_IN_TEMPLATES: [&str; 22] = [
    "Buffer",
    "StructuredBuffer",
    "ByteAddressBuffer",
    "ConstantBuffer",
    "TextureBuffer",
    "Texture1D",
    "Texture1DArray",
    "Texture2D",
    "Texture2DArray",
    "Texture2DMS",
    "Texture2DMSArray",
    "Texture3D",
    "TextureCube",
    "TextureCubeArray",
    "SamplerState",
    "SamplerComparisonState",
    "RaytracingAccelerationStructure",
    "RayQuery",
    "InputPatch",
    "OutputPatch",
    "BuiltInTriangleIntersectionAttributes",
    "RayDesc",
];
const BUILT_IN_VARIANTS: [&str; 6] = ["", "RW", "RasterizerOrdered", "Append", "Consume", "Feedback"];
/// The words that the arguments of a built-in template can have without giving anything away.
const BUILT_IN_WORDS: [&str; 20] = [
    "vector",
    "matrix",
    "float",
    "half",
    "double",
    "int",
    "unsigned",
    "short",
    "long",
    "bool",
    "min16float",
    "min16int",
    "min16uint",
    "min10float",
    "min12int",
    "snorm",
    "unorm",
    "mips_type",
    "sample_type",
    "uint",
];

/// Strips a module. A companion (STAT or ILDB) keeps its types' and resources' names, which it exists to hold.
pub(crate) fn strip(graph: &mut Graph, liveness: &Liveness, dxil: Option<&Dxil>, keep: Patterns, is_companion: bool) {
    let module = graph.module;
    graph.draft.drops_local_names = true;
    globals(graph, liveness, dxil, keep);
    // DXC's later passes tell the types of `-fcgl` output apart by name.
    if is_companion || super::is_high_level(module) {
        return;
    }
    let linked =
        dxil.filter(|dxil| dxil.is_library).map(|dxil| linked_types(module, liveness, dxil)).unwrap_or_default();
    let overloads = overload_types(module, liveness);
    for (id, name) in module.struct_names() {
        let is_overload = |&(_, intrinsic): &(TypeId, ValueId)| contains(module.name(intrinsic), &name);
        let first = overloads.partition_point(|&(other, _)| other < id);
        let is_read = name.starts_with(b"dx.")
            || linked.contains(&id)
            || overloads[first..].iter().take_while(|&&(other, _)| other == id).any(is_overload);
        if !is_read {
            graph.draft.struct_names.insert(id, if dxil.is_some() { built_in_part(&name) } else { Vec::new() });
        }
    }
    if let Some(dxil) = dxil.filter(|dxil| !dxil.is_library) {
        reflection_names(dxil, &mut graph.draft);
    }
}

fn globals(graph: &mut Graph, liveness: &Liveness, dxil: Option<&Dxil>, keep: Patterns) {
    let module = graph.module;
    // Assembly text can name these, and nothing shows whether it does.
    let mut spared = lists::members(module, &lists::ALL[..2]);
    spared.extend(dxil.into_iter().flat_map(|dxil| dxil.read_functions(module)));
    // The same options must find these again.
    spared.extend(module.select(|id, _| keep.matches(module.name(id))));
    let is_unread = |id: ValueId, global: &Global| {
        let is_local = graph.draft.linkage(id).is_local();
        let name = module.name(id);
        let is_private_to_module = match dxil {
            // RDAT lists a library's functions, the internal ones too, and its linker joins other variables by name.
            Some(dxil) if dxil.is_library => is_local && global.is_variable(),
            Some(_) => is_local || global.is_variable(),
            None => is_local,
        };
        // COFF finds a comdat's leader by name.
        let is_in_comdat = global.comdat.is_some() && !graph.draft.changes[id.index()].leaves_comdat;
        is_private_to_module
            && !is_in_comdat
            && !spared.contains(&id)
            && !name.starts_with(b"llvm.")
            && !name.starts_with(b"dx.")
    };
    for id in module.select(|id, global| liveness.reaches(id) && is_unread(id, global)) {
        graph.draft.changes[id.index()].loses_name = true;
    }
}

impl Dxil {
    /// The entries and their patch-constant functions.
    fn read_functions(&self, module: &Module) -> Vec<ValueId> {
        self.entries
            .iter()
            .flat_map(|entry| [entry.function, entry.patch_constant_function(module)])
            .flatten()
            .collect()
    }
}

/// The types that DXC's linker matches by name: those within the types of functions, resources and shared variables.
fn linked_types(module: &Module, liveness: &Liveness, dxil: &Dxil) -> HashSet<TypeId> {
    let is_linked =
        |id: ValueId, global: &Global| liveness.reaches(id) && (global.is_function() || !global.linkage.is_local());
    let mut roots: Vec<TypeId> = module.select(is_linked).into_iter().map(|id| module.global(id).value_type).collect();
    let resources =
        dxil.resources.iter().filter(|resource| resource.symbol.is_none_or(|symbol| liveness.reaches(symbol)));
    roots.extend(resources.filter_map(|resource| module.constant_type(resource.typed_symbol(module)?)));
    types_within(module, roots)
}

/// Each type within the signature of an intrinsic or DXIL operation, with that function. Sorted.
fn overload_types(module: &Module, liveness: &Liveness) -> Vec<(TypeId, ValueId)> {
    let is_intrinsic = |id: ValueId| module.name(id).starts_with(b"llvm.") || module.name(id).starts_with(b"dx.");
    let mut found = Vec::new();
    for intrinsic in module.select(|id, global| global.is_function() && liveness.reaches(id) && is_intrinsic(id)) {
        found.extend(
            types_within(module, vec![module.global(intrinsic).value_type]).into_iter().map(|id| (id, intrinsic)),
        );
    }
    found.sort_unstable();
    found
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

/// As much of a type's name as is HLSL's own: all of `Texture2D<float>`, the start of `Buffer<Secret>`, none of `Secret`.
fn built_in_part(name: &[u8]) -> Vec<u8> {
    let name = String::from_utf8_lossy(name);
    let (head, arguments) = name.split_once('<').unwrap_or((&name, ""));
    let without_layout = head.trim_start_matches("hostlayout.");
    let template = without_layout.trim_start_matches("class.").trim_start_matches("struct.");
    let is_built_in =
        |variant: &&str| template.strip_prefix(variant).is_some_and(|base| BUILT_IN_TEMPLATES.contains(&base));
    if without_layout.starts_with("class.matrix.") {
        return name.as_bytes().to_vec();
    }
    if !BUILT_IN_VARIANTS.iter().any(is_built_in) {
        return Vec::new();
    }
    let mut words = arguments.split(|character: char| !character.is_alphanumeric() && character != '_');
    let is_plain = words.all(|word| word.bytes().all(|byte| byte.is_ascii_digit()) || BUILT_IN_WORDS.contains(&word));
    if is_plain { name.as_bytes().to_vec() } else { format!("{head}<>").into_bytes() }
}

/// Does to a finished shader what dxc does when it moves reflection out: no resource names and no annotations.
fn reflection_names(dxil: &Dxil, draft: &mut Draft) {
    let module = draft.module;
    let named = dxil.resources.iter().filter(|resource| !resource.name(module).is_empty());
    // Only LLVM 3.7 has a record for one string.
    if let Some(first) = named.clone().map(|resource| resource.node).min().filter(|_| module.is_llvm_3_7()) {
        let empty = draft.add_metadata(first, metadata::STRING, Vec::new());
        named.for_each(|resource| draft.set_operand(resource.node, RESOURCE_NAME, empty.slot()));
    }
    if let Some(annotations) = module.find_named(TYPE_ANNOTATIONS) {
        draft.retain_named(annotations, |_, _| false);
    }
}

fn contains(text: &[u8], part: &[u8]) -> bool {
    String::from_utf8_lossy(text).contains(&*String::from_utf8_lossy(part))
}

#[cfg(test)]
mod tests {
    use super::built_in_part;

    #[test]
    fn only_hlsl_s_own_words_stay() {
        let cases = [
            ("class.RWTexture2D<vector<float, 4> >", "class.RWTexture2D<vector<float, 4> >"),
            ("class.Texture2D<float>::mips_type", "class.Texture2D<float>::mips_type"),
            ("hostlayout.class.StructuredBuffer<Secret>", "hostlayout.class.StructuredBuffer<>"),
            ("class.StructuredBuffer<>", "class.StructuredBuffer<>"),
            ("struct.SamplerState", "struct.SamplerState"),
            ("struct.TextureSecret", ""),
            ("struct.Pair<float>", ""),
            ("Lens", ""),
        ];
        for (name, kept) in cases {
            assert_eq!(String::from_utf8(built_in_part(name.as_bytes())).unwrap(), kept);
        }
    }
}

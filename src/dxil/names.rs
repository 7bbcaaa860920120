//! Which of a DXIL module's names are HLSL's own, and the user's that its metadata holds.

use foldhash::HashSet;

use super::metadata::{Dxil, RESOURCE_NAME, TYPE_ANNOTATIONS, Tagged};
use crate::live::Liveness;
use crate::module::codes::metadata;
use crate::module::{Draft, Item, MetadataId, Module, TypeId, ValueId};

/// What DXC puts before the name of a struct that it has laid out again, today and before 2020.
const LAYOUT_PREFIXES: [&str; 2] = ["hostlayout.", "dx.alignment.legacy."];

// From DXC's `DxilMetadataHelper.h`.
const STRUCT_ANNOTATIONS_TAG: u64 = 0;
const FIELD_NAME_TAG: u64 = 6;

/// The names that DXC recognises HLSL's own types by, after `class.` or `struct.` and one of the variants.
const BUILT_IN_TEMPLATES: &[&str] = &[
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
    "PointStream",
    "LineStream",
    "TriangleStream",
    "DispatchNodeInputRecord",
    "GroupNodeInputRecords",
    "ThreadNodeInputRecord",
    "EmptyNodeInput",
    "NodeOutput",
    "NodeOutputArray",
    "EmptyNodeOutput",
    "EmptyNodeOutputArray",
    "GroupNodeOutputRecords",
    "ThreadNodeOutputRecords",
    "dx::HitObject",
    ".Resource",
    ".Sampler",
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

impl Dxil {
    pub fn patch_constant_functions(&self, module: &Module) -> HashSet<ValueId> {
        self.entries.iter().filter_map(|entry| entry.patch_constant_function(module)).collect()
    }

    /// What the surviving resources are in HLSL.
    pub fn resource_types(&self, module: &Module, liveness: &Liveness) -> Vec<TypeId> {
        let resources =
            self.resources.iter().filter(|resource| resource.symbol.is_none_or(|symbol| liveness.reaches(symbol)));
        let type_of =
            |symbol: ValueId| module.constant_type(symbol).unwrap_or_else(|| module.global(symbol).value_type);
        resources.filter_map(|resource| resource.typed_symbol(module)).map(type_of).collect()
    }
}

/// Whether a struct is one of DXIL's own, such as `dx.types.Handle`.
pub(crate) fn is_dxil_type(name: &[u8]) -> bool {
    name.starts_with(b"dx.") && !LAYOUT_PREFIXES.iter().any(|prefix| name.starts_with(prefix.as_bytes()))
}

/// As much of a type's name as is HLSL's own: all of `Texture2D<float>`, the start of `Buffer<Secret>`, none of `Secret`.
pub(crate) fn built_in_part(name: &[u8]) -> Option<Vec<u8>> {
    let name = String::from_utf8_lossy(name);
    let (head, arguments) = name.split_once('<').unwrap_or((&name, ""));
    let without_layout = LAYOUT_PREFIXES.iter().fold(head, |rest, prefix| rest.trim_start_matches(prefix));
    let template = without_layout.trim_start_matches("class.").trim_start_matches("struct.");
    if without_layout.starts_with("class.matrix.") {
        return Some(name.as_bytes().to_vec());
    }
    let mut words = arguments.split(|character: char| !character.is_alphanumeric() && character != '_');
    let is_plain = words.all(|word| word.bytes().all(|byte| byte.is_ascii_digit()) || BUILT_IN_WORDS.contains(&word));
    let is_built_in =
        |variant: &&str| template.strip_prefix(variant).is_some_and(|base| BUILT_IN_TEMPLATES.contains(&base));
    BUILT_IN_VARIANTS.iter().any(is_built_in).then(|| match is_plain {
        true => name.as_bytes().to_vec(),
        false => format!("{head}<>").into_bytes(),
    })
}

/// Does at least what dxc does when it moves reflection out of a program: `DxilModule::StripReflection`.
pub(crate) fn strip(dxil: &Dxil, draft: &mut Draft) {
    let annotations = draft.module.find_named(TYPE_ANNOTATIONS);
    if dxil.is_library {
        // The linker lays structs out by their annotations.
        annotations.into_iter().for_each(|annotations| strip_field_names(annotations, draft));
        return;
    }
    strip_resource_names(dxil, draft);
    if let Some(annotations) = annotations {
        // Validators before 1.5 want each function's.
        draft
            .retain_named(annotations, |draft, list| dxil.validator < (1, 5) && !annotates_structs(draft.module, list));
    }
}

fn strip_resource_names(dxil: &Dxil, draft: &mut Draft) {
    let module = draft.module;
    let named = dxil.resources.iter().filter(|resource| !resource.name(module).is_empty());
    // Only LLVM 3.7 has a record for one string.
    if let Some(first) = named.clone().map(|resource| resource.node).min().filter(|_| module.is_llvm_3_7()) {
        let empty = draft.add_metadata(first, metadata::STRING, Vec::new());
        named.for_each(|resource| draft.set_operand(resource.node, RESOURCE_NAME, empty.slot()));
    }
}

fn annotates_structs(module: &Module, list: MetadataId) -> bool {
    module.tuple(list).first().and_then(|&tag| module.metadata_integer(tag?)) == Some(STRUCT_ANNOTATIONS_TAG)
}

/// A field's annotation is tags and values in turn. Those of bit fields are nested within it.
fn strip_field_names(annotations: Item, draft: &mut Draft) {
    let module = draft.module;
    let mut pending = module.rows(annotations);
    pending.retain(|&list| annotates_structs(module, list));
    let mut seen = HashSet::default();
    while let Some(node) = pending.pop() {
        pending.extend(module.tuple(node).into_iter().flatten().filter(|&inner| seen.insert(inner)));
        let field = Tagged::read(module, Some(node));
        let is_named = field.get(FIELD_NAME_TAG).is_some_and(|name| module.string(name).is_some());
        let mut operands = draft.operands(node);
        if let Some(position) =
            field.position(FIELD_NAME_TAG).filter(|&position| is_named && position + 2 <= operands.len())
        {
            operands.drain(position..position + 2);
            draft.replace(node, operands);
        }
    }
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
            ("dx.alignment.legacy.struct.Secret", ""),
        ];
        for (name, kept) in cases {
            assert_eq!(String::from_utf8(built_in_part(name.as_bytes()).unwrap_or_default()).unwrap(), kept);
        }
    }
}

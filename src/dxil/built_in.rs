//! Which names of types are HLSL's and DXIL's own. DXC tells its types by them, in `DxilUtil.cpp`.

/// What DXC puts before the name of a struct that it has laid out again, today and before 2020.
const LAYOUT_PREFIXES: [&str; 2] = ["hostlayout.", "dx.alignment.legacy."];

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

//! Shader flags, and the feature bits that SFI0 and RDAT number differently.
//!
//! The validator wants exactly the flags that the module's functions and resources call for, no fewer and no more.

use super::metadata::{Dxil, RESOURCE_KIND, RESOURCE_RANGE_SIZE, Resource, SRV, UAV, UAV_IS_ORDERED};
use crate::error::Result;
use crate::live::Graph;
use crate::module::{Module, Role, ValueId};

pub(super) const DOUBLES: u64 = 1 << 2;
const RAW_BUFFERS: u64 = 1 << 4;
pub(super) const LOW_PRECISION: u64 = 1 << 5;
pub(super) const DOUBLE_EXTENSIONS: u64 = 1 << 6;
pub(super) const MSAD: u64 = 1 << 7;
pub(super) const ARRAY_INDEX: u64 = 1 << 9;
pub(super) const INNER_COVERAGE: u64 = 1 << 10;
pub(super) const STENCIL_REF: u64 = 1 << 11;
pub(super) const TILED_RESOURCES: u64 = 1 << 12;
pub(super) const TYPED_UAV_LOADS: u64 = 1 << 13;
const LEVEL_9_FILTERING: u64 = 1 << 14;
const MANY_UAVS: u64 = 1 << 15;
const UAVS_AT_EVERY_STAGE: u64 = 1 << 16;
const RAW_BUFFERS_IN_SM4: u64 = 1 << 17;
const ROVS: u64 = 1 << 18;
pub(super) const WAVE_OPS: u64 = 1 << 19;
pub(super) const INT64: u64 = 1 << 20;
pub(super) const VIEW_ID: u64 = 1 << 21;
pub(super) const BARYCENTRICS: u64 = 1 << 22;
const NATIVE_LOW_PRECISION: u64 = 1 << 23;
pub(super) const SHADING_RATE: u64 = 1 << 24;
pub(super) const RAYTRACING_1_1: u64 = 1 << 25;
pub(super) const SAMPLER_FEEDBACK: u64 = 1 << 26;
pub(super) const TYPED_ATOMIC64: u64 = 1 << 27;
pub(super) const SHARED_ATOMIC64: u64 = 1 << 28;
pub(super) const MESH_DERIVATIVES: u64 = 1 << 29;
pub(super) const RESOURCE_HEAP: u64 = 1 << 30;
pub(super) const SAMPLER_HEAP: u64 = 1 << 31;
pub(super) const HEAP_ATOMIC64: u64 = 1 << 32;
pub(super) const NO_ALIASING: u64 = 1 << 33;
pub(super) const ADVANCED_TEXTURE_OPS: u64 = 1 << 34;
pub(super) const WRITABLE_MSAA: u64 = 1 << 35;
pub(super) const SAMPLE_CMP_GRADIENT: u64 = 1 << 37;
pub(super) const COMMAND_INFO: u64 = 1 << 38;
/// Flags from after shader model 6.9.
pub(super) const UNKNOWN: u64 = u64::MAX << 41;

/// The flags that a function causes, each with its feature bit and its name. Low precision has two feature bits.
pub(super) const FROM_CODE: [(u64, u32, &str); 26] = [
    (DOUBLES, 0, "doubles"),
    (LOW_PRECISION, MIN_PRECISION_FEATURE, "16-bit types"),
    (DOUBLE_EXTENSIONS, 5, "double extensions"),
    (MSAD, 6, "msad"),
    (ARRAY_INDEX, 13, "viewport or render target array index"),
    (INNER_COVERAGE, 10, "inner coverage"),
    (STENCIL_REF, 9, "stencil reference"),
    (TILED_RESOURCES, 8, "tiled resources"),
    (TYPED_UAV_LOADS, 11, "typed UAV loads"),
    (WAVE_OPS, 14, "wave operations"),
    (INT64, 15, "64-bit integers"),
    (VIEW_ID, 16, "view ID"),
    (BARYCENTRICS, 17, "barycentrics"),
    (SHADING_RATE, 19, "shading rate"),
    (RAYTRACING_1_1, 20, "ray tracing 1.1"),
    (SAMPLER_FEEDBACK, 21, "sampler feedback"),
    (TYPED_ATOMIC64, 22, "64-bit atomics on typed resources"),
    (SHARED_ATOMIC64, 23, "64-bit atomics on groupshared memory"),
    (MESH_DERIVATIVES, 24, "derivatives in mesh shaders"),
    (RESOURCE_HEAP, 25, "resource heap indexing"),
    (SAMPLER_HEAP, 26, "sampler heap indexing"),
    (HEAP_ATOMIC64, 28, "64-bit atomics on heap resources"),
    (ADVANCED_TEXTURE_OPS, 29, "advanced texture operations"),
    (WRITABLE_MSAA, 30, "writable MSAA textures"),
    (SAMPLE_CMP_GRADIENT, 31, "SampleCmp with gradient or bias"),
    (COMMAND_INFO, 32, "extended command info"),
];
const MIN_PRECISION_FEATURE: u32 = 4;
const NATIVE_16_BIT_FEATURE: u32 = 18;

/// The feature bits of the other flags.
const OTHER_FEATURES: [(u64, u32); 5] =
    [(RAW_BUFFERS_IN_SM4, 1), (UAVS_AT_EVERY_STAGE, 2), (MANY_UAVS, 3), (LEVEL_9_FILTERING, 7), (ROVS, 12)];

/// What SFI0 holds for these flags.
pub(super) fn features(flags: u64) -> u64 {
    let pairs = FROM_CODE.iter().map(|&(flag, feature, _)| (flag, feature)).chain(OTHER_FEATURES);
    let feature_of = |(flag, feature): (u64, u32)| match flag {
        LOW_PRECISION if flags & NATIVE_LOW_PRECISION != 0 => 1 << NATIVE_16_BIT_FEATURE,
        _ => 1 << feature,
    };
    pairs.filter(|&(flag, _)| flags & flag != 0).map(feature_of).sum()
}

/// The flags that no function with any of these features causes.
pub(super) fn not_from_features(features: u64) -> u64 {
    let features = features | (features >> NATIVE_16_BIT_FEATURE & 1) << MIN_PRECISION_FEATURE;
    FROM_CODE.iter().filter(|&&(_, feature, _)| features >> feature & 1 == 0).map(|&(flag, ..)| flag).sum()
}

/// The flags that only resources cause, and that none of these does.
pub(super) fn not_from_resources(module: &Module, dxil: &Dxil, resources: &[&Resource]) -> u64 {
    const RAW_BUFFER: u64 = 11;
    const STRUCTURED_BUFFER: u64 = 12;
    const FEW_UAVS: u64 = 8;

    let uavs = || resources.iter().filter(|resource| resource.class == UAV);
    let slots = |uav: &&Resource| match dxil.validator < (1, 6) {
        true => 1,
        false => u64::from(uav.integer(module, RESOURCE_RANGE_SIZE) as u32),
    };
    let is_raw = |resource: &&Resource| {
        matches!(resource.class, SRV | UAV)
            && matches!(resource.integer(module, RESOURCE_KIND), RAW_BUFFER | STRUCTURED_BUFFER)
    };
    let causes = [
        (RAW_BUFFERS, resources.iter().any(is_raw)),
        (MANY_UAVS, uavs().map(slots).sum::<u64>() > FEW_UAVS),
        (UAVS_AT_EVERY_STAGE, uavs().next().is_some()),
        (ROVS, uavs().any(|uav| uav.integer(module, UAV_IS_ORDERED) != 0)),
    ];
    causes.iter().filter(|(_, is_caused)| !is_caused).map(|(flag, _)| flag).sum()
}

pub(super) fn is_multisampled_uav(module: &Module, resource: &Resource) -> bool {
    const TEXTURE_2D_MS: u64 = 3;
    const TEXTURE_2D_MS_ARRAY: u64 = 8;
    resource.class == UAV && matches!(resource.integer(module, RESOURCE_KIND), TEXTURE_2D_MS | TEXTURE_2D_MS_ARRAY)
}

/// The DXIL operations that a loaded body calls, each with its name after `dx.op.`.
pub(super) fn operations<'g>(graph: &'g Graph, function: ValueId) -> impl Iterator<Item = (ValueId, &'g [u8])> {
    let calls = graph.bodies.references(function).iter().filter(|reference| reference.role == Role::Call);
    let callees = calls.filter_map(|reference| graph.as_global(reference.item()));
    callees.filter_map(|callee| Some((callee, graph.module.name(callee).strip_prefix(b"dx.op.")?)))
}

/// Whether any of `functions` makes a UAV's handle, which from shader model 6.7 is what causes [`NO_ALIASING`].
pub(super) fn uses_uav(graph: &Graph, functions: &[ValueId]) -> Result<bool> {
    /// In the first word of a handle's properties.
    const IS_UAV: u64 = 1 << 12;
    // Descriptor-heap UAVs have no record, but every handle is annotated before use.
    for &function in functions {
        let annotate = operations(graph, function).find(|(_, name)| *name == b"annotateHandle");
        let Some((annotate, _)) = annotate else { continue };
        let Some(properties) = graph.module.type_parts(graph.module.global(annotate).value_type).last() else {
            continue;
        };
        if graph.module.first_fields(function, properties)?.iter().any(|word| word & IS_UAV != 0) {
            return Ok(true);
        }
    }
    Ok(false)
}

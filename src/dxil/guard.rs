//! Finds the dead definitions that may be the only reason for a declared flag, in a module that has no RDAT to say.
//!
//! Working flags out exactly would take the type of every value. Two estimates do instead: the flags that a function
//! *may* cause, and those that it *must*. A dead function stays if it may cause one that no live function must.

use super::flags::*;
use super::metadata::{Dxil, UAV};
use crate::error::Result;
use crate::live::{Graph, Liveness, Reason, Root};
use crate::module::codes::types;
use crate::module::{Module, Space, TypeId, ValueId};
use crate::text;

/// By the start of an operation's name: the flags that a call must cause, and the others that it may.
const OPERATIONS: [(&str, u64, u64); 23] = [
    ("wave", WAVE_OPS, 0),
    ("quad", WAVE_OPS, 0),
    ("getGroupWave", 0, WAVE_OPS),
    ("checkAccessFullyMapped", TILED_RESOURCES, 0),
    ("innerCoverage", INNER_COVERAGE, 0),
    ("viewID", VIEW_ID, 0),
    ("attributeAtVertex", BARYCENTRICS, 0),
    ("allocateRayQuery", RAYTRACING_1_1, 0),
    ("geometryIndex", RAYTRACING_1_1, 0),
    ("writeSamplerFeedback", SAMPLER_FEEDBACK, 0),
    ("startVertexLocation", COMMAND_INFO, 0),
    ("startInstanceLocation", COMMAND_INFO, 0),
    ("textureStoreSample", ADVANCED_TEXTURE_OPS | WRITABLE_MSAA, 0),
    ("textureGatherRaw", ADVANCED_TEXTURE_OPS, 0),
    ("sampleCmpLevel.", ADVANCED_TEXTURE_OPS, 0),
    ("sample", 0, TILED_RESOURCES | ADVANCED_TEXTURE_OPS | SAMPLE_CMP_GRADIENT | MESH_DERIVATIVES),
    ("calculateLOD", 0, MESH_DERIVATIVES),
    ("unary.", 0, MESH_DERIVATIVES),
    ("tertiary", 0, MSAD),
    ("textureLoad", 0, TYPED_UAV_LOADS | ADVANCED_TEXTURE_OPS),
    ("bufferLoad", 0, TYPED_UAV_LOADS),
    ("createHandleFromHeap", 0, RESOURCE_HEAP | SAMPLER_HEAP),
    ("annotateHandle", 0, WRITABLE_MSAA),
];

/// What an entry's signatures and kind may cause.
const FROM_ENTRY: u64 = ARRAY_INDEX | INNER_COVERAGE | STENCIL_REF | BARYCENTRICS | SHADING_RATE | MESH_DERIVATIVES;

/// The definitions to keep, each with a warning that says why.
pub(super) fn flag_sources(dxil: &Dxil, graph: &mut Graph, liveness: &Liveness) -> Result<Vec<(Root, String)>> {
    let module = graph.module;
    let (live, dead): (Vec<_>, Vec<_>) =
        module.select(|_, global| global.body.is_some()).into_iter().partition(|&id| liveness.reaches(id));
    // clang declares the flags of a shader's entry alone. A library's aliasing flag is derived again later.
    let mut in_question =
        dxil.flags & (not_from_features(0) | UNKNOWN | if dxil.derives_flags() { 0 } else { NO_ALIASING });
    if dead.is_empty() || in_question == 0 || dxil.is_from_clang && !dxil.is_library {
        return Ok(Vec::new());
    }
    for &function in &live {
        in_question &= !must_cause(graph, function)?;
    }
    let uav_is_enough = dxil.validator < (1, 8) && dxil.resources.iter().any(|resource| resource.class == UAV);
    if in_question & NO_ALIASING != 0 && (uav_is_enough || uses_uav(graph, &live)?) {
        in_question &= !NO_ALIASING;
    }
    if in_question == 0 {
        return Ok(Vec::new());
    }

    graph.bodies.load(&dead)?;
    let by_type = flags_by_type(module);
    let mut entries = dxil.entry_functions();
    entries.sort_unstable();
    let mut kept = Vec::new();
    for function in dead {
        let as_entry = if entries.binary_search(&function).is_ok() { FROM_ENTRY } else { 0 };
        let aliasing = if uses_uav(graph, &[function])? { NO_ALIASING } else { 0 };
        let causes = in_question & (may_cause(graph, function, &by_type) | as_entry | aliasing | UNKNOWN);
        if causes != 0 {
            let flag = FROM_CODE.iter().find(|&&(flag, ..)| causes & flag != 0);
            let flag = flag.map_or_else(|| format!("bit {}", causes.trailing_zeros()), |(.., name)| name.to_string());
            let name = text::printable(module.name(function));
            let warning =
                format!("kept {name}: it is dead, but may be the only reason for a declared shader flag ({flag})");
            kept.push(((function.into(), Reason::ShaderFlag), warning));
        }
    }
    Ok(kept)
}

/// The flags that the operations in a body must cause, and those that they may.
pub(super) fn operation_flags(graph: &Graph, function: ValueId) -> (u64, u64) {
    let known = operations(graph, function)
        .flat_map(|(_, name)| OPERATIONS.iter().filter(|(start, ..)| name.starts_with(start.as_bytes())));
    known.fold((0, 0), |(must, may), &(_, certain, possible)| (must | certain, may | certain | possible))
}

fn must_cause(graph: &Graph, function: ValueId) -> Result<u64> {
    let module = graph.module;
    let mut types = module.stated_result_types(function)?;
    types.extend(
        operations(graph, function).flat_map(|(callee, _)| module.type_parts(module.global(callee).value_type)),
    );
    types.sort_unstable();
    types.dedup();
    Ok(types.into_iter().fold(operation_flags(graph, function).0, |flags, id| flags | scalar_flags(module, id).0))
}

fn may_cause(graph: &Graph, function: ValueId, by_type: &[u64]) -> u64 {
    let module = graph.module;
    let type_of = |value: ValueId| module.constant_type(value).unwrap_or_else(|| module.global(value).value_type);
    let mentioned = graph.bodies.references(function).iter().filter_map(|reference| match reference.space {
        Space::Type => Some(TypeId(reference.index)),
        Space::Value => Some(type_of(ValueId(reference.index))),
        _ => None,
    });
    mentioned
        .chain([type_of(function)])
        .fold(operation_flags(graph, function).1, |flags, id| flags | by_type[id.index()])
}

/// What a value of each type, or of any type within it, may cause.
fn flags_by_type(module: &Module) -> Vec<u64> {
    const FROM_ANY_TYPE: u64 = FROM_DOUBLE | FROM_INT64 | LOW_PRECISION;
    let mut flags: Vec<u64> = Vec::new();
    for id in (0..module.count(Space::Type) as u32).map(TypeId) {
        let parts = module.type_parts(id).map(|part| flags.get(part.index()).copied().unwrap_or(FROM_ANY_TYPE));
        let all = parts.fold(scalar_flags(module, id).1, |all, part| all | part);
        flags.push(all);
    }
    flags
}

const FROM_DOUBLE: u64 = DOUBLES | DOUBLE_EXTENSIONS;
const FROM_INT64: u64 = INT64 | TYPED_ATOMIC64 | SHARED_ATOMIC64 | HEAP_ATOMIC64;

/// The flags that an instruction on a scalar type must cause, and those that it may.
fn scalar_flags(module: &Module, id: TypeId) -> (u64, u64) {
    let width = || module.record(id).map_or(0, |integer| integer.operand(0));
    match module.code(id) {
        Some(types::DOUBLE) => (DOUBLES, FROM_DOUBLE),
        Some(types::HALF) => (LOW_PRECISION, LOW_PRECISION),
        Some(types::INTEGER) if width() == 16 => (LOW_PRECISION, LOW_PRECISION),
        Some(types::INTEGER) if width() == 64 => (INT64, FROM_INT64),
        _ => (0, 0),
    }
}

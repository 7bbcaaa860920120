//! What the DXIL operations in a function say about the flags that it causes.

use super::flags::ShaderFlags as Flags;
use super::resource::Resource;
use super::{Dxil, Version};
use crate::base::error::Result;
use crate::module::Module;
use crate::schema::{Role, ValueId};

/// Working flags out exactly would take the type of every value, so they are bounded from both sides.
#[derive(Clone, Copy, Default)]
pub(super) struct Estimate {
    pub certain: Flags,
    /// With the certain ones.
    pub possible: Flags,
}

pub(super) const fn must(flags: &[Flags]) -> Estimate {
    Estimate { certain: may(flags).possible, ..may(flags) }
}

pub(super) const fn may(mut flags: &[Flags]) -> Estimate {
    let mut possible = Flags::empty();
    while let [first, rest @ ..] = flags {
        (possible, flags) = (possible.union(*first), rest);
    }
    Estimate { certain: Flags::empty(), possible }
}

impl Estimate {
    pub fn and(self, other: Self) -> Self {
        Self { certain: self.certain | other.certain, possible: self.possible | other.possible }
    }
}

/// By the start of an operation's name.
const OPERATIONS: [(&str, Estimate); 23] = [
    ("wave", must(&[Flags::WAVE_OPS])),
    ("quad", must(&[Flags::WAVE_OPS])),
    ("getGroupWave", may(&[Flags::WAVE_OPS])),
    ("checkAccessFullyMapped", must(&[Flags::TILED_RESOURCES])),
    ("innerCoverage", must(&[Flags::INNER_COVERAGE])),
    ("viewID", must(&[Flags::VIEW_ID])),
    ("attributeAtVertex", must(&[Flags::BARYCENTRICS])),
    ("allocateRayQuery", must(&[Flags::RAYTRACING_1_1])),
    ("geometryIndex", must(&[Flags::RAYTRACING_1_1])),
    ("writeSamplerFeedback", must(&[Flags::SAMPLER_FEEDBACK])),
    ("startVertexLocation", must(&[Flags::COMMAND_INFO])),
    ("startInstanceLocation", must(&[Flags::COMMAND_INFO])),
    ("textureStoreSample", must(&[Flags::ADVANCED_TEXTURE_OPS, Flags::WRITABLE_MSAA])),
    ("textureGatherRaw", must(&[Flags::ADVANCED_TEXTURE_OPS])),
    ("sampleCmpLevel.", must(&[Flags::ADVANCED_TEXTURE_OPS])),
    (
        "sample",
        may(&[
            Flags::TILED_RESOURCES,
            Flags::ADVANCED_TEXTURE_OPS,
            Flags::SAMPLE_CMP_GRADIENT,
            Flags::MESH_DERIVATIVES,
        ]),
    ),
    ("calculateLOD", may(&[Flags::MESH_DERIVATIVES])),
    ("unary.", may(&[Flags::MESH_DERIVATIVES])),
    ("tertiary", may(&[Flags::MSAD])),
    ("textureLoad", may(&[Flags::TYPED_UAV_LOADS, Flags::ADVANCED_TEXTURE_OPS])),
    ("bufferLoad", may(&[Flags::TYPED_UAV_LOADS])),
    ("createHandleFromHeap", may(&[Flags::RESOURCE_HEAP, Flags::SAMPLER_HEAP])),
    ("annotateHandle", may(&[Flags::WRITABLE_MSAA])),
];

/// The operations that a function calls, each with its name after `dx.op.`.
pub(super) fn called_by<'m>(module: &'m Module, function: ValueId) -> impl Iterator<Item = (ValueId, &'m [u8])> {
    let mut calls = module.uses(function).references.to_vec();
    calls.retain(|reference| reference.role == Role::Call);
    let callees = calls.into_iter().filter_map(|reference| module.as_global(reference.item()));
    callees.filter_map(|callee| Some((callee, module.name(callee).strip_prefix(b"dx.op.")?)))
}

pub(super) fn flags_of(module: &Module, function: ValueId) -> Estimate {
    let mut all = Estimate::default();
    for (_, name) in called_by(module, function) {
        for &(_, estimate) in OPERATIONS.iter().filter(|(start, _)| name.starts_with(start.as_bytes())) {
            all = all.and(estimate);
        }
    }
    all
}

/// Whether these functions, beside these resources, cause [`Flags::NO_ALIASING`].
pub(super) fn forbids_aliasing<'r>(
    dxil: &Dxil,
    module: &Module,
    functions: &[ValueId],
    mut resources: impl Iterator<Item = &'r Resource>,
) -> Result<bool> {
    // Before validator 1.8, any function does if a UAV is declared.
    if dxil.validator < Version::new(1, 8) && resources.any(Resource::is_uav) {
        return Ok(!functions.is_empty());
    }
    for &function in functions {
        if makes_uav_handle(module, function)? {
            return Ok(true);
        }
    }
    Ok(false)
}

/// A UAV from the descriptor heap has no record, but every handle is annotated before it is used.
pub(super) fn makes_uav_handle(module: &Module, function: ValueId) -> Result<bool> {
    /// In the first word of DXC's `DxilResourceProperties`.
    const IS_UAV: u64 = 1 << 12;
    let Some((annotate, _)) = called_by(module, function).find(|(_, name)| *name == b"annotateHandle") else {
        return Ok(false);
    };
    let Some(properties) = module.type_parts(module.global(annotate).value_type)?.pop() else { return Ok(false) };
    Ok(module.first_fields(function, properties)?.iter().any(|word| word & IS_UAV != 0))
}

//! Shader flags, and the feature bits that SFI0 and RDAT number differently. See DXC's `DxilShaderFlags.cpp`.
//!
//! The validator wants exactly the flags that the module's functions and resources call for, no fewer and no more.

use super::resource::Resource;
use super::version::Version;
use crate::module::Module;

bitflags::bitflags! {
    #[derive(Clone, Copy, Default, PartialEq, Eq)]
    pub(crate) struct ShaderFlags: u64 {
        const DOUBLES = 1 << 2;
        const RAW_BUFFERS = 1 << 4;
        const LOW_PRECISION = 1 << 5;
        const DOUBLE_EXTENSIONS = 1 << 6;
        const MSAD = 1 << 7;
        const ARRAY_INDEX = 1 << 9;
        const INNER_COVERAGE = 1 << 10;
        const STENCIL_REF = 1 << 11;
        const TILED_RESOURCES = 1 << 12;
        const TYPED_UAV_LOADS = 1 << 13;
        const LEVEL_9_FILTERING = 1 << 14;
        const MANY_UAVS = 1 << 15;
        const UAVS_AT_EVERY_STAGE = 1 << 16;
        const RAW_BUFFERS_IN_SM4 = 1 << 17;
        const ROVS = 1 << 18;
        const WAVE_OPS = 1 << 19;
        const INT64 = 1 << 20;
        const VIEW_ID = 1 << 21;
        const BARYCENTRICS = 1 << 22;
        const NATIVE_LOW_PRECISION = 1 << 23;
        const SHADING_RATE = 1 << 24;
        const RAYTRACING_1_1 = 1 << 25;
        const SAMPLER_FEEDBACK = 1 << 26;
        const TYPED_ATOMIC64 = 1 << 27;
        const SHARED_ATOMIC64 = 1 << 28;
        const MESH_DERIVATIVES = 1 << 29;
        const RESOURCE_HEAP = 1 << 30;
        const SAMPLER_HEAP = 1 << 31;
        const HEAP_ATOMIC64 = 1 << 32;
        const NO_ALIASING = 1 << 33;
        const ADVANCED_TEXTURE_OPS = 1 << 34;
        const WRITABLE_MSAA = 1 << 35;
        const SAMPLE_CMP_GRADIENT = 1 << 37;
        const COMMAND_INFO = 1 << 38;
        /// Those from after shader model 6.9.
        const UNKNOWN = u64::MAX << 41;
        const _ = !0;
    }
}

/// What SFI0 holds, and RDAT for each function.
#[derive(Clone, Copy, Default)]
pub(crate) struct Features(pub u64);

impl Features {
    fn has(self, bit: u32) -> bool {
        self.0 >> bit & 1 == 1
    }
}

/// A flag that a function causes, its feature bit and its name.
struct FromCode(ShaderFlags, u32, &'static str);

const FROM_CODE: [FromCode; 26] = [
    FromCode(ShaderFlags::DOUBLES, 0, "doubles"),
    FromCode(ShaderFlags::LOW_PRECISION, MIN_PRECISION_FEATURE, "16-bit types"),
    FromCode(ShaderFlags::DOUBLE_EXTENSIONS, 5, "double extensions"),
    FromCode(ShaderFlags::MSAD, 6, "msad"),
    FromCode(ShaderFlags::ARRAY_INDEX, 13, "viewport or render target array index"),
    FromCode(ShaderFlags::INNER_COVERAGE, 10, "inner coverage"),
    FromCode(ShaderFlags::STENCIL_REF, 9, "stencil reference"),
    FromCode(ShaderFlags::TILED_RESOURCES, 8, "tiled resources"),
    FromCode(ShaderFlags::TYPED_UAV_LOADS, 11, "typed UAV loads"),
    FromCode(ShaderFlags::WAVE_OPS, 14, "wave operations"),
    FromCode(ShaderFlags::INT64, 15, "64-bit integers"),
    FromCode(ShaderFlags::VIEW_ID, 16, "view ID"),
    FromCode(ShaderFlags::BARYCENTRICS, 17, "barycentrics"),
    FromCode(ShaderFlags::SHADING_RATE, 19, "shading rate"),
    FromCode(ShaderFlags::RAYTRACING_1_1, 20, "ray tracing 1.1"),
    FromCode(ShaderFlags::SAMPLER_FEEDBACK, 21, "sampler feedback"),
    FromCode(ShaderFlags::TYPED_ATOMIC64, 22, "64-bit atomics on typed resources"),
    FromCode(ShaderFlags::SHARED_ATOMIC64, 23, "64-bit atomics on groupshared memory"),
    FromCode(ShaderFlags::MESH_DERIVATIVES, 24, "derivatives in mesh shaders"),
    FromCode(ShaderFlags::RESOURCE_HEAP, 25, "resource heap indexing"),
    FromCode(ShaderFlags::SAMPLER_HEAP, 26, "sampler heap indexing"),
    FromCode(ShaderFlags::HEAP_ATOMIC64, 28, "64-bit atomics on heap resources"),
    FromCode(ShaderFlags::ADVANCED_TEXTURE_OPS, 29, "advanced texture operations"),
    FromCode(ShaderFlags::WRITABLE_MSAA, 30, "writable MSAA textures"),
    FromCode(ShaderFlags::SAMPLE_CMP_GRADIENT, 31, "SampleCmp with gradient or bias"),
    FromCode(ShaderFlags::COMMAND_INFO, 32, "extended command info"),
];
// Low precision has one or the other.
const MIN_PRECISION_FEATURE: u32 = 4;
const NATIVE_16_BIT_FEATURE: u32 = 18;

/// The feature bits of the other flags.
const OTHER_FEATURES: [(ShaderFlags, u32); 5] = [
    (ShaderFlags::RAW_BUFFERS_IN_SM4, 1),
    (ShaderFlags::UAVS_AT_EVERY_STAGE, 2),
    (ShaderFlags::MANY_UAVS, 3),
    (ShaderFlags::LEVEL_9_FILTERING, 7),
    (ShaderFlags::ROVS, 12),
];

impl ShaderFlags {
    pub(super) fn features(self) -> Features {
        let mut features = 0;
        let from_code = FROM_CODE.iter().map(|&FromCode(flag, feature, _)| (flag, feature));
        for (flag, feature) in from_code.chain(OTHER_FEATURES).filter(|&(flag, _)| self.contains(flag)) {
            let is_native = flag == Self::LOW_PRECISION && self.contains(Self::NATIVE_LOW_PRECISION);
            features |= 1 << if is_native { NATIVE_16_BIT_FEATURE } else { feature };
        }
        Features(features)
    }

    /// Of one of them, for people.
    pub(super) fn a_name(self) -> String {
        match FROM_CODE.iter().find(|&&FromCode(flag, ..)| self.contains(flag)) {
            Some(FromCode(.., name)) => name.to_string(),
            None => format!("bit {}", self.bits().trailing_zeros()),
        }
    }

    /// The flags that only code causes, and that no function with these features does.
    pub(super) fn not_from_features(features: Features) -> Self {
        let has = |feature: u32| {
            features.has(feature) || feature == MIN_PRECISION_FEATURE && features.has(NATIVE_16_BIT_FEATURE)
        };
        FROM_CODE.iter().filter(|&&FromCode(_, feature, _)| !has(feature)).map(|&FromCode(flag, ..)| flag).collect()
    }

    /// The flags that only resources cause, and that none of these does.
    pub(super) fn not_from_resources(module: &Module, validator: Version, resources: &[&Resource]) -> Self {
        const FEW_UAVS: u64 = 8;
        let counts_arrays = validator >= Version::new(1, 6);
        let slots = |uav: &&Resource| if counts_arrays { uav.range_size(module).into() } else { 1 };
        let uavs = || resources.iter().filter(|resource| resource.is_uav());

        let mut uncaused = Self::empty();
        uncaused.set(Self::RAW_BUFFERS, !resources.iter().any(|resource| resource.is_raw_or_structured(module)));
        uncaused.set(Self::MANY_UAVS, uavs().map(slots).sum::<u64>() <= FEW_UAVS);
        uncaused.set(Self::UAVS_AT_EVERY_STAGE, uavs().next().is_none());
        uncaused.set(Self::ROVS, !uavs().any(|uav| uav.is_ordered_uav(module)));
        uncaused
    }
}

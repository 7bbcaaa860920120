//! The numbers that both a container's parts and a module's metadata use, from DXC's `DxilConstants.h`.

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct ShaderKind(pub u32);

impl ShaderKind {
    pub const PIXEL: Self = Self(0);
    pub const VERTEX: Self = Self(1);
    pub const GEOMETRY: Self = Self(2);
    pub const HULL: Self = Self(3);
    pub const DOMAIN: Self = Self(4);
    pub const COMPUTE: Self = Self(5);
    /// Also that of a function that is no shader.
    pub const LIBRARY: Self = Self(6);
    pub const MESH: Self = Self(13);
    pub const AMPLIFICATION: Self = Self(14);
    pub const NODE: Self = Self(15);
}

/// Also the position of the class's list among a module's resources.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct ResourceClass(pub u32);

impl ResourceClass {
    pub const SRV: Self = Self(0);
    pub const UAV: Self = Self(1);
    pub const CONSTANT_BUFFER: Self = Self(2);
    pub const SAMPLER: Self = Self(3);

    pub const ALL: [Self; 4] = [Self::SRV, Self::UAV, Self::CONSTANT_BUFFER, Self::SAMPLER];
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct ResourceId {
    pub class: ResourceClass,
    /// Its position in the list of its class.
    pub index: u32,
}

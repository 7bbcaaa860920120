//! A row of `dx.entryPoints`. The positions and tags are those of DXC's `DxilMetadataHelper.h`.

use super::tagged::Tagged;
use crate::base::error::Result;
use crate::module::Module;
use crate::schema::{MetadataId, ValueId};

pub(super) const FUNCTION: usize = 0;
pub(crate) const RESOURCES: usize = 3;
pub(crate) const PROPERTIES: usize = 4;
pub(super) const FIELDS: usize = 5;

pub(crate) const FLAGS_TAG: u64 = 0;
const HULL_STATE_TAG: u64 = 3;
/// Of a hull shader's state.
const PATCH_CONSTANT_FUNCTION: usize = 0;

pub(crate) struct Entry {
    pub node: MetadataId,
    pub function: Option<ValueId>,
    pub patch_constant_function: Option<ValueId>,
    pub resources: Option<MetadataId>,
    pub properties_node: Option<MetadataId>,
    pub properties: Tagged,
}

impl Entry {
    pub(super) fn read(module: &Module, node: MetadataId) -> Result<Self> {
        let row = module.tuple(node)?;
        let properties = Tagged::read(module, row.get(PROPERTIES))?;
        let hull_state = module.tuple(properties.get(HULL_STATE_TAG))?;
        Ok(Self {
            node,
            function: module.metadata_global(row.get(FUNCTION)),
            patch_constant_function: module.metadata_global(hull_state.get(PATCH_CONSTANT_FUNCTION)),
            resources: row.get(RESOURCES),
            properties_node: row.get(PROPERTIES),
            properties,
        })
    }
}

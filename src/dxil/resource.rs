//! The record of a resource. The positions are those of DXC's `DxilMetadataHelper.h`.

use crate::base::error::Result;
use crate::container::{ResourceClass, ResourceId};
use crate::live::Fate;
use crate::module::{Module, Tuple};
use crate::schema::{MetadataId, ValueId};

pub(crate) const ID: usize = 0;
const SYMBOL: usize = 1;
pub(crate) const NAME: usize = 2;
const SPACE: usize = 3;
const REGISTER: usize = 4;
const RANGE_SIZE: usize = 5;
pub(super) const COMMON_FIELDS: usize = 6;
/// Of an SRV or a UAV.
const KIND: usize = 6;
const UAV_IS_ORDERED: usize = 9;

// `ResourceKind` in DXC's `DxilConstants.h`.
const TEXTURE_2D_MS: u64 = 3;
const TEXTURE_2D_MS_ARRAY: u64 = 8;
const RAW_BUFFER: u64 = 11;
const STRUCTURED_BUFFER: u64 = 12;

pub(crate) struct Resource {
    pub id: ResourceId,
    pub node: MetadataId,
    pub fields: Tuple,
    /// Empty in a finished shader whose reflection has been moved out.
    pub name: Vec<u8>,
    /// dxc's finished shaders have none.
    pub symbol: Option<ValueId>,
    /// The constant in the symbol's place, whose type says what the resource is in HLSL.
    pub typed_symbol: Option<ValueId>,
}

impl Resource {
    /// The records under a tuple of the four classes' lists.
    pub fn read_all(module: &Module, lists: Option<MetadataId>) -> Result<Vec<Self>> {
        let mut resources = Vec::new();
        for (class, list) in ResourceClass::ALL.into_iter().zip(module.tuple(lists)?.iter()) {
            for (index, node) in (0..).zip(module.tuple(list)?.iter().flatten()) {
                resources.push(Self::read(module, ResourceId { class, index }, node)?);
            }
        }
        Ok(resources)
    }

    fn read(module: &Module, id: ResourceId, node: MetadataId) -> Result<Self> {
        let fields = module.tuple(node)?;
        Ok(Self {
            id,
            node,
            name: module.string(fields.get(NAME))?.unwrap_or_default().into_owned(),
            symbol: module.metadata_global(fields.get(SYMBOL)),
            typed_symbol: module.metadata_value(fields.get(SYMBOL)),
            fields,
        })
    }

    /// What every report calls it: its name, or else its symbol's.
    pub fn label<'s>(&'s self, module: &'s Module) -> &'s [u8] {
        match self.symbol {
            Some(symbol) if self.name.is_empty() => module.name(symbol),
            _ => &self.name,
        }
    }

    /// As HLSL spells it. A library's resource may have no register or space yet.
    pub fn binding(&self, module: &Module) -> String {
        let number = |field: usize| Some(self.integer(module, field) as u32).filter(|&number| number != u32::MAX);
        let letter = ["t", "u", "b", "s"][self.id.class.0 as usize];
        let space = number(SPACE).filter(|&space| space > 0).map(|space| format!(", space{space}"));
        format!(
            "{letter}{}{}",
            number(REGISTER).map(|it| it.to_string()).unwrap_or_default(),
            space.unwrap_or_default()
        )
    }

    /// One without a symbol is bound by its ID, and so always stays.
    pub fn stays(&self, fate: &Fate) -> bool {
        self.symbol.is_none_or(|symbol| fate.keeps(symbol))
    }

    pub(super) fn is_uav(&self) -> bool {
        self.id.class == ResourceClass::UAV
    }

    /// How many registers it takes.
    pub(super) fn range_size(&self, module: &Module) -> u32 {
        self.integer(module, RANGE_SIZE) as u32
    }

    pub(super) fn is_raw_or_structured(&self, module: &Module) -> bool {
        matches!(self.id.class, ResourceClass::SRV | ResourceClass::UAV)
            && matches!(self.integer(module, KIND), RAW_BUFFER | STRUCTURED_BUFFER)
    }

    pub(super) fn is_ordered_uav(&self, module: &Module) -> bool {
        self.is_uav() && self.integer(module, UAV_IS_ORDERED) != 0
    }

    pub(super) fn is_multisampled_uav(&self, module: &Module) -> bool {
        self.is_uav() && matches!(self.integer(module, KIND), TEXTURE_2D_MS | TEXTURE_2D_MS_ARRAY)
    }

    fn integer(&self, module: &Module, field: usize) -> u64 {
        module.metadata_integer(self.fields.get(field)).unwrap_or(0)
    }
}

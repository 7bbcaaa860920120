//! A tuple of tags and values in turn, which is how DXIL's metadata gives optional properties.

use crate::base::error::Result;
use crate::module::Module;
use crate::schema::MetadataId;

pub(crate) struct Tagged(Vec<Property>);

struct Property {
    tag: Option<u64>,
    value: Option<MetadataId>,
}

impl Tagged {
    /// A tag and its value.
    pub const WIDTH: usize = 2;

    pub fn read(module: &Module, node: Option<MetadataId>) -> Result<Self> {
        let tuple = module.tuple(node)?;
        let property = |pair: usize| Property {
            tag: module.metadata_integer(tuple.get(Self::WIDTH * pair)),
            value: tuple.get(Self::WIDTH * pair + 1),
        };
        Ok(Self((0..tuple.len() / Self::WIDTH).map(property).collect()))
    }

    /// Which operand of the tuple is the tag.
    pub fn position(&self, tag: u64) -> Option<usize> {
        self.0.iter().position(|property| property.tag == Some(tag)).map(|pair| Self::WIDTH * pair)
    }

    pub fn get(&self, tag: u64) -> Option<MetadataId> {
        self.0.iter().find(|property| property.tag == Some(tag))?.value
    }
}

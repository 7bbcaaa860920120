//! Checks that the metadata which passes edit by position has the shapes that DXC's loader demands.
//!
//! The shapes exclude each other, so no node that passes is edited as two things.

use super::metadata::{
    ANNOTATION_WIDTH, ANNOTATIONS_TAG, ENTRY_POINTS, PAYLOAD_ANNOTATIONS, RESOURCES, TYPE_ANNOTATIONS,
};
use super::{Dxil, entry, resource};
use crate::base::error::{Error, Result};
use crate::container::ResourceClass;
use crate::module::Module;
use crate::schema::MetadataId;

pub(crate) fn check(dxil: &Dxil, module: &Module) -> Result<()> {
    for entry in &dxil.entries {
        let row = module.tuple(entry.node)?;
        let names_nothing_else = entry.function.is_some() || row.get(entry::FUNCTION).is_none();
        require(row.len() == entry::FIELDS && names_nothing_else, ENTRY_POINTS)?;
    }
    for lists in dxil.resource_tuples(module)? {
        require(is_resource_tuple(module, lists)?, RESOURCES)?;
    }
    for name in [TYPE_ANNOTATIONS, PAYLOAD_ANNOTATIONS] {
        for list in module.named_nodes(name)? {
            require(is_annotation_list(module, list)?, name)?;
        }
    }
    Ok(())
}

fn require(is_sound: bool, name: &str) -> Result<()> {
    if is_sound { Ok(()) } else { Err(Error::malformed(format!("the `{name}` metadata is not laid out as DXIL's is"))) }
}

fn is_resource_tuple(module: &Module, node: MetadataId) -> Result<bool> {
    let lists = module.tuple(node)?;
    let mut is_sound = lists.len() == ResourceClass::ALL.len();
    for list in lists.iter().flatten() {
        is_sound &= module.is_tuple(list);
        for record in module.tuple(list)?.iter() {
            let fields = module.tuple(record)?;
            is_sound &= fields.len() >= resource::COMMON_FIELDS
                && module.metadata_integer(fields.get(resource::ID)).is_some()
                && !module.is_tuple(fields.get(resource::NAME));
        }
    }
    Ok(is_sound)
}

fn is_annotation_list(module: &Module, node: MetadataId) -> Result<bool> {
    let list = module.tuple(node)?;
    let mut notes = list.iter().step_by(ANNOTATION_WIDTH).skip(1);
    Ok(module.metadata_integer(list.get(ANNOTATIONS_TAG)).is_some() && notes.all(|notes| module.is_tuple(notes)))
}

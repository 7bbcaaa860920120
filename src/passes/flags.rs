//! Clears the shader flags that no survivor causes.

use crate::base::error::Result;
use crate::dxil::entry::{FLAGS_TAG, PROPERTIES};
use crate::dxil::tagged::Tagged;
use crate::dxil::{Dxil, Fallout};
use crate::module::Draft;
use crate::schema::codes::{constant, metadata};
use crate::schema::{MetadataId, signed};

/// The first entry gets new properties. Its old ones, and the constant in them, may serve others too.
pub(crate) fn run(draft: &mut Draft, dxil: &Dxil, fallout: &Fallout) -> Result<()> {
    let (module, entry, flags) = (draft.module, &dxil.entries[0], dxil.flags - fallout.cleared_flags);
    if flags == dxil.flags {
        return Ok(());
    }
    let Some(old) = entry.properties_node else { return Ok(()) };
    let Some(position) = entry.properties.position(FLAGS_TAG) else { return Ok(()) };
    let Some(old_value) = module.metadata_value(entry.properties.get(FLAGS_TAG)) else { return Ok(()) };

    let mut properties = draft.unedited_operands(old)?;
    if flags.is_empty() {
        properties.drain(position..position + Tagged::WIDTH);
    } else {
        let of_type = module.content_type(old_value);
        let value = draft.add_constant(of_type, constant::INTEGER, vec![signed::encode(flags.bits() as i64)]);
        properties[position + 1] = draft.add_value_metadata(old, of_type, value).slot();
    }
    let new = match properties.is_empty() {
        true => MetadataId::NULL_SLOT,
        false => draft.add_metadata(old, metadata::NODE, properties).slot(),
    };
    draft.set_operand(entry.node, PROPERTIES, new);
    Ok(())
}

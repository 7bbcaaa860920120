//! The one thing in PSV0 that a trim can outdate: the size of all groupshared variables, used or not.

use byteorder::{ByteOrder, LE};

use super::layout;
use super::metadata::GROUPSHARED_ADDRESS_SPACE;
use crate::base::error::{Error, Result};
use crate::container::ShaderKind;
use crate::live::Fate;
use crate::schema::ValueId;

// Offsets in `PSVRuntimeInfo` of DXC's `DxilPipelineStateValidation.h`, which follows its own size.
const MESH_GROUPSHARED_BYTES: usize = 0;
/// From validator 1.10.
const GROUPSHARED_BYTES: usize = 52;
const WORD: usize = size_of::<u32>();

/// The part for the survivors, if that differs.
pub(super) fn update(part: &[u8], kind: ShaderKind, fate: &Fate) -> Result<Option<Vec<u8>>> {
    let Some((stated_size, info)) = part.split_at_checked(WORD) else { return Ok(None) };
    let info_size = info.len().min(LE::read_u32(stated_size) as usize);
    let mut fields = match kind {
        ShaderKind::MESH => vec![MESH_GROUPSHARED_BYTES, GROUPSHARED_BYTES],
        ShaderKind::COMPUTE | ShaderKind::AMPLIFICATION => vec![GROUPSHARED_BYTES],
        _ => Vec::new(),
    };
    fields.retain(|field| field + WORD <= info_size);

    let groupshared =
        fate.module().select(|_, global| global.is_variable() && global.address_space == GROUPSHARED_ADDRESS_SPACE);
    if fields.is_empty() || groupshared.iter().all(|&variable| fate.keeps(variable)) {
        return Ok(None);
    }
    let total = surviving_bytes(&groupshared, fate)?;
    let mut part = part.to_vec();
    for field in fields {
        LE::write_u32(&mut part[WORD + field..], total);
    }
    Ok(Some(part))
}

fn surviving_bytes(variables: &[ValueId], fate: &Fate) -> Result<u32> {
    let layouts = layout::of_all_types(fate.module())?;
    let mut total = Some(0u32);
    for &variable in variables.iter().filter(|&&variable| fate.keeps(variable)) {
        let layout = layouts[fate.module().global(variable).value_type.index()];
        total = total.and_then(|total| total.checked_add(layout?.size.try_into().ok()?));
    }
    total.ok_or_else(|| Error::unsupported("cannot work out the size of the groupshared variables, which PSV0 states"))
}

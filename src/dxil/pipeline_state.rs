//! The one thing in PSV0 that a trim can outdate: the size of all groupshared variables, used or not.

use byteorder::{ByteOrder, LE};

use crate::error::{Error, Result};
use crate::live::Liveness;
use crate::module::Module;

const GROUPSHARED_SPACE: u32 = 3;

// Shader kinds.
const COMPUTE: u32 = 5;
const MESH: u32 = 13;
const AMPLIFICATION: u32 = 14;

// Offsets in the runtime info, which follows its own size at the start of the part.
const MESH_GROUPSHARED_BYTES: usize = 0;
/// From validator 1.10.
const GROUPSHARED_BYTES: usize = 52;

/// The part for what survives of `module`, if that differs.
pub(crate) fn update(part: &[u8], shader_kind: u32, module: &Module, liveness: &Liveness) -> Result<Option<Vec<u8>>> {
    let groupshared = module.select(|_, global| global.is_variable() && global.address_space == GROUPSHARED_SPACE);
    let info_size =
        part.first_chunk().map_or(0, |size| u32::from_le_bytes(*size) as usize).min(part.len().saturating_sub(4));
    let fields: &[usize] = match shader_kind {
        MESH => &[MESH_GROUPSHARED_BYTES, GROUPSHARED_BYTES],
        COMPUTE | AMPLIFICATION => &[GROUPSHARED_BYTES],
        _ => &[],
    };
    let mut fields = fields.iter().filter(|&&field| field + 4 <= info_size).peekable();
    if fields.peek().is_none() || groupshared.iter().all(|&variable| liveness.reaches(variable)) {
        return Ok(None);
    }
    let layouts = module.type_layouts();
    let mut sizes = groupshared
        .iter()
        .filter(|&&variable| liveness.reaches(variable))
        .map(|&variable| layouts[module.global(variable).value_type.index()]);
    let total = sizes.try_fold(0u32, |total, layout| total.checked_add(layout?.size.try_into().ok()?));
    let total = total.ok_or_else(|| {
        Error::unsupported("cannot work out the size of the groupshared variables, which PSV0 states")
    })?;
    let mut part = part.to_vec();
    fields.for_each(|field| LE::write_u32(&mut part[4 + field..], total));
    Ok(Some(part))
}

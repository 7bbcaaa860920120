//! The one thing in PSV0 that a trim can outdate: the size of all groupshared variables, used or not.

use byteorder::{ByteOrder, LE};

use crate::error::{Error, Result};
use crate::live::Liveness;
use crate::module::codes::types;
use crate::module::{Module, Space, TypeId};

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
    let layouts = layouts(module);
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

#[derive(Clone, Copy)]
struct Layout {
    /// With the padding that an array of them would have.
    size: u64,
    alignment: u64,
}

/// Each type's layout as DXC has it, where a vector is laid out like an array.
fn layouts(module: &Module) -> Vec<Option<Layout>> {
    let data_layout = String::from_utf8_lossy(&module.data_layout);
    let scalar = |kind: char, bits: u64| {
        let name = format!("{kind}{bits}:");
        let stated =
            data_layout.split('-').find_map(|entry| entry.strip_prefix(&name)?.split(':').next()?.parse::<u64>().ok());
        let natural = if name == "i64:" { 4 } else { bits.div_ceil(8) };
        let alignment = stated.map_or(natural, |bits| bits / 8).max(1);
        Some(Layout { size: bits.div_ceil(8).checked_next_multiple_of(alignment)?, alignment })
    };
    let mut layouts: Vec<Option<Layout>> = Vec::new();
    for id in (0..module.count(Space::Type) as u32).map(TypeId) {
        let layout = module.record(id).and_then(|record| {
            let mut parts = module.type_parts(id).map(|part| *layouts.get(part.index())?);
            match record.code {
                types::INTEGER => scalar('i', record.operand(0)),
                types::HALF => scalar('f', 16),
                types::FLOAT => scalar('f', 32),
                types::DOUBLE => scalar('f', 64),
                types::ARRAY | types::VECTOR => {
                    let element = parts.next()??;
                    Some(Layout { size: element.size.checked_mul(record.operand(0))?, ..element })
                }
                types::LITERAL_STRUCT | types::NAMED_STRUCT => struct_layout(parts, record.operand(0) != 0),
                _ => None,
            }
        });
        layouts.push(layout);
    }
    layouts
}

fn struct_layout(mut fields: impl Iterator<Item = Option<Layout>>, is_packed: bool) -> Option<Layout> {
    let whole = fields.try_fold(Layout { size: 0, alignment: 1 }, |so_far, field| {
        let alignment = if is_packed { 1 } else { field?.alignment };
        let size = so_far.size.checked_next_multiple_of(alignment)?.checked_add(field?.size)?;
        Some(Layout { size, alignment: alignment.max(so_far.alignment) })
    })?;
    Some(Layout { size: whole.size.checked_next_multiple_of(whole.alignment)?, ..whole })
}

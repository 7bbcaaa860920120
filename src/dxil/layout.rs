//! The size of types in memory as DXC's `DataLayout.cpp` has it, where a vector is laid out like an array.

use crate::base::error::Result;
use crate::module::Module;
use crate::schema::codes::types;
use crate::schema::types::{INTEGER_WIDTH, LENGTH, STRUCT_IS_PACKED};

#[derive(Clone, Copy)]
pub(super) struct Layout {
    /// With the padding that an array of them would have.
    pub size: u64,
    alignment: u64,
}

/// By type. `None` for one that has no size, or one too large.
pub(super) fn of_all_types(module: &Module) -> Result<Vec<Option<Layout>>> {
    let data_layout = String::from_utf8_lossy(&module.data_layout);
    let mut layouts: Vec<Option<Layout>> = Vec::new();
    for id in module.types() {
        let record = module.record(id)?;
        let parts: Option<Vec<Layout>> =
            module.type_parts(id)?.iter().map(|part| *layouts.get(part.index())?).collect();
        layouts.push(match (record.code, parts.as_deref()) {
            (types::INTEGER, _) => of_scalar(&data_layout, 'i', record.operand(INTEGER_WIDTH)),
            (types::HALF, _) => of_scalar(&data_layout, 'f', 16),
            (types::FLOAT, _) => of_scalar(&data_layout, 'f', 32),
            (types::DOUBLE, _) => of_scalar(&data_layout, 'f', 64),
            (types::ARRAY | types::VECTOR, Some(&[element])) => {
                element.size.checked_mul(record.operand(LENGTH)).map(|size| Layout { size, ..element })
            }
            (types::LITERAL_STRUCT | types::NAMED_STRUCT, Some(fields)) => {
                of_struct(fields, record.operand(STRUCT_IS_PACKED) != 0)
            }
            _ => None,
        });
    }
    Ok(layouts)
}

/// The data layout has an entry such as `i64:64` for each alignment, in bits, that is not the default.
fn of_scalar(data_layout: &str, kind: char, bits: u64) -> Option<Layout> {
    let (name, bytes) = (format!("{kind}{bits}:"), bits.div_ceil(8));
    let stated_in = |entry: &str| entry.strip_prefix(&name)?.split(':').next()?.parse::<u64>().ok();
    let default = if name == "i64:" { 4 } else { bytes };
    let alignment = data_layout.split('-').find_map(stated_in).map_or(default, |bits| bits / 8).max(1);
    Some(Layout { size: bytes.checked_next_multiple_of(alignment)?, alignment })
}

fn of_struct(fields: &[Layout], is_packed: bool) -> Option<Layout> {
    let (mut size, mut alignment) = (0u64, 1);
    for field in fields {
        let field_alignment = if is_packed { 1 } else { field.alignment };
        size = size.checked_next_multiple_of(field_alignment)?.checked_add(field.size)?;
        alignment = alignment.max(field_alignment);
    }
    Some(Layout { size: size.checked_next_multiple_of(alignment)?, alignment })
}

//! The size of types in memory.

use super::codes::types;
use super::{Module, Space, TypeId};

#[derive(Clone, Copy)]
pub(crate) struct Layout {
    /// With the padding that an array of them would have.
    pub size: u64,
    alignment: u64,
}

impl Module<'_> {
    /// Each type's layout as DXC has it, where a vector is laid out like an array.
    pub fn type_layouts(&self) -> Vec<Option<Layout>> {
        let data_layout = String::from_utf8_lossy(&self.data_layout);
        let scalar = |kind: char, bits: u64| {
            let name = format!("{kind}{bits}:");
            let stated = data_layout
                .split('-')
                .find_map(|entry| entry.strip_prefix(&name)?.split(':').next()?.parse::<u64>().ok());
            let natural = if name == "i64:" { 4 } else { bits.div_ceil(8) };
            let alignment = stated.map_or(natural, |bits| bits / 8).max(1);
            Some(Layout { size: bits.div_ceil(8).checked_next_multiple_of(alignment)?, alignment })
        };
        let mut layouts: Vec<Option<Layout>> = Vec::new();
        for id in (0..self.count(Space::Type) as u32).map(TypeId) {
            let layout = self.record(id).and_then(|record| {
                let mut parts = self.type_parts(id).map(|part| *layouts.get(part.index())?);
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
}

fn struct_layout(mut fields: impl Iterator<Item = Option<Layout>>, is_packed: bool) -> Option<Layout> {
    let whole = fields.try_fold(Layout { size: 0, alignment: 1 }, |so_far, field| {
        let alignment = if is_packed { 1 } else { field?.alignment };
        let size = so_far.size.checked_next_multiple_of(alignment)?.checked_add(field?.size)?;
        Some(Layout { size, alignment: alignment.max(so_far.alignment) })
    })?;
    Some(Layout { size: whole.size.checked_next_multiple_of(whole.alignment)?, ..whole })
}

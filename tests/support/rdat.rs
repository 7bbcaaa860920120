//! Reads what a valid RDAT part lists, without dxtrim.

use std::collections::BTreeMap;

const STRINGS: usize = 1;
const ARRAYS: usize = 2;
const RESOURCES: usize = 3;
const FUNCTIONS: usize = 4;
const SUBOBJECTS: usize = 6;
const ASSOCIATION: usize = 8;
const NULL: usize = u32::MAX as usize;

pub struct Rdat {
    /// Each resource's first register, such as `t2`.
    pub registers: BTreeMap<String, String>,
    pub functions: Vec<String>,
    /// Each subobject, with its exports if it is an association.
    pub subobjects: BTreeMap<String, Option<Vec<String>>>,
}

fn words(bytes: &[u8]) -> Vec<usize> {
    bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word) as usize).collect()
}

impl Rdat {
    pub fn read(part: &[u8]) -> Self {
        let header = words(part);
        let mut pools: BTreeMap<usize, &[u8]> = BTreeMap::new();
        for &offset in &header[2..2 + header[1]] {
            pools.insert(header[offset / 4], &part[offset + 8..][..header[offset / 4 + 1]]);
        }
        let text = |offset: usize| {
            String::from_utf8_lossy(pools[&STRINGS][offset..].split(|&byte| byte == 0).next().unwrap()).into_owned()
        };
        let names = |index: usize| match index {
            NULL => Vec::new(),
            _ => {
                let arrays = words(pools[&ARRAYS]);
                arrays[index + 1..][..arrays[index]].iter().map(|&name| text(name)).collect()
            }
        };
        let rows = |kind: usize| -> Vec<Vec<usize>> {
            let Some(table) = pools.get(&kind).map(|pool| words(pool)) else { return Vec::new() };
            table[2..].chunks(table[1] / 4).take(table[0]).map(<[usize]>::to_vec).collect()
        };
        let register = |row: &[usize]| format!("{}{}", ['t', 'u', 'b', 's'][row[0]], row[4]);
        let exports = |row: &[usize]| (row[0] == ASSOCIATION).then(|| names(row[3]));
        Self {
            registers: rows(RESOURCES).iter().map(|row| (text(row[6]), register(row))).collect(),
            functions: rows(FUNCTIONS).iter().map(|row| text(row[0])).collect(),
            subobjects: rows(SUBOBJECTS).iter().map(|row| (text(row[1]), exports(row))).collect(),
        }
    }
}

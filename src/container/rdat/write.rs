//! Writes a subset of an RDAT by adding its rows, and all that they point to, in DXC's order.

use std::borrow::Cow;

use foldhash::HashMap;

use super::Subset;
use super::layout::*;
use super::tables::{Failure, NULL, Tables, VERSION, sound};

type Written<T> = Result<T, Failure>;

/// A subset that needs a row which it lacks is unsound too.
pub(super) fn write(source: &Tables, subset: &Subset) -> Written<Vec<u8>> {
    let mut builder =
        Builder { source, pools: Default::default(), resource_rows: Vec::new(), new_exports: None, new_name: None };
    let count = subset.functions.iter().flatten().count();
    builder.pools[STRINGS].offsets.reserve(3 * count);
    builder.pools[ARRAYS].offsets.reserve(count);
    builder.add(STRINGS, Cow::Borrowed(&[0]))?;

    let mut class_sizes: HashMap<u32, u32> = HashMap::default();
    for (mut row, &is_kept) in source.rows(RESOURCES).zip(&subset.resources) {
        let class_size = class_sizes.entry(row[RESOURCE_CLASS]).or_default();
        row[RESOURCE_ID] = *class_size;
        *class_size += u32::from(is_kept);
        let new_row = if is_kept { Some(builder.row(RESOURCES, row)?) } else { None };
        builder.resource_rows.push(new_row);
    }

    let functions =
        || source.rows(FUNCTIONS).enumerate().filter_map(|(index, row)| Some((index, row, subset.functions[index]?)));
    // DXC adds the names of imports first, in module order. That is the order that they already have.
    let mut imports = Vec::new();
    for (_, row, _) in functions() {
        imports.extend(source.array(row[FUNCTION_IMPORTS])?);
    }
    imports.sort_unstable();
    imports.dedup();
    for import in imports {
        builder.string(import)?;
    }
    for (index, mut row, features) in functions() {
        builder.new_name = subset.names.get(&index).copied();
        (row[FUNCTION_FEATURES], row[FUNCTION_FEATURES + 1]) = (features as u32, (features >> 32) as u32);
        builder.row(FUNCTIONS, row)?;
    }
    builder.new_name = None;

    for (index, row) in source.rows(SUBOBJECTS).enumerate().filter(|&(index, _)| subset.subobjects[index]) {
        builder.new_exports = subset.exports.get(&index).map(Vec::as_slice);
        builder.row(SUBOBJECTS, row)?;
    }
    Ok(builder.finish())
}

struct Builder<'b> {
    source: &'b Tables<'b>,
    pools: [Pool<'b>; PART_TYPES],
    /// The new row of each old resource.
    resource_rows: Vec<Option<u32>>,
    /// What the association that is being added is to name in place of its own exports.
    new_exports: Option<&'b [&'b [u8]]>,
    /// What the function that is being added is to be called, in full and for short.
    new_name: Option<&'b [u8]>,
}

/// A part that only grows. An entry is shared when it matches another whole, never by overlap.
#[derive(Default)]
struct Pool<'b> {
    bytes: Vec<u8>,
    offsets: HashMap<Cow<'b, [u8]>, u32>,
}

impl<'b> Builder<'b> {
    /// Returns the entry's byte offset.
    fn add(&mut self, part: usize, entry: Cow<'b, [u8]>) -> Written<u32> {
        self.source.effort.spend(entry.len())?;
        let Pool { bytes, offsets } = &mut self.pools[part];
        let offset = *offsets.entry(entry).or_insert_with_key(|entry| {
            bytes.extend_from_slice(entry);
            (bytes.len() - entry.len()) as u32
        });
        // Only entries that overlap in the source can outgrow it many times over.
        sound((bytes.len() / 2 <= self.source.size).then_some(offset))
    }

    fn string(&mut self, offset: u32) -> Written<u32> {
        let length = self.source.string(offset)?.len();
        self.add(STRINGS, self.source.parts[STRINGS][offset as usize..][..=length].into())
    }

    fn new_string(&mut self, text: &[u8]) -> Written<u32> {
        self.add(STRINGS, [text, b"\0"].concat().into())
    }

    /// Adds a row after all that it points to, and returns its index.
    fn row(&mut self, table: usize, mut row: Row) -> Written<u32> {
        let stride = self.source.strides[table];
        let details = function_details(&row, stride).filter(|_| table == FUNCTIONS);
        for &(field, pointee) in sound(pointers(table, &row))?.iter().chain(&details) {
            if row[field] != NULL {
                row[field] = self.follow(pointee, &row[field..])?;
            }
        }
        let bytes = row.map(u32::to_le_bytes);
        let bytes = &bytes.as_flattened()[..stride];
        if let RESOURCES | FUNCTIONS | SUBOBJECTS = table {
            // No two of these are alike, so there is nothing to look up.
            self.pools[table].bytes.extend_from_slice(bytes);
            return Ok((self.pools[table].bytes.len() / stride) as u32 - 1);
        }
        Ok(self.add(table, bytes.to_vec().into())? / stride as u32)
    }

    /// Adds what the first of `words` points to, and returns the new pointer.
    fn follow(&mut self, pointee: Pointee, words: &[u32]) -> Written<u32> {
        let (source, pointer) = (self.source, words[0]);
        match (pointee, self.new_name, self.new_exports) {
            (Pointee::String, Some(name), _) => self.new_string(name),
            (Pointee::String, None, _) => self.string(pointer),
            (Pointee::Bytes, ..) => {
                let bytes = source.parts[BYTES].get(pointer as usize..).and_then(|rest| rest.get(..words[1] as usize));
                self.add(BYTES, sound(bytes)?.into())
            }
            (Pointee::Row(table), ..) => self.row(table, sound(source.row(table, pointer))?),
            (Pointee::Strings, _, Some(names)) => self.array(names, |this, name| this.new_string(name)),
            (Pointee::Strings, _, None) => self.array(&source.array(pointer)?, Self::string),
            (Pointee::Numbers, ..) => self.array(&source.array(pointer)?, |_, number| Ok(number)),
            (Pointee::Rows(table), ..) => {
                self.array(&source.array(pointer)?, |this, row| this.follow(Pointee::Row(table), &[row]))
            }
            (Pointee::Resources, ..) => self.array(&source.array(pointer)?, |this, row| {
                sound(this.resource_rows.get(row as usize).copied().flatten())
            }),
        }
    }

    /// Adds what each element stands for and then the array, and returns its offset in words.
    fn array<T: Copy>(&mut self, elements: &[T], add: impl Fn(&mut Self, T) -> Written<u32>) -> Written<u32> {
        let mut bytes = Vec::with_capacity(4 + 4 * elements.len());
        bytes.extend((elements.len() as u32).to_le_bytes());
        for &element in elements {
            bytes.extend(add(self, element)?.to_le_bytes());
        }
        Ok(self.add(ARRAYS, bytes.into())? / 4)
    }

    fn finish(self) -> Vec<u8> {
        let present = self.source.order.iter().copied().filter(|&part| !self.pools[part].bytes.is_empty());
        let mut header = vec![VERSION, present.clone().count() as u32];
        let header_size = 4 * (2 + header[1] as usize);
        let mut parts = Vec::new();
        for part in present {
            let (bytes, stride) = (&self.pools[part].bytes, self.source.strides[part]);
            header.push((header_size + parts.len()) as u32);
            let table_header = if is_pool(part) { Vec::new() } else { vec![bytes.len() / stride, stride] };
            let size = 4 * table_header.len() + bytes.len().next_multiple_of(4);
            let part_header = [self.source.numbering.number(part), size];
            parts.extend(part_header.into_iter().chain(table_header).flat_map(|word| (word as u32).to_le_bytes()));
            parts.extend(bytes);
            parts.resize(parts.len().next_multiple_of(4), 0);
        }
        header.into_iter().flat_map(u32::to_le_bytes).chain(parts).collect()
    }
}

//! Writes blocks and records.

use super::abbrev::{self, Abbrev, Field, Tail};
use super::{Block, Cursor, DEFINE_ABBREV, END_BLOCK, ENTER_BLOCK, FIRST_ABBREV, MIN_ID_WIDTH, Record, UNABBREVIATED};

/// A bitstream being written.
pub(crate) struct Writer {
    /// Kept longer than what is written, so that every field is one eight-byte store.
    bytes: Vec<u8>,
    end: End,
    id_width: u32,
    open: Vec<OpenBlock>,
    /// Records written so far. A block that added none is empty.
    records: usize,
}

/// Where writing goes on. Going back to an earlier one takes back what was written since.
#[derive(Clone, Copy, Default)]
struct End {
    whole_bytes: usize,
    spare: u64,
    spare_bits: u32,
}

struct OpenBlock {
    before: End,
    records_before: usize,
    outer_id_width: u32,
    contents_start: usize,
}

impl Writer {
    pub fn with_capacity(bytes: usize) -> Self {
        Self { bytes: vec![0; bytes + 8], end: End::default(), id_width: MIN_ID_WIDTH, open: Vec::new(), records: 0 }
    }

    pub fn finish(mut self) -> Vec<u8> {
        self.align();
        self.bytes.truncate(self.end.whole_bytes);
        self.bytes.shrink_to_fit();
        self.bytes
    }

    pub fn enter(&mut self, id: u32, id_width: u32) {
        let before = self.end;
        self.fixed(ENTER_BLOCK.into(), self.id_width);
        self.vbr(id.into(), 8);
        self.vbr(id_width.into(), 4);
        self.align();
        self.fixed(0, 32);
        let outer_id_width = std::mem::replace(&mut self.id_width, id_width);
        self.open.push(OpenBlock { before, records_before: self.records, outer_id_width, contents_start: self.len() });
    }

    pub fn exit(&mut self) {
        self.fixed(END_BLOCK.into(), self.id_width);
        self.align();
        self.close();
    }

    /// Ends the block, or takes it back if it has no record.
    pub fn exit_unless_empty(&mut self) {
        match self.open.pop_if(|block| block.records_before == self.records) {
            Some(block) => (self.end, self.id_width) = (block.before, block.outer_id_width),
            None => self.exit(),
        }
    }

    /// Copies a block of `source`. Its contents start on a word, so they mean the same anywhere.
    pub fn copy(&mut self, source: &[u8], block: Block) {
        self.enter(block.id, block.id_width);
        self.raw(&source[block.contents()]);
        self.records += 1;
        self.close();
    }

    /// Copies the blocks that `other` has written at its top level. This is how threads share the writing.
    pub fn append_blocks(&mut self, other: Self) {
        let bytes = &other.bytes[..other.len()];
        let mut cursor = Cursor::new(bytes, 0);
        while cursor.fixed(MIN_ID_WIDTH) == u64::from(ENTER_BLOCK) {
            self.copy(bytes, Block::step_over(&mut cursor, bytes.len() * 8).expect("a writer's blocks are whole"));
        }
    }

    pub fn define(&mut self, abbrev: &Abbrev) {
        self.fixed(DEFINE_ABBREV.into(), self.id_width);
        self.vbr(abbrev.entries() as u64, 5);
        self.define_field(abbrev.code);
        abbrev.fields.iter().for_each(|&field| self.define_field(field));
        match abbrev.tail {
            Tail::None => {}
            Tail::Blob => self.fixed(abbrev::BLOB << 1, 4),
            Tail::Array(element) => {
                self.fixed(abbrev::ARRAY << 1, 4);
                self.define_field(element);
            }
        }
    }

    /// Writes `record` with the abbreviation at the given index if it fits, and unabbreviated if not.
    ///
    /// A blob has no unabbreviated form: the caller gives it an abbreviation that fits.
    #[inline(always)]
    pub fn record(&mut self, record: &Record, abbrev: Option<(u32, &Abbrev)>) {
        self.records += 1;
        let before = self.end;
        if abbrev.is_some_and(|(index, abbrev)| self.abbreviated(record, index, abbrev)) {
            return;
        }
        debug_assert!(record.blob.is_none());
        self.end = before;
        self.fixed(UNABBREVIATED.into(), self.id_width);
        self.vbr6(record.code.into());
        self.vbr6(record.operands.len() as u64);
        record.operands.iter().for_each(|&operand| self.vbr6(operand));
    }

    /// Appends bytes on a byte boundary.
    pub fn raw(&mut self, bytes: &[u8]) {
        debug_assert_eq!(self.end.spare_bits, 0);
        let (start, end) = (self.len(), self.len() + bytes.len());
        if end > self.bytes.len() {
            grow(&mut self.bytes, end);
        }
        self.bytes[start..end].copy_from_slice(bytes);
        self.end.whole_bytes = end;
    }

    pub fn align(&mut self) {
        let used = (self.len() % 4) as u32 * 8 + self.end.spare_bits;
        self.fixed(0, used.next_multiple_of(32) - used);
    }

    /// `vbr(value, 6)` without a branch on the number's length.
    #[inline(always)]
    pub fn vbr6(&mut self, value: u64) {
        if value >= 1 << 20 {
            return self.vbr(value, 6);
        }
        let chunks = value & 0x1f | (value & 0x3e0) << 1 | (value & 0x7c00) << 2 | (value & 0xf_8000) << 3;
        let extra_bits = 6 * (u32::from(value >= 1 << 5) + u32::from(value >= 1 << 10) + u32::from(value >= 1 << 15));
        let more = 0b100000_100000_100000 & ((1 << extra_bits) - 1);
        self.fixed(chunks | more, 6 + extra_bits);
    }

    /// The number of whole bytes written.
    fn len(&self) -> usize {
        self.end.whole_bytes
    }

    /// Fills in the length of the innermost block, whose end is written.
    fn close(&mut self) {
        let block = self.open.pop().expect("a block is open");
        let words = (self.len() - block.contents_start) as u32 / 4;
        self.bytes[block.contents_start - 4..block.contents_start].copy_from_slice(&words.to_le_bytes());
        self.id_width = block.outer_id_width;
    }

    /// Returns whether the record fitted. If not, what was written is for the caller to take back.
    #[inline(always)]
    fn abbreviated(&mut self, record: &Record, index: u32, abbrev: &Abbrev) -> bool {
        let Some((scalars, rest)) = record.operands.split_at_checked(abbrev.fields.len()) else { return false };
        self.fixed((index + FIRST_ABBREV).into(), self.id_width);
        let mut fits = self.field(abbrev.code, record.code.into());
        for (&field, &value) in abbrev.fields.iter().zip(scalars) {
            fits &= self.field(field, value);
        }
        match (abbrev.tail, record.blob) {
            (Tail::None, None) => fits && rest.is_empty(),
            (Tail::Array(element), None) => {
                self.vbr6(rest.len() as u64);
                fits && rest.iter().all(|&value| self.field(element, value))
            }
            (Tail::Blob, Some(blob)) => {
                self.vbr6(blob.len() as u64);
                self.align();
                self.raw(blob);
                self.align();
                fits && rest.is_empty()
            }
            _ => false,
        }
    }

    #[inline(always)]
    fn field(&mut self, field: Field, value: u64) -> bool {
        match field {
            Field::Literal(literal) => return value == literal,
            Field::Vbr(0) => return value == 0,
            Field::Fixed(width) if value >> width != 0 => return false,
            Field::Fixed(width) => self.fixed(value, width.into()),
            Field::Vbr(6) => self.vbr6(value),
            Field::Vbr(width) => self.vbr(value, width.into()),
            Field::Char6 => match abbrev::char6(value) {
                Some(position) => self.fixed(position.into(), 6),
                None => return false,
            },
        }
        true
    }

    fn define_field(&mut self, field: Field) {
        let (encoding, width) = match field {
            Field::Literal(value) => {
                self.fixed(1, 1);
                return self.vbr(value, 8);
            }
            Field::Fixed(width) => (abbrev::FIXED, Some(width)),
            Field::Vbr(width) => (abbrev::VBR, Some(width)),
            Field::Char6 => (abbrev::CHAR, None),
        };
        self.fixed(encoding << 1, 4);
        if let Some(width) = width {
            self.vbr(width.into(), 5);
        }
    }

    #[inline(always)]
    fn vbr(&mut self, mut value: u64, width: u32) {
        let more = 1 << (width - 1);
        while value >= more {
            self.fixed(value & (more - 1) | more, width);
            value >>= width - 1;
        }
        self.fixed(value, width);
    }

    /// Writes at most 32 bits.
    #[inline(always)]
    fn fixed(&mut self, value: u64, width: u32) {
        let End { whole_bytes, spare, spare_bits } = self.end;
        let (bits, count) = (spare | value << spare_bits, spare_bits + width);
        if whole_bytes + 8 > self.bytes.len() {
            grow(&mut self.bytes, whole_bytes + 8);
        }
        self.bytes[whole_bytes..whole_bytes + 8].copy_from_slice(&bits.to_le_bytes());
        self.end =
            End { whole_bytes: whole_bytes + count as usize / 8, spare: bits >> (count & !7), spare_bits: count % 8 };
    }
}

#[cold]
fn grow(bytes: &mut Vec<u8>, needed: usize) {
    bytes.resize(needed + needed / 4 + 256, 0);
}

//! Writes blocks and records.

use super::abbrev::{self, Abbrev, Field, Tail};
use super::{
    Bits, Block, Cursor, DEFINE_ABBREV, END_BLOCK, ENTER_BLOCK, FIRST_ABBREV, MIN_ID_WIDTH, Record, UNABBREVIATED,
};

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

/// The most bytes that one number takes: 64 bits, in chunks of two.
const FIELD_BYTES: usize = 16;

impl Writer {
    pub fn with_capacity(bytes: usize) -> Self {
        Self { bytes: vec![0; bytes + 1024], end: End::default(), id_width: MIN_ID_WIDTH, open: Vec::new(), records: 0 }
    }

    pub fn finish(mut self) -> Vec<u8> {
        self.write(1, |pen| pen.align());
        self.bytes.truncate(self.end.whole_bytes);
        self.bytes
    }

    pub fn enter(&mut self, id: u32, id_width: u32) {
        let (before, outer_id_width) = (self.end, std::mem::replace(&mut self.id_width, id_width));
        self.write(4, |pen| {
            pen.fixed(ENTER_BLOCK.into(), outer_id_width);
            pen.vbr(id.into(), 8);
            pen.vbr(id_width.into(), 4);
            pen.align();
            pen.fixed(0, 32);
        });
        self.open.push(OpenBlock {
            before,
            records_before: self.records,
            outer_id_width,
            contents_start: self.end.whole_bytes,
        });
    }

    /// Enters a block without the abbreviations that the input gave it: there is only `abbrev`, which comes after the
    /// `inherited` ones.
    pub fn enter_with_one_abbrev(&mut self, id: u32, inherited: usize, abbrev: &Abbrev) {
        self.enter(id, (inherited as u32 + FIRST_ABBREV).ilog2() + 1);
        self.define(abbrev);
    }

    pub fn exit(&mut self) {
        let id_width = self.id_width;
        self.write(1, |pen| {
            pen.fixed(END_BLOCK.into(), id_width);
            pen.align();
        });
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

    /// The whole bytes so far.
    #[inline(always)]
    pub fn written(&self) -> &[u8] {
        &self.bytes[..self.end.whole_bytes]
    }

    /// Copies the blocks that another writer has written at its top level.
    pub fn copy_blocks(&mut self, bytes: &[u8]) {
        let mut cursor = Cursor::new(bytes, 0);
        while cursor.fixed(MIN_ID_WIDTH) == u64::from(ENTER_BLOCK) {
            self.copy(bytes, Block::step_over(&mut cursor, bytes.len() * 8).expect("a writer's blocks are whole"));
        }
    }

    /// Copies whole records, none with a blob, from a block that has this one's abbreviations.
    #[inline(always)]
    pub fn copy_records(&mut self, records: Bits) {
        self.records += usize::from(records.end > records.start);
        self.write(records.fields(), |pen| pen.bits(records));
    }

    pub fn define(&mut self, abbrev: &Abbrev) {
        let id_width = self.id_width;
        self.write(2 * abbrev.entries(), |pen| {
            pen.fixed(DEFINE_ABBREV.into(), id_width);
            pen.vbr(abbrev.entries() as u64, 5);
            [abbrev.code].iter().chain(&abbrev.fields).for_each(|&field| pen.definition(field));
            match abbrev.tail {
                // Nothing uses an ill-formed one, so any definition can hold its place.
                Tail::None | Tail::IllFormed => {}
                Tail::Blob => pen.fixed(abbrev::BLOB << 1, 4),
                Tail::Array(element) => {
                    pen.fixed(abbrev::ARRAY << 1, 4);
                    pen.definition(element);
                }
            }
        });
    }

    /// Writes `record` with the abbreviation at the given index if it fits, and unabbreviated if not.
    ///
    /// # Panics
    ///
    /// If a record with a blob or a packed array does not fit. Those have no unabbreviated form.
    #[inline(always)]
    pub fn record(&mut self, record: &Record, abbrev: Option<(u32, &Abbrev)>) {
        if !abbrev.is_some_and(|(index, abbrev)| self.abbreviated(record, index, abbrev)) {
            assert!(
                record.blob.is_none() && record.packed_array.is_none(),
                "the record needs an abbreviation that fits"
            );
            self.unabbreviated(record);
        }
    }

    /// Writes `record` with the abbreviation at `index`, or else nothing. Returns whether it fitted.
    #[inline(always)]
    pub fn abbreviated(&mut self, record: &Record, index: u32, abbrev: &Abbrev) -> bool {
        let (id_width, before) = (self.id_width, self.end);
        let Some((scalars, rest)) = record.operands.split_at_checked(abbrev.fields.len()) else { return false };
        let scalars_fit = self.write(
            2 + scalars.len(),
            #[inline(always)]
            |pen| {
                pen.fixed((index + FIRST_ABBREV).into(), id_width);
                let mut fits = pen.field(abbrev.code, record.code.into());
                for (&field, &value) in abbrev.fields.iter().zip(scalars) {
                    fits &= pen.field(field, value);
                }
                fits
            },
        );
        let fits = match abbrev.tail {
            Tail::None => scalars_fit && rest.is_empty() && record.blob.is_none() && record.packed_array.is_none(),
            tail => scalars_fit && self.tail(tail, rest, record),
        };
        match fits {
            true => self.records += 1,
            false => self.end = before,
        }
        fits
    }

    /// Writes the code and the operands of `record`.
    #[inline(always)]
    pub fn unabbreviated(&mut self, record: &Record) {
        self.records += 1;
        let id_width = self.id_width;
        self.write(
            3,
            #[inline(always)]
            |pen| {
                pen.fixed(UNABBREVIATED.into(), id_width);
                pen.vbr6(record.code.into());
                pen.vbr6(record.operands.len() as u64);
            },
        );
        self.numbers(&record.operands);
    }

    /// Writes each number in six-bit chunks.
    #[inline(always)]
    pub fn numbers(&mut self, numbers: &[u64]) {
        for run in numbers.chunks(64) {
            self.write(
                run.len(),
                #[inline(always)]
                |pen| {
                    for &number in run {
                        pen.vbr6(number);
                    }
                },
            );
        }
    }

    /// Appends bytes on a byte boundary.
    pub fn raw(&mut self, bytes: &[u8]) {
        debug_assert_eq!(self.end.spare_bits, 0);
        let (start, end) = (self.end.whole_bytes, self.end.whole_bytes + bytes.len());
        if end > self.bytes.len() {
            grow(&mut self.bytes, end);
        }
        self.bytes[start..end].copy_from_slice(bytes);
        self.end.whole_bytes = end;
    }

    /// Fills in the length of the innermost block, whose end is written.
    fn close(&mut self) {
        let block = self.open.pop().expect("a block is open");
        let words = (self.end.whole_bytes - block.contents_start) as u32 / 4;
        self.bytes[block.contents_start - 4..block.contents_start].copy_from_slice(&words.to_le_bytes());
        self.id_width = block.outer_id_width;
    }

    /// Returns whether the record fitted. If not, what was written is for the caller to take back.
    fn tail(&mut self, tail: Tail, elements: &[u64], record: &Record) -> bool {
        match (tail, record.blob, record.packed_array) {
            (Tail::Array(_), None, Some(array)) => self.write(array.fields(), |pen| pen.bits(array)),
            (Tail::Array(element), None, None) => {
                self.numbers(&[elements.len() as u64]);
                return elements
                    .chunks(64)
                    .all(|run| self.write(run.len(), |pen| run.iter().all(|&value| pen.field(element, value))));
            }
            (Tail::Blob, Some(blob), None) => {
                self.numbers(&[blob.len() as u64]);
                self.write(1, |pen| pen.align());
                self.raw(blob);
                self.write(1, |pen| pen.align());
            }
            _ => return false,
        }
        elements.is_empty()
    }

    /// Lets `write` add up to `fields` numbers.
    #[inline(always)]
    fn write<T>(&mut self, fields: usize, write: impl FnOnce(&mut Pen) -> T) -> T {
        let needed = self.end.whole_bytes + (fields + 1) * FIELD_BYTES;
        if needed > self.bytes.len() {
            grow(&mut self.bytes, needed);
        }
        let mut pen = Pen { bytes: &mut self.bytes, end: self.end };
        let result = write(&mut pen);
        self.end = pen.end;
        result
    }
}

impl Bits<'_> {
    /// How many numbers could take as much room.
    fn fields(self) -> usize {
        (self.end - self.start) / (8 * FIELD_BYTES) + 1
    }
}

#[cold]
fn grow(bytes: &mut Vec<u8>, needed: usize) {
    bytes.resize(needed + needed / 4, 0);
}

/// Writes bits where there is known to be room. It is short-lived, so that it stays in registers.
struct Pen<'w> {
    bytes: &'w mut [u8],
    end: End,
}

impl Pen<'_> {
    /// Writes at most 56 bits.
    #[inline(always)]
    fn fixed(&mut self, value: u64, width: u32) {
        let End { whole_bytes, spare, spare_bits } = self.end;
        let (bits, count) = (spare | value << spare_bits, spare_bits + width);
        self.bytes[whole_bytes..whole_bytes + 8].copy_from_slice(&bits.to_le_bytes());
        self.end =
            End { whole_bytes: whole_bytes + count as usize / 8, spare: bits >> (count & !7), spare_bits: count % 8 };
    }

    #[inline(always)]
    fn vbr(&mut self, mut value: u64, width: u32) {
        let more = 1 << (width - 1);
        // One chunk or two, without a branch between them.
        if width <= 16 && value < more * more {
            let is_long = u64::from(value >= more);
            return self.fixed(value + (value & !(more - 1)) + is_long * more, width << is_long);
        }
        while value >= more {
            self.fixed(value & (more - 1) | more, width);
            value >>= width - 1;
        }
        self.fixed(value, width);
    }

    /// `vbr(value, 6)` without a branch on the number's length.
    #[inline(always)]
    fn vbr6(&mut self, value: u64) {
        if value >= 1 << 20 {
            return self.vbr(value, 6);
        }
        // Adding the upper bits to themselves moves them up by one.
        let halves = value + 3 * (value & !0x3ff);
        let chunks = halves + (halves & 0x3e_03e0);
        const BY_LENGTH: [(u32, u32); 4] = [(0, 6), (0x20, 12), (0x820, 18), (0x2_0820, 24)];
        let (more, width) = BY_LENGTH[[5, 10, 15].iter().filter(|&&bits| value >= 1 << bits).count()];
        self.fixed(chunks | u64::from(more), width);
    }

    /// Returns whether the value fitted.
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

    #[inline(always)]
    fn bits(&mut self, Bits { bytes, mut start, end }: Bits) {
        const STEP: usize = 56;
        loop {
            let width = STEP.min(end - start);
            self.fixed(Cursor::new(bytes, start).peek() & ((1 << width) - 1), width as u32);
            start += width;
            if start == end {
                return;
            }
        }
    }

    fn align(&mut self) {
        let used = (self.end.whole_bytes % 4) as u32 * 8 + self.end.spare_bits;
        self.fixed(0, used.next_multiple_of(32) - used);
    }

    fn definition(&mut self, field: Field) {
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
}

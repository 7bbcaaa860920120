//! Holds a block's records while its abbreviations are not yet known, in about as much memory as the input takes.

use crate::bitstream::Record;

/// Seven bits of a number to a byte, and a top bit that says whether more follow.
pub(super) struct Tape(Vec<u8>);

impl Default for Tape {
    fn default() -> Self {
        Self(Vec::with_capacity(1000))
    }
}

pub(super) enum Taped<'t> {
    Record(&'t Record<'t>),
    /// The inner blocks come here, up to this byte of them.
    BlocksUpTo(usize),
}

// What each entry starts with. Any higher number is a record's, and gives its code.
const BLOCKS: u64 = 0;
/// Of the record that comes next.
const BLOB: u64 = 1;
const FIRST_CODE: u64 = 2;

impl Tape {
    #[inline(always)]
    pub fn record(&mut self, record: &Record) {
        if let Some(blob) = record.blob {
            self.put(BLOB);
            self.put(blob.len() as u64);
            self.0.extend(blob);
        }
        self.put(FIRST_CODE + u64::from(record.code));
        self.put(record.operands.len() as u64);
        for &operand in &record.operands {
            self.put(operand);
        }
    }

    pub fn blocks_up_to(&mut self, end: usize) {
        self.put(BLOCKS);
        self.put(end as u64);
    }

    #[inline(always)]
    pub fn replay(&self, mut see: impl FnMut(Taped)) {
        let (mut rest, mut record) = (self.0.as_slice(), Record::default());
        while !rest.is_empty() {
            let (start, count) = (take(&mut rest), take(&mut rest) as usize);
            match start {
                BLOCKS => see(Taped::BlocksUpTo(count)),
                BLOB => record.blob = rest.split_off(..count),
                _ => {
                    record.code = (start - FIRST_CODE) as u32;
                    record.operands.clear();
                    record.operands.extend((0..count).map(|_| take(&mut rest)));
                    see(Taped::Record(&record));
                    record.blob = None;
                }
            }
        }
    }

    #[inline(always)]
    fn put(&mut self, mut number: u64) {
        while number >= 0x80 {
            self.0.push(number as u8 | 0x80);
            number >>= 7;
        }
        self.0.push(number as u8);
    }
}

#[inline(always)]
fn take(rest: &mut &[u8]) -> u64 {
    let (mut number, mut shift) = (0, 0);
    while let Some(&byte) = rest.split_off_first() {
        number |= u64::from(byte & 0x7f) << shift;
        shift += 7;
        if byte < 0x80 {
            break;
        }
    }
    number
}

//! Reads blocks and records.

use std::ops::Range;

use super::abbrev::{self, Abbrev, Encoding, Field, Tail};
use super::{
    Bits, Cursor, DEFINE_ABBREV, END_BLOCK, ENTER_BLOCK, FIRST_ABBREV, MIN_ID_WIDTH, Record, SET_BLOCK_ID,
    UNABBREVIATED,
};
use crate::base::error::{Error, Result};
use crate::base::limits;

/// A block that has been found but not read. Stepping over one costs nothing, because it states its length.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Block {
    pub id: u32,
    pub id_width: u32,
    start: u32,
    end: u32,
}

impl Block {
    /// The bytes that follow the block's length word.
    pub fn contents(&self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    /// The bytes that the block takes, with the two words that usually introduce one.
    pub fn size(&self) -> usize {
        self.contents().len() + 8
    }

    /// The block that a [`Writer`](super::Writer) has started `bytes` with.
    pub fn first_in(bytes: &[u8]) -> Self {
        let mut cursor = Cursor::new(bytes, MIN_ID_WIDTH as usize);
        Self::step_over(&mut cursor, bytes.len() * 8).expect("a writer's blocks are whole")
    }

    /// Reads what follows an `ENTER_BLOCK`, and leaves the cursor after the block. It must end by bit `limit`.
    pub(super) fn step_over(cursor: &mut Cursor, limit: usize) -> Result<Self> {
        let at = cursor.position();
        let (id, id_width) = (cursor.vbr(8), cursor.vbr(4));
        cursor.align();
        let length = cursor.fixed(32) * 4;
        let start = cursor.position() / 8;
        if start as u64 + length > limit as u64 / 8 {
            return Err(damaged(at, "a block runs past the end of its data, which may be cut short"));
        }
        let (Ok(id), Ok(id_width @ MIN_ID_WIDTH..=32)) = (id.try_into(), id_width.try_into()) else {
            return Err(damaged(at, "a block has an impossible header"));
        };
        let end = start + length as usize;
        cursor.seek(end * 8);
        Ok(Self { id, id_width, start: start as u32, end: end as u32 })
    }
}

/// The abbreviations that BLOCKINFO gives to every later block of each ID.
#[derive(Default)]
pub(crate) struct BlockInfo {
    by_block: [Vec<Abbrev>; 32],
    /// The byte from which they are in force. Zig writes BLOCKINFO after the module's own tables.
    from: u32,
}

impl BlockInfo {
    pub const EMPTY: &Self = &Self { by_block: [const { Vec::new() }; 32], from: 0 };

    pub fn read(bytes: &[u8], block: Block) -> Result<Self> {
        let mut info = Self { from: block.end, ..Self::default() };
        let mut reader = Reader::new(bytes, block, Self::EMPTY);
        let mut record = Record::default();
        let mut served = None;
        while let Some(entry) = reader.next(&mut record)? {
            match (entry, served) {
                (Entry::Record, _) if record.code == SET_BLOCK_ID => served = Some(record.operand(0)),
                // The other records only name things for dump tools.
                (Entry::Record, _) => {}
                (Entry::Abbrev, Some(id)) => {
                    // A higher ID is no block of LLVM's, so nothing will ever be read with its abbreviations.
                    let abbrev = reader.scope.defined.pop();
                    if let Some(abbrevs) = usize::try_from(id).ok().and_then(|id| info.by_block.get_mut(id)) {
                        abbrevs.extend(abbrev);
                        limits::ABBREVIATIONS.check(abbrevs.len())?;
                    }
                }
                _ => return Err(damaged(reader.entry_start, "BLOCKINFO is out of order")),
            }
        }
        Ok(info)
    }

    /// What is in force where a block stands.
    pub fn at(&self, block: Block) -> &Self {
        if block.start >= self.from { self } else { Self::EMPTY }
    }

    pub fn of(&self, block_id: u32) -> &[Abbrev] {
        self.by_block.get(block_id as usize).map_or(&[], Vec::as_slice)
    }
}

/// A block with the abbreviations that it defines itself: enough to read any of its records again.
pub(crate) struct Scope {
    pub block: Block,
    defined: Vec<Abbrev>,
    blobs: Blobs,
}

/// Which records keep their blob. In the others it is read as one more operand for each byte, as LLVM reads it.
#[derive(Clone, Copy)]
pub(crate) enum Blobs {
    All,
    OfCode(u32),
    None,
}

impl Scope {
    /// Reads the record that starts at bit `position`, and returns its length in bits.
    pub fn read<'a>(
        &self,
        bytes: &'a [u8],
        info: &BlockInfo,
        position: usize,
        record: &mut Record<'a>,
    ) -> Result<usize> {
        let mut cursor = Cursor::new(bytes, position);
        let id = cursor.fixed(self.block.id_width) as u32;
        self.decode(id, info.at(self.block).of(self.block.id), false, &mut cursor, record)?;
        Ok(cursor.position() - position)
    }

    #[inline(always)]
    fn abbrev<'s>(&'s self, inherited: &'s [Abbrev], index: u32) -> Option<&'s Abbrev> {
        inherited.get(index as usize).or_else(|| self.defined.get(index as usize - inherited.len()))
    }

    #[inline(always)]
    fn decode<'a>(
        &self,
        id: u32,
        inherited: &[Abbrev],
        packs_text: bool,
        cursor: &mut Cursor<'a>,
        record: &mut Record<'a>,
    ) -> Result<()> {
        let at = cursor.position();
        record.operands.clear();
        (record.blob, record.packed_array) = (None, None);
        let code = if id == UNABBREVIATED {
            record.abbrev = None;
            let code = cursor.vbr6();
            for _ in 0..self.read_count(cursor, 6)? {
                record.operands.push(cursor.vbr6());
            }
            code
        } else {
            let index = id.wrapping_sub(FIRST_ABBREV);
            let abbrev = self.abbrev(inherited, index).ok_or_else(|| damaged(at, "an abbreviation is not defined"))?;
            record.abbrev = Some(index);
            let code = read_field(cursor, abbrev.code);
            for &field in &abbrev.fields {
                record.operands.push(read_field(cursor, field));
            }
            if abbrev.tail != Tail::None {
                *cursor = self.read_tail(abbrev, code, packs_text, *cursor, record)?;
            }
            code
        };
        if cursor.position() > self.end() {
            return Err(damaged(at, "a record runs past the end of its block"));
        }
        record.code = code.try_into().map_err(|_| damaged(at, "a record has an impossible code"))?;
        Ok(())
    }

    /// Takes and returns the cursor by value, so that callers can keep it in registers.
    #[inline(never)]
    fn read_tail<'a>(
        &self,
        abbrev: &Abbrev,
        code: u64,
        packs_text: bool,
        mut cursor: Cursor<'a>,
        record: &mut Record<'a>,
    ) -> Result<Cursor<'a>> {
        let element = match abbrev.tail {
            Tail::Array(element) => element,
            Tail::Blob => return self.read_blob(code, &mut cursor, record).map(|()| cursor),
            _ => return Err(damaged(cursor.position(), "a record uses an ill-formed abbreviation")),
        };
        let (bytes, start) = (cursor.bytes(), cursor.position());
        let count = self.read_count(&mut cursor, 1)?;
        let width = match element {
            Field::Fixed(width) => width.into(),
            Field::Char6 => 6,
            _ => {
                (0..count).for_each(|_| record.operands.push(read_field(&mut cursor, element)));
                return Ok(cursor);
            }
        };
        let first = cursor.position();
        cursor.seek(first.saturating_add(count * width as usize));
        // Any number fits a VBR field, so the record is sure to be written with the same abbreviation.
        if packs_text && matches!(abbrev.fields[..], [Field::Vbr(2..)]) {
            record.packed_array = Some(Bits { bytes, start, end: cursor.position() });
            return Ok(cursor);
        }
        let elements = (0..count).map(|index| Cursor::new(bytes, first + index * width as usize).fixed(width));
        match element {
            Field::Char6 => {
                record.operands.extend(elements.map(|position| u64::from(abbrev::CHAR6[position as usize % 64])))
            }
            _ => record.operands.extend(elements),
        }
        Ok(cursor)
    }

    #[inline(always)]
    fn read_count(&self, cursor: &mut Cursor, least_bits: u64) -> Result<usize> {
        limits::OPERANDS.check(self.read_length(cursor, least_bits)?)
    }

    fn read_blob<'a>(&self, code: u64, cursor: &mut Cursor<'a>, record: &mut Record<'a>) -> Result<()> {
        let length = self.read_length(cursor, 8)? as usize;
        cursor.align();
        let start = cursor.position() / 8;
        cursor.seek((start + length) * 8);
        cursor.align();
        let blob =
            cursor.bytes().get(start..start + length).ok_or_else(|| damaged(start * 8, "a blob is cut short"))?;
        match self.blobs {
            Blobs::All => record.blob = Some(blob),
            Blobs::OfCode(kept) if code == u64::from(kept) => record.blob = Some(blob),
            _ => {
                limits::OPERANDS.check(length)?;
                record.operands.extend(blob.iter().map(|&byte| u64::from(byte)));
            }
        }
        Ok(())
    }

    /// Reads a count of things that take at least `least_bits` each, and believes it only if they can fit.
    #[inline(always)]
    fn read_length(&self, cursor: &mut Cursor, least_bits: u64) -> Result<u64> {
        let at = cursor.position();
        let length = cursor.vbr6();
        if length.saturating_mul(least_bits) > self.end().saturating_sub(at) as u64 {
            return Err(damaged(at, "a record claims more operands than its block can hold"));
        }
        Ok(length)
    }

    #[inline(always)]
    fn end(&self) -> usize {
        self.block.end as usize * 8
    }
}

/// What a [`Reader`] came to.
pub(crate) enum Entry {
    /// A record, now in the caller's buffer.
    Record,
    /// A definition, now [`Reader::last_abbrev`].
    Abbrev,
    /// A nested block, which the reader has stepped over.
    Block(Block),
}

/// Goes through the entries of one block.
pub(crate) struct Reader<'a, 'i> {
    cursor: Cursor<'a>,
    scope: Scope,
    inherited: &'i [Abbrev],
    entry_start: usize,
    /// Whether to leave the text of a record that is one number and a name as a [`Record::packed_array`].
    pub packs_text: bool,
}

impl<'a, 'i> Reader<'a, 'i> {
    pub fn new(bytes: &'a [u8], block: Block, info: &'i BlockInfo) -> Self {
        let start = block.start as usize * 8;
        let scope = Scope { block, defined: Vec::new(), blobs: Blobs::All };
        Self {
            cursor: Cursor::new(bytes, start),
            scope,
            inherited: info.of(block.id),
            entry_start: start,
            packs_text: false,
        }
    }

    pub fn keeping(mut self, blobs: Blobs) -> Self {
        self.scope.blobs = blobs;
        self
    }

    /// The next entry, or `None` at the end of the block.
    #[inline(always)]
    pub fn next(&mut self, record: &mut Record<'a>) -> Result<Option<Entry>> {
        let mut cursor = self.cursor;
        self.entry_start = cursor.position();
        let id = cursor.fixed(self.scope.block.id_width) as u32;
        if id < UNABBREVIATED {
            self.cursor = cursor;
            return self.structure(id);
        }
        self.scope.decode(id, self.inherited, self.packs_text, &mut cursor, record)?;
        self.cursor = cursor;
        Ok(Some(Entry::Record))
    }

    /// The bit at which the last entry started.
    pub fn entry_start(&self) -> usize {
        self.entry_start
    }

    /// The bit at which the next entry starts.
    pub fn position(&self) -> usize {
        self.cursor.position()
    }

    /// Goes on at bit `position`, and returns what that passes over. It must be only records.
    #[inline]
    pub fn skip_to(&mut self, position: usize) -> Bits<'a> {
        let passed = Bits { bytes: self.cursor.bytes(), start: self.position(), end: position };
        self.cursor.seek(position);
        passed
    }

    pub fn last_abbrev(&self) -> &Abbrev {
        self.scope.defined.last().expect("only asked for after a definition")
    }

    /// Those that are in force, in the order of their indices.
    pub fn abbrevs(&self) -> impl Iterator<Item = &Abbrev> {
        self.inherited.iter().chain(&self.scope.defined)
    }

    /// The abbreviation that `record` was read with, and its index.
    #[inline(always)]
    pub fn abbrev_of(&self, record: &Record) -> Option<(u32, &Abbrev)> {
        let index = record.abbrev?;
        Some((index, self.scope.abbrev(self.inherited, index)?))
    }

    pub fn into_scope(self) -> Scope {
        self.scope
    }

    fn structure(&mut self, id: u32) -> Result<Option<Entry>> {
        match id {
            END_BLOCK => {
                self.cursor.align();
                if self.cursor.position() != self.scope.end() {
                    return Err(damaged(self.entry_start, "a block does not end where its header says"));
                }
                Ok(None)
            }
            ENTER_BLOCK => Ok(Some(Entry::Block(Block::step_over(&mut self.cursor, self.scope.end())?))),
            _ => {
                debug_assert_eq!(id, DEFINE_ABBREV);
                let entries = limits::ABBREVIATION_FIELDS.check(self.cursor.vbr(5))?;
                let abbrev =
                    read_abbrev(&mut self.cursor, entries).filter(|_| self.cursor.position() <= self.scope.end());
                self.scope
                    .defined
                    .push(abbrev.ok_or_else(|| damaged(self.entry_start, "an abbreviation is ill-formed"))?);
                limits::ABBREVIATIONS.check(self.scope.defined.len())?;
                Ok(Some(Entry::Abbrev))
            }
        }
    }
}

#[inline(always)]
fn read_field(cursor: &mut Cursor, field: Field) -> u64 {
    match field {
        Field::Literal(value) => value,
        Field::Fixed(width) => cursor.fixed(width.into()),
        Field::Vbr(6) => cursor.vbr6(),
        Field::Vbr(0) => 0,
        Field::Vbr(width) => cursor.vbr(width.into()),
        Field::Char6 => abbrev::CHAR6[cursor.fixed(6) as usize].into(),
    }
}

fn read_abbrev(cursor: &mut Cursor, entries: usize) -> Option<Abbrev> {
    let entries = &mut [Encoding::Blob; limits::ABBREVIATION_FIELDS.0][..entries];
    for entry in entries.iter_mut() {
        *entry = read_encoding(cursor)?;
    }
    (!entries.is_empty()).then(|| Abbrev::from_definition(entries))
}

fn read_encoding(cursor: &mut Cursor) -> Option<Encoding> {
    if cursor.fixed(1) == 1 {
        return Some(Encoding::Field(Field::Literal(cursor.vbr(8))));
    }
    let encoding = Some(cursor.fixed(3)).filter(|&encoding| encoding != abbrev::LITERAL)?;
    Encoding::new(encoding, || cursor.vbr(5))
}

#[cold]
pub(super) fn damaged(bit: usize, what: &str) -> Error {
    Error::malformed(format!("damaged bitcode: {what}")).at(bit / 8)
}

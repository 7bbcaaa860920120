//! One fixed set of abbreviations that puts every record on a byte boundary, so that a general compressor sees equal
//! records as equal bytes.
//!
//! IDs take a byte, and so does each chunk of an operand. An array states its length in chunks of six bits, so each
//! abbreviation with an array has a field before it that makes up the rest of a byte for some lengths.

use super::{Encoder, Sink};
use crate::bitstream::Field::{self, Fixed, Literal, Vbr};
use crate::bitstream::{Abbrev, BLOCKINFO, MIN_ID_WIDTH, Record, SET_BLOCK_ID, Tail, Writer};
use crate::schema::codes::{block, constant, instruction, metadata, module, types};
use crate::schema::instructions::CALL_EXPLICIT_TYPE;
use crate::schema::strings;

const ID_WIDTH: u32 = 8;
const ANY: Field = Vbr(8);
const BYTE: Field = Fixed(8);
/// The flags that dxc gives arithmetic on floats.
const FAST: Field = Literal(31);
/// Of floats: add, subtract, multiply and divide.
const ARITHMETIC: [u64; 4] = [0, 1, 2, 4];

pub(crate) struct Compressible {
    blocks: Vec<Scheme>,
}

/// The abbreviations of one kind of block. A record takes the first that fits and keeps it whole bytes long.
struct Scheme {
    block_id: u32,
    abbrevs: Vec<Abbrev>,
    /// By abbreviation: the bits of its fields that do not make up a byte.
    odd_bits: Vec<u32>,
    /// By code, the abbreviations to try. The last entry serves all higher codes.
    by_code: Vec<Mask>,
}

/// A bit for each abbreviation of a scheme.
type Mask = u32;

impl Compressible {
    /// With `has_blobs` the module is a modern one, which has more kinds of block too.
    pub fn new(has_blobs: bool) -> Self {
        let text = || arrays_of(BYTE).collect::<Vec<_>>();
        let mut metadata = vec![fields(metadata::VALUE, &[ANY; 2]), array(metadata::NODE, &[Fixed(2)])];
        metadata.extend(has_blobs.then(strings::abbrev).into_iter().chain(text()));
        let mut special = vec![
            (block::MODULE, Vec::new()),
            (block::ATTRIBUTE_LISTS, Vec::new()),
            (block::ATTRIBUTE_GROUPS, Vec::new()),
            (block::CONSTANTS, for_constants()),
            (block::FUNCTION, for_instructions()),
            (block::VALUE_NAMES, Vec::new()),
            (block::METADATA, metadata),
            (block::ATTACHMENTS, Vec::new()),
            (block::TYPES, vec![fields(types::POINTER, &[ANY, Literal(0)])]),
        ];
        // Not a summary: linkers read that without BLOCKINFO.
        let modern = [block::BUNDLE_TAGS, block::METADATA_KINDS, block::SYNC_SCOPES];
        special.extend(modern.into_iter().filter(|_| has_blobs).map(|block_id| (block_id, Vec::new())));
        Self { blocks: special.into_iter().map(|(block_id, abbrevs)| Scheme::new(block_id, abbrevs)).collect() }
    }

    /// Comes after the module's version. The block at its end gets back to a byte boundary.
    fn introduce(&self, out: &mut Writer) {
        let (own, shared) = self.blocks.split_first().expect("the module's scheme is first");
        own.abbrevs.iter().for_each(|abbrev| out.define(abbrev));
        out.enter(BLOCKINFO, MIN_ID_WIDTH);
        for scheme in shared {
            out.unabbreviated(&Record::new(SET_BLOCK_ID, [scheme.block_id.into()]));
            scheme.abbrevs.iter().for_each(|abbrev| out.define(abbrev));
        }
        out.exit();
    }
}

fn for_instructions() -> Vec<Abbrev> {
    use instruction::{BINOP, BRANCH, CALL, CAST, COMPARE, EXTRACT_VALUE, PHI, SELECT};
    let call = |rest: &[Field]| [&[Fixed(2), Literal(CALL_EXPLICIT_TYPE), Fixed(6)], rest].concat();
    let mut abbrevs: Vec<Abbrev> = (3..=5).map(|count| fields(CALL, &call(&[ANY; 5][..count]))).collect();
    abbrevs.extend([Fixed(2), Fixed(10)].map(|attributes| array(CALL, &[attributes, Literal(CALL_EXPLICIT_TYPE)])));
    for operand in [Fixed(4), ANY] {
        abbrevs.extend(ARITHMETIC.map(|opcode| fields(BINOP, &[operand, operand, Literal(opcode), FAST])));
    }
    abbrevs.extend([fields(EXTRACT_VALUE, &[Fixed(6), Fixed(2)]), fields(CAST, &[Fixed(4), ANY, Fixed(4)])]);
    let lengths = [
        (BINOP, 3),
        (BINOP, 4),
        (COMPARE, 3),
        (COMPARE, 4),
        (SELECT, 3),
        (BRANCH, 1),
        (BRANCH, 3),
        (PHI, 5),
        (EXTRACT_VALUE, 2),
        (CAST, 3),
    ];
    abbrevs.extend(lengths.map(|(code, length)| fields(code, &[ANY; 5][..length])));
    abbrevs
}

fn for_constants() -> Vec<Abbrev> {
    use constant::{FLOAT, INTEGER, NULL, SET_TYPE, UNDEF};
    let one_number = [SET_TYPE, INTEGER, FLOAT].map(|code| fields(code, &[ANY]));
    one_number.into_iter().chain([NULL, UNDEF].map(|code| fields(code, &[]))).collect()
}

fn fields(code: u32, fields: &[Field]) -> Abbrev {
    Abbrev { code: Literal(code.into()), fields: fields.to_vec(), tail: Tail::None }
}

fn array(code: u32, before: &[Field]) -> Abbrev {
    Abbrev { tail: Tail::Array(ANY), ..fields(code, before) }
}

/// For any record, whether its length takes one, two, three or four chunks.
fn arrays_of(element: Field) -> impl Iterator<Item = Abbrev> {
    [10, 12, 14, 8].into_iter().map(move |width| Abbrev {
        code: Fixed(width),
        fields: Vec::new(),
        tail: Tail::Array(element),
    })
}

impl Scheme {
    fn new(block_id: u32, mut abbrevs: Vec<Abbrev>) -> Self {
        abbrevs.extend(arrays_of(ANY));
        let width = |field: &Field| if let Fixed(width) = *field { width.into() } else { 0u32 };
        let odd_bits = abbrevs
            .iter()
            .map(|abbrev| abbrev.fields.iter().chain([&abbrev.code]).map(width).sum::<u32>() % 8)
            .collect();
        let serving = |code: u64| {
            let serves = |abbrev: &Abbrev| matches!(abbrev.code, Fixed(_)) || abbrev.code == Literal(code);
            abbrevs.iter().rfold(0, |mask: Mask, abbrev| mask << 1 | Mask::from(serves(abbrev)))
        };
        let code = |abbrev: &Abbrev| if let Literal(code) = abbrev.code { code } else { 0 };
        let by_code = (0..=abbrevs.iter().map(code).max().unwrap_or(0) + 1).map(serving).collect();
        assert!(abbrevs.len() <= Mask::BITS as usize);
        Self { block_id, abbrevs, odd_bits, by_code }
    }

    #[inline]
    fn write(&self, record: &Record, out: &mut Writer) {
        const BITS_PER_CHUNK: u32 = 5;
        let mut untried = self.by_code[(record.code as usize).min(self.by_code.len() - 1)];
        while untried != 0 {
            let index = untried.trailing_zeros();
            untried &= untried - 1;
            let (abbrev, odd_bits) = (&self.abbrevs[index as usize], self.odd_bits[index as usize]);
            let Some(rest) = record.operands.len().checked_sub(abbrev.fields.len()) else { continue };
            let is_whole = match abbrev.tail {
                Tail::None => rest == 0,
                Tail::Array(_) => (odd_bits + 6 * (rest.max(1).ilog2() / BITS_PER_CHUNK + 1)).is_multiple_of(8),
                _ => true,
            };
            if is_whole && out.abbreviated(record, index, abbrev) {
                return;
            }
        }
        out.record(record, None);
    }
}

pub(crate) struct CompressibleSink<'w> {
    encoder: &'w Compressible,
    out: &'w mut Writer,
    /// `None` for a block that has no scheme.
    open: Vec<Option<&'w Scheme>>,
    awaits_introduction: bool,
}

impl Encoder for Compressible {
    type Sink<'w> = CompressibleSink<'w>;

    fn sink<'w>(&'w self, out: &'w mut Writer) -> CompressibleSink<'w> {
        CompressibleSink { encoder: self, out, open: Vec::new(), awaits_introduction: false }
    }
}

impl CompressibleSink<'_> {
    fn introduce_once(&mut self) {
        if std::mem::take(&mut self.awaits_introduction) {
            self.encoder.introduce(self.out);
        }
    }
}

impl Sink for CompressibleSink<'_> {
    fn enter(&mut self, block_id: u32, _: u32) {
        self.introduce_once();
        Writer::enter(self.out, block_id, ID_WIDTH);
        self.open.push(self.encoder.blocks.iter().find(|scheme| scheme.block_id == block_id));
        self.awaits_introduction = block_id == block::MODULE;
    }

    #[inline]
    fn record(&mut self, record: &Record, _: Option<(u32, &Abbrev)>) {
        if self.awaits_introduction && record.code == module::VERSION {
            return self.out.unabbreviated(record);
        }
        self.introduce_once();
        match self.open.last().expect("a record is in a block") {
            Some(scheme) => scheme.write(record, self.out),
            None => self.out.unabbreviated(record),
        }
    }

    fn exit(&mut self, block_id: u32) {
        self.open.pop();
        Sink::exit(&mut self.out, block_id);
    }

    fn append(&mut self, blocks: Writer) {
        self.introduce_once();
        self.out.append(blocks);
    }
}

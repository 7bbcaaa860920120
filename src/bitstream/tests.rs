use bitstream_reader::{BitBuffer, BitStream, LittleEndian};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::base::error::Result;

/// Reads a block and writes it again, entry by entry.
fn rewrite(bytes: &[u8], block: Block, outer: &BlockInfo, out: &mut Writer) -> Result<()> {
    let (mut reader, mut record, mut own) = (Reader::new(bytes, block, outer), Record::default(), None);
    out.enter(block.id, block.id_width);
    while let Some(entry) = reader.next(&mut record)? {
        match entry {
            Entry::Record => out.record(&record, reader.abbrev_of(&record)),
            Entry::Abbrev => out.define(reader.last_abbrev()),
            Entry::Block(inner) => {
                rewrite(bytes, inner, own.as_ref().unwrap_or(outer), out)?;
                if inner.id == BLOCKINFO {
                    own = Some(BlockInfo::read(bytes, inner)?);
                }
            }
        }
    }
    out.exit();
    Ok(())
}

#[test]
fn reading_and_writing_back_is_bit_identical() {
    let mut checked = 0;
    for path in glob::glob("testdata/*/*/input.[bd][cx]*").unwrap().map(Result::unwrap) {
        let file = std::fs::read(&path).unwrap();
        // In a container, each module comes right after its size.
        let starts = (4..file.len()).filter(|&at| file.starts_with(b"DXBC") && file[at..].starts_with(b"BC\xc0\xde"));
        let modules = starts.map(|at| &file[at..][..u32::from_le_bytes(file[at - 4..at].try_into().unwrap()) as usize]);
        for bitcode in modules.chain(Stream::starts(&file).then_some(file.as_slice())) {
            let stream = Stream::open(bitcode).unwrap();
            let all_blocks = |out: &mut Writer| {
                stream.blocks.iter().try_for_each(|&block| rewrite(stream.bytes, block, BlockInfo::EMPTY, out))
            };
            // An ill-formed abbreviation comes back as a stand-in.
            let has_ill_formed = path.ends_with("zig-writer/input.bc");
            assert_eq!(stream.rewrite(0, all_blocks).unwrap() != bitcode, has_ill_formed, "{}", path.display());
            checked += 1;
        }
    }
    assert!(checked > 150);
}

fn number() -> impl Strategy<Value = u64> {
    (any::<u64>(), 0..64u32).prop_map(|(bits, shift)| bits >> shift)
}

fn element() -> impl Strategy<Value = Field> {
    prop_oneof![(1..=32u8).prop_map(Field::Fixed), (2..=32u8).prop_map(Field::Vbr), Just(Field::Char6)]
}

fn abbrev() -> impl Strategy<Value = Abbrev> {
    let field = prop_oneof![4 => element(), 1 => (0..3u64).prop_map(Field::Literal), 1 => Just(Field::Fixed(0)), 1 => Just(Field::Vbr(0))];
    let tail = prop_oneof![Just(Tail::None), element().prop_map(Tail::Array)];
    (prop::collection::vec(field, 0..4), tail).prop_map(|(fields, tail)| Abbrev { code: Field::Vbr(3), fields, tail })
}

/// `None` if it is longer than any number, or runs past the end.
fn their_vbr(bits: &mut BitStream<LittleEndian>, width: usize) -> Option<u64> {
    let mut value = 0;
    for shift in (0..64).step_by(width - 1) {
        value |= bits.read_int::<u64>(width - 1).ok()? << shift;
        if !bits.read_bool().ok()? {
            return Some(value);
        }
    }
    None
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 2000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn the_cursor_reads_what_bitstream_reader_does(
        bytes in prop::collection::vec(prop_oneof![any::<u8>(), Just(0xff)], 0..64),
        fields in prop::collection::vec(element(), 1..40),
    ) {
        let (mut ours, mut theirs) = (Cursor::new(&bytes, 0), BitStream::new(BitBuffer::new(bytes.clone(), LittleEndian)));
        for field in fields {
            let (value, expected) = match field {
                Field::Fixed(width) => (ours.fixed(width.into()), theirs.read_int(width.into()).ok()),
                Field::Vbr(width) => (ours.vbr(width.into()), their_vbr(&mut theirs, width.into())),
                _ => (ours.vbr6(), their_vbr(&mut theirs, 6)),
            };
            let Some(expected) = expected else {
                prop_assert!(ours.position() > 8 * bytes.len());
                break;
            };
            prop_assert_eq!((value, ours.position()), (expected, theirs.pos()));
        }
    }

    #[test]
    fn a_record_reads_back_whether_or_not_it_fits_its_abbreviation(
        abbrev in abbrev(),
        records in prop::collection::vec((0..200u32, prop::collection::vec(prop_oneof![number(), 0..128u64], 0..6)), 1..8),
    ) {
        let mut writer = Writer::with_capacity(0);
        writer.raw(b"BC\xc0\xde");
        writer.enter(8, 3);
        writer.define(&abbrev);
        records.iter().for_each(|(code, operands)| writer.record(&Record::new(*code, operands.clone()), Some((0, &abbrev))));
        writer.exit();

        let bytes = writer.finish();
        let mut reader = Reader::new(&bytes, Stream::open(&bytes).unwrap().blocks[0], BlockInfo::EMPTY);
        let (mut record, mut read) = (Record::default(), Vec::new());
        while let Some(entry) = reader.next(&mut record).unwrap() {
            match entry {
                Entry::Abbrev => prop_assert_eq!(reader.last_abbrev(), &abbrev),
                _ => read.push((record.code, record.operands.clone())),
            }
        }
        prop_assert_eq!(read, records);
    }
}

//! The compact encoding: the same records, within what every reader of DXIL takes.

mod support;

use llvm_bitcode::bitcode::{BitcodeElement, Payload};
use support::bits::{self, Node, Op};
use support::{container, good_cases};

const BLOCKINFO: u64 = 0;
const MODULE: u64 = 8;
const METADATA: u64 = 15;

/// The modules of every case, trimmed, and the same compacted.
fn pairs() -> impl Iterator<Item = (String, Vec<u8>, Vec<u8>)> {
    good_cases().flat_map(|case| {
        let mut options = case.options();
        let plain = dxtrim::trim(&case.input, &options).unwrap().bytes.into_owned();
        options.compact = true;
        let compact = dxtrim::trim(&case.input, &options).unwrap().bytes.into_owned();
        assert!(compact.len() < plain.len(), "{}", case.name);
        let modules = container::modules(&plain).into_iter().zip(container::modules(&compact));
        modules.map(move |(plain, compact)| (case.name.clone(), plain, compact))
    })
}

fn check_abbreviation(ops: &[Op]) {
    assert!(matches!(ops[0], Op::Literal(_)), "{ops:?}");
    for (index, op) in ops.iter().enumerate() {
        match op {
            Op::Vbr(width) => assert!((2..=8).contains(width), "{ops:?}"),
            Op::Fixed(width) => assert!((1..=31).contains(width), "{ops:?}"),
            Op::Array => assert!(matches!(ops[index + 1..], [Op::Fixed(_) | Op::Vbr(_) | Op::Char6]), "{ops:?}"),
            Op::Blob => panic!("{ops:?}"),
            Op::Literal(_) | Op::Char6 => {}
        }
    }
}

fn block_ids(nodes: &[Node]) -> Vec<u64> {
    let mut ids = Vec::new();
    bits::visit(nodes, 0, &mut |_, node| {
        ids.extend(if let Node::Block { id: id @ 1.., .. } = node { Some(*id) } else { None })
    });
    ids
}

#[test]
fn dxil_stays_within_the_readers_limits() {
    for (name, plain, compact) in pairs().filter(|(name, ..)| name.starts_with("dxil")) {
        let nodes = bits::read(&compact);
        assert!(matches!(nodes[..], [Node::Block { id: MODULE, .. }]), "{name}");
        assert_eq!(
            compact.len(),
            12 + 4 * u32::from_le_bytes(compact[8..12].try_into().unwrap()) as usize,
            "{name} is padded"
        );

        let (mut block_infos, mut follows_name) = (0, false);
        bits::visit(&nodes, 1, &mut |parent, node| {
            assert!(!follows_name || matches!(node, Node::Record { code: 10, .. }), "{name}");
            follows_name = parent == METADATA && matches!(node, Node::Record { code: 4, .. });
            match (parent, node) {
                (_, Node::Define(ops)) => check_abbreviation(ops),
                (MODULE, Node::Block { id: BLOCKINFO, .. }) => block_infos += 1,
                (MODULE, Node::Record { code: 1, operands, .. }) => assert_eq!(operands, &[1]),
                (BLOCKINFO, Node::Record { operands, .. }) => assert_ne!(operands, &[MODULE]),
                (METADATA, Node::Record { code: 1, abbrev: Some(ops), .. }) => {
                    assert!(matches!(ops[1..], [Op::Array, Op::Fixed(8) | Op::Char6]), "{name}: {ops:?}");
                }
                _ => {}
            }
        });
        assert!(block_infos <= 1, "{name}");
        let mut original = block_ids(&bits::read(&plain)).into_iter();
        assert!(
            block_ids(&nodes).iter().all(|id| original.any(|other| other == *id)),
            "{name} has new or moved blocks"
        );
    }
}

/// Every record as `llvm-bitcode` reads it, but for those that compacting may drop.
fn records(elements: &mut [BitcodeElement], block: u32, found: &mut Vec<(u32, u64, Vec<u64>)>) {
    for element in elements {
        match element {
            // Use-lists, bundle tags, metadata kinds and the linker's symbol table.
            BitcodeElement::Block(inner) if [18, 21, 22, 25].contains(&inner.id) => {}
            BitcodeElement::Block(inner) => records(&mut inner.elements, inner.id, found),
            BitcodeElement::Record(record) if (block, record.id) == (15, 6) => {}
            BitcodeElement::Record(record) => {
                let mut operands = record.fields().to_vec();
                match record.take_payload() {
                    Some(Payload::Array(elements)) => operands.extend(elements),
                    Some(Payload::Char6String(text)) => operands.extend(text.bytes().map(u64::from)),
                    Some(Payload::Blob(bytes)) => operands.extend(bytes.into_iter().map(u64::from)),
                    None => {}
                }
                found.push((block, record.id, operands));
            }
        }
    }
}

#[test]
fn a_second_reader_finds_the_same_records() {
    let read = |bitcode: &[u8]| {
        let mut found = Vec::new();
        records(&mut llvm_bitcode::Bitcode::new(bitcode).ok()?.elements, 0, &mut found);
        Some(found)
    };
    let mut identical = 0;
    for (name, plain, compact) in pairs() {
        let compact = read(&compact).expect(&name);
        // That crate refuses the zero-width fields that LLVM itself writes for a module with one type.
        let Some(plain) = read(&plain) else { continue };
        // Dropping a tag or a table entry that nothing uses renumbers what follows it.
        let codes = |records: &[(u32, u64, Vec<u64>)]| {
            records.iter().filter(|record| record.0 == 12).map(|record| record.1).collect::<Vec<_>>()
        };
        assert_eq!(codes(&plain), codes(&compact), "{name}");
        let has_bundles = codes(&plain).contains(&55);
        assert!(plain == compact || has_bundles || compact.len() < plain.len(), "{name}");
        identical += usize::from(plain == compact);
    }
    assert!(identical > 140, "{identical}");
}

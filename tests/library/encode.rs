//! The compact and compressible encodings: the same records, within what every reader of DXIL takes.

use std::collections::BTreeMap;

use crate::support;
use crate::support::bits::{self, Node, Op};
use crate::support::{container, good_cases};
use dxtrim::Strip;
use llvm_bitcode::bitcode::{BitcodeElement, Payload};

const BLOCKINFO: u64 = 0;
const MODULE: u64 = 8;
const FUNCTION: u64 = 12;
const VALUE_NAMES: u64 = 14;
const METADATA: u64 = 15;
const ATTACHMENTS: u64 = 16;
const USE_LISTS: u64 = 18;
const BUNDLE_TAGS: u64 = 21;
const KINDS: u64 = 22;
const SYMBOL_TABLE: u64 = 25;

// Record codes.
const KIND: u64 = 6;
const GLOBAL_ATTACHMENT: u64 = 36;
const BUNDLE: u64 = 55;

/// The cases that a trim leaves alone although their tables have unused entries, which either encoding drops.
const HAVE_UNUSED_ENTRIES: [&str; 2] = ["dxil/clang-export-kept-on-request", "dxil/clang-unused-cbuffer"];

/// The modules of every case, trimmed, and the same in each encoding.
fn pairs(also_strip: Option<Strip>) -> impl Iterator<Item = (String, Vec<u8>, Vec<u8>)> {
    [true, false].into_iter().flat_map(move |is_compact| pairs_in(is_compact, also_strip))
}

fn pairs_in(is_compact: bool, also_strip: Option<Strip>) -> impl Iterator<Item = (String, Vec<u8>, Vec<u8>)> {
    good_cases().flat_map(move |case| {
        let mut options = case.options();
        options.strip.extend(also_strip);
        let plain = dxtrim::trim(&case.input, &options).unwrap().bytes.into_owned();
        (options.compact, options.compressible) = (is_compact, !is_compact);
        let compact = dxtrim::trim(&case.input, &options).unwrap().bytes.into_owned();
        assert!(compact.len() < plain.len() || !is_compact, "{}", case.name);
        let (plain, compact) = (container::modules(&plain), container::modules(&compact));
        assert_eq!(plain.len(), compact.len(), "{}", case.name);
        plain.into_iter().zip(compact).map(move |(plain, compact)| (case.name.clone(), plain, compact))
    })
}

fn check_abbreviation(ops: &[Op]) {
    assert!(matches!(ops[0], Op::Literal(_) | Op::Fixed(_)), "{ops:?}");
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
    for (name, plain, compact) in pairs(None).filter(|(name, ..)| name.starts_with("dxil")) {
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

/// The bits that a record takes after its ID.
fn bits_of(ops: &[Op], code: u64, operands: &[u64]) -> u64 {
    let bits = |op: Op, value: u64| match op {
        Op::Fixed(width) => width,
        Op::Vbr(width) => width * u64::from(value.max(1).ilog2() + 1).div_ceil(width - 1),
        Op::Char6 => 6,
        _ => 0,
    };
    let scalars = ops.iter().position(|&op| op == Op::Array).unwrap_or(ops.len());
    let values = [&[code], operands].concat();
    let length = if scalars < ops.len() { bits(Op::Vbr(6), (values.len() - scalars) as u64) } else { 0 };
    length
        + values
            .iter()
            .enumerate()
            .map(|(index, &value)| bits(if index < scalars { ops[index] } else { ops[scalars + 1] }, value))
            .sum::<u64>()
}

#[test]
fn compressible_records_are_whole_bytes_under_one_set_of_abbreviations() {
    let mut sets = Vec::new();
    for (name, _, module) in pairs_in(false, None).filter(|(name, ..)| name.starts_with("dxil")) {
        let (nodes, mut set) = (bits::read(&module), Vec::new());
        bits::visit(&nodes, 1, &mut |parent, node| match (parent, node) {
            (_, Node::Define(ops)) => set.push(ops.clone()),
            (BLOCKINFO, _) | (MODULE, Node::Record { code: 1, .. }) | (_, Node::Block { .. }) => {}
            (_, Node::Record { code, operands, abbrev, .. }) => {
                assert_eq!(abbrev.as_ref().map(|ops| bits_of(ops, *code, operands) % 8), Some(0), "{name}: {node:?}");
            }
        });
        sets.push(set);
    }
    assert!(sets.len() > 50 && sets.iter().all(|set| *set == sets[0]));
}

#[test]
fn the_two_encodings_exclude_each_other() {
    let both = support::options(|options| (options.compact, options.compressible) = (true, true));
    assert_eq!(dxtrim::trim(&support::input(support::RT), &both).unwrap_err().kind(), dxtrim::ErrorKind::Options);
}

/// A record, or the start or end of a block.
#[derive(Clone, Debug, PartialEq)]
enum Entry {
    Enter(u64),
    Record { block: u64, code: u64, operands: Vec<u64> },
    Exit,
}

/// A blob's bytes count as more operands.
fn entries(nodes: &[Node], block: u64, found: &mut Vec<Entry>) {
    for node in nodes {
        match node {
            Node::Define(_) | Node::Block { id: BLOCKINFO, .. } => {}
            Node::Block { id, nodes } => {
                found.push(Entry::Enter(*id));
                entries(nodes, *id, found);
                found.push(Entry::Exit);
            }
            Node::Record { code, operands, blob, .. } => {
                let operands = operands.iter().copied().chain(blob.iter().flatten().map(|&byte| byte.into()));
                found.push(Entry::Record { block, code: *code, operands: operands.collect() });
            }
        }
    }
}

fn read(bitcode: &[u8]) -> Vec<Entry> {
    let mut found = Vec::new();
    entries(&bits::read(bitcode), 0, &mut found);
    found
}

/// All that a module says. Metadata kinds and bundle tags are spelt out where they are used, since compacting drops
/// the unused ones, and what is only derived from the rest is left out.
fn content(module: &[Entry]) -> Vec<Entry> {
    let (mut kinds, mut tags, mut found) = (BTreeMap::new(), Vec::new(), Vec::new());
    for entry in module {
        match entry {
            Entry::Record { block: METADATA | KINDS, code: KIND, operands } => {
                kinds.insert(operands[0], &operands[1..]);
            }
            Entry::Record { block: BUNDLE_TAGS, operands, .. } => tags.push(operands.as_slice()),
            _ => {}
        }
    }
    for mut entry in module.iter().cloned() {
        if let Entry::Record { block, code, operands } = &mut entry {
            match (*block, *code) {
                (METADATA | KINDS, KIND) | (BUNDLE_TAGS, _) => continue,
                place if is_derived(place) => continue,
                (FUNCTION, BUNDLE) => {
                    let tag = tags.get(operands[0] as usize).copied().unwrap_or_default();
                    *operands = [tag, &operands[1..]].concat();
                }
                (ATTACHMENTS, _) | (METADATA, GLOBAL_ATTACHMENT) => {
                    let used: Vec<u64> = operands[operands.len() % 2..].iter().step_by(2).copied().collect();
                    operands.extend(used.iter().flat_map(|kind| kinds.get(kind).copied().unwrap_or_default()));
                }
                _ => {}
            }
        }
        if entry == Entry::Exit && matches!(found.last(), Some(Entry::Enter(_))) {
            found.pop();
        } else {
            found.push(entry);
        }
    }
    found
}

fn is_derived((block, code): (u64, u64)) -> bool {
    const NAMES_OFFSET: u64 = 13;
    const MODULE_HASH: u64 = 17;
    const BODY_OFFSET: u64 = 3;
    const INDEX_OFFSET: u64 = 38;
    const INDEX: u64 = 39;
    matches!(
        (block, code),
        (USE_LISTS | SYMBOL_TABLE, _)
            | (MODULE, NAMES_OFFSET | MODULE_HASH)
            | (VALUE_NAMES, BODY_OFFSET)
            | (METADATA, INDEX_OFFSET | INDEX)
    )
}

/// The first place where two modules say different things.
fn difference(plain: &[Entry], compact: &[Entry]) -> Option<String> {
    let (plain, compact) = (content(plain), content(compact));
    let place = (0..plain.len().max(compact.len())).find(|&place| plain.get(place) != compact.get(place))?;
    Some(format!("{:?} became {:?}", plain.get(place), compact.get(place)))
}

#[test]
fn the_content_is_the_same() {
    let mut differing = BTreeMap::new();
    for (name, plain, compact) in pairs(None) {
        differing.extend(difference(&read(&plain), &read(&compact)).map(|difference| (name, difference)));
    }
    assert!(differing.keys().eq(HAVE_UNUSED_ENTRIES), "{differing:#?}");
}

/// Stripping names always rewrites, so here both sides have lost their unused entries.
#[test]
fn the_content_is_the_same_once_unused_entries_are_gone() {
    for (name, plain, compact) in pairs(Some(Strip::Names)) {
        assert_eq!(difference(&read(&plain), &read(&compact)), None, "{name}");
    }
}

#[test]
fn any_wrong_or_missing_record_is_a_difference() {
    for case in ["bitcode/funclets", "bitcode/metadata-is-not-a-use", "dxil/lib-noinline-callees"] {
        let input = support::input(case);
        let output = dxtrim::trim(&input, &support::options(|options| options.compact = true)).unwrap().bytes;
        let module = read(&container::modules(&output)[0]);
        for (place, entry) in module.iter().enumerate() {
            let Entry::Record { block, code, operands } = entry else { continue };
            let (mut without, mut changed) = (module.clone(), module.clone());
            without.remove(place);
            let mut operands = operands.clone();
            operands.push(1);
            changed[place] = Entry::Record { block: *block, code: *code, operands };
            for wrong in [without, changed] {
                assert!(difference(&module, &wrong).is_some(), "{case}: {entry:?}");
            }
        }
    }
}

fn second_readers_entries(elements: &mut [BitcodeElement], block: u64, found: &mut Vec<Entry>) {
    for element in elements {
        match element {
            BitcodeElement::Block(inner) => {
                found.push(Entry::Enter(inner.id.into()));
                second_readers_entries(&mut inner.elements, inner.id.into(), found);
                found.push(Entry::Exit);
            }
            BitcodeElement::Record(record) => {
                let mut operands = record.fields().to_vec();
                match record.take_payload() {
                    Some(Payload::Array(elements)) => operands.extend(elements),
                    Some(Payload::Char6String(text)) => operands.extend(text.bytes().map(u64::from)),
                    Some(Payload::Blob(bytes)) => operands.extend(bytes.into_iter().map(u64::from)),
                    None => {}
                }
                found.push(Entry::Record { block, code: record.id, operands });
            }
        }
    }
}

#[test]
fn a_second_reader_finds_the_same_records() {
    for (name, _, compact) in pairs(None) {
        let mut found = Vec::new();
        second_readers_entries(&mut llvm_bitcode::Bitcode::new(&compact).expect(&name).elements, 0, &mut found);
        assert!(found == read(&compact), "{name}");
    }
}

//! Input that is damaged, unknown, hostile or merely enormous.

use crate::support;
use crate::support::bits::{self, Node, Op, Writer, record};
use crate::support::targets::{self, TARGETS};
use crate::support::{RT, container, good_cases, input, options};
use dxtrim::{ErrorKind, Options};
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::{RngSeed, TestRunner};

const MODULE: u64 = 8;
const CONSTANTS: u64 = 11;
const FUNCTION: u64 = 12;
const METADATA: u64 = 15;
const TYPES: u64 = 17;

fn refusal(input: &[u8]) -> (ErrorKind, String) {
    let error = dxtrim::trim(input, &Options::default()).unwrap_err();
    (error.kind(), error.to_string())
}

#[test]
fn seeded_mutations_keep_the_fuzz_properties() {
    let cases: Vec<_> = good_cases().collect();
    for target in TARGETS {
        let seeds: Vec<Vec<u8>> = cases.iter().filter_map(|case| (target.seed)(&case.input)).collect();
        let edits = prop::collection::vec((any::<Index>(), prop_oneof![0..8u8, any::<u8>()]), 0..3);
        let config = ProptestConfig {
            cases: 1500,
            rng_seed: RngSeed::Fixed(7),
            failure_persistence: None,
            ..ProptestConfig::default()
        };
        let outcome = TestRunner::new(config).run(&(any::<Index>(), any::<u8>(), edits), |(seed, choice, edits)| {
            let mut data = seed.get(&seeds).clone();
            edits.iter().for_each(|(place, byte)| *place.get_mut(&mut data) = *byte);
            (target.run)(choice, &data);
            Ok(())
        });
        outcome.unwrap_or_else(|failure| panic!("{}: {failure}", target.name));
    }
}

#[test]
fn what_the_fuzzer_has_found_stays_mended() {
    let findings: Vec<_> = std::fs::read_dir(support::testdata().join("fuzz")).unwrap().map(Result::unwrap).collect();
    assert!(!findings.is_empty());
    for finding in findings {
        let name = finding.file_name().into_string().unwrap();
        targets::run(name.split('-').next().unwrap(), &std::fs::read(finding.path()).unwrap());
    }
}

#[test]
fn every_truncation_is_refused() {
    for case in [RT, "bitcode/darwin-wrapper", "bitcode/v37-globals"] {
        let whole = input(case);
        // The wrapper's padding is no part of the file.
        for length in 0..whole.len() - if case.contains("darwin") { 16 } else { 0 } {
            assert!(dxtrim::trim(&whole[..length], &Options::default()).is_err(), "{case} at {length}");
        }
    }
}

#[test]
fn files_of_other_kinds_are_named() {
    let utf16: Vec<u8> = "\u{feff}float4 main() : SV_Target".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let files: [(&[u8], &str); 15] = [
        (b"switch (k) { case 1: SV_Frame(); }", "it is text"),
        (b"VSH\nabc", "it is text"),
        (b"", "empty"),
        (b"// Sky\r\nfloat4 main() : SV_Target { return 1; }", "HLSL"),
        (&utf16, "HLSL"),
        (b"; ModuleID = 'a'\ndefine void @f() {\n", ".ll"),
        (b"#include <Texture.h>\nvoid f(float x) { g(Kind::SV_Target, \"a : register(t0)\"); }", "it is text"),
        (b"#version 450\nvoid main() { float x; }", "it is text"),
        (b"FSH\nis a fragment shader, and this is a note", "it is text"),
        (b"NVSP is how a blob starts", "it is text"),
        (b"\x01\0\0\0float Texture void main() : SV_Target", "starts like neither"),
        (b"\x03\x02\x23\x07\x00\x00\x01\x00", "SPIR-V"),
        (b"Microsoft C/C++ MSF 7.00\r\n", "PDB"),
        (b"version https://git-lfs.github.com/spec/v1\n", "Git LFS"),
        (b"All the DXIL notes are in this file", "neither"),
    ];
    for (file, looks) in files {
        let (kind, message) = refusal(file);
        assert!(kind == ErrorKind::NotBitcode && message.contains(looks), "{message}");
    }
}

/// A case with one more node at the end of the first block that has this ID.
fn with_node(bitcode: &[u8], block: u64, node: Node) -> Vec<u8> {
    let mut nodes = bits::read(bitcode);
    bits::block_mut(&mut nodes, block).unwrap().push(node);
    bits::write(&nodes)
}

#[test]
fn unknown_content_is_refused_by_name_but_only_when_a_rewrite_is_needed() {
    let with_dead = input("bitcode/dxil-variables");
    let without_dead = dxtrim::trim(&with_dead, &Options::default()).unwrap().bytes.into_owned();
    let unknowns = [
        (MODULE, record(99, &[1]), "record 99 in the MODULE block"),
        (MODULE, Node::Block { id: 31, nodes: Vec::new() }, "block 31"),
        (TYPES, record(99, &[]), "record 99 in the TYPES block"),
        (FUNCTION, record(99, &[]), "record 99 in the FUNCTION block"),
        (FUNCTION, record(15, &[7]), "record 15 (UNREACHABLE) in the FUNCTION block"),
        (FUNCTION, record(34, &[0, 0, 0]), "3.7"),
    ];
    for (block, node, named) in unknowns {
        let (kind, message) = refusal(&with_node(&with_dead, block, node.clone()));
        assert!(
            kind == ErrorKind::Unsupported && [named, "at byte", "LLVM22"].iter().all(|part| message.contains(part)),
            "{message}"
        );

        let unchanged = with_node(&without_dead, block, node);
        assert!(!dxtrim::trim(&unchanged, &Options::default()).unwrap().report.changed);
        assert!(dxtrim::trim(&unchanged, &options(|options| options.compact = true)).is_err());
    }
}

#[test]
fn any_metadata_list_may_stand_in_for_any_other() {
    const NODE: u64 = 3;
    let nodes = bits::read(&container::modules(&input("dxil/flags-some-kept"))[0]);
    let list = bits::block_mut(&mut nodes.clone(), METADATA).unwrap().clone();
    let is_tuple = |&index: &usize| matches!(list[index], Node::Record { code: NODE, .. });
    let tuples: Vec<usize> = (0..list.len()).filter(is_tuple).collect();
    let mut random = fastrand::Rng::with_seed(3);
    let mut trimmed = 0;
    for _ in 0..3000 {
        let mut nodes = nodes.clone();
        let list = bits::block_mut(&mut nodes, METADATA).unwrap();
        let Node::Record { operands: donor, .. } = list[*random.choice(&tuples).unwrap()].clone() else { panic!() };
        let Node::Record { operands, .. } = &mut list[*random.choice(&tuples).unwrap()] else { panic!() };
        let position = random.usize(..=operands.len());
        operands.splice(position..operands.len().min(position + 1), random.choice(donor));
        trimmed += usize::from(dxtrim::trim(&bits::write(&nodes), &support::exporting("fineRatio")).is_ok());
    }
    assert!(trimmed > 1000, "{trimmed}");
}

#[test]
fn types_that_come_after_the_bodies_are_refused() {
    let mut nodes = bits::read(&container::modules(&input("dxil/flags-some-kept"))[0]);
    let module = bits::block_mut(&mut nodes, MODULE).unwrap();
    let types = module.iter().position(|node| matches!(node, Node::Block { id: TYPES, .. })).unwrap();
    let types = module.remove(types);
    module.push(types);
    assert!(dxtrim::trim(&bits::write(&nodes), &support::exporting("fineRatio")).is_err());
}

#[test]
fn a_dead_body_is_never_decoded() {
    let intact = input("bitcode/shader-loses-last-entry");
    let damaged = with_node(&intact, FUNCTION, record(99, &[]));
    let trim = |input: &[u8]| dxtrim::trim(input, &support::exporting("api")).unwrap().report.removed;
    assert_eq!(trim(&damaged), trim(&intact));
}

fn module(contents: impl FnOnce(&mut Writer)) -> Vec<u8> {
    let mut writer = Writer::new();
    writer.block(MODULE, 2, |writer| {
        writer.nodes(&[record(1, &[1])], 8);
        contents(writer);
    });
    writer.bytes
}

#[test]
fn a_few_bytes_cannot_claim_a_lot() {
    let huge_count = module(|writer| {
        writer.fixed(3, 8);
        [2, 1 << 60].into_iter().for_each(|number| writer.vbr(number, 6));
    });
    assert!(refusal(&huge_count).1.contains("claims more operands"));

    for element in [Op::Fixed(0), Op::Vbr(0), Op::Literal(1)] {
        let uses_it = module(|writer| {
            writer.define(&[Op::Literal(2), Op::Array, element]);
            writer.fixed(4, 8);
            writer.vbr(1 << 40, 6);
        });
        assert!(refusal(&uses_it).1.contains("ill-formed"));
    }
    assert_eq!(refusal(&module(|writer| writer.define(&[Op::Literal(2); 65]))).0, ErrorKind::TooLarge);

    let mut many_parts = input(RT);
    many_parts[28..32].fill(0xff);
    assert_eq!(refusal(&many_parts).0, ErrorKind::TooLarge);

    let mut overlapping = container::build(&vec![(*b"BIG1", vec![0; 999]), (*b"BIG2", Vec::new())]);
    overlapping.copy_within(32..36, 36);
    assert!(refusal(&overlapping).1.contains("overlap"));
}

#[test]
fn nesting_is_not_followed() {
    let nested = (0..200).fold(Vec::new(), |inner, _| vec![Node::Block { id: METADATA, nodes: inner }]);
    let file = module(|writer| writer.nodes(&nested, 8));
    let error = dxtrim::trim(&file, &options(|options| options.compact = true)).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Unsupported);
}

/// Chains of types, constants, metadata and calls, each `depth` long, beside one dead variable.
fn deep_module(depth: u64) -> Vec<u8> {
    let block = |id: u64, nodes: Vec<Node>| Node::Block { id, nodes };
    // i64, void, void (), then arrays of the type before.
    let arrays = (0..depth).map(|level| record(11, &[1, if level == 0 { 0 } else { level + 2 }]));
    let types = [record(7, &[64]), record(2, &[]), record(21, &[0, 1])].into_iter().chain(arrays).collect();
    let (first_function, first_constant) = (3, 3 + depth);
    let variables = [
        record(7, &[0, 2, first_constant + 1, 3, 0, 0]),
        record(7, &[0, 2, first_constant + depth, 0, 0, 0]),
        record(7, &[depth + 2, 2, first_constant + depth + 1, 0, 0, 0]),
    ];
    let functions = (0..depth).map(|level| record(8, &[2, 0, 0, if level == 0 { 0 } else { 3 }, 0, 0, 0, 0]));
    let sums = (1..depth).map(|level| record(10, &[0, first_constant + level - 1, first_constant]));
    let constants =
        [record(1, &[0]), record(4, &[2])].into_iter().chain(sums).chain([record(1, &[depth + 2]), record(2, &[])]);
    let nodes =
        (0..depth).map(|level| record(3, &[level])).chain([record(4, &[b'n'.into()]), record(10, &[depth - 1])]);
    let next_value = first_constant + depth + 1;
    let bodies = (0..depth).map(|level| {
        let call = record(34, &[0, 1 << 15, 2, next_value - first_function - (level + 1) % depth]);
        block(FUNCTION, vec![record(1, &[1]), call, record(10, &[])])
    });
    let tables = [block(CONSTANTS, constants.collect()), block(METADATA, nodes.collect())];
    let all: Vec<Node> =
        [block(TYPES, types)].into_iter().chain(variables).chain(functions).chain(tables).chain(bodies).collect();
    module(|writer| writer.nodes(&all, 8))
}

#[test]
fn depth_takes_no_stack_and_threads_change_nothing() {
    let file = deep_module(50_000);
    let on_a_small_stack = |single_threaded: bool| {
        let options = options(|options| (options.compact, options.single_threaded) = (true, single_threaded));
        let trim = || dxtrim::trim(&file, &options).unwrap();
        std::thread::scope(|scope| {
            std::thread::Builder::new().stack_size(256 << 10).spawn_scoped(scope, trim).unwrap().join().unwrap()
        })
    };
    let trimmed = on_a_small_stack(true);
    assert_eq!(trimmed.report.removed.len(), 1);
    assert!(trimmed == on_a_small_stack(false));
}

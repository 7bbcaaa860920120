//! What `--strip` leaves. `scripts/check_leaks.py` searches generated shaders for the rest.

use crate::support::bits::{self, Node};
use crate::support::{container, good_cases, input, options};
use dxtrim::{Options, Strip};

const TYPES: u64 = 17;
const STRUCT_NAME: u64 = 19;
const NAMED_STRUCT: u64 = 20;

fn stripping(strip: &[Strip]) -> Options {
    options(|options| options.strip = strip.to_vec())
}

fn stripped(input: &[u8], strip: &[Strip]) -> Vec<u8> {
    dxtrim::trim(input, &stripping(strip)).unwrap().bytes.into_owned()
}

/// All the text in a program's records, bit-packed or not.
fn decoded_text(file: &[u8]) -> String {
    let (nodes, mut text) = (bits::read(&container::modules(file)[0]), Vec::new());
    bits::visit(&nodes, 0, &mut |_, node| {
        if let Node::Record { operands, blob, .. } = node {
            text.extend(operands.iter().map(|&operand| operand as u8).chain(blob.iter().flatten().copied()));
        }
    });
    String::from_utf8_lossy(&text).into_owned()
}

#[test]
fn no_private_name_is_left_in_any_record() {
    for (case, word) in
        [("dxil/names-secrets", "ecret"), ("bitcode/hlsl-library", "helper"), ("bitcode/phi-switch-alloca", "entry")]
    {
        assert!(decoded_text(&input(case)).contains(word), "{case}");
        let output = stripped(&input(case), &[Strip::Names, Strip::Reflection, Strip::Debug]);
        assert!(!decoded_text(&output).contains(word), "{case}");
    }
}

#[test]
fn what_still_holds_names_is_pointed_out() {
    for (case, holder) in [
        ("dxil/names-secrets", "reflection"),
        ("bitcode/hlsl-library", "debug"),
        ("dxil/strip-pdb-in-private", "debug"),
    ] {
        let report = dxtrim::trim(&input(case), &stripping(&[Strip::Names])).unwrap().report;
        assert!(report.warnings.iter().any(|warning| warning.contains(holder)), "{case}");
        let all = stripping(&[Strip::Names, Strip::Reflection, Strip::Debug]);
        assert!(dxtrim::trim(&input(case), &all).unwrap().report.warnings.is_empty(), "{case}");
    }
}

#[test]
fn what_is_kept_by_name_keeps_its_name() {
    let options = options(|options| (options.keep, options.strip) = (vec!["dead_table".into()], vec![Strip::Names]));
    let input = input("bitcode/dxil-variables");
    let once = dxtrim::trim(&input, &options).unwrap();
    assert!(!dxtrim::trim(&once.bytes, &options).unwrap().report.changed);
}

#[test]
fn a_resource_that_is_kept_by_name_has_it_in_its_record_and_its_symbol() {
    let input = input("dxil/clang-export-vector");
    for (keep, times) in [(vec![], 0), (vec!["Result".into()], 2)] {
        let options = options(|options| (options.keep, options.strip) = (keep, Strip::ALL.to_vec()));
        assert_eq!(decoded_text(&dxtrim::trim(&input, &options).unwrap().bytes).matches("Result").count(), times);
    }
}

#[test]
fn every_struct_of_dxil_keeps_a_name() {
    let mut structs = 0;
    for case in good_cases().filter(|case| case.name.starts_with("dxil")) {
        let mut options = case.options();
        options.strip.push(Strip::Names);
        let output = dxtrim::trim(&case.input, &options).unwrap().bytes.into_owned();
        let mut is_named = false;
        bits::visit(&bits::read(&container::modules(&output)[0]), 0, &mut |block, node| {
            let (TYPES, Node::Record { code, operands, .. }) = (block, node) else { return };
            assert!(is_named || *code != NAMED_STRUCT, "{}", case.name);
            structs += usize::from(*code == NAMED_STRUCT);
            is_named = *code == STRUCT_NAME && !operands.is_empty();
        });
    }
    assert!(structs > 100);
}

#[test]
fn no_debug_info_is_left_in_any_program() {
    let mut found = 0;
    for case in good_cases().filter(|case| decoded_text(&case.input).contains("llvm.dbg.")) {
        let mut options = case.options();
        options.strip.push(Strip::Debug);
        let trimmed = dxtrim::trim(&case.input, &options).unwrap();
        assert!(!decoded_text(&trimmed.bytes).contains("llvm.dbg."), "{}", case.name);
        assert!(trimmed.report.stripped.contains(&Strip::Debug), "{}", case.name);
        assert!(!dxtrim::trim(&trimmed.bytes, &options).unwrap().report.changed, "{}", case.name);
        found += 1;
    }
    assert!(found > 5);
}

#[test]
fn private_data_that_is_no_pdb_is_no_debug_info() {
    let shader = container::with_part(&input("dxil/strip-pdb-in-private"), b"PRIV", b"mine");
    assert_eq!(container::part(&stripped(&shader, &[Strip::Debug]), b"PRIV").unwrap(), b"mine");
}

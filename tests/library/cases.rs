//! The library on every case of `testdata`. Whether the outputs are valid is for `scripts/check_cases.py` to judge.

use std::collections::BTreeSet;

use crate::support::{Case, RT, answer, cases, good_cases};
use dxtrim::{Options, Strip, Symbol};
use serde_json::json;

const SUBOBJECTS: &str = "dxil/sub-hit-group-as-export";

fn names(symbols: &[Symbol]) -> BTreeSet<String> {
    symbols.iter().map(|symbol| symbol.name.clone()).filter(|name| !name.is_empty()).collect()
}

/// What a trim with these options gives: the output, and its warnings.
fn trimmed(case: &Case, options: &Options) -> (Vec<u8>, String) {
    let trimmed = dxtrim::trim(&case.input, options).unwrap_or_else(|error| panic!("{}: {error}", case.name));
    (trimmed.bytes.into_owned(), trimmed.report.warnings.iter().map(|warning| format!("{warning}\n")).collect())
}

#[test]
fn each_case_gives_its_answer() {
    for case in cases() {
        for compact in [false, true] {
            let mut options = case.options();
            options.compact = compact;
            if let Some(cause) = case.expected["error"].as_str() {
                let error = dxtrim::trim(&case.input, &options).unwrap_err();
                assert!(error.to_string().contains(cause), "{}: {error}", case.name);
            } else {
                let (output, said) = trimmed(&case, &options);
                assert_eq!(answer::check(&case, &output, &said), Ok(()), "{}", case.name);
            }
        }
    }
}

#[test]
fn each_key_of_a_case_can_fail() {
    let wrong_answers = [
        ("bitcode/exports-list", json!({"keeps": ["start"]}), "keeps is"),
        ("bitcode/exports-list", json!({"removes": []}), "removes is"),
        ("bitcode/exports-list", json!({"internal": []}), "internal is"),
        (RT, json!({"present": ["?wood@"]}), "is gone"),
        ("dxil/ir-llvm-used", json!({"present": ["@mai("]}), "is gone"),
        (RT, json!({"absent": ["SkyCube"]}), "still there"),
        (RT, json!({"absent": ["misspelt"]}), "never was"),
        (RT, json!({"presant": []}), "unknown"),
        (RT, json!({"also": {"SFI": ""}}), "unknown"),
        (RT, json!({"also": {"SFI0": "0100000000000000"}}), "SFI0 is"),
        (RT, json!({"also": {"parts_unchanged": ["HASH"]}}), "HASH"),
        (RT, json!({"also": {"parts_absent": ["STAT"]}}), "STAT"),
        (RT, json!({"also": {"should_mention": ["wood"]}}), "wood"),
        (RT, json!({"also": {"bindings": {"Scene": "t0"}}}), "bindings is"),
        (RT, json!({"also": {"links": {"entry": "wood"}}}), "cannot be linked"),
        (SUBOBJECTS, json!({"also": {"subobjects_present": ["WoodGroup"]}}), "WoodGroup"),
        (SUBOBJECTS, json!({"also": {"subobjects_absent": []}}), "WoodGroup"),
        (SUBOBJECTS, json!({"also": {"associations": {"SurfaceBind": []}}}), "GlassGroup"),
    ];
    for (name, expected, complaint) in wrong_answers {
        let case = cases().into_iter().find(|case| case.name == name).unwrap();
        let (output, said) = trimmed(&case, &case.options());
        let verdict = answer::check(&Case { expected, ..case }, &output, &said);
        assert!(verdict.as_ref().is_err_and(|why| why.contains(complaint)), "{complaint}: {verdict:?}");
    }
}

#[test]
fn no_case_accepts_an_input_that_still_has_what_is_dead() {
    for case in good_cases() {
        let report = dxtrim::trim(&case.input, &case.options()).unwrap().report;
        if !report.removed.is_empty() {
            let (_, said) = trimmed(&case, &case.options());
            assert!(answer::check(&case, &case.input, &said).is_err(), "{}", case.name);
        }
    }
}

#[test]
fn the_report_says_what_happened() {
    for case in good_cases() {
        let (name, trimmed) = (&case.name, dxtrim::trim(&case.input, &case.options()).unwrap());
        if name.starts_with("bitcode") {
            let listed = |key: &str| {
                case.list(key).iter().map(|name| dxtrim::printable(name.as_bytes())).collect::<BTreeSet<_>>()
            };
            assert_eq!(names(&trimmed.report.removed), listed("removes"), "{name}");
            assert_eq!(names(&trimmed.report.made_internal), listed("internal"), "{name}");
        }
        assert_eq!(trimmed.report.changed, trimmed.bytes != case.input, "{name}");
        assert_eq!(trimmed.report.savings.total(), case.input.len() as i64 - trimmed.bytes.len() as i64, "{name}");
    }
}

#[test]
fn a_second_run_changes_nothing() {
    for case in good_cases() {
        for (compact, strips_names) in [(false, false), (true, false), (false, true), (true, true)] {
            let mut options = case.options();
            options.compact = compact;
            options.strip.extend(strips_names.then_some(Strip::Names));
            let once = dxtrim::trim(&case.input, &options).unwrap();
            let twice = dxtrim::trim(&once.bytes, &options).unwrap();
            assert!(twice.bytes == once.bytes && !twice.report.changed, "{} with {options:?}", case.name);
        }
    }
}

//! Every name that dxtrim prints is one that it takes.

use std::collections::BTreeSet;

use crate::support;
use crate::support::{bits, exporting, good_cases};
use dxtrim::{ErrorKind, Options, Symbol, SymbolKind, readable};

/// A symbol as JSON gives it, and as text does.
fn printed(name: &str) -> BTreeSet<String> {
    [name.to_owned(), readable(name)].into_iter().filter(|name| !name.is_empty()).collect()
}

/// Gives each name in the reports on `input` to `why` and `--keep`, and each export's to `--exports` too.
fn feed_back(label: &str, input: &[u8], options: &Options) -> usize {
    let report = dxtrim::trim(input, options).unwrap().report;
    let mut symbols = [report.removed, report.made_internal].concat();
    symbols.extend(dxtrim::explain(input, "*", options).unwrap().symbols().cloned());
    let symbols: BTreeSet<(SymbolKind, String)> = symbols.into_iter().map(|found| (found.kind, found.name)).collect();
    for (kind, name) in &symbols {
        let is_it = |symbol: &Symbol| symbol.kind == *kind && symbol.name == *name;
        for spelling in printed(name) {
            let explained =
                dxtrim::explain(input, &spelling, options).unwrap_or_else(|error| panic!("{label}: {error}"));
            assert!(explained.symbols().any(is_it), "{label}: why {spelling}");

            let (mut keeping, mut exporting) = (options.clone(), options.clone());
            keeping.keep.push(spelling.clone());
            exporting.exports.push(spelling.clone());
            let may_export =
                !options.exports.is_empty() && matches!(kind, SymbolKind::Resource | SymbolKind::Subobject);
            for options in [Some(keeping), may_export.then_some(exporting)].into_iter().flatten() {
                let explained =
                    dxtrim::why(input, &spelling, &options).unwrap_or_else(|error| panic!("{label}: {error}"));
                assert!(explained.iter().all(|kept| !kept.chain.is_empty()), "{label}: {spelling} goes");
            }
        }
    }
    for export in dxtrim::size(input, options).unwrap().exports {
        for spelling in printed(&export.name) {
            let mut options = options.clone();
            options.exports = vec![spelling.clone()];
            let explained =
                dxtrim::why(input, &export.name, &options).unwrap_or_else(|error| panic!("{label}: {error}"));
            assert!(explained.iter().any(|kept| !kept.chain.is_empty()), "{label}: --exports {spelling}");
        }
    }
    symbols.len()
}

#[test]
fn every_name_in_every_case_is_taken() {
    let fed: usize = good_cases().map(|case| feed_back(&case.name, &case.input, &case.options())).sum();
    assert!(fed > 1000, "{fed}");
}

#[test]
fn names_with_escapes_separators_and_glob_characters_are_taken() {
    const VALUE_NAMES: u64 = 14;
    for ending in
        [b"\x1b[2J\xff".as_slice(), b",x;y", b"[0]*?", b" ", b"'", b"(a, b", br"\41", "größe\u{202e}".as_bytes()]
    {
        let mut nodes = bits::read(&support::input("bitcode/v37-globals"));
        for node in bits::block_mut(&mut nodes, VALUE_NAMES).unwrap() {
            if let bits::Node::Record { operands, .. } = node {
                operands.extend(ending.iter().copied().map(u64::from));
            }
        }
        assert!(feed_back(&dxtrim::printable(ending), &bits::write(&nodes), &Options::default()) > 5);
    }
}

#[test]
fn printed_names_can_share_a_list() {
    for case in ["bitcode/hlsl-library", "bitcode/rustc-debug", "dxil/names-of-resources"] {
        let (input, options) = (support::input(case), Options::default());
        let all: Vec<Symbol> = dxtrim::explain(&input, "*", &options).unwrap().symbols().cloned().collect();
        let list: Vec<String> = all.iter().map(|symbol| readable(&symbol.name)).collect();
        let found = dxtrim::explain(&input, &list.join(", "), &options).unwrap();
        assert!(found.symbols().eq(&all), "{case}");
    }
}

#[test]
fn a_namespace_narrows_a_name() {
    let library = support::input("dxil/names-qualified");
    for (list, kept) in
        [("a::f", "a::f"), ("::f", "f"), ("f", "a::f b::f f"), ("*::f", "a::f b::f"), ("b::*;g", "b::f g")]
    {
        let output = dxtrim::trim(&library, &exporting(list)).unwrap().bytes;
        let exports = dxtrim::size(&output, &Options::default()).unwrap().exports;
        let names: BTreeSet<String> = exports.iter().map(|export| readable(&export.name)).collect();
        assert_eq!(Vec::from_iter(names).join(" "), kept, "{list}");
    }
    let error = dxtrim::trim(&library, &exporting("a::ff")).unwrap_err();
    assert!(error.to_string().contains("did you mean 'a::f'"), "{error}");
}

#[test]
fn a_resource_in_the_exports_stays_but_narrows_nothing() {
    let library = support::input(support::RT);
    assert_eq!(dxtrim::trim(&library, &exporting("WoodMap")).unwrap_err().kind(), ErrorKind::Roots);
    let mut among_many = exporting("WoodMap,elsewhere");
    among_many.allow_unmatched_names = true;
    assert!(!dxtrim::trim(&library, &among_many).unwrap().report.changed);
}

#[test]
fn what_is_invalid_unused_is_kept_with_a_user() {
    for (case, keep, user) in [
        ("dxil/rt-narrow-6-3", "WoodMap", Some("wood")),
        ("dxil/rt-narrow-6-6", "WoodMap", None),
        ("dxil/rt-narrow-6-6", "dx.op.reportHit*", Some("marble")),
        ("dxil/rt-narrow-6-3", "Film", None),
    ] {
        let (library, mut options) = (support::input(case), exporting("camera"));
        options.keep.push(keep.into());
        let output = dxtrim::trim(&library, &options).unwrap().bytes;
        let functions = dxtrim::size(&output, &Options::default()).unwrap().functions;
        let names: BTreeSet<String> = functions.iter().map(|function| readable(&function.name)).collect();
        assert_eq!(names, user.into_iter().chain(["camera"]).map(String::from).collect(), "{case}: {keep}");
        assert!(!dxtrim::trim(&output, &options).unwrap().report.changed);
    }
}

#[test]
fn a_name_has_to_match_in_only_one_input() {
    let options = exporting("camera,a::f,nowhere");
    let [first, second] =
        [support::RT, "dxil/names-qualified"].map(|case| dxtrim::check_names(&support::input(case), &options).unwrap());
    for merged in [first.clone().merge(second.clone()), second.merge(first)] {
        assert_eq!(merged.finish().unwrap_err().to_string(), "no entry or export matches 'nowhere'");
    }
}

//! What `why` says of the cases in `testdata`.

use crate::support;
use crate::support::bits::{self, Node, record};
use crate::support::good_cases;
use dxtrim::{ErrorKind, Options, Symbol, SymbolKind};

fn sorted(symbols: impl Iterator<Item = Symbol>) -> Vec<(SymbolKind, String)> {
    let mut named: Vec<_> = symbols.map(|symbol| (symbol.kind, symbol.name)).collect();
    named.retain(|(_, name)| !name.is_empty());
    named.sort();
    named
}

#[test]
fn why_agrees_with_a_trim_on_every_symbol() {
    for case in good_cases() {
        let removed = dxtrim::trim(&case.input, &case.options()).unwrap().report.removed;
        let explained = dxtrim::why(&case.input, "*", &case.options()).unwrap();
        let (dead, live): (Vec<_>, Vec<_>) = explained.into_iter().partition(|symbol| symbol.chain.is_empty());
        assert_eq!(sorted(dead.into_iter().map(|dead| dead.symbol)), sorted(removed.into_iter()), "{}", case.name);
        for live in live {
            assert_eq!(live.chain.last().unwrap().symbol, live.symbol, "{}", case.name);
        }
    }
}

#[test]
fn resources_that_share_a_name_differ_in_their_variables() {
    let explained = dxtrim::why(&support::input("dxil/names-of-resources"), "Map", &Options::default()).unwrap();
    let found: Vec<_> = explained
        .iter()
        .map(|map| (map.symbol.name.as_str(), dxtrim::readable(map.variable.as_ref().unwrap())))
        .collect();
    assert_eq!(found, [("Map", "left::Map".to_owned()), ("Map", "right::Map".to_owned())]);
}

#[test]
fn chains_name_each_kind_of_edge() {
    let chains = [
        ("dxil/rt-narrow-6-6", "", "WoodMap", "entry, uses"),
        ("dxil/sub-hit-group-as-export", "GlassGroup", "GlassTable", "export, hit group, uses"),
        ("dxil/lib-noinline-callees", "cloudLayer", "NoiseLut", "export, calls, calls, uses"),
        ("dxil/hull-own-patch-function", "hullWater", "Detail", "entry, patch-constant function, uses"),
        ("dxil/graph-shared-input", "seedJobs", "auditJobs", "entry, node output, shared input"),
        ("dxil/lib-static-initialiser", "applyGrain", "Tuning", "list, constructor, uses"),
        ("dxil/sub-named-setting", "wood", "WoodRS", "entry, in hit group, in association, associates"),
        ("dxil/sub-named-setting", "WoodRS", "wood", "export, in association, associates, hit group"),
        ("dxil/sub-named-setting", "wood", "Depth", "default"),
        ("dxil/sub-names-from-other-libraries", "plaster", "FarGroup", "for another library"),
        ("dxil/rt-narrow-6-3", "camera,WoodMap", "wood", "uses what is kept"),
        ("bitcode/comdats", "", "rooted_sibling", "visible to the linker, comdat"),
        ("bitcode/function-operands", "", "personality", "visible to the linker, personality"),
        ("bitcode/metadata-associated", "", "anchor", "visible to the linker, metadata"),
    ];
    for (case, exports, name, reasons) in chains {
        let options = if exports.is_empty() { Options::default() } else { support::exporting(exports) };
        let chain = dxtrim::why(&support::input(case), name, &options).unwrap().remove(0).chain;
        assert_eq!(chain.iter().map(|step| step.reason.label()).collect::<Vec<_>>().join(", "), reasons, "{case}");
    }
}

/// Variables `v0`, `v1` and so on, each the initializer of the one before. Only the first is visible.
fn long_chain(length: u64) -> Vec<u8> {
    const INTERNAL: u64 = 3;
    let types = vec![record(1, &[2]), record(7, &[8]), record(8, &[0, 0])];
    let mut nodes = vec![record(1, &[1]), Node::Block { id: 17, nodes: types }];
    let mut names = Vec::new();
    for index in 0..length {
        let (initializer, linkage) = ((index + 1) % length + 1, if index == 0 { 0 } else { INTERNAL });
        nodes.push(record(7, &[1, 2, initializer, linkage, 0, 0]));
        let name = format!("v{index}").into_bytes().into_iter().map(u64::from);
        names.push(record(1, &[index].into_iter().chain(name).collect::<Vec<_>>()));
    }
    nodes.push(Node::Block { id: 14, nodes: names });
    bits::write(&[Node::Block { id: 8, nodes }])
}

#[test]
fn a_long_chain_is_spelt_out_only_on_demand() {
    // All the chains together have five billion steps.
    let (input, options) = (long_chain(100_000), Options::default());
    let explanations = dxtrim::explain(&input, "*", &options).unwrap();
    assert_eq!(explanations.iter().len(), 100_000);
    assert_eq!(explanations.iter().nth(9).unwrap().chain.len(), 10);
    assert_eq!(dxtrim::why(&input, "v99999", &options).unwrap()[0].chain.len(), 100_000);
    assert_eq!(dxtrim::why(&long_chain(2_000), "*", &options).unwrap_err().kind(), ErrorKind::TooLarge);
}

#[cfg(feature = "cli")]
#[test]
fn the_command_prints_chains_as_it_goes_and_stops_with_its_reader() {
    use std::io::{Read, Write};
    use std::process::{Command, Stdio};

    for format in [&["--json"][..], &[]] {
        let mut command = Command::new(env!("CARGO_BIN_EXE_dxtrim"));
        command.args(["why", "*", "-"]).args(format).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child = command.spawn().unwrap();
        child.stdin.take().unwrap().write_all(&long_chain(100_000)).unwrap();
        let mut start = String::new();
        child.stdout.take().unwrap().take(1 << 20).read_to_string(&mut start).unwrap();
        assert!(start.contains("v100"));
        assert!(child.wait().unwrap().success());
    }
}

//! What `why` says of the cases in `testdata`.

mod support;

use std::collections::BTreeSet;

use dxtrim::{Options, Symbol, SymbolKind};
use support::good_cases;

fn names(symbols: &[Symbol]) -> BTreeSet<String> {
    symbols.iter().map(|symbol| symbol.name.clone()).filter(|name| !name.is_empty()).collect()
}

#[test]
fn why_agrees_with_a_trim_on_every_symbol() {
    for case in good_cases() {
        let removed = dxtrim::trim(&case.input, &case.options()).unwrap().report.removed;
        let explained = dxtrim::why(&case.input, "*", &case.options()).unwrap();
        let dead: Vec<Symbol> =
            explained.iter().filter(|symbol| symbol.chain.is_empty()).map(|dead| dead.symbol.clone()).collect();
        // A resource is reported by its own name, and explained by its symbol's.
        let (dead_resources, dead): (Vec<_>, Vec<_>) =
            dead.into_iter().partition(|symbol| symbol.kind == SymbolKind::Resource);
        let (resources, removed): (Vec<_>, Vec<_>) = removed
            .into_iter()
            .filter(|symbol| symbol.kind != SymbolKind::Subobject)
            .partition(|symbol| symbol.kind == SymbolKind::Resource);
        assert_eq!(names(&dead), names(&removed), "{}", case.name);
        assert_eq!(dead_resources.len(), resources.len(), "{}", case.name);
        for resource in resources {
            assert!(
                dxtrim::why(&case.input, &resource.name, &case.options()).unwrap()[0].chain.is_empty(),
                "{}",
                case.name
            );
        }
        for live in explained.iter().filter(|symbol| !symbol.chain.is_empty()) {
            assert_eq!(live.chain.last().unwrap().symbol, live.symbol, "{}", case.name);
        }
    }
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

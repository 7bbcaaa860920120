//! What `size` says of the cases in `testdata`.

use dxtrim::{Options, Strip};

use crate::support::{self, good_cases};

#[test]
fn sizes_add_up_and_predictions_come_true() {
    for case in good_cases() {
        let mut options = case.options();
        options.strip.clear();
        let sizes = dxtrim::size(&case.input, &options).unwrap();
        let sum = |shares: &[dxtrim::Share]| shares.iter().map(|share| share.bytes).sum::<usize>();
        assert_eq!(sizes.parts.iter().map(|part| part.bytes).sum::<usize>(), case.input.len(), "{}", case.name);
        for part in sizes.parts.iter().filter(|part| !part.blocks.is_empty()) {
            assert_eq!(sum(&part.blocks), part.bytes, "{}", case.name);
        }
        let program = sizes.parts.iter().find(|part| ["DXIL", "bitcode"].contains(&part.name.as_str())).unwrap();
        let bodies = program.blocks.iter().find(|block| block.name == "function bodies");
        assert_eq!(sum(&sizes.functions), bodies.map_or(0, |block| block.bytes), "{}", case.name);

        let saved = |strip: &[Strip], compact: bool| {
            let mut options = options.clone();
            (options.strip, options.compact) = (strip.to_vec(), compact);
            case.input.len() as i64 - dxtrim::trim(&case.input, &options).unwrap().bytes.len() as i64
        };
        assert_eq!(sizes.trim_saves, saved(&[], false), "{}", case.name);
        assert_eq!(sizes.trim_saves + sizes.compact_saves, saved(&[], true), "{}", case.name);
        assert_eq!(sizes.together_save, saved(&[Strip::Reflection, Strip::Debug], true), "{}", case.name);
        for &(strip, bytes) in &sizes.strip_saves {
            assert_eq!(sizes.trim_saves + bytes, saved(&[strip], false), "{}", case.name);
        }
    }
}

#[test]
fn dropping_an_export_frees_the_bodies_that_size_says() {
    for case in ["dxil/lib-noinline-callees", "dxil/lib-shaders-only", "dxil/graph-chain-and-stray", support::RT] {
        let input = support::input(case);
        let code = |options: &Options| -> usize {
            let trimmed = dxtrim::trim(&input, options).unwrap();
            let sizes = dxtrim::size(&input, &Options::default()).unwrap();
            let is_removed = |name: &String| trimmed.report.removed.iter().any(|symbol| symbol.name == *name);
            sizes.functions.iter().filter(|function| is_removed(&function.name)).map(|function| function.bytes).sum()
        };
        let exports = dxtrim::size(&input, &Options::default()).unwrap().exports;
        assert!(exports.len() > 1);
        for dropped in &exports {
            let others = exports.iter().filter(|export| export.name != dropped.name).map(|export| export.name.clone());
            assert_eq!(
                code(&support::options(|options| options.exports = others.collect())),
                dropped.frees,
                "{case}: {}",
                dropped.name
            );
        }
    }
}

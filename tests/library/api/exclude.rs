//! `Options::exclude`. The right answer is that of a list of all the rest.

use dxtrim::{ErrorKind, Options, SymbolKind, readable};

use crate::support::{RT, exporting, good_cases, input, options};

const GROUPS: &str = "dxil/sub-shared-closest-hit";

fn excluding(list: &str, others: Options) -> Options {
    let mut options = others;
    options.exclude.push(list.into());
    options
}

/// The functions and subobjects that go, and the warnings.
fn outcome(case: &str, options: &Options) -> (String, String) {
    let report = dxtrim::trim(&input(case), options).unwrap().report;
    let removed =
        report.removed.iter().filter(|symbol| matches!(symbol.kind, SymbolKind::Function | SymbolKind::Subobject));
    (removed.map(|symbol| readable(&symbol.name)).collect::<Vec<_>>().join(" "), report.warnings.join("; "))
}

#[test]
fn excluding_one_export_is_listing_all_the_others() {
    let mut compared = 0;
    for case in good_cases() {
        let Ok(sizes) = dxtrim::size(&case.input, &Options::default()) else { continue };
        let names: Vec<String> = sizes.exports.into_iter().map(|export| export.name).collect();
        for name in names.iter().filter(|_| names.len() > 1) {
            let others =
                options(|options| options.exports = names.iter().filter(|&other| other != name).cloned().collect());
            let [listed, excluded] =
                [others, excluding(name, Options::default())].map(|options| dxtrim::trim(&case.input, &options));
            if let Ok(listed) = listed {
                assert!(listed.bytes == excluded.unwrap().bytes, "{}: {name}", case.name);
                compared += 1;
            }
        }
    }
    assert!(compared > 150);
}

#[test]
fn it_has_the_last_word_among_the_options() {
    let expected = dxtrim::trim(&input(RT), &exporting("camera,sky")).unwrap().bytes.into_owned();
    let keeping_all = options(|options| options.keep.push("wood,glass".into()));
    for options in [excluding("wood;[gm]*", keeping_all), excluding("wood", exporting("camera,sky,wood"))] {
        assert!(*dxtrim::trim(&input(RT), &options).unwrap().bytes == expected);
    }
    let kind = |list| dxtrim::trim(&input(RT), &excluding(list, Options::default())).unwrap_err().kind();
    assert_eq!((kind("*"), kind("wod")), (ErrorKind::Roots, ErrorKind::Name));
}

#[test]
fn a_hit_group_takes_only_the_shaders_that_no_other_has() {
    let none = Options::default;
    assert_eq!(outcome(GROUPS, &excluding("hgB", none())), ("ahB hgB".into(), "".into()));
    assert_eq!(outcome(GROUPS, &excluding("hg*", none())).0, "chA ahB lrs hgA hgB a1");
    assert_eq!(outcome(GROUPS, &excluding("hgA", none())), ("hgA".into(), "".into()));
    assert_eq!(outcome(GROUPS, &excluding("ahB", exporting("*"))).0, "ahB hgB");
    assert!(outcome(GROUPS, &excluding("ahB", exporting("hgB"))).1.contains("stays: (export) hgB -> ahB"));
    assert!(outcome(GROUPS, &excluding("lrs", none())).1.ends_with("hgB -> a1 -> lrs"));
}

#[test]
fn what_another_needs_stays_with_a_warning() {
    let warning = |case, list| outcome(case, &excluding(list, Options::default())).1;
    assert!(warning("dxil/lib-noinline-callees", "leafNoise").ends_with("Layer -> sharedFbm -> leafNoise"));
    assert_eq!(warning(RT, "WoodMap"), "WoodMap is excluded, but stays: (entry) wood -> WoodMap");
    assert_eq!(warning("dxil/shader-6-6-resources-stay", "main"), "main is excluded, but stays: (entry) main");
}

#[test]
fn what_shaders_only_would_save_is_predicted() {
    let library = input("dxil/lib-shaders-only");
    let [all, narrowed] =
        [false, true].map(|only| dxtrim::trim(&library, &options(|options| options.shaders_only = only)).unwrap());
    let saved = all.bytes.len() - narrowed.bytes.len();
    assert_eq!(dxtrim::size(&library, &Options::default()).unwrap().shaders_only_saves, saved as i64);
    assert!((1..=saved).contains(&all.report.helper_export_size) && narrowed.report.helper_export_size == 0);
    assert_eq!(dxtrim::size(&input("dxil/lib-noinline-callees"), &Options::default()).unwrap().shaders_only_saves, 0);
}

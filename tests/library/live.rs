//! Roots that no case in `testdata` shows.

use dxtrim::Reason;

use crate::support::{self, exporting, input};

#[test]
fn an_export_that_is_no_shader_cannot_be_asked_for_with_shaders_only() {
    let mut options = support::exporting("bakeCurve,editorProbe");
    options.shaders_only = true;
    let error = dxtrim::trim(&support::input("dxil/lib-shaders-only"), &options).unwrap_err();
    assert!(error.to_string().contains("'editorProbe'"), "{error}");
}

#[test]
fn a_glob_does_not_settle_which_of_two_markings_holds() {
    let input = support::input("bitcode/dxil-export-mixed");
    assert!(dxtrim::trim(&input, &support::exporting("*")).unwrap_err().to_string().contains("hlsl.export"));
    for list in ["unmarked_*", "marked,unmarked_default"] {
        let once = dxtrim::trim(&input, &support::exporting(list)).unwrap();
        assert!(!dxtrim::trim(&once.bytes, &support::exporting(list)).unwrap().report.changed);
    }
}

#[test]
fn what_only_code_generation_reaches_is_a_root() {
    for (case, export, name, reason) in [
        ("bitcode/library-call", "clone_page", "memcpy", Reason::RuntimeCall),
        ("bitcode/module-asm", "start", "handler", Reason::Assembly),
    ] {
        let explained = dxtrim::why(&input(case), name, &exporting(export)).unwrap();
        assert_eq!(explained[0].chain[0].reason, reason);
    }
}

//! What narrowing leaves of a DXIL library's RDAT and metadata.

use crate::support;
use crate::support::{bits, container, exporting, good_cases};

#[test]
fn an_offline_library_gets_the_rdat_that_its_compiler_would_write() {
    let mut compared = 0;
    for case in good_cases().filter(|case| case.name.starts_with("dxil/lib-offline-every-stage")) {
        let expected = std::fs::read(support::testdata().join(&case.name).join("expected.rdat")).unwrap();
        let trimmed = dxtrim::trim(&case.input, &case.options()).unwrap();
        assert!(container::part(&trimmed.bytes, b"RDAT") == Some(expected), "{}", case.name);
        compared += 1;
    }
    assert_eq!(compared, 2);
}

/// Whether a record of the module spells out `word`.
fn mentions(bitcode: &[u8], word: &str) -> bool {
    let mut found = false;
    bits::visit(&bits::read(bitcode), 0, &mut |_, node| {
        if let bits::Node::Record { operands, .. } = node {
            found |= operands.iter().map(|&operand| operand as u8 as char).collect::<String>().contains(word);
        }
    });
    found
}

#[test]
fn rows_about_types_go_with_their_types_in_each_copy_of_the_module() {
    for (case, exports, stays, goes) in [
        ("dxil/types-payload-annotation", "m2", "dx.dxrPayloadAnnotations", "SecretPayload"),
        ("dxil/types-nested-payload", "camera", "struct.Inner", "struct.Spare"),
        ("dxil/types-nested-payload", "plain", "plain", "dx.dxrPayloadAnnotations"),
        ("preview/target-types", "narrow", "dx.targetTypes", "LinAlgMatrixC4M8N4U0S2"),
        ("preview/target-types", "plain", "plain", "dx.targetTypes"),
    ] {
        let input = std::fs::read(support::testdata().join(case).join("input.dxil")).unwrap();
        let output = dxtrim::trim(&input, &exporting(exports)).unwrap().bytes;
        for (before, after) in container::modules(&input).iter().zip(container::modules(&output)) {
            assert!(mentions(before, goes) && !mentions(&after, goes), "{case}: {goes}");
            assert!(mentions(&after, stays), "{case}: {stays}");
        }
    }
}

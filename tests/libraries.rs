//! What narrowing leaves of a DXIL library's RDAT and metadata.

mod support;

use support::{container, good_cases};

#[test]
fn an_offline_library_gets_the_rdat_that_its_compiler_would_write() {
    let mut compared = 0;
    for case in good_cases().filter(|case| case.name.starts_with("dxil/lib-offline-every-stage")) {
        let expected = std::fs::read(support::testdata().join(&case.name).join("expected.rdat")).unwrap();
        let trimmed = dxtrim::trim(&case.input, &case.options()).unwrap();
        assert!(container::part(&trimmed.bytes, b"RDAT") == Some(expected), "{}", case.name);
        compared += 1;
    }
    assert_eq!(compared, 1);
}

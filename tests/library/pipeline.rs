//! What a trim reports, and where it says that an error is.

use dxtrim::{Note, Strip, WarningKind};

use crate::support::{RT, container, exporting, good_cases, input, options};

#[test]
fn each_saving_is_what_its_step_adds_to_those_before() {
    for case in good_cases() {
        let run = |strip: &[Strip], compact: bool| {
            let mut options = case.options();
            (options.strip, options.compact) = (strip.to_vec(), compact);
            let trimmed = dxtrim::trim(&case.input, &options).unwrap();
            (trimmed.bytes.len() as i64, trimmed.report.savings)
        };
        for strip in [&[Strip::Names][..], &[Strip::Reflection, Strip::Debug], Strip::ALL] {
            let ((trimmed, _), (stripped, _), (compacted, savings)) =
                (run(&[], false), run(strip, false), run(strip, true));
            let expected = [case.input.len() as i64 - trimmed, trimmed - stripped, stripped - compacted];
            assert_eq!([savings.trimming, savings.stripping, savings.compacting], expected, "{}", case.name);
        }
    }
}

#[test]
fn an_error_gives_its_part_and_its_offset_in_the_file() {
    let library = input(RT);
    for tag in [b"DXIL", b"STAT"] {
        let bitcode = container::bitcode(&container::part(&library, tag).unwrap());
        let start = library.windows(bitcode.len()).position(|window| window == bitcode).unwrap();
        let mut damaged = library.clone();
        damaged[4..20].fill(0);
        // The length of the module's block.
        damaged[start + 10] = 0xff;
        let error = dxtrim::trim(&damaged, &exporting("sky")).unwrap_err();
        let (part, offset) = (str::from_utf8(tag).unwrap(), start + 4);
        assert_eq!((error.part(), error.offset()), (Some(part), Some(offset)));
        assert!(error.to_string().ends_with(&format!("(at byte {offset}, in the {part} part)")), "{error}");
    }
}

#[test]
fn warnings_and_notes_are_values_and_read_as_text() {
    let library = input("dxil/sub-half-a-hit-group");
    let case = good_cases().find(|case| case.input == library).unwrap();
    let warnings = dxtrim::trim(&library, &case.options()).unwrap().report.warnings;
    assert!(
        matches!(warnings[0].kind(), WarningKind::HitGroupRemoved { group, .. } if group.raw_name() == b"GlassGroup")
    );
    assert!(warnings.join("\n").starts_with("removed hit group GlassGroup"));

    let bitcode = input("bitcode/comdats");
    assert_eq!(
        dxtrim::trim(&bitcode, &options(|options| options.sign = true)).unwrap().report.notes,
        [Note::NothingToSign]
    );
}

#[test]
fn nothing_that_the_library_says_names_an_option() {
    for case in crate::support::cases() {
        let mut options = case.options();
        options.strip.push(Strip::Names);
        let said = match dxtrim::trim(&case.input, &options) {
            Ok(trimmed) => trimmed.report.warnings.join("\n"),
            Err(error) => error.to_string(),
        };
        assert!(!said.contains("--"), "{}: {said}", case.name);
    }
}

//! The framing around a program: digests, hashes and parts.

use crate::support::{RT, container, exporting, input, options};
use dxtrim::{ErrorKind, Options, Strip};

fn trimmed(input: &[u8], options: &Options) -> Vec<u8> {
    dxtrim::trim(input, options).unwrap().bytes.into_owned()
}

#[test]
fn an_input_with_nothing_dead_comes_back_borrowed() {
    let library = input(RT);
    let result = dxtrim::trim(&library, &Options::default()).unwrap();
    assert!(matches!(result.bytes, std::borrow::Cow::Borrowed(same) if std::ptr::eq(same, library.as_slice())));
    assert_eq!(result.report.old_hash, result.report.new_hash);
}

#[test]
fn a_fixed_digest_keeps_its_class_until_signing_is_asked_for() {
    let signed = trimmed(&input(RT), &exporting("camera"));
    for byte in 0..3 {
        let mut library = input(RT);
        library[4..20].fill(byte);
        let mut options = exporting("camera");
        assert_eq!(trimmed(&library, &options)[4..20], [byte; 16]);
        options.sign = true;
        assert_eq!(trimmed(&library, &options), signed);
    }
}

#[test]
fn a_wrong_digest_is_refused_even_when_nothing_is_dead() {
    let mut library = input(RT);
    library[4] ^= 1;
    assert_eq!(dxtrim::trim(&library, &Options::default()).unwrap_err().kind(), ErrorKind::Digest);
    assert_eq!(trimmed(&library, &options(|options| options.sign = true)), input(RT));
}

#[test]
fn the_hash_follows_the_program_and_not_its_encoding() {
    let library = input(RT);
    let hash = |options: &Options| container::part(&trimmed(&library, options), b"HASH").unwrap();
    let original = hash(&Options::default());
    assert_eq!(hash(&options(|options| (options.compact, options.strip) = (true, Strip::ALL.to_vec()))), original);
    assert_ne!(hash(&exporting("camera")), original);
    assert_ne!(hash(&exporting("camera")), hash(&exporting("sky")));
    assert_eq!(hash(&options(|options| (options.exports, options.keep_hash) = (vec!["sky".into()], true))), original);
}

#[test]
fn unknown_parts_and_trailing_bytes_are_kept() {
    let mut parts = container::parts(&input(RT));
    parts.insert(1, (*b"MINE", b"odd".to_vec()));
    let output = trimmed(&[container::build(&parts), b"tail".to_vec()].concat(), &exporting("sky"));
    assert_eq!(container::parts(&output)[1], parts[1]);
    assert!(output.ends_with(b"tail"));
}

#[test]
fn of_two_private_parts_only_the_pdb_follows_the_hash() {
    let fixture = |name: &str| std::fs::read(crate::support::testdata().join("pdb").join(name)).unwrap();
    let mut parts = container::parts(&fixture("full.dxil"));
    parts.extend([(*b"PRIV", b"mine".to_vec()), (*b"PRIV", fixture("full.pdb"))]);
    let library = container::build(&parts);
    let result = dxtrim::trim(&library, &exporting("sky")).unwrap();
    let [.., (_, own), (_, pdb)] = &container::parts(&result.bytes)[..] else { panic!() };
    assert_eq!((own.as_slice(), dxtrim::pdb_hash(pdb).ok()), (&b"mine"[..], result.report.new_hash));
    assert_eq!(dxtrim::size(&library, &exporting("sky")).unwrap().trim_saves, result.report.savings.total());
}

#[test]
fn a_bare_program_and_bare_bitcode_keep_their_framing() {
    let in_container = container::part(&trimmed(&input(RT), &exporting("camera,sky")), b"DXIL").unwrap();
    let program = container::part(&input(RT), b"DXIL").unwrap();
    assert_eq!(trimmed(&program, &exporting("camera,sky")), in_container);
    assert_eq!(trimmed(&container::bitcode(&program), &exporting("camera,sky")), container::bitcode(&in_container));
}

#[test]
fn a_bare_library_keeps_what_may_explain_a_flag() {
    let bitcode = container::modules(&input("dxil/flags-some-kept")).remove(0);
    let report = dxtrim::trim(&bitcode, &exporting("fineRatio")).unwrap().report;
    assert!(report.warnings.iter().any(|warning| warning.contains("laneTotal") && warning.contains("wave")));
    assert!(report.removed.iter().any(|symbol| symbol.name.contains("plainGain")));
}

#[test]
fn a_container_without_dxil_passes_through_and_a_pdb_does_not() {
    let root_signature = container::build(&vec![(*b"RTS0", vec![1, 2, 3, 4])]);
    let result = dxtrim::trim(&root_signature, &options(|options| options.strip = Strip::ALL.to_vec())).unwrap();
    assert_eq!((&*result.bytes, result.report.notes.len()), (root_signature.as_slice(), 1));

    let pdb = container::build(&vec![(*b"ILDB", container::part(&input(RT), b"DXIL").unwrap())]);
    assert_eq!(dxtrim::trim(&pdb, &Options::default()).unwrap_err().kind(), ErrorKind::NotBitcode);
}

#[test]
fn an_rdat_that_does_not_replay_bars_narrowing_and_nothing_else() {
    let mut rdat = container::part(&input(RT), b"RDAT").unwrap();
    rdat.extend([0; 4]);
    let library = container::with_part(&input(RT), b"RDAT", &rdat);
    assert!(dxtrim::trim(&library, &exporting("sky")).unwrap_err().to_string().contains("RDAT"));
    assert!(trimmed(&library, &options(|options| options.compact = true)).len() < library.len());
}

#[test]
fn another_library_s_rdat_is_refused() {
    let stale =
        container::with_part(&input(RT), b"RDAT", &container::part(&input("dxil/names-short"), b"RDAT").unwrap());
    assert!(dxtrim::trim(&stale, &exporting("sky")).unwrap_err().to_string().contains("disagrees"));
}

#[test]
fn narrowing_to_nothing_is_an_error() {
    let plain_exports = input("dxil/names-short");
    let error = dxtrim::trim(&plain_exports, &options(|options| options.shaders_only = true)).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Roots);
    assert_eq!(dxtrim::trim(&plain_exports, &exporting(" , ")).unwrap_err().kind(), ErrorKind::Name);
}

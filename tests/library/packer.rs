//! Making packs: whatever goes in comes out, and what is understood takes little room.

use dxtrim::{Pack, PackOptions, PackReport, Packer};

use crate::support::{Case, RT, bits, cases, container, good_cases, input, options, pack, scramble};

type Files = Vec<(String, Vec<u8>)>;

/// Returns the pack's size.
fn round_trip(files: &Files, block_size: usize) -> (usize, PackReport) {
    let (bytes, report) = pack::of(files, |options| options.block_size = block_size);
    let pack = Pack::open(&bytes).unwrap().with_cache(usize::MAX);
    assert_eq!((pack.files().len(), report.size_after), (files.len(), bytes.len() as u64));
    files.iter().for_each(|(name, contents)| assert!(pack.get(name).unwrap() == *contents, "{name}"));
    (bytes.len(), report)
}

fn plain_modules(report: &PackReport) -> Vec<&str> {
    report.plain_modules.iter().map(|(name, _)| name.as_str()).collect()
}

#[test]
fn every_case_comes_back_and_all_but_two_are_modelled() {
    let files: Files = cases().into_iter().map(|case| (case.name, case.input)).collect();
    for block_size in [20_000, usize::MAX] {
        let (size, report) = round_trip(&files, block_size);
        // Zig defines an ill-formed abbreviation.
        assert_eq!(plain_modules(&report), ["bitcode/two-modules", "bitcode/zig-writer"]);
        assert!(report.modelled_modules > 150 && size * 3 < report.size_before as usize, "{report:?}");
    }
}

#[test]
fn dxtrim_s_own_encodings_pack_nearly_as_well() {
    let size_under = |compact: bool, compressible: bool| {
        let options = options(|options| (options.compact, options.compressible) = (compact, compressible));
        let trim = |input: &[u8]| dxtrim::trim(input, &options).unwrap().bytes.into_owned();
        let shaders = good_cases().filter(|case| case.name.starts_with("dxil"));
        let (size, report) = round_trip(&shaders.map(|case| (case.name, trim(&case.input))).collect(), usize::MAX);
        assert_eq!(plain_modules(&report), [""; 0]);
        size
    };
    let plain = size_under(false, false);
    assert!(size_under(false, true) < plain * 11 / 10 && size_under(true, false) < plain * 2);
}

#[test]
fn any_legal_abbreviations_come_back() {
    let scramble = |(case, seed): (Case, u64)| {
        let nodes = bits::read(&container::modules(&case.input)[0]);
        (case.name, scramble::write_with(&nodes, seed, false))
    };
    let cases = good_cases().filter(|case| case.name != "bitcode/zig-writer");
    let (_, report) = round_trip(&cases.zip(0..).map(scramble).collect(), usize::MAX);
    // Operands that are written as a blob hide from the schema. That costs this one module its modelling.
    assert_eq!(plain_modules(&report), ["bitcode/v37-instructions"]);
}

#[test]
fn a_container_is_found_anywhere_and_whatever_its_digest() {
    let library = input(RT);
    let alone = round_trip(&vec![("a".into(), library.clone())], usize::MAX).0;
    let (mut unsigned, mut wrong) = (library.clone(), library.clone());
    unsigned[4..20].fill(0);
    wrong[4] ^= 1;
    let blob = [b"DXBC, or not", &library[..], b"?", &unsigned, &wrong, &library[..100]].concat();
    let program = container::part(&library, b"DXIL").unwrap();
    let (size, report) = round_trip(&vec![("blob".into(), blob), ("program".into(), program)], usize::MAX);
    assert!(report.modelled_modules == 7 && size < alone + 400, "{size} {alone} {report:?}");
}

#[test]
fn a_duplicate_costs_little_more_than_its_name() {
    let copies = |count: usize| round_trip(&(0..count).map(|index| (format!("{index:04}"), input(RT))).collect(), 1);
    let ((one, _), (many, report)) = (copies(1), copies(1000));
    assert!(many < one + 2000 && (report.duplicates, report.blocks) == (999, 1), "{one} {many}");
}

#[test]
fn empty_and_huge_files_come_back() {
    let huge: Vec<u8> = (0..(33u32 << 20) + 5).map(|place| (place >> 21) as u8).collect();
    let files = vec![
        ("before".into(), vec![1]),
        ("empty".into(), Vec::new()),
        ("huge".into(), huge),
        ("later".into(), vec![2]),
    ];
    assert!(round_trip(&files, 1 << 20).1.blocks > 16);
    round_trip(&Files::new(), 1);
}

#[test]
fn huge_text_comes_back_beside_small_files() {
    // As UTF-8 a piece of it would fill only half a block, and the first file is the same as one.
    let huge: Vec<u8> = ["\u{feff}".to_owned(), "a line\n".repeat(100_000), "\n".repeat(16 << 20)]
        .concat()
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    let piece = huge[..4 << 20].to_vec();
    let files = vec![("a".into(), vec![1]), ("b".into(), piece), ("huge".into(), huge), ("z".into(), vec![2])];
    round_trip(&files, 4 << 20);
}

#[test]
fn a_huge_table_is_kept_as_bytes() {
    const CONSTANTS: u64 = 11;
    const DATA: u64 = 22;
    let mut nodes = bits::read(&input("bitcode/dxil-variables"));
    bits::block_mut(&mut nodes, CONSTANTS).unwrap().push(bits::record(DATA, &vec![7; (1 << 20) + 1]));
    let (_, report) = round_trip(&vec![("table".into(), bits::write(&nodes))], usize::MAX);
    assert!(report.plain_modules[0].1.to_string().contains("too large a table"), "{report:?}");
}

#[test]
fn threads_change_nothing() {
    let files: Files = good_cases().map(|case| (case.name, case.input)).collect();
    let with = |single_threaded| {
        pack::of(&files, |options| (options.block_size, options.single_threaded) = (100_000, single_threaded))
    };
    assert!(with(true) == with(false));
}

#[test]
fn names_that_could_not_be_unpacked_are_refused() {
    let packs = |names: &[&str]| {
        let mut packer = Packer::new(Vec::new(), &PackOptions::default())?;
        names.iter().try_for_each(|name| packer.add(name, &b"x"[..]))?;
        packer.finish()
    };
    assert!(packs(&["b", "a"]).is_ok());
    for names in [&["../a"][..], &["/a"], &["a\0"], &["a", "a"], &["a/b", "a"], &[&"a".repeat(5000)]] {
        assert!(packs(names).is_err(), "{names:?}");
    }
}

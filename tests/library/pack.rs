//! Reading packs: old ones, damaged ones and hostile ones.

use std::collections::BTreeMap;
use std::io::Cursor;
use std::sync::Mutex;

use dxtrim::{ErrorKind, Pack, PackedFile};
use sha2::{Digest, Sha256};

use crate::support::{RT, input, pack, testdata};

fn all_of(pack: &Pack) -> BTreeMap<String, Result<Vec<u8>, dxtrim::Error>> {
    let found = Mutex::new(BTreeMap::new());
    pack.for_each(pack.files(), |file, contents| {
        let mut bytes = Vec::new();
        let written = contents.write_to(&mut bytes).map(|()| bytes);
        assert!(found.lock().unwrap().insert(file.name().to_owned(), written).is_none());
    });
    found.into_inner().unwrap()
}

/// Never make these files again: users have packs like them.
#[test]
fn the_packs_of_every_release_open() {
    let packs: Vec<_> =
        glob::glob(testdata().join("packs/*.dxpack").to_str().unwrap()).unwrap().map(Result::unwrap).collect();
    assert!(!packs.is_empty());
    for path in packs {
        let pack = Pack::from_reader(std::fs::File::open(&path).unwrap()).unwrap();
        let hex = |bytes: Vec<u8>| Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect::<String>();
        let sums: String =
            all_of(&pack).into_iter().map(|(name, bytes)| format!("{}  {name}\n", hex(bytes.unwrap()))).collect();
        assert_eq!(sums, std::fs::read_to_string(path.with_extension("sha256")).unwrap());
    }
}

fn three_blocks() -> (Vec<u8>, [(&'static str, Vec<u8>); 3]) {
    let files = [("a", input(RT)), ("b/c", input("bitcode/comdats")), ("d", b"text".repeat(9))];
    (pack::of(&files, |options| options.block_size = 1).0, files)
}

#[test]
fn no_damage_goes_unseen_or_gives_a_wrong_file() {
    let (sound, files) = three_blocks();
    let flipped = (0..sound.len()).map(|place| {
        let mut bytes = sound.clone();
        bytes[place] ^= 1 << (place % 8);
        bytes
    });
    let cut = (0..sound.len()).map(|length| sound[..length].to_vec());
    for bytes in flipped.step_by(7).chain(cut).chain([[&sound[..], &[0]].concat()]) {
        let Ok(pack) = Pack::open(&bytes) else { continue };
        let read = all_of(&pack);
        assert!(files.iter().all(|(name, right)| read[*name].as_ref().map_or(true, |bytes| bytes == right)));
        // The other blocks are still good.
        assert_eq!(read.values().filter(|bytes| bytes.is_err()).count(), 1);
    }
}

#[test]
fn a_file_that_decodes_but_differs_is_refused() {
    let (block, _) = pack::take_apart(&pack::of(&[("a", b"text")], |_| {}).0);
    let with = |size: usize, checksum: u32| {
        Pack::open(&pack::around_block(&block, &[("a", size, checksum)])).unwrap().get("a")
    };
    let right = crc32fast::hash(b"text");
    assert_eq!(with(4, right).unwrap(), b"text");
    assert!([with(4, !right), with(3, right), with(5, right)].iter().all(Result::is_err));
}

#[test]
fn other_files_and_later_versions_are_told_apart() {
    let (mut bytes, _) = three_blocks();
    let kind = |bytes: &[u8]| Pack::open(bytes).err().unwrap().kind();
    assert_eq!([kind(b""), kind(&input(RT))], [ErrorKind::NotBitcode; 2]);
    assert_eq!(kind(&[&bytes[..4], &bytes[5..]].concat()), ErrorKind::Malformed);
    bytes[7] = 2;
    assert!(kind(&bytes) == ErrorKind::Unsupported && Pack::starts(&bytes) && !Pack::starts(&input(RT)));
}

#[test]
fn no_name_leaves_the_folder_or_takes_another_s_place() {
    let opens = |names: &[&str]| {
        let files: Vec<_> = names.iter().map(|&name| (name, 0, 0)).collect();
        Pack::open(&pack::around_block(b"", &files)).is_ok()
    };
    assert!(opens(&["a", "a.b", "b/c", "b/d..e"]));
    for names in [
        &["../a"][..],
        &["a/../../b"],
        &["/a"],
        &["a//b"],
        &["a/"],
        &["./a"],
        &[""],
        &["a", "a"],
        &["b", "a"],
        &["a", "a.b", "a/b"],
    ] {
        assert!(!opens(names), "{names:?}");
    }

    for name in [
        r"..\a",
        r"\a",
        "C:a",
        "C:/a",
        "a:stream",
        "con",
        "b/NUL.dxil",
        "Aux .txt",
        "com1",
        "LPT²",
        "a./b",
        "a ",
        ".. /a",
        "a?",
        "a\n",
    ] {
        assert!(PackedFile::check_for_windows(name).is_err(), "{name}");
        let bytes = pack::around_block(b"", &[(name, 0, 0)]);
        assert_eq!(Pack::open(&bytes).unwrap().files()[0].path().is_err(), cfg!(windows), "{name}");
    }
    for name in ["console", "com10", "a.con", ".git", "sub dir/größe.dxil"] {
        assert_eq!(PackedFile::check_for_windows(name), Ok(()));
    }
}

#[test]
fn a_few_bytes_cannot_claim_a_lot() {
    let numbers = |all: &[u64]| {
        let mut bytes = Vec::new();
        all.iter().for_each(|&number| _ = leb128::write::unsigned(&mut bytes, number).unwrap());
        bytes
    };
    for index in
        [&[1 << 40][..], &[1, 0, 1 << 40], &[1, 0, 1, 1 << 40], &[1, 0, 2, 1 << 25, 1], &[0, 1 << 40], &[0, 1, 1 << 40]]
    {
        assert!(
            Pack::open(&pack::around_index(b"", &numbers(index))).err().unwrap().to_string().contains("limit"),
            "{index:?}"
        );
    }
    for counts in
        [[1 << 24, 0, 0, 0, 0, 0], [1, 0, 1 << 20, 0, 0, 0], [1, 0, 1, 0, 1 << 20, 0], [1, 0, 1, 0, 0, 1 << 20]]
    {
        let bytes = pack::around_block(&numbers(&counts), &[("a", 100, 0)]);
        assert!(Pack::open(&bytes).unwrap().get("a").unwrap_err().to_string().contains("limit"), "{counts:?}");
    }
}

/// Counts the bytes that are read.
struct Counted(Cursor<Vec<u8>>, std::sync::Arc<Mutex<usize>>);

impl std::io::Read for Counted {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        self.0.read(buffer).inspect(|count| *self.1.lock().unwrap() += count)
    }
}

impl std::io::Seek for Counted {
    fn seek(&mut self, to: std::io::SeekFrom) -> std::io::Result<u64> {
        self.0.seek(to)
    }
}

#[test]
fn one_file_takes_only_its_block_and_that_once() {
    let ((bytes, files), read) = (three_blocks(), std::sync::Arc::new(Mutex::new(0)));
    let pack = Pack::from_reader(Counted(Cursor::new(bytes), read.clone())).unwrap().with_cache(1 << 20);
    let cost_of = |name: &str| {
        *read.lock().unwrap() = 0;
        assert_eq!(pack.get(name).unwrap(), files.iter().find(|file| file.0 == name).unwrap().1);
        *read.lock().unwrap()
    };
    assert!((1..60).contains(&cost_of("d")) && cost_of("a") > 1000);
    assert_eq!((cost_of("d"), cost_of("a")), (0, 0));
    assert_eq!(pack.get("b").unwrap_err().kind(), ErrorKind::Name);
}

//! The fuzz targets. `cargo fuzz` runs them from `.fuzz/`, and `tests/library/robustness.rs` replays a seeded set.
//!
//! Each takes one byte that picks options, then its input. Changing a bit of real bitcode mostly derails the stream,
//! so the targets for deeper layers take records in a form that keeps byte boundaries, and encode those.

use std::path::Component;

use dxtrim::{Bundle, Member, Options, Shader, Strip};

use super::bits::{self, Node};
use super::{container, pack, wrappers};

pub struct Target {
    pub name: &'static str,
    pub run: fn(u8, &[u8]),
    /// Turns a valid file into an input for this target, if it can be one.
    pub seed: fn(&[u8]) -> Option<Vec<u8>>,
}

pub const TARGETS: [Target; 12] = [
    Target { name: "bitstream", run: check, seed: |file| container::modules(file).into_iter().next() },
    Target {
        name: "module",
        run: |choice, data| check(choice, &bits::write(&parse(data))),
        seed: |file| Some(flatten(container::modules(file).first()?)),
    },
    Target { name: "container", run: check, seed: |file| file.starts_with(b"DXBC").then(|| file.to_vec()) },
    Target {
        name: "rdat",
        run: |choice, data| {
            with_library(data, |library, rdat| check(choice, &container::with_part(library, b"RDAT", rdat)))
        },
        seed: |file| of_library(file, || container::part(file, b"RDAT").unwrap()),
    },
    Target {
        name: "trim",
        run: |choice, data| {
            with_library(data, |library, records| {
                let program =
                    container::with_bitcode(&container::part(library, b"DXIL").unwrap(), &bits::write(&parse(records)));
                check(choice | COMPACT, &container::with_part(library, b"DXIL", &program));
            })
        },
        seed: |file| of_library(file, || flatten(&container::modules(file)[0])),
    },
    Target {
        name: "names",
        run: |choice, data| with_library(data, |library, names| select(choice, library, names)),
        seed: |file| of_library(file, || some_names(&container::part(file, b"RDAT").unwrap())),
    },
    Target { name: "pdb", run: follow_with_pdb, seed: |file| Some(WITH_PDBS[file.len() / 4 % 2].1.to_vec()) },
    Target {
        name: "wrapper",
        run: rewrap,
        seed: |file| Some(wrappers::STYLES[file.len() / 4 % wrappers::STYLES.len()].1(&file[..40 + file.len() % 50])),
    },
    Target {
        name: "wrapped",
        run: check,
        seed: |file| (file.len() < 3000).then(|| wrappers::STYLES[file.len() / 4 % wrappers::STYLES.len()].1(file)),
    },
    Target {
        name: "pack",
        run: |choice, data| round_trip(&if choice & 1 == 0 { data.to_vec() } else { bits::write(&parse(data)) }),
        seed: |file| Some(if file.starts_with(b"DXBC") { file.to_vec() } else { flatten(file) }),
    },
    // No checksum survives a change, so these two are given right ones. What follows a change in a block still decodes,
    // to the lines that the model finds likely.
    Target {
        name: "pack_block",
        run: |choice, data| read_pack(&pack::around_block(data, &[("a", 1 << (8 + choice % 8), 0), ("b", 1 << 15, 0)])),
        seed: |file| Some(pack::take_apart(&small_pack(file)).0),
    },
    Target {
        name: "pack_index",
        run: |blocks_size, data| read_pack(&pack::around_index(&vec![0; blocks_size.into()], data)),
        seed: |file| Some(pack::take_apart(&small_pack(&file[..file.len() % 50])).1),
    },
];

/// Whatever is put in a file is found there again, and a pack gives the file back.
fn rewrap(choice: u8, file: &[u8]) {
    if choice >= 250 {
        return round_trip(file);
    }
    let Ok(bundle) = Bundle::open(file) else { return };
    let old = bundle.members();
    let resize = |member: &Member| {
        let filler = (0..8 * usize::from(choice & 31)).map(|index| (index * 37) as u8 | 1);
        member.bytes.iter().copied().cycle().take(24).chain(filler).collect()
    };
    let new: Vec<Vec<u8>> = old.iter().map(resize).collect();
    let Some(rebuilt) = bundle.with_members(&new).ok().filter(|_| old[0].name.is_some()) else { return };
    let again = Bundle::open(&rebuilt).expect("an output is an input");
    assert!(again.members().iter().map(|member| member.name).eq(old.iter().map(|member| member.name)));
    assert!(again.members().iter().map(|member| member.bytes).eq(&new), "a member has changed");
    assert!(again.with_members(&new).unwrap() == rebuilt);
}

/// `names` has the lists for `--exports`, `--keep` and `--exclude`, with a zero between them.
fn select(choice: u8, library: &[u8], names: &[u8]) {
    let (mut options, names) = (options(choice & 3), String::from_utf8_lossy(names));
    let lists = [&mut options.exports, &mut options.keep, &mut options.exclude];
    lists
        .into_iter()
        .zip(names.split('\0'))
        .for_each(|(list, text)| list.extend((!text.is_empty()).then(|| text.into())));
    assert!(!dxtrim::readable(&dxtrim::printable(names.as_bytes())).contains(char::is_control));
    if choice & 4 == 0 {
        return is_fixed_point(library, options);
    }
    options.allow_unmatched_names = false;
    drop((dxtrim::trim(library, &options), dxtrim::why(library, &names, &options)));
}

fn some_names(rdat: &[u8]) -> Vec<u8> {
    let names = rdat.split(|byte| !byte.is_ascii_graphic()).filter(|name| name.len() > 3).collect::<Vec<_>>();
    names.chunks(names.len().div_ceil(3)).map(|list| list.join(&b',')).collect::<Vec<_>>().join(&0)
}

const WITH_PDBS: [(&[u8], &[u8]); 2] = [
    (include_bytes!("../../testdata/pdb/full.dxil"), include_bytes!("../../testdata/pdb/full.pdb")),
    (include_bytes!("../../testdata/pdb/slim.dxil"), include_bytes!("../../testdata/pdb/slim.pdb")),
];

/// A new PDB is read again, and is that of the trimmed shader.
fn follow_with_pdb(choice: u8, pdb: &[u8]) {
    let is_its_own = |(_, own): &&(&[u8], &[u8])| dxtrim::pdb_hash(own).ok() == dxtrim::pdb_hash(pdb).ok();
    let (shader, _) = WITH_PDBS.iter().find(is_its_own).unwrap_or(&WITH_PDBS[0]);
    let Ok(trimmed) = Shader::parse(shader).unwrap().trim_with_pdb(pdb, &options(choice)) else { return };
    if let Some(new) = trimmed.pdb {
        assert_eq!(Some(dxtrim::pdb_hash(&new.bytes).expect("an output is an input")), trimmed.report.new_hash);
    }
}

fn small_pack(file: &[u8]) -> Vec<u8> {
    pack::of(&[("a", file), ("b/c", &[file, b"!"].concat())], |options| options.single_threaded = true).0
}

fn round_trip(file: &[u8]) {
    let (bytes, report) = pack::of(&[("a", file)], |options| options.single_threaded = true);
    assert!(dxtrim::Pack::open(&bytes).unwrap().get("a").unwrap() == file);
    assert!(report.plain_modules.iter().all(|(_, why)| !why.to_string().contains("whole block")), "{report:?}");
}

fn read_pack(bytes: &[u8]) {
    let Ok(pack) = dxtrim::Pack::open(bytes) else { return };
    if bytes.len().is_multiple_of(8) {
        return pack.for_each(pack.files(), |file, unpacked| {
            let mut bytes = Vec::new();
            assert!(unpacked.write_to(&mut bytes).is_err() || bytes.len() as u64 == file.size());
        });
    }
    for file in pack.files() {
        drop(dxtrim::PackedFile::check_for_windows(file.name()));
        assert!(pack.get(file.name()).map_or(true, |bytes| bytes.len() as u64 == file.size()));
        assert!(file.path().map_or(true, |path| path.components().all(|step| matches!(step, Component::Normal(_)))));
    }
}

const LIBRARIES: [&[u8]; 8] = [
    include_bytes!("../../testdata/dxil/rt-narrow-6-6/input.dxil"),
    include_bytes!("../../testdata/dxil/rt-validator-1-4/input.dxil"),
    include_bytes!("../../testdata/dxil/sub-half-a-hit-group/input.dxil"),
    include_bytes!("../../testdata/dxil/graph-shared-input/input.dxil"),
    include_bytes!("../../testdata/dxil/hull-own-patch-function/input.dxil"),
    include_bytes!("../../testdata/dxil/lib-offline-6-x/input.dxil"),
    include_bytes!("../../testdata/dxil/flags-some-kept/input.dxil"),
    include_bytes!("../../testdata/dxil/lib-static-initialiser/input.dxil"),
];

const COMPACT: u8 = 1;

pub fn run(target: &str, data: &[u8]) {
    if let Some((&choice, input)) = data.split_first() {
        (TARGETS.iter().find(|known| known.name == target).unwrap().run)(choice, input);
    }
}

fn options(choice: u8) -> Options {
    let mut options = Options::default();
    options.compact = choice & COMPACT != 0;
    options.strip.extend((choice & 2 != 0).then_some(Strip::Names));
    options.shaders_only = choice & 0x1c == 0x1c;
    options.exports.extend(
        ["", "*a*", "*e*", "[a-h]*", "[i-z]*", "*[1n]", "*Group", ""][usize::from(choice >> 2 & 7)]
            .split_terminator(',')
            .map(String::from),
    );
    match choice >> 5 {
        1 => options.strip.push(Strip::Debug),
        2 => options.strip.extend(Strip::ALL.iter().filter(|&&strip| strip != Strip::Names)),
        3 => options.exclude = std::mem::take(&mut options.exports),
        4 => (options.keep, options.keep_hash) = (vec!["*i*".into()], true),
        5 => options.compressible = !options.compact,
        _ => {}
    }
    (options.sign, options.allow_unmatched_names, options.single_threaded) = (true, true, true);
    options
}

/// Runs one of the jobs, none of which may panic.
fn check(choice: u8, input: &[u8]) {
    let options = options(choice);
    match choice >> 5 {
        6 => drop(dxtrim::why(input, "*", &options)),
        7 => {
            if let Ok(sizes) = dxtrim::size(input, &options) {
                assert_eq!(sizes.parts.iter().map(|part| part.bytes).sum::<usize>(), sizes.total);
                let members = Bundle::open(input).unwrap();
                assert_eq!(members.members().iter().map(|member| member.bytes.len()).sum::<usize>(), sizes.total);
            }
        }
        _ => is_fixed_point(input, options),
    }
}

/// An output is read again, does not change again, and is no larger for being compact.
fn is_fixed_point(input: &[u8], mut options: Options) {
    let Ok(once) = dxtrim::trim(input, &options) else { return };
    let twice = dxtrim::trim(&once.bytes, &options).expect("an output is an input");
    assert!(!twice.report.changed, "a second run changed the output: {:?}", twice.report);
    if std::mem::take(&mut options.compact) {
        assert!(once.report.savings.compacting >= 0, "compacting made it larger");
        let is_bare = once.members.is_empty();
        assert!(!is_bare || once.bytes.len() <= dxtrim::trim(input, &options).unwrap().bytes.len());
    }
}

fn with_library(data: &[u8], run: impl Fn(&[u8], &[u8])) {
    if let Some((&index, rest)) = data.split_first() {
        run(LIBRARIES[usize::from(index) % LIBRARIES.len()], rest);
    }
}

fn of_library(file: &[u8], rest: impl Fn() -> Vec<u8>) -> Option<Vec<u8>> {
    Some([vec![LIBRARIES.iter().position(|library| *library == file)? as u8], rest()].concat())
}

// In the flat form every number is LEB128, and a record is its code, its operands plus one, and a zero.
const ENTER: u64 = 125;
const EXIT: u64 = 126;
const BLOB: u64 = 127;

fn flatten(bitcode: &[u8]) -> Vec<u8> {
    fn numbers(nodes: &[Node], out: &mut Vec<u64>) {
        for node in nodes {
            match node {
                Node::Block { id: 0 | 25, .. } | Node::Define(_) => {}
                Node::Block { id, nodes } => {
                    out.extend([ENTER, *id]);
                    numbers(nodes, out);
                    out.push(EXIT);
                }
                Node::Record { code, operands, blob, .. } => {
                    out.extend(
                        [*code].into_iter().chain(operands.iter().map(|operand| operand.saturating_add(1))).chain([0]),
                    );
                    if let Some(blob) = blob {
                        out.extend([BLOB].into_iter().chain(blob.iter().map(|&byte| u64::from(byte) + 1)).chain([0]));
                    }
                }
            }
        }
    }
    let (mut all, mut bytes) = (Vec::new(), Vec::new());
    numbers(&bits::read(bitcode), &mut all);
    for mut number in all {
        while number >= 0x80 {
            bytes.push(number as u8 | 0x80);
            number >>= 7;
        }
        bytes.push(number as u8);
    }
    bytes
}

fn parse(data: &[u8]) -> Vec<Node> {
    fn nodes(numbers: &mut impl Iterator<Item = u64>, depth: usize) -> Vec<Node> {
        let mut found = Vec::new();
        while let Some(code) = numbers.next().filter(|&code| code != EXIT) {
            if code == ENTER && depth < 12 {
                found.push(Node::Block { id: numbers.next().unwrap_or(8), nodes: nodes(numbers, depth + 1) });
                continue;
            }
            let operands: Vec<u64> = numbers.map_while(|number| number.checked_sub(1)).collect();
            match found.last_mut() {
                Some(Node::Record { blob, .. }) if code == BLOB => {
                    *blob = Some(operands.iter().map(|&byte| byte as u8).collect())
                }
                _ if depth > 0 => found.push(bits::record(code, &operands)),
                _ => {}
            }
        }
        found
    }
    let number = |bytes: &[u8]| bytes.iter().rev().fold(0, |value, byte| value << 7 | u64::from(byte & 0x7f));
    nodes(&mut data.split_inclusive(|byte| byte & 0x80 == 0).map(number), 0)
}

//! Narrowing keeps what the DXR specification's "Subobject association behavior" gives each export.
//!
//! The subobjects are generated, and are written, read and resolved here without dxtrim.

use std::collections::BTreeSet;

use crate::support;
use crate::support::container;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use proptest::test_runner::RngSeed;

const STRINGS: u32 = 1;
const ARRAYS: u32 = 2;
const FUNCTIONS: u32 = 4;
const SUBOBJECTS: u32 = 6;
const ASSOCIATION: u32 = 8;
const HIT_GROUP: u32 = 11;
const PLAIN_FUNCTION: u32 = 6;

/// Each with its kind: state, shader and pipeline configurations. The last two are in another library.
const SETTINGS: [(&str, u32); 7] =
    [("rules", 0), ("small", 9), ("large", 9), ("shallow", 10), ("deep", 10), ("farSizes", 9), ("farDepth", 10)];
const GROUPS: [&str; 4] = ["Floor", "Hedge", "Pane", "Ball"];
const MANGLED_LEAF: &str = "\u{1}?leaf@@YAXUHue@@UOrb@@@Z";
const MANGLED_BLEND: &str = "\u{1}?blend@@YAMH@Z";

#[derive(Clone, Debug, PartialEq)]
enum Subobject {
    Setting,
    HitGroup([String; 3]),
    Association(String, Vec<String>),
}

#[derive(Debug)]
struct Function {
    mangled: String,
    short: String,
    is_shader: bool,
}

#[derive(Debug)]
struct Library {
    functions: Vec<Function>,
    subobjects: Vec<(String, Subobject)>,
}

fn kind_of(setting: &str) -> u32 {
    SETTINGS.iter().find(|(name, _)| *name == setting).unwrap().1
}

fn words(bytes: &[u8]) -> Vec<u32> {
    bytes.chunks(4).map(|word| u32::from_le_bytes(word.try_into().unwrap())).collect()
}

fn bytes(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

/// One part of a container's RDAT. Empty if it is absent.
fn rdat_part(file: &[u8], kind: u32) -> Vec<u32> {
    let rdat = words(&container::part(file, b"RDAT").unwrap());
    let mut parts = rdat[2..][..rdat[1] as usize].iter().map(|&offset| &rdat[offset as usize / 4..]);
    parts.find(|part| part[0] == kind).map_or(Vec::new(), |part| part[2..][..part[1] as usize / 4].to_vec())
}

/// The fixture with these subobjects, laid out as DXC would.
fn with_subobjects(subobjects: &[(String, Subobject)]) -> Vec<u8> {
    let base = support::input("dxil/sub-none");
    let pool = String::from_utf8(bytes(&rdat_part(&base, STRINGS))).unwrap();
    let mut strings: Vec<String> = pool.trim_end_matches('\0').split('\0').map(String::from).collect();
    let mut string = |text: &str| {
        let before = strings.iter().take_while(|known| *known != text).map(|known| known.len() as u32 + 1).sum();
        strings.extend((!strings.iter().any(|known| known == text)).then(|| text.to_owned()));
        before
    };
    let (mut arrays, mut table): (Vec<Vec<u32>>, _) = (Vec::new(), vec![subobjects.len() as u32, 24]);
    for (name, subobject) in subobjects {
        table.extend(match subobject {
            Subobject::Setting => [kind_of(name), string(name), 1, 0, 0, 0],
            Subobject::HitGroup([any, closest, intersection]) => {
                [HIT_GROUP, string(name), 1, string(any), string(closest), string(intersection)]
            }
            Subobject::Association(setting, exports) => {
                let (name, setting) = (string(name), string(setting));
                let array: Vec<u32> =
                    [exports.len() as u32].into_iter().chain(exports.iter().map(|e| string(e))).collect();
                let before = arrays.iter().take_while(|known| **known != array).map(|known| known.len() as u32).sum();
                arrays.extend((!arrays.contains(&array)).then_some(array));
                [ASSOCIATION, name, setting, before, 0, 0]
            }
        });
    }
    let mut pool = (strings.join("\0") + "\0").into_bytes();
    pool.resize(pool.len().next_multiple_of(4), 0);

    let functions = rdat_part(&base, FUNCTIONS);
    let parts = [(STRINGS, words(&pool)), (FUNCTIONS, functions), (ARRAYS, arrays.concat()), (SUBOBJECTS, table)];
    let (mut header, mut body) = (vec![0x10, parts.len() as u32], Vec::new());
    for (kind, data) in &parts {
        header.push(4 * (2 + parts.len() + body.len()) as u32);
        body.extend([*kind, 4 * data.len() as u32].iter().chain(data));
    }
    container::with_part(&base, b"RDAT", &bytes(&[header, body].concat()))
}

impl Library {
    fn read(file: &[u8]) -> Self {
        let (pool, arrays) = (bytes(&rdat_part(file, STRINGS)), rdat_part(file, ARRAYS));
        let text =
            |at: u32| String::from_utf8_lossy(pool[at as usize..].split(|&byte| byte == 0).next().unwrap()).into();
        let rows = |kind: u32| match rdat_part(file, kind).as_slice() {
            [_, stride, rows @ ..] => rows.chunks(*stride as usize / 4).map(<[u32]>::to_vec).collect(),
            _ => Vec::new(),
        };
        let function = |row: Vec<u32>| Function {
            mangled: text(row[0]),
            short: text(row[1]),
            is_shader: row[4] != PLAIN_FUNCTION,
        };
        let subobject = |row: Vec<u32>| {
            let subobject = match row[0] {
                HIT_GROUP => Subobject::HitGroup([row[3], row[4], row[5]].map(text)),
                ASSOCIATION => {
                    let (count, exports) = arrays[row[3] as usize..].split_first().unwrap();
                    Subobject::Association(
                        text(row[2]),
                        exports[..*count as usize].iter().map(|&at| text(at)).collect(),
                    )
                }
                _ => Subobject::Setting,
            };
            (text(row[1]), subobject)
        };
        Self {
            functions: rows(FUNCTIONS).into_iter().map(function).collect(),
            subobjects: rows(SUBOBJECTS).into_iter().map(subobject).collect(),
        }
    }

    fn find(&self, name: &str) -> Option<&Subobject> {
        self.subobjects.iter().find(|(found, _)| found == name).map(|(_, subobject)| subobject)
    }

    fn functions_called<'l>(&'l self, name: &'l str) -> impl Iterator<Item = &'l Function> {
        self.functions.iter().filter(move |function| function.mangled == name || function.short == name)
    }

    /// A hit group's shaders: this library's by mangled name, and others' as written.
    fn members(&self, group: &str) -> Vec<String> {
        let Some(Subobject::HitGroup(names)) = self.find(group) else { return Vec::new() };
        let shader = |name: &String| match self.functions_called(name).find(|function| function.is_shader) {
            Some(function) => function.mangled.clone(),
            None => name.clone(),
        };
        names.iter().filter(|name| !name.is_empty()).map(shader).collect()
    }

    fn associations(&self) -> impl Iterator<Item = (&str, &[String])> {
        self.subobjects.iter().filter_map(|(_, subobject)| match subobject {
            Subobject::Association(setting, exports) => Some((setting.as_str(), exports.as_slice())),
            _ => None,
        })
    }

    fn defaults(&self) -> BTreeSet<&str> {
        let settings = self.subobjects.iter().filter(|(_, subobject)| *subobject == Subobject::Setting);
        let unassociated = settings.filter(|(name, _)| self.associations().all(|(setting, _)| setting != name));
        let for_all = self.associations().filter(|(_, exports)| exports.is_empty());
        unassociated.map(|(name, _)| name.as_str()).chain(for_all.map(|(setting, _)| setting)).collect()
    }

    fn explicit(&self, export: &str) -> BTreeSet<&str> {
        let reaches = |name: &String| {
            name == export
                || self.functions_called(name).any(|function| function.mangled == export)
                || self.members(name).iter().any(|member| member == export)
        };
        self.associations().filter(|(_, names)| names.iter().any(reaches)).map(|(setting, _)| setting).collect()
    }

    fn resolve(&self, export: &str) -> BTreeSet<&str> {
        let explicit = self.explicit(export);
        let applies = |default: &&str| explicit.iter().all(|setting| kind_of(setting) != kind_of(default));
        self.defaults().into_iter().filter(applies).chain(explicit.iter().copied()).collect()
    }

    fn defines(&self, name: &str) -> bool {
        self.find(name).is_some() || self.functions_called(name).next().is_some()
    }
}

fn subobjects() -> impl Strategy<Value = Vec<(String, Subobject)>> {
    let shaders = (
        select(vec!["", "leaf", MANGLED_LEAF, "fence", "farAlpha"]),
        select(vec!["", "wood", "glass", "farHit"]),
        select(vec!["", "marble"]),
    );
    let mut exports = vec!["camera", "sky", "wood", "glass", "leaf", MANGLED_LEAF, "blend", MANGLED_BLEND, "farMiss"];
    exports.extend(GROUPS.repeat(3));
    let association = (select(&SETTINGS[..]), vec(select(exports), 0..4));
    let parts = (subsequence(&SETTINGS[..5], 0..=5), vec(shaders, GROUPS.len()), vec(association, 1..7));
    let all = parts.prop_map(|(settings, groups, associations)| {
        let mut all: Vec<_> = settings.iter().map(|(name, _)| (name.to_string(), Subobject::Setting)).collect();
        for (name, shaders) in GROUPS.iter().zip(groups) {
            all.push((name.to_string(), Subobject::HitGroup(<[&str; 3]>::from(shaders).map(String::from))));
        }
        for (index, ((setting, _), exports)) in associations.into_iter().enumerate() {
            let exports = exports.into_iter().map(String::from).collect();
            all.push((format!("Bind{index}"), Subobject::Association(setting.into(), exports)));
        }
        all
    });
    all.prop_shuffle()
}

fn check_resolution(before: &Library, after: &Library) {
    assert_eq!(after.defaults(), before.defaults());
    for export in after.functions.iter().map(|function| function.mangled.as_str()).chain(["farMiss"]) {
        assert_eq!(after.resolve(export), before.resolve(export), "{export}");
    }
    for (setting, exports) in after.associations() {
        for name in exports.iter().map(String::as_str).chain([setting]) {
            assert_eq!(after.defines(name), before.defines(name), "{name} dangles");
        }
    }
    for group in GROUPS {
        let (local, imports): (Vec<_>, Vec<_>) =
            before.members(group).into_iter().partition(|name| before.defines(name));
        assert_eq!(after.find(group).is_some(), local.iter().all(|shader| after.defines(shader)), "{group}");
        if after.find(group).is_none() {
            continue;
        }
        assert_eq!(after.resolve(group), before.resolve(group), "{group}");
        for import in &imports {
            // A group whose shaders did not match was of no use before, either.
            let matched = |setting: &&str| {
                local.iter().all(|shader| before.resolve(shader).iter().any(|other| kind_of(other) == kind_of(setting)))
            };
            let needed: BTreeSet<&str> = before.explicit(import).into_iter().filter(matched).collect();
            let has = after.explicit(import);
            assert!(has.is_superset(&needed) && has.is_subset(&before.explicit(import)), "{import} has {has:?}");
        }
    }
}

fn check_no_new_duplicates(before: &Library, after: &Library) {
    for (name, subobject) in &after.subobjects {
        let (Subobject::Association(_, new), Some(Subobject::Association(_, old))) = (subobject, before.find(name))
        else {
            continue;
        };
        for heir in new.iter().filter(|export| !old.contains(export)) {
            let shader = |name: &str| Some(after.functions_called(name).find(|found| found.is_shader)?.mangled.clone());
            let is_same = |other: &&String| *other == heir || shader(heir).is_some() && shader(other) == shader(heir);
            assert_eq!(new.iter().filter(is_same).count(), 1, "{name} has {heir} twice");
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 1500, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn survivors_keep_their_settings_and_gain_none(
        subobjects in subobjects(),
        functions in subsequence(
            vec!["camera", "sky", "::wood", "util::wood", "glass", "leaf", "fence", "marble", MANGLED_BLEND],
            1..7,
        ),
        named in vec((any::<prop::sample::Index>(), any::<bool>()), 0..3),
    ) {
        let input = with_subobjects(&subobjects);
        let mut options = support::exporting(&functions.join(","));
        for (index, is_export) in &named {
            if *is_export { &mut options.exports } else { &mut options.keep }.push(index.get(&subobjects).0.clone());
        }
        let output = dxtrim::trim(&input, &options).unwrap().bytes;
        let (before, after) = (Library::read(&input), Library::read(&output));
        assert_eq!(before.subobjects, subobjects);

        check_resolution(&before, &after);
        check_no_new_duplicates(&before, &after);
        for (name, subobject) in named.iter().map(|(index, _)| index.get(&subobjects)) {
            assert_eq!(after.find(name), Some(subobject), "{name} was named");
        }
        for explained in dxtrim::why(&input, "*", &options).unwrap() {
            if explained.symbol.kind == dxtrim::SymbolKind::Subobject {
                assert_eq!(explained.chain.is_empty(), after.find(&explained.symbol.name).is_none(), "{explained:?}");
            }
        }
        assert!(!dxtrim::trim(&output, &options).unwrap().report.changed);
    }
}

#[test]
fn a_shader_takes_the_place_of_its_group() {
    let library = support::input("dxil/sub-shared-closest-hit");
    let after = Library::read(&dxtrim::trim(&library, &support::exporting("rg,ms,hgA")).unwrap().bytes);
    let associations: Vec<_> = after.associations().map(|(setting, exports)| (setting, exports.join(";"))).collect();
    assert_eq!(associations, [("lrs", "chA".to_owned()), ("cfg", "rg;ms;chA".to_owned())]);
}

#[test]
fn a_named_subobject_keeps_no_more_than_it_needs() {
    let library = support::input("dxil/sub-named-setting");
    for (exports, shaders) in [
        ("camera,Sizes,Depth,Rules", "camera"),
        ("camera,GlassRS", "camera,glass"),
        ("WoodBind", "wood"),
        ("SizesBind", "camera,wood,glass"),
        ("Depth", ""),
        // A glob picks hit groups, but no other subobject.
        ("camera,[GS]*", "camera,glass"),
    ] {
        let after = Library::read(&dxtrim::trim(&library, &support::exporting(exports)).unwrap().bytes);
        let found: Vec<&str> = after.functions.iter().map(|function| function.short.as_str()).collect();
        assert_eq!(found.join(","), shaders, "{exports}");
    }
}

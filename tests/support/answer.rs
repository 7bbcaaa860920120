//! Holds an output against all of a `case.json` that can be checked without DXC and LLVM.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use super::bits::{self, Node};
use super::rdat::Rdat;
use super::{Case, container};

/// What is wrong, if anything.
pub type Verdict = Result<(), String>;

/// The words of `present` and `absent` that only a disassembly has, by case.
const ONLY_IN_DISASSEMBLY: &[(&str, &[&str])] = &[
    ("bitcode/front-end-root-signatures", &["null", "\"RootFlags\", i32 1", "\"RootFlags\", i32 2"]),
    ("bitcode/zig-writer", &["minsize"]),
    ("dxil/clang-export-double", &["fpext"]),
    ("dxil/clang-export-vector", &["extractelement"]),
    ("dxil/old-cmpxchg", &["cmpxchg"]),
];

const UNSEEN: &str = "no text of a record and belongs in ONLY_IN_DISASSEMBLY";

fn require(holds: bool, complaint: impl FnOnce() -> String) -> Verdict {
    if holds { Ok(()) } else { Err(complaint()) }
}

fn same(key: &str, found: Value, expected: &Value) -> Verdict {
    require(found == *expected, || format!("{key} is {found}, not {expected}"))
}

fn strings(list: &Value) -> BTreeSet<&str> {
    list.as_array().unwrap().iter().map(|word| word.as_str().unwrap()).collect()
}

/// `said` is the warnings that came with `output`.
pub fn check(case: &Case, output: &[u8], said: &str) -> Verdict {
    let originals: Vec<Module> = container::modules(&case.input).iter().map(|module| Module::read(module)).collect();
    let (old, new) = (&originals[0], Module::read(&container::modules(output)[0]));
    let is_in_records =
        |word: &&str| !ONLY_IN_DISASSEMBLY.iter().any(|(name, words)| *name == case.name && words.contains(word));
    for (key, expected) in case.expected.as_object().unwrap() {
        match key.as_str() {
            "about" | "built_with" | "args" | "error" => {}
            // For `scripts/check_cases.py`.
            "dialect" | "judge" | "input_valid" | "output_valid" => {}
            "keeps" | "removes" | "internal" => {
                let found: BTreeSet<&str> = match key.as_str() {
                    "keeps" => new.names().collect(),
                    "removes" => old.names().filter(|&name| !new.is_internal.contains_key(name)).collect(),
                    _ => new.names().filter(|&name| new.is_internal[name] != old.is_internal[name]).collect(),
                };
                same(key, json!(found), &json!(strings(expected)))?;
            }
            "present" => {
                for word in strings(expected).into_iter().filter(is_in_records) {
                    require(new.has(word), || format!("{word} is gone, or is {UNSEEN}"))?;
                }
            }
            "absent" => {
                for word in strings(expected).into_iter().filter(is_in_records) {
                    let was_there = originals.iter().any(|module| module.has(word));
                    require(was_there, || format!("{word} never was there, or is {UNSEEN}"))?;
                    require(!new.has(word), || format!("{word} is still there"))?;
                }
            }
            "also" => {
                for (key, expected) in expected.as_object().unwrap() {
                    check_container(key, expected, &case.input, output, said)?;
                }
            }
            _ => return Err(format!("the key {key} is unknown")),
        }
    }
    Ok(())
}

fn check_container(key: &str, expected: &Value, input: &[u8], output: &[u8], said: &str) -> Verdict {
    let part = |file: &[u8], tag: &str| container::part(file, tag.as_bytes().try_into().unwrap());
    let rdat = |file: &[u8]| Rdat::read(&part(file, "RDAT").unwrap());
    let each = |holds: &dyn Fn(&str) -> bool| {
        let wrong: Vec<&str> = strings(expected).into_iter().filter(|word| !holds(word)).collect();
        require(wrong.is_empty(), || format!("{key} does not hold for {wrong:?}"))
    };
    match key {
        "SFI0" => {
            let hex: String = part(output, key).unwrap().iter().map(|byte| format!("{byte:02x}")).collect();
            same(key, json!(hex), expected)
        }
        "parts_unchanged" => each(&|tag| part(input, tag).is_some() && part(input, tag) == part(output, tag)),
        "parts_absent" => each(&|tag| part(input, tag).is_some() && part(output, tag).is_none()),
        "should_mention" => each(&|word| said.contains(word)),
        "bindings" => same(key, json!(rdat(output).registers), expected),
        "subobjects_present" => each(&|name| rdat(output).subobjects.contains_key(name)),
        "subobjects_absent" => {
            let (mut went, staying) = (rdat(input).subobjects, rdat(output).subobjects);
            went.retain(|name, _| !staying.contains_key(name));
            same(key, went.into_keys().collect(), &json!(strings(expected)))
        }
        "associations" => {
            let mut named = rdat(output).subobjects;
            named.retain(|name, _| expected.get(name).is_some());
            same(key, json!(named), expected)
        }
        // Only DXC can link, but not without the entry.
        "links" => {
            let entry = expected["entry"].as_str().unwrap();
            require(rdat(output).functions.iter().any(|name| name == entry), || format!("{entry} cannot be linked"))
        }
        _ => Err(format!("the key also.{key} is unknown")),
    }
}

/// The nodes of the first block with this ID among `nodes`.
fn inside(nodes: &[Node], wanted: u64) -> &[Node] {
    let found = nodes.iter().find_map(|node| match node {
        Node::Block { id, nodes } if *id == wanted => Some(nodes.as_slice()),
        _ => None,
    });
    found.unwrap_or_default()
}

struct Module {
    /// For each named global.
    is_internal: BTreeMap<String, bool>,
    /// Each record, read as text.
    texts: Vec<String>,
}

impl Module {
    fn read(bitcode: &[u8]) -> Self {
        const MODULE: u64 = 8;
        const VALUE_NAMES: u64 = 14;
        const STRING_TABLE: u64 = 23;
        const VERSION: u64 = 1;
        const OLD_ALIAS: u64 = 9;
        /// Variables, functions, two layouts of aliases, and ifuncs.
        const GLOBALS: [u64; 5] = [7, 8, OLD_ALIAS, 14, 18];
        const INTERNAL: u64 = 3;

        let text = |codes: &[u64]| {
            String::from_utf8_lossy(&codes.iter().map(|&code| code as u8).collect::<Vec<_>>()).into_owned()
        };
        let (nodes, mut texts) = (bits::read(bitcode), Vec::new());
        let (mut globals, mut string_table, mut has_string_table) = (Vec::new(), &[][..], false);
        bits::visit(&nodes, 0, &mut |block, node| {
            let Node::Record { code, operands, blob, .. } = node else { return };
            texts.push(text(operands));
            texts.extend(blob.iter().map(|blob| String::from_utf8_lossy(blob).into_owned()));
            match (block, *code) {
                (MODULE, VERSION) => has_string_table = operands[0] >= 2,
                (MODULE, code) if GLOBALS.contains(&code) => globals.push((code, operands)),
                (STRING_TABLE, _) => string_table = blob.as_ref().unwrap(),
                _ => {}
            }
        });

        let mut names = vec![String::new(); globals.len()];
        if has_string_table {
            for (name, (_, operands)) in names.iter_mut().zip(&globals) {
                *name = String::from_utf8_lossy(&string_table[operands[0] as usize..][..operands[1] as usize]).into();
            }
        } else {
            for entry in inside(inside(&nodes, MODULE), VALUE_NAMES) {
                if let Node::Record { operands, .. } = entry {
                    names[operands[0] as usize] = text(&operands[1..]);
                }
            }
        }
        let mut is_internal = BTreeMap::new();
        for (name, (code, operands)) in names.into_iter().zip(globals).filter(|(name, _)| !name.is_empty()) {
            let linkage = if code == OLD_ALIAS { 2 } else { 3 } + if has_string_table { 2 } else { 0 };
            is_internal.insert(name, operands[linkage] == INTERNAL);
        }
        Self { is_internal, texts }
    }

    fn names(&self) -> impl Iterator<Item = &str> {
        self.is_internal.keys().map(String::as_str)
    }

    /// As in a disassembly, `@name(` is a whole name, `@name` the start of one, and `name: "text"` a string.
    fn has(&self, word: &str) -> bool {
        let word = word.strip_prefix("name: ").map_or(word, |quoted| quoted.trim_matches('"'));
        match word.strip_prefix('@') {
            Some(start) => self.names().any(|name| format!("{name}(").starts_with(start)),
            None => self.texts.iter().any(|text| text.contains(word)),
        }
    }
}

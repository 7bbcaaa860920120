//! What the tests share. Each test file uses a part of it.

#![allow(dead_code)]

pub mod answer;
pub mod bits;
pub mod container;
pub mod pack;
pub mod rdat;
pub mod scramble;
pub mod targets;
pub mod wrappers;

use std::fs;
use std::path::{Path, PathBuf};

use dxtrim::Options;
use serde_json::Value;

pub const RT: &str = "dxil/rt-narrow-6-6";

/// One folder of `testdata`.
pub struct Case {
    pub name: String,
    pub input: Vec<u8>,
    /// Its `case.json`.
    pub expected: Value,
}

impl Case {
    pub fn list(&self, key: &str) -> Vec<&str> {
        self.expected[key].as_array().into_iter().flatten().map(|word| word.as_str().unwrap()).collect()
    }

    /// Its command-line arguments, as options.
    pub fn options(&self) -> Options {
        let (mut options, mut words) = (Options::default(), self.list("args").into_iter());
        while let Some(flag) = words.next() {
            match flag {
                "--exports" => options.exports.push(words.next().unwrap().into()),
                "--keep" => options.keep.push(words.next().unwrap().into()),
                "--strip" => options
                    .strip
                    .extend(words.next().unwrap().split(',').map(|word| word.parse::<dxtrim::Strip>().unwrap())),
                "--shaders-only" => options.shaders_only = true,
                _ => panic!("{}: unknown argument {flag}", self.name),
            }
        }
        options
    }
}

pub fn testdata() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("testdata")
}

/// The input of a case, such as `dxil/names-short`.
pub fn input(case: &str) -> Vec<u8> {
    fs::read(testdata().join(case).join(if case.starts_with("dxil") { "input.dxil" } else { "input.bc" })).unwrap()
}

pub fn cases() -> Vec<Case> {
    let mut cases = Vec::new();
    for kind in ["bitcode", "dxil"] {
        for folder in fs::read_dir(testdata().join(kind)).unwrap().map(Result::unwrap) {
            let name = format!("{kind}/{}", folder.file_name().display());
            let expected = serde_json::from_slice(&fs::read(folder.path().join("case.json")).unwrap()).unwrap();
            cases.push(Case { input: input(&name), name, expected });
        }
    }
    cases.sort_by(|first, second| first.name.cmp(&second.name));
    assert!(cases.len() > 100);
    cases
}

/// The cases that are not refused.
pub fn good_cases() -> impl Iterator<Item = Case> {
    cases().into_iter().filter(|case| case.expected["error"].is_null())
}

pub fn options(change: impl FnOnce(&mut Options)) -> Options {
    let mut options = Options::default();
    change(&mut options);
    options
}

pub fn exporting(list: &str) -> Options {
    options(|options| options.exports.push(list.into()))
}

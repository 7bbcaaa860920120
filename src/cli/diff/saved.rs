//! Reads a saved report of `size --json`, as any release has written it.

use anyhow::{Context, Result, bail, ensure};
use dxtrim::{PartSize, Resource, Share, Sizes, printable};
use foldhash::HashSet;
use serde::Deserialize;

use super::build::{Build, Key};

/// Far above any input's size, and low enough that no sum overflows.
const LARGEST: usize = u32::MAX as usize;

#[derive(Deserialize)]
struct Report {
    files: Vec<Entry>,
    error: Option<String>,
}

#[derive(Deserialize)]
struct Entry {
    input: String,
    name: Option<String>,
    member: Option<String>,
    size: Option<u32>,
    #[serde(default)]
    parts: Vec<PartSize>,
    #[serde(default)]
    functions: Vec<Share>,
    resources: Option<Vec<Resource>>,
    error: Option<String>,
}

/// PowerShell saves what a program prints as UTF-16.
fn text(bytes: &[u8]) -> std::borrow::Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

pub fn starts(start: &[u8]) -> bool {
    text(start).trim_start().starts_with('{')
}

pub fn read(bytes: &[u8]) -> Result<Build> {
    const NO_REPORT: &str = "not a report of `dxtrim size --json`";
    let Report { files, error } = serde_json::from_str(&text(bytes)).context(NO_REPORT)?;
    if let Some(error) = error.as_ref().or_else(|| files.iter().find_map(|entry| entry.error.as_ref())) {
        bail!("it reports a run that failed: {}", printable(error.as_bytes()));
    }
    ensure!(!files.is_empty(), "it reports no shader");

    let mut build = Build { lacks_resources: files.iter().any(|entry| entry.resources.is_none()), ..Build::default() };
    // Two folders of one run can each have a file of one name, and then only their whole paths tell them apart.
    let names: HashSet<_> = files.iter().filter_map(|entry| Some((entry.name.as_ref()?, &entry.member))).collect();
    build.is_prefixed = names.len() < files.len();
    for Entry { input, name, member, size, parts, functions, resources, .. } in files {
        let mut sizes = Sizes::default();
        (sizes.total, sizes.parts, sizes.functions) = (size.context(NO_REPORT)? as usize, parts, functions);
        sizes.resources = resources.unwrap_or_default();
        let blocks = sizes.parts.iter().flat_map(|part| &part.blocks);
        let mut figures =
            blocks.chain(&sizes.functions).map(|share| share.bytes).chain(sizes.parts.iter().map(|part| part.bytes));
        ensure!(figures.all(|bytes| bytes <= LARGEST), NO_REPORT);

        let path = member.as_ref().and_then(|member| input.strip_suffix(member)?.strip_suffix(':')).unwrap_or(&input);
        let file = name.filter(|_| !build.is_prefixed).unwrap_or_else(|| path.replace('\\', "/"));
        build.shaders.insert(Key { file, member }, sizes);
    }
    let mut files = build.shaders.keys().map(|key| &key.file);
    build.is_one_file = files.next().is_some_and(|first| files.all(|file| file == first));
    Ok(build)
}

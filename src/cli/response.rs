//! Expands `@FILE` arguments.

use std::ffi::OsString;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::terminal;

/// Response files may name others. This many in all ends a cycle.
const MAX_FILES: usize = 256;
const MAX_BYTES: u64 = 64 << 20;

pub fn expand(arguments: impl DoubleEndedIterator<Item = OsString>) -> Result<Vec<OsString>> {
    let mut pending: Vec<OsString> = arguments.rev().collect();
    let (mut expanded, mut files, mut room) = (Vec::new(), 0, MAX_BYTES);
    while let Some(argument) = pending.pop() {
        if argument == "--" {
            expanded.extend([argument].into_iter().chain(pending.into_iter().rev()));
            break;
        }
        let Some(path) = argument.to_str().and_then(|text| text.strip_prefix('@')).map(Path::new) else {
            expanded.push(argument);
            continue;
        };
        files += 1;
        ensure!(files <= MAX_FILES, "{}: over {MAX_FILES} response files; does one name itself?", terminal::path(path));
        let text = read(path, &mut room).with_context(|| format!("response file {}", terminal::path(path)))?;
        pending.extend(text.split(['\n', '\r']).flat_map(split).map(OsString::from).rev());
    }
    Ok(expanded)
}

fn read(path: &Path, room: &mut u64) -> Result<String> {
    let mut bytes = Vec::new();
    *room -= std::fs::File::open(path)?.take(*room).read_to_end(&mut bytes)? as u64;
    ensure!(*room > 0, "over the limit of {} MiB", MAX_BYTES >> 20);
    let (text, _, is_damaged) = encoding_rs::UTF_8.decode(&bytes);
    ensure!(!is_damaged && !text.contains('\0'), "not text; save it as UTF-8");
    Ok(text.into_owned())
}

/// A line is a comment, the path of something that exists, or else arguments quoted as on Windows.
fn split(line: &str) -> Vec<String> {
    match line.trim() {
        line if line.starts_with('#') => Vec::new(),
        line if Path::new(line).exists() => vec![line.to_owned()],
        line => winsplit::split(line),
    }
}

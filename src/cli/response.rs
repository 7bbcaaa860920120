//! Expands `@FILE` arguments.

use std::ffi::OsString;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::args::Arguments;
use super::terminal;

/// Response files may name others. This many in all ends a cycle.
const MAX_FILES: usize = 256;
const MAX_BYTES: u64 = 64 << 20;

#[derive(Default)]
pub struct Expanded {
    pub words: Vec<OsString>,
    /// The response files that were read.
    pub files: Vec<PathBuf>,
}

pub fn expand(arguments: impl DoubleEndedIterator<Item = OsString>) -> Result<Expanded> {
    let mut pending: Vec<OsString> = arguments.rev().collect();
    let mut expanded = Expanded::default();
    let mut room = MAX_BYTES;
    while let Some(argument) = pending.pop() {
        if argument == "--" {
            expanded.words.push(argument);
            expanded.words.extend(pending.into_iter().rev());
            break;
        }
        let Some(path) = argument.to_str().and_then(|text| text.strip_prefix('@')).map(Path::new) else {
            expanded.words.push(argument);
            continue;
        };
        let name = terminal::path(path);
        ensure!(expanded.files.len() < MAX_FILES, "{name}: over {MAX_FILES} response files; does one name itself?");
        let text = read(path, &mut room).with_context(|| format!("response file {name}"))?;
        pending.extend(split(&text).into_iter().rev().map(OsString::from));
        expanded.files.push(path.to_owned());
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
fn split(text: &str) -> Vec<String> {
    let mut words: Vec<String> = Vec::new();
    for line in text.lines().flat_map(|line| line.trim().split('\r')).map(str::trim) {
        if line.is_empty() {
            // An unset variable leaves this. Without it, `-o` would take the input on the next line for its own.
            if words.last().is_some_and(|word| Arguments::wants_value(word)) {
                words.push(String::new());
            }
        } else if line.starts_with('#') {
            continue;
        } else if !line.contains([' ', '\t', '"']) || Path::new(line).exists() {
            words.push(line.to_owned());
        } else {
            words.extend(windows_args::Args::parse_args(line));
        }
    }
    words
}

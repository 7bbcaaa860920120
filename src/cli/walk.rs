//! Finds the files that the arguments name. It opens none of them.
//!
//! Folders whose names start with a dot belong to other tools, such as Git, and hold their only copies of things.
//! Neither a walk, a wildcard nor a link leads into one, unless an argument names it.

use std::ffi::OsStr;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use glob::{MatchOptions, Pattern};
use walkdir::{DirEntry, WalkDir};

use super::place::real_path;
use super::replace::TEMPORARY_PREFIX;
use super::source::{Entry, Origin, Source};

/// All that the arguments name.
#[derive(Default)]
pub struct Listing {
    pub files: Vec<Source>,
    pub left_out: Vec<LeftOut>,
    /// Whether the arguments name exactly one file, and no folder.
    pub is_single: bool,
    /// Whether some shaders have been taken out of it, so that the rest need have none.
    pub has_shaders_elsewhere: bool,
}

/// A folder that was not entered, or a file that is not to be opened.
pub struct LeftOut {
    pub path: PathBuf,
    pub why: &'static str,
}

const DOT_FOLDER: &str = "a folder whose name starts with a dot is entered only if it is named";
const OUTPUT_FOLDER: &str = "it is the output folder";
const TEMPORARY: &str = "it is a temporary file of dxtrim's";
const SPECIAL: &str = "it is not a regular file";
const LOOP: &str = "it is a link to a folder that it is in";

/// Folders are walked in name order, and never into `output_folder`.
pub fn list(arguments: &[PathBuf], output_folder: Option<&Path>) -> Listing {
    let output_folder = output_folder.and_then(|folder| folder.canonicalize().ok());
    let mut walker = Walker { listing: Listing::default(), output_folder, has_folder: false };
    for argument in arguments {
        match argument.to_str().filter(|text| text.contains(['*', '?']) && !argument.exists()) {
            Some(pattern) => walker.add_matches(pattern),
            None => walker.add(argument.clone(), None),
        }
    }
    Listing { is_single: walker.listing.files.len() == 1 && !walker.has_folder, ..walker.listing }
}

struct Walker {
    listing: Listing,
    output_folder: Option<PathBuf>,
    has_folder: bool,
}

impl Walker {
    /// No shell expands wildcards on Windows, nor in a response file.
    fn add_matches(&mut self, pattern: &str) {
        let Ok(mut matches) = glob::glob_with(&escaped(pattern), MATCHING).map(Iterator::peekable) else {
            return self.add(pattern.into(), None);
        };
        if matches.peek().is_none() {
            return self.add(pattern.into(), None);
        }
        let scope = Scope::of_pattern(Path::new(pattern));
        // Matches come folder by folder, so each folder is looked at once.
        let (mut folder, mut is_in_scope) = (None, true);
        for found in matches {
            let path = found.unwrap_or_else(|error| error.path().into());
            if path.parent() != folder.as_deref() {
                folder = path.parent().map(Path::to_owned);
                is_in_scope = folder.as_ref().is_none_or(|folder| scope.holds_match(folder));
            }
            if !is_in_scope {
                self.leave_out(path, DOT_FOLDER);
            } else if path.file_name().is_some_and(is_temporary) {
                self.leave_out(path, TEMPORARY);
            } else {
                self.add(path, Some(&scope));
            }
        }
    }

    /// Adds an argument, or what a wildcard with this `scope` has matched.
    fn add(&mut self, path: PathBuf, scope: Option<&Scope>) {
        let mut source = Source::named(path);
        if source.is_standard_input() {
            return self.listing.files.push(source);
        }
        let mut metadata = source.path.symlink_metadata();
        if metadata.as_ref().is_ok_and(|metadata| metadata.is_symlink()) {
            metadata = source.path.metadata();
            source.entry = scope.map_or(Entry::Link, |scope| scope.link(&source.path));
        }
        match metadata {
            Ok(metadata) if metadata.is_dir() => {
                self.has_folder = true;
                match scope.is_none_or(|scope| scope.holds_match(&source.path)) {
                    true => self.walk(&source.path),
                    false => self.leave_out(source.path, DOT_FOLDER),
                }
            }
            Ok(metadata) if !metadata.is_file() => self.listing.files.push(Source { entry: Entry::Stream, ..source }),
            _ => self.listing.files.push(source),
        }
    }

    fn walk(&mut self, folder: &Path) {
        let scope = Scope::of_folder(folder);
        let mut entries = WalkDir::new(folder).follow_links(true).min_depth(1).sort_by_file_name().into_iter();
        while let Some(entry) = entries.next() {
            match entry {
                Ok(entry) if entry.file_type().is_dir() => {
                    if let Some(why) = self.why_not_enter(&entry, &scope) {
                        entries.skip_current_dir();
                        self.leave_out(entry.into_path(), why);
                    }
                }
                Ok(entry) if !entry.file_type().is_file() => self.leave_out(entry.into_path(), SPECIAL),
                Ok(entry) if is_temporary(entry.file_name()) => self.leave_out(entry.into_path(), TEMPORARY),
                Ok(found) => {
                    let origin = Origin::Found { depth: found.depth() };
                    let entry = if found.path_is_symlink() { scope.link(found.path()) } else { Entry::File };
                    self.listing.files.push(Source { path: found.into_path(), origin, entry });
                }
                Err(error) => self.add_failure(&error, folder),
            }
        }
    }

    fn why_not_enter(&self, folder: &DirEntry, scope: &Scope) -> Option<&'static str> {
        if self.output_folder.is_some() && folder.path().canonicalize().ok() == self.output_folder {
            return Some(OUTPUT_FOLDER);
        }
        let leads_out = folder.path_is_symlink() && !scope.holds_folder(folder.path());
        (starts_with_dot(folder.file_name()) || leads_out).then_some(DOT_FOLDER)
    }

    fn add_failure(&mut self, error: &walkdir::Error, folder: &Path) {
        let path = error.path().unwrap_or(folder).to_owned();
        let Some(cause) = error.io_error() else { return self.leave_out(path, LOOP) };
        let entry = match cause.kind() {
            ErrorKind::PermissionDenied => Entry::Unlisted(cause.to_string()),
            _ if path.is_symlink() && !path.exists() => Entry::DanglingLink,
            // It has gone since it was listed.
            ErrorKind::NotFound => return,
            _ => Entry::Unlisted(cause.to_string()),
        };
        self.listing.files.push(Source { path, origin: Origin::Found { depth: error.depth() }, entry });
    }

    fn leave_out(&mut self, path: PathBuf, why: &'static str) {
        self.listing.left_out.push(LeftOut { path, why });
    }
}

/// Which dot folders an argument names: those that it starts in, and those that its pattern spells with a dot.
struct Scope {
    /// The real path of the folder that it starts in.
    start: PathBuf,
    spelled: Vec<Pattern>,
}

impl Scope {
    fn of_folder(folder: &Path) -> Self {
        Self { start: real_path(folder), spelled: Vec::new() }
    }

    fn of_pattern(pattern: &Path) -> Self {
        let start = pattern.ancestors().find(|start| start.is_dir()).unwrap_or(Path::new(""));
        let dotted = pattern.iter().filter(|step| starts_with_dot(step));
        let spelled = dotted.filter_map(|step| Pattern::new(&escaped(step.to_str()?)).ok()).collect();
        Self { start: real_path(start), spelled }
    }

    /// A link named `.git` counts as a dot folder too, wherever it leads.
    fn holds_match(&self, folder: &Path) -> bool {
        folder.iter().all(|step| self.allows(step)) && self.holds_folder(folder)
    }

    /// Whether `folder` is in no other dot folder, wherever links take it.
    fn holds_folder(&self, folder: &Path) -> bool {
        self.holds_real_folder(&real_path(folder))
    }

    fn holds_real_folder(&self, folder: &Path) -> bool {
        let shared = folder.iter().zip(&self.start).take_while(|(step, start)| step == start).count();
        folder.iter().skip(shared).all(|step| self.allows(step))
    }

    fn allows(&self, name: &OsStr) -> bool {
        !starts_with_dot(name) || self.spelled.iter().any(|step| step.matches_path_with(name.as_ref(), MATCHING))
    }

    /// What a link to a file is, from here.
    fn link(&self, link: &Path) -> Entry {
        let is_held = real_path(link).parent().is_none_or(|folder| self.holds_real_folder(folder));
        if is_held { Entry::Link } else { Entry::LinkIntoDotFolder }
    }
}

const MATCHING: MatchOptions = MatchOptions {
    case_sensitive: !cfg!(windows),
    require_literal_separator: false,
    require_literal_leading_dot: false,
};

/// Brackets are ordinary in names, and no wildcard to Windows. A dot in brackets keeps `.*` from matching `..`.
fn escaped(pattern: &str) -> String {
    pattern.replace('[', "[[]").replace(".*", "[.]*").replace(".?", "[.]?")
}

fn starts_with_dot(name: &OsStr) -> bool {
    name.as_encoded_bytes().starts_with(b".")
}

fn is_temporary(name: &OsStr) -> bool {
    name.as_encoded_bytes().starts_with(TEMPORARY_PREFIX.as_bytes())
}

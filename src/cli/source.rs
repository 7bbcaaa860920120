//! A file that a run is to read, and how it was come by.

use std::path::PathBuf;
use std::sync::Arc;

use dxtrim::Pack;

use super::terminal;

pub struct Source {
    pub path: PathBuf,
    pub origin: Origin,
    pub entry: Entry,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    /// An argument or a wildcard names it, so it has to be a shader.
    Named,
    /// It was met this many steps below a folder, and may be anything.
    Found { depth: usize },
}

/// What listing a path showed, so that no later step has to ask again.
pub enum Entry {
    /// A plain file, or else reading it will say what is wrong.
    File,
    Link,
    /// A link to a file that the walk itself would not reach, such as one in `.git`.
    LinkIntoDotFolder,
    DanglingLink,
    /// Standard input, a pipe or a device, which can be read only once.
    Stream,
    /// All that a stream had.
    Held(Vec<u8>),
    /// A folder that cannot be listed, and why.
    Unlisted(String),
    /// One of a pack's files, by its place among them. Its path is the pack's, a colon and its name.
    Packed(Arc<Pack<'static>>, usize),
}

impl Source {
    pub fn named(path: PathBuf) -> Self {
        let entry = if path.as_os_str() == "-" { Entry::Stream } else { Entry::File };
        Self { path, origin: Origin::Named, entry }
    }

    pub fn is_standard_input(&self) -> bool {
        self.path.as_os_str() == "-"
    }

    pub fn is_stream(&self) -> bool {
        matches!(self.entry, Entry::Stream)
    }

    pub fn is_packed(&self) -> bool {
        matches!(self.entry, Entry::Packed(..))
    }

    pub fn is_link(&self) -> bool {
        matches!(self.entry, Entry::Link | Entry::LinkIntoDotFolder)
    }

    /// How messages name it.
    pub fn label(&self) -> String {
        if self.is_standard_input() { "standard input".to_owned() } else { terminal::path(&self.path) }
    }

    /// How messages name one of its shaders.
    pub fn label_of(&self, member: Option<&str>) -> String {
        member.map_or_else(|| self.label(), |member| format!("{}:{member}", self.label()))
    }

    /// What it is called within its folder or pack, on any system.
    pub fn name(&self) -> String {
        match &self.entry {
            Entry::Packed(pack, position) => dxtrim::printable(pack.files()[*position].name().as_bytes()),
            _ => self.relative_path().iter().map(|step| terminal::path(step.as_ref())).collect::<Vec<_>>().join("/"),
        }
    }

    /// Its path below the folder that it was found in, or else its file name.
    pub fn relative_path(&self) -> PathBuf {
        let depth = match self.origin {
            Origin::Named => 1,
            Origin::Found { depth } => depth,
        };
        self.path.components().skip(self.path.components().count().saturating_sub(depth)).collect()
    }
}

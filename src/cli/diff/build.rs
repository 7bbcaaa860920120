//! The figures of one side.

use std::collections::{BTreeMap, BTreeSet};

use dxtrim::Sizes;

#[derive(Default)]
pub struct Build {
    pub shaders: BTreeMap<Key, Sizes>,
    /// The files that are no shaders.
    pub skipped: BTreeSet<String>,
    /// Whether it is one file and no folder, so that its name does not matter.
    pub is_one_file: bool,
    /// Whether its paths start with a folder that is not told apart from the rest, as in an early report.
    pub is_prefixed: bool,
    /// Whether it is an early report, which lists no resources.
    pub lacks_resources: bool,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Key {
    /// With `/` between its steps.
    pub file: String,
    pub member: Option<String>,
}

/// The shaders whose files are the same on both sides. They are in neither [`Build`].
#[derive(Default)]
pub struct Unchanged {
    pub count: usize,
    pub size: usize,
}

pub struct Builds {
    pub old: Build,
    pub new: Build,
    pub unchanged: Unchanged,
}

impl Unchanged {
    pub fn add(&mut self, size: usize) {
        self.count += 1;
        self.size += size;
    }
}

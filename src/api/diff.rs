//! Says where the bytes of two builds differ.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use foldhash::HashSet;

use super::{PartSize, Resource, Share, Sizes};

/// The result of [`diff`]. It leaves out what is the same, and each list of changes has the largest first.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Difference {
    /// Each part, and its blocks. The parts add up to the whole change, and the blocks to their part's.
    pub parts: Vec<(Change, Vec<Change>)>,
    /// The bodies. They add up to the change in the program's block called "function bodies".
    pub functions: Vec<Change>,
    /// These are told apart by name if all on both sides have one, and else by binding.
    pub added_resources: Vec<Resource>,
    /// The same.
    pub removed_resources: Vec<Resource>,
}

/// Something, and its size before and after.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Change {
    /// As in a [`Share`].
    pub name: String,
    /// `None` if it has been added.
    pub old: Option<usize>,
    /// `None` if it has been removed.
    pub new: Option<usize>,
}

impl Change {
    /// Negative if it has shrunk.
    pub fn growth(&self) -> i64 {
        self.new.unwrap_or(0) as i64 - self.old.unwrap_or(0) as i64
    }
}

impl Difference {
    /// Whether every figure is the same. The bytes may differ all the same.
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }
}

/// Compares two results of [`breakdown`](crate::breakdown) or of [`size`](crate::size).
///
/// ```
/// let old = std::fs::read("testdata/dxil/rt-narrow-6-6/input.dxil")?;
/// let mut options = dxtrim::Options::default();
/// options.exclude = vec!["wood".into()];
/// let new = dxtrim::trim(&old, &options)?.bytes;
///
/// let difference = dxtrim::diff(&dxtrim::breakdown(&old)?, &dxtrim::breakdown(&new)?);
/// assert_eq!(dxtrim::readable(&difference.functions[0].name), "wood");
/// assert_eq!(difference.removed_resources[0].name, "WoodMap");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn diff(old: &Sizes, new: &Sizes) -> Difference {
    let all_have_names = old.resources.iter().chain(&new.resources).all(|resource| !resource.name.is_empty());
    let only_in = |these: &Sizes, those: &Sizes| {
        let key = |resource: &Resource| if all_have_names { resource.name.clone() } else { resource.binding.clone() };
        let known: HashSet<String> = those.resources.iter().map(key).collect();
        these.resources.iter().filter(|resource| !known.contains(&key(resource))).cloned().collect()
    };
    Difference {
        parts: parts(&old.parts, &new.parts),
        functions: shares(&old.functions, &new.functions),
        added_resources: only_in(new, old),
        removed_resources: only_in(old, new),
    }
}

fn parts(old: &[PartSize], new: &[PartSize]) -> Vec<(Change, Vec<Change>)> {
    let mut changes = Vec::new();
    for (name, sides) in by_name(old, new, |part| &part.name) {
        let [old, new] =
            sides.each_ref().map(|parts| parts.iter().flat_map(|part| part.blocks.clone()).collect::<Vec<_>>());
        let (part, blocks) = (change(name, &sides, |part| part.bytes), shares(&old, &new));
        changes.extend((part.old != part.new || !blocks.is_empty()).then_some((part, blocks)));
    }
    changes.sort_by_key(|(part, _)| Reverse(part.growth().abs()));
    changes
}

fn shares(old: &[Share], new: &[Share]) -> Vec<Change> {
    let all = by_name(old, new, |share| &share.name)
        .into_iter()
        .map(|(name, sides)| change(name, &sides, |share| share.bytes));
    let mut changes: Vec<Change> = all.filter(|change| change.old != change.new).collect();
    changes.sort_by_key(|change| Reverse(change.growth().abs()));
    changes
}

/// Names can repeat: functions that have none, and parts that dxtrim does not know.
fn by_name<'s, T>(old: &'s [T], new: &'s [T], name: fn(&T) -> &str) -> BTreeMap<&'s str, [Vec<&'s T>; 2]> {
    let mut sides: BTreeMap<&str, [Vec<&T>; 2]> = BTreeMap::new();
    for (side, items) in [old, new].into_iter().enumerate() {
        items.iter().for_each(|item| sides.entry(name(item)).or_default()[side].push(item));
    }
    sides
}

fn change<T>(name: &str, sides: &[Vec<&T>; 2], bytes: fn(&T) -> usize) -> Change {
    let [old, new] = sides.each_ref().map(|items| items.iter().map(|&item| bytes(item)).reduce(usize::saturating_add));
    Change { name: name.to_owned(), old, new }
}

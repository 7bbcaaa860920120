//! Pairs the shaders of two builds.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use dxtrim::{Change, Difference, Sizes};

use super::build::{Build, Builds, Key};

pub struct Comparison {
    pub total: Change,
    /// The sums over `shaders`.
    pub parts: Vec<Change>,
    /// Those with a figure that differs, largest change first.
    pub shaders: Vec<(Change, Difference)>,
    pub unchanged: usize,
}

impl Comparison {
    pub fn new(Builds { mut old, mut new, mut unchanged }: Builds) -> Self {
        align(&mut old, &mut new);
        let size =
            |build: &Build| Some(unchanged.size + build.shaders.values().map(|sizes| sizes.total).sum::<usize>());
        let total = Change { name: String::new(), old: size(&old), new: size(&new) };

        let keys: BTreeSet<Key> = old.shaders.keys().chain(new.shaders.keys()).cloned().collect();
        let (mut shaders, mut sums) = (Vec::new(), [Sizes::default(), Sizes::default()]);
        for key in keys {
            let sides = [old.shaders.remove(&key), new.shaders.remove(&key)];
            let [old_size, new_size] = sides.each_ref().map(|sizes| Some(sizes.as_ref()?.total));
            let [mut before, mut after] = sides.map(Option::unwrap_or_default);
            if old.lacks_resources || new.lacks_resources {
                (before.resources, after.resources) = Default::default();
            }
            let difference = dxtrim::diff(&before, &after);
            if difference.is_empty() && old_size == new_size {
                unchanged.count += 1;
                continue;
            }
            let name = key.member.into_iter().fold(key.file, |file, member| format!("{file}:{member}"));
            shaders.push((Change { name, old: old_size, new: new_size }, difference));
            let [old_sum, new_sum] = sums;
            sums = [old_sum.merge(before), new_sum.merge(after)];
        }
        shaders.sort_by_key(|(change, _)| Reverse(change.growth().abs()));
        let parts = dxtrim::diff(&sums[0], &sums[1]).parts.into_iter().map(|(part, _)| part);
        Self { total, parts: parts.filter(|part| part.old != part.new).collect(), shaders, unchanged: unchanged.count }
    }
}

/// Renames shaders so that each has the name of its counterpart.
fn align(old: &mut Build, new: &mut Build) {
    let first = new.shaders.keys().next().cloned();
    if let (true, Some(first)) = (old.is_one_file && new.is_one_file, first) {
        let is_one_shader = old.shaders.len() == 1 && new.shaders.len() == 1;
        return rename(old, |key| if is_one_shader { first.clone() } else { Key { file: first.file.clone(), ..key } });
    }
    let prefixes = [prefixes(old), prefixes(new)];
    let names = |build: &'_ Build, prefix: usize| {
        build.shaders.keys().map(|key| key.file[prefix..].to_owned()).collect::<BTreeSet<_>>()
    };
    let pairs = prefixes[0].iter().flat_map(|&old| prefixes[1].iter().map(move |&new| (old, new)));
    if old.is_prefixed || new.is_prefixed {
        let best = pairs.max_by_key(|&(of_old, of_new)| names(old, of_old).intersection(&names(new, of_new)).count());
        for (build, prefix) in [old, new].into_iter().zip(<[usize; 2]>::from(best.unwrap_or_default())) {
            rename(build, |key| Key { file: key.file[prefix..].to_owned(), ..key });
        }
    }
}

/// The lengths of the folders that all its paths may have been found below, shortest first.
fn prefixes(build: &Build) -> Vec<usize> {
    const MOST: usize = 8;
    let (Some(first), Some(last), true) =
        (build.shaders.keys().next(), build.shaders.keys().next_back(), build.is_prefixed)
    else {
        return vec![0];
    };
    let ends = first.file.match_indices('/').map(|(slash, _)| slash + 1);
    let shared: Vec<usize> =
        [0].into_iter().chain(ends.filter(|&end| last.file.starts_with(&first.file[..end]))).collect();
    shared[shared.len().saturating_sub(MOST)..].to_vec()
}

fn rename(build: &mut Build, new_key: impl Fn(Key) -> Key) {
    build.shaders = std::mem::take(&mut build.shaders).into_iter().map(|(key, sizes)| (new_key(key), sizes)).collect();
}

//! Finds what the names in one option stand for.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::globs::{Globs, Walk};
use super::list;
use super::spelling::{self, Form};
use crate::base::error::{Error, ErrorKind, Result};

/// The names in one option, and which of them have matched so far.
///
/// A name is spent by the first search in which it matches. So the order of searches says what a name means first.
#[derive(Clone, Debug)]
pub(crate) struct Patterns {
    index: Arc<Index>,
    matched: HashSet<usize>,
}

/// The names, ready to be looked up. Their IDs are their places in `names`.
#[derive(Debug)]
struct Index {
    /// What this was made from.
    lists: Vec<String>,
    names: Vec<String>,
    /// The names that a spelling satisfies.
    exact: HashMap<Vec<u8>, Vec<usize>>,
    globs: Globs,
    has_printed_names: bool,
}

impl Patterns {
    /// Each of `lists` is one name, or several with `,` or `;` between them.
    pub fn parse(lists: &[String]) -> Result<Self> {
        let index = Index::recall(lists);
        if index.names.is_empty() && !lists.is_empty() {
            return Err(Error::new(ErrorKind::Name, "a list of names is empty"));
        }
        Ok(Self { index, matched: HashSet::default() })
    }

    pub fn all_matched(&self) -> bool {
        self.matched.len() >= self.index.names.len()
    }

    /// The candidates that are named outright or by a glob, sorted. What is a symbol's very name is no glob.
    pub fn find<'s, T: Ord>(&mut self, candidates: impl Iterator<Item = (T, &'s [u8])> + Clone) -> Vec<T> {
        let mut found = self.find_named(candidates.clone());
        found.extend(self.find_globbed(candidates));
        found.sort_unstable();
        found.dedup();
        found
    }

    /// The candidates that are named outright.
    pub fn find_named<'s, T>(&mut self, candidates: impl Iterator<Item = (T, &'s [u8])>) -> Vec<T> {
        self.search(candidates, |index, symbol, see| index.each_exact(symbol, see))
    }

    /// The candidates that a glob matches.
    pub fn find_globbed<'s, T>(&mut self, candidates: impl Iterator<Item = (T, &'s [u8])>) -> Vec<T> {
        if self.index.globs.is_empty() {
            return Vec::new();
        }
        let mut walk = Walk::default();
        self.search(candidates, |index, symbol, see| index.each_glob(symbol, &mut walk, see))
    }

    fn search<'s, T>(
        &mut self,
        candidates: impl Iterator<Item = (T, &'s [u8])>,
        mut each_match: impl FnMut(&Index, &[u8], &mut dyn FnMut(usize)),
    ) -> Vec<T> {
        if self.all_matched() {
            return Vec::new();
        }
        let (mut found, mut spent) = (Vec::new(), HashSet::default());
        for (candidate, symbol) in candidates {
            let mut is_match = false;
            each_match(&self.index, symbol, &mut |id| {
                if !self.matched.contains(&id) {
                    spent.insert(id);
                    is_match = true;
                }
            });
            if is_match {
                found.push(candidate);
            }
        }
        self.matched.extend(spent);
        found
    }

    /// Takes in what the same names have matched in another input.
    pub(super) fn merge(&mut self, mut other: Self) {
        if other.matched.len() > self.matched.len() {
            std::mem::swap(self, &mut other);
        }
        self.matched.extend(other.matched);
    }

    pub(super) fn unmatched(&self) -> impl Iterator<Item = &str> {
        let names = self.index.names.iter().enumerate();
        names.filter(|(id, _)| !self.matched.contains(id)).map(|(_, name)| name.as_str())
    }

    pub(super) fn has_printed_names(&self) -> bool {
        self.index.has_printed_names
    }
}

impl Index {
    /// A build passes the same long lists with each of thousands of inputs, so each thread keeps its last few.
    fn recall(lists: &[String]) -> Arc<Self> {
        const KEPT: usize = 4;
        thread_local!(static RECENT: RefCell<VecDeque<Arc<Index>>> = RefCell::default());
        RECENT.with_borrow_mut(|recent| {
            let place = recent.iter().position(|index| index.lists == lists);
            let index = place.and_then(|place| recent.remove(place)).unwrap_or_else(|| Arc::new(Self::new(lists)));
            recent.push_front(Arc::clone(&index));
            recent.truncate(KEPT);
            index
        })
    }

    fn new(lists: &[String]) -> Self {
        let (mut names, mut globs) = (Vec::new(), Globs::new());
        let mut exact: HashMap<Vec<u8>, Vec<usize>> = HashMap::default();
        let mut ids: HashMap<&str, usize> = HashMap::default();
        for list in lists {
            let mut ids_in_list = Vec::new();
            for name in list::split(list).into_iter().map(bare).filter(|name| !name.is_empty()) {
                let id = *ids.entry(name).or_insert(names.len());
                if id == names.len() {
                    names.push(name.to_owned());
                    exact.entry(name.into()).or_default().push(id);
                    if is_glob(name) {
                        globs.insert(name, id);
                    }
                }
                ids_in_list.push(id);
            }
            // A symbol's name can hold anything, such as a comma outside brackets, and then comes as a list of its own.
            if !ids.contains_key(list.as_str()) {
                exact.insert(list.as_str().into(), ids_in_list);
            }
        }
        let has_printed_names =
            names.iter().any(|name| spelling::is_printed(name)) || lists.iter().any(|list| list.contains('\\'));
        Self { lists: lists.to_vec(), names, exact, globs, has_printed_names }
    }

    fn each_exact(&self, symbol: &[u8], mut see: impl FnMut(usize)) {
        if !self.names.is_empty() {
            spelling::each(symbol, self.has_printed_names, |spelling, _| {
                self.exact.get(spelling).into_iter().flatten().copied().for_each(&mut see);
            });
        }
    }

    fn each_glob(&self, symbol: &[u8], walk: &mut Walk, mut see: impl FnMut(usize)) {
        if self.globs.is_empty() {
            return;
        }
        spelling::each(symbol, self.has_printed_names, |spelling, form| {
            if form == Form::Precise {
                return;
            }
            self.globs.each_match(&String::from_utf8_lossy(spelling), walk, |id| {
                // `a*` does not come to pick `a::f` because another name in the list has a namespace.
                if form == Form::Stored || spelling::is_printed(&self.names[id]) {
                    see(id);
                }
            });
        });
    }
}

/// A name without what may come around it.
fn bare(text: &str) -> &str {
    // Windows' command prompt passes single quotes on.
    let text = text.trim().trim_matches('\'');
    // dxc spells the marker byte as an escape.
    text.strip_prefix('\u{1}').or_else(|| text.strip_prefix(r"\01")).unwrap_or(text)
}

fn is_glob(name: &str) -> bool {
    // A name that dxc has mangled is full of question marks.
    let is_mangled = name.starts_with('?') && name.contains('@');
    name.contains(['*', '[']) || name.contains('?') && !is_mangled
}

#[cfg(test)]
mod tests {
    use super::Patterns;

    /// Which of `symbols` the list picks. Every name in it must match.
    fn picks<'s>(list: &str, symbols: &[&'s str]) -> Vec<&'s str> {
        let mut patterns = Patterns::parse(&[list.to_owned()]).unwrap();
        let found = patterns.find(symbols.iter().map(|symbol| symbol.as_bytes()).enumerate());
        assert!(patterns.all_matched(), "{list}");
        found.into_iter().map(|index| symbols[index]).collect()
    }

    #[test]
    fn lists_globs_and_mangled_names() {
        let wanted = ["\u{1}?camera@@YAXXZ", "woodland", "\u{1}?sky@@YAXXZ", "tile2a"];
        let others = ["cameras", "redwood", "Xsky@@YAXXZ", "\u{1}?sky@@YAXM@Z", "tile4a", ""];
        let list = r"camera; wood**,\01?sky@@YAXXZ,'tile[0-3]?',";
        assert_eq!(picks(list, &[wanted.as_slice(), &others].concat()), wanted);
        assert!(Patterns::parse(&[" , ".to_owned()]).is_err());
    }

    #[test]
    fn a_namespace_or_a_signature_tells_functions_apart() {
        let symbols = ["_ZN1a1fEf", "_ZN1a1fEPc", "_ZN1a1fEPKc", "_ZN1b1fEf", "_Z1ff", "_ZN1b1a1fEf", "ant"];
        assert_eq!(picks("f", &symbols), symbols[..6]);
        assert_eq!(picks("a::f", &symbols), symbols[..3]);
        assert_eq!(picks("a::*", &symbols), symbols[..3]);
        assert_eq!(picks("a::f(char*)", &symbols), ["_ZN1a1fEPc"]);
        assert_eq!(picks("::f", &symbols), ["_Z1ff"]);
        assert_eq!(picks("a*,b::f", &symbols), ["_ZN1b1fEf", "ant"]);
    }

    #[test]
    fn a_symbol_s_own_name_is_neither_a_glob_nor_a_list() {
        let symbols = ["a*b", "axb", "tile[0]", "tile0", "x,y", " z ", "'q'", "\u{1b}[2J,\n", "\u{1}\u{1}m"];
        for symbol in symbols {
            assert_eq!(picks(&crate::printable(symbol.as_bytes()), &symbols), [symbol]);
        }
    }
}

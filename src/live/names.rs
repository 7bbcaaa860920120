//! How users name symbols: whole or short names, and globs over either.

use std::collections::BTreeSet;

use foldhash::{HashMap, HashSet};

use super::short_name;
use crate::error::{Error, ErrorKind, Result};
use crate::options::Options;
use crate::text;

// What a name can be looked for among, as messages put it.
pub(crate) const EXPORT: &str = "entry or export";
pub(crate) const SYMBOL: &str = "symbol";

/// The names in one option, and which of them have matched so far.
pub(crate) struct Patterns<'o> {
    texts: Vec<&'o str>,
    matched: Vec<bool>,
    exact: HashMap<&'o [u8], usize>,
    globs: Vec<(usize, glob::Pattern)>,
}

impl<'o> Patterns<'o> {
    /// Each of `lists` is one name, or several with `,` or `;` between them.
    pub fn parse(lists: &'o [impl AsRef<str>]) -> Result<Self> {
        let mut patterns =
            Self { texts: Vec::new(), matched: Vec::new(), exact: HashMap::default(), globs: Vec::new() };
        for text in lists.iter().flat_map(|list| list.as_ref().split([',', ';'])) {
            // Windows' command prompt passes single quotes on.
            let text = text.trim().trim_matches('\'');
            // dxc spells the marker byte as an escape.
            let name = text.strip_prefix(['\u{1}']).or_else(|| text.strip_prefix(r"\01")).unwrap_or(text);
            if name.is_empty() || patterns.exact.contains_key(name.as_bytes()) {
                continue;
            }
            let index = patterns.texts.len();
            patterns.texts.push(name);
            patterns.exact.insert(name.as_bytes(), index);
            // A name that dxc has mangled is full of question marks.
            let is_mangled = name.starts_with('?') && name.contains('@');
            if name.contains(['*', '[']) || name.contains('?') && !is_mangled {
                // What is no glob may still be a name, such as Objective-C's.
                let stars_joined: String = name
                    .char_indices()
                    .filter(|&(at, c)| c != '*' || !name[..at].ends_with('*'))
                    .map(|(_, c)| c)
                    .collect();
                patterns.globs.extend(glob::Pattern::new(&stars_joined).map(|glob| (index, glob)));
            }
        }
        if patterns.texts.is_empty() && !lists.is_empty() {
            return Err(Error::new(ErrorKind::Name, "a list of names is empty"));
        }
        patterns.matched = vec![false; patterns.texts.len()];
        Ok(patterns)
    }

    pub fn is_empty(&self) -> bool {
        self.texts.is_empty()
    }

    pub fn any_matched(&self) -> bool {
        self.matched.contains(&true)
    }

    /// Whether any pattern matches a symbol.
    pub fn matches(&mut self, symbol: &[u8]) -> bool {
        let mut found = false;
        for name in spellings(symbol).filter(|_| !self.texts.is_empty()) {
            let globs = self.globs.iter().filter(|(_, glob)| glob.matches(&String::from_utf8_lossy(name)));
            for index in globs.map(|(index, _)| index).chain(self.exact.get(name)) {
                (self.matched[*index], found) = (true, true);
            }
        }
        found
    }

    /// Whether a symbol is named outright.
    pub fn names(&self, symbol: &[u8]) -> bool {
        spellings(symbol).any(|name| self.exact.contains_key(name))
    }

    /// Those of `symbols` that are named outright by a name that has matched nothing else.
    pub fn match_leftovers<'s, T>(&mut self, symbols: impl Iterator<Item = (T, &'s [u8])>) -> Vec<T> {
        let matched_before = self.matched.clone();
        let mut is_named = |symbol: &[u8]| {
            let leftovers =
                spellings(symbol).filter_map(|name| self.exact.get(name)).filter(|&&index| !matched_before[index]);
            leftovers.map(|&index| self.matched[index] = true).count() > 0
        };
        let has_leftovers = matched_before.contains(&false);
        symbols.take_while(|_| has_leftovers).filter(|(_, symbol)| is_named(symbol)).map(|(id, _)| id).collect()
    }

    /// What has not matched, as names that were looked for among `sought`.
    pub fn unmatched(&self, sought: &'static str) -> impl Iterator<Item = (&'static str, String)> {
        let unmatched = self.texts.iter().zip(&self.matched).filter(|(_, matched)| !**matched);
        unmatched.map(move |(name, _)| (sought, text::printable(name.as_bytes())))
    }
}

/// A symbol's whole name and, if it differs, its short one.
fn spellings(symbol: &[u8]) -> impl Iterator<Item = &[u8]> {
    let (whole, short) = (text::unmarked(symbol), short_name(symbol));
    [Some(whole), (short != whole).then_some(short)].into_iter().flatten().filter(|name| !name.is_empty())
}

/// Which names in the options have matched nothing, over one input or many.
///
/// [`check_names`](crate::check_names) makes one for each input. Merge them and [`finish`](Self::finish) before
/// writing anything, then trim with [`Options::allow_unmatched_names`](crate::Options::allow_unmatched_names).
#[derive(Clone, Debug)]
pub struct NameCheck {
    /// What was sought, and by which name.
    unmatched: Vec<(&'static str, String)>,
    /// The names to suggest from.
    known: BTreeSet<String>,
}

impl NameCheck {
    pub(crate) fn new<'s>(unmatched: Vec<(&'static str, String)>, symbols: impl Iterator<Item = &'s [u8]>) -> Self {
        let symbols = symbols.take_while(|_| !unmatched.is_empty());
        let known = symbols.flat_map(spellings).map(text::printable).collect();
        Self { unmatched, known }
    }

    /// The check of an input that has no symbols.
    pub(crate) fn without_symbols(options: &Options) -> Result<Self> {
        let (exports, keep) = (Patterns::parse(&options.exports)?, Patterns::parse(&options.keep)?);
        Ok(Self::new(exports.unmatched(EXPORT).chain(keep.unmatched(SYMBOL)).collect(), std::iter::empty()))
    }

    /// Combines the checks of two inputs: a name has to match in only one of them.
    #[must_use]
    pub fn merge(mut self, other: Self) -> Self {
        let also_unmatched: HashSet<_> = other.unmatched.iter().collect();
        self.unmatched.retain(|name| also_unmatched.contains(name));
        match self.unmatched.is_empty() {
            true => self.known.clear(),
            false => self.known.extend(other.known),
        }
        self
    }

    /// Whether every name has matched, so that no further input needs checking.
    pub fn is_satisfied(&self) -> bool {
        self.unmatched.is_empty()
    }

    /// Fails if a name has matched nothing, and suggests what may have been meant.
    pub fn finish(&self) -> Result<()> {
        const SHOWN: usize = 5;
        let complaint = |(sought, name): &(&str, String)| {
            let hint = match self.nearest(name) {
                Some(same) if same == name => " (a symbol has that name, but is not of that kind)".to_owned(),
                Some(nearest) => format!(" (did you mean '{nearest}'?)"),
                None => String::new(),
            };
            format!("no {sought} matches '{name}'{hint}")
        };
        let mut complaints: Vec<String> = self.unmatched.iter().take(SHOWN).map(complaint).collect();
        if self.unmatched.len() > SHOWN {
            complaints.push(format!("and {} more names match nothing", self.unmatched.len() - SHOWN));
        }
        if complaints.is_empty() { Ok(()) } else { Err(Error::new(ErrorKind::Name, complaints.join("; "))) }
    }

    fn nearest(&self, name: &str) -> Option<&str> {
        // The distance takes quadratic time, and nobody misspells a longer name by typing it.
        const LONGEST: usize = 256;
        let wanted = name.replace('*', "").to_lowercase();
        let tolerance = wanted.len().min(LONGEST) / 3 + 1;
        let near =
            self.known.iter().filter(|known| known.len() <= LONGEST && known.len().abs_diff(wanted.len()) <= tolerance);
        let scored = near.map(|known| (strsim::osa_distance(&wanted, &known.to_lowercase()), known != name, known));
        scored.min().filter(|&(distance, ..)| distance <= tolerance).map(|(.., known)| known.as_str())
    }
}

#[cfg(test)]
mod tests {
    use super::Patterns;

    #[test]
    fn lists_globs_and_mangled_names() {
        let mut patterns = Patterns::parse(&[r"camera; wood**,", r"\01?sky@@YAXXZ", "tile[0-3]?"]).unwrap();
        for symbol in ["\u{1}?camera@@YAXXZ", "woodland", "\u{1}?sky@@YAXXZ", "tile2a"] {
            assert!(patterns.matches(symbol.as_bytes()), "{symbol}");
        }
        for symbol in ["cameras", "redwood", "Xsky@@YAXXZ", "\u{1}?sky@@YAXM@Z", "tile4a", ""] {
            assert!(!patterns.matches(symbol.as_bytes()), "{symbol}");
        }
        assert!(Patterns::parse(&[" , "]).is_err());
    }
}

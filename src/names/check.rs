//! Reports the names that match nothing.

use std::collections::BTreeSet;

use super::Patterns;
use super::spelling;
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::options::Options;
use crate::base::text;

/// What a name was looked for among.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Sought {
    Export,
    Symbol,
}

/// Which names in the options have matched nothing, over one input or many.
///
/// [`check_names`](crate::check_names) makes one for each input. Merge them and [`finish`](Self::finish) before
/// writing anything, then trim with [`Options::allow_unmatched_names`](crate::Options::allow_unmatched_names).
#[derive(Clone, Debug)]
pub struct NameCheck {
    searches: Vec<(Sought, Patterns)>,
    /// The names to suggest from.
    known: BTreeSet<String>,
}

impl NameCheck {
    pub(crate) fn new<'s>(searches: Vec<(Sought, Patterns)>, symbols: impl Iterator<Item = &'s [u8]>) -> Self {
        let mut check = Self { searches, known: BTreeSet::new() };
        if !check.is_satisfied() {
            let includes_printed = check.searches.iter().any(|(_, patterns)| patterns.has_printed_names());
            for symbol in symbols {
                spelling::each(symbol, includes_printed, |name, _| {
                    check.known.insert(text::printable(name));
                });
            }
        }
        check
    }

    /// The check of an input that has no symbols.
    pub(crate) fn without_symbols(options: &Options) -> Result<Self> {
        let lists =
            [(Sought::Export, &options.exports), (Sought::Symbol, &options.keep), (Sought::Export, &options.exclude)];
        let searches: Result<_> =
            lists.into_iter().map(|(sought, list)| Ok((sought, Patterns::parse(list)?))).collect();
        Ok(Self::new(searches?, std::iter::empty()))
    }

    /// Combines the checks of two inputs under the same options: a name has to match in only one of them.
    #[must_use]
    pub fn merge(mut self, mut other: Self) -> Self {
        // Only the smaller side moves, so that merging many takes linear time in any order.
        if other.known.len() > self.known.len() {
            std::mem::swap(&mut self, &mut other);
        }
        for ((_, ours), (_, theirs)) in self.searches.iter_mut().zip(other.searches) {
            ours.merge(theirs);
        }
        match self.is_satisfied() {
            true => self.known.clear(),
            false => self.known.extend(other.known),
        }
        self
    }

    /// Whether every name has matched, so that no further input needs checking.
    pub fn is_satisfied(&self) -> bool {
        self.searches.iter().all(|(_, patterns)| patterns.all_matched())
    }

    /// Fails if a name has matched nothing, and suggests what may have been meant.
    pub fn finish(&self) -> Result<()> {
        const SHOWN: usize = 5;
        if self.is_satisfied() {
            return Ok(());
        }
        let mut unmatched =
            self.searches.iter().flat_map(|(sought, patterns)| patterns.unmatched().map(|name| (*sought, name)));
        let mut complaints: Vec<String> =
            unmatched.by_ref().take(SHOWN).map(|(sought, name)| self.complaint(sought, name)).collect();
        if let more @ 1.. = unmatched.count() {
            complaints.push(format!("and {more} more names match nothing"));
        }
        Err(Error::new(ErrorKind::Name, complaints.join("; ")))
    }

    fn complaint(&self, sought: Sought, name: &str) -> String {
        let name = text::printable(name.as_bytes());
        let sought = match sought {
            Sought::Export => "entry or export",
            Sought::Symbol => "symbol",
        };
        let hint = match self.nearest(&name) {
            _ if self.known.contains(&name) => " (a symbol has that name, but is not of that kind)".to_owned(),
            Some(nearest) => format!(" (did you mean '{nearest}'?)"),
            None => String::new(),
        };
        format!("no {sought} matches '{name}'{hint}")
    }

    fn nearest(&self, name: &str) -> Option<&str> {
        // The distance takes quadratic time, and nobody misspells a longer name by typing it.
        const LONGEST: usize = 256;
        let wanted = name.replace('*', "").to_lowercase();
        let tolerance = wanted.len().min(LONGEST) / 3 + 1;
        let near =
            self.known.iter().filter(|known| known.len() <= LONGEST && known.len().abs_diff(wanted.len()) <= tolerance);
        let scored = near.map(|known| (strsim::osa_distance(&wanted, &known.to_lowercase()), known));
        scored.min().filter(|&(distance, _)| distance <= tolerance).map(|(_, known)| known.as_str())
    }
}

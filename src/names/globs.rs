//! Matches a name against many globs at once.
//!
//! The globs share a trie, which a name walks along every branch that fits. So the work follows the globs that the
//! name resembles, and not the number of globs. A set of regular expressions would try each `*infix*` at each place.

use std::collections::BTreeMap;

#[derive(Debug)]
pub(super) struct Globs {
    /// The root is first.
    nodes: Vec<Node>,
}

/// The start that some globs have in common.
#[derive(Debug, Default)]
struct Node {
    after_character: BTreeMap<char, usize>,
    after_class: BTreeMap<Class, usize>,
    after_star: Option<usize>,
    /// The IDs of the globs that end here.
    globs: Vec<usize>,
}

enum Token {
    Character(char),
    Class(Class),
    Star,
}

/// `[a-z]`, `[!a-z]`, or `?`, which excludes nothing.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Class {
    is_negated: bool,
    ranges: Vec<(char, char)>,
}

/// Where a walk is. It is kept from one name to the next, so that matching allocates nothing.
#[derive(Default)]
pub(super) struct Walk {
    /// The nodes after the stars that were passed. A star takes any text, so the walk never leaves these.
    stars: Vec<usize>,
    /// By node.
    is_in_stars: Vec<bool>,
    /// The other nodes that the text so far leads to.
    here: Vec<usize>,
    next: Vec<usize>,
}

impl Globs {
    pub fn new() -> Self {
        Self { nodes: vec![Node::default()] }
    }

    pub fn is_empty(&self) -> bool {
        self.nodes.len() == 1
    }

    /// Adds `text`, unless it leaves a bracket open. What is no glob may still be a name.
    pub fn insert(&mut self, text: &str, id: usize) {
        let Some(tokens) = tokens(text) else { return };
        let mut at = 0;
        for token in tokens {
            let new = self.nodes.len();
            let node = &mut self.nodes[at];
            at = *match token {
                Token::Character(character) => node.after_character.entry(character).or_insert(new),
                Token::Class(class) => node.after_class.entry(class).or_insert(new),
                Token::Star => node.after_star.get_or_insert(new),
            };
            if at == new {
                self.nodes.push(Node::default());
            }
        }
        self.nodes[at].globs.push(id);
    }

    /// Shows `see` the ID of each glob that matches all of `name`.
    pub fn each_match(&self, name: &str, walk: &mut Walk, see: impl FnMut(usize)) {
        walk.restart(self.nodes.len());
        self.pass_stars(walk);
        for character in name.chars() {
            for &at in walk.here.iter().chain(&walk.stars) {
                let node = &self.nodes[at];
                walk.next.extend(node.after_character.get(&character));
                for (class, &after) in &node.after_class {
                    if class.contains(character) {
                        walk.next.push(after);
                    }
                }
            }
            std::mem::swap(&mut walk.here, &mut walk.next);
            walk.next.clear();
            self.pass_stars(walk);
            if walk.here.is_empty() && walk.stars.is_empty() {
                return;
            }
        }
        walk.here.iter().chain(&walk.stars).flat_map(|&at| &self.nodes[at].globs).copied().for_each(see);
    }

    fn pass_stars(&self, walk: &mut Walk) {
        for star in walk.here.iter().filter_map(|&at| self.nodes[at].after_star) {
            if !std::mem::replace(&mut walk.is_in_stars[star], true) {
                walk.stars.push(star);
            }
        }
    }
}

impl Walk {
    fn restart(&mut self, node_count: usize) {
        self.is_in_stars.resize(node_count, false);
        for star in self.stars.drain(..) {
            self.is_in_stars[star] = false;
        }
        self.here.clear();
        self.here.push(0);
    }
}

impl Class {
    /// Reads the class that follows a `[`, and returns what follows it in turn.
    fn read(text: &[char]) -> Option<(Self, &[char])> {
        let is_negated = text.first() == Some(&'!');
        let text = &text[is_negated.into()..];
        // A `]` that comes first is a member.
        let end = 1 + text.get(1..)?.iter().position(|&character| character == ']')?;
        let (mut members, mut ranges) = (&text[..end], Vec::new());
        loop {
            let (range, length) = match *members {
                [first, '-', last, ..] => ((first, last), 3),
                [only, ..] => ((only, only), 1),
                [] => return Some((Self { is_negated, ranges }, &text[end + 1..])),
            };
            ranges.push(range);
            members = &members[length..];
        }
    }

    fn contains(&self, character: char) -> bool {
        self.ranges.iter().any(|&(first, last)| (first..=last).contains(&character)) != self.is_negated
    }
}

/// No two stars in a row.
fn tokens(glob: &str) -> Option<Vec<Token>> {
    let characters: Vec<char> = glob.chars().collect();
    let (mut rest, mut tokens) = (characters.as_slice(), Vec::new());
    while let Some(&character) = rest.split_off_first() {
        tokens.push(match character {
            '*' if matches!(tokens.last(), Some(Token::Star)) => continue,
            '*' => Token::Star,
            '?' => Token::Class(Class { is_negated: true, ranges: Vec::new() }),
            '[' => {
                let class;
                (class, rest) = Class::read(rest)?;
                Token::Class(class)
            }
            _ => Token::Character(character),
        });
    }
    Some(tokens)
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::{Globs, Walk};

    fn all_of(texts: &[String]) -> Globs {
        let mut globs = Globs::new();
        texts.iter().enumerate().for_each(|(id, text)| globs.insert(text, id));
        globs
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 2000, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn the_syntax_is_the_glob_crate_s(texts in vec(r"[abö*?\[\]!-]{1,6}", 1..30), names in vec(r"[abö\]!-]{0,5}", 8)) {
            let (globs, mut walk) = (all_of(&texts), Walk::default());
            for name in &names {
                let mut found = Vec::new();
                globs.each_match(name, &mut walk, |id| found.push(id));
                // That crate takes two stars for any depth of folders.
                for (id, text) in texts.iter().enumerate().filter(|(_, text)| !text.contains("**")) {
                    let expected = glob::Pattern::new(text).is_ok_and(|glob| glob.matches(name));
                    prop_assert_eq!(found.contains(&id), expected, "{} on {}", text, name);
                }
            }
        }
    }

    #[test]
    fn a_name_meets_only_the_globs_that_it_resembles() {
        let shapes =
            |n: usize| [format!("wood_{n}_*"), format!("*_{n}_hit"), format!("*_{n}_*"), format!("w??d_{n}_*t")];
        let globs = all_of(&(0..5000).flat_map(shapes).collect::<Vec<_>>());
        let (mut walk, mut found) = (Walk::default(), 0);
        globs.each_match("wood_1234_hit", &mut walk, |_| found += 1);
        assert_eq!(found, 4);
        assert!(walk.stars.len() + walk.here.capacity() + walk.next.capacity() < 30);
    }
}

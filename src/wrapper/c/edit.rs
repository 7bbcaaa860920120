//! Changes to a text, which are made together so that no position moves meanwhile.

use std::ops::Range;

#[derive(Default)]
pub(super) struct Edits(Vec<(Range<usize>, Vec<u8>)>);

impl Edits {
    pub fn replace(&mut self, range: Range<usize>, text: Vec<u8>) {
        self.0.push((range, text));
    }

    pub fn remove(&mut self, range: Range<usize>) {
        self.replace(range, Vec::new());
    }

    /// An edit within another's range is left out.
    pub fn apply(mut self, old: &[u8]) -> Vec<u8> {
        self.0.sort_by_key(|(range, _)| (range.start, std::cmp::Reverse(range.end)));
        let (mut new, mut done) = (Vec::with_capacity(old.len()), 0);
        for (range, text) in self.0 {
            if range.start >= done {
                new.extend(&old[done..range.start]);
                new.extend(text);
                done = range.end;
            }
        }
        new.extend(&old[done..]);
        new
    }
}

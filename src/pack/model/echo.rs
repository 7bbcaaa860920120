//! Predicts each line from an earlier one, as in a diff: the source moves on line by line until it is told to jump.

use crate::pack::script::{Action, Fill, Script, Target};

#[derive(Default)]
pub(super) struct Echo {
    /// The line that the next is expected to repeat.
    pub source: usize,
    /// By line: the last line that has stood in its place.
    stand_ins: Vec<u32>,
    module_start: u32,
    first_body_start: u32,
    body_start: u32,
}

impl Echo {
    pub(super) fn new(lines: usize) -> Self {
        Self { stand_ins: vec![0; lines], ..Self::default() }
    }

    /// What a fill of the source is expected to be in `line`.
    #[inline(always)]
    pub fn predict(&self, fill: Fill, line: usize) -> Fill {
        let source = self.source;
        let Target::Line(target) = fill.target() else { return fill };
        let stand_in = self.stand_ins[target as usize];
        Fill::line(match (target as usize) < source {
            true if self.is_in_sight(stand_in) => stand_in,
            true if self.is_in_sight(target) => target,
            _ => (target + (line - source) as u32).min(self.stand_ins.len() as u32 - 1),
        })
    }

    /// Whether the next line could refer to an earlier one.
    #[inline(always)]
    fn is_in_sight(&self, line: u32) -> bool {
        line > self.body_start || line > self.module_start && line < self.first_body_start
    }

    /// Whether `line` is just what the source predicts.
    pub fn repeats(&self, script: &Script, line: usize) -> bool {
        let mut fills = script.fills(self.source).iter().zip(script.fills(line));
        script.lines[self.source].template == script.lines[line].template
            && fills.all(|(&old, &new)| self.predict(old, line) == new)
    }

    /// Learns from a wrong prediction what `old` has become.
    #[inline(always)]
    pub(super) fn correct(&mut self, old: Fill, new: Fill) {
        if let (Target::Line(old), Target::Line(new)) = (old.target(), new.target()) {
            self.stand_ins[old as usize] = new;
        }
    }

    /// `line` has had the template of the source.
    #[inline(always)]
    pub(super) fn follow(&mut self, line: usize) {
        self.stand_ins[self.source] = line as u32;
        self.source += 1;
    }

    #[inline(always)]
    pub(super) fn note(&mut self, action: Action, line: usize) {
        let line = line as u32;
        match action {
            Action::Module => (self.module_start, self.first_body_start, self.body_start) = (line, line, line),
            Action::Body if self.first_body_start == self.module_start => {
                (self.first_body_start, self.body_start) = (line, line)
            }
            Action::Body => self.body_start = line,
            _ => {}
        }
    }
}

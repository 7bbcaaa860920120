//! Codes the lines of a script. Most repeat their source, and take one decision.

use std::num::NonZeroU16;

use super::Wanted;
use super::aliases::Aliases;
use super::coder::Coder;
use super::echo::Echo;
use super::fills::{FillModel, Hole};
use super::predictor::{Predictor, Question, fold};
use crate::base::error::Result;
use crate::pack::damaged;
use crate::pack::script::{Action, Book, Counts, Excerpt, Line, Script, TemplateId, unzigzag, zigzag};

/// A jump of at most this many lines is counted from the source, and a longer one from the line itself.
pub(crate) const NEAR: usize = 255;
/// After this many repeats in a row, one more is as good as certain.
const STEADY_RUN: u32 = 4;

/// `file_starts` sees the script whenever its last line is the first of a file.
pub(super) fn code<'b>(
    predictor: &mut Predictor<impl Coder>,
    book: &'b Book,
    counts: &Counts,
    wanted: Option<Wanted>,
    mut file_starts: impl FnMut(&Excerpt<'b>),
) -> Result<Excerpt<'b>> {
    let script = Excerpt { book, lines: Vec::with_capacity(counts.lines), fills: Vec::with_capacity(counts.fills) };
    let questions = [Question::TemplateHasAlias, Question::TemplateAlias, Question::TemplateDistance];
    let mut model = LineModel {
        predictor,
        script,
        most_fills: counts.fills,
        echo: Echo::new(counts.lines),
        fills: FillModel::new(counts),
        aliases: Aliases::new(counts.templates, questions),
        next_template: 0,
        outcomes: 0,
        run: 0,
        run_goes_on: [NonZeroU16::new(0xf000).expect("that is not zero"); 8],
        history: vec![0; counts.lines],
    };
    for line in 0..counts.lines {
        model.line(line, wanted)?;
        if model.script.head(line).action == Action::File {
            file_starts(&model.script);
        }
    }
    Ok(model.script)
}

/// How a line stands to its source.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Outcome {
    Repeats,
    /// It has the same template.
    Varies,
    Differs,
    /// It has another source, and then one of the other outcomes.
    Jumps,
}

struct LineModel<'m, 'b, C> {
    predictor: &'m mut Predictor<C>,
    script: Excerpt<'b>,
    most_fills: usize,
    echo: Echo,
    fills: FillModel,
    aliases: Aliases,
    /// After the highest that a line has had. Templates are in the order of their first use.
    next_template: TemplateId,
    /// The latest, in two bits each.
    outcomes: u32,
    /// How many lines in a row have repeated their sources.
    run: u32,
    /// By the logarithm of the run.
    run_goes_on: [NonZeroU16; 8],
    /// By line, in two bits each: its own outcome, and then those of the lines that it has been the source of.
    history: Vec<u8>,
}

impl<C: Coder> LineModel<'_, '_, C> {
    #[inline(always)]
    fn line(&mut self, line: usize, wanted: Option<Wanted>) -> Result<()> {
        let script = wanted.map(|wanted| wanted.script);
        if line == 0 {
            return self.spell_out(line, Outcome::Differs, script);
        }
        if self.run >= STEADY_RUN && self.history[self.echo.source] == 0 {
            let repeats = script.map(|script| self.echo.repeats(script, line));
            if self.predictor.sure_flag(&mut self.run_goes_on[self.run.ilog2().min(7) as usize], repeats) {
                return self.repeat(line);
            }
        } else if self.repeats(line, script) {
            return self.repeat(line);
        }
        self.other_line(line, wanted)
    }

    /// A line that does not repeat the source that it has so far.
    #[inline(never)]
    fn other_line(&mut self, line: usize, wanted: Option<Wanted>) -> Result<()> {
        let script = wanted.map(|wanted| wanted.script);
        let target = wanted.map(|wanted| (wanted.better_source)(self.echo.source, line));
        self.run = 0;
        if self.predictor.flag(Question::Jumps, self.contexts(line), target.map(|target| target.is_some())) {
            self.note(Outcome::Jumps);
            self.history[line] = Outcome::Jumps as u8;
            self.jump(line, target.flatten())?;
            if self.repeats(line, script) {
                return self.repeat(line);
            }
        }
        let expected = self.script.lines[self.echo.source].template;
        let varies = script.map(|script| script.lines[line].template == expected);
        let varies = self.predictor.flag(Question::SameTemplate, self.contexts(line), varies);
        let outcome = if varies { Outcome::Varies } else { Outcome::Differs };
        self.note(outcome);
        self.history[line] |= outcome as u8;
        self.spell_out(line, outcome, script)
    }

    #[inline(always)]
    fn repeats(&mut self, line: usize, wanted: Option<&Script>) -> bool {
        let wanted = wanted.map(|script| self.echo.repeats(script, line));
        let repeats = self.predictor.flag(Question::Repeats, self.contexts(line), wanted);
        if repeats {
            self.note(Outcome::Repeats);
        }
        repeats
    }

    #[inline(always)]
    fn contexts(&self, line: usize) -> [u32; 2] {
        let (lines, source) = (&self.script.lines, self.echo.source);
        let latest = (self.outcomes & 0x3ff) << 4 | u32::from(self.history[source] & 0xf);
        [latest, fold(fold(lines[source].template, lines[line - 1].template), self.outcomes & 3)]
    }

    #[inline(always)]
    fn note(&mut self, outcome: Outcome) {
        // A source stays put while lines differ from it. That says no more about it than the first did.
        if outcome != Outcome::Differs || self.outcomes & 3 != Outcome::Differs as u32 {
            let history = &mut self.history[self.echo.source];
            *history = *history << 2 | outcome as u8;
        }
        self.outcomes = self.outcomes << 2 | outcome as u32;
    }

    fn jump(&mut self, line: usize, wanted: Option<usize>) -> Result<()> {
        let source = self.echo.source;
        let contexts = [self.outcomes & 0x3f, self.script.lines[source].template];
        let is_near = wanted.map(|target| target.abs_diff(source) <= NEAR);
        let target = if self.predictor.flag(Question::JumpIsNear, contexts, is_near) {
            let away = wanted.map(|target| zigzag(target as i64 - source as i64));
            (source as u64).wrapping_add_signed(unzigzag(self.predictor.number(Question::NearJump, contexts, away)))
        } else {
            let back = wanted.map(|target| (line - target) as u64);
            (line as u64).wrapping_sub(self.predictor.number(Question::FarJump, [0], back))
        };
        if target >= line as u64 {
            return Err(damaged("a line repeats one that does not exist"));
        }
        self.echo.source = target as usize;
        Ok(())
    }

    #[inline(always)]
    fn repeat(&mut self, line: usize) -> Result<()> {
        let Line { template, first_fill } = self.script.lines[self.echo.source];
        let holes = self.begin(line, template)?;
        for old in first_fill as usize..first_fill as usize + holes {
            self.script.fills.push(self.echo.predict(self.script.fills[old], line));
        }
        self.echo.follow(line);
        self.run += 1;
        Ok(())
    }

    /// Adds a line, and returns how many fills it needs.
    #[inline(always)]
    fn begin(&mut self, line: usize, template: TemplateId) -> Result<usize> {
        let (first_fill, known) = (self.script.fills.len(), self.script.book.template(template));
        let holes = known.holes as usize;
        if holes > self.most_fills - first_fill {
            return Err(damaged("its lines have more holes than it says"));
        }
        self.echo.note(known.head.action, line);
        self.script.lines.push(Line { template, first_fill: first_fill as u32 });
        Ok(holes)
    }

    fn spell_out(&mut self, line: usize, outcome: Outcome, wanted: Option<&Script>) -> Result<()> {
        self.fills.catch_up(&self.script, line);
        let source = (outcome == Outcome::Varies).then(|| self.script.lines[self.echo.source]);
        let template = match source {
            Some(source) => source.template,
            None => self.template(wanted.map(|script| script.lines[line].template))?,
        };
        let holes = self.begin(line, template)?;
        for position in 0..holes {
            let old = source.map(|source| self.script.fills[source.first_fill as usize + position]);
            let predicted = old.map(|old| self.echo.predict(old, line));
            let hole = Hole { line, template, position, is_last: position + 1 == holes, predicted };
            let wanted = wanted.map(|script| script.fills[self.script.fills.len()]);
            let fill = self.fills.code(self.predictor, &self.script, hole, wanted)?;
            if let Some(old) = old.filter(|_| predicted != Some(fill)) {
                self.echo.correct(old, fill);
            }
            self.script.fills.push(fill);
        }
        self.fills.end_line(&self.script, line);
        if source.is_some() {
            self.echo.follow(line);
        }
        Ok(())
    }

    fn template(&mut self, wanted: Option<TemplateId>) -> Result<TemplateId> {
        let last = self.script.lines.last().map_or(0, |line| line.template);
        let contexts = [last, 0, self.fills.waiting(&self.script)];
        let template = self.aliases.code(self.predictor, contexts, self.next_template, wanted)?;
        match template < self.next_template {
            true => self.aliases.add(template),
            false => self.next_template = template + 1,
        }
        Ok(template)
    }
}

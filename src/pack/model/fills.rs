//! Codes what fills the holes of a line that does not simply repeat its source.

use super::aliases::Aliases;
use super::coder::Coder;
use super::latest::Latest;
use super::predictor::{Predictor, Question, fold};
use crate::base::error::Result;
use crate::pack::damaged;
use crate::pack::script::{Action, Counter, Counts, Excerpt, Fill, Target, TemplateId, unzigzag, zigzag};

/// Later holes of a template share a slot, and later ones of a line a column.
const LAST_SLOT: usize = 15;
const LAST_COLUMN: usize = 3;
const SLOT_BITS: u32 = 12;
/// How many of the lines before one are looked at, if they only repeated their sources.
const CAUGHT_UP_LINES: usize = 32;
/// How a fill is told if it is the one predicted.
const AS_PREDICTED: u32 = 1;

#[derive(Clone, Copy)]
pub(super) struct Hole {
    pub line: usize,
    pub template: TemplateId,
    pub position: usize,
    pub is_last: bool,
    pub predicted: Option<Fill>,
}

/// The ways to tell a fill.
#[derive(Clone, Copy)]
enum Way {
    Fresh,
    /// What filled its slot last.
    AsBefore,
    Recent,
    Symbol,
    Number,
    /// A line, counted from the one that filled its slot last.
    Near,
    Line,
}

const WAYS: [Way; 7] = [Way::Fresh, Way::AsBefore, Way::Recent, Way::Symbol, Way::Number, Way::Near, Way::Line];

pub(super) struct FillModel {
    /// What has been defined and not yet used. Most values are used once, and soon.
    fresh: Latest,
    /// The lines that have been used.
    recent: Latest,
    /// By a hash of a template and a position: what filled it last.
    slots: Box<[Fill; 1 << SLOT_BITS]>,
    symbols: Aliases,
    next_symbol: TemplateId,
    /// By column: how the fills of this line and of the last two were told.
    told: [[u32; LAST_COLUMN + 1]; 3],
    /// How the last fill of this line was told.
    last_told: u32,
    /// Whether each of its fills so far has been the one predicted.
    is_as_predicted: bool,
    /// The first line that these fields know nothing of.
    next_line: usize,
    line_count: usize,
}

impl FillModel {
    pub fn new(counts: &Counts) -> Self {
        let questions = [Question::SymbolHasAlias, Question::SymbolAlias, Question::SymbolDistance];
        Self {
            fresh: Latest::EMPTY,
            recent: Latest::EMPTY,
            slots: Box::new([Fill::ZERO; 1 << SLOT_BITS]),
            symbols: Aliases::new(counts.templates, questions),
            next_symbol: 0,
            told: Default::default(),
            last_told: 0,
            is_as_predicted: true,
            next_line: 0,
            line_count: counts.lines,
        }
    }

    /// Notes the last few lines before `line`. Doing so for every line that repeats would take most of a reader's time.
    pub fn catch_up(&mut self, script: &Excerpt, line: usize) {
        if line - self.next_line > CAUGHT_UP_LINES {
            self.forget();
            self.next_line = line - CAUGHT_UP_LINES;
        }
        for passed in self.next_line..line {
            for (position, &fill) in script.fills(passed).iter().enumerate() {
                self.note_use(slot_of(script.lines[passed].template, position), fill);
            }
            self.told[0].fill(AS_PREDICTED);
            self.end_line(script, passed);
        }
    }

    /// What waits to be used says much about the next line.
    pub fn waiting(&self, script: &Excerpt) -> u32 {
        (0..3).fold(self.told[1][0], |context, rank| fold(context, self.fresh_kind(script, rank)))
    }

    #[inline(always)]
    pub fn code(
        &mut self,
        predictor: &mut Predictor<impl Coder>,
        script: &Excerpt,
        hole: Hole,
        wanted: Option<Fill>,
    ) -> Result<Fill> {
        let slot = slot_of(hole.template, hole.position);
        let (fill, told) = match hole.predicted {
            Some(predicted) if self.is_predicted(predictor, hole, predicted, wanted) => (predicted, AS_PREDICTED),
            _ => self.tell(predictor, script, hole, wanted)?,
        };
        self.is_as_predicted &= told == AS_PREDICTED;
        (self.told[0][hole.position.min(LAST_COLUMN)], self.last_told) = (told, told);
        self.note_use(slot, fill);
        Ok(fill)
    }

    #[inline(always)]
    pub fn end_line(&mut self, script: &Excerpt, line: usize) {
        let head = script.head(line);
        match (head.action, head.counter) {
            (Action::Module | Action::Body, _) => self.forget(),
            (Action::Symbol, Counter::Metadata) => self.fresh.push(Fill::symbol(script.lines[line].template)),
            (Action::Record | Action::Reserve, Counter::Values | Counter::Metadata) => {
                self.fresh.push(Fill::line(line as u32))
            }
            _ => {}
        }
        self.told = [Default::default(), self.told[0], self.told[1]];
        (self.last_told, self.is_as_predicted, self.next_line) = (0, true, line + 1);
    }

    fn forget(&mut self) {
        self.fresh.clear();
        self.recent.clear();
    }

    #[inline(always)]
    fn note_use(&mut self, slot: u32, fill: Fill) {
        self.slots[(slot >> (u32::BITS - SLOT_BITS)) as usize] = fill;
        match fill.target() {
            Target::Line(_) => {
                let _ = self.fresh.remove(fill) || self.recent.remove(fill);
                self.recent.push(fill);
            }
            Target::Symbol(_) => _ = self.fresh.remove(fill),
            Target::Number(_) => {}
        }
    }

    fn is_predicted(
        &self,
        predictor: &mut Predictor<impl Coder>,
        hole: Hole,
        predicted: Fill,
        wanted: Option<Fill>,
    ) -> bool {
        // Otherwise the line would have repeated its source.
        if hole.is_last && self.is_as_predicted {
            return false;
        }
        let kind = predicted.word() & 3;
        let above = self.told[1][hole.position.min(LAST_COLUMN)];
        let contexts = [fold(slot_of(hole.template, hole.position), kind), fold(fold(above, self.last_told), kind)];
        predictor.flag(Question::SameFill, contexts, wanted.map(|fill| fill == predicted))
    }

    /// Returns the fill, and how it was told.
    fn tell(
        &mut self,
        predictor: &mut Predictor<impl Coder>,
        script: &Excerpt,
        hole: Hole,
        wanted: Option<Fill>,
    ) -> Result<(Fill, u32)> {
        let (slot, column) = (slot_of(hole.template, hole.position), hole.position.min(LAST_COLUMN));
        let before = self.slots[(slot >> (u32::BITS - SLOT_BITS)) as usize];
        let in_line = fold(fold(slot, self.last_told), hole.predicted.map_or(4, |fill| fill.word() & 3));
        let in_column =
            [self.told[1][column], self.told[2][column], self.last_told].into_iter().fold(column as u32, fold);
        let waiting = fold(fold(slot, self.fresh_kind(script, 0)), self.fresh_kind(script, 1));

        let way = wanted.map(|fill| self.way_to(fill, before) as u32);
        let way = predictor.choice(Question::Way, [in_line, in_column, waiting], WAYS.len() as u32, way);
        let (fill, detail) = match WAYS[way as usize] {
            Way::Fresh => {
                let rank = self.fresh_rank(predictor, script, slot, in_column, wanted);
                (self.fresh.get(rank), rank)
            }
            Way::AsBefore => (Some(before), 0),
            Way::Recent => {
                let rank = wanted.and_then(|fill| self.recent.rank(fill)).map(u64::from);
                let rank = predictor.number(Question::Recent, [in_line, in_column], rank) as u32;
                (self.recent.get(rank), rank)
            }
            Way::Symbol => {
                let symbol = self.symbols.code(predictor, [slot, 0], self.next_symbol, wanted.map(Fill::index))?;
                self.symbols.add(symbol);
                self.next_symbol = self.next_symbol.max(symbol + 1);
                (Some(Fill::symbol(symbol)), symbol)
            }
            Way::Number => {
                let contexts = [slot, fold(slot, before.word())];
                let number = predictor.number(Question::FillNumber, contexts, wanted.map(|fill| fill.index().into()));
                ((number < Fill::LIMIT.into()).then(|| Fill::number(number as u32)), number as u32)
            }
            Way::Near => self.line_from(before.index(), predictor, Question::Near, slot, wanted),
            Way::Line => self.line_from(hole.line as u32, predictor, Question::LineDistance, slot, wanted),
        };
        Ok((fill.ok_or_else(|| damaged("a line refers to something that does not exist"))?, fold(way, detail) | 2))
    }

    fn way_to(&self, fill: Fill, before: Fill) -> Way {
        const NEAR: u32 = 8;
        match (fill.target(), before.target()) {
            _ if self.fresh.rank(fill).is_some() => Way::Fresh,
            _ if fill == before => Way::AsBefore,
            (Target::Symbol(_), _) => Way::Symbol,
            (Target::Number(_), _) => Way::Number,
            _ if self.recent.rank(fill).is_some() => Way::Recent,
            (Target::Line(line), Target::Line(other)) if line.abs_diff(other) <= NEAR => Way::Near,
            (Target::Line(_), _) => Way::Line,
        }
    }

    /// Asks of each in turn, since what made a value says what it can be used for.
    fn fresh_rank(
        &self,
        predictor: &mut Predictor<impl Coder>,
        script: &Excerpt,
        slot: u32,
        in_column: u32,
        wanted: Option<Fill>,
    ) -> u32 {
        let (mut rank, mut kind) = (0, self.fresh_kind(script, 0));
        while self.fresh.get(rank + 1).is_some() {
            let below = self.fresh_kind(script, rank + 1);
            let contexts =
                [fold(in_column, rank), [kind, below, rank.min(2)].into_iter().fold(slot, fold), fold(slot, rank)];
            if predictor.flag(Question::Fresh, contexts, wanted.map(|fill| self.fresh.get(rank) == Some(fill))) {
                break;
            }
            (rank, kind) = (rank + 1, below);
        }
        rank
    }

    fn line_from(
        &self,
        origin: u32,
        predictor: &mut Predictor<impl Coder>,
        question: Question,
        slot: u32,
        wanted: Option<Fill>,
    ) -> (Option<Fill>, u32) {
        let away = predictor.number(
            question,
            [0, slot],
            wanted.map(|fill| zigzag(i64::from(fill.index()) - i64::from(origin))),
        );
        let line = u64::from(origin).wrapping_add_signed(unzigzag(away));
        ((line < self.line_count as u64).then(|| Fill::line(line as u32)), away as u32)
    }

    /// The template of the fresh line of this rank, as a context.
    #[inline(always)]
    fn fresh_kind(&self, script: &Excerpt, rank: u32) -> u32 {
        match self.fresh.get(rank).map(Fill::target) {
            Some(Target::Line(line)) => script.lines[line as usize].template + 2,
            other => other.is_some().into(),
        }
    }
}

#[inline(always)]
fn slot_of(template: TemplateId, position: usize) -> u32 {
    fold(template, position.min(LAST_SLOT) as u32)
}

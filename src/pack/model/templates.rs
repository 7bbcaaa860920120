//! Codes the templates of a script, which come before its lines.

use foldhash::HashMap;

use super::aliases::Aliases;
use super::coder::Coder;
use super::predictor::{Predictor, Question, fold};
use crate::base::error::Result;
use crate::pack::damaged;
use crate::pack::script::{Action, Book, Counter, Counts, Form, Head, Operand, TemplateId};

/// Later positions in a record are all alike.
const TOLD_POSITIONS: usize = 24;

/// Returns the book without its text.
pub(super) fn code(
    predictor: &mut Predictor<impl Coder>,
    counts: &Counts,
    text_size: usize,
    wanted: Option<&Book>,
) -> Result<Book> {
    let questions = [Question::PartHasAlias, Question::PartAlias, Question::PartDistance];
    let mut model = TemplateModel {
        predictor,
        book: Book::default(),
        text_size,
        most_operands: counts.operands,
        heads: Vec::new(),
        head_numbers: HashMap::default(),
        last_heads: [0; 2],
        parts: Aliases::new(counts.templates, questions),
        text_used: 0,
    };
    (0..counts.templates as u32).try_for_each(|id| model.template(id, wanted))?;
    Ok(model.book)
}

struct TemplateModel<'m, C> {
    predictor: &'m mut Predictor<C>,
    book: Book,
    text_size: usize,
    most_operands: usize,
    /// In the order that they came up.
    heads: Vec<Head>,
    head_numbers: HashMap<Head, u32>,
    last_heads: [u32; 2],
    parts: Aliases,
    text_used: u32,
}

impl<C: Coder> TemplateModel<'_, C> {
    fn template(&mut self, id: TemplateId, wanted: Option<&Book>) -> Result<()> {
        let head_number = self.head(wanted.map(|book| book.template(id).head))?;
        let head = self.heads[head_number as usize];
        let kind = fold(head.action as u32, head.code);

        let wanted = wanted.map(|book| book.operands(id));
        let contexts = [kind, head_number];
        let count =
            self.predictor.number(Question::OperandCount, contexts, wanted.map(|operands| operands.len() as u64));
        let first = self.book.operands.len();
        if count > (self.most_operands - first) as u64 {
            return Err(damaged("its templates have more operands than it says"));
        }
        let mut before = [0; 2];
        for position in 0..count as usize {
            let place = fold(fold(kind, head.counter as u32), position.min(TOLD_POSITIONS) as u32);
            let contexts = [place, fold(place, before[0]), fold(fold(kind, before[0]), before[1])];
            let operand = self.operand(id, contexts, wanted.map(|operands| operands[position]))?;
            before = [summary(&operand), before[0]];
            self.book.operands.push(operand);
        }
        self.book.add_template(head, first);
        Ok(())
    }

    /// Returns its place in `heads`.
    fn head(&mut self, wanted: Option<Head>) -> Result<u32> {
        let [last, second_last] = self.last_heads;
        let number = wanted.map(|head| self.head_numbers.get(&head).map_or(0, |&number| u64::from(number) + 1));
        let number = match self.predictor.number(Question::Head, [0, last, fold(last, second_last)], number) {
            0 => self.new_head(wanted),
            known => (known <= self.heads.len() as u64).then(|| known as u32 - 1),
        };
        let number = number.ok_or_else(|| damaged("a template is of an unknown kind"))?;
        self.last_heads = [number, last];
        Ok(number)
    }

    fn new_head(&mut self, wanted: Option<Head>) -> Option<u32> {
        let wanted = wanted.map(|head| [head.action as u32, head.counter as u32, head.layout, head.code]);
        let (mut fields, mut path) = ([0; 4], 0);
        for (index, field) in fields.iter_mut().enumerate() {
            let number =
                self.predictor.number(Question::NewHead, [index as u32, path], wanted.map(|all| all[index].into()));
            *field = number.try_into().ok()?;
            path = fold(path, *field);
        }
        let [action, counter, layout, code] = fields;
        let head = Head {
            action: *Action::ALL.get(action as usize)?,
            counter: *Counter::ALL.get(counter as usize)?,
            layout,
            code,
        };
        self.head_numbers.insert(head, self.heads.len() as u32);
        self.heads.push(head);
        Some(self.heads.len() as u32 - 1)
    }

    fn operand(&mut self, id: TemplateId, contexts: [u32; 3], wanted: Option<Operand>) -> Result<Operand> {
        let [place, after_one, _] = contexts;
        let kind = wanted.map(|operand| kind_of(&operand));
        let kind = self.predictor.choice(Question::OperandKind, [place, after_one], KINDS, kind);
        let form = || Form::ALL[(kind - FIRST_FORM) as usize / 2];
        Ok(match kind {
            NUMBER => {
                let number = wanted.map(|operand| if let Operand::Number(number) = operand { number } else { 0 });
                Operand::Number(self.predictor.number(Question::Number, contexts, number))
            }
            TEXT => {
                let length =
                    wanted.map(|operand| if let Operand::Text { start, end } = operand { end - start } else { 0 });
                let length = self.predictor.number(Question::TextLength, [0, place], length.map(u64::from));
                if length > (self.text_size - self.text_used as usize) as u64 {
                    return Err(damaged("its text is cut short"));
                }
                self.text_used += length as u32;
                Operand::Text { start: self.text_used - length as u32, end: self.text_used }
            }
            _ if kind % 2 == 1 => Operand::Hole(form()),
            _ => {
                let part = wanted.map(|operand| if let Operand::Symbol(_, part) = operand { part } else { 0 });
                let part = self.parts.code(self.predictor, contexts, id, part)?;
                self.parts.add(part);
                Operand::Symbol(form(), part)
            }
        })
    }
}

// The kinds of operand. Each form then has two: that of a symbol, and that of a hole.
const NUMBER: u32 = 0;
const TEXT: u32 = 1;
const FIRST_FORM: u32 = 2;
const KINDS: u32 = FIRST_FORM + 2 * Form::ALL.len() as u32;

fn kind_of(operand: &Operand) -> u32 {
    match *operand {
        Operand::Number(_) => NUMBER,
        Operand::Text { .. } => TEXT,
        Operand::Symbol(form, _) => FIRST_FORM + 2 * form as u32,
        Operand::Hole(form) => FIRST_FORM + 2 * form as u32 + 1,
    }
}

/// An operand as a context.
fn summary(operand: &Operand) -> u32 {
    let number = match *operand {
        Operand::Number(number) => (number ^ number >> 32) as u32,
        Operand::Text { start, end } => end - start,
        Operand::Symbol(_, symbol) => symbol,
        Operand::Hole(_) => 0,
    };
    fold(kind_of(operand), number)
}

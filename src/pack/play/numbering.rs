//! Gives each line and symbol of a module or a body its number again, so that operands can be spelt.

use std::ops::Range;

use super::pool::{Order, Pool};
use crate::base::error::Result;
use crate::pack::damaged;
use crate::pack::script::{Action, Book, Counter, Excerpt, Fill, Form, Operand, Target, TemplateId, unzigzag};

pub(super) struct Numbering<'s> {
    book: &'s Book,
    pool: Pool,
    /// A symbol that the current module lacks keeps an old number. That gives a wrong file, which its checksum shows.
    of_symbol: Vec<u32>,
    /// From the module's first line on.
    of_line: Vec<u32>,
    first_line: usize,
    /// What the module's own lines have counted, which is where a body goes on.
    after_module: Counts,
    module_constants: usize,
}

type Counts = [u32; Counter::ALL.len()];

/// What operands are spelt relative to.
#[derive(Clone, Copy, Default)]
pub(crate) struct Origins {
    pub next_value: u32,
    pub basic_block: u32,
    pub step: u64,
}

impl Origins {
    /// Moves on past a line.
    #[inline(always)]
    pub fn pass(&mut self, counter: Counter) {
        self.next_value += u32::from(counter == Counter::Values);
        self.basic_block += u32::from(counter == Counter::BasicBlocks);
    }

    /// How an operand of this form spells the number of a line or a symbol.
    #[inline(always)]
    pub fn spell(self, form: Form, id: u32) -> u64 {
        let distance = self.next_value.wrapping_sub(id);
        match form {
            Form::Distance => distance.into(),
            Form::PlusOne => u64::from(id) + 1,
            Form::SignedDistance => u64::from((distance as i32).unsigned_abs()) << 1 | u64::from(distance >> 31),
            Form::Plain | Form::Branch | Form::Step => id.into(),
        }
    }
}

impl<'s> Numbering<'s> {
    pub fn new(book: &'s Book) -> Self {
        Self {
            book,
            pool: Pool::default(),
            of_symbol: vec![0; book.templates.len()],
            of_line: Vec::new(),
            first_line: 0,
            after_module: Counts::default(),
            module_constants: 0,
        }
    }

    /// Numbers what is outside the bodies of a module. Returns its constants.
    pub fn module(&mut self, script: &Excerpt, lines: Range<usize>) -> Result<Vec<TemplateId>> {
        let mut is_in_body = false;
        self.first_line = lines.start;
        self.of_line.clear();
        self.of_line.resize(lines.len(), 0);
        let own: Vec<usize> = lines
            .filter(|&line| {
                let action = script.head(line).action;
                is_in_body = action == Action::Body || is_in_body && action != Action::EndBody;
                !is_in_body
            })
            .collect();
        let mut counts = Counts::default();
        let constants = self.scope(script, own.into_iter(), 0, &mut counts)?;
        (self.after_module, self.module_constants) = (counts, self.pool.len());
        Ok(constants)
    }

    /// Returns the body's constants, and where it starts counting.
    pub fn body(&mut self, script: &Excerpt, lines: Range<usize>) -> Result<(Vec<TemplateId>, Origins)> {
        let mut counts = self.after_module;
        let origins = Origins { next_value: counts[Counter::Values as usize], ..Origins::default() };
        Ok((self.scope(script, lines, self.module_constants, &mut counts)?, origins))
    }

    fn scope(
        &mut self,
        script: &Excerpt,
        lines: impl Iterator<Item = usize> + Clone,
        outer_constants: usize,
        counts: &mut Counts,
    ) -> Result<Vec<TemplateId>> {
        self.pool.truncate(outer_constants);
        lines.clone().try_for_each(|line| self.pool.gather(script, line))?;

        let (mut pool_line, mut first_constant, mut runs) = (None, 0, Vec::new());
        for line in lines {
            let head = script.head(line);
            let count = &mut counts[head.counter as usize];
            self.of_line[line - self.first_line] = *count;
            match head.action {
                Action::Symbol => self.of_symbol[script.lines[line].template as usize] = *count,
                Action::Reorder => runs.push(script.fills(line)),
                Action::Pool if pool_line.replace(head).is_some() => return Err(damaged("a scope has two pools")),
                Action::Pool => {
                    first_constant = counts[Counter::Values as usize];
                    counts[Counter::Values as usize] += (self.pool.len() - outer_constants) as u32;
                    continue;
                }
                _ => {}
            }
            *count += 1;
        }

        let order = pool_line.map_or(Some(&Order::FirstUse), |head| Order::ALL.get(head.code as usize));
        let order = *order.ok_or_else(|| damaged("a pool has an unknown order"))?;
        let mut constants = self.pool.in_order(self.book, outer_constants, order, |constant| self.type_of(constant));
        if !runs.is_empty() {
            constants = reordered(&constants, &runs).ok_or_else(|| damaged("a pool's order is impossible"))?;
        }
        for (&constant, id) in constants.iter().zip(first_constant..) {
            self.of_symbol[constant as usize] = id;
        }
        Ok(constants)
    }

    /// A constant's first operand is its type.
    fn type_of(&self, constant: TemplateId) -> u64 {
        match self.book.operands(constant).first() {
            Some(&Operand::Symbol(_, of_type)) => self.of_symbol[of_type as usize].into(),
            _ => 0,
        }
    }

    /// Adds the numbers that a record has for `operands`.
    #[inline(always)]
    pub fn spell(&self, operands: &[Operand], fills: &[Fill], origins: &mut Origins, numbers: &mut Vec<u64>) {
        let mut fills = fills.iter().copied();
        for operand in operands {
            let number = match *operand {
                Operand::Number(number) => number,
                Operand::Symbol(form, symbol) => origins.spell(form, self.of_symbol[symbol as usize]),
                Operand::Hole(form) => self.fill(form, fills.next().unwrap_or_default(), origins),
                Operand::Text { start, end } => {
                    numbers.extend(self.book.text(start, end).iter().map(|&byte| u64::from(byte)));
                    continue;
                }
            };
            numbers.push(number);
        }
    }

    #[inline(always)]
    fn fill(&self, form: Form, fill: Fill, origins: &mut Origins) -> u64 {
        match (fill.target(), form) {
            (Target::Line(line), _) => {
                let id = self.of_line.get((line as usize).wrapping_sub(self.first_line));
                origins.spell(form, id.copied().unwrap_or(0))
            }
            (Target::Symbol(symbol), _) => origins.spell(form, self.of_symbol[symbol as usize]),
            (Target::Number(away), Form::Branch) => {
                u64::from(origins.basic_block).wrapping_add_signed(unzigzag(away.into()))
            }
            (Target::Number(away), Form::Step) => {
                origins.step = origins.step.wrapping_add_signed(unzigzag(away.into()));
                origins.step
            }
            (Target::Number(number), _) => number.into(),
        }
    }
}

/// Each run is a signed distance from the end of the last, and a length.
fn reordered(predicted: &[TemplateId], runs: &[&[Fill]]) -> Option<Vec<TemplateId>> {
    let (mut constants, mut end) = (Vec::with_capacity(predicted.len()), 0usize);
    for run in runs {
        let [away, length] = <[Fill; 2]>::try_from(*run).ok()?.map(Fill::target);
        let (Target::Number(away), Target::Number(length)) = (away, length) else { return None };
        let start = end.checked_add_signed(unzigzag(away.into()) as isize)?;
        end = start + length as usize;
        constants.extend(predicted.get(start..end).filter(|run| constants.len() + run.len() <= predicted.len())?);
    }
    (constants.len() == predicted.len()).then_some(constants)
}

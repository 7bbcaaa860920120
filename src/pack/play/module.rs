//! Writes the bitcode that the lines of one module stand for.

use std::ops::Range;

use super::blocks::Blocks;
use super::numbering::{Numbering, Origins};
use super::{Allowance, too_long};
use crate::base::error::Result;
use crate::bitstream::{Abbrev, Record};
use crate::pack::damaged;
use crate::pack::script::{Action, Excerpt, Fill, Head, Layout, Operand, TemplateId};

/// The code of the record in a block of constants that gives the type of those after it.
const SET_TYPE: u32 = 1;

pub(super) struct ModulePlayer<'p, 's> {
    script: &'p Excerpt<'s>,
    numbering: &'p mut Numbering<'s>,
    out: Blocks,
    record: Record<'s>,
    allowance: &'p mut Allowance,
}

/// The module, or the body that is being written.
struct Scope {
    constants: Vec<TemplateId>,
    origins: Origins,
}

impl<'p, 's> ModulePlayer<'p, 's> {
    pub fn play(
        script: &'p Excerpt<'s>,
        numbering: &'p mut Numbering<'s>,
        allowance: &'p mut Allowance,
        lines: Range<usize>,
    ) -> Result<Vec<u8>> {
        const USUAL_BYTES_PER_LINE: usize = 16;
        let out = Blocks::new(allowance.bytes.min(USUAL_BYTES_PER_LINE * lines.len()));
        Self { script, numbering, out, record: Record::default(), allowance }.module(lines)
    }

    fn module(mut self, lines: Range<usize>) -> Result<Vec<u8>> {
        let script = self.script;
        self.spend(lines.clone().map(|line| script.operands(line).len()).sum())?;
        let mut module =
            Scope { constants: self.numbering.module(script, lines.clone())?, origins: Origins::default() };
        let mut next = lines.start;
        while next < lines.end {
            if script.head(next).action != Action::Body {
                self.line(next, &mut module)?;
                next += 1;
                continue;
            }
            let last = (next..lines.end).find(|&line| script.head(line).action == Action::EndBody);
            let body = next..last.ok_or_else(|| damaged("a body does not end"))? + 1;
            let (constants, origins) = self.numbering.body(script, body.clone())?;
            self.spend(constants.iter().map(|&constant| script.book.operands(constant).len()).sum())?;
            let mut scope = Scope { constants, origins };
            next = body.end;
            body.into_iter().try_for_each(|line| self.line(line, &mut scope))?;
        }
        self.out.finish()
    }

    fn spend(&mut self, operands: usize) -> Result<()> {
        self.allowance.operands = self.allowance.operands.checked_sub(operands).ok_or_else(too_long)?;
        Ok(())
    }

    #[inline(always)]
    fn line(&mut self, line: usize, scope: &mut Scope) -> Result<()> {
        let (head, operands) = (self.script.head(line), self.script.operands(line));
        match head.action {
            Action::Record | Action::Symbol => {
                self.record(head, operands, self.script.fills(line), &mut scope.origins)?
            }
            Action::Enter | Action::Body => self.out.enter(head.code, head.layout)?,
            Action::Exit | Action::EndBody => self.out.exit()?,
            Action::Abbrev => self.define(operands)?,
            Action::Pool => self.pool(head, scope)?,
            Action::Reserve | Action::Mention | Action::Reorder => {}
            _ => return Err(damaged("a module has a line that belongs elsewhere")),
        }
        scope.origins.pass(head.counter);
        Ok(())
    }

    #[inline(always)]
    fn record(&mut self, head: Head, mut operands: &[Operand], fills: &[Fill], origins: &mut Origins) -> Result<()> {
        self.record.blob = None;
        if let [ref numbers @ .., Operand::Text { start, end }] = *operands
            && self.out.takes_blob(Layout::of(head))
        {
            (operands, self.record.blob) = (numbers, Some(self.script.book.text(start, end)));
        }
        self.record.code = head.code;
        self.record.operands.clear();
        self.numbering.spell(operands, fills, origins, &mut self.record.operands);
        self.out.record(&self.record, Layout::of(head))?;
        if self.out.size() > self.allowance.bytes { Err(too_long()) } else { Ok(()) }
    }

    fn define(&mut self, operands: &[Operand]) -> Result<()> {
        self.record.operands.clear();
        self.numbering.spell(operands, &[], &mut Origins::default(), &mut self.record.operands);
        self.out.define(
            Abbrev::from_numbers(&self.record.operands).ok_or_else(|| damaged("an abbreviation is ill-formed"))?,
        )
    }

    fn pool(&mut self, head: Head, scope: &mut Scope) -> Result<()> {
        let mut last_type = None;
        for &constant in &scope.constants {
            let [of_type, operands @ ..] = self.script.book.operands(constant) else {
                return Err(damaged("a constant has no type"));
            };
            if last_type.replace(of_type) != Some(of_type) {
                self.record(Head { code: SET_TYPE, ..head }, &[*of_type], &[], &mut scope.origins)?;
            }
            self.record(self.script.book.template(constant).head, operands, &[], &mut scope.origins)?;
        }
        scope.origins.next_value += scope.constants.len() as u32;
        Ok(())
    }
}

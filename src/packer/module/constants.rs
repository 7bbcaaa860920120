//! Turns a block of constants into a pool, and says where the pool's own order would be wrong.

use foldhash::HashMap;

use super::{Scribe, hold, unusual};
use crate::base::error::Result;
use crate::bitstream::{Block, BlockInfo, Entry, Reader, Record};
use crate::pack::play::pool::{MAX_DEPTH, Order};
use crate::pack::script::{Action, Fill, Form, Head, Layout, Operand, Target, TemplateId, zigzag};
use crate::packer::builder::Sketch;
use crate::schema::codes::{block, constant, types};
use crate::schema::{Space, Spelling, TypeId};

/// What a scope's block of constants holds.
pub(super) struct Listed {
    /// The pool's line.
    line: usize,
    constants: Vec<TemplateId>,
    /// By constant.
    type_ids: HashMap<TemplateId, u32>,
}

struct Unsketched<'a> {
    of_type: TypeId,
    record: Record<'a>,
    layout: Layout,
}

/// Stands for a constant that has no template yet.
const UNSKETCHED: u32 = 0;

impl<'a> Scribe<'_, 'a> {
    pub(super) fn pooled_constants(&mut self, block: Block, info: &BlockInfo) -> Result<()> {
        let (mut reader, mut record) = (Reader::new(self.module.stream.bytes, block, info), Record::default());
        let (mut waiting, mut of_type, mut set_type_layout) = (Vec::new(), None, Layout::Shortest);
        let mut held = 0;
        while let Some(entry) = reader.next(&mut record)? {
            match (entry, of_type) {
                (Entry::Abbrev, None) => self.abbrev(&reader),
                (Entry::Record, _) if record.code == constant::SET_TYPE => {
                    of_type = Some(TypeId::from_operand(record.operand(0)));
                    if let layout @ (Layout::Unabbreviated | Layout::Abbrev(_)) = self.layout(&reader, &record) {
                        set_type_layout = layout;
                    }
                }
                (Entry::Record, Some(of_type)) => {
                    hold(&mut held, block.id, &record)?;
                    let layout = self.layout(&reader, &record);
                    waiting.push(Some(Unsketched { of_type, record: std::mem::take(&mut record), layout }));
                }
                _ => return Err(unusual("has a block of constants that no pool can write")),
            }
        }

        let first = self.defined[Space::Value].len();
        let type_ids: Vec<u32> = waiting.iter().flatten().map(|constant| constant.of_type.0).collect();
        self.defined[Space::Value].resize(first + waiting.len(), Fill::number(UNSKETCHED));
        (0..waiting.len()).try_for_each(|index| self.sketch_constant(&mut waiting, first, index, 0))?;
        self.origins.next_value += waiting.len() as u32;

        let constants: Vec<TemplateId> = self.defined[Space::Value][first..].iter().filter_map(symbol_in).collect();
        let line =
            self.builder.bare_line(Head { layout: set_type_layout.number(), ..Head::new(Action::Pool, 0) }) as usize;
        let type_ids = constants.iter().copied().zip(type_ids).collect();
        self.scope.listed = Some(Listed { line, constants, type_ids });
        Ok(())
    }

    /// A constant can be made of later ones, which then come first. `first` is the ID of the first that is waiting.
    fn sketch_constant(
        &mut self,
        waiting: &mut [Option<Unsketched>],
        first: usize,
        index: usize,
        depth: usize,
    ) -> Result<()> {
        let Some(Unsketched { of_type, mut record, layout }) = waiting.get_mut(index).and_then(Option::take) else {
            return Ok(());
        };
        if depth == MAX_DEPTH {
            return Err(unusual("nests its constants too deeply"));
        }
        self.locate_references(block::CONSTANTS, &mut record);
        let spellings = std::mem::take(&mut self.sketcher.spellings);
        for (&spelling, &operand) in spellings.iter().zip(&record.operands) {
            if spelling == Some(Spelling::Id(Space::Value)) {
                self.sketch_constant(waiting, first, (operand as usize).wrapping_sub(first), depth + 1)?;
            }
        }
        self.sketcher.spellings = spellings;

        let type_symbol = self.defined.get(of_type).and_then(symbol_in).ok_or_else(|| unusual("lacks a type"))?;
        let element = match self.module.code(of_type) {
            Some(types::VECTOR) => self.module.type_parts(of_type)?.pop().unwrap_or(of_type),
            _ => of_type,
        };
        let is_integer = self.module.code(element) == Some(types::INTEGER);
        let action = if is_integer { Action::IntegerConstant } else { Action::Constant };
        let head = Head { layout: layout.number(), ..Head::new(action, record.code) };
        self.defined[Space::Value][first + index] = Fill::symbol(self.constant(head, type_symbol, &record));
        Ok(())
    }

    /// Before the first body: no body's pool has what the module's does.
    pub(super) fn claim_module_constants(&mut self) -> Result<()> {
        let constants = self.scope.listed.iter().flat_map(|listed| &listed.constants);
        constants.into_iter().try_for_each(|&constant| self.pool.mention(&self.builder.script.book, constant))
    }

    /// Adds the lines that make the scope's pool come out as the module has it.
    pub(super) fn settle_pool(&mut self) -> Result<()> {
        let Some(listed) = self.scope.listed.take() else { return Ok(()) };
        let outer_constants = if self.scope.is_body { self.pool.len() } else { 0 };
        self.pool.truncate(outer_constants);
        let mut next = self.scope.first_line;
        let end = self.builder.script.lines.len();
        for body in self.scope.body_lines.iter().chain([&(end..end)]) {
            (next..body.start).try_for_each(|line| self.pool.gather(&self.builder.script, line))?;
            next = body.end;
        }
        for &constant in &listed.constants {
            if !self.pool.contains(constant) {
                self.pool.mention(&self.builder.script.book, constant)?;
                self.hole_line(Action::Mention, &[Fill::symbol(constant)]);
            }
        }

        let type_id = |constant: TemplateId| listed.type_ids.get(&constant).map_or(0, |&id| id.into());
        let runs_under = |order: Order| {
            (
                order,
                runs(
                    &self.pool.in_order(&self.builder.script.book, outer_constants, order, type_id),
                    &listed.constants,
                ),
            )
        };
        let (order, runs) =
            Order::ALL.map(runs_under).into_iter().min_by_key(|(_, runs)| runs.len()).expect("there are orders");
        self.pool.truncate(outer_constants);
        let head = Head { code: order as u32, ..self.builder.script.head(listed.line) };
        self.builder.script.lines[listed.line].template = self.builder.template(Sketch::new(head, &[]));
        if runs.len() > 1 {
            runs.iter().for_each(|run| self.hole_line(Action::Reorder, run));
        }
        Ok(())
    }

    fn hole_line(&mut self, action: Action, fills: &[Fill]) {
        let holes = vec![Operand::Hole(Form::Plain); fills.len()];
        let template = self.builder.template(Sketch::new(Head::new(action, 0), &holes));
        self.builder.line(template, fills);
    }
}

fn symbol_in(fill: &Fill) -> Option<TemplateId> {
    if let Target::Symbol(symbol) = fill.target() { Some(symbol) } else { None }
}

/// `actual` as runs of `predicted`: each is a distance from the end of the last, and a length.
fn runs(predicted: &[TemplateId], actual: &[TemplateId]) -> Vec<[Fill; 2]> {
    let places: HashMap<TemplateId, i64> = predicted.iter().copied().zip(0..).collect();
    let places: Vec<i64> = actual.iter().filter_map(|constant| places.get(constant).copied()).collect();
    let mut end = 0;
    let run = |run: &[i64]| {
        let away = run[0] - std::mem::replace(&mut end, run[0] + run.len() as i64);
        [Fill::number(zigzag(away) as u32), Fill::number(run.len() as u32)]
    };
    places.chunk_by(|place, next| place + 1 == *next).map(run).collect()
}

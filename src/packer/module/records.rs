//! Splits a record into a template, which many share, and the fills that are its own.

use super::{Scribe, counter_of};
use crate::bitstream::{Reader, Record};
use crate::pack::play::shortest;
use crate::pack::script::{Action, Counter, Fill, Form, Head, Layout, Operand, Target, TemplateId, zigzag};
use crate::packer::builder::Sketch;
use crate::schema::codes::{attribute, block, instruction, metadata, types, value_name};
use crate::schema::instructions::{self, Effect};
use crate::schema::{self, Fault, Item, Reference, Role, Space, Spelling, ValueId, Visitor, signed, strings};

/// The record at hand. It is kept between records only for its buffers.
#[derive(Default)]
pub(super) struct Sketcher {
    /// By operand.
    pub spellings: Vec<Option<Spelling>>,
    operands: Vec<Operand>,
    fills: Vec<Fill>,
    text: Vec<u8>,
}

impl Visitor for Sketcher {
    fn locate(&mut self, position: usize, spelling: Spelling) {
        self.spellings[position] = Some(spelling);
    }

    fn visit(&mut self, reference: Reference) -> Result<u32, Fault> {
        Ok(reference.index)
    }
}

/// Which of a record's operands are a part of its template. Types and attributes always are.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Fixed {
    All,
    Numbers,
    Nothing,
}

impl Scribe<'_, '_> {
    /// What a template is to say of the abbreviation that `reader` has read a record with.
    pub(super) fn layout(&self, reader: &Reader, record: &Record) -> Layout {
        match record.abbrev {
            chosen if self.is_fitted && record.blob.is_none() && shortest(record, reader.abbrevs()) == chosen => {
                Layout::Shortest
            }
            Some(index) => Layout::Abbrev(index),
            None => Layout::Unabbreviated,
        }
    }

    pub(super) fn record(&mut self, block_id: u32, record: &mut Record, layout: Layout) {
        let space = self.locate_references(block_id, record).filter(|&space| counter_of(space).is_some());
        let ends_block = block_id == block::FUNCTION && instructions::only_ends_block(record.code);
        let counter =
            space.and_then(counter_of).unwrap_or(if ends_block { Counter::BasicBlocks } else { Counter::None });
        let fixed = what_is_fixed(block_id, record.code, self.scope.is_body);
        let is_symbol = match space {
            Some(Space::Metadata) => fixed == Fixed::All && !self.scope.is_body,
            space => space.is_some() && !self.scope.is_body && block_id != block::CONSTANTS,
        };
        let action = if is_symbol { Action::Symbol } else { Action::Record };

        let head = Head { action, code: record.code, layout: layout.number(), counter };
        let template = self.sketch(head, block_id, record, fixed, None);
        let line = self.builder.line(template, &self.sketcher.fills);
        self.origins.pass(counter);
        if let Some(space) = space {
            self.defined[space].push(if is_symbol { Fill::symbol(template) } else { Fill::line(line) });
        }
        match (block_id, record.code) {
            (block::TYPES, types::STRUCT_NAME) => self.struct_name = record.text(0).collect(),
            (block::TYPES, _) => self.struct_name.clear(),
            (block::METADATA, metadata::STRINGS) => {
                self.reserve(Space::Metadata, strings::read(record).map_or(0, |strings| strings.len()));
            }
            _ => {}
        }
    }

    /// The template of a constant whose references have been located.
    pub(super) fn constant(&mut self, head: Head, of_type: TemplateId, record: &Record) -> TemplateId {
        self.sketch(head, block::CONSTANTS, record, Fixed::All, Some(of_type))
    }

    /// Returns what the record defines. As far as the schema does not know it, it is just numbers.
    pub(super) fn locate_references(&mut self, block_id: u32, record: &mut Record) -> Option<Space> {
        let (context, sketcher) = (&self.module.context, &mut self.sketcher);
        sketcher.spellings.clear();
        sketcher.spellings.resize(record.operands.len(), None);
        if block_id == block::FUNCTION {
            let effect = instructions::walk(record, self.origins.next_value, context, sketcher);
            return (effect == Ok(Effect::Value)).then_some(Space::Value);
        }
        let _ = schema::walk(block_id, record, context, sketcher);
        schema::defined_space(block_id, record.code)
    }

    fn sketch(
        &mut self,
        head: Head,
        block_id: u32,
        record: &Record,
        fixed: Fixed,
        of_type: Option<TemplateId>,
    ) -> TemplateId {
        let text_start = text_start(block_id, record);
        self.sketcher.fills.clear();
        self.sketcher.operands.clear();
        self.sketcher.operands.extend(of_type.map(|of_type| Operand::Symbol(Form::Plain, of_type)));
        let mut is_opcode = false;
        for (position, &number) in record.operands[..text_start.unwrap_or(record.operands.len())].iter().enumerate() {
            let operand = match self.sketcher.spellings[position] {
                None => self.number(number, number_form(block_id, record, position, fixed)),
                Some(Spelling::BasicBlock) => self.number(number, Some(Form::Branch)),
                Some(spelling) => self.reference(number, spelling, fixed == Fixed::All, &mut is_opcode),
            };
            self.sketcher.operands.push(operand);
        }
        self.sketcher.text.clear();
        self.sketcher.text.extend(record.text(text_start.unwrap_or(usize::MAX)));

        let text = record.blob.or(text_start.map(|_| self.sketcher.text.as_slice()));
        let mut sketch = Sketch { text, ..Sketch::new(head, &self.sketcher.operands) };
        if head.action != Action::Symbol {
            return self.builder.template(sketch);
        }
        let next_value = ValueId(self.origins.next_value);
        sketch.identity = match head.counter {
            Counter::Values if self.module.is_global(next_value) => self.module.name(next_value),
            _ => &self.struct_name,
        };
        let first = self.builder.template(sketch);
        sketch.occurrence = *self.occurrences.entry(first).and_modify(|count| *count += 1).or_default();
        if sketch.occurrence == 0 { first } else { self.builder.template(sketch) }
    }

    /// Without a form, or if no fill can hold it, a number is a part of the template.
    fn number(&mut self, number: u64, form: Option<Form>) -> Operand {
        let filled = match form {
            Some(Form::Branch) => zigzag(number.wrapping_sub(self.origins.basic_block.into()) as i64),
            Some(Form::Step) => zigzag(number.wrapping_sub(self.origins.step) as i64),
            _ => number,
        };
        let Some(form) = form.filter(|_| filled < Fill::LIMIT.into()) else { return Operand::Number(number) };
        if form == Form::Step {
            self.origins.step = number;
        }
        self.sketcher.fills.push(Fill::number(filled as u32));
        Operand::Hole(form)
    }

    /// `is_opcode` says whether the operand follows the callee of a DXIL operation, and is set for the next.
    fn reference(&mut self, number: u64, spelling: Spelling, all_are_fixed: bool, is_opcode: &mut bool) -> Operand {
        let back = |distance: u32| self.origins.next_value.wrapping_sub(distance);
        let (form, space, index) = match spelling {
            Spelling::Id(space) => (Form::Plain, space, number as u32),
            Spelling::IdPlusOne(space) => (Form::PlusOne, space, (number as u32).wrapping_sub(1)),
            Spelling::Distance(space, _) => (Form::Distance, space, back(number as u32)),
            _ => (Form::SignedDistance, Space::Value, back(signed::decode(number) as u32)),
        };
        let is_callee = matches!(spelling, Spelling::Distance(_, Role::Call));
        let is_operation =
            || self.module.is_global(ValueId(index)) && self.module.name(ValueId(index)).starts_with(b"dx.op.");
        let is_fixed = std::mem::replace(is_opcode, is_callee && is_operation())
            || is_callee
            || !matches!(space, Space::Value | Space::Metadata);

        let item = Item { space, index };
        match self.defined.get(item).copied() {
            _ if space == Space::Metadata && form == Form::PlusOne && number == 0 => self.number(number, Some(form)),
            _ if counter_of(space).is_none() || self.origins.spell(form, index) != number => Operand::Number(number),
            Some(fill) => match fill.target() {
                Target::Symbol(symbol) if is_fixed || all_are_fixed => Operand::Symbol(form, symbol),
                _ if all_are_fixed => Operand::Number(number),
                _ => {
                    self.sketcher.fills.push(fill);
                    Operand::Hole(form)
                }
            },
            None if all_are_fixed => Operand::Number(number),
            None => {
                self.scope.ahead.push((self.builder.script.fills.len() + self.sketcher.fills.len(), item));
                self.sketcher.fills.push(Fill::number(number as u32 % Fill::LIMIT));
                Operand::Hole(form)
            }
        }
    }
}

/// Where the operands start that are kept as text, if any are.
pub(super) fn text_start(block_id: u32, record: &Record) -> Option<usize> {
    let is_text =
        |&start: &usize| record.operands.get(start..).is_some_and(|text| text.iter().all(|&code| code <= 0xff));
    schema::text_start(block_id, record.code).filter(is_text).filter(|_| record.blob.is_none())
}

fn what_is_fixed(block_id: u32, code: u32, is_in_body: bool) -> Fixed {
    match (block_id, code) {
        (block::FUNCTION, instruction::DECLARE_BLOCKS | instruction::DEBUG_LOC) | (block::TYPES, types::COUNT) => {
            Fixed::Nothing
        }
        (block::FUNCTION | block::MODULE | block::CONSTANTS | block::ATTACHMENTS, _) => Fixed::Numbers,
        (block::ATTRIBUTE_GROUPS, attribute::GROUP) => Fixed::Numbers,
        (block::METADATA, metadata::STRING | metadata::KIND) => Fixed::All,
        (block::METADATA, metadata::VALUE) | (block::VALUE_NAMES, value_name::VALUE) if !is_in_body => Fixed::All,
        (block::METADATA | block::VALUE_NAMES | block::USE_LISTS | block::SUMMARY, _) => Fixed::Nothing,
        _ => Fixed::All,
    }
}

/// The form of the hole for an operand that is no reference, if it gets one.
fn number_form(block_id: u32, record: &Record, position: usize, fixed: Fixed) -> Option<Form> {
    match (block_id, record.code, position) {
        // An instruction's index, and a line in the source.
        (block::ATTACHMENTS, _, 0) | (block::FUNCTION, instruction::DEBUG_LOC, 0) => Some(Form::Step),
        _ => (fixed == Fixed::Nothing).then_some(Form::Plain),
    }
}

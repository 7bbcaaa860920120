//! Adds to a script, keeping each template once.

use std::rc::Rc;

use foldhash::HashMap;

use crate::pack::script::{Action, Book, Counts, Fill, Head, Line, Operand, Script, TemplateId};

/// Longer text is seldom met twice, and the text's own compression finds it if it is.
const LONGEST_SHARED_TEXT: usize = 1 << 16;

#[derive(Default)]
pub(super) struct Builder {
    pub script: Script,
    by_key: HashMap<Rc<[u8]>, TemplateId>,
    /// By template.
    keys: Vec<Option<Rc<[u8]>>>,
    key: Vec<u8>,
}

/// A template that may not exist yet. Its text, if it has any, comes after its other operands.
#[derive(Clone, Copy)]
pub(super) struct Sketch<'s> {
    pub head: Head,
    pub operands: &'s [Operand],
    pub text: Option<&'s [u8]>,
    /// Tells apart symbols that are spelt alike. It is not stored.
    pub identity: &'s [u8],
    pub occurrence: u32,
}

impl<'s> Sketch<'s> {
    pub fn new(head: Head, operands: &'s [Operand]) -> Self {
        Self { head, operands, text: None, identity: &[], occurrence: 0 }
    }
}

/// How far a script had got.
#[derive(Clone, Copy)]
pub(super) struct Mark {
    pub counts: Counts,
    text: usize,
}

impl Builder {
    pub fn template(&mut self, sketch: Sketch) -> TemplateId {
        if sketch.text.is_some_and(|text| text.len() > LONGEST_SHARED_TEXT) {
            self.keys.push(None);
            return self.new_template(sketch);
        }
        self.spell_key(sketch);
        if let Some(&known) = self.by_key.get(self.key.as_slice()) {
            return known;
        }
        let id = self.new_template(sketch);
        let key: Rc<[u8]> = self.key.as_slice().into();
        self.by_key.insert(key.clone(), id);
        self.keys.push(Some(key));
        id
    }

    fn new_template(&mut self, sketch: Sketch) -> TemplateId {
        let Book { operands, text, .. } = &mut self.script.book;
        let first_operand = operands.len();
        operands.extend(sketch.operands);
        if let Some(own) = sketch.text {
            operands.push(Operand::Text { start: text.len() as u32, end: (text.len() + own.len()) as u32 });
            text.extend(own);
        }
        self.script.book.add_template(sketch.head, first_operand)
    }

    fn spell_key(&mut self, Sketch { head, operands, text, identity, occurrence }: Sketch) {
        let key = &mut self.key;
        key.clear();
        key.extend([head.action as u8, head.counter as u8, text.is_some().into()]);
        for number in [head.code, head.layout, occurrence, operands.len() as u32, identity.len() as u32] {
            key.extend(number.to_le_bytes());
        }
        for operand in operands {
            match *operand {
                Operand::Hole(form) => key.push(form as u8),
                Operand::Symbol(form, symbol) => {
                    key.extend((u64::from(symbol) << 8 | 0x40 | form as u64).to_le_bytes())
                }
                Operand::Number(number) => {
                    key.push(0x80);
                    key.extend(number.to_le_bytes());
                }
                Operand::Text { .. } => unreachable!("a sketch has its text apart"),
            }
        }
        key.extend(identity);
        key.extend(text.unwrap_or_default());
    }

    /// Returns the line's number.
    pub fn line(&mut self, template: TemplateId, fills: &[Fill]) -> u32 {
        self.script.lines.push(Line { template, first_fill: self.script.fills.len() as u32 });
        self.script.fills.extend(fills);
        self.script.lines.len() as u32 - 1
    }

    /// Adds a line without operands.
    pub fn bare_line(&mut self, head: Head) -> u32 {
        let template = self.template(Sketch::new(head, &[]));
        self.line(template, &[])
    }

    pub fn text_line(&mut self, head: Head, text: &[u8]) {
        let template = self.template(Sketch { text: Some(text), ..Sketch::new(head, &[]) });
        self.line(template, &[]);
    }

    pub fn bytes(&mut self, bytes: &[u8]) {
        if !bytes.is_empty() {
            self.text_line(Head::new(Action::Bytes, 0), bytes);
        }
    }

    pub fn finish(mut self) -> Script {
        self.script.lines.shrink_to_fit();
        self.script.fills.shrink_to_fit();
        self.script
    }

    pub fn mark(&self) -> Mark {
        Mark { counts: self.script.counts(), text: self.script.book.text.len() }
    }

    pub fn go_back(&mut self, Mark { counts, text }: Mark) {
        let Script { book, lines, fills } = &mut self.script;
        while book.templates.len() > counts.templates {
            if let Some(key) = self.keys.pop().flatten() {
                self.by_key.remove(&key);
            }
            book.templates.pop();
        }
        book.operands.truncate(counts.operands);
        book.text.truncate(text);
        lines.truncate(counts.lines);
        fills.truncate(counts.fills);
    }
}

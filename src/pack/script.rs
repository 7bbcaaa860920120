//! The files of one block, in a form in which like things look alike.
//!
//! A script is a list of lines. Each names a template and fills its holes. Whatever LLVM numbers by position is
//! referred to by what it is, or by the line that defines it, so equal code gives equal lines in any module.

use std::borrow::Borrow;
use std::ops::Range;

pub(crate) type TemplateId = u32;

/// Lines, and the book that their templates are in. Threads can share a book, each with lines of its own.
#[derive(Default)]
pub(crate) struct Script<B = Book> {
    pub book: B,
    pub lines: Vec<Line>,
    /// Those of all the lines, end to end.
    pub fills: Vec<Fill>,
}

pub(crate) type Excerpt<'b> = Script<&'b Book>;

#[derive(Default)]
pub(crate) struct Book {
    pub templates: Vec<Template>,
    /// Those of all the templates, end to end.
    pub operands: Vec<Operand>,
    pub text: Vec<u8>,
}

/// How much of everything a script has, besides text.
#[derive(Clone, Copy)]
pub(crate) struct Counts {
    pub templates: usize,
    pub operands: usize,
    pub lines: usize,
    pub fills: usize,
}

pub(crate) struct Template {
    pub head: Head,
    pub operands: Range<u32>,
    pub holes: u32,
}

/// What a template does with its operands.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Head {
    pub action: Action,
    /// What the action says, such as a record's code.
    pub code: u32,
    /// For a record, a [`Layout`]. Other actions have a second number here.
    pub layout: u32,
    /// What each of its lines takes the next number of.
    pub counter: Counter,
}

/// Which abbreviation a record is written with.
#[derive(Clone, Copy)]
pub(crate) enum Layout {
    Unabbreviated,
    /// See [`shortest`](super::play::shortest). Fitted abbreviations have other indices in each module, but this stays.
    Shortest,
    Abbrev(u32),
}

impl Layout {
    #[inline(always)]
    pub fn of(head: Head) -> Self {
        match head.layout {
            0 => Self::Unabbreviated,
            1 => Self::Shortest,
            number => Self::Abbrev(number - 2),
        }
    }

    pub fn number(self) -> u32 {
        match self {
            Self::Unabbreviated => 0,
            Self::Shortest => 1,
            Self::Abbrev(index) => index + 2,
        }
    }
}

/// Defines an enum that a pack stores by number, and so may only ever grow at its end.
macro_rules! stored_enum {
    ($(#[$doc:meta])* $name:ident { $($(#[$variant_doc:meta])* $variant:ident,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub(crate) enum $name { $($(#[$variant_doc])* $variant,)* }

        impl $name {
            pub const ALL: &[Self] = &[$(Self::$variant),*];
        }
    };
}

stored_enum! {
    /// `docs/pack-format.md` gives each one's code and operands.
    Action {
        File,
        Bytes,
        Container,
        Part,
        Program,
        Hash,
        HashText,
        EndContainer,
        Module,
        EndModule,
        Enter,
        Exit,
        Body,
        EndBody,
        Abbrev,
        Record,
        /// A record that others refer to by its template.
        Symbol,
        /// Takes a number, and writes nothing.
        Reserve,
        /// Writes the constants that its module or body uses.
        Pool,
        /// Uses a constant, and writes nothing.
        Mention,
        /// Gives a run of a pool whose order is not the predicted one.
        Reorder,
        /// These two are never lines. A pool writes them.
        Constant,
        IntegerConstant,
        /// What is written from here on is spelt as a list of numbers.
        Numbers,
        EndNumbers,
        /// Ends a file, and turns it from UTF-8 to UTF-16.
        Utf16,
        /// Writes nothing. Its text is what a zero stands for in the `Keyed` lines after it.
        Key,
        Keyed,
    }
}

stored_enum! {
    Counter {
        None,
        Values,
        BasicBlocks,
        Metadata,
        Types,
        AttributeLists,
        AttributeGroups,
        Comdats,
    }
}

stored_enum! {
    /// How a record spells what an operand stands for.
    Form {
        Plain,
        PlusOne,
        /// Back from the next value.
        Distance,
        SignedDistance,
        /// A signed distance from the current basic block.
        Branch,
        /// A signed distance from the last operand of this form.
        Step,
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Operand {
    Number(u64),
    Symbol(Form, TemplateId),
    Hole(Form),
    /// One number for each byte of this part of the text, or else a record's blob.
    Text {
        start: u32,
        end: u32,
    },
}

#[derive(Clone, Copy)]
pub(crate) struct Line {
    pub template: TemplateId,
    pub first_fill: u32,
}

/// A [`Target`] in one word.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) struct Fill(u32);

#[derive(Clone, Copy)]
pub(crate) enum Target {
    Number(u32),
    Symbol(TemplateId),
    Line(u32),
}

impl Fill {
    /// No target's number is as high as this.
    pub const LIMIT: u32 = 1 << 30;
    pub const ZERO: Self = Self(0);

    #[inline(always)]
    pub fn number(number: u32) -> Self {
        Self(number << 2)
    }

    #[inline(always)]
    pub fn symbol(template: TemplateId) -> Self {
        Self(template << 2 | 1)
    }

    #[inline(always)]
    pub fn line(line: u32) -> Self {
        Self(line << 2 | 2)
    }

    #[inline(always)]
    pub fn target(self) -> Target {
        match self.0 & 3 {
            0 => Target::Number(self.0 >> 2),
            1 => Target::Symbol(self.0 >> 2),
            _ => Target::Line(self.0 >> 2),
        }
    }

    /// Its target's number, whatever that is of.
    #[inline(always)]
    pub fn index(self) -> u32 {
        self.0 >> 2
    }

    #[inline(always)]
    pub fn word(self) -> u32 {
        self.0
    }
}

impl Head {
    pub const fn new(action: Action, code: u32) -> Self {
        Self { action, code, layout: 0, counter: Counter::None }
    }

    #[inline(always)]
    pub fn is_constant(self) -> bool {
        matches!(self.action, Action::Constant | Action::IntegerConstant)
    }
}

impl Book {
    #[inline(always)]
    pub fn template(&self, id: TemplateId) -> &Template {
        &self.templates[id as usize]
    }

    #[inline(always)]
    pub fn operands(&self, id: TemplateId) -> &[Operand] {
        let Range { start, end } = self.template(id).operands;
        &self.operands[start as usize..end as usize]
    }

    pub fn text(&self, start: u32, end: u32) -> &[u8] {
        &self.text[start as usize..end as usize]
    }

    /// Adds a template whose operands are those from `first_operand` on.
    pub fn add_template(&mut self, head: Head, first_operand: usize) -> TemplateId {
        let holes = self.operands[first_operand..].iter().filter(|operand| matches!(operand, Operand::Hole(_))).count();
        let operands = first_operand as u32..self.operands.len() as u32;
        self.templates.push(Template { head, operands, holes: holes as u32 });
        self.templates.len() as u32 - 1
    }
}

impl<B: Borrow<Book>> Script<B> {
    #[inline(always)]
    pub fn head(&self, line: usize) -> Head {
        self.book.borrow().template(self.lines[line].template).head
    }

    #[inline(always)]
    pub fn operands(&self, line: usize) -> &[Operand] {
        self.book.borrow().operands(self.lines[line].template)
    }

    #[inline(always)]
    pub fn fills(&self, line: usize) -> &[Fill] {
        let Line { template, first_fill } = self.lines[line];
        &self.fills[first_fill as usize..][..self.book.borrow().template(template).holes as usize]
    }

    pub fn counts(&self) -> Counts {
        let Book { templates, operands, .. } = self.book.borrow();
        Counts {
            templates: templates.len(),
            operands: operands.len(),
            lines: self.lines.len(),
            fills: self.fills.len(),
        }
    }

    /// A copy of some lines, numbered from zero. `book` is the script's own.
    pub fn excerpt<'b>(&self, book: &'b Book, lines: Range<usize>) -> Excerpt<'b> {
        let first_fill_of =
            |line: usize| self.lines.get(line).map_or(self.fills.len(), |line| line.first_fill as usize);
        let fills = first_fill_of(lines.start)..first_fill_of(lines.end);
        let (first_line, first_fill) = (lines.start as u32, fills.start as u32);
        let renumber = |&fill: &Fill| match fill.target() {
            Target::Line(line) => Fill::line(line.wrapping_sub(first_line)),
            _ => fill,
        };
        Excerpt {
            book,
            lines: self.lines[lines]
                .iter()
                .map(|&line| Line { first_fill: line.first_fill - first_fill, ..line })
                .collect(),
            fills: self.fills[fills].iter().map(renumber).collect(),
        }
    }
}

impl Counts {
    /// About the memory that they take to read, in words of four bytes.
    pub fn words(self) -> usize {
        8 * self.templates + 4 * self.operands + 3 * self.lines + self.fills
    }
}

/// A signed number as an unsigned one that is small if it is near zero.
#[inline(always)]
pub(crate) fn zigzag(number: i64) -> u64 {
    (number << 1 ^ number >> 63) as u64
}

#[inline(always)]
pub(crate) fn unzigzag(number: u64) -> i64 {
    (number >> 1) as i64 ^ -((number & 1) as i64)
}

//! Finds the arrays of numbers in source text, and tells whether there is anything but data in it.

use std::ops::Range;
use std::sync::LazyLock;

use memchr::memmem::{self, Finder};

use super::list::{End, List};
use super::statement::{Declaration, Dimension, Statement};
use super::tokens::{Kind, Token, Tokens, line_of};
use crate::base::error::{Error, Result};
use crate::base::options::Sources;
use crate::base::text;
use crate::wrapper::starts_shader;

/// A shorter list is no shader, nor has it a length that one could be mistaken for.
const SHORTEST: usize = 32;
/// Of a name that is shown. Many shaders can share one.
const LONGEST_NAME: usize = 256;

pub(crate) struct Array {
    pub list: List,
    pub(super) name: Range<usize>,
    pub(super) dimension: Dimension,
    /// From the end of the code before its declaration.
    pub(super) start: usize,
    /// What is between its braces.
    pub(super) inside: Range<usize>,
    /// The disassembly that dxc puts before it.
    pub(super) listing: Option<Range<usize>>,
}

impl Array {
    pub(super) fn label(&self, text: &[u8]) -> String {
        label(&text[self.name.clone()])
    }
}

fn label(name: &[u8]) -> String {
    if name.is_empty() { "array".to_owned() } else { text::printable(&name[..name.len().min(LONGEST_NAME)]) }
}

pub(crate) struct Scan {
    pub arrays: Vec<Array>,
    /// Whether it declares only variables, as what a tool writes does.
    pub is_generated: bool,
    /// The first sign of a shader that cannot be read.
    pub damage: Result<()>,
}

impl Scan {
    /// Stops early if the text is not among `sources`.
    pub fn new(text: &[u8], sources: Sources) -> Self {
        let mut scanner = Scanner {
            text,
            tokens: Tokens::new(text),
            found: Self { arrays: Vec::new(), is_generated: true, damage: Ok(()) },
            statement: Statement::default(),
            start: 0,
            depth: 0,
            outer_name: 0..0,
            listing: None,
        };
        let mut next = scanner.next_code();
        while let Some(token) = next.filter(|_| scanner.found.is_generated || sources == Sources::All) {
            next = scanner.take(token);
        }
        scanner.check_statement();
        scanner.found
    }
}

struct Scanner<'t> {
    text: &'t [u8],
    tokens: Tokens<'t>,
    found: Scan,
    statement: Statement<'t>,
    /// Where the last statement ended.
    start: usize,
    /// How many braces of values are open.
    depth: usize,
    /// That of the last declaration, for the lists within its values.
    outer_name: Range<usize>,
    listing: Option<Range<usize>>,
}

impl<'t> Scanner<'t> {
    fn next_code(&mut self) -> Option<Token<'t>> {
        loop {
            let token = self.tokens.next()?;
            if token.is_code() {
                return Some(token);
            }
            if is_listing(token) {
                self.note_listing(token);
            }
        }
    }

    fn note_listing(&mut self, listing: Token) {
        let last_line = listing.text.trim_ascii_end().rsplit(|byte| b"\r\n".contains(byte)).next().unwrap_or_default();
        if listing.kind == Kind::Comment || memmem::find(last_line, b"endif").is_some() {
            self.listing = Some(listing.range());
        } else if listing.end() == self.text.len() {
            self.damaged(|| "damaged header: it is cut short, in the listing that dxc -Fh writes".to_owned());
        }
    }

    /// Returns the next token to take.
    fn take(&mut self, token: Token<'t>) -> Option<Token<'t>> {
        match token.text {
            b"{" => return self.open(token),
            b"}" => self.depth = self.depth.saturating_sub(1),
            b";" => {
                self.found.is_generated &= self.depth == 0;
                self.check_statement();
            }
            _ => {
                self.found.is_generated &= self.statement.push(token) || self.depth > 0;
                return self.next_code();
            }
        }
        self.statement.clear();
        self.start = token.end();
        self.next_code()
    }

    fn check_statement(&mut self) {
        self.found.is_generated = self.found.is_generated && (self.depth > 0 || self.statement.may_declare_data());
    }

    fn open(&mut self, mut brace: Token<'t>) -> Option<Token<'t>> {
        self.check_statement();
        let (declaration, mut next) = (self.statement.declaration(), self.next_code());
        if let Some(second) = next.filter(|next| next.is("{") && declaration.as_ref().is_some_and(|it| it.is_std_array))
        {
            (brace, next, self.depth) = (second, self.next_code(), self.depth + 1);
        }
        let first_number = next.filter(|next| next.kind == Kind::Number);
        let declares = first_number.is_some() && !self.statement.is_empty();
        if self.depth > 0 || self.statement.awaits_values() || declares {
            self.depth += 1;
        } else {
            self.found.is_generated &= self.statement.opens_namespace() || next.is_none();
        }
        self.statement.clear();

        let start = std::mem::replace(&mut self.start, brace.end());
        let nameless =
            || Declaration { name: self.outer_name.clone(), dimension: Dimension::Unknown, is_std_array: false };
        let Declaration { name, dimension, .. } = declaration.unwrap_or_else(nameless);
        self.outer_name = name.clone();
        let Some(first_number) = first_number else { return next };

        let (list, end) = List::read(first_number, &mut self.tokens);
        let holds_shader = starts_shader(&list.bytes);
        let (next, end) = match end {
            End::Brace(closing) => (Some(closing), Ok(closing.start)),
            End::Stray(stray) => (Some(stray), Err(Some(stray.start))),
            End::File => (None, Err(None)),
        };
        if let (true, Err(stray)) = (holds_shader, end) {
            let (text, name) = (self.text, name.clone());
            self.damaged(|| match stray {
                Some(stray) => {
                    format!("{}: line {} has what is no number of this array", label(&text[name]), line_of(text, stray))
                }
                None => format!("{}: the array is cut short", label(&text[name])),
            });
        }
        if holds_shader || list.count >= SHORTEST {
            let inside = brace.end()..end.unwrap_or(list.numbers.end);
            self.found.arrays.push(Array { list, name, dimension, start, inside, listing: self.listing.take() });
        }
        next.filter(Token::is_code).or_else(|| self.next_code())
    }

    fn damaged(&mut self, message: impl FnOnce() -> String) {
        if self.found.damage.is_ok() {
            self.found.damage = Err(Error::malformed(message()));
        }
    }
}

/// People disable other things before an array too, such as its HLSL.
fn is_listing(token: Token) -> bool {
    static TRIPLE: LazyLock<Finder> = LazyLock::new(|| Finder::new("\ntarget triple = \"dxil"));
    let has_triple = || TRIPLE.find(token.text).is_some();
    let first_line = || token.text.split(|byte| b"\r\n".contains(byte)).filter(|line| !line.is_empty()).nth(1);
    match token.kind {
        Kind::Disabled => first_line().is_some_and(|line| line.starts_with(b";")) || has_triple(),
        Kind::Comment => token.text.starts_with(b"/*") && has_triple(),
        _ => false,
    }
}

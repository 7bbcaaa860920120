//! Finds the arrays of numbers in source text, and tells whether there is anything but data in it.

use std::ops::Range;
use std::sync::LazyLock;

use memchr::memmem::{self, Finder};

use super::list::{End, List};
use super::sample::is_line_end;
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
    /// What is between its braces.
    pub(super) inside: Range<usize>,
    /// The disassembly that dxc puts before it.
    pub(super) listings: Vec<Range<usize>>,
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
    /// As the start of a file may, but no whole header does.
    pub(super) ends_in_statement: bool,
    /// The first sign of a shader that cannot be read.
    pub damage: Result<()>,
}

impl Scan {
    /// Stops early if the text is not among `sources`.
    pub fn new(text: &[u8], sources: Sources) -> Self {
        let mut scanner = Scanner {
            text,
            tokens: Tokens::new(text),
            found: Self { arrays: Vec::new(), is_generated: true, ends_in_statement: false, damage: Ok(()) },
            statement: Statement::default(),
            depth: 0,
            outer_name: 0..0,
            listings: Vec::new(),
        };
        let mut next = scanner.next_code();
        while let Some(token) = next.filter(|_| scanner.found.is_generated || sources == Sources::All) {
            next = scanner.take(token);
        }
        scanner.check_statement();
        scanner.found.ends_in_statement = !scanner.statement.is_empty() && scanner.depth == 0;
        if let Some(last) = scanner.found.arrays.iter_mut().rfind(|array| array.list.is_shader()) {
            last.listings.append(&mut scanner.listings);
        }
        scanner.found
    }
}

struct Scanner<'t> {
    text: &'t [u8],
    tokens: Tokens<'t>,
    found: Scan,
    statement: Statement<'t>,
    /// How many braces of values are open.
    depth: usize,
    /// That of the last declaration, for the lists within its values.
    outer_name: Range<usize>,
    /// Those that no shader has come after yet.
    listings: Vec<Range<usize>>,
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
        let last_line = listing.text.trim_ascii_end().rsplit(is_line_end).next().unwrap_or_default();
        if listing.kind == Kind::Comment || memmem::find(last_line, b"endif").is_some() {
            self.listings.push(listing.range());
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
                self.found.is_generated &= self.depth == 0 && !self.statement.is_call();
                self.check_statement();
            }
            _ => {
                self.found.is_generated &= self.statement.push(token) || self.depth > 0;
                return self.next_code();
            }
        }
        self.statement.clear();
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
        let declares = first_number.is_some() && self.statement.is_braced_initializer();
        if self.depth > 0 || self.statement.awaits_values() || declares {
            self.depth += 1;
        } else {
            self.found.is_generated &= self.statement.opens_namespace() || next.is_none();
        }
        self.statement.clear();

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
            let listings = if list.is_shader() { std::mem::take(&mut self.listings) } else { Vec::new() };
            self.found.arrays.push(Array { list, name, dimension, inside, listings });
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
    let first_line = || token.text.split(is_line_end).filter(|line| !line.is_empty()).nth(1);
    match token.kind {
        Kind::Disabled => first_line().is_some_and(|line| line.starts_with(b";")) || has_triple(),
        Kind::Comment => token.text.starts_with(b"/*") && has_triple(),
        _ => false,
    }
}

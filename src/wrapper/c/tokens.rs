//! Splits C or C++ into tokens, as far as finding arrays takes. The text may be in any encoding that keeps ASCII.

use std::ops::Range;
use std::sync::LazyLock;

use logos::{Lexer, Logos};
use memchr::memmem::Finder;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Token<'t> {
    pub kind: Kind,
    pub text: &'t [u8],
    pub start: usize,
}

#[derive(Logos, Clone, Copy, PartialEq, Eq)]
#[logos(utf8 = false, skip r"[ \t\x0B\x0C]+", skip r"\\\r?\n", skip br"\xEF\xBB\xBF")]
pub(crate) enum Kind {
    #[regex(r"[A-Za-z_$][A-Za-z0-9_$]*")]
    Word,
    #[regex(r"[0-9]([0-9A-Za-z_.]|'[0-9A-Za-z])*")]
    Number,
    #[regex(br#""([^"\\\r\n]|\\(\r\n|[\x00-\xFF]))*"?"#)]
    #[regex(br"'([^'\\\r\n]|\\(\r\n|[\x00-\xFF]))*'?")]
    #[regex(br#"(u8|[uUL])?R"[^ ()\\\r\n"]{0,16}\("#, raw_string)]
    Quoted,
    #[token("//", line_comment)]
    #[token("/*", block_comment)]
    Comment,
    /// A whole line for the preprocessor.
    #[token("#")]
    Directive,
    /// From `#if 0` through the line that ends it.
    Disabled,
    /// Only a directive's end matters, so [`Tokens`] leaves these out.
    #[regex(r"\r\n?|\n")]
    LineEnd,
    #[token("==")]
    #[regex(br"[\x00-\xFF]", priority = 0)]
    Mark,
}

fn raw_string(lexer: &mut Lexer<Kind>) {
    let opening = lexer.slice().split(|&byte| byte == b'"').next_back().unwrap_or_default();
    take_through(lexer, &Finder::new(&[b")", &opening[..opening.len() - 1], b"\""].concat()));
}

fn line_comment(lexer: &mut Lexer<Kind>) {
    let rest = lexer.remainder();
    let is_joined = |end: usize| rest[..end].ends_with(b"\\") || rest[..=end].ends_with(b"\\\r\n");
    lexer.bump(memchr::memchr2_iter(b'\n', b'\r', rest).find(|&end| !is_joined(end)).unwrap_or(rest.len()));
}

fn block_comment(lexer: &mut Lexer<Kind>) {
    static END: LazyLock<Finder> = LazyLock::new(|| Finder::new("*/"));
    take_through(lexer, &END);
}

fn take_through(lexer: &mut Lexer<Kind>, end: &Finder) {
    let rest = lexer.remainder();
    lexer.bump(end.find(rest).map_or(rest.len(), |start| start + end.needle().len()));
}

impl Token<'_> {
    pub fn end(&self) -> usize {
        self.start + self.text.len()
    }

    pub fn range(&self) -> Range<usize> {
        self.start..self.end()
    }

    #[inline]
    pub fn is(&self, text: &str) -> bool {
        self.text == text.as_bytes()
    }

    pub fn is_any(&self, texts: &[&str]) -> bool {
        texts.iter().any(|text| self.is(text))
    }

    /// Whether a compiler's parser sees it.
    pub fn is_code(&self) -> bool {
        !matches!(self.kind, Kind::Comment | Kind::Directive | Kind::Disabled)
    }
}

#[derive(Clone)]
pub(crate) struct Tokens<'t>(Lexer<'t, Kind>);

impl<'t> Tokens<'t> {
    pub fn new(text: &'t [u8]) -> Self {
        Self(Kind::lexer(text))
    }

    pub fn within(text: &'t [u8], range: Range<usize>) -> Self {
        let mut tokens = Self::new(&text[..range.end]);
        tokens.skip_to(range.start);
        tokens
    }

    pub fn text(&self) -> &'t [u8] {
        self.0.source()
    }

    /// `position` is between two tokens, and not behind.
    pub fn skip_to(&mut self, position: usize) {
        self.0.bump(position - self.0.span().end);
    }

    /// Takes the rest of a directive, after its `#`.
    fn directive(&mut self) -> Kind {
        let mut unseen: Option<&[&str]> = Some(&["if", "0"]);
        while let Some(kind) = self.0.next().filter(|&kind| kind != Ok(Kind::LineEnd)) {
            if kind != Ok(Kind::Comment) {
                let next = unseen.and_then(<[_]>::split_first);
                unseen = next.filter(|(word, _)| word.as_bytes() == self.0.slice()).map(|(_, rest)| rest);
            }
        }
        if unseen != Some(&[]) {
            return Kind::Directive;
        }
        self.0.bump(disabled_length(self.0.remainder()));
        Kind::Disabled
    }
}

impl<'t> Iterator for Tokens<'t> {
    type Item = Token<'t>;

    #[inline]
    fn next(&mut self) -> Option<Token<'t>> {
        let kind = self.0.find(|&kind| kind != Ok(Kind::LineEnd))?.unwrap_or(Kind::Mark);
        let start = self.0.span().start;
        let kind = if kind == Kind::Directive { self.directive() } else { kind };
        Some(Token { kind, text: &self.0.source()[start..self.0.span().end], start })
    }
}

/// What is disabled need not be C, so this goes by lines.
fn disabled_length(text: &[u8]) -> usize {
    let (mut depth, mut start) = (0, 0);
    for end in memchr::memchr2_iter(b'\n', b'\r', text) {
        let line = &text[std::mem::replace(&mut start, end + 1)..end];
        match line.trim_ascii_start().strip_prefix(b"#").map(<[u8]>::trim_ascii_start) {
            Some(directive) if directive.starts_with(b"if") => depth += 1,
            Some(directive) if directive.starts_with(b"endif") && depth > 0 => depth -= 1,
            Some(directive) if depth == 0 && (directive.starts_with(b"endif") || directive.starts_with(b"el")) => {
                return start + usize::from(text[end..].starts_with(b"\r\n"));
            }
            _ => {}
        }
    }
    text.len()
}

/// For messages.
pub(super) fn line_of(text: &[u8], position: usize) -> usize {
    1 + memchr::memchr_iter(b'\n', &text[..position]).count()
}

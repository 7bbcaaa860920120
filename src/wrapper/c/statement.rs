//! What the tokens before a brace or a semicolon say.

use std::ops::Range;

use super::tokens::{Kind, Token};

/// No declaration of data takes more.
const LONGEST: usize = 64;
const NOT_FUNCTIONS: [&str; 6] =
    ["__attribute__", "__declspec", "alignas", "_Alignas", "static_assert", "_Static_assert"];
const CONTAINERS: [&str; 4] = ["array", "to_array", "vector", "initializer_list"];

/// The latest tokens since the last brace or semicolon.
#[derive(Default)]
pub(super) struct Statement<'t>(Vec<Token<'t>>);

#[derive(Clone)]
pub(super) struct Declaration {
    pub name: Range<usize>,
    pub dimension: Dimension,
    /// `std::array` can have a second pair of braces.
    pub is_std_array: bool,
}

/// What says how many elements an array has.
#[derive(Clone)]
pub(super) enum Dimension {
    /// Only its list.
    Implied,
    Literal(Range<usize>),
    Constant(Range<usize>),
    /// An expression, or a type that is defined somewhere else.
    Unknown,
}

impl<'t> Statement<'t> {
    /// Returns false if that makes it too long, and so drops its start.
    pub fn push(&mut self, token: Token<'t>) -> bool {
        let has_room = self.0.len() < LONGEST;
        if !has_room {
            self.0.drain(..LONGEST / 2);
        }
        self.0.push(token);
        has_room
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn opens_namespace(&self) -> bool {
        matches!(self.0[..], [first, ..] | [_, first, _] if first.is("namespace"))
            || matches!(self.0[..], [first, language] if first.is("extern") && language.kind == Kind::Quoted)
    }

    /// Whether a brace after it must start values.
    pub fn awaits_values(&self) -> bool {
        self.0.last().is_some_and(|last| last.is_any(&["=", "enum"]))
    }

    /// Whether a list of numbers after it, without a `=` just before, gives a variable of C++ its values.
    pub fn is_braced_initializer(&self) -> bool {
        let is_assignment = self.0.iter().any(|token| token.is("="));
        !self.is_empty() && (!is_assignment || self.0.iter().any(|token| token.is_any(&CONTAINERS)))
    }

    /// Such as `CHECK(x)`, if it ends here.
    pub fn is_call(&self) -> bool {
        self.0.last().is_some_and(|last| last.is(")"))
            && !self.0.iter().any(|token| token.is("=") || token.is_any(&NOT_FUNCTIONS))
    }

    /// Whether it can be the start of a variable's declaration, and not that of a function, a type or a sentence.
    pub fn may_declare_data(&self) -> bool {
        const MOST_WORDS: usize = 10;
        let mut words = 0;
        let is_macro = |word: &Token| word.kind == Kind::Word && !word.text.iter().any(u8::is_ascii_lowercase);
        let (mut depth, mut previous): (usize, Option<&Token>) = (0, None);
        self.0.iter().take_while(|token| !token.is("=")).all(|token| {
            let before = previous.replace(token);
            let fits = match token.kind {
                _ if depth > 0 => true,
                Kind::Word => {
                    words += 1;
                    words <= MOST_WORDS && !token.is_any(&["typedef", "using", "template", "return"])
                }
                Kind::Mark if token.is("(") => before.is_some_and(|word| word.is_any(&NOT_FUNCTIONS) || is_macro(word)),
                Kind::Mark => token.is_any(&["*", "&", "[", "<", ">", ":", ","]),
                _ => before.is_some(),
            };
            depth += usize::from(token.is_any(&["(", "["]));
            depth = depth.saturating_sub(token.is_any(&[")", "]"]).into());
            fits
        })
    }

    /// What a brace after it would be the values of.
    pub fn declaration(&self) -> Option<Declaration> {
        let mut sides = self.0.splitn(2, |token| token.is("="));
        let (tokens, value) = (sides.next()?, sides.next().unwrap_or_default());
        if !value.is_empty() {
            // `auto name = std::array<T, N>{`, or else a part of some other value.
            let name = tokens.iter().rfind(|token| token.kind == Kind::Word)?;
            return Some(Declaration::of_container(name, value));
        }
        let is_subscript = |pair: &[Token]| pair[0].kind == Kind::Word && pair[1].is("[");
        let is_attribute = |name: usize| tokens.get(name + 2).is_some_and(|next| next.is("["));
        if let Some(name) =
            (0..tokens.len().saturating_sub(1)).rfind(|&at| is_subscript(&tokens[at..]) && !is_attribute(at))
        {
            let mut parts = tokens[name + 2..].splitn(2, |token| token.is("]"));
            let (inside, after) = (parts.next()?, parts.next()?);
            let has_more_dimensions = matches!(after, [open, next, ..] if open.is("[") && !next.is("["));
            let dimension = if has_more_dimensions { Dimension::Unknown } else { Dimension::of(inside) };
            return Some(Declaration { name: tokens[name].range(), dimension, is_std_array: false });
        }

        let (name, kind) = tokens.split_last().filter(|(name, _)| name.kind == Kind::Word)?;
        Some(Declaration::of_container(name, kind))
    }
}

impl Declaration {
    fn of_container(name: &Token, kind: &[Token]) -> Self {
        let is_std_array = kind.iter().any(|token| token.is("array"));
        let dimension = match kind.iter().rposition(|token| token.is(">")) {
            Some(end) if is_std_array => {
                Dimension::of(kind[..end].rsplit(|token| token.is(",")).next().unwrap_or_default())
            }
            _ if kind.iter().any(|token| token.is_any(&CONTAINERS)) => Dimension::Implied,
            _ => Dimension::Unknown,
        };
        Self { name: name.range(), dimension, is_std_array }
    }
}

impl Dimension {
    fn of(tokens: &[Token]) -> Self {
        match tokens {
            [] => Self::Implied,
            [only] if only.kind == Kind::Number => Self::Literal(only.range()),
            [only] if only.kind == Kind::Word => Self::Constant(only.range()),
            _ => Self::Unknown,
        }
    }
}

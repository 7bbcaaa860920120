//! Reads the numbers between two braces.

use std::ops::Range;

use super::literal;
use super::tokens::{Kind, Token, Tokens};
use crate::wrapper::starts_shader;

pub(crate) struct List {
    /// From the start of the first number to the end of the last.
    pub numbers: Range<usize>,
    pub count: usize,
    /// The bytes of each number. A magic number fills the first, so that tells, whatever the type is called.
    pub width: usize,
    /// The numbers, little-endian.
    pub bytes: Vec<u8>,
}

/// What a list ends at.
pub(super) enum End<'t> {
    Brace(Token<'t>),
    /// What is no number of the list's width, or no comma.
    Stray(Token<'t>),
    File,
}

impl List {
    pub(super) fn read<'t>(first: Token<'t>, tokens: &mut Tokens<'t>) -> (Self, End<'t>) {
        let bits = literal::value(first.text).map_or(0, |value| u64::BITS - value.leading_zeros());
        let width = bits.div_ceil(8).next_power_of_two() as usize;
        let mut list = Self { numbers: first.start..first.start, count: 0, width, bytes: Vec::new() };
        let (mut next, mut awaits_number) = (Some(first), true);
        while let Some(token) = next {
            match (token.kind, token.text) {
                (Kind::Number, _) if awaits_number && list.push(token) => {
                    list.push_plain_bytes(tokens.text());
                    tokens.skip_to(list.numbers.end);
                    awaits_number = false;
                }
                (Kind::Mark, b",") if !awaits_number => awaits_number = true,
                (Kind::Mark, b"}") => return (list, End::Brace(token)),
                (Kind::Comment, _) => {}
                _ => return (list, End::Stray(token)),
            }
            next = tokens.next();
        }
        (list, End::File)
    }

    /// For any back end that has a magic number.
    pub(super) fn is_shader(&self) -> bool {
        const SPIR_V: [u8; 4] = 0x0723_0203_u32.to_le_bytes();
        starts_shader(&self.bytes) || self.bytes.starts_with(&SPIR_V)
    }

    /// Goes on for as long as there is nothing that takes a lexer.
    fn push_plain_bytes(&mut self, text: &[u8]) {
        let (mut rest, before) = (&text[self.numbers.end..], self.bytes.len());
        while self.width == 1
            && let Some(next) = rest.strip_prefix(b",").map(<[u8]>::trim_ascii_start)
            && let Some((byte, length)) = literal::plain_byte(next)
        {
            self.bytes.push(byte);
            rest = &next[length..];
        }
        self.count += self.bytes.len() - before;
        self.numbers.end = text.len() - rest.len();
    }

    /// Returns whether it fits.
    fn push(&mut self, number: Token) -> bool {
        let fits = |value: &u64| value.unbounded_shr(8 * self.width as u32) == 0;
        let Some(value) = literal::value(number.text).filter(fits) else { return false };
        self.bytes.extend(&value.to_le_bytes()[..self.width]);
        self.count += 1;
        self.numbers.end = number.end();
        true
    }
}

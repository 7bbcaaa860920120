//! Updates each length that the text states for an array, or refuses if one might be left behind.

use std::collections::BTreeMap;
use std::ops::Range;

use foldhash::{HashMap, HashSet};

use super::comments;
use super::edit::Edits;
use super::literal::{self, Literal};
use super::resize::Resize;
use super::scan::Array;
use super::statement::Dimension;
use super::tokens::{Kind, Token, Tokens, line_of};
use crate::base::error::{Error, Result};

/// `NAME_len` and its like are the length of `NAME`, and also that of `NAME_data` and its like.
const LENGTH_ENDINGS: [&str; 5] = ["len", "length", "size", "sizeinbytes", "count"];
const ARRAY_ENDINGS: [&str; 6] = ["data", "bytes", "bytecode", "code", "blob", "bin"];
/// How many tokens of a constant's value are looked at.
const LONGEST_VALUE: usize = 16;

/// `resizes` has an entry for each array. `data` are the lists in which no number is a length, in order.
pub(super) fn update(
    text: &[u8],
    arrays: &[Array],
    resizes: &[Option<Resize>],
    data: &[Range<usize>],
    edits: &mut Edits,
) -> Result<()> {
    let mut lengths = Lengths::new(text, arrays, resizes, edits);
    lengths.update_dimensions()?;
    lengths.search(data);
    lengths.update_constants()?;
    lengths.check_strays()
}

struct Lengths<'l> {
    text: &'l [u8],
    arrays: &'l [Array],
    resizes: &'l [Option<Resize>],
    edits: &'l mut Edits,
    /// The arrays that a length's name can refer to, by that name folded and without its ending.
    by_stem: HashMap<Vec<u8>, Owners>,
    /// The arrays that have each constant for their dimension.
    by_dimension: HashMap<&'l [u8], Owners>,
    /// The array that has had each length.
    by_old_length: HashMap<u64, usize>,
    constants: BTreeMap<&'l [u8], Constant<'l>>,
    /// The numbers that are an old length, and whose that is.
    suspects: Vec<(usize, usize)>,
    /// Where a number is known to be some array's length.
    accounted: HashSet<usize>,
}

#[derive(Default)]
struct Owners {
    arrays: Vec<usize>,
    first_resized: Option<usize>,
}

struct Constant<'t> {
    first_mention: usize,
    /// The tokens of its value in each definition.
    values: Vec<Vec<Token<'t>>>,
}

impl<'l> Lengths<'l> {
    fn new(text: &'l [u8], arrays: &'l [Array], resizes: &'l [Option<Resize>], edits: &'l mut Edits) -> Self {
        let (mut by_stem, mut by_dimension, mut by_old_length) =
            <(HashMap<_, Owners>, HashMap<_, Owners>, HashMap<_, _>)>::default();
        for (index, (array, resize)) in arrays.iter().zip(resizes).enumerate() {
            let add = |owners: &mut Owners| {
                owners.arrays.push(index);
                owners.first_resized = owners.first_resized.or(resize.map(|_| index));
            };
            if let Dimension::Constant(name) = &array.dimension {
                add(by_dimension.entry(&text[name.clone()]).or_default());
            }
            let name = folded(array.label(text).as_bytes());
            if let Some(stem) = stem(&name, &ARRAY_ENDINGS) {
                add(by_stem.entry(stem.to_vec()).or_default());
            }
            add(by_stem.entry(name).or_default());
            by_old_length.extend(resize.iter().flat_map(|resize| resize.suspects()).map(|old| (old, index)));
        }
        let (constants, suspects, accounted) = Default::default();
        Self { text, arrays, resizes, edits, by_stem, by_dimension, by_old_length, constants, suspects, accounted }
    }

    fn update_dimensions(&mut self) -> Result<()> {
        for (index, array) in self.arrays.iter().enumerate() {
            match &array.dimension {
                Dimension::Literal(number) => self.update_number(index, number.clone())?,
                Dimension::Unknown if self.resizes[index].is_some() => {
                    return Err(self.refusal(index, array.inside.start));
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// Notes the constants that are lengths, and the numbers that may be.
    fn search(&mut self, data: &[Range<usize>]) {
        let (mut tokens, mut data) = (Tokens::new(self.text), data.iter().peekable());
        while let Some(token) = tokens.next() {
            if let Some(list) = data.next_if(|list| list.start == token.start) {
                tokens.skip_to(list.end);
            } else if token.kind == Kind::Comment {
                comments::update_size(self.text, token, self.arrays, self.resizes, self.edits);
            } else if token.kind == Kind::Directive {
                self.search_directive(token);
            } else {
                let mut rest = tokens.clone().filter(Token::is_code);
                self.look_at(token, || rest.next().is_some_and(|next| next.is_any(&["=", "{"])).then_some(rest));
            }
        }
    }

    fn search_directive(&mut self, directive: Token<'l>) {
        let all = Tokens::within(self.text, directive.start + 1..directive.end());
        for comment in all.clone().filter(|token| token.kind == Kind::Comment) {
            comments::update_size(self.text, comment, self.arrays, self.resizes, self.edits);
        }
        let mut tokens = all.filter(Token::is_code);
        let Some(keyword) = tokens.next().filter(|word| word.is_any(&["define", "if", "elif"])) else { return };
        let mut is_name = keyword.is("define");
        while let Some(token) = tokens.next() {
            self.look_at(token, || is_name.then(|| tokens.clone()));
            is_name = false;
        }
    }

    /// `definition` gives what follows the token, if it is being given a value.
    fn look_at<I: Iterator<Item = Token<'l>>>(&mut self, token: Token<'l>, definition: impl FnOnce() -> Option<I>) {
        if token.kind == Kind::Number {
            let owner = literal::value(token.text).and_then(|value| self.by_old_length.get(&value));
            self.suspects.extend(owner.map(|&owner| (token.start, owner)));
        } else if token.kind == Kind::Word && self.owners(token.text).is_some() {
            let value =
                |rest: I| rest.take_while(|token| !token.is_any(&[";", ",", "}"])).take(LONGEST_VALUE).collect();
            let constant = Constant { first_mention: token.start, values: Vec::new() };
            self.constants.entry(token.text).or_insert(constant).values.extend(definition().map(value));
        }
    }

    fn owners(&self, constant: &[u8]) -> Option<&Owners> {
        self.by_dimension.get(constant).or_else(|| self.owners_by_name(constant))
    }

    fn owners_by_name(&self, constant: &[u8]) -> Option<&Owners> {
        self.by_stem.get(stem(&folded(constant), &LENGTH_ENDINGS)?)
    }

    fn update_constants(&mut self) -> Result<()> {
        for (name, Constant { first_mention, values }) in std::mem::take(&mut self.constants) {
            let Some(Owners { arrays, first_resized }) = self.owners(name) else { continue };
            // It can be named after one array, and be the dimension of another.
            if let Some(named) = self
                .owners_by_name(name)
                .filter(|named| !std::ptr::eq(&named.arrays, arrays) && named.arrays != *arrays)
                && let Some(resized) = named.first_resized.or(*first_resized)
            {
                return Err(self.refusal(resized, first_mention));
            }
            // Arrays of one name, in the arms of an `#if` or in namespaces, have a constant each.
            let owners = match (arrays.len(), values.len(), first_resized) {
                (1, 1.., _) => vec![arrays[0]; values.len()],
                (count, definitions, _) if count == definitions => arrays.clone(),
                (_, _, &Some(resized)) => return Err(self.refusal(resized, first_mention)),
                (_, _, None) => continue,
            };
            owners
                .into_iter()
                .zip(&values)
                .try_for_each(|(owner, value)| self.update_value(owner, value, first_mention))?;
        }
        Ok(())
    }

    fn update_value(&mut self, owner: usize, value: &[Token], mention: usize) -> Result<()> {
        let name = &self.text[self.arrays[owner].name.clone()];
        // Casts change nothing.
        let mut terms =
            value.iter().filter(|token| token.kind != Kind::Word && !token.is_any(&["(", ")", "{", "<", ">", ":"]));
        match (terms.next(), terms.next()) {
            _ if value.iter().any(|token| token.text == name) => Ok(()),
            (Some(only), None) if only.kind == Kind::Number => self.update_number(owner, only.range()),
            _ if self.resizes[owner].is_none() => Ok(()),
            _ => Err(self.refusal(owner, value.first().map_or(mention, |first| first.start))),
        }
    }

    fn update_number(&mut self, owner: usize, number: Range<usize>) -> Result<()> {
        let is_taken = !self.accounted.insert(number.start);
        let Some(resize) = self.resizes[owner] else { return Ok(()) };
        let text = &self.text[number.clone()];
        let mut readings = resize.readings();
        let reading = readings.find(|&(old, _)| literal::value(text) == Some(old)).filter(|_| !is_taken);
        let (_, new) = reading.ok_or_else(|| self.refusal(owner, number.start))?;
        self.edits.replace(number, Literal::of(text).with_value(new));
        Ok(())
    }

    fn check_strays(&self) -> Result<()> {
        let stray = self.suspects.iter().find(|(position, _)| !self.accounted.contains(position));
        stray.map_or(Ok(()), |&(position, owner)| Err(self.refusal(owner, position)))
    }

    fn refusal(&self, array: usize, position: usize) -> Error {
        let (name, line) = (self.arrays[array].label(self.text), line_of(self.text, position));
        Error::unsupported(format!(
            "line {line} may state the length of {name}, in a way that cannot be updated; use sizeof"
        ))
    }
}

/// The same for `g_main_len`, `G_MAIN_LEN` and `gMainLen`.
fn folded(name: &[u8]) -> Vec<u8> {
    name.iter().filter(|&&byte| byte != b'_').map(u8::to_ascii_lowercase).collect()
}

fn stem<'n>(name: &'n [u8], endings: &[&str]) -> Option<&'n [u8]> {
    endings.iter().find_map(|ending| name.strip_suffix(ending.as_bytes())).filter(|stem| !stem.is_empty())
}

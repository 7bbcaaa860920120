//! Finds the abbreviation that writes a record in the fewest bits.

use super::cluster::{bit_length, vbr_bits};
use super::sample::CODES;
use crate::bitstream::char6;
use crate::bitstream::{Abbrev, Field, Record, Tail};

/// An index of a block's abbreviations.
pub(super) struct Chooser {
    by_code: Vec<OfCode>,
}

#[derive(Default)]
struct OfCode {
    /// The abbreviations without a tail, by how many operands they have.
    by_length: Vec<Shape>,
    with_tail: Vec<u32>,
}

/// A bit for each abbreviation of a [`Shape`], so that a record is tested against all of them at once.
pub(super) type Mask = u128;

/// The abbreviations of one code and length.
#[derive(Default)]
struct Shape {
    /// The least that each takes for a record, and its index. Cheapest first.
    candidates: Vec<(u32, u32)>,
    columns: Vec<Masks>,
}

/// From no bits to 32, and one more for all that are too long for a fixed field.
const BIT_LENGTHS: usize = 34;
/// An array has to state its length, so with fewer operands than this it does not beat fields that fit.
const FEWEST_FOR_ARRAY: usize = 8;

/// Which candidates take which values at one position.
struct Masks {
    by_bit_length: [Mask; BIT_LENGTHS],
    by_small_literal: [Mask; 32],
    large_literals: Vec<(u64, Mask)>,
}

impl Chooser {
    pub fn new(abbrevs: &[Abbrev]) -> Self {
        let mut by_code: Vec<OfCode> = Vec::new();
        for (abbrev, index) in abbrevs.iter().zip(0..) {
            let Field::Literal(code) = abbrev.code else { continue };
            let Some(code) = usize::try_from(code).ok().filter(|&code| code < CODES) else { continue };
            by_code.resize_with(by_code.len().max(code + 1), OfCode::default);
            let (of_code, length) = (&mut by_code[code], abbrev.fields.len());
            if abbrev.tail == Tail::None {
                of_code.by_length.resize_with(of_code.by_length.len().max(length + 1), Shape::default);
                of_code.by_length[length]
                    .candidates
                    .push((abbrev.fields.iter().map(|&field| least_bits(field)).sum(), index));
            } else {
                of_code.with_tail.push(index);
            }
        }
        by_code.iter_mut().flat_map(|of_code| &mut of_code.by_length).for_each(|shape| shape.index(abbrevs));
        Self { by_code }
    }

    /// `None` if the record is best left unabbreviated.
    #[inline(always)]
    pub fn choose(&self, record: &Record, abbrevs: &[Abbrev]) -> Option<u32> {
        let (of_code, operands) = (self.by_code.get(record.code as usize)?, record.operands.as_slice());
        let (mut best, mut least) = (None, u32::MAX);
        if let Some(shape) =
            of_code.by_length.get(operands.len()).filter(|shape| !shape.candidates.is_empty() && record.blob.is_none())
        {
            let mut fitting = shape.fitting(operands);
            while fitting != 0 {
                let (at_least, index) = shape.candidates[fitting.trailing_zeros() as usize];
                if at_least >= least {
                    break;
                }
                fitting &= fitting - 1;
                if let Some(bits) = fields_bits(&abbrevs[index as usize].fields, operands).filter(|&bits| bits < least)
                {
                    (best, least) = (Some(index), bits);
                }
            }
        }
        if best.is_some() && operands.len() < FEWEST_FOR_ARRAY || of_code.with_tail.is_empty() {
            return best;
        }
        of_code.choose_with_tail(record, abbrevs, least).or(best)
    }
}

impl OfCode {
    /// The best abbreviation with a tail, if any takes fewer than `least` bits and fewer than none at all.
    fn choose_with_tail(&self, record: &Record, abbrevs: &[Abbrev], least: u32) -> Option<u32> {
        let operands = record.operands.as_slice();
        let vbr6 = |value: u64| u64::from(vbr_bits(bit_length(value), 6));
        let bits_with = |abbrev: &Abbrev| {
            let (head, rest) = operands.split_at_checked(abbrev.fields.len())?;
            let head_bits = u64::from(fields_bits(&abbrev.fields, head)?);
            match (abbrev.tail, record.blob) {
                (Tail::Blob, Some(_)) if rest.is_empty() => Some(0),
                (Tail::Array(element), None) => Some(head_bits + vbr6(rest.len() as u64) + array_bits(element, rest)?),
                _ => None,
            }
        };
        let (bits, index) =
            self.with_tail.iter().filter_map(|&index| Some((bits_with(&abbrevs[index as usize])?, index))).min()?;
        let unabbreviated =
            || [record.code.into(), operands.len() as u64].iter().chain(operands).map(|&value| vbr6(value)).sum();
        (bits < if least == u32::MAX { unabbreviated() } else { least.into() }).then_some(index)
    }
}

impl Shape {
    fn index(&mut self, abbrevs: &[Abbrev]) {
        self.candidates.sort_unstable();
        // The most general ones are last, and are worth more than any one of the others.
        self.candidates.drain(..self.candidates.len().saturating_sub(Mask::BITS as usize));
        for (&(_, index), bit) in self.candidates.iter().zip(0..) {
            let fields = &abbrevs[index as usize].fields;
            self.columns.resize_with(fields.len(), || Masks {
                by_bit_length: [0; BIT_LENGTHS],
                by_small_literal: [0; 32],
                large_literals: Vec::new(),
            });
            for (masks, &field) in self.columns.iter_mut().zip(fields) {
                let longest = match field {
                    Field::Literal(value) => {
                        *masks.of_literal(value) |= 1 << bit;
                        continue;
                    }
                    Field::Fixed(width) => width.into(),
                    Field::Char6 => 7,
                    Field::Vbr(_) => masks.by_bit_length.len() - 1,
                };
                masks.by_bit_length[..=longest].iter_mut().for_each(|mask| *mask |= 1 << bit);
            }
        }
    }

    /// The candidates that may take these operands. Only Char6 needs a closer look.
    #[inline(always)]
    fn fitting(&self, operands: &[u64]) -> Mask {
        let all = Mask::MAX >> (Mask::BITS as usize - self.candidates.len());
        self.columns.iter().zip(operands).fold(all, |fitting, (masks, &value)| fitting & masks.taking(value))
    }
}

impl Masks {
    /// The last small literal stands for all larger ones, and stays empty.
    const LARGE: u64 = 31;

    fn of_literal(&mut self, value: u64) -> &mut Mask {
        if value < Self::LARGE {
            return &mut self.by_small_literal[value as usize];
        }
        let index = self.large_literals.iter().position(|&(literal, _)| literal == value).unwrap_or_else(|| {
            self.large_literals.push((value, 0));
            self.large_literals.len() - 1
        });
        &mut self.large_literals[index].1
    }

    #[inline(always)]
    fn taking(&self, value: u64) -> Mask {
        let by_length = self.by_bit_length[(bit_length(value) as usize).min(self.by_bit_length.len() - 1)];
        let by_value =
            self.large_literals.iter().fold(0, |found, &(literal, mask)| if literal == value { mask } else { found });
        by_length | by_value | self.by_small_literal[value.min(Self::LARGE) as usize]
    }
}

fn least_bits(field: Field) -> u32 {
    match field {
        Field::Literal(_) => 0,
        Field::Fixed(width) | Field::Vbr(width) => width.into(),
        Field::Char6 => 6,
    }
}

/// `None` if the value does not fit.
#[inline(always)]
fn bits(field: Field, value: u64) -> Option<u32> {
    match field {
        Field::Literal(literal) => (value == literal).then_some(0),
        Field::Fixed(width) => (value >> width == 0).then_some(width.into()),
        Field::Vbr(width) => Some(vbr_bits(bit_length(value), width)),
        Field::Char6 => char6(value).map(|_| 6),
    }
}

fn array_bits(element: Field, values: &[u64]) -> Option<u64> {
    let each = |width: u8| u64::from(width) * values.len() as u64;
    match element {
        Field::Fixed(width) => (values.iter().fold(0, |any, value| any | value) >> width == 0).then(|| each(width)),
        Field::Char6 => values.iter().all(|&value| char6(value).is_some()).then(|| each(6)),
        _ => values.iter().map(|&value| bits(element, value).map(u64::from)).sum(),
    }
}

#[inline(always)]
fn fields_bits(fields: &[Field], operands: &[u64]) -> Option<u32> {
    fields.iter().zip(operands).try_fold(0, |sum, (&field, &value)| Some(sum + bits(field, value)?))
}

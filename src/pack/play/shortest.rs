//! The rule behind [`Layout::Shortest`](crate::pack::script::Layout). It is a part of the format, and so is not the
//! encoder's own, which is free to change.

use crate::bitstream::{Abbrev, Field, Record, Tail, char6};

/// Only this many of a block's abbreviations are tried, so that a record takes bounded time.
const MOST_TRIED: usize = 256;

/// The index of the first abbreviation that takes the fewest bits, if any fits. One with a blob never does.
pub(crate) fn shortest<'a>(record: &Record, abbrevs: impl Iterator<Item = &'a Abbrev>) -> Option<u32> {
    let for_code =
        abbrevs.take(MOST_TRIED).zip(0..).filter(|(abbrev, _)| abbrev.code == Field::Literal(record.code.into()));
    for_code
        .filter_map(|(abbrev, index)| Some((bits_under(abbrev, &record.operands)?, index)))
        .min()
        .map(|(_, index)| index)
}

fn bits_under(abbrev: &Abbrev, operands: &[u64]) -> Option<u64> {
    let (scalars, rest) = operands.split_at_checked(abbrev.fields.len())?;
    let element = match abbrev.tail {
        Tail::None if rest.is_empty() => None,
        Tail::Array(element) => Some(element),
        _ => return None,
    };
    let mut total =
        abbrev.fields.iter().zip(scalars).map(|(&field, &value)| bits(field, value)).sum::<Option<u64>>()?;
    if let Some(element) = element {
        total += bits(Field::Vbr(6), rest.len() as u64)?
            + rest.iter().map(|&value| bits(element, value)).sum::<Option<u64>>()?;
    }
    Some(total)
}

#[inline(always)]
fn bits(field: Field, value: u64) -> Option<u64> {
    let length = u64::BITS - value.leading_zeros();
    match field {
        Field::Literal(literal) => (value == literal).then_some(0),
        Field::Fixed(width) | Field::Vbr(width @ (0 | 1)) => (length <= width.into()).then_some(width.into()),
        Field::Vbr(width) => Some(u64::from(length.max(1).div_ceil(u32::from(width) - 1)) * u64::from(width)),
        Field::Char6 => char6(value).map(|_| 6),
    }
}

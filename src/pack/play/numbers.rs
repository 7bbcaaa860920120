//! How a script keeps the layout of a list of numbers.

use crate::base::error::Result;
use crate::pack::bytes::{Fields, put_number};
use crate::pack::damaged;
use crate::wrapper::c::layout::{Digits, Layout, MOST_DIGITS, Padding, Rows};
use crate::wrapper::utf16::Order;

/// By the code of a `Utf16` line.
pub(crate) const ORDERS: [Order; 2] = [Order::LittleEndian, Order::BigEndian];

// Each is stored as its place in its list.
const WIDTHS: [usize; 4] = [1, 2, 4, 8];
const DIGITS: [Digits; 3] = [Digits::Decimal, Digits::LowerHex, Digits::UpperHex];
const PADDINGS: [Padding; 3] = [Padding::None, Padding::BeforeNumber, Padding::AfterSeparator];
const ROWS: [Rows; 3] = [Rows::AtCount, Rows::PastLength, Rows::WithinLength];

pub(crate) fn store(layout: &Layout) -> Vec<u8> {
    fn place<T: PartialEq>(list: &[T], item: T) -> usize {
        list.iter().position(|listed| *listed == item).expect("each list has all of its kind")
    }
    let Layout { width, digits, least_digits, padding, cell, rows, row_limit, .. } = *layout;
    let mut stored = Vec::new();
    let choices = [place(&WIDTHS, width), place(&DIGITS, digits), place(&PADDINGS, padding), place(&ROWS, rows)];
    for number in choices.into_iter().chain([least_digits, cell, row_limit]) {
        put_number(&mut stored, number as u64);
    }
    for text in [&layout.prefix, &layout.suffix, &layout.separator, &layout.caption, &layout.line_break] {
        stored.extend(text.iter().chain(b"\0"));
    }
    stored
}

pub(super) fn load(stored: &[u8]) -> Result<Layout> {
    const LONGEST: usize = 1 << 10;
    fn choice<T: Copy>(list: &[T], fields: &mut Fields) -> Result<T> {
        Ok(list[fields.number(list.len() - 1)?])
    }
    if stored.len() > LONGEST {
        return Err(damaged("a layout is too long"));
    }
    let fields = &mut Fields(stored);
    Ok(Layout {
        width: choice(&WIDTHS, fields)?,
        digits: choice(&DIGITS, fields)?,
        padding: choice(&PADDINGS, fields)?,
        rows: choice(&ROWS, fields)?,
        least_digits: fields.number(MOST_DIGITS)?.max(1),
        cell: fields.number(MOST_DIGITS)?,
        row_limit: fields.number(u32::MAX as usize)?,
        prefix: fields.until_zero()?.to_vec(),
        suffix: fields.until_zero()?.to_vec(),
        separator: fields.until_zero()?.to_vec(),
        caption: fields.until_zero()?.to_vec(),
        line_break: fields.until_zero()?.to_vec(),
    })
}

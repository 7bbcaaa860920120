//! Finds what generated source repeats: lists of numbers that a layout spells exactly, and hashes within names.

use std::borrow::Cow;
use std::ops::{Range, RangeInclusive};

use crate::base::limits::START_SIZE;
use crate::base::options::Sources;
use crate::wrapper;
use crate::wrapper::c::layout::Layout;
use crate::wrapper::c::{Array, Sample, Scan};
use crate::wrapper::utf16::{self, Order};

pub(super) struct Source<'f> {
    /// As UTF-8, if the file is UTF-16.
    pub text: Cow<'f, [u8]>,
    pub order: Option<Order>,
    pub lists: Vec<SpeltList>,
}

pub(super) struct SpeltList {
    pub place: Range<usize>,
    pub layout: Layout,
    pub bytes: Vec<u8>,
}

impl<'f> Source<'f> {
    /// `None` unless the file starts as text.
    pub fn open(file: &'f [u8]) -> Option<Self> {
        let (text, order) = decode(file)?;
        let spelt = |Array { list, .. }: Array| {
            let (layout, mut again) = (Sample::new(&text, &list).layout(), Vec::with_capacity(list.numbers.len()));
            layout.write(&list.bytes, &mut again, list.numbers.len());
            // A reader holds the bytes in the place of their text.
            let is_exact = again == text[list.numbers.clone()] && list.bytes.len() <= again.len();
            is_exact.then_some(SpeltList { place: list.numbers, layout, bytes: list.bytes })
        };
        let lists: Vec<SpeltList> = Scan::new(&text, Sources::All).arrays.into_iter().filter_map(spelt).collect();
        Some(Self { text, order, lists })
    }
}

/// A stretch of text in which one hash comes up again and again. Without it, the stretch is often like another.
pub(super) struct KeyedText<'t> {
    pub end: usize,
    pub key: &'t [u8],
    pub with_zeros: Vec<u8>,
}

/// They start at the start of `text`, and each at the end of the last.
pub(super) fn keyed(text: &[u8]) -> Vec<KeyedText<'_>> {
    const HASH_DIGITS: RangeInclusive<usize> = 32..=64;
    let (mut hashes, mut start) = (Vec::new(), 0);
    for run in text[..memchr::memchr(0, text).unwrap_or(text.len())].split(|byte| !byte.is_ascii_hexdigit()) {
        hashes.extend(HASH_DIGITS.contains(&run.len()).then_some((start, run)));
        start += run.len() + 1;
    }
    let mut done = 0;
    let stretch = |repeats: &[(usize, &'_ [u8])]| {
        let (mut with_zeros, (first, key)) = (Vec::new(), repeats[0]);
        for &(start, _) in repeats {
            with_zeros.extend(text[done..start].iter().chain(b"\0"));
            done = start + key.len();
        }
        KeyedText { end: done, key: &text[first..][..key.len()], with_zeros }
    };
    hashes.chunk_by(|first, second| first.1 == second.1).filter(|repeats| repeats.len() > 2).map(stretch).collect()
}

/// A file's size, where an array counts as the bytes that it stands for.
pub(super) fn weight(file: &[u8]) -> usize {
    let Some((text, _)) = decode(file) else { return file.len() };
    let arrays = Scan::new(&text, Sources::All).arrays.into_iter();
    text.len() - arrays.map(|Array { list, .. }| list.numbers.len().saturating_sub(list.bytes.len())).sum::<usize>()
}

fn decode(file: &[u8]) -> Option<(Cow<'_, [u8]>, Option<Order>)> {
    match utf16::decode(file).filter(|(_, text)| text.len() <= file.len()) {
        Some((order, text)) => Some((text.into_bytes().into(), Some(order))),
        None => (!wrapper::starts_bare(file) && !file[..file.len().min(START_SIZE)].contains(&0))
            .then_some((file.into(), None)),
    }
}

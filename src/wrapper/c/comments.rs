//! What describes an array's old bytes goes, or is written again for the new.

use std::ops::Range;

use super::edit::Edits;
use super::layout::{self, Layout};
use super::resize::Resize;
use super::sample::is_line_end;
use super::scan::Array;
use super::tokens::{Kind, Token, Tokens};

fn comments(text: &[u8], range: Range<usize>) -> impl Iterator<Item = Token<'_>> {
    Tokens::within(text, range).filter(|token| token.kind == Kind::Comment)
}

/// For an array that has comments between its numbers, which are not written again: those before and after go too.
pub(super) fn remove_around_numbers(text: &[u8], Array { inside, list, .. }: &Array, edits: &mut Edits) {
    let spaces = |text: &mut dyn Iterator<Item = &u8>| text.take_while(|byte| matches!(byte, b' ' | b'\t')).count();
    for comment in comments(text, inside.start..list.numbers.start) {
        edits.remove(comment.start..comment.end() + spaces(&mut text[comment.end()..].iter()));
    }
    for comment in comments(text, list.numbers.end..inside.end) {
        edits.remove(comment.start - spaces(&mut text[..comment.start].iter().rev())..comment.end());
    }
}

/// Gives the last row its caption, in line with the others.
pub(super) fn renew_last_caption(text: &[u8], array: &Array, layout: &Layout, bytes: &[u8], edits: &mut Edits) {
    let after = array.list.numbers.end..array.inside.end;
    let Some(old) = comments(text, after.clone()).last() else { return };
    let has_comma = Tokens::within(text, after.clone()).any(|token| token.is(","));
    let row = bytes.chunks(layout.row_limit).next_back().unwrap_or_default();

    let mut new = vec![b' '; 1 + (layout.row_limit - row.len()) * (layout.cell + layout.separator.len())];
    new[0] = if has_comma { b',' } else { b' ' };
    new.extend(&layout.caption[1..]);
    new.extend(layout::as_text(row));
    // Only a line comment is sure to have a line end after it, and only then can the new one swallow nothing.
    if old.text.starts_with(b"//") && text[old.end()..after.end].trim_ascii().is_empty() {
        edits.replace(after.start..old.end(), new);
    } else {
        remove_around_numbers(text, array, edits);
    }
}

/// Updates the size in such as `// 4208 bytes` or `// size: 4208`, if it is that of the array before or after.
pub(super) fn update_size(
    text: &[u8],
    comment: Token,
    arrays: &[Array],
    resizes: &[Option<Resize>],
    edits: &mut Edits,
) {
    let next = arrays.partition_point(|array| array.inside.start < comment.start);
    let starts_line = text[..comment.start].iter().rfind(|byte| !b" \t".contains(byte)).is_none_or(is_line_end);
    let neighbours = if starts_line { [next, next.wrapping_sub(1)] } else { [next.wrapping_sub(1), next] };

    let (mut words, mut start) = (Vec::new(), comment.start);
    for word in comment.text.split(|byte| !byte.is_ascii_alphanumeric()) {
        words.extend((!word.is_empty()).then_some((start, word)));
        start += word.len() + 1;
    }
    let is_any = |place: usize, all: &[&str]| {
        words.get(place).is_some_and(|(_, word)| all.iter().any(|one| word.eq_ignore_ascii_case(one.as_bytes())))
    };
    for (place, &(start, word)) in words.iter().enumerate() {
        if is_any(place + 1, &["bytes"]) || is_any(place.wrapping_sub(1), &["size", "length", "len"]) {
            let has_that_size = |&&index: &&usize| {
                let size =
                    |array: &Array| resizes[index].map_or(array.list.count * array.list.width, |resize| resize.old);
                arrays.get(index).is_some_and(|array| size(array).to_string().as_bytes() == word)
            };
            if let Some(resize) = neighbours.iter().find(has_that_size).and_then(|&index| resizes[index]) {
                edits.replace(start..start + word.len(), resize.new.to_string().into_bytes());
            }
        }
    }
}

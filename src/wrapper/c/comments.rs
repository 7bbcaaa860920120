//! What describes an array's old bytes goes, or is written again for the new.

use std::ops::Range;

use memchr::memmem;

use super::edit::Edits;
use super::layout::{self, Layout};
use super::lengths::Resize;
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

/// Updates the size in such as `// 4208 bytes`, before the array or on its last line.
pub(super) fn update_size(text: &[u8], array: &Array, Resize { old, new }: Resize, edits: &mut Edits) {
    let is_on_line_of =
        |position: usize, comment: &Token| position > 0 && !text[position..comment.start].iter().any(is_line_end);
    let before = comments(text, array.start..array.inside.start).skip_while(|first| is_on_line_of(array.start, first));
    let after = Tokens::within(text, array.inside.end..text.len()).take(4).find(|token| !token.is_any(&["}", ";"]));
    let after = after.filter(|token| token.kind == Kind::Comment && is_on_line_of(array.inside.end, token));

    let old = old.to_string();
    for comment in before.chain(after) {
        for start in memmem::find_iter(comment.text, &old).map(|offset| comment.start + offset) {
            let is_whole = |neighbour: usize| {
                !text.get(neighbour).is_some_and(|&byte| byte.is_ascii_alphanumeric() || byte == b'_')
            };
            if is_whole(start - 1) && is_whole(start + old.len()) {
                edits.replace(start..start + old.len(), new.to_string().into_bytes());
            }
        }
    }
}

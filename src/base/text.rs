//! Turns names from an input into text that is safe to print.

use std::fmt::Write;

/// A name as every report and message gives it: without LLVM's leading 0x01 marker, and with `\XX` for each byte
/// that is not printable text.
pub fn printable(name: &[u8]) -> String {
    if let Ok(plain) = str::from_utf8(unmarked(name))
        && plain.bytes().fold(true, |is_plain, byte| is_plain & matches!(byte, b' '..=b'~'))
    {
        return plain.to_owned();
    }
    let mut text = String::with_capacity(name.len());
    for chunk in unmarked(name).utf8_chunks() {
        for character in chunk.valid().chars() {
            if character.is_control() || reorders_text(character) {
                escape(character.encode_utf8(&mut [0; 4]).as_bytes(), &mut text);
            } else {
                text.push(character);
            }
        }
        escape(chunk.invalid(), &mut text);
    }
    text
}

/// `name` without the byte that tells LLVM not to mangle it further.
pub(crate) fn unmarked(name: &[u8]) -> &[u8] {
    name.strip_prefix(b"\x01").unwrap_or(name)
}

/// Unicode's line separators and direction overrides.
fn reorders_text(character: char) -> bool {
    matches!(character, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

fn escape(bytes: &[u8], text: &mut String) {
    for byte in bytes {
        write!(text, "\\{byte:02X}").expect("a string accepts every write");
    }
}

#[cfg(test)]
mod tests {
    use super::printable;

    #[test]
    fn only_plain_text_passes() {
        assert_eq!(printable(b"\x01?wood@@YAXXZ"), "?wood@@YAXXZ");
        assert_eq!(printable("größe".as_bytes()), "größe");
        assert_eq!(printable(b"\x1b[2J\n\xff"), r"\1B[2J\0A\FF");
        assert_eq!(printable("a\u{9b}\u{202e}".as_bytes()), r"a\C2\9B\E2\80\AE");
    }
}

//! The identifier inside a mangled name.

use super::text;

/// A symbol's name in the source, without namespaces or signature.
pub(crate) fn short_name(symbol: &[u8]) -> &[u8] {
    let whole = text::unmarked(symbol);
    match whole {
        [b'?', name @ ..] => name.split(|&byte| byte == b'@').next(),
        [b'_', b'Z', name @ ..] => itanium_identifier(name),
        _ => None,
    }
    .unwrap_or(whole)
}

/// The last identifier before any template arguments or parameters. A demangler takes a hundred times as long.
fn itanium_identifier(encoded: &[u8]) -> Option<&[u8]> {
    let is_nested = encoded.starts_with(b"N");
    let mut rest = &encoded[is_nested.into()..];
    let mut last = None;
    loop {
        // Qualifiers, and the mark of internal linkage.
        rest = &rest[rest.iter().take_while(|byte| b"KVLRO".contains(byte)).count()..];
        let (digits, after) = rest.split_at(rest.iter().take_while(|byte| byte.is_ascii_digit()).count());
        let Some(length) = std::str::from_utf8(digits).ok()?.parse().ok() else {
            return last.filter(|_| matches!(rest.first(), Some(b'E' | b'I' | b'B')));
        };
        let identifier;
        (identifier, rest) = after.split_at_checked(length)?;
        if !is_nested {
            return Some(identifier);
        }
        let is_rust_hash = length == 17 && identifier.starts_with(b"h") && rest.starts_with(b"E");
        if !is_rust_hash {
            last = Some(identifier);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::short_name;

    #[test]
    fn short_names() {
        let cases = [
            ("\u{1}?blend@gloss@@YAMM@Z", "blend"),
            ("_Z8rippleAtf", "rippleAt"),
            ("_ZL6output", "output"),
            ("_ZNK5gloss5blendEf", "blend"),
            ("_Z5twiceIfET_S0_", "twice"),
            ("_ZN5input4next17h334d6fd58ba882b1E", "next"),
            ("_ZN4ListC2Ev", "_ZN4ListC2Ev"),
            ("_Z99short", "_Z99short"),
            ("main", "main"),
        ];
        for (symbol, short) in cases {
            assert_eq!(short_name(symbol.as_bytes()), short.as_bytes(), "{symbol}");
        }
    }
}

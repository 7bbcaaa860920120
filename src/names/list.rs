//! Splits a list into names.

/// The names between the `,` and `;` of `list`. Those inside brackets belong to a name, as in `mix(float, float)`.
pub(super) fn split(list: &str) -> Vec<&str> {
    let bytes = list.as_bytes();
    let mut separators: Vec<usize> = Vec::new();
    // Where each bracket that is still open is. One that never closes hides nothing.
    let mut open: Vec<usize> = Vec::new();
    let mut at = 0;
    while at < bytes.len() {
        let opener = match bytes[at] {
            b')' => Some(b'('),
            b']' => Some(b'['),
            b'}' => Some(b'{'),
            b'>' if !bytes[..at].ends_with(b"-") => Some(b'<'),
            _ => None,
        };
        if let Some(start) = open.pop_if(|start| Some(bytes[*start]) == opener) {
            separators.truncate(separators.partition_point(|&separator| separator < start));
        }
        match bytes[at] {
            b',' | b';' => separators.push(at),
            b'(' | b'[' | b'{' | b'<' => open.push(at),
            _ => {}
        }
        at += operator_length(bytes, at).unwrap_or(1);
    }

    let mut names = Vec::with_capacity(separators.len() + 1);
    let mut start = 0;
    for end in separators.into_iter().chain([list.len()]) {
        names.push(&list[start..end]);
        start = end + 1;
    }
    names
}

/// The length of the `operator<<` or the like that starts at `at`, whose signs are neither brackets nor separators.
fn operator_length(list: &[u8], at: usize) -> Option<usize> {
    const KEYWORD: &[u8] = b"operator";
    let is_inside_word = list[..at].last().is_some_and(|&byte| byte.is_ascii_alphanumeric() || byte == b'_');
    let signs = list[at..].strip_prefix(KEYWORD).filter(|_| !is_inside_word)?;
    let count =
        if signs.starts_with(b",(") { 1 } else { signs.iter().take_while(|sign| b"<=>".contains(sign)).count() };
    Some(KEYWORD.len() + count)
}

#[cfg(test)]
mod tests {
    use super::split;

    #[test]
    fn brackets_hide_separators() {
        let names = [
            "camera",
            "mix(float, float)",
            "Pair<int, Pair<int, int> >::swap",
            "operator<(A, B)",
            "a::operator>>(A, B)",
            "operator,(A, B)",
            "operator",
            "my_operator<int, int>",
            "<[u8; 4] as Fn<fn(u8) -> u8, u8>>::call::{closure#0}",
            "tile[,;]",
            "closed)",
            "open(",
            "größe",
        ];
        assert_eq!(split(&names.join(",")), names);
        assert_eq!(split(&names.join(";")), names);
        assert_eq!(split(""), [""]);
    }
}

//! The ways to write one symbol's name.

use super::demangle;
use crate::base::mangling::short_name;
use crate::base::text;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Form {
    /// The whole name, or the short one inside it.
    Stored,
    /// With escapes, or with namespaces.
    Printed,
    /// With a signature or a leading `::`. No glob matches these, or `f(char*)` would pick `f(char const*)`.
    Precise,
}

/// Whether a name has what only escaping or demangling brings. For all others, that work is spared.
pub(super) fn is_printed(name: &str) -> bool {
    name.contains(['\\', ':', '(', '<', '{', ' '])
}

/// Shows `see` each spelling of `symbol`, or only the stored ones.
pub(super) fn each(symbol: &[u8], includes_printed: bool, mut see: impl FnMut(&[u8], Form)) {
    let (whole, short) = (text::unmarked(symbol), short_name(symbol));
    if !whole.is_empty() {
        see(whole, Form::Stored);
    }
    if short != whole && !short.is_empty() {
        see(short, Form::Stored);
    }
    if !includes_printed {
        return;
    }
    let escaped = text::printable(symbol);
    let qualified = demangle::qualified(&escaped);
    let printed = [
        (demangle::readable(&escaped), Form::Precise),
        (format!("::{qualified}"), Form::Precise),
        (qualified, Form::Printed),
        (text::printable(short), Form::Printed),
        (escaped, Form::Printed),
    ];
    for (spelling, form) in printed {
        if is_printed(&spelling) {
            see(spelling.as_bytes(), form);
        }
    }
}

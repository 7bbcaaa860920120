//! Symbol names as their source spelt them.

use std::fmt::{self, Write};

use cpp_demangle::DemangleOptions;

use crate::base::text;

/// Longer than this, the mangled name is as readable. It also stops a name that expands without bound.
const LONGEST: usize = 1024;

/// A [`Symbol`](crate::Symbol)'s name as its source spelt it, if dxc, clang or rustc mangled it.
///
/// [`Options::exports`](crate::Options::exports) and [`why`](crate::why) take the result as a name.
///
/// ```
/// assert_eq!(dxtrim::readable("?map@tone@@YAMM@Z"), "tone::map");
/// assert_eq!(dxtrim::readable("_ZN4tone3mapEf"), "tone::map(float)");
/// ```
pub fn readable(name: &str) -> String {
    if name.is_empty() { "(unnamed)".to_owned() } else { demangle(name, DemangleOptions::new()) }
}

/// The same without a signature.
pub(super) fn qualified(name: &str) -> String {
    demangle(name, DemangleOptions::new().no_params())
}

fn demangle(name: &str, options: DemangleOptions) -> String {
    let demangled = match name.strip_prefix('?') {
        _ if name.len() > LONGEST => None,
        Some(encoded) => from_dxc(encoded),
        None => from_rustc(name).or_else(|| from_clang(name, options)),
    };
    demangled.map_or_else(|| name.to_owned(), |text| text::printable(text.as_bytes()))
}

/// The qualified name alone. dxc's signatures have types that no demangler of Microsoft's scheme knows.
fn from_dxc(mut encoded: &str) -> Option<String> {
    if let Some(template) = encoded.strip_prefix("?$") {
        return Some(format!("{}<...>", template.split_once('@')?.0));
    }
    // From the inside out. A digit repeats one of the identifiers that were spelt out.
    let (mut path, mut spelt) = (Vec::new(), Vec::new());
    loop {
        let identifier;
        (identifier, encoded) = match encoded.bytes().next()? {
            b'@' => break,
            b'?' => return None,
            digit @ b'0'..=b'9' => (*spelt.get(usize::from(digit - b'0'))?, &encoded[1..]),
            _ => encoded.split_once('@').inspect(|&(identifier, _)| spelt.push(identifier))?,
        };
        path.push(identifier);
    }
    path.reverse();
    Some(path.join("::")).filter(|name| !name.is_empty())
}

fn from_rustc(name: &str) -> Option<String> {
    // clang's `_ZN...E` variables parse as Rust too, and to the same text.
    let mut text = Bounded::default();
    write!(text, "{:#}", rustc_demangle::try_demangle(name).ok()?).ok().map(|()| text.0)
}

fn from_clang(name: &str, options: DemangleOptions) -> Option<String> {
    let symbol = cpp_demangle::Symbol::new(name.starts_with("_Z").then_some(name)?).ok()?;
    let mut text = Bounded::default();
    symbol.structured_demangle(&mut text, &options.no_return_type()).ok().map(|()| text.0)
}

#[derive(Default)]
struct Bounded(String);

impl Write for Bounded {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.0.push_str(text);
        if self.0.len() > LONGEST { Err(fmt::Error) } else { Ok(()) }
    }
}

#[cfg(test)]
mod tests {
    use super::readable;

    #[test]
    fn each_compiler_s_names() {
        assert_eq!(readable("?blend@gloss@paint@@YAMM@Z"), "paint::gloss::blend");
        assert_eq!(readable("?gain@@YA$f16@$f16@@Z"), "gain");
        assert_eq!(readable("?tone@0@YAMUHue@@@Z"), "tone::tone");
        assert_eq!(readable("??$twice@M@@YAMM@Z"), "twice<...>");
        assert_eq!(readable("_Z5twiceIfET_S0_"), "twice<float>(float)");
        assert_eq!(readable("_ZN5input4next17h334d6fd58ba882b1E"), "input::next");
        assert_eq!(readable("f"), "f");
        assert_eq!(readable("?broken"), "?broken");
    }
}

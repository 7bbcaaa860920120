//! Symbol names as their source spelt them.

use std::fmt::{self, Write};

/// Longer than this, the mangled name is as readable. It also stops a name that expands without bound.
const LONGEST: usize = 1024;

/// `name`, which is already printable, demangled if it can be.
pub fn readable(name: &str) -> String {
    let demangled = match name {
        "" => Some("(unnamed)".to_owned()),
        _ if name.len() > LONGEST => None,
        _ if name.starts_with('?') => from_dxc(&name[1..]),
        _ => from_rustc(name).or_else(|| from_clang(name)),
    };
    demangled.map_or_else(|| name.to_owned(), |text| dxtrim::printable(text.as_bytes()))
}

/// The qualified name alone. dxc's signatures have types that no demangler of Microsoft's scheme knows.
fn from_dxc(name: &str) -> Option<String> {
    let (qualified, _) = name.split_once("@@")?;
    if let Some(template) = qualified.strip_prefix("?$") {
        return Some(format!("{}<...>", template.split('@').next()?));
    }
    (!qualified.contains('?')).then(|| qualified.rsplit('@').collect::<Vec<_>>().join("::"))
}

fn from_rustc(name: &str) -> Option<String> {
    // clang's `_ZN...E` variables parse as Rust too, and to the same text.
    let mut text = Bounded::default();
    write!(text, "{:#}", rustc_demangle::try_demangle(name).ok()?).ok().map(|()| text.0)
}

fn from_clang(name: &str) -> Option<String> {
    let symbol = cpp_demangle::Symbol::new(name).ok().filter(|_| name.starts_with("_Z"))?;
    let mut text = Bounded::default();
    symbol.structured_demangle(&mut text, &cpp_demangle::DemangleOptions::new().no_return_type()).ok().map(|()| text.0)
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
        assert_eq!(readable("??$twice@M@@YAMM@Z"), "twice<...>");
        assert_eq!(readable("_Z5twiceIfET_S0_"), "twice<float>(float)");
        assert_eq!(readable("_ZN5input4next17h334d6fd58ba882b1E"), "input::next");
        assert_eq!(readable("f"), "f");
        assert_eq!(readable("?broken"), "?broken");
    }
}

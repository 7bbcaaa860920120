//! How things are printed: streams, colours, numbers and paths.
//!
//! Results go to standard output, and everything said about them to standard error.

use std::fmt::Display;
use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::Path;

use anstyle::{AnsiColor, Style};
use anyhow::ensure;
use indicatif::{ProgressBar, ProgressStyle};

pub const STRONG: Style = Style::new().bold();
pub const FAINT: Style = Style::new().dimmed();
pub const ACCENT: Style = AnsiColor::Cyan.on_default();
pub const GOOD: Style = AnsiColor::Green.on_default();
pub const CAUTION: Style = AnsiColor::Yellow.on_default().bold();
const BAD: Style = AnsiColor::Red.on_default().bold();

/// Says one line. If even that fails, there is nobody left to tell.
pub fn say(line: impl Display) {
    let _ = anstream::stderr().write_all(format!("{line}\n").as_bytes());
}

pub fn error(message: impl Display) {
    say(format_args!("{BAD}error:{BAD:#} {message}"));
}

pub fn warning(message: impl Display) {
    say(format_args!("{CAUTION}warning:{CAUTION:#} {message}"));
}

pub fn note(message: impl Display) {
    say(format_args!("{ACCENT}note:{ACCENT:#} {message}"));
}

/// A bar with `figures` after it, if it `is_wanted` and there is a terminal to draw it on.
pub fn progress(is_wanted: bool, total: u64, figures: &str) -> ProgressBar {
    let bar = if is_wanted && io::stderr().is_terminal() { ProgressBar::new(total) } else { ProgressBar::hidden() };
    bar.with_style(
        ProgressStyle::with_template(&format!("{{wide_bar}} {figures}")).expect("the template is well-formed"),
    )
}

/// Standard output for text, which keeps its colours only where they are wanted.
pub fn text_out() -> impl Write {
    BufWriter::new(UntilClosed(anstream::stdout()))
}

/// How many columns standard output has, if it is a terminal.
pub fn width() -> Option<usize> {
    io::stdout().is_terminal().then(|| console::Term::stdout().size().1.into())
}

/// Fails unless `-o -` can have standard output.
pub fn check_bytes_out(prints_json: bool) -> anyhow::Result<()> {
    ensure!(!prints_json, "--json and -o - both need standard output");
    ensure!(!io::stdout().is_terminal(), "refusing to write binary data to a terminal; redirect it, or use -o FILE");
    Ok(())
}

pub fn bytes_out() -> impl Write {
    BufWriter::new(UntilClosed(io::stdout()))
}

/// A stream whose reader may stop reading, as `head` does, without that being an error.
struct UntilClosed<W>(W);

impl<W: Write> Write for UntilClosed<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        unless_closed(self.0.write_all(bytes)).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        unless_closed(self.0.flush())
    }
}

fn unless_closed(result: io::Result<()>) -> io::Result<()> {
    result.or_else(|error| if error.kind() == io::ErrorKind::BrokenPipe { Ok(()) } else { Err(error) })
}

pub fn path(path: &Path) -> String {
    dxtrim::printable(path.as_os_str().as_encoded_bytes())
}

/// With commas between thousands.
pub fn number(value: impl TryInto<i64>) -> String {
    let value = value.try_into().unwrap_or(i64::MAX);
    format!("{}{}", if value < 0 { "-" } else { "" }, indicatif::HumanCount(value.unsigned_abs()))
}

pub fn percent(part: i64, whole: i64) -> f64 {
    100.0 * part as f64 / whole.max(1) as f64
}

/// Such as "1 alias" or "2 aliases".
pub fn counted(count: usize, noun: &str) -> String {
    let ending = match count {
        1 => "",
        _ if noun.ends_with('s') => "es",
        _ => "s",
    };
    format!("{} {noun}{ending}", number(count))
}

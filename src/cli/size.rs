//! `dxtrim size`.

use std::io::{IsTerminal, Write};

use anyhow::Result;
use dxtrim::Sizes;

use super::Status;
use super::args::SizeArguments;
use super::batch::Batch;
use super::demangle::readable;
use super::json::{self, FileList};
use super::source::Sources;
use super::terminal::{self, ACCENT, STRONG, counted, number, percent};

/// How many rows of a list are shown without `-v`.
const ROWS: usize = 10;
// With the numbers between them, these fill 79 columns.
const NAME_WIDTH: usize = 36;
const BAR_WIDTH: usize = 20;

/// All the inputs, measured.
#[derive(Default)]
struct Measured {
    sum: Sizes,
    /// Each one's label and size.
    files: Vec<(String, usize)>,
    failed: usize,
}

pub fn run(arguments: &SizeArguments) -> Result<Status> {
    let mut json = arguments.json.then(FileList::begin).transpose()?;
    let mut measured = Measured::default();
    let outcome = measure(arguments, &mut measured, json.as_mut());
    match json {
        Some(json) => {
            json.end(json::size_totals(&measured.sum, measured.files.len(), measured.failed), outcome.as_ref().err())?
        }
        None if outcome.is_ok() && (measured.failed == 0 || !measured.files.is_empty()) => {
            print(&mut measured, arguments.verbose)?
        }
        None => {}
    }
    outcome.map(|()| if measured.failed > 0 { Status::Failed } else { Status::Done })
}

fn measure(arguments: &SizeArguments, measured: &mut Measured, mut json: Option<&mut FileList>) -> Result<()> {
    let batch = Batch::new(Sources::find(&arguments.inputs, None), arguments.roots.options(), &arguments.threads)?;
    batch.run(
        true,
        |_, input| Ok(dxtrim::size(input, &batch.options)?),
        |source, result| {
            let Some(result) = result.transpose() else { return Ok(()) };
            if let Some(json) = &mut json {
                json.add(&json::measured_file(source, &result))?;
            }
            match result {
                Ok(sizes) => {
                    measured.files.push((source.label(), sizes.total));
                    measured.sum =
                        if measured.files.len() == 1 { sizes } else { std::mem::take(&mut measured.sum).merge(sizes) };
                }
                Err(error) => {
                    measured.failed += 1;
                    terminal::error(format_args!("{}: {error:#}", source.label()));
                }
            }
            Ok(())
        },
    )
}

fn print(Measured { sum, files, .. }: &mut Measured, is_verbose: bool) -> Result<()> {
    let rows = if is_verbose { usize::MAX } else { ROWS };
    let mut table =
        Table { out: terminal::text_out(), total: sum.total as i64, has_bars: std::io::stdout().is_terminal(), rows };
    let title = if let [(only, _)] = files.as_slice() { only.clone() } else { counted(files.len(), "shader") };
    writeln!(table.out, "{STRONG}{title}{STRONG:#}: {} bytes", number(sum.total))?;

    table.heading("Parts", "")?;
    for (index, part) in sum.parts.iter().enumerate() {
        table.row(&part.name, part.bytes as i64)?;
        for block in part.blocks.iter().filter(|_| is_verbose || index == 0 || part.name == "DXIL") {
            table.row(&format!("  {}", block.name), block.bytes as i64)?;
        }
    }
    if files.len() > 1 {
        files.sort_by_key(|&(_, size)| std::cmp::Reverse(size));
        table.largest("Files", files.iter().map(|(label, size)| (label.as_str(), *size)), str::to_owned)?;
    }
    table.largest("Function bodies", sum.functions.iter().map(|share| (share.name.as_str(), share.bytes)), readable)?;

    if !sum.exports.is_empty() {
        table.heading("Entries and exports", &format!("{:>13}{:>24}", "own body", "code freed if dropped"))?;
        for export in sum.exports.iter().take(rows) {
            writeln!(
                table.out,
                "  {}{:>13}{:>24}",
                table.fitted(&readable(&export.name)),
                number(export.own),
                number(export.frees)
            )?;
        }
        if sum.exports.len() > rows {
            writeln!(table.out, "  and {} more", number(sum.exports.len() - rows))?;
        }
    }

    table.heading("What would be saved", "")?;
    table.row("trimming", sum.trim_saves)?;
    for (strip, bytes) in &sum.strip_saves {
        table.row(&format!("--strip {}", strip.label()), *bytes)?;
    }
    table.row("--compact", sum.compact_saves)?;
    if sum.together_save != sum.trim_saves + sum.compact_saves {
        table.row("--strip reflection,debug --compact", sum.together_save - sum.trim_saves)?;
    }
    Ok(table.out.flush()?)
}

struct Table<W> {
    out: W,
    /// What percentages are of.
    total: i64,
    has_bars: bool,
    rows: usize,
}

impl<W: Write> Table<W> {
    fn heading(&mut self, title: &str, columns: &str) -> Result<()> {
        let heading = format!("{title:<0$}{columns}", NAME_WIDTH + 2);
        Ok(writeln!(self.out, "\n{STRONG}{}{STRONG:#}", heading.trim_end())?)
    }

    fn row(&mut self, name: &str, bytes: i64) -> Result<()> {
        let share = percent(bytes, self.total);
        write!(self.out, "  {}{:>13}{share:>6.1}%", self.fitted(name), number(bytes))?;
        // Half blocks, which even Windows' old console fonts have.
        let halves = (share * BAR_WIDTH as f64 / 50.0).round() as usize;
        if self.has_bars && halves > 0 {
            write!(self.out, " {ACCENT}{}{}{ACCENT:#}", "█".repeat(halves / 2), "▌".repeat(halves % 2))?;
        }
        Ok(writeln!(self.out)?)
    }

    /// The first rows of a sorted list, and one for all the rest so that the figures still add up.
    fn largest<'n>(
        &mut self,
        title: &str,
        mut rows: impl ExactSizeIterator<Item = (&'n str, usize)>,
        show: fn(&str) -> String,
    ) -> Result<()> {
        if rows.len() > 0 {
            self.heading(title, "")?;
        }
        for (name, bytes) in rows.by_ref().take(self.rows) {
            self.row(&show(name), bytes as i64)?;
        }
        match rows.len() {
            0 => Ok(()),
            count => self.row(&format!("{} more", number(count)), rows.map(|(_, bytes)| bytes as i64).sum()),
        }
    }

    /// `name` padded to its column. On a terminal a long one loses its middle, so that rows do not wrap.
    fn fitted(&self, name: &str) -> String {
        let length = name.chars().count();
        if length <= NAME_WIDTH || !self.has_bars {
            return format!("{name:<NAME_WIDTH$}");
        }
        let kept = (NAME_WIDTH - 2) / 2;
        format!(
            "{}..{}",
            name.chars().take(kept).collect::<String>(),
            name.chars().skip(length - kept).collect::<String>()
        )
    }
}

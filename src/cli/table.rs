//! Lays out rows of a name and its figures, so that the figures line up however long the names are.

use std::io::{self, Write};

use console::measure_text_width as width_of;

use super::terminal::{ACCENT, STRONG};

const INDENT: &str = "  ";
const MIN_NAME_WIDTH: usize = 36;
const MAX_BAR_WIDTH: usize = 20;
/// A pipe has no width, but one mangled name must not push every figure out of sight.
const PIPE_WIDTH: usize = 200;

#[derive(Default)]
pub struct Table {
    rows: Vec<Row>,
}

struct Row {
    /// With its indent.
    name: String,
    /// Padded to their own columns.
    figures: String,
    is_heading: bool,
    /// What its bar shows.
    percent: f64,
}

impl Table {
    pub fn heading(&mut self, title: &str, columns: String) {
        self.rows.push(Row { name: title.to_owned(), figures: columns, is_heading: true, percent: 0.0 });
    }

    pub fn row(&mut self, name: &str, figures: String, percent: f64) {
        self.rows.push(Row { name: format!("{INDENT}{name}"), figures, is_heading: false, percent });
    }

    /// Names are never cut, so that each can be given back to a command. One that is too long gets a line of its own.
    pub fn print(&self, out: &mut impl Write, terminal_width: Option<usize>) -> io::Result<()> {
        // Windows' old console wraps a line that reaches its last column.
        let line_width = terminal_width.unwrap_or(PIPE_WIDTH).saturating_sub(1);
        let figures_width = self.rows.iter().map(|row| row.figures.len()).max().unwrap_or(0);
        let room = line_width.saturating_sub(figures_width);
        let names = self.rows.iter().filter(|row| !row.figures.is_empty()).map(|row| width_of(&row.name));
        let name_width = names.filter(|&width| width <= room).fold(room.min(INDENT.len() + MIN_NAME_WIDTH), usize::max);

        for Row { name, figures, is_heading, percent } in &self.rows {
            let mut line = match name_width.checked_sub(width_of(name)) {
                _ if figures.is_empty() => name.clone(),
                Some(padding) => format!("{name}{:padding$}{figures}", ""),
                None => format!("{name}\n{:name_width$}{figures}", ""),
            };
            if *is_heading {
                line = format!("\n{STRONG}{line}{STRONG:#}");
            } else if terminal_width.is_some() {
                line += &bar(*percent, line_width.saturating_sub(name_width + figures.len() + 1).min(MAX_BAR_WIDTH));
            }
            writeln!(out, "{line}")?;
        }
        Ok(())
    }
}

/// In half blocks, which even Windows' old console fonts have.
fn bar(percent: f64, width: usize) -> String {
    match (percent * width as f64 / 50.0).round() as usize {
        0 => String::new(),
        halves => format!(" {ACCENT}{}{}{ACCENT:#}", "█".repeat(halves / 2), "▌".repeat(halves % 2)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn figures_line_up_and_names_stay_whole_on_any_terminal() {
        let names = ["sky", "MyIntersectionShader_SignedDistancePrimitive", "影/木目.dxil", &"long".repeat(19)];
        let mut table = Table::default();
        table.heading("Exports", format!("{:>31}", "freed"));
        names.iter().for_each(|name| table.row(name, format!("{:>19}%", 100), 100.0));

        for (width, lines) in [(80, 7), (120, 6), (60, 8)] {
            let mut out = Vec::new();
            table.print(&mut out, Some(width)).unwrap();
            let text = console::strip_ansi_codes(str::from_utf8(&out).unwrap());
            let ends: Vec<usize> = text.lines().filter_map(|line| Some(width_of(line.split_once('%')?.0))).collect();
            assert!(ends.len() == names.len() && ends.iter().all(|&end| end == ends[0]), "{text}");
            assert!(names.iter().all(|name| text.contains(name)) && text.lines().count() == lines, "{text}");
            assert!(text.lines().all(|line| width_of(line) < width || line.trim() == names[3]), "{text}");
        }
    }
}

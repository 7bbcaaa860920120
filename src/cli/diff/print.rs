//! A comparison as text, as Markdown and as JSON. `docs/json.md` describes the fields, which users' programs rely on.

use std::io::Write;

use anyhow::Result;
use dxtrim::{Change, Difference};
use serde_json::{Value, json};

use super::compare::Comparison;
use super::outline::{self, Row};
use crate::cli::json::{self, FileList};
use crate::cli::table::Table;
use crate::cli::terminal::{self, STRONG};

const COLUMNS: [&str; 3] = ["old", "new", "change"];

pub fn text(comparison: &Comparison, is_verbose: bool) -> Result<()> {
    let rows = outline::rows(comparison, is_verbose);
    let width =
        |column: usize| rows.iter().map(|row| row.figures[column].len()).fold(COLUMNS[column].len(), usize::max) + 2;
    let widths = [0, 1, 2].map(width);
    let columns = |figures: [&str; 3]| {
        figures.iter().zip(widths).map(|(figure, width)| format!("{figure:>width$}")).collect::<String>()
    };

    let mut table = Table::default();
    for Row { depth, label, name, figures } in &rows {
        let (title, is_bare) = (format!("{label} {name}"), figures.iter().all(String::is_empty));
        let figures = columns(if is_bare { COLUMNS } else { figures.each_ref().map(String::as_str) });
        match depth {
            0 => table.heading(title.trim(), figures),
            _ => table.row(&format!("{}{}", "  ".repeat(depth - 1), title.trim()), figures, 0.0),
        }
    }
    let (mut out, [sizes, counts]) = (terminal::text_out(), outline::summary(comparison));
    writeln!(out, "{STRONG}{sizes}{STRONG:#}\n{counts}")?;
    table.print(&mut out, terminal::width())?;
    Ok(out.flush()?)
}

/// `excess` is why the gate fails.
pub fn markdown(comparison: &Comparison, excess: Option<&str>, is_verbose: bool) -> Result<()> {
    let (mut out, [sizes, counts]) = (terminal::bytes_out(), outline::summary(comparison));
    writeln!(out, "### Shader sizes\n\n**{}**, {counts}.", sizes.replace("->", "&rarr;"))?;
    if let Some(excess) = excess {
        writeln!(out, "\n**Failed:** {excess}.")?;
    }
    let rows = outline::rows(comparison, is_verbose);
    if !rows.is_empty() {
        writeln!(out, "\n| | {} |\n|:--|--:|--:|--:|", COLUMNS.join(" | "))?;
    }
    for Row { depth, label, name, figures } in rows {
        let cells = [format!("{label} {}", code_span(&name)).trim().to_owned()].into_iter().chain(figures);
        let cells: Vec<String> =
            cells.map(|cell| if depth == 0 && !cell.is_empty() { format!("**{cell}**") } else { cell }).collect();
        writeln!(out, "| {}{} |", "&emsp;".repeat(depth), cells.join(" | "))?;
    }
    Ok(out.flush()?)
}

/// Escapes would not keep a host from making a mention or a link of a name.
fn code_span(name: &str) -> String {
    if name.is_empty() {
        return String::new();
    }
    let fence = "`".repeat(1 + name.split(|character| character != '`').map(str::len).max().unwrap_or(0));
    let space = if name.contains('`') { " " } else { "" };
    // Readers disagree on whether a bar after two backslashes ends the cell.
    let text = name.replace(r"\|", r"\\7C").replace('|', r"\|");
    format!("{fence}{space}{text}{space}{fence}")
}

pub fn json(comparison: &Result<Comparison>, is_over_limit: bool) -> Result<()> {
    let mut list = FileList::begin()?;
    let comparison = match comparison {
        Ok(comparison) => comparison,
        Err(error) => return list.end(Value::Null, Some(error)),
    };
    comparison.shaders.iter().try_for_each(|(change, difference)| list.add(&shader(change, difference)))?;
    let total = json!({
        "size_before": comparison.total.old,
        "size_after": comparison.total.new,
        "change": comparison.total.growth(),
        "parts": changes(&comparison.parts),
        "unchanged": comparison.unchanged,
        "over_limit": is_over_limit,
    });
    list.end(total, None)
}

fn shader(whole: &Change, difference: &Difference) -> Value {
    let part = |(part, blocks): &(Change, Vec<Change>)| {
        let mut part = change(part);
        part["blocks"] = changes(blocks);
        part
    };
    let [added, removed] = [&difference.added_resources, &difference.removed_resources]
        .map(|all| all.iter().map(json::resource).collect::<Value>());
    let mut shader = change(whole);
    shader["parts"] = difference.parts.iter().map(part).collect();
    shader["functions"] = changes(&difference.functions);
    shader["resources"] = json!({ "added": added, "removed": removed });
    shader
}

fn changes(all: &[Change]) -> Value {
    all.iter().map(change).collect()
}

fn change(change: &Change) -> Value {
    json!({
        "name": change.name,
        "status": outline::status(change),
        "size_before": change.old,
        "size_after": change.new,
        "change": change.growth(),
    })
}

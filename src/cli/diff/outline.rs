//! What a person is shown of a comparison, whether as text or as Markdown.

use dxtrim::{Change, Difference, Resource, printable, readable};

use super::compare::Comparison;
use crate::cli::terminal::{counted, number, percent};

/// How many rows of a list are shown without `-v`.
const ROWS: usize = 10;

pub struct Row {
    /// 0 starts a section.
    pub depth: usize,
    /// dxtrim's own words.
    pub label: String,
    /// What comes from an input, and so must stay plain text.
    pub name: String,
    /// Before, after, and the change.
    pub figures: [String; 3],
}

pub fn summary(Comparison { total, shaders, unchanged, .. }: &Comparison) -> [String; 2] {
    let (old, new) = (total.old.unwrap_or(0), total.new.unwrap_or(0));
    let change = format!("{}, {:+.1}%", signed(total.growth()), percent(total.growth(), old as i64));
    let count = |word: &str| shaders.iter().filter(|(change, _)| status(change) == word).count();
    let counts = ["grew", "shrank", "added", "removed", "changed"].map(|word| (count(word), word));
    let counts = counts.into_iter().chain([(*unchanged, "the same")]).filter(|&(count, _)| count > 0);
    let counts: Vec<String> = counts.map(|(count, word)| format!("{} {word}", number(count))).collect();
    [
        format!("{} -> {} bytes ({change})", number(old), number(new)),
        format!("{}: {}", counted(shaders.len() + unchanged, "shader"), counts.join(", ")),
    ]
}

pub fn status(change: &Change) -> &'static str {
    match (change.old, change.new, change.growth()) {
        (None, ..) => "added",
        (_, None, _) => "removed",
        (.., 1..) => "grew",
        (.., 0) => "changed",
        _ => "shrank",
    }
}

pub fn rows(comparison: &Comparison, is_verbose: bool) -> Vec<Row> {
    let mut outline = Outline { rows: Vec::new(), most: if is_verbose { usize::MAX } else { ROWS } };
    if comparison.shaders.len() > 1 && !comparison.parts.is_empty() {
        outline.rows.push(Row {
            depth: 0,
            label: "All that changed, by part".to_owned(),
            name: String::new(),
            figures: Default::default(),
        });
        outline.list(1, "", "part", comparison.parts.iter(), plain);
    }
    for (change, difference) in comparison.shaders.iter().take(outline.most) {
        outline.change(0, "", plain(&change.name), change);
        if change.old.is_some() && change.new.is_some() {
            outline.details(difference);
        }
    }
    outline.rest(0, "shader", comparison.shaders.iter().map(|(change, _)| change));
    outline.rows
}

struct Outline {
    rows: Vec<Row>,
    most: usize,
}

impl Outline {
    fn details(&mut self, difference: &Difference) {
        for (part, blocks) in difference.parts.iter().take(self.most) {
            self.change(1, "", plain(&part.name), part);
            if part.old.is_some() && part.new.is_some() {
                self.list(2, "", "block", blocks.iter(), plain);
            }
        }
        self.rest(1, "part", difference.parts.iter().map(|(part, _)| part));
        self.list(1, "function", "function", difference.functions.iter(), |name| readable(&plain(name)));
        for (resources, word) in [(&difference.added_resources, "added"), (&difference.removed_resources, "removed")] {
            let figures = || [String::new(), String::new(), word.to_owned()];
            let row = |resource| Row {
                depth: 1,
                label: "resource".to_owned(),
                name: resource_name(resource),
                figures: figures(),
            };
            self.rows.extend(resources.iter().take(self.most).map(row));
            if resources.len() > self.most {
                let label = counted(resources.len() - self.most, "more resource");
                self.rows.push(Row { depth: 1, label, name: String::new(), figures: figures() });
            }
        }
    }

    fn list<'c>(
        &mut self,
        depth: usize,
        label: &str,
        noun: &str,
        changes: impl ExactSizeIterator<Item = &'c Change> + Clone,
        show: fn(&str) -> String,
    ) {
        changes.clone().take(self.most).for_each(|change| self.change(depth, label, show(&change.name), change));
        self.rest(depth, noun, changes);
    }

    /// One row for those that are not shown, so that the figures still add up.
    fn rest<'c>(&mut self, depth: usize, noun: &str, changes: impl ExactSizeIterator<Item = &'c Change>) {
        if changes.len() > self.most {
            let label = counted(changes.len() - self.most, &format!("more {noun}"));
            let figures = [String::new(), String::new(), signed(changes.skip(self.most).map(Change::growth).sum())];
            self.rows.push(Row { depth, label, name: String::new(), figures });
        }
    }

    fn change(&mut self, depth: usize, label: &str, name: String, change: &Change) {
        let figures = [
            change.old.map_or("added".to_owned(), number),
            change.new.map_or("removed".to_owned(), number),
            signed(change.growth()),
        ];
        self.rows.push(Row { depth, label: label.to_owned(), name, figures });
    }
}

/// A saved report may have been edited.
fn plain(name: &str) -> String {
    printable(name.as_bytes())
}

fn resource_name(Resource { name, binding, .. }: &Resource) -> String {
    plain(if name.is_empty() { binding } else { name })
}

fn signed(growth: i64) -> String {
    format!("{}{}", if growth > 0 { "+" } else { "" }, number(growth))
}

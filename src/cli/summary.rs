//! Tells a person what a trim did.

use std::collections::BTreeMap;
use std::fmt::Display;

use anyhow::Result;
use dxtrim::{Note, Report, Symbol, readable};

use super::advice;
use super::args::TrimArguments;
use super::read::Finding;
use super::source::Source;
use super::terminal::{self, ACCENT, FAINT, GOOD, STRONG, counted, number, percent, say};
use super::totals::{Done, Totals};

/// How many files get the same warning or note before the rest are only counted.
const REPEATS_SHOWN: usize = 10;
/// Below this percentage saved, the summary says what else would help.
const LITTLE: f64 = 10.0;
/// The least percentage that is worth a hint however much was saved.
const NOTICEABLE: f64 = 1.0;
/// So many shaders may well be permutations, which share less once each has abbreviations of its own.
const MANY: usize = 16;

pub struct Narrator<'a> {
    arguments: &'a TrimArguments,
    /// Whether the run has only one shader, as far as is known.
    is_single: bool,
    /// How often each warning and note has come up.
    said: BTreeMap<String, usize>,
}

impl<'a> Narrator<'a> {
    pub fn new(arguments: &'a TrimArguments, is_single: bool) -> Self {
        Self { arguments, is_single, said: BTreeMap::new() }
    }

    pub fn file(&mut self, source: &Source, findings: &[Finding<Done>]) {
        let is_listed = self.is_single && findings.len() <= REPEATS_SHOWN;
        self.is_single &= findings.len() == 1;
        for Finding { member, result } in findings {
            self.shader(&source.label_of(member.as_deref()), result, is_listed);
        }
    }

    fn shader(&mut self, label: &str, result: &Result<Done>, is_listed: bool) {
        let done = match result {
            Ok(done) => done,
            Err(error) => return terminal::error(format_args!("{label}: {error:#}")),
        };
        for warning in &done.report.warnings {
            self.remark(terminal::warning, label, &advice::on_warning(warning));
        }
        for note in &done.report.notes {
            // An output that has all its exports, although a list of them was given, is too much to hide.
            if !self.arguments.quiet || *note == Note::NotNarrowed {
                self.remark(terminal::note, label, note);
            }
        }
        if self.arguments.quiet {
            return;
        }
        let is_news = done.report.changed && (is_listed || self.arguments.destination.check);
        if self.is_single || self.arguments.verbose || is_news {
            let mut totals = Totals::default();
            totals.add_done(done);
            self.summarize(label, &totals, self.is_single);
        }
        if let Some(pdb) = done.pdb.as_ref().filter(|_| self.is_single || self.arguments.verbose) {
            say(format_args!("  its PDB is now {}", terminal::path(pdb)));
        }
        if self.arguments.verbose {
            list_symbols(&done.report);
        }
    }

    fn remark(&mut self, tell: fn(String), label: &str, text: &str) {
        let count = self.said.entry(text.to_owned()).or_default();
        *count += usize::from(!self.arguments.verbose);
        if *count <= REPEATS_SHOWN {
            tell(format!("{label}: {text}"));
        }
    }

    pub fn finish(&self, totals: &Totals) {
        for (text, count) in self.said.iter().filter(|&(_, &count)| count > REPEATS_SHOWN) {
            terminal::note(format_args!("and in {}: {text}", counted(count - REPEATS_SHOWN, "more file")));
        }
        if self.arguments.quiet {
            return;
        }
        if !self.is_single {
            let verb = if self.arguments.destination.writes() { "changed" } else { "would change" };
            let others = [(totals.changed, verb), (totals.failed, "failed"), (totals.skipped, "other files skipped")];
            let others = others
                .iter()
                .filter(|(count, _)| *count > 0)
                .map(|(count, what)| format!(", {} {what}", number(*count)));
            let label = format!("{}{}", counted(totals.files + totals.failed, "shader"), others.collect::<String>());
            self.summarize(&label.replace(" 1 other files", " 1 other file"), totals, true);
        }
        self.hint(totals);
    }

    fn summarize(&self, label: &str, totals: &Totals, with_causes: bool) {
        let (before, saved) = (totals.size_before, totals.savings);
        if totals.files == 0 {
            return say(format_args!("{STRONG}{label}{STRONG:#}"));
        }
        if totals.changed == 0 {
            return say(format_args!("{STRONG}{label}{STRONG:#}: nothing to trim in {} bytes", number(before)));
        }
        let change = percent(-saved.total(), before);
        let sizes = format!(
            "{STRONG}{label}{STRONG:#}: {} -> {} bytes {GOOD}({change:+.1}%){GOOD:#}",
            number(before),
            number(totals.size_after())
        );
        let trimming = trimming(totals);
        if !with_causes || saved.total() == saved.trimming {
            return say(format_args!("{sizes}{}{trimming}", if trimming.is_empty() { "" } else { ", " }));
        }
        say(sizes);
        let stripped: Vec<&str> = totals.stripped.iter().map(|strip| strip.label()).collect();
        let causes = [
            ("trimming", saved.trimming, trimming),
            ("stripping", saved.stripping, stripped.join(", ")),
            (if self.arguments.compressible { "encoding" } else { "compacting" }, saved.compacting, String::new()),
        ];
        let width = number(before).len();
        for (cause, bytes, detail) in causes.iter().filter(|(_, bytes, detail)| *bytes != 0 || !detail.is_empty()) {
            say(format!("  {cause:<10}  {:>width$}  {detail}", number(*bytes)).trim_end());
        }
    }

    fn hint(&self, totals: &Totals) {
        if totals.files == 0 || self.arguments.destination.check {
            return;
        }
        let TrimArguments { compact, compressible, .. } = *self.arguments;
        if compact && totals.files >= MANY {
            hint(
                "compressed together, --compressible or dxtrim pack is often smaller;\n      dxtrim size compares them",
            );
        }
        if percent(totals.helper_export_size as i64, totals.size_after()) >= NOTICEABLE {
            let size = number(totals.helper_export_size);
            hint(format_args!("--shaders-only would drop {size} bytes of code, if nothing links to it"));
        }
        // A note on the one file has already said why little was saved.
        if self.is_single && !self.said.is_empty() || percent(totals.savings.total(), totals.size_before) >= LITTLE {
            return;
        }
        if totals.reflection_size > 0 {
            hint(format_args!("--strip reflection would save {} bytes", number(totals.reflection_size)));
        }
        if !compact && !compressible {
            hint("--compact shrinks shaders that are stored raw, or each compressed alone");
            if totals.files > 1 {
                hint("--compressible or dxtrim pack shrinks those that are compressed together");
            }
        }
    }
}

fn hint(text: impl Display) {
    say(format_args!("{ACCENT}hint:{ACCENT:#} {text}"));
}

/// What trimming did, in words. Empty if it did nothing.
fn trimming(totals: &Totals) -> String {
    let removed: Vec<String> = totals.removed.iter().map(|(kind, &count)| counted(count, kind.label())).collect();
    match (removed.is_empty(), totals.made_internal) {
        (true, 0) => String::new(),
        (true, count) => format!("{} made internal", counted(count, "symbol")),
        (false, _) => format!("{} removed", removed.join(", ")),
    }
}

fn list_symbols(report: &Report) {
    let line = |what: &str, Symbol { kind, name, .. }: &Symbol| {
        let plain = readable(name);
        let mangled =
            if plain == *name || name.is_empty() { String::new() } else { format!("  {FAINT}{name}{FAINT:#}") };
        say(format_args!("  {what:<8} {:<11} {plain}{mangled}", kind.label()));
    };
    report.removed.iter().for_each(|symbol| line("removed", symbol));
    report.made_internal.iter().for_each(|symbol| line("internal", symbol));
}

//! `dxtrim why`.
//!
//! The chains to every function of a long call chain are far larger than the input, so each is printed and dropped.

use std::collections::HashMap;
use std::io::{self, BufWriter, Write};

use anyhow::{Context, Result};
use dxtrim::{Explanation, Explanations, Symbol, readable};
use serde_json::json;

use super::args::WhyArguments;
use super::read::read;
use super::source::Source;
use super::status::Status;
use super::terminal::{ACCENT, CAUTION, FAINT, GOOD, STRONG};

pub fn run(arguments: &WhyArguments) -> Result<Status> {
    let source = Source::named(arguments.file.clone());
    let result = read(&source)
        .and_then(|input| Ok(dxtrim::explain(input.bytes(), &arguments.name, &arguments.roots.options())?));
    let explanations = result.as_ref().ok();
    let printed = match explanations {
        _ if arguments.json => print_json(&source, explanations, result.as_ref().err(), BufWriter::new(io::stdout())),
        Some(explanations) => print_text(&source, explanations, BufWriter::new(anstream::stdout())),
        None => Ok(()),
    };
    // A reader such as `head` has seen enough. That is no error, but nor is the rest worth spelling out.
    printed.or_else(|error| if error.kind() == io::ErrorKind::BrokenPipe { Ok(()) } else { Err(error) })?;
    result.with_context(|| source.label()).map(|_| Status::Done)
}

fn print_text(source: &Source, explanations: &Explanations, mut out: impl Write) -> io::Result<()> {
    let mut names = ReadableNames::default();
    let mut namesakes: HashMap<(Option<&str>, String), usize> = HashMap::new();
    for (member, symbol) in explanations.members().zip(explanations.symbols()) {
        *namesakes.entry((member, names.of(symbol).to_owned())).or_default() += 1;
    }
    let mut last_member = None;
    for (index, (member, Explanation { symbol, variable, chain, .. })) in
        explanations.members().zip(explanations.iter()).enumerate()
    {
        if index > 0 {
            writeln!(out)?;
        }
        if member != std::mem::replace(&mut last_member, member) {
            writeln!(out, "{FAINT}in{FAINT:#} {}", source.label_of(member))?;
        }
        let name = names.of(&symbol);
        write!(out, "{STRONG}{name}{STRONG:#} {FAINT}({}", symbol.kind.label())?;
        // Overloads differ only in their mangled names.
        if namesakes[&(member, name.to_owned())] > 1 {
            write!(out, " {}", variable.as_ref().unwrap_or(&symbol.name))?;
        }
        match chain.is_empty() {
            true => writeln!(out, "){FAINT:#} {CAUTION}is dead{CAUTION:#}: no root reaches it, and a trim removes it")?,
            false => writeln!(out, "){FAINT:#} {GOOD}is live{GOOD:#}:")?,
        }

        let width = chain.iter().map(|step| step.reason.label().len()).max().unwrap_or(0);
        for (index, step) in chain.iter().enumerate() {
            let arrow = if index == 0 { "  " } else { "->" };
            writeln!(out, "  {arrow} {ACCENT}{:<width$}{ACCENT:#}  {}", step.reason.label(), names.of(&step.symbol))?;
        }
    }
    out.flush()
}

/// `docs/json.md` describes the fields, which users' programs rely on.
fn print_json(
    source: &Source,
    explanations: Option<&Explanations>,
    error: Option<&anyhow::Error>,
    mut out: impl Write,
) -> io::Result<()> {
    let mut names = ReadableNames::default();
    let separator = |index: usize| if index == 0 { "" } else { "," };
    write!(out, r#"{{"input":{},"symbols":["#, json!(source.path.to_string_lossy()))?;
    for (index, explained) in explanations.into_iter().flat_map(Explanations::iter).enumerate() {
        write!(out, "{}{{", separator(index))?;
        print_symbol_fields(&explained.symbol, &mut names, &mut out)?;
        if explained.member.is_some() {
            write!(out, r#","input":{}"#, super::json::input(source, explained.member.as_deref()))?;
        }
        if let Some(variable) = &explained.variable {
            write!(out, r#","variable":{}"#, json!(variable))?;
        }
        write!(out, r#","live":{},"chain":["#, !explained.chain.is_empty())?;
        for (index, step) in explained.chain.iter().enumerate() {
            write!(out, "{}{{", separator(index))?;
            print_symbol_fields(&step.symbol, &mut names, &mut out)?;
            write!(out, r#","reason":"{}"}}"#, step.reason.label())?;
        }
        write!(out, "]}}")?;
    }
    writeln!(out, r#"],"error":{}}}"#, json!(error.map(|error| format!("{error:#}"))))?;
    out.flush()
}

fn print_symbol_fields(symbol: &Symbol, names: &mut ReadableNames, mut out: impl Write) -> io::Result<()> {
    write!(out, r#""name":"#)?;
    serde_json::to_writer(&mut out, &symbol.name)?;
    write!(out, r#","demangled":"#)?;
    serde_json::to_writer(&mut out, names.of(symbol))?;
    write!(out, r#","kind":"{}""#, symbol.kind.label())
}

/// Demangles each name once, however many chains it is in.
#[derive(Default)]
struct ReadableNames(HashMap<String, String>);

impl ReadableNames {
    fn of(&mut self, symbol: &Symbol) -> &str {
        if !self.0.contains_key(&symbol.name) {
            self.0.insert(symbol.name.clone(), readable(&symbol.name));
        }
        &self.0[&symbol.name]
    }
}

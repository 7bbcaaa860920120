//! `dxtrim why`.

use std::io::Write;

use anyhow::{Context, Result};
use dxtrim::{Explanation, Symbol};

use super::args::WhyArguments;
use super::demangle::readable;
use super::source::Source;
use super::terminal::{self, ACCENT, CAUTION, FAINT, GOOD, STRONG};
use super::{Status, json};

pub fn run(arguments: &WhyArguments) -> Result<Status> {
    let source = Source::named(arguments.file.clone());
    let result = source.process(|input| Ok(dxtrim::why(input, &arguments.name, &arguments.roots.options())?));
    let result = result.map(Option::unwrap_or_default);
    let mut out = terminal::text_out();
    if arguments.json {
        writeln!(out, "{}", json::explanations(&source, &result))?;
    } else if let Ok(explanations) = &result {
        print(explanations, &mut out)?;
    }
    out.flush()?;
    result.with_context(|| source.label()).map(|_| Status::Done)
}

fn print(explanations: &[Explanation], out: &mut impl Write) -> Result<()> {
    let mut names: Vec<String> = explanations.iter().map(|explained| readable(&explained.symbol.name)).collect();
    names.sort_unstable();
    for (index, Explanation { symbol, chain, .. }) in explanations.iter().enumerate() {
        let Symbol { kind, name: mangled, .. } = symbol;
        let name = readable(mangled);
        // Overloads differ only in their mangled names.
        let is_overloaded = names.get(names.partition_point(|other| *other < name) + 1) == Some(&name);
        let detail = if is_overloaded { format!("{} {mangled}", kind.label()) } else { kind.label().to_owned() };
        let verdict = if chain.is_empty() {
            format!("{CAUTION}is dead{CAUTION:#}: no root reaches it, and a trim removes it")
        } else {
            format!("{GOOD}is live{GOOD:#}:")
        };
        writeln!(
            out,
            "{}{STRONG}{name}{STRONG:#} {FAINT}({detail}){FAINT:#} {verdict}",
            if index > 0 { "\n" } else { "" }
        )?;

        let width = chain.iter().map(|step| step.reason.label().len()).max().unwrap_or(0);
        for (index, step) in chain.iter().enumerate() {
            let arrow = if index == 0 { "  " } else { "->" };
            writeln!(
                out,
                "  {arrow} {ACCENT}{:<width$}{ACCENT:#}  {}",
                step.reason.label(),
                readable(&step.symbol.name)
            )?;
        }
    }
    Ok(())
}

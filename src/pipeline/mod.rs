//! A trim, phase by phase. Each phase only reads what those before it have returned.

mod analyse;
mod assemble;
mod edit;
mod exclude;
mod follow;
mod measure;
mod open;
mod pdb;
mod recipe;
mod report;
mod rewrite;
mod roots;
pub(crate) mod trace;
mod write;

pub(crate) use self::analyse::{Analysis, analyse, mark};
pub(crate) use self::assemble::Output;
pub(crate) use self::measure::Meter;
pub(crate) use self::open::{Input, Kind, Opened, Program, open};
pub(crate) use self::pdb::hash_in_pdb;
pub(crate) use self::recipe::{Encoding, Recipe};
use crate::base::error::Result;
use crate::base::options::Options;
use crate::base::report::Report;

/// Trims what [`open`] has returned. `pdb` is its separate PDB, if that is to follow.
pub(crate) fn trim(input: &Input, pdb: Option<&[u8]>, options: &Options) -> Result<(Output, Report)> {
    let analysis = analyse(input, options)?;
    let recipe = Recipe::new(input, &analysis, options)?;
    let meter = Meter::new(input, &analysis, pdb.is_some());
    let modules = rewrite::for_each_module(input, &analysis, &recipe, |rewrite| {
        // First, so that the two encodings are never in memory together.
        let rival_size = meter.size_in_own_encoding(rewrite)?;
        let draft = edit::edit(rewrite)?;
        write::write(rewrite, draft, rival_size)
    })?;
    let meter = meter.knowing(&modules);
    let output = assemble::assemble(input, &analysis, &recipe, modules, pdb, options.sign)?;
    let report = report::report(input, &analysis, &recipe, &output, &meter, options)?;
    Ok((output, report))
}

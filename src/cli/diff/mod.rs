//! `dxtrim diff`. `measure` reads the two builds, `compare` pairs their shaders, and `print` lays that out.

mod build;
mod compare;
mod measure;
mod outline;
mod print;
mod saved;

use anyhow::Result;

use self::compare::Comparison;
use super::args::{DiffArguments, Growth};
use super::status::Status;
use super::terminal::{self, number};

pub fn run(arguments: &DiffArguments) -> Result<Status> {
    let comparison = measure::both(arguments).map(Comparison::new);
    let excess = comparison.as_ref().ok().zip(arguments.max_growth).and_then(|(found, limit)| excess(found, limit));
    if arguments.json {
        print::json(&comparison, excess.is_some())?;
    }
    let comparison = comparison?;
    if arguments.markdown {
        print::markdown(&comparison, excess.as_deref(), arguments.verbose)?;
    } else if !arguments.json {
        print::text(&comparison, arguments.verbose)?;
    }
    excess.iter().for_each(terminal::error);
    Ok(if excess.is_some() { Status::GateFailed } else { Status::Done })
}

/// What to say if the total has grown by more than `limit`.
fn excess(Comparison { total, .. }: &Comparison, limit: Growth) -> Option<String> {
    let (allowed, stated) = match limit {
        Growth::Bytes(bytes) => (bytes as f64, number(bytes)),
        Growth::Percent(percent) => (total.old.unwrap_or(0) as f64 * percent / 100.0, format!("{percent}%")),
    };
    let growth = total.growth();
    (growth as f64 > allowed)
        .then(|| format!("the shaders have grown by {} bytes, over the limit of {stated}", number(growth)))
}

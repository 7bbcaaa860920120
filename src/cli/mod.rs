//! Arguments, files, threads and printing. The formats are the library's business.
//!
//! Imports point down this list only.
//!
//! - The commands: `trim`, `size`, `why`, `diff`, `pack`, `unpack`.
//! - Their reports: `summary`, `json`, `totals`, `table`.
//! - What is settled before anything is written: `names`, `destination`, `below`.
//! - Files, whatever the command: `batch`, `triage`, `pdb`, `target`, `packed`, `read`, `walk`, `source`, `replace`,
//!   `place`.
//! - The process: `threads`, `response`, `args`, `advice`, `status`, `terminal`.

mod advice;
mod args;
mod batch;
mod below;
mod destination;
mod diff;
mod json;
mod names;
mod pack;
mod packed;
mod pdb;
mod place;
mod read;
mod replace;
mod response;
mod size;
mod source;
mod status;
mod summary;
mod table;
mod target;
mod terminal;
mod threads;
mod totals;
mod triage;
mod trim;
mod unpack;
mod walk;
mod why;

use std::io::Write;

use anyhow::Result;
use clap::CommandFactory;

use self::args::{Arguments, Command};
use self::status::Status;

pub fn run() -> Status {
    dispatch().unwrap_or_else(|error| {
        terminal::error(format_args!("{error:#}"));
        Status::Failed
    })
}

fn dispatch() -> Result<Status> {
    let expanded = response::expand(std::env::args_os())?;
    let arguments = Arguments::read(&expanded.words);
    let mut generated = Vec::new();
    match arguments.command {
        None => return trim::run(&arguments.trim, &expanded.files),
        Some(Command::Why(arguments)) => return why::run(&arguments),
        Some(Command::Size(arguments)) => return size::run(&arguments),
        Some(Command::Diff(arguments)) => return diff::run(&arguments),
        Some(Command::Pack(arguments)) => return pack::run(&arguments, &expanded.files),
        Some(Command::Unpack(arguments)) => return unpack::run(&arguments),
        Some(Command::Completions { shell }) => {
            clap_complete::generate(shell, &mut Arguments::command(), "dxtrim", &mut generated)
        }
        Some(Command::Man) => clap_mangen::Man::new(Arguments::command()).render(&mut generated)?,
    }
    let mut out = terminal::bytes_out();
    out.write_all(&generated).and_then(|()| out.flush())?;
    Ok(Status::Done)
}

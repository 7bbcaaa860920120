//! Arguments, files, threads and printing. The formats are the library's business.

mod args;
mod batch;
mod demangle;
mod destination;
mod json;
mod response;
mod size;
mod source;
mod summary;
mod terminal;
mod trim;
mod why;

use std::io::Write;
use std::process::ExitCode;

use anyhow::Result;
use clap::{CommandFactory, Parser};

use self::args::{Arguments, Command};

/// The exit status.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    Done = 0,
    /// `--check` found something to trim.
    WouldChange = 1,
    Failed = 2,
}

impl From<Status> for ExitCode {
    fn from(status: Status) -> Self {
        Self::from(status as u8)
    }
}

pub fn run() -> Status {
    dispatch().unwrap_or_else(|error| {
        terminal::error(format_args!("{error:#}"));
        Status::Failed
    })
}

fn dispatch() -> Result<Status> {
    let arguments = Arguments::parse_from(response::expand(std::env::args_os())?);
    let mut generated = Vec::new();
    match arguments.command {
        None => return trim::run(&arguments.trim),
        Some(Command::Why(arguments)) => return why::run(&arguments),
        Some(Command::Size(arguments)) => return size::run(&arguments),
        Some(Command::Completions { shell }) => {
            clap_complete::generate(shell, &mut Arguments::command(), "dxtrim", &mut generated)
        }
        Some(Command::Man) => clap_mangen::Man::new(Arguments::command()).render(&mut generated)?,
    }
    let mut out = terminal::bytes_out();
    out.write_all(&generated).and_then(|()| out.flush())?;
    Ok(Status::Done)
}

//! The exit status.

use std::process::ExitCode;

#[derive(Clone, Copy)]
pub enum Status {
    Done = 0,
    /// `--check` found something to trim, or `diff` too much growth.
    GateFailed = 1,
    Failed = 2,
}

impl From<Status> for ExitCode {
    fn from(status: Status) -> Self {
        Self::from(status as u8)
    }
}

//! The edits. Each pass reads what the analysis has found and adds to a draft; `pipeline/edit.rs` puts them in order.
//!
//! Removing a dead global takes no pass: it is simply never written, and nor is what only it needed.

pub(crate) mod constructors;
pub(crate) mod debug_info;
mod debug_rows;
pub(crate) mod flags;
pub(crate) mod linkage;
pub(crate) mod names;
pub(crate) mod resources;
pub(crate) mod rows;
mod weak_rows;

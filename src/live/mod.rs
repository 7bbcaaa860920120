//! What is live, and why. Everything here reads a module and returns a value; nothing edits one.
//!
//! Marking has two steps. [`Liveness`] finds the globals that roots reach, which is all that it takes to see that a
//! module needs no change. Once the passes have run, [`needs`] finds the types, attributes, constants and metadata that
//! the survivors need.

pub(crate) mod codegen;
mod fate;
mod graph;
mod hiding;
mod interface;
pub(crate) mod lists;
mod mark;
pub(crate) mod needs;
mod owners;
mod reason;
mod selection;

pub(crate) use fate::Fate;
pub(crate) use graph::{Graph, Link};
pub(crate) use hiding::Hiding;
pub(crate) use interface::{Interface, Named, NamedResource, NamedSubobject, front_end_entries, targets_shaders};
pub(crate) use mark::{Cause, Liveness, Root};
pub(crate) use owners::sole_owners;
pub use reason::Reason;
pub(crate) use selection::Selection;

//! What is live, and why. Nothing here writes.
//!
//! Marking has two steps. [`Liveness`] finds the globals that roots reach, which is all that it takes to see that a
//! module needs no change. [`plan`] then finds the types, attributes, constants and metadata that the survivors need.

pub(crate) mod codegen;
pub(crate) mod debug_info;
mod graph;
mod interface;
pub(crate) mod linkage;
pub(crate) mod lists;
mod mark;
pub(crate) mod names;
mod needs;
mod owners;
mod reason;
mod selection;

pub(crate) use graph::Graph;
pub(crate) use interface::{Interface, Named, NamedResource, NamedSubobject, targets_shaders};
pub(crate) use mark::{Cause, Liveness, Root};
pub(crate) use needs::{WeakRows, plan, settle};
pub(crate) use owners::sole_owners;
pub use reason::Reason;
pub(crate) use selection::Selection;

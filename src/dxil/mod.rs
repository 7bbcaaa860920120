//! What DXIL means: entries, resources, flags and subobjects, and keeping a container's parts true to its module.

pub(crate) mod companion;
mod flags;
mod guard;
mod metadata;
pub(crate) mod names;
mod outcome;
pub(crate) mod pipeline_state;
pub(crate) mod prune;
pub(crate) mod roots;
pub(crate) mod subobjects;
mod users;
mod work_graph;

pub(crate) use metadata::{Dxil, is_high_level};
pub(crate) use outcome::Outcome;

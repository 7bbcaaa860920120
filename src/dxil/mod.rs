//! What DXIL means: entries, resources, flags and subobjects, and what follows for them from which globals survive.
//!
//! Like `live`, this only reads.

pub(crate) mod built_in;
pub(crate) mod entry;
mod fallout;
pub(crate) mod flag_sources;
mod flags;
mod interface;
mod layout;
pub(crate) mod metadata;
mod operations;
mod pipeline_state;
pub(crate) mod resource;
mod runtime_data;
pub(crate) mod shapes;
pub(crate) mod subobjects;
pub(crate) mod tagged;
pub(crate) mod unused_resources;
pub(crate) mod validity;
mod version;
mod work_graph;

pub(crate) use fallout::Fallout;
pub(crate) use metadata::{Dxil, is_high_level};
pub(crate) use resource::Resource;
pub(crate) use runtime_data::RuntimeData;
pub(crate) use version::Version;

//! Takes out of a module what describes its source: debug info and names.

mod access_types;
pub(crate) mod debug_info;
pub(crate) mod names;
mod scopes;
mod symbols;
mod types;

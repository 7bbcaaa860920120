//! A ray-tracing library's subobjects, which name its shaders and each other by string.
//!
//! The rules are those of "Subobject association behavior" in the DXR specification:
//! - An association with a hit group is one with each of its shaders.
//! - An association without exports is a default for all of them, and so is a setting without associations.
//! - A name that this library does not define is another library's.
//!
//! Narrowing leaves each surviving export with just the settings that it had.

mod directory;
mod imports;
mod requests;
mod survivors;

pub(crate) use directory::Directory;
pub(crate) use requests::with_requested;
pub(crate) use survivors::Survivors;

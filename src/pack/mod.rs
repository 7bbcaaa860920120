//! The pack: a lossless archive in which modules are kept as scripts. `docs/pack-format.md` specifies it.
//!
//! This is all that reading one takes. It knows no schema, so no change to what dxtrim makes of a record can change
//! what an old pack holds. The layer above makes packs.

pub(crate) mod block;
mod bytes;
mod cache;
mod file;
pub(crate) mod index;
pub(crate) mod limits;
pub(crate) mod model;
pub(crate) mod names;
pub(crate) mod play;
mod reader;
pub(crate) mod script;
mod storage;

pub use self::file::PackedFile;
pub use self::reader::{Pack, Unpacked};
use crate::base::error::Error;

#[cold]
fn damaged(what: &str) -> Error {
    Error::malformed(format!("damaged pack: {what}"))
}

//! How users name things. Every name that dxtrim prints is one that it takes.

mod check;
mod demangle;
mod globs;
mod list;
mod patterns;
mod spelling;

pub use check::NameCheck;
pub(crate) use check::Sought;
pub use demangle::readable;
pub(crate) use patterns::Patterns;

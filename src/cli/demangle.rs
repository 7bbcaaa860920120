//! Symbol names as their source spelt them.

pub use dxtrim::readable;

//! What every layer shares: what a caller asks for and is told, limits, and threads. It knows no format.

pub(crate) mod compress;
pub(crate) mod error;
pub(crate) mod limits;
pub(crate) mod mangling;
pub(crate) mod options;
pub(crate) mod report;
pub(crate) mod symbol;
pub(crate) mod text;
pub(crate) mod threads;
pub(crate) mod warning;

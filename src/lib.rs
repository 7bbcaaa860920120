//! Removes dead code from DXIL shaders and LLVM bitcode, without LLVM or DXC.
//!
//! Everything here is bytes in and bytes out: the library opens no file.
//!
//! - [`trim`] removes what no entry or export reaches, and can narrow, strip and compact as well.
//! - [`why`] says why a symbol stays, and [`explain`] does so for any number of them.
//! - [`size`] says where the bytes are.
//!
//! ```
//! use dxtrim::{Options, Strip};
//!
//! let library = std::fs::read("testdata/dxil/rt-narrow-6-6/input.dxil")?;
//!
//! let mut options = Options::default();
//! options.exports = vec!["camera".into(), "sky".into()];
//! options.strip = vec![Strip::Reflection];
//! let trimmed = dxtrim::trim(&library, &options)?;
//!
//! assert!(trimmed.bytes.len() < library.len() / 2);
//! assert!(trimmed.report.removed.iter().any(|symbol| symbol.name == "WoodMap"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! The `cli` feature, on by default, builds the command. Turn default features off to use only the library.

mod analysis;
mod bitstream;
mod container;
mod dxil;
mod error;
mod input;
mod limits;
mod live;
mod module;
mod options;
mod pdb;
mod report;
mod rewrite;
mod size;
mod strip;
mod text;
mod threads;
mod trim;
mod why;

/// Runs the manual's Rust examples as tests.
#[cfg(doctest)]
#[doc = include_str!("../docs/recipes.md")]
struct Recipes;

pub use analysis::check_names;
pub use error::{Error, ErrorKind};
pub use input::{is_stub, recognize};
pub use limits::MAX_INPUT_SIZE;
pub use live::Reason;
pub use live::names::{NameCheck, readable};
pub use options::{Options, Strip};
pub use pdb::{NewPdb, pdb_hash, pdb_name};
pub use report::{Report, Savings, Symbol, SymbolKind};
pub use size::{ExportSize, PartSize, Share, Sizes, size};
pub use text::printable;
pub use trim::{Trimmed, trim, trim_with_pdb};
pub use why::{Explanation, Explanations, Step, explain, why};

//! Removes dead code from DXIL shaders and LLVM bitcode, without LLVM or DXC.
//!
//! Everything here is bytes in and bytes out: the library opens no file.
//!
//! - [`trim`] removes what no entry or export reaches, and can narrow, strip and compact as well.
//! - [`why`] says why a symbol stays, and [`explain`] does so for any number of them.
//! - [`size`] says where the bytes are, and [`diff`] where they have changed.
//! - A [`Shader`] is parsed once, for any number of these jobs.
//! - The jobs also take C headers, bgfx's shaders and ShaderMake's blobs. A [`Bundle`] gives the shaders in one.
//! - A [`Packer`] makes an archive that is far smaller than a general one, and a [`Pack`] reads it.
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

mod api;
mod base;
mod bitstream;
mod container;
mod dxil;
mod encode;
mod live;
mod module;
mod names;
mod pack;
mod packer;
mod passes;
mod pipeline;
mod schema;
mod wrapper;

/// Runs the manual's Rust examples as tests.
#[cfg(doctest)]
#[doc = include_str!("../docs/recipes.md")]
struct Recipes;

pub use api::*;
pub use base::error::{Error, ErrorKind};
pub use base::limits::MAX_INPUT_SIZE;
pub use base::options::{Options, Sources, Strip};
pub use base::report::{Report, Savings};
pub use base::symbol::{Symbol, SymbolKind};
pub use base::text::printable;
pub use base::warning::{Note, Warning, WarningKind};
pub use live::Reason;
pub use names::{NameCheck, readable};
pub use pack::{Pack, PackedFile, Unpacked};
pub use packer::{PackOptions, PackReport, Packer};

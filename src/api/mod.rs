//! The jobs that the library offers, and what they return.

mod recognize;
mod shader;
mod size;
mod trim;
mod why;

pub use recognize::{is_stub, recognize};
pub use shader::{Shader, check_names};
pub use size::{ExportSize, PartSize, Share, Sizes, Storage, StorageMeter, Stored, size};
pub use trim::{NewPdb, Trimmed, pdb_hash, pdb_name, trim};
pub use why::{Explanation, Explanations, Step, explain, why};

//! The jobs that the library offers, and what they return.

mod bundle;
mod diff;
mod recognize;
mod shader;
mod size;
mod trim;
mod why;

pub use bundle::{Bundle, Member, check_names};
pub use diff::{Change, Difference, diff};
pub use recognize::{is_stub, may_hold_shaders, recognize};
pub use shader::Shader;
pub use size::{ExportSize, PartSize, Resource, Share, Sizes, Storage, StorageMeter, Stored, breakdown, size};
pub use trim::{NewPdb, Trimmed, pdb_hash, pdb_name, trim};
pub use why::{Explanation, Explanations, Step, explain, why};

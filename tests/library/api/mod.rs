//! The jobs besides a trim.

mod shader;
mod size;
mod why;

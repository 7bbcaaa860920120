//! The jobs besides a trim.

mod exclude;
mod shader;
mod size;
mod why;

//! The library, through what it exports. Each module tests the layer of `src/` that it is named after.

#[path = "../support/mod.rs"]
mod support;

// Across all layers.
mod cases;
mod layers;
mod robustness;
mod wrapper;

mod api;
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

//! The targets live with the tests, which replay them.

#[allow(dead_code)]
#[path = "../../tests/support/bits.rs"]
mod bits;
#[path = "../../tests/support/container.rs"]
mod container;
#[path = "../../tests/support/pack.rs"]
mod pack;
#[path = "../../tests/support/targets.rs"]
mod targets;
#[allow(dead_code)]
#[path = "../../tests/support/wrappers.rs"]
mod wrappers;

pub use targets::{TARGETS, run};

//! dxtrim's interface for C and C++. `include/dxtrim.h` is generated from this crate, and states its rules.

#[cfg(panic = "abort")]
compile_error!("a panic must unwind, or it would abort the host");

mod boundary;
mod error;
mod options;
mod pack;
mod report;
mod trim;

use std::ffi::c_char;

/// Such as "0.1.0".
#[unsafe(no_mangle)]
pub extern "C" fn dxtrim_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

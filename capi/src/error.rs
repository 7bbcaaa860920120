//! Why a call has failed.

use std::ffi::{CString, c_char};

use dxtrim::ErrorKind;

use crate::boundary::{c_string, free};

/// Why a call has failed.
pub struct DxtrimError {
    kind: DxtrimErrorKind,
    message: CString,
}

/// The broad cause of an error. Later versions may add more.
#[repr(C)]
#[derive(Clone, Copy)]
pub enum DxtrimErrorKind {
    /// There is no error.
    None,
    /// The input is no shader, or no pack.
    NotBitcode,
    /// The input is damaged or cut short.
    Malformed,
    /// The input holds something that dxtrim does not know, and so cannot safely rewrite.
    Unsupported,
    /// The input is past one of the documented limits.
    TooLarge,
    /// The container's digest does not match its contents.
    Digest,
    /// A name is ill-formed or matches nothing.
    Name,
    /// The exports are ambiguous, or nothing valid would remain.
    Roots,
    /// An argument is NULL or ill-formed, or the options contradict each other.
    Argument,
    /// A fault in dxtrim, or threads that cannot be started.
    Internal,
}

impl DxtrimError {
    pub fn new(kind: DxtrimErrorKind, message: &str) -> Self {
        Self { kind, message: c_string(message) }
    }

    pub fn null(what: &str) -> Self {
        Self::new(DxtrimErrorKind::Argument, &format!("{what} is NULL"))
    }
}

impl From<dxtrim::Error> for DxtrimError {
    fn from(error: dxtrim::Error) -> Self {
        let kind = match error.kind() {
            ErrorKind::NotBitcode => DxtrimErrorKind::NotBitcode,
            ErrorKind::Malformed => DxtrimErrorKind::Malformed,
            ErrorKind::Unsupported => DxtrimErrorKind::Unsupported,
            ErrorKind::TooLarge => DxtrimErrorKind::TooLarge,
            ErrorKind::Digest => DxtrimErrorKind::Digest,
            ErrorKind::Name => DxtrimErrorKind::Name,
            ErrorKind::Roots => DxtrimErrorKind::Roots,
            ErrorKind::Options => DxtrimErrorKind::Argument,
            _ => DxtrimErrorKind::Internal,
        };
        Self::new(kind, &error.to_string())
    }
}

/// Its broad cause.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dxtrim_error_kind(error: *const DxtrimError) -> DxtrimErrorKind {
    // SAFETY: The header's rule for pointers.
    unsafe { error.as_ref() }.map_or(DxtrimErrorKind::None, |error| error.kind)
}

/// Its cause, for people. This is never NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dxtrim_error_message(error: *const DxtrimError) -> *const c_char {
    // SAFETY: The header's rule for pointers.
    unsafe { error.as_ref() }.map_or(c"", |error| &error.message).as_ptr()
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn dxtrim_error_free(error: *mut DxtrimError) {
    // SAFETY: The header's rule for handles.
    unsafe { free(error) }
}

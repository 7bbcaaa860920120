//! Turns what C passes into references, and results into what C takes.

use std::ffi::{CStr, CString, c_char};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::ptr;

use crate::error::{DxtrimError, DxtrimErrorKind};

pub type Result<T> = std::result::Result<T, DxtrimError>;

/// Bytes that belong to a handle.
#[repr(C)]
pub struct DxtrimBytes {
    data: *const u8,
    size: usize,
}

impl DxtrimBytes {
    pub fn of(bytes: Option<&[u8]>) -> Self {
        Self { data: bytes.map_or(ptr::null(), <[u8]>::as_ptr), size: bytes.map_or(0, <[u8]>::len) }
    }
}

/// Runs `job`, and lets no panic out of it.
pub fn guard(job: impl FnOnce() -> Result<()>) -> *mut DxtrimError {
    let panicked =
        |_| Err(DxtrimError::new(DxtrimErrorKind::Internal, "a fault in dxtrim; please report it, with the input"));
    catch_unwind(AssertUnwindSafe(job)).unwrap_or_else(panicked).err().map_or(ptr::null_mut(), into_handle)
}

/// The same for a job that makes a handle. `out` is null or can be written.
pub unsafe fn make<T>(out: *mut *mut T, job: impl FnOnce() -> Result<T>) -> *mut DxtrimError {
    guard(|| {
        if out.is_null() {
            return Err(DxtrimError::null("the place for the result"));
        }
        // SAFETY: It is not null, and the caller answers for the rest.
        let put = |handle: *mut T| unsafe { out.write(handle) };
        put(ptr::null_mut());
        job().map(into_handle).map(put)
    })
}

pub fn into_handle<T>(value: T) -> *mut T {
    Box::into_raw(Box::new(value))
}

/// `handle` is null or from [`into_handle`], and is not used again.
pub unsafe fn free<T>(handle: *mut T) {
    if !handle.is_null() {
        // SAFETY: The caller gives it up.
        drop(unsafe { Box::from_raw(handle) });
    }
}

/// `data` is null, or has `size` bytes that stay as they are for `'a`.
pub unsafe fn bytes<'a>(data: *const std::ffi::c_void, size: usize) -> Result<&'a [u8]> {
    match size {
        0 => Ok(&[]),
        _ if data.is_null() => Err(DxtrimError::null("the data")),
        _ if size > isize::MAX as usize => Err(DxtrimError::new(DxtrimErrorKind::Argument, "the size is negative")),
        // SAFETY: It is not null, and the caller answers for the rest.
        _ => Ok(unsafe { std::slice::from_raw_parts(data.cast(), size) }),
    }
}

/// `text` is null, or ends with a zero and stays as it is for `'a`.
pub unsafe fn text<'a>(text: *const c_char) -> Result<&'a str> {
    if text.is_null() {
        return Err(DxtrimError::null("the text"));
    }
    // SAFETY: It is not null, and the caller answers for the rest.
    let text = unsafe { CStr::from_ptr(text) };
    text.to_str().map_err(|_| DxtrimError::new(DxtrimErrorKind::Argument, "the text is not UTF-8"))
}

/// A zero within it is spelt as other unprintable bytes are.
pub fn c_string(text: &str) -> CString {
    CString::new(text.replace('\0', r"\00")).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::error::{dxtrim_error_free, dxtrim_error_kind};

    #[test]
    fn a_panic_becomes_an_error_and_leaves_no_handle() {
        let mut handle = ptr::dangling_mut::<u8>();
        // SAFETY: Each pointer is valid, and the error is freed once.
        unsafe {
            let error = make(&mut handle, || panic!("on purpose"));
            assert!(handle.is_null() && matches!(dxtrim_error_kind(error), DxtrimErrorKind::Internal));
            dxtrim_error_free(error);
        }
    }
}

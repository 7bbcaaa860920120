//! Reading packs.

use std::ffi::{CString, c_char, c_void};
use std::ptr;
use std::sync::OnceLock;

use dxtrim::Pack;

use crate::boundary::{self, DxtrimBytes, c_string, free, make};
use crate::error::DxtrimError;

/// An archive that `dxtrim pack` has made. It need not be trusted.
pub struct DxtrimPack {
    /// The caller keeps its bytes for as long as this lives.
    pack: Pack<'static>,
    /// A program that knows its files' names never asks for these.
    names: OnceLock<Vec<CString>>,
}

/// The contents of one file of a pack. It can outlive the pack.
pub struct DxtrimFile(Vec<u8>);

/// Reads the index, and no block. THE BYTES ARE NOT COPIED: keep them as they are until the pack is freed.
///
/// Decoded blocks are kept until their files add up to `cache_size` bytes, and take about twice that. With 0, only the last is.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dxtrim_pack_open(
    data: *const c_void,
    size: usize,
    cache_size: usize,
    pack: *mut *mut DxtrimPack,
) -> *mut DxtrimError {
    // SAFETY: The header's rule for pointers, and this function's for its bytes.
    unsafe {
        make(pack, || {
            Ok(DxtrimPack {
                pack: Pack::open(boundary::bytes(data, size)?)?.with_cache(cache_size),
                names: OnceLock::new(),
            })
        })
    }
}

/// How many files it has.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dxtrim_pack_count(pack: *const DxtrimPack) -> usize {
    // SAFETY: The header's rule for pointers.
    unsafe { pack.as_ref() }.map_or(0, |this| this.pack.files().len())
}

/// A file's name, with `/` between its steps, or NULL past the last. They are sorted.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dxtrim_pack_name(pack: *const DxtrimPack, index: usize) -> *const c_char {
    // SAFETY: The header's rule for pointers.
    let Some(DxtrimPack { pack, names }) = (unsafe { pack.as_ref() }) else { return ptr::null() };
    let names = names.get_or_init(|| pack.files().iter().map(|file| c_string(file.name())).collect());
    names.get(index).map_or(ptr::null(), |name| name.as_ptr())
}

/// A file's size once it is unpacked, or 0 past the last.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dxtrim_pack_size(pack: *const DxtrimPack, index: usize) -> u64 {
    // SAFETY: The header's rule for pointers.
    unsafe { pack.as_ref() }.and_then(|this| this.pack.files().get(index)).map_or(0, |file| file.size())
}

/// Gives the very bytes that were packed under this name, or else an error. Only their block is decoded.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dxtrim_pack_get(
    pack: *const DxtrimPack,
    name: *const c_char,
    file: *mut *mut DxtrimFile,
) -> *mut DxtrimError {
    // SAFETY: The header's rule for pointers.
    unsafe {
        make(file, || {
            let this = pack.as_ref().ok_or_else(|| DxtrimError::null("the pack"))?;
            Ok(DxtrimFile(this.pack.get(boundary::text(name)?)?))
        })
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn dxtrim_pack_free(pack: *mut DxtrimPack) {
    // SAFETY: The header's rule for handles.
    unsafe { free(pack) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn dxtrim_file_bytes(file: *const DxtrimFile) -> DxtrimBytes {
    // SAFETY: The header's rule for pointers.
    DxtrimBytes::of(unsafe { file.as_ref() }.map(|file| file.0.as_slice()))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn dxtrim_file_free(file: *mut DxtrimFile) {
    // SAFETY: The header's rule for handles.
    unsafe { free(file) }
}

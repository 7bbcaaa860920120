//! The main job.

use std::ffi::c_void;
use std::ptr;

use dxtrim::{Options, Shader, Trimmed};

use crate::boundary::{self, DxtrimBytes, Result, free, make};
use crate::error::DxtrimError;
use crate::options::DxtrimOptions;
use crate::report::{DxtrimReport, Keeper};

/// The result of a trim.
pub struct DxtrimTrimmed {
    bytes: Vec<u8>,
    pdb: Option<Vec<u8>>,
    report: DxtrimReport,
    _keeper: Keeper,
}

fn run<'a>(
    options: Option<&DxtrimOptions>,
    job: impl FnOnce(&Options) -> std::result::Result<Trimmed<'a>, dxtrim::Error> + Send,
) -> Result<DxtrimTrimmed> {
    let (trimmed, mut keeper) = (options.unwrap_or(&DxtrimOptions::default()).run(job)??, Keeper::default());
    let (report, pdb) = (keeper.report(&trimmed.report), trimmed.pdb.map(|pdb| pdb.bytes));
    Ok(DxtrimTrimmed { bytes: trimmed.bytes.into_owned(), pdb, report, _keeper: keeper })
}

/// Trims a DXContainer, a bare DXIL program, LLVM bitcode, or a header or blob that holds those. NULL options ask for nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dxtrim_trim(
    data: *const c_void,
    size: usize,
    options: *const DxtrimOptions,
    trimmed: *mut *mut DxtrimTrimmed,
) -> *mut DxtrimError {
    // SAFETY: The header's rule for pointers.
    unsafe {
        make(trimmed, || {
            let input = boundary::bytes(data, size)?;
            run(options.as_ref(), |options| dxtrim::trim(input, options))
        })
    }
}

/// The same for one shader that has a separate PDB, which debuggers would reject once the shader's hash is another.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dxtrim_trim_with_pdb(
    data: *const c_void,
    size: usize,
    pdb: *const c_void,
    pdb_size: usize,
    options: *const DxtrimOptions,
    trimmed: *mut *mut DxtrimTrimmed,
) -> *mut DxtrimError {
    // SAFETY: The header's rule for pointers.
    unsafe {
        make(trimmed, || {
            let (input, pdb) = (boundary::bytes(data, size)?, boundary::bytes(pdb, pdb_size)?);
            run(options.as_ref(), |options| Shader::parse(input)?.trim_with_pdb(pdb, options))
        })
    }
}

/// The output.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dxtrim_trimmed_bytes(trimmed: *const DxtrimTrimmed) -> DxtrimBytes {
    // SAFETY: The header's rule for pointers.
    DxtrimBytes::of(unsafe { trimmed.as_ref() }.map(|trimmed| trimmed.bytes.as_slice()))
}

/// The output's PDB, or no bytes if the old one still fits. Name it by the report's `new_hash`, in lower-case hex, with ".pdb".
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dxtrim_trimmed_pdb(trimmed: *const DxtrimTrimmed) -> DxtrimBytes {
    // SAFETY: The header's rule for pointers.
    DxtrimBytes::of(unsafe { trimmed.as_ref() }.and_then(|trimmed| trimmed.pdb.as_deref()))
}

/// What was done.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dxtrim_trimmed_report(trimmed: *const DxtrimTrimmed) -> *const DxtrimReport {
    // SAFETY: The header's rule for pointers.
    unsafe { trimmed.as_ref() }.map_or(ptr::null(), |trimmed| &trimmed.report)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn dxtrim_trimmed_free(trimmed: *mut DxtrimTrimmed) {
    // SAFETY: The header's rule for handles.
    unsafe { free(trimmed) }
}

//! What the caller asks for.

use std::ffi::c_char;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use dxtrim::Options;

use crate::boundary::{self, Result, free, guard, into_handle};
use crate::error::{DxtrimError, DxtrimErrorKind};

/// Exports that are not shader entries are not roots.
pub const DXTRIM_SHADERS_ONLY: u32 = 1 << 0;
/// Re-encode smallest, for shaders that are stored raw or each compressed alone.
pub const DXTRIM_COMPACT: u32 = 1 << 1;
/// Instead, re-encode on byte boundaries, for shaders that are compressed together.
pub const DXTRIM_COMPRESSIBLE: u32 = 1 << 2;
/// Give a container the retail digest, whatever digest it had. This does not validate it.
pub const DXTRIM_SIGN: u32 = 1 << 3;
/// Leave the HASH part as it is even if the program changes.
pub const DXTRIM_KEEP_HASH: u32 = 1 << 4;
/// A name that matches nothing is no error. This is for one list of names over many inputs.
pub const DXTRIM_ALLOW_UNMATCHED_NAMES: u32 = 1 << 5;

/// What to do besides removing what is dead.
pub struct DxtrimOptions {
    options: Options,
    threads: usize,
}

impl Default for DxtrimOptions {
    fn default() -> Self {
        let mut options = Options::default();
        options.single_threaded = true;
        Self { options, threads: 1 }
    }
}

impl DxtrimOptions {
    /// Any threads have ended by the time that this returns, so the library can be unloaded.
    pub fn run<T: Send>(&self, job: impl FnOnce(&Options) -> T + Send) -> Result<T> {
        if self.options.single_threaded {
            return Ok(job(&self.options));
        }
        let mut threads = Vec::new();
        let spawn = |worker: rayon::ThreadBuilder| {
            std::thread::Builder::new().spawn(|| worker.run()).map(|it| threads.push(it))
        };
        let pool = rayon::ThreadPoolBuilder::new().num_threads(self.threads).spawn_handler(spawn).build();
        let done = catch_unwind(AssertUnwindSafe(|| pool.map(|pool| pool.install(|| job(&self.options)))));
        threads.into_iter().for_each(|thread| drop(thread.join()));
        let done = done.unwrap_or_else(|panic| resume_unwind(panic));
        done.map_err(|error| DxtrimError::new(DxtrimErrorKind::Internal, &error.to_string()))
    }
}

unsafe fn change(options: *mut DxtrimOptions, job: impl FnOnce(&mut DxtrimOptions) -> Result<()>) -> *mut DxtrimError {
    // SAFETY: The header's rules for pointers and for threads.
    guard(|| job(unsafe { options.as_mut() }.ok_or_else(|| DxtrimError::null("the handle of the options"))?))
}

unsafe fn add(
    options: *mut DxtrimOptions,
    list: *const c_char,
    to: fn(&mut Options) -> &mut Vec<String>,
) -> *mut DxtrimError {
    // SAFETY: The header's rule for pointers.
    unsafe { change(options, |this| boundary::text(list).map(|list| to(&mut this.options).push(list.to_owned()))) }
}

/// Options that ask for nothing.
#[unsafe(no_mangle)]
pub extern "C" fn dxtrim_options_new() -> *mut DxtrimOptions {
    into_handle(DxtrimOptions::default())
}

/// Only these entries and exports are roots: names, globs or hit groups, with `,` or `;` between.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dxtrim_options_add_exports(
    options: *mut DxtrimOptions,
    list: *const c_char,
) -> *mut DxtrimError {
    // SAFETY: The header's rule for pointers.
    unsafe { add(options, list, |options| &mut options.exports) }
}

/// Further roots, named the same way.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dxtrim_options_add_keep(options: *mut DxtrimOptions, list: *const c_char) -> *mut DxtrimError {
    // SAFETY: The header's rule for pointers.
    unsafe { add(options, list, |options| &mut options.keep) }
}

/// These are no roots, named the same way.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dxtrim_options_add_exclude(
    options: *mut DxtrimOptions,
    list: *const c_char,
) -> *mut DxtrimError {
    // SAFETY: The header's rule for pointers.
    unsafe { add(options, list, |options| &mut options.exclude) }
}

/// What to leave out, with `,` between: reflection, debug, debug-name, root-signature, private, names.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dxtrim_options_add_strip(
    options: *mut DxtrimOptions,
    list: *const c_char,
) -> *mut DxtrimError {
    // SAFETY: The header's rule for pointers.
    unsafe {
        change(options, |this| {
            let words: std::result::Result<Vec<_>, _> = boundary::text(list)?.split(',').map(str::parse).collect();
            this.options.strip.append(&mut words?);
            Ok(())
        })
    }
}

/// `flags` are DXTRIM_COMPACT and its like, with `|` between. Those that are not given are turned off.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dxtrim_options_set_flags(options: *mut DxtrimOptions, flags: u32) -> *mut DxtrimError {
    let set = |DxtrimOptions { options, .. }: &mut DxtrimOptions| {
        let switches = [
            (DXTRIM_SHADERS_ONLY, &mut options.shaders_only),
            (DXTRIM_COMPACT, &mut options.compact),
            (DXTRIM_COMPRESSIBLE, &mut options.compressible),
            (DXTRIM_SIGN, &mut options.sign),
            (DXTRIM_KEEP_HASH, &mut options.keep_hash),
            (DXTRIM_ALLOW_UNMATCHED_NAMES, &mut options.allow_unmatched_names),
        ];
        if switches.iter().fold(flags, |unknown, (flag, _)| unknown & !flag) != 0 {
            return Err(DxtrimError::new(DxtrimErrorKind::Argument, "a flag is not known"));
        }
        switches.into_iter().for_each(|(flag, switch)| *switch = flags & flag != 0);
        Ok(())
    };
    // SAFETY: The header's rule for pointers.
    unsafe { change(options, set) }
}

/// Each trim starts and ends this many threads, which pays from about a megabyte. 0 is one for each core. With 1, the
/// default, the caller's thread does it all. The output is the same.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dxtrim_options_set_threads(options: *mut DxtrimOptions, count: u32) -> *mut DxtrimError {
    const MOST: u32 = 256;
    let set = |this: &mut DxtrimOptions| {
        (this.threads, this.options.single_threaded) = (count.min(MOST) as usize, count == 1);
        Ok(())
    };
    // SAFETY: The header's rule for pointers.
    unsafe { change(options, set) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn dxtrim_options_free(options: *mut DxtrimOptions) {
    // SAFETY: The header's rule for handles.
    unsafe { free(options) }
}

//! Writes a file beside its path and then renames it, so that the path holds the old bytes or the new, whole.
//!
//! The new file is another file. So other hard links to the old one keep the old bytes, as a cache needs them to.

use std::fs::{self, File, Metadata, Permissions};
use std::io::{self, Write};
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};
use tempfile::NamedTempFile;

use super::terminal;

/// Starts the name of a file that is still being written. One is left behind only if the process is killed.
pub const TEMPORARY_PREFIX: &str = ".dxtrim-";
const LONGEST_PAUSE: Duration = Duration::from_millis(512);

/// Writes a file that was not there.
pub fn create(path: &Path, bytes: &[u8], permissions: Option<&Permissions>) -> io::Result<()> {
    rename(write_beside(path, bytes, permissions, 0, |_| Ok(()))?, path)
}

/// Replaces the output of an earlier run, which can be made again.
pub fn overwrite(path: &Path, bytes: &[u8], old: &Metadata) -> io::Result<()> {
    let adopt = |file: &File| keep::owner(file, old).or(Ok(()));
    let temporary = write_beside(path, bytes, Some(&old.permissions()), bytes.len(), adopt)?;
    rename_over(temporary, path, old)
}

/// Creates or overwrites a file that is too large to hold. It will have `size` bytes or more.
pub fn stream<T>(
    path: &Path,
    old: Option<&Metadata>,
    size: u64,
    write: impl FnOnce(&mut File) -> Result<T>,
) -> Result<T> {
    let cannot_write = || format!("cannot write {}", terminal::path(path));
    let mut temporary = begin_beside(path, old.is_some(), size).with_context(cannot_write)?;
    let written = write(temporary.as_file_mut())?;
    let renamed = match old {
        Some(old) => {
            let _ = keep::owner(temporary.as_file(), old);
            let _ = temporary.as_file().set_permissions(old.permissions());
            rename_over(temporary, path, old)
        }
        None => rename(temporary, path),
    };
    renamed.with_context(cannot_write).map(|()| written)
}

/// Replaces the only copy of something. Nothing but its bytes may change, and those must outlast a power cut.
pub fn rewrite(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let old = path.metadata()?;
    let temporary = write_beside(path, bytes, Some(&old.permissions()), bytes.len(), |file| {
        keep::owner(file, &old)?;
        keep::extended_attributes(file, path);
        Ok(())
    })?;
    temporary.as_file().sync_data()?;
    rename_over(temporary, path, &old)
}

/// On Windows, permissions include every attribute, such as hidden.
fn write_beside(
    path: &Path,
    bytes: &[u8],
    permissions: Option<&Permissions>,
    reserved: usize,
    adopt: impl FnOnce(&File) -> io::Result<()>,
) -> io::Result<NamedTempFile> {
    let mut temporary = begin_beside(path, permissions.is_some(), reserved as u64)?;
    let file = temporary.as_file_mut();
    file.write_all(bytes)?;
    adopt(file)?;
    // Last, since a write or a new owner clears some bits. Some file systems have none to set.
    if let Some(permissions) = permissions {
        let _ = file.set_permissions(permissions.clone());
    }
    Ok(temporary)
}

/// A file that `is_private` gets its permissions once it is written.
#[cfg_attr(not(target_os = "linux"), expect(unused_variables, reason = "only some systems have a use for them"))]
fn begin_beside(path: &Path, is_private: bool, size: u64) -> io::Result<NamedTempFile> {
    let mut options = File::options();
    options.write(true).create_new(true);
    #[cfg(unix)]
    if is_private {
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    }
    let folder = path.parent().unwrap_or(Path::new(""));
    let temporary = tempfile::Builder::new().prefix(TEMPORARY_PREFIX).make_in(folder, |path| options.open(path))?;
    // Without its blocks reserved, ext4 would write the file out before it let a rename over another return.
    #[cfg(target_os = "linux")]
    if size > 0 {
        let _ = rustix::fs::fallocate(temporary.as_file(), rustix::fs::FallocateFlags::empty(), 0, size);
    }
    Ok(temporary)
}

/// Not `persist`, which on Windows resets the attributes and fails on a path of 260 characters.
fn rename(temporary: NamedTempFile, path: &Path) -> io::Result<()> {
    let mut temporary = temporary.into_temp_path();
    let mut pause = Duration::from_millis(1);
    while let Err(error) = fs::rename(&temporary, path) {
        // Windows refuses while the file is open: in a virus scanner, or in a thread that reads a hard link to it.
        if !cfg!(windows) || error.kind() != io::ErrorKind::PermissionDenied || pause > LONGEST_PAUSE {
            return Err(error);
        }
        std::thread::sleep(pause);
        pause *= 2;
    }
    temporary.disable_cleanup(true);
    Ok(())
}

fn rename_over(temporary: NamedTempFile, path: &Path, old: &Metadata) -> io::Result<()> {
    let mut permissions = old.permissions();
    if !cfg!(windows) || !permissions.readonly() {
        return rename(temporary, path);
    }
    #[expect(clippy::permissions_set_readonly_false, reason = "only Windows gets here: it replaces no read-only file")]
    permissions.set_readonly(false);
    fs::set_permissions(path, permissions)?;
    rename(temporary, path).inspect_err(|_| drop(fs::set_permissions(path, old.permissions())))
}

#[cfg(unix)]
mod keep {
    use std::fs::{File, Metadata};
    use std::io;
    use std::os::unix::fs::{MetadataExt, fchown};
    use std::path::Path;

    use xattr::FileExt;

    pub fn owner(file: &File, old: &Metadata) -> io::Result<()> {
        let Err(error) = fchown(file, Some(old.uid()), Some(old.gid())) else { return Ok(()) };
        // Some file systems give all files one owner, and refuse to be told so.
        let new = file.metadata()?;
        if (new.uid(), new.gid()) == (old.uid(), old.gid()) {
            return Ok(());
        }
        let advice = "its owner and group cannot be kept; run as its owner, or use --out-dir";
        Err(io::Error::new(error.kind(), format!("{advice}: {error}")))
    }

    /// All that this user may read and set. On Linux, the access control list is one.
    pub fn extended_attributes(file: &File, old: &Path) {
        // The folder may have handed a list down that the old file did not have.
        let _ = file.remove_xattr("system.posix_acl_access");
        for name in xattr::list(old).into_iter().flatten() {
            if let Ok(Some(value)) = xattr::get(old, &name) {
                let _ = file.set_xattr(&name, &value);
            }
        }
    }
}

/// Windows carries an owner and an access control list over only in `ReplaceFile`, which can stop half-way.
#[cfg(not(unix))]
mod keep {
    use std::fs::{File, Metadata};
    use std::io;
    use std::path::Path;

    pub fn owner(_: &File, _: &Metadata) -> io::Result<()> {
        Ok(())
    }

    pub fn extended_attributes(_: &File, _: &Path) {}
}

//! Where a path leads, whatever links, mounts, letter case and `..` it goes through.

use std::ffi::OsString;
use std::fs::Metadata;
use std::io::ErrorKind;
use std::path::{Component, Path, PathBuf, Prefix};

use foldhash::HashMap;

use super::terminal;

/// The absolute path, without links, of something that exists.
pub fn real_path(path: &Path) -> PathBuf {
    let path = if path.as_os_str().is_empty() { Path::new(".") } else { path };
    // Windows cannot name the volume of some RAM disks and virtual drives.
    path.canonicalize().or_else(|_| std::path::absolute(path)).unwrap_or_else(|_| path.to_owned())
}

/// Such as `NUL` or `\\.\pipe\NAME`, of which Windows gives no metadata.
pub fn is_windows_device(path: &Path) -> bool {
    let is_device = |path: PathBuf| match path.components().next() {
        Some(Component::Prefix(prefix)) => {
            matches!(prefix.kind(), Prefix::DeviceNS(name) if name.eq_ignore_ascii_case("pipe") || path.parent().is_none())
        }
        _ => false,
    };
    cfg!(windows) && std::path::absolute(path).is_ok_and(is_device)
}

/// Whether this system's usual file systems do.
pub const IGNORES_CASE: bool = cfg!(any(windows, target_os = "macos"));

/// The same for all paths that differ only in letter case.
pub fn without_case(path: &Path) -> OsString {
    path.to_string_lossy().to_lowercase().into()
}

/// A folder that exists or could be made.
#[derive(Clone)]
pub struct Folder {
    /// The same for all paths that lead there.
    pub place: PathBuf,
    pub exists: bool,
}

/// Gives each folder one name. It asks the file system once for a folder, and for a file only if that is a link.
#[derive(Default)]
pub struct Places {
    /// Each folder as it was spelled, or why none can be there.
    folders: HashMap<PathBuf, Result<Folder, String>>,
    /// The first name seen for each device and inode.
    #[cfg(unix)]
    names: HashMap<(u64, u64), PathBuf>,
}

impl Places {
    /// The entry in a folder that holds the bytes of `path`. Hard links are two such entries: replacing one leaves
    /// the other as it was.
    pub fn file(&mut self, path: &Path, is_link: bool) -> PathBuf {
        let target = is_link.then(|| real_path(path));
        let path = target.as_deref().unwrap_or(path);
        match (self.folder_of(path), path.file_name()) {
            (Ok(folder), Some(name)) => folder.place.join(name),
            _ => path.to_owned(),
        }
    }

    pub fn folder_of(&mut self, file: &Path) -> Result<Folder, String> {
        self.folder(file.parent().unwrap_or(file))
    }

    pub fn folder(&mut self, path: &Path) -> Result<Folder, String> {
        if let Some(known) = self.folders.get(path) {
            return known.clone();
        }
        let folder = self.look_up(if path.as_os_str().is_empty() { Path::new(".") } else { path });
        self.folders.insert(path.to_owned(), folder.clone());
        folder
    }

    fn look_up(&mut self, path: &Path) -> Result<Folder, String> {
        let error = match path.metadata() {
            Ok(metadata) if metadata.is_dir() => return Ok(Folder { place: self.name(path, &metadata), exists: true }),
            Err(error) if !path.is_symlink() => error,
            _ => return Err(format!("{} is not a folder", terminal::path(path))),
        };
        let is_missing = matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory);
        match path.components().next_back() {
            Some(Component::Normal(name)) if is_missing => {
                let parent = self.folder_of(path)?;
                let place = parent.place.join(name);
                // After `new/..`, a path is back among things that exist.
                let may_exist = parent.exists && place.symlink_metadata().is_ok() && place != path;
                if may_exist { self.folder(&place) } else { Ok(Folder { place, exists: false }) }
            }
            Some(Component::ParentDir) if is_missing => {
                let below = self.folder_of(path)?;
                self.folder_of(&below.place)
            }
            _ => Err(format!("{}: {error}", terminal::path(path))),
        }
    }

    /// A folder can be mounted twice, and a real path keeps the letter case that it was given.
    #[cfg(unix)]
    fn name(&mut self, folder: &Path, metadata: &Metadata) -> PathBuf {
        use std::os::unix::fs::MetadataExt;
        self.names.entry((metadata.dev(), metadata.ino())).or_insert_with(|| real_path(folder)).clone()
    }

    #[cfg(not(unix))]
    fn name(&mut self, folder: &Path, _: &Metadata) -> PathBuf {
        real_path(folder)
    }
}

/// The places of some files, to look others up among.
pub struct FileSet {
    pub places: Vec<PathBuf>,
    by_folded_place: HashMap<OsString, Vec<usize>>,
}

impl FileSet {
    pub fn new(places: Vec<PathBuf>) -> Self {
        let mut by_folded_place: HashMap<OsString, Vec<usize>> = HashMap::default();
        for (index, place) in places.iter().enumerate() {
            by_folded_place.entry(without_case(place)).or_default().push(index);
        }
        Self { places, by_folded_place }
    }

    /// The first of the files that is at `place`. Whether letter case counts there is for the file system to say.
    pub fn find(&self, place: &Path) -> Option<usize> {
        let is_same = |other: &Path| other == place || same_file::is_same_file(other, place).unwrap_or(false);
        self.by_folded_place.get(&without_case(place))?.iter().copied().find(|&index| is_same(&self.places[index]))
    }
}

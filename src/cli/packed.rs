//! Lets a command that only reads take a pack for a folder.

use std::fs::File;
use std::io::{Cursor, Read};
use std::sync::Arc;

use anyhow::{Context, Result};
use dxtrim::Pack;

use super::source::{Entry, Origin, Source};
use super::walk::Listing;

/// Threads work on files that are some way apart, and so on several blocks.
const CACHE_SIZE: usize = 64 << 20;

/// Puts its files in the place of each pack that an argument names.
pub fn expand(mut listing: Listing) -> Result<Listing> {
    for mut source in std::mem::take(&mut listing.files) {
        let opened = match &mut source.entry {
            Entry::Held(bytes) => Pack::starts(bytes).then(|| Pack::from_reader(Cursor::new(std::mem::take(bytes)))),
            Entry::Stream => None,
            _ => (source.origin == Origin::Named).then(|| open_if_pack(&source)).flatten().map(Pack::from_reader),
        };
        let Some(pack) = opened else {
            listing.files.push(source);
            continue;
        };
        let pack = Arc::new(pack.with_context(|| source.label())?.with_cache(CACHE_SIZE));
        let mut positions: Vec<usize> = (0..pack.files().len()).collect();
        positions.sort_by_key(|&position| pack.files()[position].position());
        listing.is_single = false;
        listing.files.extend(positions.into_iter().map(|position| {
            let mut path = source.path.clone().into_os_string();
            path.extend([":".as_ref(), pack.files()[position].name().as_ref()] as [&std::ffi::OsStr; 2]);
            Source {
                path: path.into(),
                origin: Origin::Found { depth: 1 },
                entry: Entry::Packed(pack.clone(), position),
            }
        }));
    }
    Ok(listing)
}

/// Whatever is wrong with any other file is for the command to say.
pub fn open_if_pack(source: &Source) -> Option<File> {
    let (mut file, mut start) = (File::open(&source.path).ok()?, [0; 8]);
    file.read_exact(&mut start).ok()?;
    Pack::starts(&start).then_some(file)
}

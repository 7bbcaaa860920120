//! Reads both sides. Most files of two builds are the same, and those are not parsed.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use anyhow::{Context, Result, bail, ensure};
use dxtrim::{Options, Sizes};
use foldhash::HashMap;

use super::build::{Build, Builds, Key, Unchanged};
use super::saved;
use crate::cli::args::DiffArguments;
use crate::cli::batch::{Batch, Voice};
use crate::cli::packed;
use crate::cli::read::{Contents, Finding, read};
use crate::cli::source::{Entry, Source};
use crate::cli::terminal::{self, counted};
use crate::cli::triage::Outcome;
use crate::cli::walk::{self, Listing};

/// Of a report, or of anything that is piped in.
const MAX_HELD: u64 = 1 << 30;

enum Side {
    Saved(Build),
    Files(Listing),
}

enum Measured {
    /// Its size. The other side has the same file.
    Same(usize),
    Parsed(Box<Sizes>),
}

pub fn both(arguments: &DiffArguments) -> Result<Builds> {
    ensure!(
        arguments.old.as_os_str() != "-" || arguments.new.as_os_str() != "-",
        "only one side can be standard input"
    );
    let mut meter =
        Meter { arguments, batch: Batch::always_threaded(&arguments.threads)?, unchanged: Unchanged::default() };
    let (old, new) = rayon::join(|| Side::open(&arguments.old), || Side::open(&arguments.new));
    let (mut old, new) = (old?, new?);
    let new = match (new, &mut old) {
        (Side::Saved(build), _) => build,
        (Side::Files(listing), Side::Saved(_)) => meter.measure(&arguments.new, listing, &mut Vec::new())?,
        (Side::Files(listing), Side::Files(others)) => meter.measure(&arguments.new, listing, &mut others.files)?,
    };
    let old = match old {
        Side::Saved(build) => build,
        Side::Files(listing) => meter.measure(&arguments.old, listing, &mut Vec::new())?,
    };
    for (side, build, other) in [(&arguments.old, &old, &new), (&arguments.new, &new, &old)] {
        if let Some(key) = other.shaders.keys().find(|key| build.skipped.contains(&key.file)) {
            bail!("{}: {} is a shader only on the other side; -v says why", terminal::path(side), key.file);
        }
    }
    Ok(Builds { old, new, unchanged: meter.unchanged })
}

impl Side {
    fn open(path: &Path) -> Result<Self> {
        let mut listing = walk::list(&[path.to_owned()], None);
        let ([source], true) = (listing.files.as_mut_slice(), listing.is_single) else {
            return Ok(Self::Files(listing));
        };
        let label = source.label();
        match hold(source).context(label.clone())? {
            Some(bytes) if saved::starts(&bytes[..bytes.len().min(64)]) => {
                return saved::read(&bytes).map(Self::Saved).context(label);
            }
            Some(bytes) => source.entry = Entry::Held(bytes),
            None => {}
        }
        packed::expand(listing).map(Self::Files)
    }
}

/// All of a report or a stream. `None` for another file.
fn hold(source: &Source) -> Result<Option<Vec<u8>>> {
    let mut reader: Box<dyn Read> =
        if source.is_standard_input() { Box::new(io::stdin()) } else { Box::new(File::open(&source.path)?) };
    let mut bytes = Vec::new();
    reader.by_ref().take(64).read_to_end(&mut bytes)?;
    if !saved::starts(&bytes) {
        if !source.is_stream() {
            return Ok(None);
        }
        if !dxtrim::Pack::starts(&bytes) {
            dxtrim::may_hold_shaders(&bytes, dxtrim::Sources::All)?;
        }
    }
    ensure!(
        (reader.take(MAX_HELD).read_to_end(&mut bytes)? as u64) < MAX_HELD,
        "over the limit of {} GiB",
        MAX_HELD >> 30
    );
    Ok(Some(bytes))
}

struct Meter<'a> {
    arguments: &'a DiffArguments,
    batch: Batch,
    unchanged: Unchanged,
}

impl Meter<'_> {
    /// Takes out of `others` the files that `listing` has the same.
    fn measure(&mut self, side: &Path, mut listing: Listing, others: &mut Vec<Source>) -> Result<Build> {
        let (mut build, mut failed) = (Build { is_one_file: listing.is_single, ..Build::default() }, 0);
        let twins: HashMap<String, usize> = others.iter().map(Source::name).zip(0..).collect();
        // A pack is slow to read in any order but its own.
        if others.first().is_some_and(Source::is_packed) && !listing.files.first().is_some_and(Source::is_packed) {
            listing.files.sort_by_cached_key(|file| twins.get(&file.name()).copied());
        }
        self.batch.listing = listing;
        self.batch.listing.has_shaders_elsewhere = self.unchanged.count > 0;
        let files = &self.batch.listing.files;
        let is_same: Vec<AtomicBool> = others.iter().map(|_| AtomicBool::new(false)).collect();

        let measure = |index: usize, input: &Contents| {
            let has_same_bytes =
                |&&twin: &&usize| read(&others[twin]).is_ok_and(|other| other.bytes() == input.bytes());
            let twin = twins.get(&files[index].name()).filter(has_same_bytes);
            twin.inspect(|&&twin| is_same[twin].store(true, Relaxed));
            input.each(&without_threads(), |bytes, _| match twin {
                Some(_) => Ok(Measured::Same(bytes.len())),
                None => Ok(Measured::Parsed(Box::new(dxtrim::breakdown(bytes)?))),
            })
        };
        let voice = Voice { shows_progress: true, lists_skipped: self.arguments.verbose };
        let run = self.batch.run(voice, measure, |index, outcome| {
            if matches!(outcome, Outcome::Skipped) {
                build.skipped.insert(files[index].name());
            }
            for Finding { member, result } in outcome.findings() {
                match result {
                    Ok(Measured::Same(size)) => self.unchanged.add(size),
                    Ok(Measured::Parsed(sizes)) => {
                        _ = build.shaders.insert(Key { file: files[index].name(), member }, *sizes)
                    }
                    Err(error) => {
                        failed += 1;
                        terminal::error(format_args!("{}: {error:#}", files[index].label_of(member.as_deref())));
                    }
                }
            }
            Ok(())
        });
        run.with_context(|| terminal::path(side))?;
        ensure!(failed == 0, "nothing was compared, because {} cannot be read", counted(failed, "shader"));
        let mut is_same = is_same.into_iter();
        others.retain(|_| is_same.next().is_some_and(|is_same| !is_same.into_inner()));
        Ok(build)
    }
}

fn without_threads() -> Options {
    let mut options = Options::default();
    options.single_threaded = true;
    options
}

//! Decides which files have to be shaders, so that no command passes on what it did not see.

use std::ffi::OsString;
use std::fmt::Display;

use anyhow::{Error, Result, bail, ensure};
use foldhash::HashSet;
use rayon::prelude::*;

use super::read::{Finding, Kind, Reader};
use super::source::{Origin, Source};
use super::terminal::{self, FAINT, counted, say};
use super::walk::Listing;

/// The extensions that only shaders and bitcode have.
const EXTENSIONS: [&str; 5] = ["bc", "cso", "dxbc", "dxil", "fxo"];
/// How many wrong inputs an error names.
const SHOWN: usize = 10;

/// Fails if an argument names something that never was a shader. The command line is wrong then, and the rest of it
/// may not mean what it says either. A damaged shader is left to fail in its turn, as is a file that is alone.
pub fn check_named_files(files: &[Source], reader: &Reader) -> Result<()> {
    if files.len() < 2 {
        return Ok(());
    }
    let named = files.par_iter().filter(|source| source.origin == Origin::Named);
    let named: Vec<(&Source, Kind)> = named.map(|source| (source, reader.kind(source))).collect();
    let mut extensions = Extensions::new();
    named.iter().for_each(|&(source, kind)| extensions.learn(source, kind));

    let mut wrong = Vec::new();
    for (source, kind) in named {
        let is_meant = kind == Kind::Shader || kind == Kind::Stub && extensions.has(source);
        if !is_meant && let Err(error) = reader.read(source) {
            wrong.push(format!("{}: {error:#}", source.label()));
        }
    }
    if wrong.len() > SHOWN {
        let more = wrong.drain(SHOWN..).count();
        wrong.push(format!("and {}", counted(more, "more input")));
    }
    ensure!(wrong.is_empty(), "nothing was written, because of\n  {}", wrong.join("\n  "));
    Ok(())
}

pub enum Outcome<T> {
    /// What came of each shader of a file. A file that should have had some, and cannot be read, counts as one.
    Shaders(Vec<Finding<T>>),
    /// It was met in a folder, and is something else.
    Skipped,
}

impl<T> Outcome<T> {
    fn of(result: Result<Vec<Finding<T>>>) -> Self {
        Self::Shaders(result.unwrap_or_else(|error| vec![Finding { member: None, result: Err(error) }]))
    }

    pub fn findings(self) -> Vec<Finding<T>> {
        if let Self::Shaders(findings) = self { findings } else { Vec::new() }
    }
}

/// Takes the result for each file of a listing, and reports its outcome.
pub struct Triage<'a, T> {
    listing: &'a Listing,
    lists_skipped: bool,
    report: &'a mut dyn FnMut(usize, Outcome<T>) -> Result<()>,
    extensions: Extensions,
    /// These wait for the end, when the run's extensions are known.
    stubs: Vec<(usize, Error)>,
    skipped: usize,
}

impl<'a, T> Triage<'a, T> {
    pub fn new(
        listing: &'a Listing,
        lists_skipped: bool,
        report: &'a mut dyn FnMut(usize, Outcome<T>) -> Result<()>,
    ) -> Self {
        Self { listing, lists_skipped, report, extensions: Extensions::new(), stubs: Vec::new(), skipped: 0 }
    }

    pub fn add(&mut self, index: usize, result: Result<Vec<Finding<T>>>) -> Result<()> {
        let (source, kind) = (&self.listing.files[index], Kind::of(&result));
        self.extensions.learn(source, kind);
        let is_found = source.origin != Origin::Named;
        match result {
            Err(why) if is_found && kind == Kind::Other => self.skip(index, &why)?,
            Err(why) if is_found && kind == Kind::Stub => self.stubs.push((index, why)),
            result => (self.report)(index, Outcome::of(result))?,
        }
        Ok(())
    }

    /// Fails if every file was skipped.
    pub fn finish(mut self) -> Result<()> {
        let Listing { files, left_out, .. } = self.listing;
        for (index, why) in std::mem::take(&mut self.stubs) {
            match self.extensions.has(&files[index]) {
                true => (self.report)(index, Outcome::of(Err(why)))?,
                false => self.skip(index, &why)?,
            }
        }
        if self.lists_skipped {
            left_out.iter().for_each(|left_out| say_skipped(&terminal::path(&left_out.path), left_out.why));
        }
        if self.skipped == files.len() && !self.listing.has_shaders_elsewhere {
            let has_more_to_say = !self.lists_skipped && files.len() + left_out.len() > 0;
            bail!("no shader found{}", if has_more_to_say { "; -v lists what was skipped" } else { "" });
        }
        Ok(())
    }

    fn skip(&mut self, index: usize, why: &Error) -> Result<()> {
        self.skipped += 1;
        if self.lists_skipped {
            say_skipped(&self.listing.files[index].label(), why);
        }
        (self.report)(index, Outcome::Skipped)
    }
}

fn say_skipped(label: &str, why: impl Display) {
    say(format_args!("{FAINT}skipped{FAINT:#} {label}: {why:#}"));
}

pub fn is_named_like_a_shader(source: &Source) -> bool {
    Extensions::new().has(source)
}

/// The extensions that shaders have, in general and in this run, in lower case.
struct Extensions(HashSet<OsString>);

impl Extensions {
    fn new() -> Self {
        Self(EXTENSIONS.into_iter().map(OsString::from).collect())
    }

    fn learn(&mut self, source: &Source, kind: Kind) {
        if let (Kind::Shader, Some(extension)) = (kind, source.path.extension()) {
            self.0.insert(extension.to_ascii_lowercase());
        }
    }

    fn has(&self, source: &Source) -> bool {
        source.path.extension().is_some_and(|extension| self.0.contains(&extension.to_ascii_lowercase()))
    }
}

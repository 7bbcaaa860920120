//! `dxtrim unpack`.

use std::cell::LazyCell;
use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Cursor, Read, Write};
use std::sync::Mutex;

use anyhow::{Context, Error, Result, ensure};
use dxtrim::{MAX_INPUT_SIZE, Pack, PackedFile, Unpacked, printable};
use foldhash::HashMap;
use glob::Pattern;
use serde_json::json;

use super::args::UnpackArguments;
use super::below::{Place, Plan};
use super::json::{self, FileList};
use super::replace;
use super::source::Source;
use super::status::Status;
use super::terminal::{self, STRONG, counted, number, say};

/// How many damaged files are named without `-v`. They go by the block.
const SHOWN: usize = 10;

type Failures<'p> = BTreeMap<&'p str, Error>;

pub fn run(arguments: &UnpackArguments) -> Result<Status> {
    let source = Source::named(arguments.file.clone());
    let pack = open(&source).with_context(|| source.label());
    let done = pack.as_ref().map_err(|error| anyhow::anyhow!("{error:#}")).and_then(|pack| {
        let files = select(pack, &arguments.names).with_context(|| source.label())?;
        Ok((if arguments.job.list { Failures::new() } else { unpack(pack, &files, arguments)? }, files))
    });
    if arguments.json {
        print_json(&done)?;
    }
    let (failures, files) = done?;
    if arguments.job.list && !arguments.json {
        list(&files, arguments.verbose)?;
    }
    for (name, error) in failures.iter().take(if arguments.verbose { usize::MAX } else { SHOWN }) {
        terminal::error(format_args!("{}:{}: {error:#}", source.label(), printable(name.as_bytes())));
    }
    ensure!(
        failures.is_empty(),
        "{}: {} of {} failed",
        source.label(),
        number(failures.len()),
        counted(files.len(), "file")
    );
    if !arguments.quiet && !arguments.job.list {
        let (size, verb) = (number(total_size(&files)), if arguments.job.check { "checked" } else { "unpacked" });
        say(format_args!(
            "{STRONG}{}{STRONG:#}: {verb} {}, {size} bytes",
            source.label(),
            counted(files.len(), "file")
        ));
    }
    Ok(Status::Done)
}

/// The index is at the end, so a stream has to be held.
fn open(source: &Source) -> Result<Pack<'static>> {
    let hold = |stream: &mut dyn Read| {
        let mut bytes = Vec::new();
        stream.take(8).read_to_end(&mut bytes)?;
        if Pack::starts(&bytes) {
            stream.read_to_end(&mut bytes)?;
        }
        Ok(Pack::from_reader(Cursor::new(bytes))?)
    };
    if source.is_standard_input() {
        return hold(&mut io::stdin());
    }
    ensure!(!source.path.is_dir(), "it is a folder");
    let mut file = File::open(&source.path)?;
    if file.metadata()?.is_file() { Ok(Pack::from_reader(file)?) } else { hold(&mut file) }
}

/// Each name is a file's, a folder's or a wildcard, and has to match.
fn select<'p>(pack: &'p Pack, names: &[String]) -> Result<Vec<&'p PackedFile>> {
    let mut selected: Vec<&PackedFile> = pack.files().iter().filter(|_| names.is_empty()).collect();
    let as_printed: LazyCell<HashMap<String, &PackedFile>, _> =
        LazyCell::new(|| pack.files().iter().map(|file| (printable(file.name().as_bytes()), file)).collect());
    for name in names {
        let before = selected.len();
        selected.extend(pack.find(name).or_else(|| as_printed.get(name).copied()));
        if selected.len() == before {
            let path = name.replace('\\', "/");
            let path = path.trim_start_matches("./").trim_end_matches('/');
            selected.extend(starting_with(pack, &format!("{path}/")));
            let pattern = Pattern::new(&path.replace('[', "[[]"));
            let matches = |file: &&PackedFile| pattern.as_ref().is_ok_and(|pattern| pattern.matches(file.name()));
            let before_wildcard = path.split(['*', '?']).next().unwrap_or(path);
            selected.extend(starting_with(pack, before_wildcard).iter().filter(matches));
        }
        ensure!(selected.len() > before, "it has no file {}; --list shows them", printable(name.as_bytes()));
    }
    selected.sort_by_key(|file| file.name());
    selected.dedup_by_key(|file| file.name());
    Ok(selected)
}

fn starting_with<'p>(pack: &'p Pack, start: &str) -> &'p [PackedFile] {
    let from_there = &pack.files()[pack.files().partition_point(|file| file.name() < start)..];
    &from_there[..from_there.partition_point(|file| file.name().starts_with(start))]
}

fn unpack<'p>(pack: &Pack, files: &[&'p PackedFile], arguments: &UnpackArguments) -> Result<Failures<'p>> {
    let plan = arguments.job.out_dir.as_ref().map(|folder| Plan::new(folder, files, &arguments.file)).transpose()?;
    plan.iter().try_for_each(Plan::make_folders)?;
    let write = |file: &PackedFile, contents: Unpacked| match plan.as_ref().map(|plan| &plan.places[file.name()]) {
        Some(Place { path, old }) => {
            let reserved = if old.is_some() { file.size().min(MAX_INPUT_SIZE as u64) } else { 0 };
            replace::stream(path, old.as_ref(), reserved, |out| Ok(contents.write_to(out)?))
        }
        None => Ok(contents.write_to(io::sink())?),
    };

    let _pool = arguments.threads.start()?;
    let (progress, failures) =
        (terminal::progress(!arguments.quiet, total_size(files), "{bytes}/{total_bytes}"), Mutex::default());
    pack.for_each(files.iter().copied(), |file, contents| {
        if let Err(error) = write(file, contents) {
            Failures::insert(&mut failures.lock().expect("nothing panics under this lock"), file.name(), error);
        }
        progress.inc(file.size());
    });
    progress.finish_and_clear();
    plan.iter().try_for_each(Plan::check_twins)?;
    Ok(failures.into_inner().expect("nothing panics under this lock"))
}

fn total_size(files: &[&PackedFile]) -> u64 {
    files.iter().map(|file| file.size()).sum()
}

fn list(files: &[&PackedFile], with_sizes: bool) -> Result<()> {
    let (mut out, width) =
        (terminal::text_out(), files.iter().map(|file| number(file.size()).len()).max().unwrap_or(0));
    for file in files {
        if with_sizes {
            write!(out, "{:>width$}  ", number(file.size()))?;
        }
        writeln!(out, "{}", printable(file.name().as_bytes()))?;
    }
    Ok(out.flush()?)
}

fn print_json(done: &Result<(Failures, Vec<&PackedFile>)>) -> Result<()> {
    let mut list = FileList::begin()?;
    let nothing = Default::default();
    let (failures, files) = done.as_ref().unwrap_or(&nothing);
    for file in files {
        list.add(
            &json!({ "name": file.name(), "size": file.size(), "error": json::message(failures.get(file.name())) }),
        )?;
    }
    list.end(json!({ "files": files.len(), "failed": failures.len(), "size": total_size(files) }), done.as_ref().err())
}

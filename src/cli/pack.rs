//! `dxtrim pack`.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use dxtrim::{PackOptions, PackReport, PackedFile, Packer};
use same_file::Handle;
use serde_json::{Value, json};

use super::args::PackArguments;
use super::place::{is_windows_device, real_path, without_case};
use super::source::{Entry, Origin, Source};
use super::status::Status;
use super::terminal::{self, GOOD, STRONG, counted, number, say};
use super::walk::{self, LeftOut};
use super::{json, packed, replace, triage};

/// How many things of a kind are named without `-v`.
const SHOWN: usize = 10;

/// What is to go into the pack.
#[derive(Default)]
struct Contents {
    by_name: BTreeMap<String, Source>,
    left_out: Vec<LeftOut>,
}

pub fn run(arguments: &PackArguments, response_files: &[PathBuf]) -> Result<Status> {
    if arguments.output.as_os_str() == "-" {
        terminal::check_bytes_out(arguments.json)?;
    }
    let packed =
        Contents::list(arguments, response_files).and_then(|contents| Ok((write(arguments, &contents)?, contents)));
    if arguments.json {
        json::print(&as_json(arguments, &packed))?;
    }
    let (report, contents) = packed?;
    tell(arguments, &report, &contents);
    Ok(Status::Done)
}

impl Contents {
    fn list(arguments: &PackArguments, response_files: &[PathBuf]) -> Result<Self> {
        let listing = walk::list(&arguments.inputs, None);
        let mut contents = Self { left_out: listing.left_out, ..Self::default() };
        let output = arguments.output.is_file().then(|| real_path(&arguments.output));
        let is_output = |path: &Path| output.as_ref().is_some_and(|output| *output == real_path(path));
        let redirected = (arguments.output.as_os_str() == "-").then(redirected_output).flatten();
        let is_redirected = |path: &Path| {
            redirected.as_ref().is_some_and(|output| Handle::from_path(path).is_ok_and(|file| file == *output))
        };
        ensure!(!response_files.iter().any(|path| is_output(path)), "the pack would overwrite a response file");
        for source in listing.files {
            let label = source.label();
            match &source.entry {
                Entry::Stream => bail!("{label} has no name to pack it under"),
                Entry::Unlisted(cause) => bail!("{label}: {cause}"),
                Entry::DanglingLink if triage::is_named_like_a_shader(&source) => {
                    bail!("{label}: it is a link to nothing")
                }
                Entry::DanglingLink => {
                    contents.left_out.push(LeftOut { path: source.path, why: "it is a link to nothing" })
                }
                _ if is_redirected(&source.path) => {
                    contents.left_out.push(LeftOut { path: source.path, why: "it is the pack that is being written" });
                }
                _ if is_output(&source.path) => {
                    let is_earlier_pack = source.origin != Origin::Named && packed::open_if_pack(&source).is_some();
                    ensure!(is_earlier_pack, "the pack would overwrite the input {label}");
                    contents.left_out.push(LeftOut { path: source.path, why: "it is the pack that is being written" });
                }
                _ => contents.add(source).context(label)?,
            }
        }
        ensure!(!contents.by_name.is_empty(), "no file found");
        Ok(contents)
    }

    fn add(&mut self, source: Source) -> Result<()> {
        let relative = source.relative_path();
        let steps: Option<Vec<&str>> = relative.iter().map(|step| step.to_str()).collect();
        let name = steps.context("a pack takes only names that are Unicode")?.join("/");
        if let Some(other) = self.by_name.get(&name) {
            let name = dxtrim::printable(name.as_bytes());
            ensure!(
                real_path(&other.path) == real_path(&source.path),
                "it and {} would both be packed as {name}",
                other.label()
            );
        }
        self.by_name.insert(name, source);
        Ok(())
    }

    /// A pack made here may well be unpacked there.
    fn troubles_on_windows(&self) -> Vec<String> {
        let (mut troubles, mut folded) = (Vec::new(), BTreeMap::new());
        for name in self.by_name.keys() {
            troubles.extend(PackedFile::check_for_windows(name).err().map(|error| error.to_string()));
            if let Some(other) = folded.insert(without_case(name.as_ref()), name) {
                let [first, second] = [other, name].map(|name| dxtrim::printable(name.as_bytes()));
                troubles.push(format!("{first} and {second} differ only in letter case"));
            }
        }
        troubles
    }
}

/// The file that a shell has made standard output. If it were among the inputs, packing it would never end.
fn redirected_output() -> Option<Handle> {
    Handle::stdout().ok().filter(|output| output.as_file().metadata().is_ok_and(|file| file.is_file()))
}

fn write(arguments: &PackArguments, contents: &Contents) -> Result<PackReport> {
    let path = &arguments.output;
    if path.as_os_str() == "-" {
        return fill(arguments, contents, terminal::bytes_out());
    }
    let old = path.metadata().ok();
    if is_windows_device(path) || old.as_ref().is_some_and(|old| !old.is_file()) {
        let device = File::options().write(true).open(path);
        return fill(arguments, contents, device.with_context(|| format!("cannot write {}", terminal::path(path)))?);
    }
    let path = if old.is_some() && path.is_symlink() { &real_path(path) } else { path };
    replace::stream(path, old.as_ref(), 0, |file| fill(arguments, contents, BufWriter::new(file)))
}

fn fill(arguments: &PackArguments, contents: &Contents, out: impl Write) -> Result<PackReport> {
    let mut total = 0;
    for source in contents.by_name.values() {
        total += source.path.metadata().with_context(|| source.label())?.len();
    }
    let progress = terminal::progress(!arguments.quiet, total, "{bytes}/{total_bytes}");
    let _pool = arguments.threads.start()?;
    let mut options = PackOptions::default();
    options.block_size = arguments.block_size.unwrap_or(options.block_size);

    let mut packer = Packer::new(out, &options)?;
    for (name, source) in &contents.by_name {
        let file = File::open(&source.path).with_context(|| source.label())?;
        packer.add(name, progress.wrap_read(file)).with_context(|| format!("cannot pack {}", source.label()))?;
    }
    let report = packer.finish().with_context(|| format!("cannot write {}", terminal::path(&arguments.output)));
    progress.finish_and_clear();
    report
}

fn tell(arguments: &PackArguments, report: &PackReport, contents: &Contents) {
    let list = |tell: fn(String), lines: Vec<String>| {
        let shown = if arguments.verbose { lines.len() } else { SHOWN.min(lines.len()) };
        let more = (lines.len() > shown).then(|| format!("and {} more; -v lists them", number(lines.len() - shown)));
        lines.into_iter().take(shown).chain(more).for_each(tell);
    };
    let troubles = contents.troubles_on_windows().into_iter();
    list(terminal::warning, troubles.map(|trouble| format!("Windows cannot unpack this: {trouble}")).collect());
    if arguments.quiet {
        return;
    }
    let left_out = contents.left_out.iter();
    list(
        terminal::note,
        left_out.map(|LeftOut { path, why }| format!("left out {}: {why}", terminal::path(path))).collect(),
    );
    for (name, why) in report.plain_modules.iter().filter(|_| arguments.verbose) {
        terminal::note(format_args!("{}: a module is kept as plain bytes: {why}", dxtrim::printable(name.as_bytes())));
    }

    let (before, after) = (report.size_before, report.size_after);
    let gain = if after < before {
        format!(" {GOOD}({:.1} times smaller){GOOD:#}", before as f64 / after as f64)
    } else {
        String::new()
    };
    let output = if arguments.output.as_os_str() == "-" {
        "standard output".to_owned()
    } else {
        terminal::path(&arguments.output)
    };
    say(format_args!(
        "{STRONG}{output}{STRONG:#}: {}, {} -> {} bytes{gain}",
        counted(report.files, "file"),
        number(before),
        number(after)
    ));
    let details = [
        (report.duplicates > 0).then(|| counted(report.duplicates, "duplicate")),
        (!report.plain_modules.is_empty())
            .then(|| format!("{} kept as plain bytes", counted(report.plain_modules.len(), "module"))),
    ];
    details.into_iter().flatten().for_each(|detail| say(format_args!("  {detail}")));
}

fn as_json(arguments: &PackArguments, packed: &Result<(PackReport, Contents)>) -> Value {
    let output = json::path(&arguments.output);
    let Ok((report, contents)) = packed else {
        return json!({ "output": output, "error": json::message(packed.as_ref().err()) });
    };
    let plain = report.plain_modules.iter().map(|(name, why)| json!({ "name": name, "why": why.to_string() }));
    let left_out =
        contents.left_out.iter().map(|LeftOut { path, why }| json!({ "input": json::path(path), "why": why }));
    json!({
        "output": output,
        "files": report.files,
        "duplicates": report.duplicates,
        "size_before": report.size_before,
        "size_after": report.size_after,
        "blocks": report.blocks,
        "modelled_modules": report.modelled_modules,
        "plain_modules": plain.collect::<Value>(),
        "left_out": left_out.collect::<Value>(),
        "warnings": contents.troubles_on_windows(),
        "error": null,
    })
}

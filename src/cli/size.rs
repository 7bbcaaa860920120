//! `dxtrim size`.

use std::io::Write;

use anyhow::{Context, Result};
use dxtrim::{ErrorKind, Options, Sizes, Storage, StorageMeter, readable};

use super::args::SizeArguments;
use super::batch::{Batch, Voice};
use super::json::{self, FileList};
use super::read::{Finding, read};
use super::source::Source;
use super::status::Status;
use super::table::Table;
use super::terminal::{self, STRONG, counted, number, percent};
use super::{names, packed, walk};

/// How many rows of a list are shown without `-v`.
const ROWS: usize = 10;

/// One input, measured.
struct Measure {
    sizes: Sizes,
    warning: Option<String>,
    /// The bytes of a stream, which cannot be read again.
    held: Option<Vec<u8>>,
}

/// Where a shader can be had again.
struct Stored<'s> {
    source: &'s Source,
    /// Among the file's members.
    position: usize,
    held: Option<Vec<u8>>,
}

/// All the inputs, measured.
#[derive(Default)]
struct Measured {
    sum: Sizes,
    /// Each one's label and size.
    files: Vec<(String, usize)>,
    failed: usize,
    storage: Option<Storage>,
}

pub fn run(arguments: &SizeArguments) -> Result<Status> {
    let mut json = arguments.json.then(FileList::begin).transpose()?;
    let mut measured = Measured::default();
    let outcome = measure_all(arguments, &mut measured, json.as_mut());
    match json {
        Some(json) => {
            let total = json::size_totals(&measured.sum, measured.storage, measured.files.len(), measured.failed);
            json.end(total, outcome.as_ref().err())?
        }
        None if outcome.is_ok() && !measured.files.is_empty() => print(&mut measured, arguments.verbose)?,
        None => {}
    }
    outcome.map(|()| if measured.failed > 0 { Status::Failed } else { Status::Done })
}

fn measure_all(arguments: &SizeArguments, measured: &mut Measured, mut json: Option<&mut FileList>) -> Result<()> {
    let batch = Batch::new(packed::expand(walk::list(&arguments.inputs, None))?, &arguments.threads)?;
    let options = names::resolve(arguments.roots.options(), &batch)?;
    let (files, mut shaders) = (&batch.listing.files, Vec::new());
    batch.run(
        Voice { shows_progress: true, lists_skipped: arguments.verbose },
        |index, input| {
            input.each(&options, |bytes, options| {
                Ok(Measure { held: files[index].is_stream().then(|| bytes.to_vec()), ..measure(bytes, options)? })
            })
        },
        |index, outcome| {
            let source = &files[index];
            for (position, Finding { member, mut result }) in outcome.findings().into_iter().enumerate() {
                if let Some(json) = &mut json {
                    json.add(&match &result {
                        Ok(Measure { sizes, warning, .. }) => {
                            json::measured_shader(source, member.as_deref(), sizes, warning.as_deref().as_slice())
                        }
                        Err(error) => json::failed_shader(json::input(source, member.as_deref()), error),
                    })?;
                }
                shaders.extend(result.as_mut().ok().map(|measure| Stored {
                    source,
                    position,
                    held: measure.held.take(),
                }));
                measured.add(source.label_of(member.as_deref()), result);
            }
            Ok(())
        },
    )?;
    if !arguments.raw_only && !shaders.is_empty() {
        let _pool = (!batch.has_threads()).then(|| arguments.threads.start()).transpose()?;
        measured.storage = Some(measure_storage(shaders, &options)?);
    }
    Ok(())
}

/// Reads the shaders again, in order, so that only a few are held at a time.
fn measure_storage(shaders: Vec<Stored>, options: &Options) -> Result<Storage> {
    let progress = terminal::progress(shaders.len() > 1, shaders.len() as u64, "{pos}/{len} compressed");
    let mut meter = StorageMeter::new(options);
    for of_file in shaders.chunk_by(|first, second| std::ptr::eq(first.source, second.source)) {
        let Stored { source, held, .. } = &of_file[0];
        let contents = held.is_none().then(|| read(source)).transpose().with_context(|| source.label())?;
        let members = contents.as_ref().map(|contents| contents.bundle.members()).unwrap_or_default();
        for Stored { position, held, .. } in progress.wrap_iter(of_file.iter()) {
            let bytes = held.as_deref().or_else(|| Some(members.get(*position)?.bytes));
            meter.add(bytes.with_context(|| format!("{} has changed meanwhile", source.label()))?.to_vec())?;
        }
    }
    let storage = meter.finish();
    progress.finish_and_clear();
    Ok(storage?)
}

/// A wrong digest stops a trim, which would vouch for the file. Measuring vouches for nothing.
fn measure(input: &[u8], options: &Options) -> Result<Measure> {
    match dxtrim::size(input, options) {
        Err(error) if error.kind() == ErrorKind::Digest => {
            let mut options = options.clone();
            // Signing takes any digest, and changes no size.
            options.sign = true;
            Ok(Measure { sizes: dxtrim::size(input, &options)?, warning: Some(error.to_string()), held: None })
        }
        sizes => Ok(Measure { sizes: sizes?, warning: None, held: None }),
    }
}

impl Measured {
    fn add(&mut self, label: String, result: Result<Measure>) {
        match result {
            Ok(Measure { sizes, warning, .. }) => {
                if let Some(warning) = warning {
                    terminal::warning(format_args!("{label}: {warning}"));
                }
                self.files.push((label, sizes.total));
                self.sum = if self.files.len() == 1 { sizes } else { std::mem::take(&mut self.sum).merge(sizes) };
            }
            Err(error) => {
                self.failed += 1;
                terminal::error(format_args!("{label}: {error:#}"));
            }
        }
    }
}

fn print(Measured { sum, files, storage, .. }: &mut Measured, is_verbose: bool) -> Result<()> {
    let rows = if is_verbose { usize::MAX } else { ROWS };
    let mut sheet = Sheet { table: Table::default(), total: sum.total as i64, rows };
    sheet.parts(sum, is_verbose);
    if files.len() > 1 {
        files.sort_by_key(|&(_, size)| std::cmp::Reverse(size));
        sheet.largest("Files", files.iter().map(|(label, size)| (label.as_str(), *size)), str::to_owned);
    }
    sheet.largest("Function bodies", sum.functions.iter().map(|share| (share.name.as_str(), share.bytes)), readable);
    sheet.exports(sum);
    sheet.savings(sum);
    storage.iter().for_each(|storage| sheet.storage(storage, files.len()));

    let mut out = terminal::text_out();
    let title = if let [(only, _)] = files.as_slice() { only.clone() } else { counted(files.len(), "shader") };
    writeln!(out, "{STRONG}{title}{STRONG:#}: {} bytes", number(sum.total))?;
    sheet.table.print(&mut out, terminal::width())?;
    Ok(out.flush()?)
}

/// The sections of the report.
struct Sheet {
    table: Table,
    /// What percentages are of.
    total: i64,
    /// How many rows a list may have.
    rows: usize,
}

impl Sheet {
    fn parts(&mut self, sum: &Sizes, has_all_blocks: bool) {
        self.table.heading("Parts", String::new());
        for (index, part) in sum.parts.iter().enumerate() {
            self.share(&part.name, part.bytes as i64);
            for block in part.blocks.iter().filter(|_| has_all_blocks || index == 0 || part.name == "DXIL") {
                self.share(&format!("  {}", block.name), block.bytes as i64);
            }
        }
    }

    /// The first rows of a sorted list, and one for all the rest so that the figures still add up.
    fn largest<'n>(
        &mut self,
        title: &str,
        mut rows: impl ExactSizeIterator<Item = (&'n str, usize)>,
        show: fn(&str) -> String,
    ) {
        if rows.len() > 0 {
            self.table.heading(title, String::new());
        }
        for (name, bytes) in rows.by_ref().take(self.rows) {
            self.share(&show(name), bytes as i64);
        }
        if rows.len() > 0 {
            self.share(&format!("{} more", number(rows.len())), rows.map(|(_, bytes)| bytes as i64).sum());
        }
    }

    fn exports(&mut self, sum: &Sizes) {
        let columns = |own: &str, frees: &str| format!("{own:>13}{frees:>18}");
        if !sum.exports.is_empty() {
            self.table.heading("Entries and exports", columns("own body", "freed if dropped"));
        }
        for export in sum.exports.iter().take(self.rows) {
            self.table.row(&readable(&export.name), columns(&number(export.own), &number(export.frees)), 0.0);
        }
        if sum.exports.len() > self.rows {
            self.table.row(&format!("and {} more", number(sum.exports.len() - self.rows)), String::new(), 0.0);
        }
    }

    fn savings(&mut self, sum: &Sizes) {
        self.table.heading("What would be saved", String::new());
        self.share("trimming", sum.trim_saves);
        if sum.shaders_only_saves > 0 {
            self.share("--shaders-only", sum.shaders_only_saves);
        }
        for (strip, bytes) in &sum.strip_saves {
            self.share(&format!("--strip {}", strip.label()), *bytes);
        }
        self.share("--compact", sum.compact_saves);
        if sum.together_save != sum.trim_saves + sum.compact_saves {
            self.share("--strip reflection,debug --compact", sum.together_save - sum.trim_saves);
        }
    }

    fn storage(&mut self, storage: &Storage, count: usize) {
        let columns = |[raw, alone, together]: [&str; 3]| match count {
            1 => format!("{raw:>13}{together:>13}"),
            _ => format!("{raw:>13}{alone:>13}{together:>13}"),
        };
        match count {
            1 => self.table.heading("Stored", columns(["raw", "", "compressed"])),
            _ => self.table.heading("Stored, and compressed", columns(["raw", "each alone", "together"])),
        }
        for (name, stored) in
            [("unchanged", storage.as_given), ("--compact", storage.compact), ("--compressible", storage.compressible)]
        {
            self.table.row(
                name,
                columns([stored.raw, stored.alone, stored.together].map(number).each_ref().map(String::as_str)),
                0.0,
            );
        }
        self.table.row("dxtrim pack", columns(["", "", &number(storage.pack)]), 0.0);
        if storage.duplicates > 0 {
            self.table.row(
                &counted(storage.duplicates, "duplicate"),
                columns([&number(storage.duplicate_bytes), "", ""]).trim_end().to_owned(),
                0.0,
            );
        }
    }

    fn share(&mut self, name: &str, bytes: i64) {
        let share = percent(bytes, self.total);
        self.table.row(name, format!("{:>13}{share:>6.1}%", number(bytes)), share);
    }
}

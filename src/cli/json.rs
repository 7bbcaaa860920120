//! The JSON reports over many files. `docs/json.md` describes the fields, which users' programs rely on.

use std::io::Write;
use std::path::Path;

use anyhow::{Error, Result};
use dxtrim::{Note, PartSize, Resource, Savings, Share, Sizes, Storage, Stored, Symbol, SymbolKind};
use serde_json::{Map, Value, json};

use super::read::Finding;
use super::source::Source;
use super::totals::{Done, Totals};
use super::{advice, terminal};

/// A report over many files. It is written as they finish, so that it need not fit in memory.
pub struct FileList {
    out: Box<dyn Write>,
    separator: &'static str,
}

impl FileList {
    pub fn begin() -> Result<Self> {
        let mut out = terminal::bytes_out();
        out.write_all(b"{\"files\":[")?;
        Ok(Self { out: Box::new(out), separator: "" })
    }

    pub fn add(&mut self, file: &Value) -> Result<()> {
        Ok(write!(self.out, "{}\n{file}", std::mem::replace(&mut self.separator, ","))?)
    }

    /// `error` is one that stopped the whole run.
    pub fn end(mut self, total: Value, error: Option<&Error>) -> Result<()> {
        writeln!(self.out, "\n],\n\"total\":{total},\n\"error\":{}}}", message(error))?;
        Ok(self.out.flush()?)
    }
}

/// A report that is small enough to make whole.
pub fn print(report: &Value) -> Result<()> {
    let mut out = terminal::bytes_out();
    Ok(writeln!(out, "{report}").and_then(|()| out.flush())?)
}

pub fn trimmed_shader(source: &Source, output: Option<&Path>, Finding { member, result }: &Finding<Done>) -> Value {
    let input = input(source, member.as_deref());
    let Done { size_before, report, pdb } = match result {
        Ok(done) => done,
        Err(error) => return failed_shader(input, error),
    };
    let names = |symbols: &[Symbol], kind: Option<SymbolKind>| -> Value {
        symbols
            .iter()
            .filter(|symbol| kind.is_none_or(|kind| symbol.kind == kind))
            .map(|symbol| symbol.name.as_str())
            .collect()
    };
    let hex = |hash: Option<[u8; 16]>| hash.map(|hash| format!("{:032x}", u128::from_be_bytes(hash)));
    json!({
        "input": input,
        "output": output.map(path),
        "changed": report.changed,
        "size_before": size_before,
        "size_after": *size_before as i64 - report.savings.total(),
        "saved": savings(report.savings),
        "removed": by_kind(|kind| names(&report.removed, Some(kind))),
        "made_internal": names(&report.made_internal, None),
        "stripped": report.stripped.iter().map(|strip| strip.label()).collect::<Value>(),
        "old_hash": hex(report.old_hash),
        "new_hash": hex(report.new_hash),
        "digest": hex(report.digest),
        "debug_name": report.debug_name,
        "pdb": pdb.as_deref().map(path),
        "warnings": report.warnings.iter().map(advice::on_warning).collect::<Value>(),
        "notes": report.notes.iter().map(Note::to_string).collect::<Value>(),
        "error": null,
    })
}

pub fn trim_totals(totals: &Totals) -> Value {
    json!({
        "files": totals.files + totals.failed,
        "changed": totals.changed,
        "failed": totals.failed,
        "skipped": totals.skipped,
        "size_before": totals.size_before,
        "size_after": totals.size_after(),
        "saved": savings(totals.savings),
        "removed": by_kind(|kind| totals.removed.get(&kind).copied().unwrap_or(0).into()),
    })
}

pub fn measured_shader(source: &Source, member: Option<&str>, sizes: &Sizes, warnings: &[&str]) -> Value {
    let exports =
        sizes.exports.iter().map(|export| json!({ "name": export.name, "own": export.own, "frees": export.frees }));
    json!({
        "input": input(source, member),
        "name": source.name(),
        "member": member,
        "size": sizes.total,
        "parts": parts(&sizes.parts),
        "functions": shares(&sizes.functions),
        "resources": sizes.resources.iter().map(resource).collect::<Value>(),
        "exports": exports.collect::<Value>(),
        "would_save": predictions(sizes),
        "warnings": warnings,
        "error": null,
    })
}

pub fn size_totals(sum: &Sizes, storage: Option<Storage>, files: usize, failed: usize) -> Value {
    json!({
        "files": files + failed,
        "failed": failed,
        "size": sum.total,
        "parts": parts(&sum.parts),
        "would_save": predictions(sum),
        "stored": storage.map(stored),
    })
}

fn stored(storage: Storage) -> Value {
    let ways = |Stored { raw, alone, together, .. }| json!({ "raw": raw, "alone": alone, "together": together });
    json!({
        "unchanged": ways(storage.as_given),
        "compact": ways(storage.compact),
        "compressible": ways(storage.compressible),
        "pack": storage.pack,
        "duplicates": storage.duplicates,
        "duplicate_bytes": storage.duplicate_bytes,
    })
}

pub fn failed_shader(input: Value, error: &Error) -> Value {
    json!({ "input": input, "error": message(Some(error)) })
}

pub fn input(source: &Source, member: Option<&str>) -> Value {
    member.map_or_else(|| path(&source.path), |member| format!("{}:{member}", source.path.display()).into())
}

pub fn message(error: Option<&Error>) -> Value {
    error.map(|error| format!("{error:#}")).into()
}

pub fn path(path: &Path) -> Value {
    path.to_string_lossy().into()
}

fn savings(savings: Savings) -> Value {
    json!({ "trimming": savings.trimming, "stripping": savings.stripping, "compacting": savings.compacting })
}

fn by_kind(value: impl Fn(SymbolKind) -> Value) -> Map<String, Value> {
    SymbolKind::ALL.iter().map(|&kind| (kind.label().to_owned(), value(kind))).collect()
}

pub fn resource(resource: &Resource) -> Value {
    json!({ "name": resource.name, "binding": resource.binding })
}

fn shares(shares: &[Share]) -> Value {
    shares.iter().map(|share| json!({ "name": share.name, "size": share.bytes })).collect()
}

fn parts(parts: &[PartSize]) -> Value {
    parts.iter().map(|part| json!({ "name": part.name, "size": part.bytes, "blocks": shares(&part.blocks) })).collect()
}

fn predictions(sizes: &Sizes) -> Value {
    let strip: Map<String, Value> =
        sizes.strip_saves.iter().map(|&(strip, bytes)| (strip.label().to_owned(), bytes.into())).collect();
    json!({ "trim": sizes.trim_saves, "shaders_only": sizes.shaders_only_saves, "strip": strip, "compact": sizes.compact_saves, "together": sizes.together_save })
}

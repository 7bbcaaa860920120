//! What a trim did, as C can read it.

use std::any::Any;
use std::ffi::c_char;
use std::ptr;

use dxtrim::{Report, Symbol};

use crate::boundary::c_string;

/// Something in a program that has a name.
#[repr(C)]
pub struct DxtrimSymbol {
    /// "function", "declaration", "variable", "alias", "resource" or "subobject".
    kind: *const c_char,
    /// Still mangled, with `\XX` for each byte that is not printable.
    name: *const c_char,
}

/// What a trim did. For a header or a blob with several shaders, it is their sum and has no hashes.
///
/// Later versions may add fields at its end.
#[repr(C)]
pub struct DxtrimReport {
    /// Whether the output differs from the input.
    changed: bool,
    /// Each is what its step adds to those before it, so one can be negative.
    saved_by_trimming: i64,
    saved_by_stripping: i64,
    saved_by_encoding: i64,
    removed: *const DxtrimSymbol,
    removed_count: usize,
    made_internal: *const DxtrimSymbol,
    made_internal_count: usize,
    /// The words of what was to be stripped, and was there.
    stripped: *const *const c_char,
    stripped_count: usize,
    /// Results that may not be what was meant.
    warnings: *const *const c_char,
    warning_count: usize,
    /// Why an option had nothing to do.
    notes: *const *const c_char,
    note_count: usize,
    /// The HASH part of the input and of the output, and the output's digest. Each is 16 bytes, or NULL.
    old_hash: *const u8,
    new_hash: *const u8,
    digest: *const u8,
    /// The name that the input and the output give for their PDB, or NULL.
    old_debug_name: *const c_char,
    debug_name: *const c_char,
}

/// Owns what a report points to. Each thing is on the heap, and so stays where it is when this moves.
#[derive(Default)]
pub struct Keeper(Vec<Box<dyn Any>>);

impl Keeper {
    pub fn report(&mut self, report: &Report) -> DxtrimReport {
        DxtrimReport {
            changed: report.changed,
            saved_by_trimming: report.savings.trimming,
            saved_by_stripping: report.savings.stripping,
            saved_by_encoding: report.savings.compacting,
            removed: self.symbols(&report.removed),
            removed_count: report.removed.len(),
            made_internal: self.symbols(&report.made_internal),
            made_internal_count: report.made_internal.len(),
            stripped: self.texts(report.stripped.iter().map(|strip| strip.label())),
            stripped_count: report.stripped.len(),
            warnings: self.texts(report.warnings.iter().map(|warning| &**warning)),
            warning_count: report.warnings.len(),
            notes: self.texts(report.notes.iter().map(|note| &**note)),
            note_count: report.notes.len(),
            old_hash: self.hash(report.old_hash),
            new_hash: self.hash(report.new_hash),
            digest: self.hash(report.digest),
            old_debug_name: report.old_debug_name.as_ref().map_or(ptr::null(), |name| self.text(name)),
            debug_name: report.debug_name.as_ref().map_or(ptr::null(), |name| self.text(name)),
        }
    }

    fn keep<T: 'static>(&mut self, items: Vec<T>) -> *const T {
        let start = items.as_ptr();
        self.0.push(Box::new(items));
        start
    }

    fn text(&mut self, text: &str) -> *const c_char {
        self.keep(c_string(text).into_bytes_with_nul()).cast()
    }

    fn texts<'t>(&mut self, texts: impl Iterator<Item = &'t str>) -> *const *const c_char {
        let texts = texts.map(|text| self.text(text)).collect();
        self.keep(texts)
    }

    fn symbols(&mut self, symbols: &[Symbol]) -> *const DxtrimSymbol {
        let view =
            |symbol: &Symbol| DxtrimSymbol { kind: self.text(symbol.kind.label()), name: self.text(&symbol.name) };
        let symbols = symbols.iter().map(view).collect();
        self.keep(symbols)
    }

    fn hash(&mut self, hash: Option<[u8; 16]>) -> *const u8 {
        hash.map_or(ptr::null(), |hash| self.keep(hash.to_vec()))
    }
}

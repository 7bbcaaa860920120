//! What came of trimming one file, and the sums over many.

use std::collections::BTreeMap;
use std::path::PathBuf;

use dxtrim::{Report, Savings, Strip, SymbolKind};

use super::read::Finding;
use super::triage::Outcome;

/// What came of one shader.
pub struct Done {
    pub size_before: usize,
    pub report: Report,
    /// Where the trimmed program's PDB goes, if it has one.
    pub pdb: Option<PathBuf>,
}

/// The sums over some inputs.
#[derive(Default)]
pub struct Totals {
    /// The shaders that were read, and of those, the ones that changed.
    pub files: usize,
    pub changed: usize,
    pub failed: usize,
    /// The files in folders that are no shaders.
    pub skipped: usize,
    pub size_before: i64,
    pub savings: Savings,
    pub removed: BTreeMap<SymbolKind, usize>,
    pub made_internal: usize,
    pub stripped: Vec<Strip>,
    pub reflection_size: usize,
    pub helper_export_size: usize,
}

impl Totals {
    pub fn add(&mut self, outcome: &Outcome<Done>) {
        let Outcome::Shaders(findings) = outcome else { return self.skipped += 1 };
        for Finding { result, .. } in findings {
            match result {
                Ok(done) => self.add_done(done),
                Err(_) => self.failed += 1,
            }
        }
    }

    pub fn add_done(&mut self, Done { size_before, report, .. }: &Done) {
        self.files += 1;
        self.changed += usize::from(report.changed);
        self.size_before += *size_before as i64;
        self.savings += report.savings;
        report.removed.iter().for_each(|symbol| *self.removed.entry(symbol.kind).or_default() += 1);
        self.made_internal += report.made_internal.len();
        self.stripped = Strip::ALL
            .iter()
            .copied()
            .filter(|strip| self.stripped.contains(strip) || report.stripped.contains(strip))
            .collect();
        self.reflection_size += report.reflection_size;
        self.helper_export_size += report.helper_export_size;
    }

    pub fn size_after(&self) -> i64 {
        self.size_before - self.savings.total()
    }
}

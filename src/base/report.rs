//! What a trim did.

use super::options::Strip;
use super::symbol::Symbol;
use super::warning::{Note, Warning};

/// What [`trim`](crate::trim) did to an input.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Report {
    /// Whether the output differs from the input.
    pub changed: bool,
    /// What went from the program.
    pub removed: Vec<Symbol>,
    /// What stays, but has become internal.
    pub made_internal: Vec<Symbol>,
    /// What was asked to be stripped, and was there.
    pub stripped: Vec<Strip>,
    /// The bytes saved, by cause.
    pub savings: Savings,
    /// The bytes that stripping reflection would still save.
    pub reflection_size: usize,
    /// In a library of shaders, the bytes of the bodies that only its other exports need. So
    /// [`Options::shaders_only`](crate::Options::shaders_only) would save about this or more.
    pub helper_export_size: usize,
    /// The input's HASH part, if it has one.
    pub old_hash: Option<[u8; 16]>,
    /// The output's HASH part, if it has one.
    pub new_hash: Option<[u8; 16]>,
    /// The name or path that the input gives for its PDB, in its ILDN part.
    pub old_debug_name: Option<String>,
    /// The same for the output.
    pub debug_name: Option<String>,
    /// The digest in the output's header, if it is a container.
    pub digest: Option<[u8; 16]>,
    /// Results that may not be what was meant.
    pub warnings: Vec<Warning>,
    /// Why an option had nothing to do here.
    pub notes: Vec<Note>,
}

impl Report {
    /// The sum over the shaders of one file. Hashes and names belong to one shader, so the result has none.
    pub(crate) fn sum<'r>(reports: impl Iterator<Item = &'r Self>) -> Self {
        let mut sum = Self::default();
        for report in reports {
            sum.changed |= report.changed;
            sum.removed.extend_from_slice(&report.removed);
            sum.made_internal.extend_from_slice(&report.made_internal);
            let is_stripped = |strip: &Strip| sum.stripped.contains(strip) || report.stripped.contains(strip);
            sum.stripped = Strip::ALL.iter().copied().filter(is_stripped).collect();
            sum.savings += report.savings;
            sum.reflection_size += report.reflection_size;
            sum.helper_export_size += report.helper_export_size;
            sum.warnings.extend_from_slice(&report.warnings);
            sum.notes.extend(&report.notes);
        }
        sum
    }
}

/// Bytes saved. Each figure is what its step adds to those before it, so the three add up to the input's size less the
/// output's, and one can be negative. In a header or a blob they are the shaders' bytes, and not the file's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Savings {
    /// By removing what is dead.
    pub trimming: i64,
    /// By [`Options::strip`](crate::Options::strip).
    pub stripping: i64,
    /// By [`Options::compact`](crate::Options::compact), or by [`Options::compressible`](crate::Options::compressible),
    /// which may well add bytes.
    pub compacting: i64,
}

impl Savings {
    /// All the bytes saved.
    pub fn total(self) -> i64 {
        self.trimming + self.stripping + self.compacting
    }
}

impl std::ops::AddAssign for Savings {
    fn add_assign(&mut self, other: Self) {
        self.trimming += other.trimming;
        self.stripping += other.stripping;
        self.compacting += other.compacting;
    }
}

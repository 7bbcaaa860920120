//! Adds to what the library says the option that would help. The library knows none.

use dxtrim::{ErrorKind, Warning, WarningKind};

pub fn on_warning(warning: &Warning) -> String {
    match warning.kind() {
        WarningKind::ExportDiscarded { .. } => format!("{warning}; --keep holds it"),
        WarningKind::NamesRemain { holder } => format!("{warning}; add --strip {}", holder.label()),
        WarningKind::PdbOutdated => format!("{warning}; name the old PDB's folder with --pdb-dir, or use --keep-hash"),
        _ => warning.to_string(),
    }
}

/// For an error from a trim.
pub fn on_error(error: dxtrim::Error) -> anyhow::Error {
    match error.kind() {
        ErrorKind::Digest => anyhow::anyhow!("{error}; --sign signs it anyway"),
        _ => error.into(),
    }
}

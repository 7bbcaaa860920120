//! The names of the files in a pack. Each is a path below a folder, with `/` between its steps.

use super::limits::MAX_NAME_SIZE;
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::text;

fn refusal(name: &str, why: &str) -> Error {
    Error::new(ErrorKind::Name, format!("the name {} {why}", text::printable(name.as_bytes())))
}

/// Fails on a name that no system could write below a folder.
pub(crate) fn check(name: &str) -> Result<()> {
    if name.len() > MAX_NAME_SIZE {
        return Err(Error::new(ErrorKind::TooLarge, format!("a name is over the limit of {MAX_NAME_SIZE} bytes")));
    }
    match name.contains('\0') || name.split('/').any(|step| matches!(step, "" | "." | "..")) {
        true => Err(refusal(name, "is no path below a folder")),
        false => Ok(()),
    }
}

/// `names` should be sorted. Fails too if two of them cannot both be written.
pub(crate) fn check_all(names: &[&str]) -> Result<()> {
    if let Some([_, second]) = names.array_windows().find(|[first, second]| first >= second) {
        return Err(refusal(second, "comes twice, or out of order"));
    }
    for name in names {
        check(name)?;
        let folder = format!("{name}/");
        let first_below = names.get(names.partition_point(|other| *other < folder.as_str()));
        if first_below.is_some_and(|other| other.starts_with(&folder)) {
            return Err(refusal(name, "is both a file's and a folder's"));
        }
    }
    Ok(())
}

/// Fails if Windows would take the name for something else than that file, or refuse it.
pub(super) fn check_for_windows(name: &str) -> Result<()> {
    let why = if name.contains(|character| character < ' ' || r#"\:*?"<>|"#.contains(character)) {
        "has a character that Windows does not allow"
    } else if name.split('/').any(|step| step.ends_with(['.', ' '])) {
        "has a last dot or space, which Windows drops"
    } else if name.split('/').any(is_device) {
        "is a device's on Windows"
    } else {
        return Ok(());
    };
    Err(refusal(name, why))
}

/// An extension makes no difference.
fn is_device(step: &str) -> bool {
    let stem = step.split('.').next().unwrap_or(step).trim_end().to_ascii_uppercase();
    let port = stem.strip_prefix("COM").or(stem.strip_prefix("LPT"));
    matches!(stem.as_str(), "CON" | "PRN" | "AUX" | "NUL" | "CONIN$" | "CONOUT$")
        || port.is_some_and(|port| port.chars().count() == 1 && "0123456789¹²³".contains(port))
}

//! The source is laid out as `docs/design.md` says: imports point down its table, and never in a circle.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// From the top down.
fn layers() -> Vec<String> {
    let design = fs::read_to_string(root().join("docs/design.md")).unwrap();
    design.lines().filter_map(|row| Some(row.strip_prefix("| `")?.split_once("/` |")?.0.to_owned())).collect()
}

fn sources(pattern: &str) -> Vec<PathBuf> {
    let source = glob::Pattern::escape(root().join("src").to_str().unwrap());
    glob::glob(&format!("{source}/{pattern}")).unwrap().map(Result::unwrap).collect()
}

/// Without comments and unit tests.
fn code(path: &Path) -> String {
    let text = fs::read_to_string(path).unwrap();
    let lines = text.lines().take_while(|line| !line.starts_with("mod tests {"));
    lines.filter(|line| !line.trim_start().starts_with("//")).collect::<Vec<_>>().join("\n")
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|character: char| !character.is_alphanumeric() && character != '_').filter(|word| !word.is_empty())
}

/// What comes straight after each `prefix`: one name, or all those in braces.
fn named_after<'c>(code: &'c str, prefix: &str) -> BTreeSet<&'c str> {
    let names = |rest: &'c str| match rest.strip_prefix('{') {
        Some(list) => words(list.split('}').next().unwrap()).collect::<Vec<_>>(),
        None => words(rest).take(1).collect(),
    };
    code.split(prefix).skip(1).flat_map(names).collect()
}

fn upward_imports(layer: &str, code: &str) -> Vec<String> {
    let layers = layers();
    let allowed = &layers[layers.iter().position(|name| name == layer).expect(layer)..];
    named_after(code, "crate::").into_iter().map(String::from).filter(|name| !allowed.contains(name)).collect()
}

#[test]
fn the_design_lists_every_layer() {
    let found: BTreeSet<String> =
        sources("*").iter().map(|path| path.file_name().unwrap().display().to_string()).collect();
    assert_eq!(found, layers().into_iter().chain(["lib.rs".into(), "main.rs".into()]).collect());
}

#[test]
fn no_layer_imports_from_one_above_it() {
    for layer in layers() {
        for path in sources(&format!("{layer}/**/*.rs")) {
            assert_eq!(upward_imports(&layer, &code(&path)), [""; 0], "{}", path.display());
        }
    }
    assert_eq!(upward_imports("live", "use crate::{base, passes}; crate::trim()"), ["passes", "trim"]);
}

#[test]
fn only_passes_and_the_pipeline_edit_a_draft() {
    for path in [sources("live/**/*.rs"), sources("dxil/**/*.rs")].concat() {
        assert!(!code(&path).contains("mut Draft") && !code(&path).contains("Draft::new"), "{}", path.display());
    }
}

#[test]
fn no_files_of_a_folder_import_each_other_in_a_circle() {
    for index in sources("**/mod.rs") {
        let stem = |path: &Path| path.file_stem().unwrap().display().to_string();
        let entries = fs::read_dir(index.parent().unwrap()).unwrap().map(|entry| entry.unwrap().path());
        let siblings: Vec<PathBuf> = entries.filter(|path| path.is_file() && *path != index).collect();

        // A file is also reached through the names that the folder exports from it.
        let mut homes: BTreeMap<String, String> = siblings.iter().map(|path| (stem(path), stem(path))).collect();
        let index_code = code(&index);
        for home in siblings.iter().map(|path| stem(path)) {
            for prefix in [format!("use {home}::"), format!("use self::{home}::")] {
                homes.extend(named_after(&index_code, &prefix).into_iter().map(|name| (name.into(), home.clone())));
            }
        }
        let imports = |path: &PathBuf| -> BTreeSet<String> {
            named_after(&code(path), "super::").into_iter().filter_map(|name| homes.get(name).cloned()).collect()
        };

        let mut left: BTreeMap<String, BTreeSet<String>> =
            siblings.iter().map(|path| (stem(path), imports(path))).collect();
        while let Some(leaf) =
            left.keys().find(|&file| left[file].iter().all(|other| other == file || !left.contains_key(other)))
        {
            left.remove(&leaf.clone());
        }
        assert!(left.is_empty(), "{}: {left:?}", index.display());
    }
}

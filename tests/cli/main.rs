//! The command: files, folders, streams and exit statuses.

#[path = "../support/mod.rs"]
mod support;

mod arguments;
mod destinations;
mod diffs;
mod gates;
mod manual;
mod packs;
mod pdbs;
mod replacing;
mod reports;
mod response_files;
mod sandbox;
mod walking;
mod wrappers;

//! What a later link needs of a module. `scripts/check_builds.py` runs the links.

use crate::support::bits::{self, Node};
use crate::support::input;
use dxtrim::Options;

const SUMMARY: u64 = 20;
const VERSION: u64 = 10;
const FLAGS: u64 = 20;
const ENTRIES: [u64; 4] = [1, 2, 3, 19];

fn summary(bitcode: &[u8]) -> Vec<(u64, Vec<u64>)> {
    let mut nodes = bits::read(bitcode);
    let record = |node: &Node| match node {
        Node::Record { code, operands, .. } => Some((*code, operands.clone())),
        _ => None,
    };
    bits::block_mut(&mut nodes, SUMMARY).map_or_else(Vec::new, |nodes| nodes.iter().filter_map(record).collect())
}

/// The fixture with a summary of a version to come, and these flags.
fn from_the_future(flags: u64) -> Vec<u8> {
    let mut nodes = bits::read(&input("bitcode/thinlto-summary"));
    *bits::block_mut(&mut nodes, SUMMARY).unwrap() = vec![bits::record(VERSION, &[99]), bits::record(FLAGS, &[flags])];
    bits::write(&nodes)
}

#[test]
fn a_summary_keeps_its_flags_and_loses_the_dead() {
    let before = input("bitcode/thinlto-summary");
    let after = dxtrim::trim(&before, &Options::default()).unwrap().bytes;
    let [(old_entries, old_rest), (new_entries, new_rest)] = [&before[..], &after]
        .map(|file| summary(file).into_iter().partition::<Vec<_>, _>(|(code, _)| ENTRIES.contains(code)));
    assert_eq!((old_entries.len(), new_entries.len()), (4, 2));
    assert!(new_rest == old_rest && new_rest.iter().any(|(code, _)| *code == FLAGS));
}

#[test]
fn an_unknown_summary_goes_only_if_the_link_does_not_depend_on_it() {
    let plain = from_the_future(0);
    let trimmed = dxtrim::trim(&plain, &Options::default()).unwrap();
    assert!(summary(&trimmed.bytes).is_empty() && trimmed.report.warnings[0].contains("LTO summary"));

    let error = dxtrim::trim(&from_the_future(8), &Options::default()).unwrap_err();
    assert_eq!(error.kind(), dxtrim::ErrorKind::Unsupported);
}

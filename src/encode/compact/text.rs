//! Sorts names into clusters by how they start, so that a shared start such as `dx.types.` can be literal fields.

use super::cluster::{Cluster, MAX_FIELDS};
use crate::bitstream::char6;

/// `names` are records of one code, each standing for `weight`. Their first operand may be an ID, so it is passed over.
pub(super) fn cluster_names(code: u32, mut names: Vec<&[u64]>, weight: f32, clusters: &mut Vec<Cluster>) {
    names.sort_unstable_by(|first, second| first[1..].cmp(&second[1..]).then(first[0].cmp(&second[0])));
    let mut emit = |names: &[&[u64]], shared: usize| {
        let (plain, other): (Vec<_>, Vec<_>) =
            names.iter().copied().partition(|name| name[shared..].iter().all(|&letter| char6(letter).is_some()));
        clusters.extend(
            [plain, other]
                .iter()
                .filter(|names| !names.is_empty())
                .map(|names| Cluster::of_rows(code, names, MAX_FIELDS, weight)),
        );
    };
    let rest = claim(&names, 1, weight, &mut emit);
    emit(&rest, 1);
}

/// `names` are sorted and agree up to `shared`. Hands `emit` those that repay an abbreviation for a longer start, and
/// returns the others.
fn claim<'n>(
    names: &[&'n [u64]],
    shared: usize,
    weight: f32,
    emit: &mut impl FnMut(&[&[u64]], usize),
) -> Vec<&'n [u64]> {
    // In bits: a letter in a record, a letter in a definition, and the rest of a definition.
    const LETTER: f32 = 6.5;
    const LITERAL: f32 = 9.0;
    const DEFINITION: f32 = 15.0;

    let mut rest = Vec::new();
    for run in names.chunk_by(|first, second| first.get(shared).is_some() && first.get(shared) == second.get(shared)) {
        let (first, last) = (run[0], run[run.len() - 1]);
        if run.len() == 1 || shared >= MAX_FIELDS {
            rest.extend(run);
            continue;
        }
        let agreeing = first[shared..].iter().zip(&last[shared..]).take_while(|(first, last)| first == last).count();
        let longer = MAX_FIELDS.min(shared + agreeing);
        let unclaimed = claim(run, longer, weight, emit);
        let saved = LETTER * ((longer - shared) * unclaimed.len()) as f32 * weight;
        if unclaimed.len() > 1 && saved > LITERAL * longer as f32 + DEFINITION {
            emit(&unclaimed, longer);
        } else {
            rest.extend(unclaimed);
        }
    }
    rest
}

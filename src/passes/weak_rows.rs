//! Rows of a metadata list that keep nothing alive. Each stays only if something else needs its subject.

use foldhash::HashSet;

use crate::base::error::Result;
use crate::live::Fate;
use crate::live::needs::{self, Followers};
use crate::module::Draft;
use crate::schema::{Item, MetadataId, Space};

pub(super) struct WeakRows {
    /// A tuple, or named metadata.
    pub list: Item,
    /// How many operands a row has.
    pub width: usize,
    pub rows: Vec<WeakRow>,
}

pub(super) struct WeakRow {
    /// Its first operand in the list.
    pub start: usize,
    pub subject: Item,
}

/// Takes the rows whose subject nothing needs out of their lists.
pub(super) fn settle(draft: &mut Draft, fate: &Fate, mut lists: Vec<WeakRows>) -> Result<()> {
    let mut seen = HashSet::default();
    lists.retain(|weak| !weak.rows.is_empty() && seen.insert(weak.list));
    if lists.is_empty() {
        return Ok(());
    }
    let originals: Vec<Vec<u64>> =
        lists.iter().map(|weak| draft.unedited_operands(weak.list)).collect::<Result<_>>()?;

    // See what is needed without any of them. A row that stays may be what needs another row's subject.
    let mut followers = Followers::default();
    for (weak, original) in lists.iter().zip(&originals) {
        for row in &weak.rows {
            followers.entry(row.subject).or_default().extend(weak.nodes(row, original));
        }
        draft.replace(weak.list, weak.keeping(original, |_| false));
    }
    let needed = needs::find(draft, &fate.liveness, &followers)?.items;

    for (weak, original) in lists.iter().zip(&originals) {
        draft.replace(weak.list, weak.keeping(original, |subject| needed.contains(subject)));
    }
    Ok(())
}

impl WeakRows {
    fn nodes(&self, row: &WeakRow, operands: &[u64]) -> impl Iterator<Item = MetadataId> {
        operands[row.start..][..self.width].iter().filter_map(|&operand| match self.list.space {
            Space::NamedMetadata => Some(MetadataId::from_operand(operand)),
            _ => MetadataId::from_slot(operand),
        })
    }

    /// The list's `operands`, with only those weak rows whose subject `stays`.
    fn keeping(&self, operands: &[u64], stays: impl Fn(Item) -> bool) -> Vec<u64> {
        let mut kept: Vec<Option<u64>> = operands.iter().copied().map(Some).collect();
        for row in self.rows.iter().filter(|row| !stays(row.subject)) {
            kept[row.start..][..self.width].fill(None);
        }
        kept.into_iter().flatten().collect()
    }
}

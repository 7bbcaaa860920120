//! Strips the labels of alias scopes, which inlining makes of the names of functions and their parameters.

use crate::base::error::Result;
use crate::live::Fate;
use crate::module::{Draft, LocalMetadata, MetadataTable};
use crate::schema::MetadataId;
use crate::schema::codes::metadata;

pub(super) fn strip(draft: &mut Draft, fate: &Fate) -> Result<()> {
    drop_labels(draft);
    // In LLVM 3.7 a body has no nodes of its own.
    if draft.module.is_llvm_3_7() {
        return Ok(());
    }
    draft.edit_local_metadata(&fate.survivors(), fate.graph.threads, |local: &mut LocalMetadata| drop_labels(local))
}

/// A domain is `!{itself, "label"}` and a scope is `!{itself, domain, "label"}`. Being themselves is what tells them
/// apart, so the label is optional.
fn drop_labels(table: &mut impl MetadataTable) {
    for tuple in table.tuples() {
        let mut slots = table.slots(tuple);
        let is_string =
            |slot: u64| MetadataId::from_slot(slot).and_then(|id| table.metadata_code(id)) == Some(metadata::STRING);
        let is_labelled = match slots[..] {
            [first, label] => first == tuple.slot() && is_string(label),
            [first, domain, label] => first == tuple.slot() && !is_string(domain) && is_string(label),
            _ => false,
        };
        if is_labelled {
            slots.pop();
            table.set_slots(tuple, slots);
        }
    }
}

//! Strips the names of the user's types from DXIL's type-based alias information.
//!
//! Those names are what tells types apart, also between linked libraries, so another name would claim that one type is
//! two. Instead each such type becomes its parent, `char`, which may alias anything.

use foldhash::HashSet;

use crate::module::{Draft, MetadataId, MetadataTable};

// A type is `!{"name", parent, 0}`, or for a struct its name and each field's type and offset.
const NAME: usize = 0;
const PARENT: usize = 1;
// An access is `!{struct, type, offset}`.
const BASE: usize = 0;
const ACCESSED: usize = 1;
const OFFSET: usize = 2;

pub(super) fn strip(draft: &mut Draft) {
    let module = draft.module;
    let mut types: HashSet<MetadataId> = HashSet::default();
    // Writers put a node after its operands.
    for node in draft.tuples() {
        let operands = module.tuple(node);
        let is_type = |position: usize| operands.get(position).copied().flatten().filter(|id| types.contains(id));
        let name = operands.get(NAME).and_then(|&name| module.string(name?));
        match (name, is_type(BASE), is_type(PARENT)) {
            (Some(name), _, None) if operands.len() == 1 && name.ends_with(b" TBAA") => _ = types.insert(node),
            (Some(name), _, Some(parent)) => {
                if name.starts_with(b"?") || name.starts_with(b"_ZTS") {
                    draft.replace(node, draft.operands(parent));
                }
                types.insert(node);
            }
            (None, Some(base), Some(accessed)) if base != accessed => {
                let Some(&zero) = draft.operands(accessed).get(OFFSET) else { continue };
                draft.set_operand(node, BASE, draft.operands(node)[ACCESSED]);
                draft.set_operand(node, OFFSET, zero);
            }
            _ => {}
        }
    }
}

//! Strips the names of the user's types from DXIL's type-based alias information.
//!
//! Those names are what tells types apart, also between linked libraries, so another name would claim that one type is
//! two. Instead each such type becomes its parent, `char`, which may alias anything.

use foldhash::HashMap;

use crate::base::error::Result;
use crate::module::{Draft, MetadataTable};
use crate::schema::MetadataId;

// A type is `!{"name", parent, 0}`, or for a struct its name and each field's type and offset. See LLVM's
// `TypeBasedAliasAnalysis.cpp`.
const NAME: usize = 0;
const PARENT: usize = 1;
// An access is `!{struct, type, offset}`.
const BASE: usize = 0;
const ACCESSED: usize = 1;
const OFFSET: usize = 2;

pub(super) fn strip(draft: &mut Draft) -> Result<()> {
    let module = draft.module;
    // The operands that each type has by now, as far as its offset. Writers put a node after those that it names.
    let mut types: HashMap<MetadataId, Vec<u64>> = HashMap::default();
    for node in draft.tuples() {
        let tuple = module.tuple(node)?;
        let type_at = |position: usize| types.get(&tuple.get(position)?);
        if let (Some(_), Some(accessed)) = (type_at(BASE), type_at(ACCESSED)) {
            if let Some(&zero) = accessed.get(OFFSET).filter(|_| tuple.get(BASE) != tuple.get(ACCESSED)) {
                draft.set_operand(node, BASE, tuple.slots()[ACCESSED]);
                draft.set_operand(node, OFFSET, zero);
            }
            continue;
        }
        if type_at(PARENT).is_none() && tuple.len() != 1 {
            continue;
        }
        let Some(name) = module.string(tuple.get(NAME))? else { continue };
        let operands = match type_at(PARENT) {
            Some(parent) if name.starts_with(b"?") || name.starts_with(b"_ZTS") => {
                draft.replace(node, parent.clone());
                parent.clone()
            }
            None if !name.ends_with(b" TBAA") => continue,
            _ => tuple.slots().iter().copied().take(OFFSET + 1).collect(),
        };
        types.insert(node, operands);
    }
    Ok(())
}

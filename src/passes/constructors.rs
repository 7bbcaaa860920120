//! Gives `llvm.global_ctors` a shorter array.

use crate::live::Fate;
use crate::module::Draft;
use crate::schema::codes::constant;

pub(crate) fn run(draft: &mut Draft, fate: &Fate) {
    let Some(fewer) = &fate.graph.constructors else { return };
    let array_type = draft.add_array_type(fewer.entry_type, fewer.entries.len());
    let code = if fewer.entries.is_empty() { constant::NULL } else { constant::AGGREGATE };
    let array = draft.add_constant(array_type, code, fewer.entries.iter().map(|entry| entry.0.into()).collect());
    draft.reinitialize(fewer.list, array_type, array);
}

//! Makes definitions internal, and their comdats private.

use crate::live::Fate;
use crate::module::Draft;

pub(crate) fn run(draft: &mut Draft, fate: &Fate) {
    for &global in &fate.hiding.internal {
        draft.global_mut(global).becomes_internal = true;
    }
    for &global in &fate.hiding.leaving_comdats {
        draft.global_mut(global).leaves_comdat = true;
    }
    for &comdat in &fate.hiding.private_comdats {
        draft.stop_deduplicating(comdat);
    }
}

//! The fourth phase: numbers what one module's survivors need, and hands it to an encoder.

use super::recipe::Encoding;
use super::rewrite::{Rewrite, Task};
use crate::base::error::Result;
use crate::container::{self, Hash};
use crate::encode::{Compact, Compressible, Original};
use crate::live::needs::{self, Followers};
use crate::module::{Draft, Plan};

/// A module's new bitcode.
pub(super) struct Written {
    pub task: Task,
    pub bitcode: Vec<u8>,
    /// Whether any global has gone or changed, so that this is another program.
    pub is_another_program: bool,
    /// Its identity, if it is another program and the rewrite needs that.
    pub hash: Option<Hash>,
}

/// `None` if the module is to stay as it is.
///
/// `rival_size` is its size in its own encoding. Fitting can lose to that, and asking for it must never cost anything.
pub(super) fn write(rewrite: &Rewrite, draft: Draft, rival_size: Option<usize>) -> Result<Option<Written>> {
    let (task, original, threads) = (rewrite.task, rewrite.program.bitcode, rewrite.fate.graph.threads);
    let is_another_program = task.trims || draft.drops_globals();
    let needed = needs::find(&draft, &rewrite.fate.liveness, &Followers::default())?;
    let plan = Plan::new(draft, needed)?;

    let has_blobs = !rewrite.program.module.is_llvm_3_7();
    let bitcode = match task.encoding {
        Encoding::Original => plan.write(&Original, threads)?,
        Encoding::Compressible => plan.write(&Compressible::new(has_blobs), threads)?,
        Encoding::Compact => {
            let compact = Compact::new(&plan.bodies(), has_blobs, |&body, sampler| plan.write_body(body, sampler))?;
            let fitted = plan.write(&compact, threads)?;
            if rival_size.is_some_and(|size| size <= fitted.len()) { plan.write(&Original, threads)? } else { fitted }
        }
    };
    let is_no_gain = task.encoding == Encoding::Compact && !task.edits() && bitcode.len() >= original.len();
    if is_no_gain || bitcode == original {
        return Ok(None);
    }
    // Here, so that it overlaps with the work on the copies.
    let hash = (is_another_program && rewrite.needs_hash).then(|| container::hash_of(&bitcode));
    Ok(Some(Written { task, bitcode, is_another_program, hash }))
}

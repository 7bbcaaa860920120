//! The fourth phase: numbers what one module's survivors need, and hands it to an encoder.

use super::job::{Job, Task};
use super::recipe::Encoding;
use crate::base::error::Result;
use crate::encode::{Compact, Original};
use crate::live::needs::{self, Followers};
use crate::module::{Draft, Plan};

/// A module's new bitcode.
pub(super) struct Written {
    pub task: Task,
    pub bitcode: Vec<u8>,
    /// Whether any global has gone or changed, so that this is another program.
    pub is_another_program: bool,
}

/// `None` if the module is to stay as it is.
pub(super) fn write(job: &Job, draft: Draft) -> Result<Option<Written>> {
    let (task, original, threads) = (job.task, job.program.bitcode, job.fate.graph.threads);
    let is_another_program = task.trims || draft.drops_globals();
    let needed = needs::find(&draft, &job.fate.liveness, &Followers::default())?;
    let plan = Plan::new(draft, needed)?;

    let bitcode = match task.encoding {
        Encoding::Original => plan.write(&Original, threads)?,
        Encoding::Compact => {
            let has_blobs = !job.program.module.is_llvm_3_7();
            let compact = Compact::new(&plan.bodies(), has_blobs, |&body, sampler| plan.write_body(body, sampler))?;
            let fitted = plan.write(&compact, threads)?;
            // Fitting can lose to the abbreviations that a module already has.
            let unfitted = task.edits().then(|| plan.write(&Original, threads)).transpose()?;
            match unfitted {
                Some(unfitted) if unfitted.len() <= fitted.len() => unfitted,
                None if original.len() <= fitted.len() => return Ok(None),
                _ => fitted,
            }
        }
    };
    Ok((bitcode != original).then_some(Written { task, bitcode, is_another_program }))
}

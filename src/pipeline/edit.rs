//! The third phase: runs the passes, in order, on one module.

use super::job::Job;
use super::open::Kind;
use super::recipe::Encoding;
use crate::base::error::Result;
use crate::container::Tag;
use crate::module::Draft;
use crate::passes::{constructors, debug_info, flags, linkage, names, resources, rows};

pub(super) fn edit<'j>(job: &Job<'j>) -> Result<Draft<'j>> {
    let Job { program, fate, fallout, task, .. } = *job;
    let mut draft = Draft::new(&program.module);
    draft.changes_object_code = task.trims;
    draft.omits.unused_tags = task.encoding != Encoding::Original;

    constructors::run(&mut draft, fate);
    linkage::run(&mut draft, fate);
    if fate.removes_any() {
        match &program.kind {
            Kind::Finished(dxil) => {
                resources::run(&mut draft, dxil, fallout)?;
                flags::run(&mut draft, dxil, fallout)?;
                rows::finished(&mut draft, fate, dxil)?;
            }
            Kind::FrontEnd { .. } => rows::front_end(&mut draft, fate)?,
            Kind::HighLevel | Kind::Plain => rows::plain(&mut draft, fate)?,
        }
    }
    if task.strips_debug {
        debug_info::run(&mut draft, fate, program.dxil().is_some())?;
    }
    match job.new_names {
        Some(new_names) if task.part == Tag::PROGRAM => names::run(&mut draft, fate, program.dxil(), new_names)?,
        Some(new_names) => names::run_on_companion(&mut draft, new_names),
        None => {}
    }
    Ok(draft)
}

//! The third phase: runs the passes, in order, on one module.

use super::open::Kind;
use super::recipe::Encoding;
use super::rewrite::Rewrite;
use crate::base::error::Result;
use crate::container::Tag;
use crate::dxil::shapes;
use crate::module::Draft;
use crate::passes::{constructors, debug_info, flags, linkage, names, resources, rows};

pub(super) fn edit<'r>(rewrite: &Rewrite<'r>) -> Result<Draft<'r>> {
    let Rewrite { program, fate, fallout, task, .. } = *rewrite;
    if let Some(dxil) = program.dxil().filter(|_| fate.removes_any() || task.strips_names) {
        shapes::check(dxil, &program.module)?;
    }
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
    match rewrite.new_names {
        Some(new_names) if task.part == Tag::PROGRAM => names::run(&mut draft, fate, program.dxil(), new_names)?,
        Some(new_names) => names::rename_symbols(&mut draft, new_names),
        None => {}
    }
    Ok(draft)
}

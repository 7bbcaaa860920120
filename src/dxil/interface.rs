//! What finished DXIL offers by name, and the edges between its functions that no call shows.

use super::{Dxil, work_graph};
use crate::base::error::Result;
use crate::container::rdat::{Rdat, SubobjectKind};
use crate::live::{Interface, Link, NamedResource, NamedSubobject, Reason};
use crate::module::Module;

impl Dxil {
    pub fn interface(&self, module: &Module, rdat: Option<&Rdat>) -> Result<Interface> {
        let mut interface = Interface::of_shader(module, self.entry_functions().collect());
        for resource in &self.resources {
            if let Some(variable) = resource.symbol {
                module.effort.spend(8 * resource.label(module).len())?;
                interface.resources.push(NamedResource { name: resource.label(module).to_vec(), variable });
            }
        }
        for subobject in rdat.iter().flat_map(|rdat| &rdat.subobjects) {
            let is_hit_group = matches!(subobject.kind, SubobjectKind::HitGroup { .. });
            interface.subobjects.push(NamedSubobject { name: subobject.name.to_vec(), is_hit_group });
        }
        Ok(interface)
    }

    pub fn links(&self, module: &Module) -> Result<Vec<Link>> {
        let mut links = Vec::new();
        for entry in &self.entries {
            if let (Some(from), Some(to)) = (entry.function, entry.patch_constant_function) {
                links.push(Link { from, to, reason: Reason::PatchConstantFunction });
            }
        }
        links.extend(work_graph::links(self, module)?);
        Ok(links)
    }
}

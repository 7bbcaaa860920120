//! What follows, for the rest of a DXIL module and its container, from which globals survive.

use foldhash::HashSet;

use super::flags::{Features, ShaderFlags};
use super::resource::Resource;
use super::runtime_data::{self, RuntimeData};
use super::subobjects::Directory;
use super::{Dxil, Version};
use super::{operations, pipeline_state};
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::symbol::{Symbol, SymbolKind};
use crate::base::warning::WarningKind;
use crate::container::{ResourceId, ShaderKind};
use crate::live::{Fate, Selection};
use crate::module::Module;
use crate::schema::ValueId;

#[derive(Default)]
pub(crate) struct Fallout {
    pub lost_resources: HashSet<ResourceId>,
    /// With the lost ones.
    pub resource_count: usize,
    pub cleared_flags: ShaderFlags,
    /// The new SFI0, if there is to be one.
    pub features: Option<Features>,
    /// The new RDAT, if there is to be one.
    pub runtime_data: Option<Vec<u8>>,
    /// The new PSV0, if there is to be one.
    pub pipeline_state: Option<Vec<u8>>,
    /// The resources and subobjects that go.
    pub removed: Vec<Symbol>,
    pub warnings: Vec<WarningKind>,
}

impl Fallout {
    /// `pipeline_state` is the PSV0 part, and the kind of shader that it is laid out for.
    pub fn find(
        dxil: &Dxil,
        selection: &Selection,
        fate: &Fate,
        runtime_data: &RuntimeData,
        pipeline_state: Option<(&[u8], ShaderKind)>,
    ) -> Result<Self> {
        let module = fate.module();
        let mut fallout = Self { resource_count: dxil.resources.len(), ..Self::default() };
        if let Some((part, kind)) = pipeline_state {
            fallout.pipeline_state = pipeline_state::update(part, kind, fate)?;
        }
        let (functions, dead): (Vec<_>, Vec<_>) = module.definitions().into_iter().partition(|&id| fate.keeps(id));
        let directory = || runtime_data.readable().map(|rdat| Directory::new(module, rdat, selection));
        if dead.is_empty() && (selection.excluded.is_empty() || !directory().is_some_and(|it| it.excludes_hit_group()))
        {
            return Ok(fallout);
        }
        if module.find_named("dx.subobjects").is_some() {
            return Err(Error::unsupported(
                "cannot narrow a module whose subobjects are still in its metadata: put it in a container first",
            ));
        }

        let mut resources = Vec::new();
        for resource in &dxil.resources {
            if resource.stays(fate) {
                resources.push(resource);
            } else {
                fallout.lost_resources.insert(resource.id);
                fallout.removed.push(Symbol::new(SymbolKind::Resource, resource.label(module)));
            }
        }

        let (rdat, mut flags) = (runtime_data.required()?, dxil.flags);
        if let Some((rdat, directory)) = rdat.zip(directory()) {
            let narrowed = runtime_data::narrow(rdat, &directory, dxil, module, &functions, &fallout.lost_resources)?;
            flags -= ShaderFlags::not_from_features(narrowed.features);
            fallout.runtime_data = Some(narrowed.part);
            fallout.removed.extend(narrowed.lost_subobjects);
            fallout.warnings = narrowed.warnings;
        }
        if dxil.derives_flags() || rdat.is_some() {
            flags -= ShaderFlags::not_from_resources(module, dxil.validator, &resources);
            flags = settle_aliasing(flags, dxil, module, &functions, &resources)?;
        }
        fallout.cleared_flags = dxil.flags - flags;
        if !fallout.cleared_flags.is_empty() && !fate.changes_any() {
            return Err(Error::unsupported("cannot clear a shader flag for a hit group alone; exclude a shader too"));
        }
        fallout.features = (flags != dxil.flags || dxil.is_clang_shader()).then(|| flags.features());
        Ok(fallout)
    }
}

/// `flags` without [`ShaderFlags::NO_ALIASING`], if no survivor causes it.
fn settle_aliasing(
    flags: ShaderFlags,
    dxil: &Dxil,
    module: &Module,
    functions: &[ValueId],
    resources: &[&Resource],
) -> Result<ShaderFlags> {
    // The validator reads a clear flag as "resources may alias" only while some other flag is set.
    let falls_to_zero = flags.is_empty() && !dxil.flags.is_empty() && dxil.version >= Version::new(1, 7);
    if !flags.contains(ShaderFlags::NO_ALIASING) && !falls_to_zero {
        return Ok(flags);
    }
    if !operations::forbids_aliasing(dxil, module, functions, resources.iter().copied())? {
        return Ok(flags - ShaderFlags::NO_ALIASING);
    }
    if falls_to_zero {
        let message = "these exports use a UAV but need no shader flag, and DXIL cannot say -res-may-alias without \
                       one, so the result would not validate; keep another export, or compile without that option";
        return Err(Error::new(ErrorKind::Roots, message));
    }
    Ok(flags)
}

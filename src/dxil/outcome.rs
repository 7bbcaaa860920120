//! What follows, for the rest of a DXIL module and its container, from which globals survive.

use foldhash::{HashMap, HashSet};

use super::metadata::{Dxil, Resource, UAV};
use super::subobjects::{Directory, Survivors};
use super::{flags, guard};
use crate::container::rdat::{Function, Rdat, SubobjectKind, Subset};
use crate::error::{Error, ErrorKind, Result};
use crate::live::{Graph, Liveness};
use crate::module::{Module, ValueId};
use crate::report::{Symbol, SymbolKind};
use crate::text;

#[derive(Default)]
pub(crate) struct Outcome {
    /// By class and ID.
    pub(super) lost_resources: HashSet<(usize, usize)>,
    pub(super) resource_count: usize,
    pub(super) cleared_flags: u64,
    /// The new SFI0, if there is to be one.
    pub features: Option<u64>,
    /// The new RDAT, if there is to be one.
    pub runtime_data: Option<Vec<u8>>,
    /// The resources and subobjects that go.
    pub removed: Vec<Symbol>,
    pub warnings: Vec<String>,
}

impl Dxil {
    /// Whether the declared flags are what DXC makes of all functions and resources, and so follow the survivors.
    pub(super) fn derives_flags(&self) -> bool {
        self.is_library && !self.is_from_clang
    }
}

impl Outcome {
    /// `rdat` is the container's, or why it cannot be rewritten.
    pub fn find(dxil: &Dxil, graph: &Graph, liveness: &Liveness, rdat: Option<&Result<Rdat>>) -> Result<Self> {
        let module = graph.module;
        let mut outcome = Self { resource_count: dxil.resources.len(), ..Self::default() };
        let (live, dead): (Vec<_>, Vec<_>) =
            module.select(|_, global| global.body.is_some()).into_iter().partition(|&id| liveness.reaches(id));
        if dead.is_empty() {
            return Ok(outcome);
        }
        if module.find_named("dx.subobjects").is_some() {
            return Err(Error::unsupported(
                "cannot narrow a module whose subobjects are still in its metadata: put it in a container first",
            ));
        }
        let stays = |resource: &&Resource| resource.symbol.is_none_or(|symbol| liveness.reaches(symbol));
        let (resources, lost): (Vec<&Resource>, Vec<&Resource>) = dxil.resources.iter().partition(stays);
        for resource in lost {
            outcome.lost_resources.insert((resource.class, resource.id));
            outcome.removed.push(Symbol::new(SymbolKind::Resource, &resource.label(module)));
        }

        let mut uncaused = 0;
        if let Some(rdat) = rdat {
            let features =
                outcome.narrow_runtime_data(dxil, graph, &live, &resources, rdat.as_ref().map_err(Error::clone)?)?;
            uncaused |= flags::not_from_features(features);
        }
        if dxil.derives_flags() || rdat.is_some() {
            uncaused |= flags::not_from_resources(module, dxil, &resources);
            uncaused |= uncaused_aliasing_flag(dxil, graph, &live, &resources, dxil.flags & !uncaused)?;
        }
        outcome.cleared_flags = dxil.flags & uncaused;
        // clang's SFI0 covers every function, though its flags are the entry's alone.
        if outcome.cleared_flags != 0 || dxil.is_from_clang && !dxil.is_library {
            outcome.features = Some(flags::features(dxil.flags & !uncaused));
        }
        Ok(outcome)
    }

    /// Returns the features of the functions that stay.
    fn narrow_runtime_data(
        &mut self,
        dxil: &Dxil,
        graph: &Graph,
        live: &[ValueId],
        resources: &[&Resource],
        rdat: &Rdat,
    ) -> Result<u64> {
        let module = graph.module;
        check_agreement(module, dxil, rdat)?;
        let live: HashMap<&[u8], ValueId> = live.iter().map(|&function| (module.name(function), function)).collect();
        let is_kept: Vec<bool> = rdat.functions.iter().map(|function| live.contains_key(function.name)).collect();
        let directory = Directory::new(module, rdat);
        let mut survivors = Survivors::find(&directory, |function| live.contains_key(module.name(function)));
        self.warnings.append(&mut survivors.warnings);
        let lost = rdat.subobjects.iter().zip(&survivors.causes).filter(|(_, cause)| cause.is_none());
        self.removed.extend(lost.map(|(subobject, _)| Symbol::new(SymbolKind::Subobject, subobject.name)));

        // Before validator 1.8, two things gave every function a feature. Without them only its own code does.
        let mut no_longer_shared = 0;
        if dxil.validator < (1, 8) {
            let needs_tier_1_1 = |is_among: &dyn Fn(usize) -> bool| {
                let mut subobjects = rdat.subobjects.iter().enumerate().filter(|&(index, _)| is_among(index));
                subobjects
                    .any(|(_, subobject)| matches!(subobject.kind, SubobjectKind::Setting { needs_tier_1_1: true, .. }))
            };
            if needs_tier_1_1(&|_| true) && !needs_tier_1_1(&|index| survivors.stays(index)) {
                no_longer_shared |= flags::RAYTRACING_1_1;
            }
            if !resources.iter().any(|resource| flags::is_multisampled_uav(module, resource)) {
                no_longer_shared |= flags::WRITABLE_MSAA;
            }
        }
        let features_of = |function: &Function| {
            let own = guard::operation_flags(graph, *live.get(function.name).filter(|_| no_longer_shared != 0)?).0;
            Some(function.features & !flags::features(no_longer_shared & !own))
        };
        let functions = rdat.functions.iter().zip(is_kept);
        let subset = Subset {
            resources: rdat
                .resources
                .iter()
                .map(|row| !self.lost_resources.contains(&(row.class as usize, row.id as usize)))
                .collect(),
            functions: functions
                .map(|(row, is_kept)| is_kept.then(|| features_of(row).unwrap_or(row.features)))
                .collect(),
            subobjects: survivors.causes.iter().map(Option::is_some).collect(),
            exports: survivors.exports,
            names: HashMap::default(),
        };
        self.runtime_data = Some(rdat.write(&subset)?);
        Ok(subset.functions.iter().flatten().fold(0, |all, features| all | features))
    }
}

/// Fails unless the RDAT lists just the module's definitions and resources. dxtrim signs what it writes, so it must
/// not build on a part that was already stale.
fn check_agreement(module: &Module, dxil: &Dxil, rdat: &Rdat) -> Result<()> {
    let defined = module.select(|_, global| global.body.is_some());
    let unlisted = defined.iter().zip(&rdat.functions).find(|&(&function, row)| module.name(function) != row.name);
    let difference = match unlisted {
        Some((&function, _)) => text::printable(module.name(function)),
        None if defined.len() != rdat.functions.len() => "the number of functions".to_owned(),
        None if dxil.resources.len() != rdat.resources.len() => "the number of resources".to_owned(),
        None => return Ok(()),
    };
    Err(Error::malformed(format!("the RDAT part disagrees with the module about {difference}")))
}

/// [`flags::NO_ALIASING`] if no survivor causes it. `other_flags` are those that stay otherwise.
fn uncaused_aliasing_flag(
    dxil: &Dxil,
    graph: &Graph,
    live: &[ValueId],
    resources: &[&Resource],
    other_flags: u64,
) -> Result<u64> {
    // The validator reads a clear flag as "resources may alias" only while some other flag is set.
    let falls_to_zero = other_flags == 0 && dxil.flags != 0 && dxil.version >= (1, 7);
    if dxil.flags & flags::NO_ALIASING == 0 && !falls_to_zero {
        return Ok(0);
    }
    let is_caused = match dxil.validator < (1, 8) && resources.iter().any(|resource| resource.class == UAV) {
        true => !live.is_empty(),
        false => flags::uses_uav(graph, live)?,
    };
    if is_caused && falls_to_zero {
        let message = "these exports use a UAV but need no shader flag, and DXIL cannot say -res-may-alias without \
                       one, so the result would not validate; keep another export, or compile without that option";
        return Err(Error::new(ErrorKind::Roots, message));
    }
    Ok(if is_caused { 0 } else { flags::NO_ALIASING })
}

//! Chooses the rows of RDAT that describe the survivors.

use foldhash::{HashMap, HashSet};

use super::flags::{Features, ShaderFlags};
use super::operations;
use super::subobjects::{Directory, Survivors};
use super::{Dxil, Version};
use crate::base::error::{Error, Result};
use crate::base::symbol::{Symbol, SymbolKind};
use crate::base::text;
use crate::base::warning::WarningKind;
use crate::container::ResourceId;
use crate::container::rdat::{Rdat, Subobject, SubobjectKind, Subset};
use crate::module::Module;
use crate::schema::ValueId;

pub(crate) enum RuntimeData<'a> {
    Absent,
    Readable(Box<Rdat<'a>>),
    /// That is no error until a function is dead, or a name matches nothing else.
    Unreadable(Error),
}

impl<'a> RuntimeData<'a> {
    pub fn open(part: Option<&'a [u8]>, program_size: usize) -> Self {
        match part.map(|part| Rdat::open(part, program_size)) {
            None => Self::Absent,
            Some(Ok(rdat)) => Self::Readable(Box::new(rdat)),
            Some(Err(why)) => Self::Unreadable(why),
        }
    }

    pub fn readable(&self) -> Option<&Rdat<'a>> {
        if let Self::Readable(rdat) = self { Some(rdat) } else { None }
    }

    /// For a job that cannot do without the part, if there is one.
    pub fn required(&self) -> Result<Option<&Rdat<'a>>> {
        if let Self::Unreadable(why) = self { Err(why.clone()) } else { Ok(self.readable()) }
    }
}

pub(super) struct Narrowed {
    pub part: Vec<u8>,
    /// Those of all the functions that stay.
    pub features: Features,
    pub lost_subobjects: Vec<Symbol>,
    pub warnings: Vec<WarningKind>,
}

/// `functions` are the definitions that stay.
pub(super) fn narrow(
    rdat: &Rdat,
    directory: &Directory,
    dxil: &Dxil,
    module: &Module,
    functions: &[ValueId],
    lost_resources: &HashSet<ResourceId>,
) -> Result<Narrowed> {
    check_agreement(rdat, dxil, module)?;
    let live: HashMap<&[u8], ValueId> = functions.iter().map(|&function| (module.name(function), function)).collect();
    let survivors = Survivors::find(directory, |function| live.contains_key(module.name(function)));
    let stays: Vec<bool> = survivors.causes.iter().map(Option::is_some).collect();

    let no_longer_shared = no_longer_shared(rdat, dxil, module, &stays, lost_resources);
    let mut features = Vec::new();
    for row in &rdat.functions {
        features.push(live.get(row.name).map(|&function| match no_longer_shared.is_empty() {
            true => row.features,
            false => row.features & !(no_longer_shared - operations::flags_of(module, function).certain).features().0,
        }));
    }

    let lost = rdat.subobjects.iter().zip(&stays).filter(|&(_, &stays)| !stays);
    let lost_subobjects = lost.map(|(subobject, _)| Symbol::new(SymbolKind::Subobject, subobject.name)).collect();
    let subset = Subset {
        resources: rdat.resources.iter().map(|row| !lost_resources.contains(&row.id)).collect(),
        functions: features,
        subobjects: stays,
        exports: survivors.exports,
        names: HashMap::default(),
    };
    Ok(Narrowed {
        part: rdat.write(&subset)?,
        features: Features(subset.functions.iter().flatten().fold(0, |all, features| all | features)),
        lost_subobjects,
        warnings: survivors.warnings,
    })
}

/// Before validator 1.8, two things gave every function a flag. Once they are gone, only its own code does.
fn no_longer_shared(
    rdat: &Rdat,
    dxil: &Dxil,
    module: &Module,
    subobject_stays: &[bool],
    lost_resources: &HashSet<ResourceId>,
) -> ShaderFlags {
    let mut flags = ShaderFlags::empty();
    if dxil.validator >= Version::new(1, 8) {
        return flags;
    }
    let needs_tier_1_1 = |one: &Subobject| matches!(one.kind, SubobjectKind::Setting { needs_tier_1_1: true, .. });
    let needed_it = rdat.subobjects.iter().any(needs_tier_1_1);
    let needs_it = rdat.subobjects.iter().zip(subobject_stays).any(|(one, &stays)| stays && needs_tier_1_1(one));
    flags.set(ShaderFlags::RAYTRACING_1_1, needed_it && !needs_it);

    let mut staying = dxil.resources.iter().filter(|resource| !lost_resources.contains(&resource.id));
    flags.set(ShaderFlags::WRITABLE_MSAA, !staying.any(|resource| resource.is_multisampled_uav(module)));
    flags
}

/// Fails unless the part lists just the module's definitions and resources. dxtrim signs what it writes, so it must
/// not build on a part that was already stale.
fn check_agreement(rdat: &Rdat, dxil: &Dxil, module: &Module) -> Result<()> {
    let defined = module.definitions();
    let unlisted = defined.iter().zip(&rdat.functions).find(|&(&function, row)| module.name(function) != row.name);
    let difference = match unlisted {
        Some((&function, _)) => text::printable(module.name(function)),
        None if defined.len() != rdat.functions.len() => "the number of functions".to_owned(),
        None if dxil.resources.len() != rdat.resources.len() => "the number of resources".to_owned(),
        None => return Ok(()),
    };
    Err(Error::malformed(format!("the RDAT part disagrees with the module about {difference}")))
}

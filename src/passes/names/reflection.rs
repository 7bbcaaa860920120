//! Strips the user's names from DXIL's metadata: at least what dxc does in `DxilModule::StripReflection`.

use foldhash::HashSet;

use crate::base::error::Result;
use crate::dxil::metadata::{ANNOTATIONS_TAG, STRUCTS_TAG, TYPE_ANNOTATIONS};
use crate::dxil::resource::{self, Resource};
use crate::dxil::tagged::Tagged;
use crate::dxil::{Dxil, Version};
use crate::live::Fate;
use crate::module::{Draft, Module};
use crate::schema::codes::metadata;
use crate::schema::{Item, MetadataId, ValueId};

/// From DXC's `DxilMetadataHelper.h`.
const FIELD_NAME_TAG: u64 = 6;

pub(super) fn strip(draft: &mut Draft, fate: &Fate, dxil: &Dxil) -> Result<()> {
    if !dxil.is_library {
        strip_resource_names(draft, fate, dxil);
    }
    let module = draft.module;
    let Some(annotations) = module.find_named(TYPE_ANNOTATIONS) else { return Ok(()) };
    if dxil.is_library {
        // The linker lays structs out by their annotations.
        return strip_field_names(draft, annotations);
    }
    let needs_functions = dxil.validator < Version::new(1, 5);
    draft.retain_named(annotations, |_, list| Ok(needs_functions && !annotates_structs(module, list)?))
}

/// One that is kept on request keeps its name, by which the same options must find it again.
fn strip_resource_names(draft: &mut Draft, fate: &Fate, dxil: &Dxil) {
    let kept: HashSet<ValueId> = fate.liveness.kept_on_request(draft.module).collect();
    let is_kept = |resource: &Resource| resource.symbol.is_some_and(|symbol| kept.contains(&symbol));
    let named = || dxil.resources.iter().filter(|one| !one.name.is_empty() && !is_kept(one)).map(|one| one.node);
    // Only LLVM 3.7 has a record for one string.
    let Some(first) = named().min().filter(|_| draft.module.is_llvm_3_7()) else { return };
    let empty = draft.add_metadata(first, metadata::STRING, Vec::new());
    for node in named() {
        draft.set_operand(node, resource::NAME, empty.slot());
    }
}

fn annotates_structs(module: &Module, list: MetadataId) -> Result<bool> {
    Ok(module.metadata_integer(module.tuple(list)?.get(ANNOTATIONS_TAG)) == Some(STRUCTS_TAG))
}

/// The annotations of bit fields are nested within their field's.
fn strip_field_names(draft: &mut Draft, annotations: Item) -> Result<()> {
    let module = draft.module;
    let (mut pending, mut seen) = (Vec::new(), HashSet::default());
    for list in module.rows(annotations)? {
        pending.extend(annotates_structs(module, list)?.then_some(list));
    }
    while let Some(node) = pending.pop() {
        pending.extend(module.tuple(node)?.iter().flatten().filter(|&inner| seen.insert(inner)));
        let field = Tagged::read(module, Some(node))?;
        let Some(position) = field.position(FIELD_NAME_TAG) else { continue };
        let mut operands = draft.operands(node);
        if module.string(field.get(FIELD_NAME_TAG))?.is_some() && position + Tagged::WIDTH <= operands.len() {
            operands.drain(position..position + Tagged::WIDTH);
            draft.replace(node, operands);
        }
    }
    Ok(())
}

//! Takes the rows about dead globals and types out of metadata. DXC and clang cannot load theirs with nulls in.

use foldhash::HashSet;

use super::debug_rows;
use super::weak_rows::{self, WeakRow, WeakRows};
use crate::base::error::Result;
use crate::dxil::Dxil;
use crate::dxil::metadata::{
    ANNOTATION_WIDTH, ANNOTATIONS_TAG, ENTRY_POINTS, FUNCTIONS_TAG, PAYLOAD_ANNOTATIONS, STRUCTS_TAG, TARGET_TYPES,
    TYPE_ANNOTATIONS,
};
use crate::live::Fate;
use crate::module::{Draft, Module};
use crate::schema::{Item, MetadataId};

/// What a row is about comes first in it.
const SUBJECT: usize = 0;

/// Any module's rows, which are those of its debug info.
pub(crate) fn plain(draft: &mut Draft, fate: &Fate) -> Result<()> {
    weak_rows::settle(draft, fate, debug_rows::find(fate)?)
}

/// Before the back end, clang's metadata is lists of rows.
pub(crate) fn front_end(draft: &mut Draft, fate: &Fate) -> Result<()> {
    let module = draft.module;
    for (named, name) in module.named_metadata() {
        if name.starts_with(b"dx.") || name.starts_with(b"hlsl.") {
            draft.retain_named(named, |_, row| Ok(!names_dead_global(fate, module.tuple(row)?.get(SUBJECT))))?;
        }
    }
    plain(draft, fate)
}

pub(crate) fn finished(draft: &mut Draft, fate: &Fate, dxil: &Dxil) -> Result<()> {
    let module = draft.module;
    drop_dead_entries(draft, fate, dxil)?;

    let annotations: Vec<Item> =
        [TYPE_ANNOTATIONS, PAYLOAD_ANNOTATIONS].into_iter().filter_map(|name| module.find_named(name)).collect();
    let target_types = module.find_named(TARGET_TYPES);
    let mut weak = debug_rows::find(fate)?;
    for &named in &annotations {
        for list in module.rows(named)? {
            match module.metadata_integer(module.tuple(list)?.get(ANNOTATIONS_TAG)) {
                Some(FUNCTIONS_TAG) => drop_dead_functions(draft, fate, list)?,
                Some(STRUCTS_TAG) => weak.push(struct_rows(module, list)?),
                _ => {}
            }
        }
    }
    if let Some(named) = target_types {
        weak.push(target_type_rows(module, named)?);
    }
    weak_rows::settle(draft, fate, weak)?;

    // DXC cannot load a list that has only its tag.
    let is_emptied = |draft: &Draft, list: MetadataId| draft.is_replaced(list) && draft.operands(list).len() <= 1;
    for named in annotations {
        draft.retain_named(named, |draft, list| Ok(!is_emptied(draft, list)))?;
    }
    if let Some(emptied) = target_types.filter(|&named| draft.operands(named).is_empty()) {
        draft.drop_named(emptied);
    }
    Ok(())
}

fn drop_dead_entries(draft: &mut Draft, fate: &Fate, dxil: &Dxil) -> Result<()> {
    let Some(entry_points) = draft.module.find_named(ENTRY_POINTS) else { return Ok(()) };
    let dead = dxil.entries.iter().filter(|entry| entry.function.is_some_and(|function| !fate.keeps(function)));
    let dead: HashSet<MetadataId> = dead.map(|entry| entry.node).collect();
    draft.retain_named(entry_points, |_, entry| Ok(!dead.contains(&entry)))
}

fn drop_dead_functions(draft: &mut Draft, fate: &Fate, list: MetadataId) -> Result<()> {
    let tuple = draft.module.tuple(list)?;
    let (tag, annotations) = tuple.slots().split_at(ANNOTATIONS_TAG + 1);
    let mut kept = tag.to_vec();
    for annotation in annotations.as_chunks::<ANNOTATION_WIDTH>().0 {
        if !names_dead_global(fate, MetadataId::from_slot(annotation[SUBJECT])) {
            kept.extend(annotation);
        }
    }
    draft.replace(list, kept);
    Ok(())
}

fn struct_rows(module: &Module, list: MetadataId) -> Result<WeakRows> {
    let tuple = module.tuple(list)?;
    let starts = (ANNOTATIONS_TAG + 1..tuple.len() - 1).step_by(ANNOTATION_WIDTH);
    let rows = starts.filter_map(|start| Some(WeakRow { start, subject: type_named(module, tuple.get(start))? }));
    Ok(WeakRows { list: list.into(), width: ANNOTATION_WIDTH, rows: rows.collect() })
}

fn target_type_rows(module: &Module, named: Item) -> Result<WeakRows> {
    let mut rows = Vec::new();
    for (start, row) in module.rows(named)?.into_iter().enumerate() {
        if let Some(subject) = type_named(module, module.tuple(row)?.get(SUBJECT)) {
            rows.push(WeakRow { start, subject });
        }
    }
    Ok(WeakRows { list: named, width: 1, rows })
}

/// Metadata names a type by an undefined value of it.
fn type_named(module: &Module, node: Option<MetadataId>) -> Option<Item> {
    Some(module.constant_type(module.metadata_value(node)?)?.into())
}

fn names_dead_global(fate: &Fate, node: Option<MetadataId>) -> bool {
    fate.module().metadata_global(node).is_some_and(|global| !fate.keeps(global))
}

//! Reads what a trim has to know of RDAT's resources, functions and subobjects.

use super::layout::*;
use super::tables::{Failure, Tables, sound};
use super::{Function, Rdat, Resource, SettingKind, Subobject, SubobjectKind};
use crate::container::{ResourceClass, ResourceId, ShaderKind};

/// Among the flags of a state object's configuration.
const ALLOWS_ADDITIONS: u32 = 4;

pub(super) fn read(tables: Tables) -> Result<Rdat, Failure> {
    let mut resources = Vec::new();
    for row in tables.rows(RESOURCES) {
        let id = ResourceId { class: ResourceClass(row[RESOURCE_CLASS]), index: row[RESOURCE_ID] };
        resources.push(Resource { id, is_used: false });
    }
    let mut functions = Vec::new();
    for row in tables.rows(FUNCTIONS) {
        for used in tables.array(row[FUNCTION_RESOURCES])? {
            sound(resources.get_mut(used as usize))?.is_used = true;
        }
        functions.push(Function {
            name: tables.string(row[FUNCTION_NAME])?,
            short_name: tables.string(row[FUNCTION_SHORT_NAME])?,
            is_shader: ShaderKind(row[FUNCTION_KIND]) != ShaderKind::LIBRARY,
            features: u64::from(row[FUNCTION_FEATURES]) | u64::from(row[FUNCTION_FEATURES + 1]) << 32,
        });
    }
    let subobjects = tables.rows(SUBOBJECTS).map(|row| subobject(&tables, row)).collect::<Result<_, _>>()?;
    Ok(Rdat { tables, resources, functions, subobjects })
}

fn subobject<'a>(tables: &Tables<'a>, row: Row) -> Result<Subobject<'a>, Failure> {
    let strings = |offsets: &[u32]| offsets.iter().map(|&offset| tables.string(offset)).collect::<Result<Vec<_>, _>>();
    let setting = |kind: SettingKind| SubobjectKind::Setting { kind, needs_tier_1_1: false };
    let kind = match row[KIND] {
        HIT_GROUP => {
            let mut shaders = strings(&HIT_GROUP_SHADERS.map(|field| row[field]))?;
            shaders.retain(|name| !name.is_empty());
            SubobjectKind::HitGroup { shaders }
        }
        ASSOCIATION => SubobjectKind::Association {
            setting: tables.string(row[SUBOBJECT_DATA])?,
            exports: strings(&tables.array(row[ASSOCIATION_EXPORTS])?)?,
        },
        STATE_CONFIG => SubobjectKind::Setting {
            kind: SettingKind::StateConfig,
            needs_tier_1_1: row[SUBOBJECT_DATA] & ALLOWS_ADDITIONS != 0,
        },
        GLOBAL_ROOT_SIGNATURE => setting(SettingKind::GlobalRootSignature),
        LOCAL_ROOT_SIGNATURE => setting(SettingKind::LocalRootSignature),
        SHADER_CONFIG => setting(SettingKind::ShaderConfig),
        PIPELINE_CONFIG => setting(SettingKind::PipelineConfig),
        PIPELINE_CONFIG_1 => SubobjectKind::Setting { kind: SettingKind::PipelineConfig, needs_tier_1_1: true },
        _ => return Err(Failure::Unsound),
    };
    Ok(Subobject { name: tables.string(row[SUBOBJECT_NAME])?, kind })
}

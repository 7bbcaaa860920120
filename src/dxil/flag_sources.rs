//! Finds the dead definitions that may be the only reason for a declared flag, in a module that has no RDAT to say.
//!
//! A dead function stays if it *may* cause a flag that no live function *must*.

use foldhash::HashSet;

use super::Dxil;
use super::flags::{Features, ShaderFlags as Flags};
use super::operations::{self, Estimate, may, must};
use super::validity::ExtraRoot;
use crate::base::error::Result;
use crate::base::warning::WarningKind;
use crate::live::{Graph, Liveness, Reason, Root};
use crate::module::Module;
use crate::schema::codes::types;
use crate::schema::types::INTEGER_WIDTH;
use crate::schema::{Space, TypeId, ValueId};

/// What an entry's signatures and kind may cause.
const FROM_ENTRY: Estimate = may(&[
    Flags::ARRAY_INDEX,
    Flags::INNER_COVERAGE,
    Flags::STENCIL_REF,
    Flags::BARYCENTRICS,
    Flags::SHADING_RATE,
    Flags::MESH_DERIVATIVES,
]);

pub(crate) fn find(dxil: &Dxil, graph: &Graph, liveness: &Liveness) -> Result<Vec<ExtraRoot>> {
    let module = graph.module;
    let (live, dead): (Vec<_>, Vec<_>) = module.definitions().into_iter().partition(|&id| liveness.reaches(id));
    if dead.is_empty() || dxil.is_clang_shader() {
        return Ok(Vec::new());
    }
    let unexplained = unexplained_by(dxil, module, &live)?;
    if unexplained.is_empty() {
        return Ok(Vec::new());
    }

    module.prepare_uses(&dead, graph.threads);
    let by_type = possible_by_type(module)?;
    let entries: HashSet<ValueId> = dxil.entry_functions().collect();
    let mut needed = Vec::new();
    for function in dead {
        let as_entry = if entries.contains(&function) { FROM_ENTRY.possible } else { Flags::empty() };
        let causes = unexplained & (may_cause(module, function, &by_type)? | as_entry);
        if !causes.is_empty() {
            let why = WarningKind::KeptForFlag { function: module.symbol(function), flag: causes.a_name() };
            needed.push(ExtraRoot { root: Root::new(function, Reason::ShaderFlag), why });
        }
    }
    Ok(needed)
}

/// The declared flags that come from code, and that none of the `live` functions is sure to cause.
fn unexplained_by(dxil: &Dxil, module: &Module, live: &[ValueId]) -> Result<Flags> {
    let mut from_code = Flags::not_from_features(Features::default()) | Flags::UNKNOWN;
    // Where flags are derived, this one is derived again later.
    from_code.set(Flags::NO_ALIASING, !dxil.derives_flags());

    let mut unexplained = dxil.flags & from_code;
    for &function in live {
        if !unexplained.is_empty() {
            unexplained -= must_cause(module, function)?;
        }
    }
    if unexplained.contains(Flags::NO_ALIASING)
        && operations::forbids_aliasing(dxil, module, live, dxil.resources.iter())?
    {
        unexplained -= Flags::NO_ALIASING;
    }
    Ok(unexplained)
}

fn must_cause(module: &Module, function: ValueId) -> Result<Flags> {
    let mut types: HashSet<TypeId> = module.stated_result_types(function)?.into_iter().collect();
    for (operation, _) in operations::called_by(module, function) {
        types.extend(module.type_parts(module.global(operation).value_type)?);
    }
    let mut flags = operations::flags_of(module, function).certain;
    for id in types {
        flags |= of_scalar(module, id)?.certain;
    }
    Ok(flags)
}

fn may_cause(module: &Module, function: ValueId, by_type: &[Flags]) -> Result<Flags> {
    let uses = module.uses(function);
    if uses.check().is_err() {
        return Ok(Flags::all());
    }
    let mut flags = Flags::UNKNOWN | operations::flags_of(module, function).possible;
    flags |= by_type[module.content_type(function).index()];
    for reference in &uses.references {
        match reference.space {
            Space::Type => flags |= by_type[reference.index as usize],
            Space::Value => flags |= by_type[module.content_type(ValueId(reference.index)).index()],
            _ => {}
        }
    }
    flags.set(Flags::NO_ALIASING, operations::makes_uav_handle(module, function)?);
    Ok(flags)
}

/// What a value of each type, or of any type within it, may cause.
fn possible_by_type(module: &Module) -> Result<Vec<Flags>> {
    let from_any_type = of_double().and(of_int64()).and(must(&[Flags::LOW_PRECISION])).possible;
    let mut by_type: Vec<Flags> = Vec::new();
    for id in module.types() {
        let mut flags = of_scalar(module, id)?.possible;
        for part in module.type_parts(id)? {
            // A struct can name one that comes later.
            flags |= by_type.get(part.index()).copied().unwrap_or(from_any_type);
        }
        by_type.push(flags);
    }
    Ok(by_type)
}

/// What an instruction on a scalar type causes.
fn of_scalar(module: &Module, id: TypeId) -> Result<Estimate> {
    Ok(match module.code(id) {
        Some(types::DOUBLE) => of_double(),
        Some(types::HALF) => must(&[Flags::LOW_PRECISION]),
        Some(types::INTEGER) => match module.record(id)?.operand(INTEGER_WIDTH) {
            16 => must(&[Flags::LOW_PRECISION]),
            64 => of_int64(),
            _ => Estimate::default(),
        },
        _ => Estimate::default(),
    })
}

fn of_double() -> Estimate {
    must(&[Flags::DOUBLES]).and(may(&[Flags::DOUBLE_EXTENSIONS]))
}

fn of_int64() -> Estimate {
    must(&[Flags::INT64]).and(may(&[Flags::TYPED_ATOMIC64, Flags::SHARED_ATOMIC64, Flags::HEAP_ATOMIC64]))
}

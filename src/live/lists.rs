//! The lists that LLVM gives a meaning to: used globals, constructors and destructors.

use foldhash::{HashMap, HashSet};

use crate::base::error::Result;
use crate::module::Module;
use crate::schema::codes::constant;
use crate::schema::{TypeId, ValueId};

pub(crate) const USED: &str = "llvm.used";
pub(crate) const COMPILER_USED: &str = "llvm.compiler.used";
pub(crate) const CONSTRUCTORS: &str = "llvm.global_ctors";
pub(crate) const DESTRUCTORS: &str = "llvm.global_dtors";
pub(crate) const ALL: [&str; 4] = [USED, COMPILER_USED, CONSTRUCTORS, DESTRUCTORS];

const DEFAULT_PRIORITY: u64 = 65535;

/// The globals that the named lists hold.
pub(crate) fn members(module: &Module, lists: &[&str]) -> Result<HashSet<ValueId>> {
    let mut pending: Vec<ValueId> =
        lists.iter().filter_map(|list| module.global(module.find(list)?).target()).collect();
    let mut seen = HashSet::default();
    while let Some(value) = pending.pop() {
        if seen.insert(value) {
            pending.extend(module.constant_operands(value)?);
        }
    }
    seen.retain(|&value| module.is_global(value));
    Ok(seen)
}

/// What is left of the list of constructors when some go.
pub(crate) struct FewerConstructors {
    pub list: ValueId,
    pub entry_type: TypeId,
    /// The constants that each hold a priority and a function.
    pub entries: Vec<ValueId>,
}

impl FewerConstructors {
    /// The list without the constructors that do nothing, as `optimizeGlobalCtorsList` leaves it for LLVM's GlobalDCE.
    pub fn without_empty(module: &Module) -> Result<Option<Self>> {
        let does_nothing = |callee: ValueId| {
            let name = module.name(callee);
            !module.is_llvm_3_7() && (name.starts_with(b"llvm.dbg.") || name == b"llvm.pseudoprobe")
        };
        let mut is_empty = HashMap::default();
        Self::without(module, |function| {
            *is_empty.entry(function).or_insert_with(|| module.returns_at_once(function, does_nothing))
        })
    }

    /// `None` if no constructor `goes`, or if the list is one that GlobalDCE leaves alone.
    pub fn without(module: &Module, mut goes: impl FnMut(ValueId) -> bool) -> Result<Option<Self>> {
        let Some(list) = module.find(CONSTRUCTORS).filter(|&list| module.global(list).is_variable()) else {
            return Ok(None);
        };
        let all = match module.global(list).target() {
            Some(array) if module.constant_code(array) == Some(constant::AGGREGATE) => {
                module.constant_operands(array)?
            }
            _ => return Ok(None),
        };
        let is_null = |value: ValueId| module.constant_code(value) == Some(constant::NULL);
        let mut entries = Vec::new();
        for &entry in &all {
            let stays = match module.constant_operands(entry)?[..] {
                [] if is_null(entry) => true,
                [_, function, ..] if is_null(function) => true,
                [priority, function, ..] if is_plain(module, priority, function) => !goes(function),
                _ => return Ok(None),
            };
            entries.extend(stays.then_some(entry));
        }
        let entry_type = all.first().and_then(|&entry| module.constant_type(entry));
        Ok(entry_type.filter(|_| entries.len() < all.len()).map(|entry_type| Self { list, entry_type, entries }))
    }
}

fn is_plain(module: &Module, priority: ValueId, function: ValueId) -> bool {
    if !module.is_global(function) || !module.global(function).is_function() {
        return false;
    }
    match module.is_llvm_3_7() {
        true => module.integer(priority) == Some(DEFAULT_PRIORITY),
        false => module.parameter_count(function) == 0,
    }
}

//! The lists that LLVM gives a meaning to: used globals, constructors and destructors.

use foldhash::{HashMap, HashSet};

use crate::module::codes::constant;
use crate::module::{Draft, Module, ValueId};

pub(crate) const USED: &str = "llvm.used";
pub(crate) const CONSTRUCTORS: &str = "llvm.global_ctors";
pub(crate) const COMPILER_USED: &str = "llvm.compiler.used";
pub(crate) const ALL: [&str; 4] = [USED, COMPILER_USED, CONSTRUCTORS, "llvm.global_dtors"];

const DEFAULT_PRIORITY: u64 = 65535;

/// The globals that the named lists hold.
pub(crate) fn members(module: &Module, lists: &[&str]) -> HashSet<ValueId> {
    let mut pending: Vec<ValueId> = lists.iter().filter_map(|list| module.global(module.find(list)?).target).collect();
    let mut seen = HashSet::default();
    while let Some(value) = pending.pop() {
        if seen.insert(value) {
            pending.extend(module.constant_operands(value));
        }
    }
    seen.retain(|&value| module.is_global(value));
    seen
}

/// The list of constructors, where it is plain enough to be edited.
pub(crate) struct Constructors {
    pub list: ValueId,
    /// Each entry's constant and, unless that is null, its function.
    entries: Vec<(ValueId, Option<ValueId>)>,
}

impl Constructors {
    /// `None` where GlobalDCE leaves the list alone.
    pub fn read(module: &Module) -> Option<Self> {
        let list = module.find(CONSTRUCTORS).filter(|&list| module.global(list).is_variable())?;
        let array =
            module.global(list).target.filter(|&array| module.constant_code(array) == Some(constant::AGGREGATE))?;
        let is_null = |value: ValueId| module.constant_code(value) == Some(constant::NULL);
        let entry = |entry: ValueId| match module.constant_operands(entry)[..] {
            [] if is_null(entry) => Some((entry, None)),
            [_, function, ..] if is_null(function) => Some((entry, None)),
            [priority, function, ..] if module.is_global(function) && module.global(function).is_function() => {
                let is_plain = match module.is_llvm_3_7() {
                    true => module.integer(priority) == Some(DEFAULT_PRIORITY),
                    false => module.parameter_count(function) == 0,
                };
                is_plain.then_some((entry, Some(function)))
            }
            _ => None,
        };
        let entries = module.constant_operands(array).into_iter().map(entry).collect::<Option<_>>()?;
        Some(Self { list, entries })
    }

    /// Takes out the constructors that do nothing. Returns whether that emptied the list.
    pub fn remove_empty(&self, draft: &mut Draft) -> bool {
        let module = draft.module;
        let does_nothing = |callee: ValueId| {
            let name = module.name(callee);
            !module.is_llvm_3_7() && (name.starts_with(b"llvm.dbg.") || name == b"llvm.pseudoprobe")
        };
        let mut verdicts = HashMap::default();
        self.remove(draft, |function| {
            *verdicts.entry(function).or_insert_with(|| module.returns_at_once(function, does_nothing))
        })
    }

    /// Takes out the constructors that `goes`. Returns whether that emptied the list.
    pub fn remove(&self, draft: &mut Draft, mut goes: impl FnMut(ValueId) -> bool) -> bool {
        let staying = self.entries.iter().filter(|(_, function)| !function.is_some_and(&mut goes));
        let staying: Vec<u64> = staying.map(|(entry, _)| entry.0.into()).collect();
        let entry_type = self.entries.first().and_then(|&(entry, _)| draft.module.constant_type(entry));
        let Some(entry_type) = entry_type.filter(|_| staying.len() < self.entries.len()) else { return false };

        let is_emptied = staying.is_empty();
        let array_type = draft.add_array_type(entry_type, staying.len());
        let array =
            draft.add_constant(array_type, if is_emptied { constant::NULL } else { constant::AGGREGATE }, staying);
        draft.reinitialize(self.list, array_type, array);
        is_emptied
    }
}

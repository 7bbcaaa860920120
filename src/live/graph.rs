//! What keeps what alive.

use foldhash::HashMap;

use super::Reason;
use crate::bitstream::Record;
use crate::error::Result;
use crate::module::codes::constant;
use crate::module::{Bodies, Draft, GlobalKind, Item, Module, Reference, Role, Space, ValueId};
use crate::threads::Threads;

/// A module as a graph whose nodes are its values, its comdats and its pinned metadata.
pub(crate) struct Graph<'m> {
    pub module: &'m Module<'m>,
    pub draft: Draft<'m>,
    pub bodies: Bodies<'m>,
    /// By global. An alias is in the comdat of the object behind it.
    comdats: Vec<Option<u32>>,
    /// By comdat.
    pub members: Vec<Vec<ValueId>>,
    /// The edges that no operand shows.
    links: HashMap<ValueId, Vec<(ValueId, Reason)>>,
}

impl<'m> Graph<'m> {
    pub fn new(module: &'m Module<'m>, threads: Threads) -> Self {
        let comdats = comdats(module);
        let mut members = vec![Vec::new(); module.count(Space::Comdat)];
        for (id, _) in module.globals() {
            if let Some(comdat) = comdats[id.index()] {
                members[comdat as usize].push(id);
            }
        }
        let (draft, bodies) = (Draft::new(module), Bodies::new(module, threads));
        Self { module, draft, bodies, comdats, members, links: HashMap::default() }
    }

    pub fn link(&mut self, from: ValueId, to: ValueId, reason: Reason) {
        self.links.entry(from).or_default().push((to, reason));
    }

    /// The global that an item is, if it is one.
    #[inline]
    pub fn as_global(&self, item: Item) -> Option<ValueId> {
        Some(ValueId(item.index)).filter(|&value| item.space == Space::Value && self.module.is_global(value))
    }

    pub fn comdat(&self, global: ValueId) -> Option<Item> {
        self.comdats[global.index()].map(|comdat| Space::Comdat.item(comdat as usize))
    }

    /// Shows `see` all that an item refers to. A function's body must be loaded.
    #[inline]
    pub fn references(&self, item: Item, record: &mut Record<'m>, mut see: impl FnMut(Reference)) -> Result<()> {
        if let Some(global) = self.as_global(item) {
            self.bodies.references(global).iter().copied().for_each(&mut see);
        }
        self.draft.references(item, record, see)
    }

    /// Shows `see` all that an item keeps alive. The reason means something only when the item is a global.
    pub fn successors(&self, item: Item, record: &mut Record<'m>, mut see: impl FnMut(Item, Reason)) -> Result<()> {
        if item.space == Space::Comdat {
            self.members[item.index as usize].iter().for_each(|&member| see(member.into(), Reason::Comdat));
            return Ok(());
        }
        let global = self.as_global(item);
        let is_pinned = item.space == Space::Metadata;
        self.references(item, record, |reference| {
            let reason = match (reference.space, reference.role) {
                (Space::Value | Space::Metadata, _) if is_pinned => Reason::Metadata,
                (Space::Metadata, Role::Pinned) => Reason::Metadata,
                (Space::Value, Role::Use) => Reason::Use,
                (Space::Value, Role::Call) => Reason::Call,
                (Space::Value, Role::Initializer) => match global.map(|variable| self.module.name(variable)) {
                    Some(b"llvm.global_ctors") => Reason::Constructor,
                    Some(b"llvm.global_dtors") => Reason::Destructor,
                    _ => Reason::Initializer,
                },
                (Space::Value, Role::Aliasee) => Reason::Aliasee,
                (Space::Value, Role::Prefix) => Reason::Prefix,
                (Space::Value, Role::Prologue) => Reason::Prologue,
                (Space::Value, Role::Personality) => Reason::Personality,
                _ => return,
            };
            see(reference.item(), reason);
        })?;
        if let Some(global) = global {
            self.comdat(global).into_iter().for_each(|comdat| see(comdat, Reason::Comdat));
            self.links.get(&global).into_iter().flatten().for_each(|&(to, reason)| see(to.into(), reason));
        }
        Ok(())
    }
}

fn comdats(module: &Module) -> Vec<Option<u32>> {
    let mut comdats: Vec<Option<u32>> = module.globals().map(|(_, global)| global.comdat).collect();
    if module.count(Space::Comdat) == 0 {
        return comdats;
    }
    // What each alias and constant on a path has led to, so that no chain is walked twice and no cycle for ever.
    let mut resolved: HashMap<ValueId, Option<u32>> = HashMap::default();
    for alias in module.select(|_, global| global.kind == GlobalKind::Alias) {
        let (mut path, mut next) = (Vec::new(), Some(alias));
        let comdat = loop {
            let Some(value) = next else { break None };
            if let Some(&known) = resolved.get(&value) {
                break known;
            }
            next = match module.is_global(value).then(|| module.global(value)) {
                Some(alias) if alias.kind == GlobalKind::Alias => alias.target,
                Some(object) => break object.comdat,
                None => base_operand(module, value),
            };
            resolved.insert(value, None);
            path.push(value);
        };
        resolved.extend(path.into_iter().map(|value| (value, comdat)));
        comdats[alias.index()] = comdat;
    }
    comdats
}

/// The operand that a constant expression is an address within.
fn base_operand(module: &Module, expression: ValueId) -> Option<ValueId> {
    let mut operands = module.constant_operands(expression);
    if module.constant_code(expression) == Some(constant::BINOP) {
        operands.retain(|&operand| module.integer(operand).is_none());
        return (operands.len() == 1).then(|| operands[0]);
    }
    operands.first().copied()
}

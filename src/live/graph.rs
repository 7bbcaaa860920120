//! What keeps what alive.

use foldhash::HashMap;

use super::Reason;
use super::lists::{CONSTRUCTORS, DESTRUCTORS, FewerConstructors};
use crate::base::error::Result;
use crate::base::threads::Threads;
use crate::bitstream::Record;
use crate::module::Module;
use crate::schema::debug_info::is_debug_node;
use crate::schema::{Item, Reference, Role, Space, ValueId};

/// A module as a graph whose nodes are its values, its comdats and its pinned metadata.
pub(crate) struct Graph<'m> {
    pub module: &'m Module<'m>,
    pub threads: Threads,
    /// What stands in for the list of constructors, if that loses any.
    pub constructors: Option<FewerConstructors>,
    links: HashMap<ValueId, Vec<Link>>,
}

/// An edge that no operand shows.
pub(crate) struct Link {
    pub from: ValueId,
    pub to: ValueId,
    pub reason: Reason,
}

impl<'m> Graph<'m> {
    pub fn new(
        module: &'m Module<'m>,
        links: Vec<Link>,
        constructors: Option<FewerConstructors>,
        threads: Threads,
    ) -> Self {
        let mut by_start: HashMap<ValueId, Vec<Link>> = HashMap::default();
        for link in links {
            by_start.entry(link.from).or_default().push(link);
        }
        Self { module, threads, constructors, links: by_start }
    }

    /// Shows `see` all that an item keeps alive. The reason means something only when the item is a global.
    ///
    /// If part of the item cannot be read, this fails after showing the rest.
    pub fn successors(&self, item: Item, record: &mut Record<'m>, mut see: impl FnMut(Item, Reason)) -> Result<()> {
        let module = self.module;
        if item.space == Space::Comdat {
            module.comdat_members(item).iter().for_each(|&member| see(member.into(), Reason::Comdat));
            return Ok(());
        }
        // Debug info keeps nothing alive even where it is pinned, so stripping it never leaves more to trim.
        if item.space == Space::Metadata && module.code(item).is_some_and(is_debug_node) {
            return Ok(());
        }
        let global = module.as_global(item);
        let fewer = self.constructors.as_ref().filter(|fewer| Some(fewer.list) == global);
        let mut follow = |reference: Reference| match (self.reason(item, reference), fewer) {
            (Some(Reason::Constructor), Some(fewer)) => {
                fewer.entries.iter().for_each(|&entry| see(entry.into(), Reason::Constructor));
            }
            (Some(reason), _) => see(reference.item(), reason),
            (None, _) => {}
        };
        let Some(global) = global else { return module.references(item, record, follow) };

        let uses = module.uses(global);
        uses.references.iter().copied().for_each(&mut follow);
        module.references(item, record, follow)?;
        if let Some(comdat) = module.comdat(global) {
            see(comdat, Reason::Comdat);
        }
        for link in self.links.get(&global).into_iter().flatten() {
            see(link.to.into(), link.reason);
        }
        uses.check()
    }

    /// `None` for a reference that keeps no global alive.
    #[inline(always)]
    fn reason(&self, from: Item, reference: Reference) -> Option<Reason> {
        // Metadata is a node only if it is pinned, and then so is all that it names.
        let is_pinned = from.space == Space::Metadata;
        Some(match (reference.space, reference.role) {
            (Space::Value | Space::Metadata, _) if is_pinned => Reason::Metadata,
            (Space::Metadata, Role::Pinned) => Reason::Metadata,
            (Space::Value, Role::Use) => Reason::Use,
            (Space::Value, Role::Call) => Reason::Call,
            (Space::Value, Role::Initializer) => match self.module.name(ValueId(from.index)) {
                name if name == CONSTRUCTORS.as_bytes() => Reason::Constructor,
                name if name == DESTRUCTORS.as_bytes() => Reason::Destructor,
                _ => Reason::Initializer,
            },
            (Space::Value, Role::Aliasee) => Reason::Aliasee,
            (Space::Value, Role::Prefix) => Reason::Prefix,
            (Space::Value, Role::Prologue) => Reason::Prologue,
            (Space::Value, Role::Personality) => Reason::Personality,
            _ => return None,
        })
    }
}

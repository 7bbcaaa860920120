//! Which subobjects outlive the functions that they name, and what associations name afterwards.

use foldhash::{HashMap, HashSet};

use super::Directory;
use super::imports::Imports;
use crate::base::symbol::{Symbol, SymbolKind};
use crate::base::text;
use crate::base::warning::WarningKind;
use crate::container::rdat::SubobjectKind;
use crate::live::{Cause, Named, Reason};
use crate::schema::ValueId;

pub(crate) struct Survivors<'r> {
    /// By subobject: why it stays, if it does.
    pub causes: Vec<Option<Cause>>,
    /// By subobject: the exports of each association.
    pub exports: HashMap<usize, Vec<&'r [u8]>>,
    pub warnings: Vec<WarningKind>,
}

impl<'r> Survivors<'r> {
    /// What stays beside the functions that are live.
    pub fn find(directory: &Directory<'r>, is_live: impl Fn(ValueId) -> bool) -> Self {
        let first_live = |functions: &[ValueId]| functions.iter().copied().find(|&function| is_live(function));
        let live = directory.functions.iter().map(|(&name, overloads)| {
            (name, LiveOverloads { shader: first_live(&overloads.shaders), other: first_live(&overloads.others) })
        });
        let survivors =
            Self { causes: vec![None; directory.subobjects.len()], exports: HashMap::default(), warnings: Vec::new() };
        let mut sweep = Sweep { directory, live: live.collect(), survivors };
        // Each kind depends on the one before.
        sweep.hit_groups();
        sweep.associations();
        sweep.settings();
        sweep.survivors
    }

    pub fn stays(&self, subobject: usize) -> bool {
        self.causes[subobject].is_some()
    }
}

struct Sweep<'d, 'r> {
    directory: &'d Directory<'r>,
    live: HashMap<&'r [u8], LiveOverloads>,
    survivors: Survivors<'r>,
}

/// The first live function of each sort that has one name.
#[derive(Clone, Copy, Default)]
struct LiveOverloads {
    shader: Option<ValueId>,
    other: Option<ValueId>,
}

impl<'r> Sweep<'_, 'r> {
    /// A hit group stays if all its shaders from this library do, unless it is excluded.
    fn hit_groups(&mut self) {
        for (index, group) in self.directory.subobjects.iter().enumerate() {
            let SubobjectKind::HitGroup { shaders } = &group.kind else { continue };
            if self.directory.excluded.contains(&index) {
                continue;
            }
            let mut local = shaders.iter().filter(|name| !self.is_import(name));
            let survivor = shaders.iter().find_map(|&name| Some((name, self.live(name).shader?)));
            match (local.find(|name| self.live(name).shader.is_none()), survivor) {
                (None, Some((_, shader))) => {
                    self.survivors.causes[index] = Some(Cause::after(Named::Global(shader), Reason::InHitGroup));
                }
                (None, None) => self.survivors.causes[index] = Some(Cause::root(Reason::OtherLibrary)),
                (Some(lost), Some((survivor, _))) => {
                    let group = Symbol::new(SymbolKind::Subobject, group.name);
                    let [stays, goes] = [survivor, lost].map(|name| Symbol::new(SymbolKind::Function, name));
                    self.survivors.warnings.push(WarningKind::HitGroupRemoved { group, stays, goes });
                }
                (Some(_), None) => {}
            }
        }
    }

    /// An association goes with the last of its exports, since without any it would be a default.
    fn associations(&mut self) {
        let imports = Imports::of(self.directory, &self.survivors.causes);
        for (index, association) in self.directory.subobjects.iter().enumerate() {
            let SubobjectKind::Association { setting, exports } = &association.kind else { continue };
            let remaining = self.remaining_exports(setting, exports, &imports);
            self.survivors.causes[index] = match remaining.iter().find_map(|name| self.local_survivor(name)) {
                Some(export) => Some(Cause::after(export, Reason::InAssociation)),
                None if exports.is_empty() => Some(Cause::root(Reason::Default)),
                None if remaining.is_empty() => None,
                None => Some(Cause::root(Reason::OtherLibrary)),
            };
            self.survivors.exports.insert(index, remaining);
        }
    }

    /// A setting goes with the last of its associations, for the same reason.
    fn settings(&mut self) {
        // Settings that share a name share its associations.
        let mut by_name: HashMap<&[u8], Option<Cause>> = HashMap::default();
        for (index, setting) in self.directory.subobjects.iter().enumerate() {
            let SubobjectKind::Setting { .. } = setting.kind else { continue };
            let associations = self.directory.associations_of(index);
            let find_cause = || match associations.iter().find(|&&other| self.survivors.stays(other)) {
                Some(&association) => Some(Cause::after(Named::Subobject(association), Reason::Associated)),
                None => associations.is_empty().then_some(Cause::root(Reason::Default)),
            };
            self.survivors.causes[index] = *by_name.entry(setting.name).or_insert_with(find_cause);
        }
    }

    /// An association's exports without those that go. The shaders that outlive a hit group take its place.
    fn remaining_exports(&mut self, setting: &[u8], exports: &[&'r [u8]], imports: &Imports) -> Vec<&'r [u8]> {
        let directory = self.directory;
        // What the association reaches without help.
        let mut shaders: HashSet<ValueId> = exports.iter().filter_map(|name| self.live(name).shader).collect();
        let mut names: HashSet<&[u8]> = exports.iter().copied().collect();
        let groups = exports.iter().filter_map(|name| directory.hit_group_called(name));
        names.extend(groups.filter(|&group| self.survivors.stays(group)).flat_map(|group| directory.members(group)));

        let mut remaining = Vec::new();
        for &export in exports {
            let group = directory.hit_group_called(export);
            let is_foreign = group.is_none() && directory.functions_called(export).is_none();
            if is_foreign || self.local_survivor(export).is_some() {
                remaining.push(export);
            }
            let Some(lost_group) = group.filter(|&group| !self.survivors.stays(group)) else { continue };
            for &member in directory.members(lost_group) {
                if let Some(shader) = self.live(member).shader {
                    remaining.extend(shaders.insert(shader).then(|| self.own_name(member, shader)));
                } else if self.is_import(member) && names.insert(member) {
                    match imports.needs(member, setting) {
                        true => remaining.push(member),
                        false => self.survivors.warnings.push(import_warning(export, member, setting)),
                    }
                }
            }
        }
        remaining
    }

    /// `name`, unless in an association it would stand for more than the shader.
    fn own_name(&self, name: &'r [u8], shader: ValueId) -> &'r [u8] {
        let is_shared = self.live(name).other.is_some() || self.directory.hit_group_called(name).is_some();
        if is_shared { self.directory.module.name(shader) } else { name }
    }

    /// A function or hit group of this library that has the name, and stays.
    fn local_survivor(&self, name: &[u8]) -> Option<Named> {
        let LiveOverloads { shader, other } = self.live(name);
        let group = self.directory.hit_group_called(name).filter(|&group| self.survivors.stays(group));
        shader.or(other).map(Named::Global).or(group.map(Named::Subobject))
    }

    fn live(&self, name: &[u8]) -> LiveOverloads {
        self.live.get(text::unmarked(name)).copied().unwrap_or_default()
    }

    fn is_import(&self, shader: &[u8]) -> bool {
        self.directory.shaders_called(shader).is_empty()
    }
}

fn import_warning(group: &[u8], import: &[u8], setting: &[u8]) -> WarningKind {
    let [group, setting] = [group, setting].map(|name| Symbol::new(SymbolKind::Subobject, name));
    WarningKind::ImportLosesSetting { group, import: Symbol::new(SymbolKind::Declaration, import), setting }
}

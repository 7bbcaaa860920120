//! Which shaders of other libraries have to keep the settings that they had through a hit group that goes.
//!
//! Such a shader may be going from its own library too, and a pipeline fails if an association names what is not
//! there. So it takes the group's place only where a hit group that stays needs it to.

use foldhash::{HashMap, HashSet};

use super::Directory;
use crate::container::rdat::{SettingKind, SubobjectKind};
use crate::live::Cause;
use crate::schema::ValueId;

pub(super) struct Imports<'r> {
    /// The kind of each setting that this library defines.
    kinds: HashMap<&'r [u8], SettingKind>,
    /// Each import of a hit group that stays, with each kind of setting that the group's other shaders have. The
    /// shaders of a group must match, so it needs those kinds and no others.
    needs: HashSet<(&'r [u8], SettingKind)>,
    /// The same imports, alone.
    in_use: HashSet<&'r [u8]>,
}

impl<'r> Imports<'r> {
    /// `causes` says which hit groups stay.
    pub fn of(directory: &Directory<'r>, causes: &[Option<Cause>]) -> Self {
        let mut imports = Self { kinds: HashMap::default(), needs: HashSet::default(), in_use: HashSet::default() };
        for subobject in directory.subobjects {
            if let SubobjectKind::Setting { kind, .. } = subobject.kind {
                imports.kinds.insert(subobject.name, kind);
            }
        }
        let settings = LocalSettings::of(directory, &imports.kinds);
        for group in (0..causes.len()).filter(|&group| causes[group].is_some()) {
            let local = || directory.shaders_in(group).filter_map(|overloads| overloads.first());
            for &import in directory.members(group).iter().filter(|name| directory.shaders_called(name).is_empty()) {
                let kinds =
                    SettingKind::ALL.into_iter().filter(|&kind| local().all(|&other| settings.has(other, kind)));
                imports.needs.extend(kinds.map(|kind| (import, kind)));
                imports.in_use.insert(import);
            }
        }
        imports
    }

    pub fn needs(&self, import: &[u8], setting: &[u8]) -> bool {
        match self.kinds.get(setting) {
            Some(&kind) => self.needs.contains(&(import, kind)),
            None => self.in_use.contains(import),
        }
    }
}

/// The kinds of setting that this library's shaders have, or may have where the setting is another library's.
#[derive(Default)]
struct LocalSettings {
    defaults: HashSet<SettingKind>,
    explicit: HashSet<(ValueId, SettingKind)>,
}

impl LocalSettings {
    fn of(directory: &Directory, kinds: &HashMap<&[u8], SettingKind>) -> Self {
        let mut settings = Self::default();
        for (index, subobject) in directory.subobjects.iter().enumerate() {
            match &subobject.kind {
                SubobjectKind::Setting { kind, .. } if directory.associations_of(index).is_empty() => {
                    settings.defaults.insert(*kind);
                }
                SubobjectKind::Association { setting, exports } => {
                    let kinds = kinds.get(setting).map_or(&SettingKind::ALL[..], std::slice::from_ref);
                    settings.associate(directory, kinds, exports);
                }
                _ => {}
            }
        }
        settings
    }

    fn associate(&mut self, directory: &Directory, kinds: &[SettingKind], exports: &[&[u8]]) {
        if exports.is_empty() {
            self.defaults.extend(kinds);
        }
        for export in exports {
            let members = directory.hit_group_called(export).map_or(&[][..], |group| directory.members(group));
            for name in members.iter().chain([export]) {
                if let Some(&shader) = directory.shaders_called(name).first() {
                    self.explicit.extend(kinds.iter().map(|&kind| (shader, kind)));
                }
            }
        }
    }

    fn has(&self, shader: ValueId, kind: SettingKind) -> bool {
        self.defaults.contains(&kind) || self.explicit.contains(&(shader, kind))
    }
}

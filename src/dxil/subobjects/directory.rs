//! What the names in hit groups and associations stand for.

use foldhash::{HashMap, HashSet};

use crate::base::text;
use crate::container::rdat::{Rdat, Subobject, SubobjectKind};
use crate::live::Selection;
use crate::module::Module;
use crate::schema::ValueId;

pub(crate) struct Directory<'r> {
    pub(super) module: &'r Module<'r>,
    pub(super) subobjects: &'r [Subobject<'r>],
    /// By whole and by short name. Overloads and namespaces make one short name stand for several.
    pub(super) functions: HashMap<&'r [u8], Overloads>,
    hit_groups: HashMap<&'r [u8], usize>,
    /// By the name of the setting that they apply.
    associations: HashMap<&'r [u8], Vec<usize>>,
    /// The subobjects that the options exclude. Of those, a hit group goes even if its shaders stay.
    pub(super) excluded: HashSet<usize>,
}

/// The functions that have one name.
#[derive(Default)]
pub(super) struct Overloads {
    /// Only these can be in a hit group.
    pub shaders: Vec<ValueId>,
    pub others: Vec<ValueId>,
}

impl<'r> Directory<'r> {
    pub fn new(module: &'r Module<'r>, rdat: &'r Rdat<'r>, selection: &Selection) -> Self {
        let excluded = selection.excluded.iter().filter_map(|named| named.subobject()).collect();
        let (functions, hit_groups, associations) = Default::default();
        let mut directory =
            Self { module, subobjects: &rdat.subobjects, functions, hit_groups, associations, excluded };
        if rdat.subobjects.is_empty() {
            return directory;
        }
        let defined: HashMap<&[u8], ValueId> = module.globals().map(|(id, _)| (module.name(id), id)).collect();
        for row in &rdat.functions {
            let Some(&function) = defined.get(row.name) else { continue };
            let whole = text::unmarked(row.name);
            for name in [Some(whole), (row.short_name != whole).then_some(row.short_name)].into_iter().flatten() {
                let overloads = directory.functions.entry(name).or_default();
                if row.is_shader { &mut overloads.shaders } else { &mut overloads.others }.push(function);
            }
        }
        for (index, subobject) in rdat.subobjects.iter().enumerate() {
            match subobject.kind {
                SubobjectKind::HitGroup { .. } => _ = directory.hit_groups.insert(subobject.name, index),
                SubobjectKind::Association { setting, .. } => {
                    directory.associations.entry(setting).or_default().push(index);
                }
                SubobjectKind::Setting { .. } => {}
            }
        }
        directory
    }

    pub fn excludes_hit_group(&self) -> bool {
        self.excluded.iter().any(|&index| matches!(self.subobjects[index].kind, SubobjectKind::HitGroup { .. }))
    }

    /// The shaders that only excluded hit groups have.
    pub fn shaders_of_excluded_groups(&self) -> Vec<ValueId> {
        let shaders = |of_excluded: bool| -> HashSet<ValueId> {
            let groups = (0..self.subobjects.len()).filter(|group| self.excluded.contains(group) == of_excluded);
            let names: HashSet<&[u8]> = groups.flat_map(|group| self.members(group)).copied().collect();
            names.into_iter().flat_map(|name| self.shaders_called(name)).copied().collect()
        };
        shaders(true).difference(&shaders(false)).copied().collect()
    }

    pub(super) fn functions_called(&self, name: &[u8]) -> Option<&Overloads> {
        self.functions.get(text::unmarked(name))
    }

    /// What a hit group means by `name`. Empty for another library's shader.
    pub(super) fn shaders_called(&self, name: &[u8]) -> &[ValueId] {
        self.functions_called(name).map_or(&[], |overloads| &overloads.shaders)
    }

    pub(super) fn hit_group_called(&self, name: &[u8]) -> Option<usize> {
        self.hit_groups.get(name).copied()
    }

    pub(super) fn associations_of(&self, setting: usize) -> &[usize] {
        self.associations.get(self.subobjects[setting].name).map_or(&[], Vec::as_slice)
    }

    /// The names of a hit group's shaders. Empty for any other subobject.
    pub(super) fn members(&self, hit_group: usize) -> &'r [&'r [u8]] {
        if let SubobjectKind::HitGroup { shaders } = &self.subobjects[hit_group].kind { shaders } else { &[] }
    }

    /// This library's shaders in a hit group. Empty for any other subobject.
    pub fn shaders_in(&self, hit_group: usize) -> impl Iterator<Item = &[ValueId]> {
        self.members(hit_group).iter().map(|name| self.shaders_called(name))
    }
}

//! RDAT, the part that tells the runtime about a library's functions, resources and subobjects.
//!
//! The validator builds its own RDAT from the module and compares the two byte for byte, so a subset has to be
//! written in exactly DXC's order. [`Rdat::open`] proves that it can by writing the whole part again.

mod layout;
mod read;
mod tables;
mod write;

use foldhash::HashMap;

use self::layout::Numbering;
use self::tables::{Failure, Tables};
use super::ResourceId;
use crate::base::error::{Error, Result};

pub(crate) struct Rdat<'a> {
    tables: Tables<'a>,
    pub resources: Vec<Resource>,
    pub functions: Vec<Function<'a>>,
    pub subobjects: Vec<Subobject<'a>>,
}

pub(crate) struct Resource {
    pub id: ResourceId,
    /// Whether the body of any function names it.
    pub is_used: bool,
}

pub(crate) struct Function<'a> {
    pub name: &'a [u8],
    pub short_name: &'a [u8],
    pub is_shader: bool,
    pub features: u64,
}

pub(crate) struct Subobject<'a> {
    pub name: &'a [u8],
    pub kind: SubobjectKind<'a>,
}

pub(crate) enum SubobjectKind<'a> {
    /// Without the empty names that stand for no shader.
    HitGroup {
        shaders: Vec<&'a [u8]>,
    },
    Association {
        setting: &'a [u8],
        exports: Vec<&'a [u8]>,
    },
    /// A root signature or a configuration: what an association applies to exports.
    Setting {
        kind: SettingKind,
        needs_tier_1_1: bool,
    },
}

/// An export has at most one setting of each kind.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum SettingKind {
    StateConfig,
    GlobalRootSignature,
    LocalRootSignature,
    ShaderConfig,
    PipelineConfig,
}

impl SettingKind {
    pub const ALL: [Self; 5] = [
        Self::StateConfig,
        Self::GlobalRootSignature,
        Self::LocalRootSignature,
        Self::ShaderConfig,
        Self::PipelineConfig,
    ];
}

/// The rows to write, each list in the order of its table.
pub(crate) struct Subset<'a> {
    pub resources: Vec<bool>,
    /// The features of each function that stays.
    pub functions: Vec<Option<u64>>,
    pub subobjects: Vec<bool>,
    /// By subobject: what an association names, where that is not to be copied.
    pub exports: HashMap<usize, Vec<&'a [u8]>>,
    /// By function: its name, where that is not to be copied. It must not be a mangled one.
    pub names: HashMap<usize, &'a [u8]>,
}

impl<'a> Rdat<'a> {
    /// `module_size` is that of the bitcode that the part describes, which bounds what the part can have to say.
    pub fn open(bytes: &'a [u8], module_size: usize) -> Result<Self> {
        let mut why = "is damaged, or of a version that dxtrim does not know";
        for numbering in Numbering::ALL {
            let rdat = match Tables::open(bytes, numbering, module_size).and_then(read::read) {
                Ok(rdat) => rdat,
                Err(Failure::Unsound) => continue,
                Err(Failure::TooLarge(error)) => return Err(error),
            };
            match write::write(&rdat.tables, &rdat.everything()) {
                Ok(replayed) if replayed == bytes => return Ok(rdat),
                Err(Failure::TooLarge(error)) => return Err(error),
                _ => why = "is not laid out as dxtrim would write it, so a changed one might not validate",
            }
        }
        Err(Error::unsupported(format!("cannot narrow this library: its RDAT part {why}")))
    }

    pub fn write(&self, subset: &Subset) -> Result<Vec<u8>> {
        self.tables.effort.renew();
        write::write(&self.tables, subset).map_err(|failure| match failure {
            Failure::Unsound => {
                Error::malformed("the RDAT part disagrees with the module about which code uses a resource")
            }
            Failure::TooLarge(error) => error,
        })
    }

    /// The part with other names for some of its functions, or `None` if `new_name` gives none.
    pub fn renamed<'n>(&self, new_name: impl Fn(&[u8]) -> Option<&'n [u8]>) -> Result<Option<Vec<u8>>> {
        let mut subset = self.everything();
        for (index, function) in self.functions.iter().enumerate() {
            if let Some(name) = new_name(function.name).filter(|&name| name != function.name) {
                subset.names.insert(index, name);
            }
        }
        (!subset.names.is_empty()).then(|| self.write(&subset)).transpose()
    }

    /// All that its associations name as exports.
    pub fn associated_names(&self) -> Vec<&'a [u8]> {
        let mut names = Vec::new();
        for subobject in &self.subobjects {
            if let SubobjectKind::Association { exports, .. } = &subobject.kind {
                names.extend(exports);
            }
        }
        names
    }

    fn everything<'n>(&self) -> Subset<'n> {
        Subset {
            resources: vec![true; self.resources.len()],
            functions: self.functions.iter().map(|function| Some(function.features)).collect(),
            subobjects: vec![true; self.subobjects.len()],
            exports: HashMap::default(),
            names: HashMap::default(),
        }
    }
}

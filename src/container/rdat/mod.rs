//! RDAT, the part that tells the runtime about a library's functions, resources and subobjects.
//!
//! The validator builds its own RDAT from the module and compares the two byte for byte, so a subset has to be
//! written in exactly DXC's order. [`Rdat::open`] proves that it can by writing the whole part again.

mod layout;
mod write;

use byteorder::{ByteOrder, LE};
use foldhash::HashMap;

use self::layout::*;
use crate::error::{Error, Result};
use crate::limits::Effort;

const VERSION: u32 = 0x10;
const NULL: u32 = u32::MAX;

pub(crate) struct Rdat<'a> {
    bytes: &'a [u8],
    numbering: Numbering,
    /// The types of the parts, in file order.
    order: Vec<usize>,
    /// By type: a pool's bytes or a table's rows.
    parts: [&'a [u8]; PART_TYPES],
    strides: [usize; PART_TYPES],
    effort: Effort,
    pub resources: Vec<Resource>,
    pub functions: Vec<Function<'a>>,
    pub subobjects: Vec<Subobject<'a>>,
}

pub(crate) struct Resource {
    pub class: u32,
    pub id: u32,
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
            let mut rdat = Self::unread(bytes, numbering, Effort::new(bytes.len() + module_size));
            let read = rdat.read_parts().and_then(|()| rdat.read_rows());
            rdat.effort.check()?;
            if read.is_some() {
                if rdat.replays() {
                    return Ok(rdat);
                }
                why = "is not laid out as dxtrim would write it, so a changed one might not validate";
            }
        }
        Err(Error::unsupported(format!("cannot narrow this library: its RDAT part {why}")))
    }

    pub fn write(&self, subset: &Subset) -> Result<Vec<u8>> {
        let written = write::write(self, subset);
        self.effort.check()?;
        written
            .ok_or_else(|| Error::malformed("the RDAT part disagrees with the module about which code uses a resource"))
    }

    /// The part with other names for some of its functions, or `None` if `new_name` gives none.
    pub fn renamed<'n>(&self, new_name: impl Fn(&[u8]) -> Option<&'n [u8]>) -> Result<Option<Vec<u8>>> {
        let mut subset = self.everything();
        for (index, function) in self.functions.iter().enumerate() {
            subset
                .names
                .extend(new_name(function.name).filter(|&name| name != function.name).map(|name| (index, name)));
        }
        (!subset.names.is_empty()).then(|| self.write(&subset)).transpose()
    }

    /// All that its associations name as exports.
    pub fn associated_names(&self) -> impl Iterator<Item = &'a [u8]> {
        self.subobjects
            .iter()
            .flat_map(|subobject| match &subobject.kind {
                SubobjectKind::Association { exports, .. } => exports.as_slice(),
                _ => &[],
            })
            .copied()
    }

    fn unread(bytes: &'a [u8], numbering: Numbering, effort: Effort) -> Self {
        Self {
            bytes,
            numbering,
            order: Vec::new(),
            parts: [&[]; PART_TYPES],
            strides: [0; PART_TYPES],
            effort,
            resources: Vec::new(),
            functions: Vec::new(),
            subobjects: Vec::new(),
        }
    }

    /// Whether writing all of it gives the same bytes.
    fn replays(&self) -> bool {
        write::write(self, &self.everything()).is_some_and(|replayed| replayed == self.bytes)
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

    fn read_parts(&mut self) -> Option<()> {
        word(self.bytes, 0).filter(|&version| version == VERSION)?;
        for index in 0..word(self.bytes, 1)? as usize {
            let part = self.bytes.get(word(self.bytes, 2 + index)? as usize..)?;
            let (kind, size) = (self.numbering.part_type(word(part, 0)?)?, word(part, 1)? as usize);
            let mut data = part[8..].get(..size).filter(|_| !self.order.contains(&kind))?;
            if !is_pool(kind) {
                let (count, stride) = (word(data, 0)? as usize, word(data, 1)? as usize);
                data = data[8..].get(..count.checked_mul(stride)?).filter(|_| strides(kind).contains(&stride))?;
                self.strides[kind] = stride;
            }
            self.parts[kind] = data;
            self.order.push(kind);
        }
        Some(())
    }

    fn read_rows(&mut self) -> Option<()> {
        let resource = |row: Row| Resource { class: row[RESOURCE_CLASS], id: row[RESOURCE_ID], is_used: false };
        let mut resources: Vec<Resource> = self.rows(RESOURCES).map(resource).collect();
        let function = |row: Row| {
            for used in self.array(row[FUNCTION_RESOURCES])? {
                resources.get_mut(used as usize)?.is_used = true;
            }
            let features = u64::from(row[FUNCTION_FEATURES]) | u64::from(row[FUNCTION_FEATURES + 1]) << 32;
            let (name, short_name) = (self.string(row[FUNCTION_NAME])?, self.string(row[FUNCTION_SHORT_NAME])?);
            Some(Function { name, short_name, is_shader: row[FUNCTION_KIND] != PLAIN_FUNCTION, features })
        };
        self.functions = self.rows(FUNCTIONS).map(function).collect::<Option<_>>()?;
        self.subobjects = self.rows(SUBOBJECTS).map(|row| self.subobject(row)).collect::<Option<_>>()?;
        self.resources = resources;
        Some(())
    }

    fn subobject(&self, row: Row) -> Option<Subobject<'a>> {
        const ALLOWS_ADDITIONS: u32 = 4;
        let setting = |kind: SettingKind, needs_tier_1_1: bool| SubobjectKind::Setting { kind, needs_tier_1_1 };
        let kind = match row[KIND] {
            HIT_GROUP => {
                let mut shaders = self.strings(HIT_GROUP_SHADERS.map(|field| row[field]))?;
                shaders.retain(|name| !name.is_empty());
                SubobjectKind::HitGroup { shaders }
            }
            ASSOCIATION => SubobjectKind::Association {
                setting: self.string(row[SUBOBJECT_DATA])?,
                exports: self.strings(self.array(row[ASSOCIATION_EXPORTS])?)?,
            },
            STATE_CONFIG => setting(SettingKind::StateConfig, row[SUBOBJECT_DATA] & ALLOWS_ADDITIONS != 0),
            GLOBAL_ROOT_SIGNATURE => setting(SettingKind::GlobalRootSignature, false),
            LOCAL_ROOT_SIGNATURE => setting(SettingKind::LocalRootSignature, false),
            SHADER_CONFIG => setting(SettingKind::ShaderConfig, false),
            PIPELINE_CONFIG => setting(SettingKind::PipelineConfig, false),
            PIPELINE_CONFIG_1 => setting(SettingKind::PipelineConfig, true),
            _ => return None,
        };
        Some(Subobject { name: self.string(row[SUBOBJECT_NAME])?, kind })
    }

    fn rows(&self, table: usize) -> impl Iterator<Item = Row> {
        (0..).map_while(move |index| self.row(table, index))
    }

    fn row(&self, table: usize, index: u32) -> Option<Row> {
        let stride = Some(self.strides[table]).filter(|&stride| stride > 0)?;
        let bytes = self.parts[table].get((index as usize).checked_mul(stride)?..)?.get(..stride)?;
        let mut row = Row::default();
        LE::read_u32_into(bytes, &mut row[..stride / 4]);
        Some(row)
    }

    fn string(&self, offset: u32) -> Option<&'a [u8]> {
        let string = std::ffi::CStr::from_bytes_until_nul(self.parts[STRINGS].get(offset as usize..)?).ok()?.to_bytes();
        self.effort.spend(string.len()).ok().map(|()| string)
    }

    fn strings(&self, offsets: impl IntoIterator<Item = u32>) -> Option<Vec<&'a [u8]>> {
        offsets.into_iter().map(|offset| self.string(offset)).collect()
    }

    /// The array at a word offset. Null is empty.
    fn array(&self, offset: u32) -> Option<Vec<u32>> {
        let count = if offset == NULL { 0 } else { word(self.parts[ARRAYS], offset as usize)? as usize };
        self.effort.spend(count).ok()?;
        (0..count).map(|index| word(self.parts[ARRAYS], offset as usize + 1 + index)).collect()
    }
}

fn word(bytes: &[u8], index: usize) -> Option<u32> {
    bytes.chunks_exact(4).nth(index).map(LE::read_u32)
}

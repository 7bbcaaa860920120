//! Reads the `dx.*` metadata of a module that has been through the back end. See DXC's `DxilMetadataHelper.h`.

use std::collections::BTreeSet;

use super::entry::{Entry, FLAGS_TAG};
use super::flags::ShaderFlags;
use super::resource::Resource;
use super::version::Version;
use crate::base::error::Result;
use crate::module::{Module, Tuple};
use crate::schema::{MetadataId, ValueId};

pub(crate) const ENTRY_POINTS: &str = "dx.entryPoints";
pub(crate) const RESOURCES: &str = "dx.resources";
pub(crate) const TYPE_ANNOTATIONS: &str = "dx.typeAnnotations";
pub(crate) const PAYLOAD_ANNOTATIONS: &str = "dx.dxrPayloadAnnotations";
pub(crate) const TARGET_TYPES: &str = "dx.targetTypes";
/// The lists whose rows go with what they describe. Whatever other `dx.*` metadata names has to stay.
pub(crate) const PRUNED: [&str; 5] = [ENTRY_POINTS, RESOURCES, TYPE_ANNOTATIONS, PAYLOAD_ANNOTATIONS, TARGET_TYPES];

/// Of a list of type or payload annotations. Pairs of a subject and its notes follow.
pub(crate) const ANNOTATIONS_TAG: usize = 0;
pub(crate) const ANNOTATION_WIDTH: usize = 2;
pub(crate) const STRUCTS_TAG: u64 = 0;
pub(crate) const FUNCTIONS_TAG: u64 = 1;

pub(super) const GROUPSHARED_ADDRESS_SPACE: u32 = 3;

pub(crate) struct Dxil {
    pub is_library: bool,
    /// Whether clang's own back end made this, and not DXC.
    pub(super) is_from_clang: bool,
    pub(super) version: Version,
    /// It selects formats and rules.
    pub validator: Version,
    /// Never empty. In a library the first has no function, and holds the module's resources and flags.
    pub entries: Vec<Entry>,
    /// By class, then by ID.
    pub resources: Vec<Resource>,
    pub flags: ShaderFlags,
}

/// Whether this is the output of `dxc -fcgl`, which has entry points but is not yet DXIL.
pub(crate) fn is_high_level(module: &Module) -> bool {
    ["dx.fnprops", "dx.options"].iter().any(|name| module.find_named(name).is_some())
}

/// Whether named metadata is the source or the arguments that DXC embeds beside debug info.
pub(crate) fn holds_source(name: &[u8]) -> bool {
    name.starts_with(b"dx.source.") || name == b"dx.binding.table"
}

/// The rows of all `dx.*` metadata that is about the program, but for the names in `except`.
pub(crate) fn rows(module: &Module, except: &[&str]) -> Result<Vec<MetadataId>> {
    let mut rows = Vec::new();
    for (named, name) in module.named_metadata() {
        if name.starts_with(b"dx.") && !holds_source(name) && !except.iter().any(|other| other.as_bytes() == name) {
            rows.extend(module.rows(named)?);
        }
    }
    Ok(rows)
}

impl Dxil {
    /// `None` for a module that is not finished DXIL.
    pub fn read(module: &Module) -> Result<Option<Self>> {
        let rows = module.named_nodes(ENTRY_POINTS)?;
        if rows.is_empty() || is_high_level(module) {
            return Ok(None);
        }
        let entries = rows.into_iter().map(|row| Entry::read(module, row)).collect::<Result<Vec<_>>>()?;
        let resource_lists = entries[0].resources.or(module.named_nodes(RESOURCES)?.first().copied());
        let flags = module.metadata_integer(entries[0].properties.get(FLAGS_TAG));
        // An offline library is for no validator, and follows the latest rules.
        let validator = Some(read_version(module, "dx.valver")?).filter(|&stated| stated != Version::new(0, 0));
        Ok(Some(Self {
            is_library: first_string(module, "dx.shaderModel")?.map_or(entries[0].function.is_none(), |it| it == "lib"),
            is_from_clang: first_string(module, "llvm.ident")?.is_some_and(|ident| is_clang(&ident)),
            version: read_version(module, "dx.version")?,
            validator: validator.unwrap_or(Version::new(u64::MAX, 0)),
            resources: Resource::read_all(module, resource_lists)?,
            flags: ShaderFlags::from_bits_retain(flags.unwrap_or(0)),
            entries,
        }))
    }

    pub fn entry_functions(&self) -> impl Iterator<Item = ValueId> {
        self.entries.iter().filter_map(|entry| entry.function)
    }

    pub fn patch_constant_functions(&self) -> impl Iterator<Item = ValueId> {
        self.entries.iter().filter_map(|entry| entry.patch_constant_function)
    }

    /// Each tuple of the four classes' lists. Compilers write one, and name it in two places.
    pub fn resource_tuples(&self, module: &Module) -> Result<BTreeSet<MetadataId>> {
        Ok(self.entries.iter().filter_map(|entry| entry.resources).chain(module.named_nodes(RESOURCES)?).collect())
    }

    /// The symbols of the resources that have one.
    pub fn resource_symbols(&self) -> impl Iterator<Item = ValueId> {
        self.resources.iter().filter_map(|resource| resource.symbol)
    }

    /// Whether the declared flags are what DXC makes of all functions and resources, and so follow the survivors.
    pub(super) fn derives_flags(&self) -> bool {
        self.is_library && !self.is_from_clang
    }

    /// clang declares the flags of a shader's entry alone, though its SFI0 covers every function.
    pub(super) fn is_clang_shader(&self) -> bool {
        self.is_from_clang && !self.is_library
    }
}

/// DXC grew from clang 3.7, and its first releases still said so.
fn is_clang(ident: &str) -> bool {
    ident.split_once("clang version ").is_some_and(|(_, version)| !version.starts_with("3.7"))
}

fn first_row(module: &Module, name: &str) -> Result<Tuple> {
    module.tuple(module.named_nodes(name)?.first().copied())
}

fn first_string(module: &Module, name: &str) -> Result<Option<String>> {
    let string = module.string(first_row(module, name)?.get(0))?;
    Ok(string.map(|string| String::from_utf8_lossy(&string).into_owned()))
}

fn read_version(module: &Module, name: &str) -> Result<Version> {
    let numbers: Vec<Option<u64>> = first_row(module, name)?.iter().map(|node| module.metadata_integer(node)).collect();
    Ok(match numbers[..] {
        [Some(major), Some(minor)] => Version::new(major, minor),
        _ => Version::new(1, 0),
    })
}

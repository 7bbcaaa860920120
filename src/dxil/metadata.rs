//! Reads the `dx.*` metadata of a module that has been through the back end.

use crate::module::{MetadataId, Module, ValueId};

pub(super) const ENTRY_POINTS: &str = "dx.entryPoints";
pub(super) const RESOURCES: &str = "dx.resources";
pub(super) const TYPE_ANNOTATIONS: &str = "dx.typeAnnotations";
pub(super) const PAYLOAD_ANNOTATIONS: &str = "dx.dxrPayloadAnnotations";
pub(super) const TARGET_TYPES: &str = "dx.targetTypes";

// The operands of an entry's tuple.
const ENTRY_FUNCTION: usize = 0;
pub(super) const ENTRY_RESOURCES: usize = 3;
pub(super) const ENTRY_PROPERTIES: usize = 4;

// The tags of an entry's properties.
pub(super) const FLAGS_TAG: u64 = 0;
const HULL_STATE_TAG: u64 = 3;

// The operands of a resource's record.
pub(super) const RESOURCE_ID: usize = 0;
const RESOURCE_SYMBOL: usize = 1;
pub(super) const RESOURCE_NAME: usize = 2;
pub(super) const RESOURCE_RANGE_SIZE: usize = 5;
/// Of an SRV or a UAV.
pub(super) const RESOURCE_KIND: usize = 6;
pub(super) const UAV_IS_ORDERED: usize = 9;

// The classes of resource, which are also the positions of their lists.
pub(super) const SRV: usize = 0;
pub(super) const UAV: usize = 1;

pub(crate) struct Dxil {
    pub is_library: bool,
    /// Whether clang's own back end made this, and not DXC.
    pub(super) is_from_clang: bool,
    pub(super) version: (u64, u64),
    /// The validator version, which selects formats and rules. Offline libraries rank above all.
    pub(super) validator: (u64, u64),
    /// In a library the first has no function, and holds the module's resources and flags.
    pub(super) entries: Vec<Entry>,
    /// By class, then by ID.
    pub(super) resources: Vec<Resource>,
    pub(super) flags: u64,
}

pub(super) struct Entry {
    pub node: MetadataId,
    pub function: Option<ValueId>,
    pub resources: Option<MetadataId>,
    pub properties_node: Option<MetadataId>,
    pub properties: Tagged,
}

pub(super) struct Resource {
    pub class: usize,
    pub id: usize,
    pub node: MetadataId,
    pub fields: Vec<Option<MetadataId>>,
    /// dxc's finished shaders have none.
    pub symbol: Option<ValueId>,
}

/// A tuple of tags and values in turn.
#[derive(Default)]
pub(super) struct Tagged(Vec<(Option<u64>, Option<MetadataId>)>);

impl Tagged {
    pub fn read(module: &Module, node: Option<MetadataId>) -> Self {
        let operands = module.tuple(node);
        Self(
            operands
                .chunks_exact(2)
                .map(|pair| (pair[0].and_then(|tag| module.metadata_integer(tag)), pair[1]))
                .collect(),
        )
    }

    /// Which operand of the tuple is the tag.
    pub fn position(&self, tag: u64) -> Option<usize> {
        self.0.iter().position(|&(found, _)| found == Some(tag)).map(|pair| 2 * pair)
    }

    pub fn get(&self, tag: u64) -> Option<MetadataId> {
        self.0[self.position(tag)? / 2].1
    }
}

/// Whether this is the output of `dxc -fcgl`, which has entry points but is not yet DXIL.
pub(crate) fn is_high_level(module: &Module) -> bool {
    ["dx.fnprops", "dx.options"].iter().any(|name| module.find_named(name).is_some())
}

impl Dxil {
    /// `None` for a module that is not finished DXIL.
    pub fn read(module: &Module) -> Option<Self> {
        let entries = module.named_nodes(ENTRY_POINTS);
        if entries.is_empty() || is_high_level(module) {
            return None;
        }
        let entries: Vec<Entry> = entries.into_iter().map(|node| Entry::read(module, node)).collect();
        let first_row = |name: &str| module.tuple(module.named_nodes(name).first().copied());
        let first_string = |name: &str| module.string((*first_row(name).first()?)?);
        let version = |name: &str| match first_row(name)[..] {
            [Some(major), Some(minor)] => module.metadata_integer(major).zip(module.metadata_integer(minor)),
            _ => None,
        };
        // DXC grew from clang 3.7, and its first releases still said so.
        let ident = first_string("llvm.ident").unwrap_or_default();
        let clang_version =
            String::from_utf8_lossy(&ident).split_once("clang version ").map(|(_, version)| version.starts_with("3.7"));
        let resource_lists = entries[0].resources.or_else(|| module.named_nodes(RESOURCES).first().copied());
        Some(Self {
            is_library: first_string("dx.shaderModel").map_or(entries.len() > 1, |kind| *kind == *b"lib"),
            is_from_clang: clang_version == Some(false),
            version: version("dx.version").unwrap_or((1, 0)),
            validator: version("dx.valver")
                .map_or((1, 0), |version| if version == (0, 0) { (u64::MAX, 0) } else { version }),
            resources: Resource::read_all(module, resource_lists),
            flags: entries[0].properties.get(FLAGS_TAG).and_then(|flags| module.metadata_integer(flags)).unwrap_or(0),
            entries,
        })
    }

    pub fn entry_functions(&self) -> Vec<ValueId> {
        self.entries.iter().filter_map(|entry| entry.function).collect()
    }

    /// The symbols of the resources that have one.
    pub fn resource_symbols(&self) -> impl Iterator<Item = ValueId> {
        self.resources.iter().filter_map(|resource| resource.symbol)
    }
}

impl Entry {
    fn read(module: &Module, node: MetadataId) -> Self {
        let operands = module.tuple(node);
        let operand = |position: usize| operands.get(position).copied().flatten();
        Self {
            node,
            function: operand(ENTRY_FUNCTION).and_then(|function| module.metadata_global(function)),
            resources: operand(ENTRY_RESOURCES),
            properties_node: operand(ENTRY_PROPERTIES),
            properties: Tagged::read(module, operand(ENTRY_PROPERTIES)),
        }
    }

    pub fn patch_constant_function(&self, module: &Module) -> Option<ValueId> {
        module.metadata_global((*module.tuple(self.properties.get(HULL_STATE_TAG)).first()?)?)
    }
}

impl Resource {
    /// The records under a tuple of the four classes' lists.
    pub fn read_all(module: &Module, lists: Option<MetadataId>) -> Vec<Self> {
        let mut resources = Vec::new();
        for (class, list) in module.tuple(lists).into_iter().enumerate().take(4) {
            for (id, node) in module.tuple(list).into_iter().flatten().enumerate() {
                let fields = module.tuple(node);
                let symbol = fields.get(RESOURCE_SYMBOL).and_then(|&symbol| module.metadata_global(symbol?));
                resources.push(Self { class, id, node, fields, symbol });
            }
        }
        resources
    }

    /// Empty in a finished shader whose reflection has been moved out.
    pub fn name(&self, module: &Module) -> Vec<u8> {
        self.fields.get(RESOURCE_NAME).and_then(|&name| module.string(name?)).unwrap_or_default().into_owned()
    }

    /// What every report calls it: its name, or else its symbol's.
    pub fn label(&self, module: &Module) -> Vec<u8> {
        match (self.name(module), self.symbol) {
            (name, Some(symbol)) if name.is_empty() => module.name(symbol).to_vec(),
            (name, _) => name,
        }
    }

    pub fn integer(&self, module: &Module, field: usize) -> u64 {
        self.fields.get(field).and_then(|&node| module.metadata_integer(node?)).unwrap_or(0)
    }

    /// The constant in the record's symbol field, whose type says what the resource is in HLSL.
    pub fn typed_symbol(&self, module: &Module) -> Option<ValueId> {
        module.metadata_value((*self.fields.get(RESOURCE_SYMBOL)?)?)
    }
}

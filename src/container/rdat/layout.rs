//! RDAT's parts, and which words of each row point where. The rows are those of DXC's `RDAT_LibraryTypes.inl` and
//! `RDAT_SubobjectTypes.inl`.

use crate::container::ShaderKind;

/// A row as words, with zeros past its stride.
pub(super) type Row = [u32; 13];

// Part types.
pub(super) const STRINGS: usize = 1;
pub(super) const ARRAYS: usize = 2;
pub(super) const RESOURCES: usize = 3;
pub(super) const FUNCTIONS: usize = 4;
pub(super) const BYTES: usize = 5;
pub(super) const SUBOBJECTS: usize = 6;
const NODE_IDS: usize = 7;
const NODE_IO_ATTRIBUTES: usize = 8;
const NODE_ATTRIBUTES: usize = 9;
const NODE_IO: usize = 10;
const NODES: usize = 11;
/// Only a preview of DXC wrote this one.
const MESH_NODES: usize = 12;
// Only offline libraries have the rest.
const SIGNATURE_ELEMENTS: usize = 13;
const VERTEX: usize = 14;
const PIXEL: usize = 15;
const HULL: usize = 16;
const DOMAIN: usize = 17;
const GEOMETRY: usize = 18;
const COMPUTE: usize = 19;
const MESH: usize = 20;
const AMPLIFICATION: usize = 21;
pub(super) const PART_TYPES: usize = 22;

// Words in rows.
pub(super) const RESOURCE_CLASS: usize = 0;
pub(super) const RESOURCE_ID: usize = 2;
const RESOURCE_NAME: usize = 6;
pub(super) const FUNCTION_NAME: usize = 0;
pub(super) const FUNCTION_SHORT_NAME: usize = 1;
pub(super) const FUNCTION_RESOURCES: usize = 2;
pub(super) const FUNCTION_IMPORTS: usize = 3;
pub(super) const FUNCTION_KIND: usize = 4;
pub(super) const FUNCTION_FEATURES: usize = 7;
/// From validator 1.8.
const FUNCTION_DETAILS: usize = 12;
/// Of a subobject or an attribute.
pub(super) const KIND: usize = 0;
pub(super) const SUBOBJECT_NAME: usize = 1;
pub(super) const SUBOBJECT_DATA: usize = 2;
pub(super) const ASSOCIATION_EXPORTS: usize = 3;
pub(super) const HIT_GROUP_SHADERS: [usize; 3] = [3, 4, 5];

/// Of an attribute, after its kind.
const ATTRIBUTE_VALUE: usize = 1;
const NODE_ATTRIBUTE_LIST: usize = 2;
const NODE_OUTPUTS: usize = 3;
const NODE_INPUTS: usize = 4;
const NODE_IO_ATTRIBUTE_LIST: usize = 1;
const NODE_ID_NAME: usize = 0;
const SEMANTIC_NAME: usize = 0;
const SEMANTIC_INDICES: usize = 1;
/// A graphics stage's row starts with its two or three signatures.
const SIGNATURES: [(usize, Pointee); 3] = [(0, SIGNATURE), (1, SIGNATURE), (2, SIGNATURE)];
const SIGNATURE: Pointee = Pointee::Rows(SIGNATURE_ELEMENTS);
const MESH_THREADS: usize = 6;
const COMPUTE_THREADS: usize = 0;

/// Kinds of a node's attribute.
mod node {
    pub const ID: u32 = 1;
    pub const THREADS: u32 = 2;
    pub const SHARES_INPUT_OF: u32 = 3;
    pub const DISPATCH_GRID: u32 = 4;
    pub const MAX_RECURSION_DEPTH: u32 = 5;
    pub const LOCAL_ROOT_TABLE_INDEX: u32 = 6;
    pub const MAX_DISPATCH_GRID: u32 = 7;
}

/// Kinds of an attribute of a node's input or output. All but the first are numbers.
mod node_io {
    pub const OUTPUT_ID: u32 = 1;
    pub const MAX_RECORDS: u32 = 2;
    pub const RECORD_ALIGNMENT: u32 = 8;
}

// Kinds of subobject.
pub(super) const STATE_CONFIG: u32 = 0;
pub(super) const GLOBAL_ROOT_SIGNATURE: u32 = 1;
pub(super) const LOCAL_ROOT_SIGNATURE: u32 = 2;
pub(super) const ASSOCIATION: u32 = 8;
pub(super) const SHADER_CONFIG: u32 = 9;
pub(super) const PIPELINE_CONFIG: u32 = 10;
pub(super) const HIT_GROUP: u32 = 11;
pub(super) const PIPELINE_CONFIG_1: u32 = 12;

/// How a file numbers its parts. Nothing in it says which way, since the version stayed the same.
#[derive(Clone, Copy)]
pub(super) enum Numbering {
    /// As the constants above.
    Current,
    /// DXC 1.8.2403 to 1.8.2407 had not yet set a number aside for mesh nodes.
    BeforeMeshNodes,
}

impl Numbering {
    pub const ALL: [Self; 2] = [Self::Current, Self::BeforeMeshNodes];

    /// The type of part that a number in the file stands for.
    pub fn part_type(self, number: usize) -> Option<usize> {
        let part_type = match self {
            Self::BeforeMeshNodes if number >= MESH_NODES => number.saturating_add(1),
            _ => number,
        };
        (part_type < PART_TYPES).then_some(part_type)
    }

    /// The reverse of [`Self::part_type`].
    pub fn number(self, part_type: usize) -> usize {
        match self {
            Self::BeforeMeshNodes if part_type > MESH_NODES => part_type - 1,
            _ => part_type,
        }
    }
}

/// What a word of a row points to.
#[derive(Clone, Copy)]
pub(super) enum Pointee {
    String,
    Numbers,
    /// Raw bytes, whose size is in the next word.
    Bytes,
    Row(usize),
    Rows(usize),
    /// Rows of the resource table, which are written ahead of all that points to them.
    Resources,
    /// A function's imports, or an association's exports.
    Strings,
}

pub(super) fn is_pool(part: usize) -> bool {
    matches!(part, STRINGS | ARRAYS | BYTES)
}

/// The row sizes that a table is known to have.
pub(super) fn strides(table: usize) -> &'static [usize] {
    match table {
        FUNCTIONS => &[44, 52],
        NODE_IDS | NODE_IO_ATTRIBUTES | NODE_ATTRIBUTES | NODE_IO | PIXEL | COMPUTE => &[8],
        AMPLIFICATION => &[12],
        SIGNATURE_ELEMENTS | VERTEX => &[16],
        NODES => &[20],
        SUBOBJECTS => &[24],
        GEOMETRY => &[28],
        RESOURCES => &[32],
        DOMAIN => &[40],
        HULL | MESH => &[48],
        _ => &[],
    }
}

/// The words of a row that point elsewhere, in the order that DXC adds what they point to. `None` for an unknown kind.
pub(super) fn pointers(table: usize, row: &Row) -> Option<&'static [(usize, Pointee)]> {
    use Pointee::{Bytes, Numbers, Row, Rows, String, Strings};
    const NAME: (usize, Pointee) = (SUBOBJECT_NAME, String);
    Some(match (table, row[KIND]) {
        (RESOURCES, _) => &[(RESOURCE_NAME, String)],
        (FUNCTIONS, _) => &[
            (FUNCTION_NAME, String),
            (FUNCTION_SHORT_NAME, String),
            (FUNCTION_RESOURCES, Pointee::Resources),
            (FUNCTION_IMPORTS, Strings),
        ],
        (SUBOBJECTS, STATE_CONFIG | SHADER_CONFIG | PIPELINE_CONFIG | PIPELINE_CONFIG_1) => &[NAME],
        (SUBOBJECTS, GLOBAL_ROOT_SIGNATURE | LOCAL_ROOT_SIGNATURE) => &[NAME, (SUBOBJECT_DATA, Bytes)],
        (SUBOBJECTS, ASSOCIATION) => &[NAME, (SUBOBJECT_DATA, String), (ASSOCIATION_EXPORTS, Strings)],
        (SUBOBJECTS, HIT_GROUP) => {
            &[NAME, (HIT_GROUP_SHADERS[0], String), (HIT_GROUP_SHADERS[1], String), (HIT_GROUP_SHADERS[2], String)]
        }
        // Inputs are stored after outputs, but added before them.
        (NODES, _) => {
            &[(NODE_ATTRIBUTE_LIST, Rows(NODE_ATTRIBUTES)), (NODE_INPUTS, Rows(NODE_IO)), (NODE_OUTPUTS, Rows(NODE_IO))]
        }
        (NODE_ATTRIBUTES, node::ID | node::SHARES_INPUT_OF) => &[(ATTRIBUTE_VALUE, Row(NODE_IDS))],
        (NODE_ATTRIBUTES, node::THREADS | node::DISPATCH_GRID | node::MAX_DISPATCH_GRID) => {
            &[(ATTRIBUTE_VALUE, Numbers)]
        }
        (NODE_ATTRIBUTES, node::MAX_RECURSION_DEPTH | node::LOCAL_ROOT_TABLE_INDEX) => &[],
        (NODE_IO_ATTRIBUTES, node_io::OUTPUT_ID) => &[(ATTRIBUTE_VALUE, Row(NODE_IDS))],
        (NODE_IO_ATTRIBUTES, node_io::MAX_RECORDS..=node_io::RECORD_ALIGNMENT) => &[],
        (NODE_IO, _) => &[(NODE_IO_ATTRIBUTE_LIST, Rows(NODE_IO_ATTRIBUTES))],
        (NODE_IDS, _) => &[(NODE_ID_NAME, String)],
        (SIGNATURE_ELEMENTS, _) => &[(SEMANTIC_NAME, String), (SEMANTIC_INDICES, Numbers)],
        (VERTEX | PIXEL | GEOMETRY, _) => &[SIGNATURES[0], SIGNATURES[1]],
        (HULL | DOMAIN, _) => &SIGNATURES,
        (MESH, _) => &[SIGNATURES[0], SIGNATURES[1], (MESH_THREADS, Numbers)],
        (COMPUTE | AMPLIFICATION, _) => &[(COMPUTE_THREADS, Numbers)],
        _ => return None,
    })
}

/// The last pointer of a function's row, whose table depends on the kind of shader.
pub(super) fn function_details(row: &Row, stride: usize) -> Option<(usize, Pointee)> {
    let table = match ShaderKind(row[FUNCTION_KIND]) {
        ShaderKind::PIXEL => PIXEL,
        ShaderKind::VERTEX => VERTEX,
        ShaderKind::GEOMETRY => GEOMETRY,
        ShaderKind::HULL => HULL,
        ShaderKind::DOMAIN => DOMAIN,
        ShaderKind::COMPUTE => COMPUTE,
        ShaderKind::MESH => MESH,
        ShaderKind::AMPLIFICATION => AMPLIFICATION,
        ShaderKind::NODE => NODES,
        _ => return None,
    };
    (FUNCTION_DETAILS < stride / 4).then_some((FUNCTION_DETAILS, Pointee::Row(table)))
}

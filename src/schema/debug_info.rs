//! The nodes of debug info, by the names of their operands.
//!
//! The layouts are those that `parseOneMetadata` in LLVM's `MetadataLoader.cpp` reads. Where LLVM has given a position
//! another meaning, it has the latest name.

use super::codes::metadata::*;
use super::operands::Walked;
use super::reference::Fault;

/// Which operands of a node are references that may be null. Older writers stop sooner.
#[derive(Clone, Copy)]
pub(super) struct Layout {
    /// A bit for each position.
    pub references: u32,
    pub length: usize,
    /// Its sizes and offsets, which are references since LLVM 21.
    sizes: u32,
    names: &'static [&'static str],
}

/// In `names`, `!` marks a reference and `?` a size.
const fn layout(names: &'static [&'static str]) -> Layout {
    let (mut references, mut sizes, mut position) = (0, 0, 0);
    while position < names.len() {
        match names[position].as_bytes()[0] {
            b'!' => references |= 1 << position,
            b'?' => sizes |= 1 << position,
            _ => {}
        }
        position += 1;
    }
    Layout { references, length: names.len(), sizes, names }
}

impl Layout {
    const fn position(self, name: &str) -> usize {
        let mut position = 0;
        while !self.names[position].eq_ignore_ascii_case(name) {
            position += 1;
        }
        position
    }

    fn with_sizes(self, are_references: bool) -> Self {
        Self { references: self.references | if are_references { self.sizes } else { 0 }, ..self }
    }
}

/// Every node starts with this operand: whether it is distinct, and above that, which layout it has.
const FORM: &str = "form";

#[rustfmt::skip]
mod layouts {
    use super::{FORM, Layout, layout};

    pub const SUBRANGE_0: Layout = layout(&[FORM, "count", "lowerBound"]);
    pub const SUBRANGE_1: Layout = layout(&[FORM, "!count", "lowerBound"]);
    pub const SUBRANGE: Layout = layout(&[FORM, "!count", "!lowerBound", "!upperBound", "!stride"]);
    pub const FILE: Layout = layout(&[FORM, "!filename", "!directory", "checksumKind", "!checksum", "!source"]);
    pub const BASIC_TYPE: Layout = layout(&[
        FORM, "tag", "!name", "?size", "align", "encoding", "flags", "extraInhabitants", "dataSize", "!file", "line",
        "!scope",
    ]);
    /// Two numbers of any length follow.
    pub const FIXED_POINT_TYPE: Layout =
        layout(&[FORM, "tag", "!name", "?size", "align", "encoding", "flags", "kind", "factor"]);
    pub const DERIVED_TYPE: Layout = layout(&[
        FORM, "tag", "!name", "!file", "line", "!scope", "!baseType", "?size", "align", "?offset", "flags",
        "!extraData", "addressSpace", "!annotations", "pointerAuthentication",
    ]);
    pub const COMPOSITE_TYPE: Layout = layout(&[
        FORM, "tag", "!name", "!file", "line", "!scope", "!baseType", "?size", "align", "?offset", "flags", "!elements",
        "runtimeLanguage", "!vtableHolder", "!templateParams", "!identifier", "!discriminator", "!dataLocation",
        "!associated", "!allocated", "!rank", "!annotations", "extraInhabitants", "!specification", "enumKind",
        "!bitStride",
    ]);
    pub const SUBRANGE_TYPE: Layout = layout(&[
        FORM, "!name", "!file", "line", "!scope", "?size", "align", "flags", "!baseType", "!lowerBound", "!upperBound",
        "!stride", "!bias",
    ]);
    pub const STRING_TYPE_OLD: Layout =
        layout(&[FORM, "tag", "!name", "!length", "!lengthExpression", "size", "align", "encoding"]);
    pub const STRING_TYPE: Layout =
        layout(&[FORM, "tag", "!name", "!length", "!lengthExpression", "!location", "?size", "align", "encoding"]);
    pub const SUBROUTINE_TYPE: Layout = layout(&[FORM, "flags", "!types", "callingConvention"]);
    pub const COMPILE_UNIT: Layout = layout(&[
        FORM, "language", "!file", "!producer", "isOptimized", "!flags", "runtimeVersion", "!splitDebugFilename",
        "emissionKind", "!enums", "!retainedTypes", "!subprograms", "!globals", "!imports", "dwoId", "!macros",
        "splitDebugInlining", "forProfiling", "nameTableKind", "rangesBaseAddress", "!sysroot", "!sdk",
        "languageVersion", "dialect",
    ]);
    pub const SUBPROGRAM_OLD: Layout = layout(&[
        FORM, "!scope", "!name", "!linkageName", "!file", "line", "!type", "isLocal", "isDefinition", "scopeLine",
        "!containingType", "virtuality", "virtualIndex", "flags", "isOptimized", "!functionOrUnit", "!templateParams",
        "!declaration", "!variables", "thisAdjustment", "!thrownTypes",
    ]);
    pub const SUBPROGRAM: Layout = layout(&[
        FORM, "!scope", "!name", "!linkageName", "!file", "line", "!type", "scopeLine", "!containingType", "spFlags",
        "virtualIndex", "flags", "!unit", "!templateParams", "!declaration", "!retainedNodes", "thisAdjustment",
        "!thrownTypes", "!annotations", "!targetFuncName", "keyInstructions",
    ]);
    pub const LEXICAL_BLOCK: Layout = layout(&[FORM, "!scope", "!file", "line", "column"]);
    pub const LEXICAL_BLOCK_FILE: Layout = layout(&[FORM, "!scope", "!file", "discriminator"]);
    /// Since LLVM 5 it ends with its name, in the file's place.
    pub const NAMESPACE: Layout = layout(&[FORM, "!scope", "!file", "!name", "line"]);
    pub const TEMPLATE_TYPE: Layout = layout(&[FORM, "!name", "!type", "isDefault"]);
    pub const TEMPLATE_VALUE_OLD: Layout = layout(&[FORM, "tag", "!name", "!type", "!value"]);
    pub const TEMPLATE_VALUE: Layout = layout(&[FORM, "tag", "!name", "!type", "isDefault", "!value"]);
    pub const GLOBAL_VARIABLE: Layout = layout(&[
        FORM, "!scope", "!name", "!linkageName", "!file", "line", "!type", "isLocal", "isDefinition",
        "!variableOrDeclaration", "!templateParams", "align", "!annotations",
    ]);
    pub const LOCAL_VARIABLE_OLD: Layout =
        layout(&[FORM, "tag", "!scope", "!name", "!file", "line", "!type", "argument", "flags", "!inlinedAt"]);
    pub const LOCAL_VARIABLE: Layout =
        layout(&[FORM, "!scope", "!name", "!file", "line", "!type", "argument", "flags", "align", "!annotations"]);
    pub const OBJC_PROPERTY: Layout =
        layout(&[FORM, "!name", "!file", "line", "!setter", "!getter", "attributes", "!type"]);
    pub const IMPORTED_ENTITY: Layout =
        layout(&[FORM, "tag", "!scope", "!entity", "line", "!name", "!file", "!elements"]);
    pub const MODULE: Layout =
        layout(&[FORM, "!file", "!scope", "!name", "!macros", "!includePath", "!apiNotes", "line", "isDeclaration"]);
    pub const MACRO: Layout = layout(&[FORM, "type", "line", "!name", "!value"]);
    pub const MACRO_FILE: Layout = layout(&[FORM, "type", "line", "!file", "!elements"]);
    pub const VARIABLE_EXPRESSION: Layout = layout(&[FORM, "!variable", "!expression"]);
    pub const LABEL: Layout = layout(&[FORM, "!scope", "!name", "!file", "line", "column", "suspendIndex"]);
    pub const COMMON_BLOCK: Layout = layout(&[FORM, "!scope", "!declaration", "!name", "!file", "line"]);
    pub const ASSIGN_ID: Layout = layout(&[FORM]);
}

// The operands that lead from a compile unit to the globals that it describes.
pub(crate) const UNIT_SUBPROGRAMS: usize = layouts::COMPILE_UNIT.position("!subprograms");
pub(crate) const UNIT_VARIABLES: usize = layouts::COMPILE_UNIT.position("!globals");
/// Up to LLVM 3.7. Later the function names its subprogram, and this is another node.
pub(crate) const SUBPROGRAM_FUNCTION: usize = layouts::SUBPROGRAM_OLD.position("!functionOrUnit");
/// Up to LLVM 3.9. Later the variable names its description, and this is another node.
pub(crate) const VARIABLE_GLOBAL: usize = layouts::GLOBAL_VARIABLE.position("!variableOrDeclaration");

// The bits of the first operand.
const SIZES_ARE_NODES: u64 = 1 << 1;
const COMPOSITE_SIZES_ARE_NODES: u64 = 1 << 2;
const HAS_SP_FLAGS: u64 = 1 << 2;
const HAS_ALIGNMENT: u64 = 1 << 1;

/// The layout of a node whose first operand is `form`, and that has `length` operands.
pub(super) fn layout_of(code: u32, form: u64, length: usize) -> Walked<Layout> {
    const UNTAGGED_VARIABLE_LENGTH: usize = 8;
    let has = |bit: u64| form & bit != 0;
    let version = form >> 1;
    Ok(match code {
        SUBRANGE if version == 0 => layouts::SUBRANGE_0,
        SUBRANGE if version == 1 => layouts::SUBRANGE_1,
        SUBRANGE if version == 2 => layouts::SUBRANGE,
        GENERIC_SUBRANGE => layouts::SUBRANGE,
        FILE => layouts::FILE,
        BASIC_TYPE => layouts::BASIC_TYPE.with_sizes(has(SIZES_ARE_NODES)),
        FIXED_POINT_TYPE => layouts::FIXED_POINT_TYPE.with_sizes(has(SIZES_ARE_NODES)),
        DERIVED_TYPE => layouts::DERIVED_TYPE.with_sizes(has(SIZES_ARE_NODES)),
        COMPOSITE_TYPE => layouts::COMPOSITE_TYPE.with_sizes(has(COMPOSITE_SIZES_ARE_NODES)),
        SUBRANGE_TYPE => layouts::SUBRANGE_TYPE.with_sizes(has(SIZES_ARE_NODES)),
        STRING_TYPE if length <= layouts::STRING_TYPE_OLD.length => layouts::STRING_TYPE_OLD,
        STRING_TYPE => layouts::STRING_TYPE.with_sizes(has(SIZES_ARE_NODES)),
        SUBROUTINE_TYPE => layouts::SUBROUTINE_TYPE,
        COMPILE_UNIT => layouts::COMPILE_UNIT,
        SUBPROGRAM if has(HAS_SP_FLAGS) => layouts::SUBPROGRAM,
        SUBPROGRAM => layouts::SUBPROGRAM_OLD,
        LEXICAL_BLOCK => layouts::LEXICAL_BLOCK,
        LEXICAL_BLOCK_FILE => layouts::LEXICAL_BLOCK_FILE,
        NAMESPACE => layouts::NAMESPACE,
        TEMPLATE_TYPE => layouts::TEMPLATE_TYPE,
        TEMPLATE_VALUE if length <= layouts::TEMPLATE_VALUE_OLD.length => layouts::TEMPLATE_VALUE_OLD,
        TEMPLATE_VALUE => layouts::TEMPLATE_VALUE,
        GLOBAL_VARIABLE if version <= 2 => layouts::GLOBAL_VARIABLE,
        LOCAL_VARIABLE if has(HAS_ALIGNMENT) || length <= UNTAGGED_VARIABLE_LENGTH => layouts::LOCAL_VARIABLE,
        LOCAL_VARIABLE => layouts::LOCAL_VARIABLE_OLD,
        OBJC_PROPERTY => layouts::OBJC_PROPERTY,
        IMPORTED_ENTITY => layouts::IMPORTED_ENTITY,
        MODULE => layouts::MODULE,
        MACRO => layouts::MACRO,
        MACRO_FILE => layouts::MACRO_FILE,
        VARIABLE_EXPRESSION => layouts::VARIABLE_EXPRESSION,
        LABEL => layouts::LABEL,
        COMMON_BLOCK => layouts::COMMON_BLOCK,
        ASSIGN_ID => layouts::ASSIGN_ID,
        SUBRANGE | GLOBAL_VARIABLE => return Err(Fault::UnknownOperands),
        _ => return Err(Fault::UnknownCode),
    })
}

/// Whether a record of a metadata block is debug info.
#[inline]
pub(crate) fn is_debug_node(code: u32) -> bool {
    matches!(code, GENERIC_DEBUG | LOCATION | EXPRESSION | ARGUMENT_LIST | ENUMERATOR) || layout_of(code, 0, 0).is_ok()
}

//! The type table.

use super::{Fault, Operands, Visitor, Walked};
use crate::bitstream::Record;
use crate::module::codes::types::*;

/// What a call's layout depends on in its function type.
pub(in crate::module) struct Signature {
    pub parameters: Box<[Parameter]>,
    pub variadic: bool,
    pub returns_value: bool,
}

/// How an argument is encoded.
#[derive(Clone, Copy)]
pub(in crate::module) enum Parameter {
    Value,
    Metadata,
    Label,
}

impl Signature {
    /// Reads a function type. `code_of` gives the code of an earlier type; only a named struct can come later.
    pub fn read(record: &Record, code_of: impl Fn(u64) -> Option<u32>) -> Option<Self> {
        let (variadic, rest) = record.operands.split_first()?;
        let (result, parameters) = rest.get(usize::from(record.code == FUNCTION_OLD)..)?.split_first()?;
        let parameter = |&id: &u64| match code_of(id) {
            Some(METADATA) => Parameter::Metadata,
            Some(LABEL) => Parameter::Label,
            _ => Parameter::Value,
        };
        Some(Self {
            parameters: parameters.iter().map(parameter).collect(),
            variadic: *variadic != 0,
            returns_value: code_of(*result) != Some(VOID),
        })
    }
}

pub(super) fn walk(code: u32, operands: &mut Operands<impl Visitor>) -> Walked {
    match code {
        VOID | FLOAT | DOUBLE | LABEL | HALF | X86_FP80 | FP128 | PPC_FP128 | METADATA | X86_MMX | TOKEN | BFLOAT
        | X86_AMX => operands.end(0),
        COUNT | OPAQUE | INTEGER | OPAQUE_POINTER | BYTE => operands.end(1),
        STRUCT_NAME => Ok(()),
        POINTER => {
            operands.type_id()?;
            operands.end(1)
        }
        ARRAY | VECTOR => {
            operands.skip(1)?;
            operands.type_id()?;
            operands.end((code == VECTOR).into())
        }
        LITERAL_STRUCT | NAMED_STRUCT | FUNCTION => {
            operands.skip(1)?;
            operands.rest(Operands::type_id)
        }
        // Type parameters, then integer ones.
        TARGET => (0..operands.plain()?).try_for_each(|_| operands.type_id()),
        // Attributes, which readers ignore, come before the result.
        FUNCTION_OLD => {
            operands.skip(2)?;
            operands.rest(Operands::type_id)
        }
        _ => Err(Fault::UnknownCode),
    }
}

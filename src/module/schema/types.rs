//! The type table.

use super::{Fault, Operands, Visitor, Walked};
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
    pub fn read(operands: &[u64], code_of: impl Fn(u64) -> Option<u32>) -> Option<Self> {
        let [variadic, result, parameters @ ..] = operands else { return None };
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
        FUNCTION_OLD => Err(Fault::TooOld),
        _ => Err(Fault::UnknownCode),
    }
}

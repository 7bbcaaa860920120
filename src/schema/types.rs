//! The type table, as `parseTypeTableBody` in LLVM's `BitcodeReader.cpp` reads it.

use super::codes::types::*;
use super::operands::{Operands, Parameter, Signature, Walked};
use super::reference::{Fault, Visitor};
use crate::bitstream::Record;

pub(crate) const INTEGER_WIDTH: usize = 0;
/// Of an array or a vector.
pub(crate) const LENGTH: usize = 0;
pub(crate) const STRUCT_IS_PACKED: usize = 0;
pub(crate) const POINTEE: usize = 0;
pub(crate) const POINTER_ADDRESS_SPACE: usize = 1;
pub(crate) const OPAQUE_POINTER_ADDRESS_SPACE: usize = 0;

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
            operands.pass(["length"])?;
            operands.type_id()?;
            operands.end((code == VECTOR).into())
        }
        LITERAL_STRUCT | NAMED_STRUCT | FUNCTION => {
            operands.pass(["isPackedOrVariadic"])?;
            operands.rest(Operands::type_id)
        }
        // Type parameters, then integer ones.
        TARGET => (0..operands.plain()?).try_for_each(|_| operands.type_id()),
        FUNCTION_OLD => {
            operands.pass(["isVariadic", "attributes"])?;
            operands.rest(Operands::type_id)
        }
        _ => Err(Fault::UnknownCode),
    }
}

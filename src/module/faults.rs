//! Words what is wrong with a record or a block. Offsets count from the start of the bitstream.

use super::Module;
use crate::base::error::Error;
use crate::bitstream::Block;
use crate::schema::{Fault, codes};

impl Module<'_> {
    #[cold]
    pub(super) fn fault(&self, fault: Fault, block_id: u32, code: u32, bit: usize) -> Error {
        let what = format!("{} {fault}", codes::describe_record(block_id, code));
        let error = match fault {
            Fault::Truncated | Fault::BadReference => damaged(&what),
            Fault::UnknownCode | Fault::UnknownOperands | Fault::TooOld => self.refusal(&what),
        };
        error.at(bit / 8)
    }

    #[cold]
    pub(super) fn unknown_block(&self, block: Block) -> Error {
        let name = codes::describe_block(block.id);
        self.refusal(&format!("{name} is unknown in that place")).at(block.contents().start)
    }

    pub(super) fn refusal(&self, what: &str) -> Error {
        let producer = self.producer.as_deref().unwrap_or("not stated, as in LLVM 3.7");
        Error::unsupported(format!("cannot safely rewrite this module: {what}; its producer is {producer}"))
    }
}

#[cold]
pub(super) fn damaged(what: &str) -> Error {
    Error::malformed(format!("damaged bitcode: {what}"))
}

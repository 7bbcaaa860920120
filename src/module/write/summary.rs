//! Writes the LTO summary of the survivors, and the hash that goes with it.

use md5::{Digest, Md5};

use super::ModuleWriter;
use crate::base::error::Result;
use crate::bitstream::{Block, Entry, Reader, Record};
use crate::encode::{Encoder, Sink};
use crate::schema::codes::block;
use crate::schema::summary::{self, SUBJECT, SUBJECT_FLAGS, Topic};
use crate::schema::{Fault, ValueId, blobs};

// A global's flags: `getEncodedGVSummaryFlags` in LLVM's `BitcodeWriter.cpp`.
const LINKAGE: u64 = 0xf;
const INTERNAL_LINKAGE: u64 = 7;
const NOT_TO_BE_IMPORTED: u64 = 1 << 4;
const DSO_LOCAL: u64 = 1 << 6;
const VISIBILITY: u64 = 3 << 8;

impl<E: Encoder> ModuleWriter<'_, E> {
    pub(super) fn summary(&mut self, block: Block) -> Result<()> {
        let mut reader = blobs::reader(self.module.stream.bytes, block, self.module.info.at(block));
        let mut record = Record::default();
        let mut about_next_function = Vec::new();
        // Importing code renames the locals that it uses, which the compiler has not checked for the new ones.
        let has_new_locals = self.plan.draft.globals.iter().any(|edit| edit.becomes_internal);
        self.renumber.leave_additions_behind();
        self.out.enter(block.id, block.id_width);
        while let Some(entry) = reader.next(&mut record)? {
            match (entry, summary::topic(record.code)) {
                (Entry::Abbrev, _) => self.define(&reader),
                (Entry::Block(inner), _) => return Err(self.module.unknown_block(inner)),
                (Entry::Record, Topic::Module) => self.summary_record(&reader, &mut record)?,
                (Entry::Record, Topic::NextFunction) => about_next_function.push(record.clone()),
                (Entry::Record, Topic::Global) => {
                    if has_new_locals {
                        record.operands[SUBJECT_FLAGS] |= NOT_TO_BE_IMPORTED;
                    }
                    self.summary_entry(&reader, &mut record, std::mem::take(&mut about_next_function))?;
                }
            }
        }
        self.out.exit(block.id);
        Ok(())
    }

    /// Writes a global's entry after the `details` about it, if it survives.
    fn summary_entry(&mut self, reader: &Reader, entry: &mut Record, details: Vec<Record>) -> Result<()> {
        let global = ValueId::from_operand(entry.operands[SUBJECT]);
        if !self.module.is_global(global) {
            return Err(self.module.fault(Fault::BadReference, block::SUMMARY, entry.code, reader.entry_start()));
        }
        if !self.plan.keeps(global) {
            return Ok(());
        }
        if self.plan.draft.global(global).becomes_internal {
            let flags = &mut entry.operands[SUBJECT_FLAGS];
            *flags = *flags & !(LINKAGE | VISIBILITY) | INTERNAL_LINKAGE | DSO_LOCAL;
        }
        for mut detail in details {
            self.summary_record(reader, &mut detail)?;
        }
        self.summary_record(reader, entry)
    }

    fn summary_record(&mut self, reader: &Reader, record: &mut Record) -> Result<()> {
        self.renumber_record(block::SUMMARY, reader, record)?;
        summary::close_gaps(record.code, &mut record.operands);
        self.out.record(record, reader.abbrev_of(record));
        Ok(())
    }

    /// ThinLTO keys its cache by this hash and names locals after it. Any value serves that no other module has.
    pub(super) fn renew_hash(&self, hash: &mut [u64]) {
        let mut digest = Md5::new();
        hash.iter().for_each(|word| digest.update(word.to_le_bytes()));
        // The old hash stands for the input, so the edits are all that it takes besides.
        for (id, _) in self.module.globals() {
            digest.update([self.plan.keeps(id).into(), self.plan.draft.global(id).becomes_internal.into()]);
        }
        digest.update([self.plan.draft.omits.debug_info.into()]);
        digest.update(self.renumber.strings());
        for (word, bytes) in hash.iter_mut().zip(digest.finalize().as_chunks().0) {
            *word = u32::from_le_bytes(*bytes).into();
        }
    }
}

//! Writes the LTO summary of the survivors, and the hash that goes with it.

use md5::{Digest, Md5};

use super::Pass;
use crate::bitstream::{Block, Entry, Reader, Record};
use crate::error::Result;
use crate::module::codes::block;
use crate::module::schema::summary::{self, SUBJECT, SUBJECT_FLAGS, Topic};
use crate::module::schema::{self, Fault};
use crate::module::{ValueId, encoding};

// A global's flags: `getEncodedGVSummaryFlags` in LLVM's `BitcodeWriter.cpp`.
const LINKAGE: u64 = 0xf;
const INTERNAL_LINKAGE: u64 = 7;
const NOT_TO_BE_IMPORTED: u64 = 1 << 4;
const DSO_LOCAL: u64 = 1 << 6;
const VISIBILITY: u64 = 3 << 8;

impl Pass<'_> {
    pub(super) fn summary(&mut self, block: Block) -> Result<()> {
        let mut reader = encoding::reader(self.module.stream.bytes, block, self.module.info.at(block));
        let mut record = Record::default();
        let mut about_next_function = Vec::new();
        // Importing code renames the locals that it uses, which the compiler has not checked for the new ones.
        let has_new_locals = self.plan.draft.changes.iter().any(|change| change.becomes_internal);
        self.renumber.leave_additions_behind();
        self.out.enter(block.id, block.id_width);
        while let Some(entry) = reader.next(&mut record)? {
            match (entry, summary::topic(record.code)) {
                (Entry::Abbrev | Entry::Block(_), _) => self.out.define(reader.last_abbrev()),
                (Entry::Record, Topic::Module) => self.summary_record(&reader, &mut record)?,
                (Entry::Record, Topic::NextFunction) => about_next_function.push(record.clone()),
                (Entry::Record, Topic::Global) => {
                    let global = ValueId::from_operand(record.operands[SUBJECT]);
                    let details = std::mem::take(&mut about_next_function);
                    let Some(change) = self.plan.draft.changes.get(global.index()) else {
                        return Err(self.module.fault(
                            Fault::BadReference,
                            block.id,
                            record.code,
                            reader.entry_start(),
                        ));
                    };
                    if !self.plan.keeps(global) {
                        continue;
                    }
                    let flags = &mut record.operands[SUBJECT_FLAGS];
                    if change.becomes_internal {
                        *flags = *flags & !(LINKAGE | VISIBILITY) | INTERNAL_LINKAGE | DSO_LOCAL;
                    }
                    if has_new_locals {
                        *flags |= NOT_TO_BE_IMPORTED;
                    }
                    details.into_iter().try_for_each(|mut detail| self.summary_record(&reader, &mut detail))?;
                    self.summary_record(&reader, &mut record)?;
                }
            }
        }
        self.out.exit();
        Ok(())
    }

    fn summary_record(&mut self, reader: &Reader, record: &mut Record) -> Result<()> {
        schema::walk(block::SUMMARY, record, &self.module.context, &mut self.renumber)
            .map_err(|fault| self.module.fault(fault, block::SUMMARY, record.code, reader.entry_start()))?;
        summary::close_gaps(record.code, &mut record.operands);
        self.out.record(record, reader.abbrev_of(record));
        Ok(())
    }

    /// ThinLTO keys its cache by this hash and names locals after it. Any value serves that no other module has.
    pub(super) fn renew_hash(&self, hash: &mut [u64]) {
        let mut digest = Md5::new();
        hash.iter().for_each(|word| digest.update(word.to_le_bytes()));
        // The old hash stands for the input, so the edits are all that it takes besides.
        for ((id, _), change) in self.module.globals().zip(&self.plan.draft.changes) {
            digest.update([self.plan.keeps(id).into(), change.becomes_internal.into()]);
        }
        digest.update([self.plan.draft.drops_debug_info.into()]);
        digest.update(self.renumber.strings());
        for (word, bytes) in hash.iter_mut().zip(digest.finalize().as_chunks().0) {
            *word = u32::from_le_bytes(*bytes).into();
        }
    }
}

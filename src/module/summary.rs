//! Whether a rewrite can keep a module's LTO summary.
//!
//! A linker takes a summary for the whole truth about what the module refers to, so a stale or partial one would lose
//! code. One that is missing only costs optimization, unless its flags say how the module has to be linked.

use super::Module;
use crate::base::error::Result;
use crate::bitstream::{Block, Entry, Record};
use crate::schema::codes::{block, summary};
use crate::schema::summary::KNOWN_VERSIONS;
use crate::schema::{self, Fault, Watcher, blobs};

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Summary {
    #[default]
    Absent,
    /// It is renumbered with the rest.
    Known,
    /// It is dropped.
    Unknown,
}

impl Module<'_> {
    /// Fails on a summary that can be neither renumbered nor dropped.
    pub(super) fn examine_summary(&mut self, block: Block) -> Result<Summary> {
        let mut reader = blobs::reader(self.stream.bytes, block, self.info.at(block));
        let mut record = Record::default();
        let (mut flags, mut unknown) = (0, None);
        while let Some(entry) = reader.next(&mut record)? {
            match entry {
                Entry::Abbrev => continue,
                Entry::Block(inner) => return Err(self.unknown_block(inner)),
                Entry::Record if record.code == summary::VERSION => self.context.summary_version = record.operand(0),
                Entry::Record if record.code == summary::FLAGS => flags = record.operand(0),
                Entry::Record => {}
            }
            let walked = match self.context.has_strtab && KNOWN_VERSIONS.contains(&self.context.summary_version) {
                true => schema::walk(block::SUMMARY, &mut record, &self.context, &mut Watcher(|_| Ok(()))),
                false => Err(Fault::UnknownOperands),
            };
            if let (Err(fault), None) = (walked, &unknown) {
                unknown = Some(self.fault(fault, block::SUMMARY, record.code, reader.entry_start()));
            }
        }
        match unknown {
            None => Ok(Summary::Known),
            Some(_) if flags == 0 => Ok(Summary::Unknown),
            Some(error) => Err(error),
        }
    }
}

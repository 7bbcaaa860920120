//! A bitstream being written, with the abbreviations that are in force. Nothing that it is told is trusted.

use std::collections::BTreeMap;

use super::shortest::shortest;
use crate::base::error::Result;
use crate::bitstream::{Abbrev, BLOCKINFO, FIRST_ABBREV, MIN_ID_WIDTH, Record, SET_BLOCK_ID, Tail, Writer};
use crate::pack::damaged;
use crate::pack::script::Layout;

/// How deep blocks may nest. LLVM's are three deep.
pub(crate) const MAX_DEPTH: usize = 8;

pub(super) struct Blocks {
    out: Writer,
    open: Vec<Open>,
    /// What BLOCKINFO has defined, by the ID of the block that it is for.
    shared: BTreeMap<u64, Vec<Abbrev>>,
    served: u64,
}

struct Open {
    id: u32,
    id_width: u32,
    /// Taken from `shared` for as long as the block is open.
    inherited: Vec<Abbrev>,
    own: Vec<Abbrev>,
}

impl Blocks {
    pub fn new(expected_size: usize) -> Self {
        Self { out: Writer::with_capacity(expected_size), open: Vec::new(), shared: BTreeMap::new(), served: 0 }
    }

    pub fn size(&self) -> usize {
        self.out.written().len()
    }

    pub fn enter(&mut self, id: u32, id_width: u32) -> Result<()> {
        if self.open.len() == MAX_DEPTH || !(MIN_ID_WIDTH..=u32::BITS).contains(&id_width) {
            return Err(damaged("a block has an impossible header"));
        }
        self.out.enter(id, id_width);
        let inherited = self.shared.remove(&id.into()).unwrap_or_default();
        self.open.push(Open { id, id_width, inherited, own: Vec::new() });
        Ok(())
    }

    pub fn exit(&mut self) -> Result<()> {
        let block = self.open.pop().ok_or_else(|| damaged("a block ends that has not begun"))?;
        self.shared.entry(block.id.into()).or_insert(block.inherited);
        self.out.exit();
        Ok(())
    }

    pub fn define(&mut self, abbrev: Abbrev) -> Result<()> {
        let block = self.open.last_mut().ok_or_else(|| damaged("an abbreviation is outside any block"))?;
        self.out.define(&abbrev);
        match block.id {
            BLOCKINFO => self.shared.entry(self.served).or_default().push(abbrev),
            _ => block.own.push(abbrev),
        }
        Ok(())
    }

    #[inline(always)]
    pub fn takes_blob(&self, layout: Layout) -> bool {
        let (Layout::Abbrev(index), Some(block)) = (layout, self.open.last()) else { return false };
        block.abbrev(index).is_some_and(|abbrev| abbrev.tail == Tail::Blob)
    }

    #[inline(always)]
    pub fn record(&mut self, record: &Record, layout: Layout) -> Result<()> {
        let block = self.open.last().ok_or_else(|| damaged("a record is outside any block"))?;
        if block.id == BLOCKINFO && record.code == SET_BLOCK_ID {
            self.served = record.operand(0);
        }
        let index = match layout {
            Layout::Unabbreviated => None,
            Layout::Shortest => shortest(record, block.inherited.iter().chain(&block.own)),
            Layout::Abbrev(index) => Some(index),
        };
        match index {
            None => self.out.unabbreviated(record),
            Some(index) if block.abbrev(index).is_some_and(|abbrev| self.out.abbreviated(record, index, abbrev)) => {}
            Some(_) => return Err(damaged("a record does not fit its abbreviation")),
        }
        Ok(())
    }

    pub fn finish(self) -> Result<Vec<u8>> {
        if self.open.is_empty() { Ok(self.out.finish()) } else { Err(damaged("a block does not end")) }
    }
}

impl Open {
    #[inline(always)]
    fn abbrev(&self, index: u32) -> Option<&Abbrev> {
        let has_id = (u64::from(index) + u64::from(FIRST_ABBREV)) >> self.id_width == 0;
        let found = self.inherited.get(index as usize).or_else(|| self.own.get(index as usize - self.inherited.len()));
        found.filter(|_| has_id)
    }
}

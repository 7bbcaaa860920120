//! What binary wrappers share: members that each have a 32-bit size somewhere before them.

use std::ops::Range;

use super::{Contents, Member, Name, Opened, Wrapper};
use crate::base::error::{Error, Result};
use crate::base::limits;

/// Reads a file from its start, and notes where its members are.
pub(super) struct Reader<'a> {
    file: &'a [u8],
    position: usize,
    /// What errors call the file.
    format: &'static str,
    members: Vec<Member>,
    frames: Vec<Frame>,
}

/// A member's size, and where the file states it.
#[derive(Clone, Copy)]
pub(super) struct Size {
    pub bytes: usize,
    field: usize,
}

struct Frame {
    size_field: usize,
    data: Range<usize>,
}

impl<'a> Reader<'a> {
    pub fn new(file: &'a [u8], format: &'static str) -> Self {
        Self { file, position: 0, format, members: Vec::new(), frames: Vec::new() }
    }

    pub fn rest(&self) -> &'a [u8] {
        &self.file[self.position..]
    }

    pub fn bytes(&mut self, count: usize) -> Result<&'a [u8]> {
        let bytes = self.rest().get(..count).ok_or_else(|| self.damaged("it is cut short"))?;
        self.position += count;
        Ok(bytes)
    }

    /// A little-endian number of `width` bytes.
    pub fn number(&mut self, width: usize) -> Result<usize> {
        Ok(self.bytes(width)?.iter().rfold(0, |number, &byte| number << 8 | usize::from(byte)))
    }

    pub fn size(&mut self) -> Result<Size> {
        Ok(Size { field: self.position, bytes: self.number(size_of::<u32>())? })
    }

    pub fn member(&mut self, name: Name, size: Size) -> Result<&'a [u8]> {
        limits::MEMBERS.check(self.members.len())?;
        let (start, bytes) = (self.position, self.bytes(size.bytes)?);
        self.members.push(Member { name, contents: Contents::Within(start..self.position) });
        self.frames.push(Frame { size_field: size.field, data: start..self.position });
        Ok(bytes)
    }

    pub fn damaged(&self, why: &str) -> Error {
        Error::malformed(format!("damaged {}: {why}", self.format)).at(self.position)
    }

    pub fn finish(self) -> Opened {
        Opened { members: self.members, wrapper: Box::new(self.frames) }
    }
}

impl Wrapper for Vec<Frame> {
    fn rebuild(&self, old: &[u8], new: &[Option<Vec<u8>>]) -> Result<Vec<u8>> {
        let (mut file, mut done) = (Vec::with_capacity(old.len()), 0);
        for (Frame { size_field, data }, new) in self.iter().zip(new) {
            let Some(new) = new else { continue };
            limits::check_input_size(new.len() as u64)?;
            file.extend(&old[done..*size_field]);
            file.extend((new.len() as u32).to_le_bytes());
            file.extend(&old[size_field + size_of::<u32>()..data.start]);
            file.extend(new);
            done = data.end;
        }
        file.extend(&old[done..]);
        Ok(file)
    }
}

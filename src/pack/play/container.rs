//! Frames the parts of a container, and works out what follows from them: offsets, sizes, the hash and the digest.

use std::ops::Range;

use byteorder::{ByteOrder, LE};

use crate::base::error::Result;
use crate::container::{self, Signing};
use crate::pack::damaged;
use crate::pack::script::{Action, Head};

/// By the code of a container's line. Any other code leaves the digest that the line gives.
pub(crate) const SIGNINGS: [Signing; 2] = [Signing::Retail, Signing::Debug];

const DIGEST: Range<usize> = 4..20;
/// The magic number, the digest and the version.
const GIVEN_SIZE: usize = 24;
const HEADER_SIZE: usize = 32;
const MAX_PARTS: u32 = 1 << 10;
const PART_HEADER_SIZE: usize = 8;
const PROGRAM_HEADER_SIZE: usize = 24;
const PROGRAM_WORDS: usize = 4;
const PROGRAM_BITCODE_SIZE: usize = 20;
const PROGRAM_TAG: &[u8] = b"DXIL";
const HASH_SIZE: usize = 16;

/// All its positions are in the file.
pub(super) struct ContainerBuilder {
    start: usize,
    signing: Option<Signing>,
    part_count: usize,
    parts: Vec<Begun>,
    hashes: Vec<usize>,
    hash_texts: Vec<usize>,
}

struct Begun {
    start: usize,
    is_program: bool,
}

impl ContainerBuilder {
    pub fn begin(head: Head, given: &[u8], file: &mut Vec<u8>) -> Result<Self> {
        if given.len() != GIVEN_SIZE || head.layout > MAX_PARTS {
            return Err(damaged("a container has an impossible header"));
        }
        let (start, part_count) = (file.len(), head.layout as usize);
        file.extend(given);
        file.resize(start + HEADER_SIZE + size_of::<u32>() * part_count, 0);
        let signing = SIGNINGS.get(head.code as usize).copied();
        Ok(Self { start, signing, part_count, parts: Vec::new(), hashes: Vec::new(), hash_texts: Vec::new() })
    }

    pub fn add(&mut self, head: Head, text: &[u8], file: &mut Vec<u8>) -> Result<()> {
        let start = file.len();
        match head.action {
            Action::Part | Action::Program if head.action == Action::Part || text.len() == PROGRAM_HEADER_SIZE => {
                self.parts.push(Begun { start, is_program: head.action == Action::Program });
                file.extend([head.code.to_le_bytes(), [0; 4]].as_flattened());
                file.extend(text);
            }
            Action::Hash => {
                self.hashes.push(start);
                file.resize(start + HASH_SIZE, 0);
            }
            Action::HashText => {
                self.hash_texts.push(start);
                file.resize(start + 2 * HASH_SIZE, 0);
            }
            _ => return Err(damaged("a container has a line that belongs elsewhere")),
        }
        Ok(())
    }

    pub fn end(self, file: &mut [u8]) -> Result<()> {
        if self.parts.len() != self.part_count {
            return Err(damaged("a container has another number of parts than it says"));
        }
        let (mut end, mut bitcode) = (file.len(), 0..0);
        let mut put = |at: usize, word: usize| LE::write_u32(&mut file[at..], word as u32);
        put(self.start + GIVEN_SIZE, end - self.start);
        put(self.start + GIVEN_SIZE + 4, self.part_count);
        let mut programs = Vec::new();
        for (index, &Begun { start, is_program }) in self.parts.iter().enumerate().rev() {
            let data = start + PART_HEADER_SIZE..std::mem::replace(&mut end, start);
            put(self.start + HEADER_SIZE + 4 * index, start - self.start);
            put(start + 4, data.len());
            if is_program {
                put(data.start + PROGRAM_WORDS, data.len() / 4);
                put(data.start + PROGRAM_BITCODE_SIZE, data.len() - PROGRAM_HEADER_SIZE);
                programs.push((start, data.start + PROGRAM_HEADER_SIZE..data.end));
            }
        }
        if let Some((_, found)) = programs.into_iter().rfind(|&(start, _)| file[start..].starts_with(PROGRAM_TAG)) {
            bitcode = found;
        }

        if !self.hashes.is_empty() || !self.hash_texts.is_empty() {
            let hash = container::hash_of(&file[bitcode]);
            let text = container::hash_text(hash);
            self.hashes.iter().for_each(|&at| file[at..][..hash.len()].copy_from_slice(&hash));
            self.hash_texts.iter().for_each(|&at| file[at..][..text.len()].copy_from_slice(text.as_bytes()));
        }
        if let Some(signing) = self.signing {
            let container = &mut file[self.start..];
            let digest = signing.digest(&container[DIGEST.end..]);
            container[DIGEST].copy_from_slice(&digest);
        }
        Ok(())
    }
}

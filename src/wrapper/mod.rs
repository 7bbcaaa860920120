//! Files that hold shaders. Each format finds its members and puts new ones back, and `nest` follows one into another.
//!
//! Another format is one file, with a [`Format`] that is listed in [`FORMATS`].

mod bgfx;
pub(crate) mod c;
mod nest;
mod shadermake;
mod sized;
pub(crate) mod utf16;

use std::ops::Range;

pub(crate) use self::nest::Nest;
use crate::base::error::Result;
use crate::base::options::Sources;
use crate::bitstream::Stream;
use crate::container::{Container, ProgramPart};

/// From the outside in: a format can hold only those after it.
const FORMATS: [Format; 4] = [utf16::FORMAT, c::FORMAT, shadermake::FORMAT, bgfx::FORMAT];

struct Format {
    /// Whether a file with this start may be of the format.
    may_start: fn(&[u8], Sources) -> bool,
    /// `None` if it turns out not to be.
    open: fn(&[u8], Sources) -> Result<Option<Opened>>,
    /// What such files start with, if they are always shaders, for whatever back end. Source text has none.
    magic_numbers: &'static [&'static [u8]],
}

impl Format {
    fn is_shader(&self) -> bool {
        !self.magic_numbers.is_empty()
    }
}

struct Opened {
    members: Vec<Member>,
    wrapper: Box<dyn Wrapper>,
}

trait Wrapper: Send + Sync {
    /// The file `old` with other members. `new` has an entry for each, which is `None` if it stays.
    fn rebuild(&self, old: &[u8], new: &[Option<Vec<u8>>]) -> Result<Vec<u8>>;
}

struct Member {
    name: Name,
    contents: Contents,
}

enum Name {
    Own(String),
    /// An only member has the name of what holds it, or else this.
    Fallback(&'static str),
}

enum Contents {
    Within(Range<usize>),
    Decoded(Vec<u8>),
}

/// Whether the bytes start a container, a program part or bitcode.
pub(crate) fn starts_bare(bytes: &[u8]) -> bool {
    Container::starts(bytes) || Stream::starts(bytes) || ProgramPart::starts(bytes)
}

/// The same, or a wrapper that is sure to hold a shader.
pub(crate) fn starts_shader(bytes: &[u8]) -> bool {
    starts_bare(bytes) || FORMATS.iter().any(|format| format.is_shader() && (format.may_start)(bytes, Sources::All))
}

/// Whether the bytes end before they can be recognized, and are right as far as they go.
pub(crate) fn is_cut_short(bytes: &[u8]) -> bool {
    let ends_in_magic = FORMATS.iter().flat_map(|format| format.magic_numbers).any(|magic| magic.starts_with(bytes));
    ends_in_magic || Container::is_cut_short(bytes) || Stream::is_cut_short(bytes) || ProgramPart::is_cut_short(bytes)
}

pub(crate) fn may_start(start: &[u8], sources: Sources) -> bool {
    starts_bare(start) || FORMATS.iter().any(|format| (format.may_start)(start, sources))
}

//! How long an array is, and the numbers that could be saying so.

use crate::base::error::{Error, Result};
use crate::container::Container;

/// What an array's bytes are taken up by.
#[derive(Clone, Copy)]
pub(super) struct Extent {
    /// Without the zeros that make the last number whole after a container.
    pub size: usize,
    width: usize,
    tail: Tail,
}

/// What is at the end of [`Extent::size`] that is no part of the shader. A trim keeps it.
#[derive(Clone, Copy)]
enum Tail {
    Zeros(usize),
    /// A blob may end in zeros of its own, so any that are fewer than a number's may be padding.
    Unknown,
    /// Something else, which may be found by its offset.
    Data,
}

impl Extent {
    pub fn of(bytes: &[u8], width: usize) -> Self {
        let container = Container::starts(bytes).then(|| Container::open(bytes).ok()).flatten();
        let (size, tail) = match container.map(|container| &bytes[container.size()..]) {
            None => (bytes.len(), Tail::Unknown),
            Some(rest) if rest.iter().any(|&byte| byte != 0) => (bytes.len(), Tail::Data),
            Some(zeros) if zeros.len() < width => (bytes.len() - zeros.len(), Tail::Zeros(0)),
            Some(zeros) => (bytes.len(), Tail::Zeros(zeros.len())),
        };
        Self { size, width, tail }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Resize {
    pub old: usize,
    pub new: usize,
    extent: Extent,
}

impl Resize {
    /// `None` if the size stays.
    pub fn new(extent: Extent, new: usize) -> Result<Option<Self>> {
        match extent.tail {
            _ if new == extent.size => Ok(None),
            Tail::Data => Err(Error::unsupported("more follows the container in this array, and would move")),
            _ => Ok(Some(Self { old: extent.size, new, extent })),
        }
    }

    /// Each way to state the length, before and after: in elements, or in bytes with or without zeros.
    pub fn readings(self) -> impl Iterator<Item = (u64, usize)> {
        let Self { old, new, extent: Extent { width, tail, .. } } = self;
        let zeros = if let Tail::Zeros(count) = tail { count..count + 1 } else { 0..width };
        let whole = [
            (old.div_ceil(width), new.div_ceil(width)),
            (old, new),
            (old.next_multiple_of(width), new.next_multiple_of(width)),
        ];
        let without_zeros = zeros.map(move |count| (old.saturating_sub(count), new.saturating_sub(count)));
        whole.into_iter().chain(without_zeros).map(|(old, new)| (old as u64, new))
    }

    /// Those, and what else is likely to be derived from it: its words, and its last index.
    pub fn suspects(self) -> impl Iterator<Item = u64> {
        self.readings().map(|(old, _)| old).chain([self.old.div_ceil(4) as u64, self.old as u64 - 1])
    }
}

//! What a pack may ask of its reader. `docs/limits.md` and `docs/pack-format.md` state them.
//! They can be raised, and never lowered.

/// What the pieces of one block may add up to.
pub(crate) const MAX_BLOCK_SIZE: usize = 32 << 20;
/// The most that a block's script may take: see [`Counts::words`](super::script::Counts::words).
pub(crate) const MAX_WORDS: usize = 1 << 25;
pub(crate) const MAX_TEXT: usize = 2 * MAX_BLOCK_SIZE;

pub(crate) const MAX_INDEX_SIZE: usize = 128 << 20;
/// Of files, and of pieces too.
pub(crate) const MAX_FILES: usize = 1 << 20;
pub(crate) const MAX_NAME_SIZE: usize = 4096;

/// How many bytes of files are worked on at once, unless one block has more.
const IN_FLIGHT: usize = 32 << 20;
/// What a block costs however small it is, as if it were so many more bytes.
const BLOCK_OVERHEAD: usize = 1 << 20;

/// What a script may take, in words and in bytes of text, if its files have `size` bytes in all. So a small pack
/// cannot keep a reader busy unless it also gives much back.
pub(crate) fn most_for(size: usize) -> (usize, usize) {
    const FOR_ANY_BLOCK: usize = 1 << 12;
    (MAX_WORDS.min(FOR_ANY_BLOCK + 32 * size), MAX_TEXT.min(FOR_ANY_BLOCK + 8 * size))
}

/// Says when blocks that are worked on together have reached the limit of memory.
#[derive(Default)]
pub(crate) struct Load(usize);

impl Load {
    /// Adds a block. Returns whether it has to wait for those before it, and so starts a new load.
    pub fn overflows_with(&mut self, block_size: usize) -> bool {
        let weight = block_size.max(BLOCK_OVERHEAD);
        let overflows = self.0 > 0 && self.0 + weight > IN_FLIGHT;
        self.0 = weight + if overflows { 0 } else { self.0 };
        overflows
    }
}

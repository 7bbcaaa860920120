//! Reads bits.

/// A position in a run of bits, least significant first.
///
/// Past the end it reads zeros, so that callers check the position once for each record and not for each field.
#[derive(Clone, Copy)]
pub(crate) struct Cursor<'a> {
    bytes: &'a [u8],
    position: usize,
}

impl<'a> Cursor<'a> {
    pub fn new(bytes: &'a [u8], position: usize) -> Self {
        Self { bytes, position }
    }

    pub fn bytes(&self) -> &'a [u8] {
        self.bytes
    }

    pub fn position(&self) -> usize {
        self.position
    }

    pub fn seek(&mut self, position: usize) {
        self.position = position;
    }

    pub fn align(&mut self) {
        self.position = self.position.next_multiple_of(32);
    }

    /// Reads at most 32 bits.
    #[inline(always)]
    pub fn fixed(&mut self, width: u32) -> u64 {
        let value = self.peek() & ((1 << width) - 1);
        self.position += width as usize;
        value
    }

    /// Reads a number in chunks of 2 to 32 bits, each with a top bit that says whether more follow.
    #[inline(always)]
    pub fn vbr(&mut self, width: u32) -> u64 {
        let more = 1 << (width - 1);
        let (bits, mask) = (self.peek(), more - 1);
        // One chunk or two, without a branch between them.
        if width <= 16 && bits & bits >> width & more == 0 {
            let is_long = bits & more != 0;
            self.position += (width as usize) << u32::from(is_long);
            return bits & mask | if is_long { bits >> 1 & mask << (width - 1) } else { 0 };
        }
        let (mut value, mut shift) = (0, 0);
        loop {
            let chunk = self.fixed(width);
            value |= (chunk & (more - 1)) << shift;
            shift += width - 1;
            if chunk & more == 0 {
                return value;
            }
            if shift >= u64::BITS {
                // No number is this long. Running off the end makes the caller's check fail.
                self.position = self.bytes.len() * 8 + 1;
                return 0;
            }
        }
    }

    /// `vbr(6)` without a branch on the number's length. Most of a shader is written this way.
    #[inline(always)]
    pub fn vbr6(&mut self) -> u64 {
        const MORE: u64 = 0b100000_100000_100000_100000;
        let bits = self.peek();
        let stops = !bits & MORE;
        if stops == 0 {
            let value;
            (value, *self) = self.long_vbr6();
            return value;
        }
        self.position += stops.trailing_zeros() as usize + 1;
        let chunks = bits & (stops ^ (stops - 1));
        // Each step closes half of the gaps, by moving the lower bits up.
        let pairs = 2 * (chunks & 0x01_f01f) + (chunks & 0x7c_07c0);
        (4 * (pairs & 0xfff) + (pairs & !0xfff)) >> 3
    }

    /// Takes and returns the cursor by value, so that callers can keep it in registers.
    #[inline(never)]
    fn long_vbr6(mut self) -> (u64, Self) {
        (self.vbr(6), self)
    }

    /// At least 57 of the next bits.
    #[inline(always)]
    pub fn peek(&self) -> u64 {
        let start = self.position / 8;
        let word = match self.bytes.get(start..start + 8) {
            Some(word) => word.try_into().expect("the range is eight bytes long"),
            None => last_word(self.bytes, start),
        };
        u64::from_le_bytes(word) >> (self.position % 8)
    }
}

#[cold]
fn last_word(bytes: &[u8], start: usize) -> [u8; 8] {
    let rest = bytes.get(start..).unwrap_or_default();
    let mut word = [0; 8];
    word[..rest.len()].copy_from_slice(rest);
    word
}

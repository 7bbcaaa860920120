//! Range coding of decisions, whose chances come from elsewhere.
//!
//! The model is written once, for both directions. It asks a [`Coder`] for each decision, and passes what it wants the
//! answer to be if it is writing.

use std::borrow::Borrow;
use std::num::NonZeroU16;

use constriction::backends::Cursor;
use constriction::stream::model::{DecoderModel, EncoderModel, EntropyModel};
use constriction::stream::queue::{RangeDecoder, RangeEncoder};
use constriction::stream::{Decode, Encode};

const PRECISION: usize = 16;

pub(crate) trait Coder {
    /// `chance` is that of a yes, in 65,536ths.
    fn decide(&mut self, chance: NonZeroU16, wanted: Option<bool>) -> bool;
}

#[derive(Default)]
pub(crate) struct Encoder(RangeEncoder<u32, u64>);

impl Encoder {
    pub fn finish(self) -> Vec<u8> {
        let Ok(words) = self.0.into_compressed();
        words.into_iter().flat_map(u32::to_le_bytes).collect()
    }
}

impl Coder for Encoder {
    #[inline(always)]
    fn decide(&mut self, chance: NonZeroU16, wanted: Option<bool>) -> bool {
        let answer = wanted.expect("a writer knows every answer");
        self.0.encode_symbol(answer, Chance(chance)).expect("either answer has some chance");
        answer
    }
}

pub(crate) struct Decoder(RangeDecoder<u32, u64, Cursor<u32, Vec<u32>>>);

impl Decoder {
    pub fn new(bytes: &[u8]) -> Self {
        let words: Vec<u32> = bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect();
        let Ok(decoder) = RangeDecoder::from_compressed(words);
        Self(decoder)
    }
}

impl Coder for Decoder {
    /// No encoder writes what this cannot read. The files then fail their checksums.
    #[inline(always)]
    fn decide(&mut self, chance: NonZeroU16, _: Option<bool>) -> bool {
        self.0.decode_symbol(Chance(chance)).unwrap_or(false)
    }
}

/// Yes has the low part of the range.
struct Chance(NonZeroU16);

impl Chance {
    #[inline(always)]
    fn interval(&self, answer: bool) -> (u16, NonZeroU16) {
        let yes = self.0.get();
        if answer { (0, self.0) } else { (yes, NonZeroU16::new(yes.wrapping_neg()).unwrap_or(NonZeroU16::MIN)) }
    }
}

impl EntropyModel<PRECISION> for Chance {
    type Symbol = bool;
    type Probability = u16;
}

impl EncoderModel<PRECISION> for Chance {
    #[inline(always)]
    fn left_cumulative_and_probability(&self, answer: impl Borrow<bool>) -> Option<(u16, NonZeroU16)> {
        Some(self.interval(*answer.borrow()))
    }
}

impl DecoderModel<PRECISION> for Chance {
    #[inline(always)]
    fn quantile_function(&self, quantile: u16) -> (bool, u16, NonZeroU16) {
        let answer = quantile < self.0.get();
        let (start, size) = self.interval(answer);
        (answer, start, size)
    }
}

//! Gives each decision its chance, from what has happened before in its contexts.
//!
//! This is logistic regression: each context has a weight for the decision, their sum is the log of the odds, and all
//! of them then move towards the answer. It is all in integers, so that every machine gets the same chances.

use std::num::NonZeroU16;

use super::coder::Coder;

/// Keeps the weights of one kind of decision apart from the others'.
#[derive(Clone, Copy)]
pub(super) enum Question {
    Head,
    NewHead,
    OperandCount,
    OperandKind,
    Number,
    TextLength,
    PartHasAlias,
    PartAlias,
    PartDistance,
    Repeats,
    Jumps,
    JumpIsNear,
    NearJump,
    FarJump,
    SameTemplate,
    TemplateHasAlias,
    TemplateAlias,
    TemplateDistance,
    SameFill,
    Way,
    Fresh,
    Recent,
    FillNumber,
    SymbolHasAlias,
    SymbolAlias,
    SymbolDistance,
    Near,
    LineDistance,
}

/// Folds one more number into a context.
#[inline(always)]
pub(crate) fn fold(context: u32, number: u32) -> u32 {
    (context.rotate_left(15) ^ number).wrapping_add(1).wrapping_mul(0x9e37_79b1)
}

const TABLE_BITS: u32 = 20;
/// How many decisions share a cache line, and so one lookup for each context.
const NODES: u32 = 32;
/// The largest sum of weights that counts. Both are in 256ths; a weight has two more bits.
const EXTREME: i32 = 12 * 256 - 1;

pub(super) struct Predictor<C> {
    pub coder: C,
    weights: Box<[i16; 1 << TABLE_BITS]>,
}

impl<C: Coder> Predictor<C> {
    pub fn new(coder: C) -> Self {
        Self { coder, weights: vec![0; 1 << TABLE_BITS].try_into().expect("the table has this length") }
    }

    #[inline(always)]
    pub fn flag<const N: usize>(&mut self, question: Question, contexts: [u32; N], wanted: Option<bool>) -> bool {
        self.decide(seeded(question, contexts), 0, wanted)
    }

    /// A decision that is made so often, and so surely, that it keeps a chance of its own.
    #[inline(always)]
    pub fn sure_flag(&mut self, chance: &mut NonZeroU16, wanted: Option<bool>) -> bool {
        let (answer, old) = (self.coder.decide(*chance, wanted), chance.get());
        *chance = NonZeroU16::new(if answer { old + (!old >> 7) } else { old - (old >> 7) }).unwrap_or(*chance);
        answer
    }

    /// One of `count` choices, asked for in turn.
    #[inline(always)]
    pub fn choice<const N: usize>(
        &mut self,
        question: Question,
        contexts: [u32; N],
        count: u32,
        wanted: Option<u32>,
    ) -> u32 {
        let contexts = seeded(question, contexts);
        let is_it = |&choice: &u32| self.decide(contexts, choice, wanted.map(|wanted| wanted == choice));
        (0..count - 1).find(is_it).unwrap_or(count - 1)
    }

    /// Any number: how many bits it has, in steps of at most seven, and then those below the highest.
    pub fn number<const N: usize>(&mut self, question: Question, contexts: [u32; N], wanted: Option<u64>) -> u64 {
        const LONGEST_STEP: u32 = 7;
        /// Lower ones are mostly noise, and get only the first context.
        const HIGH_BITS: u32 = 10;
        let mut contexts = seeded(question, contexts);
        let (wanted_length, mut length) = (wanted.map(|number| u64::BITS - number.leading_zeros()), 0);
        loop {
            let step =
                self.bits(&mut contexts, 3, wanted_length.map(|all| LONGEST_STEP.min(all - length).into())) as u32;
            length += step;
            if step < LONGEST_STEP || length > u64::BITS {
                break;
            }
        }
        let Some(count) = length.min(u64::BITS).checked_sub(1) else { return 0 };
        let low_count = count.saturating_sub(HIGH_BITS);
        let high = self.bits(&mut contexts, count - low_count, wanted.map(|number| number >> low_count));
        1 << count | high << low_count | self.bits(&mut [contexts[0]], low_count, wanted)
    }

    /// The lowest `count` bits of a number, from the highest down. They become a part of the contexts.
    #[inline(always)]
    fn bits<const N: usize>(&mut self, contexts: &mut [u32; N], mut count: u32, wanted: Option<u64>) -> u64 {
        let mut number = 0;
        while count > 0 {
            let mut node = 1;
            while count > 0 && node < NODES {
                count -= 1;
                let bit = self.decide(*contexts, node, wanted.map(|wanted| wanted >> count & 1 == 1));
                (node, number) = (node << 1 | u32::from(bit), number << 1 | u64::from(bit));
            }
            *contexts = contexts.map(|context| fold(context, node));
        }
        number
    }

    #[inline(always)]
    fn decide<const N: usize>(&mut self, contexts: [u32; N], node: u32, wanted: Option<bool>) -> bool {
        /// By how many contexts share the move.
        const RATES: [i32; 5] = [0, 1000, 1000, 800, 680];
        let places = contexts.map(|context| ((context >> (u32::BITS - TABLE_BITS)) ^ (node % NODES)) as usize);
        let sum: i32 = places.iter().map(|&place| i32::from(self.weights[place])).sum();
        let chance = CHANCES[((sum >> 2).clamp(-EXTREME, EXTREME) + EXTREME) as usize];

        let answer = self.coder.decide(chance, wanted);

        let error = (i32::from(answer) << 16) - i32::from(chance.get());
        let step = ((error * RATES[N] + (1 << 15)) >> 16) as i16;
        for place in places {
            self.weights[place] = self.weights[place].wrapping_add(step);
        }
        answer
    }
}

#[inline(always)]
fn seeded<const N: usize>(question: Question, contexts: [u32; N]) -> [u32; N] {
    std::array::from_fn(|index| fold(contexts[index], (question as u32) << 2 | index as u32))
}

/// The chance for each sum from `-EXTREME` up.
static CHANCES: [NonZeroU16; 2 * EXTREME as usize + 1] = {
    /// e to the power of -1/256, in units of two to the power of -32.
    const DECAY: u64 = 4_278_222_805;
    let mut chances = [NonZeroU16::MIN; 2 * EXTREME as usize + 1];
    let (mut sum, mut odds_against) = (0, 1u64 << 32);
    while sum <= EXTREME as usize {
        let chance = ((1 << 48) / ((1 << 32) + odds_against)) as u16;
        chances[EXTREME as usize + sum] = NonZeroU16::new(chance).unwrap();
        chances[EXTREME as usize - sum] = NonZeroU16::new(chance.wrapping_neg()).unwrap();
        (sum, odds_against) = (sum + 1, (odds_against * DECAY) >> 32);
    }
    chances
};

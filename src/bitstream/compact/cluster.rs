//! Records that are to share an abbreviation: what is known of their operands, and the cheapest layout for them.
//!
//! Costs are in bits, and leave out the abbreviation ID, which every record of a block pays alike.

use crate::bitstream::abbrev::char6;
use crate::bitstream::{Abbrev, Field, Tail};

/// Longer records are only ever arrays.
pub(super) const MAX_FIELDS: usize = 28;

// What every reader of DXIL takes.
const VBR_WIDTHS: [u8; 7] = [2, 3, 4, 5, 6, 7, 8];
const MAX_FIXED_WIDTH: u32 = 31;

/// What the definition of a field that is no literal takes.
const FIELD_DEFINITION: f32 = 9.0;
/// The definition's own ID, about; its count of entries; and the code.
const DEFINITION: f32 = 4.0 + 5.0 + 9.0;

pub(super) fn bit_length(value: u64) -> u32 {
    u64::BITS - value.leading_zeros()
}

/// The bits that a number of `length` bits takes in chunks of `width`.
pub(super) const fn vbr_bits(length: u32, width: u32) -> u32 {
    if length == 0 { width } else { length.div_ceil(width - 1) * width }
}

/// The bits for each of [`VBR_WIDTHS`], and then a count. As one vector, they are summed in one step.
type Tally = [f32; 8];
const COUNT: usize = 7;
const VBR6: usize = 4;

/// The tally of one number, by its bit length.
static TALLIES: [Tally; 65] = {
    let mut tallies = [[1.0; 8]; 65];
    let mut entry = 0;
    while entry < 65 * COUNT {
        tallies[entry / COUNT][entry % COUNT] =
            vbr_bits((entry / COUNT) as u32, VBR_WIDTHS[entry % COUNT] as u32) as f32;
        entry += 1;
    }
    tallies
};

/// The values at one position.
#[derive(Clone, Copy)]
pub(super) struct Column {
    tally: Tally,
    /// The bits that any value has, and those that all have.
    any: u64,
    all: u64,
    is_char6: bool,
}

impl Column {
    pub const EMPTY: Self = Self { tally: [0.0; 8], any: 0, all: u64::MAX, is_char6: true };

    #[inline(always)]
    pub fn add(&mut self, value: u64) {
        self.add_length(bit_length(value), 1.0);
        self.any |= value;
        self.all &= value;
    }

    /// Adds to the tally alone.
    #[inline(always)]
    pub fn add_length(&mut self, length: u32, count: f32) {
        self.tally.iter_mut().zip(&TALLIES[length as usize]).for_each(|(sum, bits)| *sum += bits * count);
    }

    #[inline]
    pub fn of(values: impl Iterator<Item = u64> + Clone, weight: f32) -> Self {
        let mut column = Self::EMPTY;
        values.clone().for_each(|value| column.add(value));
        column.is_char6 = values.into_iter().all(|value| char6(value).is_some());
        column.scale(weight);
        column
    }

    pub fn is_literal(&self) -> bool {
        self.any == self.all
    }

    pub fn count(&self) -> f32 {
        self.tally[COUNT]
    }

    /// The least that the values take in fields at most `longest` bits long, were they no literal.
    #[inline]
    pub fn least_bits(&self, longest: u32) -> f32 {
        let fixed = if longest <= MAX_FIXED_WIDTH { longest.max(1) as f32 * self.count() } else { f32::MAX };
        self.tally[..COUNT].iter().fold(fixed, |least, &bits| if bits < least { bits } else { least })
    }

    fn scale(&mut self, weight: f32) {
        self.tally.iter_mut().for_each(|sum| *sum *= weight);
    }

    #[inline]
    fn absorb(&mut self, other: &Self) {
        self.tally.iter_mut().zip(&other.tally).for_each(|(sum, bits)| *sum += bits);
        self.any |= other.any;
        self.all &= other.all;
        self.is_char6 &= other.is_char6;
    }

    /// The cost as a field of its own, with its definition.
    #[inline]
    pub fn field_cost(&self) -> f32 {
        if self.is_literal() { self.literal_cost().min(self.element_cost()) } else { self.element_cost() }
    }

    fn literal_cost(&self) -> f32 {
        (1 + vbr_bits(bit_length(self.any), 8)) as f32
    }

    /// The cost as the elements of an array, which cannot be a literal.
    #[inline]
    fn element_cost(&self) -> f32 {
        let as_number = FIELD_DEFINITION + self.least_bits(bit_length(self.any));
        if self.is_char6 { as_number.min(4.0 + 6.0 * self.count()) } else { as_number }
    }

    fn field(&self) -> Field {
        if self.is_literal() && self.literal_cost() <= self.element_cost() {
            Field::Literal(self.any)
        } else {
            self.element()
        }
    }

    fn element(&self) -> Field {
        let width = bit_length(self.any).max(1);
        let least = self.least_bits(width);
        if self.element_cost() < FIELD_DEFINITION + least {
            return Field::Char6;
        }
        // On a tie, VBR also takes the values that the sample missed.
        match self.tally[..COUNT].iter().rposition(|&bits| bits == least) {
            Some(lane) => Field::Vbr(VBR_WIDTHS[lane]),
            None => Field::Fixed(width as u8),
        }
    }
}

#[derive(Clone)]
pub(super) struct Cluster {
    pub code: u32,
    pub count: f32,
    /// By position. One past [`MAX_FIELDS`] stands for all that follow.
    pub columns: Vec<Column>,
    shortest: usize,
    longest: usize,
    /// What the records' operand counts take, where they are written.
    length_bits: f32,
    /// Whether the only layout allowed is one array of bytes or of Char6.
    pub is_byte_string: bool,
}

/// How many leading operands are fields, and whether an array takes the rest.
#[derive(Clone, Copy)]
struct Layout {
    cost: f32,
    fields: usize,
    has_array: bool,
}

impl Cluster {
    pub fn new(code: u32) -> Self {
        Self {
            code,
            count: 0.0,
            columns: Vec::new(),
            shortest: usize::MAX,
            longest: 0,
            length_bits: 0.0,
            is_byte_string: false,
        }
    }

    /// Records of one length.
    pub fn uniform(code: u32, count: f32, columns: Vec<Column>) -> Self {
        let length = columns.len();
        Self { count, columns, shortest: length, longest: length, length_bits: 6.0 * count, ..Self::new(code) }
    }

    pub fn add(&mut self, operands: &[u64], weight: f32) {
        let (head, rest) = operands.split_at(operands.len().min(MAX_FIELDS));
        self.columns.resize(self.columns.len().max(head.len() + usize::from(!rest.is_empty())), Column::EMPTY);
        for (column, &value) in self.columns.iter_mut().zip(head) {
            column.absorb(&Column::of([value].into_iter(), weight));
        }
        // In runs, since a sum of floats stops growing at sixteen million ones.
        for run in rest.chunks(1 << 12) {
            self.columns[MAX_FIELDS].absorb(&Column::of(run.iter().copied(), weight));
        }
        self.count += weight;
        self.length_bits += weight * vbr_bits(bit_length(operands.len() as u64), 6) as f32;
        (self.shortest, self.longest) = (self.shortest.min(operands.len()), self.longest.max(operands.len()));
    }

    pub fn scale(&mut self, weight: f32) {
        self.columns.iter_mut().for_each(|column| column.scale(weight));
        self.count *= weight;
        self.length_bits *= weight;
    }

    pub fn absorb(&mut self, other: &Self) {
        self.columns.resize(self.columns.len().max(other.columns.len()), Column::EMPTY);
        self.columns.iter_mut().zip(&other.columns).for_each(|(column, other)| column.absorb(other));
        self.count += other.count;
        self.length_bits += other.length_bits;
        (self.shortest, self.longest) = (self.shortest.min(other.shortest), self.longest.max(other.longest));
    }

    /// Makes this a copy of `other` without allocating.
    pub fn reset_to(&mut self, other: &Self) {
        let mut columns = std::mem::take(&mut self.columns);
        columns.clone_from(&other.columns);
        *self = Self { columns, ..*other };
    }

    /// The length of all its records, if they have one that fields can hold.
    pub fn length(&self) -> Option<usize> {
        Some(self.longest).filter(|&length| length == self.shortest && length <= MAX_FIELDS && !self.is_byte_string)
    }

    pub fn unabbreviated_cost(&self) -> f32 {
        let codes = self.count * vbr_bits(bit_length(self.code.into()), 6) as f32;
        codes + self.length_bits + self.columns.iter().map(|column| column.tally[VBR6]).sum::<f32>()
    }

    /// The cost under the best abbreviation, with its definition.
    pub fn cost(&self) -> f32 {
        self.layout().cost
    }

    /// The cost under an abbreviation without an array.
    #[inline]
    pub fn fields_cost(columns: &[Column]) -> f32 {
        DEFINITION + columns.iter().map(Column::field_cost).sum::<f32>()
    }

    pub fn abbrev(&self) -> Abbrev {
        let layout = self.layout();
        let (fields, rest) = self.columns.split_at(layout.fields);
        let tail = match (layout.has_array, merged(rest)) {
            (false, _) => Tail::None,
            (true, elements) if self.is_byte_string => {
                Tail::Array(if elements.is_char6 { Field::Char6 } else { Field::Fixed(8) })
            }
            (true, elements) => Tail::Array(elements.element()),
        };
        Abbrev { code: Field::Literal(self.code.into()), fields: fields.iter().map(Column::field).collect(), tail }
    }

    fn layout(&self) -> Layout {
        let array = DEFINITION + 4.0 + self.length_bits;
        if self.is_byte_string {
            let elements = merged(&self.columns);
            let cost = array + FIELD_DEFINITION + elements.count() * if elements.is_char6 { 6.0 } else { 8.0 };
            return Layout { cost, fields: 0, has_array: true };
        }
        let mut best = Layout { cost: f32::MAX, fields: self.columns.len(), has_array: false };
        if let Some(length) = self.length() {
            best.cost = Self::fields_cost(&self.columns);
            // An array saves at most the fields' definitions, and costs each record its length.
            if self.length_bits >= FIELD_DEFINITION * length as f32 {
                return best;
            }
        }
        let most_fields = self.shortest.min(MAX_FIELDS);
        let mut elements = merged(&self.columns[most_fields..]);
        let mut fields_cost: f32 = self.columns[..most_fields].iter().map(Column::field_cost).sum();
        for fields in (0..=most_fields).rev() {
            if fields < most_fields {
                elements.absorb(&self.columns[fields]);
                fields_cost -= self.columns[fields].field_cost();
            }
            let cost = array + fields_cost + elements.element_cost();
            if cost < best.cost {
                best = Layout { cost, fields, has_array: true };
            }
        }
        best
    }
}

fn merged(columns: &[Column]) -> Column {
    columns.iter().fold(Column::EMPTY, |mut all, column| {
        all.absorb(column);
        all
    })
}

//! Records that are to share an abbreviation: what is known of their operands, and the cheapest layout for them.
//!
//! Costs are in bits, and leave out the abbreviation ID, which every record of a block pays alike.

use crate::bitstream::char6;
use crate::bitstream::{Abbrev, Field, Tail};
use crate::encode::readers::{MAX_FIXED_WIDTH, VBR_WIDTHS};

/// Longer records are only ever arrays.
pub(super) const MAX_FIELDS: usize = 40;

/// What the definition of a field that is no literal takes.
const FIELD_DEFINITION: f32 = 9.0;
/// The same for Char6 or an array, which have no width to state.
const BARE_DEFINITION: f32 = 4.0;
/// The search for where an array starts gives up once it is this many fields' definitions behind the best.
const PATIENCE: usize = 4;
/// The definition's own ID, about; its count of entries; and the code.
const DEFINITION: f32 = 4.0 + 5.0 + 9.0;

/// Looks the usual values up, since some processors take several times as long to count leading zeros.
#[inline(always)]
pub(super) fn bit_length(value: u64) -> u32 {
    const TABLED: usize = 1 << 13;
    static LENGTHS: [u8; TABLED] = {
        let (mut lengths, mut value) = ([0; TABLED], 1);
        while value < TABLED {
            lengths[value] = value.ilog2() as u8 + 1;
            value += 1;
        }
        lengths
    };
    if value < TABLED as u64 { LENGTHS[value as usize].into() } else { value.ilog2() + 1 }
}

/// The bits that a number of `length` bits takes in chunks of `width`, which is one of [`VBR_WIDTHS`].
#[inline(always)]
pub(super) fn vbr_bits(length: u32, width: u8) -> u32 {
    VBR_BITS[length as usize][usize::from(width - VBR_WIDTHS[0])]
}

/// The bits for each of [`VBR_WIDTHS`], and then a count. As one vector, they are summed in one step.
type Tally = [f32; 8];
const COUNT: usize = 7;
const VBR6: usize = 4;

/// The tally of one number, by its bit length.
static VBR_BITS: [[u32; 8]; 65] = {
    let mut tallies = [[1; 8]; 65];
    let mut entry = 0;
    while entry < 65 * COUNT {
        let (length, width) = (entry / COUNT, VBR_WIDTHS[entry % COUNT] as u32);
        let chunks = if length == 0 { 1 } else { (length as u32).div_ceil(width - 1) };
        tallies[length][entry % COUNT] = chunks * width;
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
    /// What they take at least, unless as a literal. See [`Cluster::settle`].
    floor: f32,
}

impl Column {
    pub const EMPTY: Self = Self { tally: [0.0; 8], any: 0, all: u64::MAX, is_char6: true, floor: 0.0 };

    /// Leaves Char6 out of the question, which suits anything but text.
    #[inline(always)]
    pub fn of_numbers(values: impl Iterator<Item = u64>, weight: f32) -> Self {
        let (mut tally, mut any, mut all) = ([0u32; 8], 0, u64::MAX);
        for value in values {
            let bits = &VBR_BITS[bit_length(value) as usize];
            tally = std::array::from_fn(|lane| tally[lane] + bits[lane]);
            (any, all) = (any | value, all & value);
        }
        Self { tally: tally.map(|sum| sum as i32 as f32 * weight), any, all, is_char6: false, floor: 0.0 }
    }

    #[inline(always)]
    fn of(values: impl Iterator<Item = u64> + Clone, weight: f32) -> Self {
        Self { is_char6: values.clone().all(|value| char6(value).is_some()), ..Self::of_numbers(values, weight) }
    }

    /// This literal, in `count` records.
    pub fn with_count(&self, count: f32) -> Self {
        Self::of_numbers([self.any].into_iter(), count)
    }

    /// What is left without `part`, which is the values in `rest`. It looks at those only until they are as varied as
    /// the whole, which is mostly after a few.
    #[inline(always)]
    pub fn without(&self, part: &Self, rest: impl Iterator<Item = u64>) -> Self {
        let tally = std::array::from_fn(|lane| self.tally[lane] - part.tally[lane]);
        let (top_bit, mut any, mut all) = (1 << self.any.ilog2(), 0, u64::MAX);
        for value in rest {
            (any, all) = (any | value, all & value);
            if any >= top_bit && any != all {
                break;
            }
        }
        Self { tally, any, all, is_char6: false, floor: 0.0 }
    }

    /// Adds to the tally alone.
    #[inline(always)]
    pub fn add_length(&mut self, length: u32, count: f32) {
        let bits = &VBR_BITS[length as usize];
        self.tally = std::array::from_fn(|lane| self.tally[lane] + bits[lane] as i32 as f32 * count);
    }

    /// The bit length of the largest value.
    pub fn longest(&self) -> u32 {
        bit_length(self.any)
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
        let least = |first: f32, second: f32| if first < second { first } else { second };
        let [a, b, c, d, e, f, g, _] = self.tally;
        least(least(least(a, e), least(c, g)), least(least(b, f), least(d, fixed)))
    }

    fn scale(&mut self, weight: f32) {
        self.tally.iter_mut().for_each(|sum| *sum *= weight);
    }

    #[inline]
    fn absorb(&mut self, other: &Self) {
        self.tally = std::array::from_fn(|lane| self.tally[lane] + other.tally[lane]);
        self.any |= other.any;
        self.all &= other.all;
        self.is_char6 &= other.is_char6;
    }

    /// The cost as a field of its own, with its definition.
    #[inline(always)]
    fn field_cost(&self) -> f32 {
        if self.is_literal() { self.literal_cost() } else { self.element_cost() }
    }

    fn literal_cost(&self) -> f32 {
        (1 + vbr_bits(bit_length(self.any), 8)) as f32
    }

    /// The cost as the elements of an array, which cannot be a literal.
    #[inline(always)]
    fn element_cost(&self) -> f32 {
        let as_number = FIELD_DEFINITION + self.least_bits(bit_length(self.any));
        if self.is_char6 { as_number.min(BARE_DEFINITION + 6.0 * self.count()) } else { as_number }
    }

    fn field(&self) -> Field {
        if self.is_literal() { Field::Literal(self.any) } else { self.element() }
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
    /// One for each position that can be a field, and one more for any operands after those.
    columns: Vec<Column>,
    most_fields: usize,
    /// What the records' operand counts take, where they are written.
    length_bits: f32,
    /// The sum of the columns' floors.
    floor: f32,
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
            most_fields: 0,
            length_bits: 0.0,
            floor: 0.0,
            is_byte_string: false,
        }
    }

    /// Records of one length.
    pub fn uniform(code: u32, count: f32, columns: Vec<Column>) -> Self {
        Self { count, most_fields: columns.len(), columns, length_bits: 6.0 * count, ..Self::new(code) }
    }

    /// Records of any lengths, each standing for `weight`, of whose operands at most `most_fields` are to be fields.
    pub fn of_rows(code: u32, rows: &[&[u64]], most_fields: usize, weight: f32) -> Self {
        let lengths = rows.iter().map(|row| row.len());
        let (shortest, longest) = (lengths.clone().min().unwrap_or(0), lengths.clone().max().unwrap_or(0));
        let fields = shortest.min(most_fields);
        let mut columns: Vec<Column> = Vec::with_capacity(fields + 1);
        columns.extend((0..fields).map(|position| Column::of(rows.iter().map(|row| row[position]), weight)));
        if longest > fields {
            // In runs, so that no sum overflows.
            let runs = rows.iter().flat_map(|row| row[fields..].chunks(1 << 16));
            columns.push(merged(runs.map(|run| Column::of(run.iter().copied(), weight))));
        }
        let length_bits = lengths.map(|length| vbr_bits(bit_length(length as u64), 6) as f32 * weight).sum();
        Self { code, count: rows.len() as f32 * weight, columns, most_fields: fields, length_bits, ..Self::new(code) }
    }

    /// Equal for clusters whose arrays need the same kind of element.
    pub fn element_class(&self) -> u32 {
        let elements = merged(self.columns.iter().copied());
        if elements.is_char6 { u32::MAX } else { elements.longest() }
    }

    pub fn scale(&mut self, weight: f32) {
        self.columns.iter_mut().for_each(|column| column.scale(weight));
        self.count *= weight;
        self.length_bits *= weight;
    }

    pub fn absorb(&mut self, other: &Self) {
        let fields = self.most_fields.min(other.most_fields);
        let rest = merged(self.columns.drain(fields..).chain(other.columns[fields..].iter().copied()));
        self.columns.iter_mut().zip(&other.columns).for_each(|(column, other)| column.absorb(other));
        self.columns.extend((rest.count() > 0.0).then_some(rest));
        self.count += other.count;
        self.length_bits += other.length_bits;
        self.most_fields = fields;
    }

    /// What this and `other` would cost under one abbreviation, unless that is clearly over `limit`.
    pub fn shared_cost(&self, other: &Self, limit: f32, scratch: &mut Self) -> Option<f32> {
        let length = self.length().filter(|&length| other.length() == Some(length));
        let as_fields = length.map(|_| {
            let shared = self.columns.iter().zip(&other.columns).map(|(&(mut column), other)| {
                column.absorb(other);
                column.field_cost()
            });
            DEFINITION + shared.sum::<f32>()
        });
        if length.is_some_and(|length| self.length_bits + other.length_bits >= FIELD_DEFINITION * length as f32)
            || self.shared_floor_with_array(other) > as_fields.map_or(limit, |cost| cost.min(limit))
        {
            return as_fields;
        }
        scratch.columns.clone_from(&self.columns);
        *scratch = Self { columns: std::mem::take(&mut scratch.columns), ..*self };
        scratch.absorb(other);
        Some(scratch.cost())
    }

    /// No abbreviation with an array takes this and `other` in less. That spares most pairs the search for a layout.
    fn shared_floor_with_array(&self, other: &Self) -> f32 {
        let pairs = self.columns.iter().zip(&other.columns).take(self.most_fields.min(other.most_fields));
        let saved_by_literals = pairs.map(|(this, that)| {
            let is_one_literal = this.any | that.any == this.all & that.all;
            let saved = this.floor + that.floor - FIELD_DEFINITION;
            std::hint::select_unpredictable(is_one_literal & (saved > 0.0), saved, 0.0)
        });
        let operands = self.floor + other.floor - saved_by_literals.sum::<f32>();
        DEFINITION + BARE_DEFINITION + FIELD_DEFINITION + self.length_bits + other.length_bits + operands
    }

    /// Works out what [`Self::shared_cost`] goes by.
    pub fn settle(&mut self) {
        self.columns.iter_mut().for_each(|column| column.floor = column.element_cost() - FIELD_DEFINITION);
        self.floor = self.columns.iter().map(|column| column.floor).sum();
    }

    /// The length of all its records, if they have one that fields can hold.
    pub fn length(&self) -> Option<usize> {
        Some(self.most_fields).filter(|&length| length == self.columns.len() && !self.is_byte_string)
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

    /// The part of [`Self::fields_cost`] that is the definition.
    pub fn definition_cost(columns: &[Column]) -> f32 {
        DEFINITION
            + columns
                .iter()
                .map(|column| if column.is_literal() { column.literal_cost() } else { FIELD_DEFINITION })
                .sum::<f32>()
    }

    pub fn abbrev(&self) -> Abbrev {
        let layout = self.layout();
        let (fields, rest) = self.columns.split_at(layout.fields);
        let tail = match (layout.has_array, merged(rest.iter().copied())) {
            (false, _) => Tail::None,
            (true, elements) if self.is_byte_string => {
                Tail::Array(if elements.is_char6 { Field::Char6 } else { Field::Fixed(8) })
            }
            (true, elements) => Tail::Array(elements.element()),
        };
        Abbrev { code: Field::Literal(self.code.into()), fields: fields.iter().map(Column::field).collect(), tail }
    }

    fn layout(&self) -> Layout {
        let array = DEFINITION + BARE_DEFINITION + self.length_bits;
        if self.is_byte_string {
            let elements = merged(self.columns.iter().copied());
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
        let most_fields = self.most_fields;
        let mut elements = merged(self.columns[most_fields..].iter().copied());
        let mut fields_cost: f32 = self.columns[..most_fields].iter().map(Column::field_cost).sum();
        for fields in (0..=most_fields).rev() {
            if fields < most_fields {
                elements.absorb(&self.columns[fields]);
                fields_cost -= self.columns[fields].field_cost();
            }
            let cost = array + fields_cost + elements.element_cost();
            if cost < best.cost {
                best = Layout { cost, fields, has_array: true };
            } else if cost > best.cost + FIELD_DEFINITION * fields.min(PATIENCE) as f32 {
                break;
            }
        }
        best
    }
}

#[inline(always)]
fn merged(columns: impl Iterator<Item = Column>) -> Column {
    columns.fold(Column::EMPTY, |mut all, column| {
        all.absorb(&column);
        all
    })
}

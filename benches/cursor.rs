//! Times dxtrim's bit cursor beside `bitstream_reader`, for the figure in `docs/benchmarks.md`.
//!
//! usage: cargo bench --bench cursor

#[expect(dead_code, reason = "only fixed fields are timed")]
#[path = "../src/bitstream/cursor.rs"]
mod cursor;

use std::hint::black_box;
use std::time::{Duration, Instant};

use bitstream_reader::{BitBuffer, BitStream, LittleEndian};

/// Those of an abbreviation's ID and of the usual operands.
const WIDTHS: [u32; 3] = [4, 7, 6];
const BYTES: usize = 1_800_000;

fn best_of_many(read_all: impl Fn() -> u64) -> (Duration, u64) {
    let timed = |_| {
        let start = Instant::now();
        let sum = black_box(read_all());
        (start.elapsed(), sum)
    };
    (0..60).map(timed).min().unwrap_or_default()
}

fn main() {
    let mut random = fastrand::Rng::with_seed(1);
    let bytes: Vec<u8> = (0..BYTES).map(|_| random.u8(..)).collect();
    let widths = || black_box(WIDTHS).into_iter().cycle().take(BYTES * 8 / WIDTHS.iter().sum::<u32>() as usize * 3);

    let (ours, our_sum) = best_of_many(|| {
        let mut cursor = cursor::Cursor::new(&bytes, 0);
        widths().map(|width| cursor.fixed(width)).sum()
    });
    let buffer = BitBuffer::new(bytes.clone(), LittleEndian);
    let (theirs, their_sum) = best_of_many(|| {
        let mut stream = BitStream::new(buffer.clone());
        widths().map(|width| stream.read_int::<u64>(width as usize).unwrap_or(0)).sum()
    });
    assert_eq!(our_sum, their_sum);
    println!("cursor\t{ours:.2?}\nbitstream_reader\t{theirs:.2?}");
}

//! General compression, for whatever is not modelled.

use brotli::enc::BrotliEncoderParams;

/// As small as is worth the time. Brotli's best takes about a second for a megabyte.
pub(crate) fn tightly(bytes: &[u8]) -> Vec<u8> {
    const SMALL: usize = 512 << 10;
    at_quality(bytes, if bytes.len() <= SMALL { 11 } else { 9 })
}

/// About as small as a general archive would have it.
pub(crate) fn quickly(bytes: &[u8]) -> Vec<u8> {
    at_quality(bytes, 5)
}

fn at_quality(bytes: &[u8], quality: i32) -> Vec<u8> {
    // A fuzzer would spend nearly all its time in Brotli's search.
    let quality = if cfg!(fuzzing) { 1 } else { quality };
    // A window that is larger than the input only costs memory. Below 17 bits, the crate takes far larger tables.
    let lgwin = (bytes.len() + 16).next_power_of_two().ilog2().clamp(17, 24) as i32;
    let (mut compressed, settings) =
        (Vec::new(), BrotliEncoderParams { quality, lgwin, size_hint: bytes.len(), ..Default::default() });
    brotli::BrotliCompress(&mut &*bytes, &mut compressed, &settings).expect("a vector accepts every write");
    compressed
}

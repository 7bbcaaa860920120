#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| dxtrim_fuzz::run("names", data));

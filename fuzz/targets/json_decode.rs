#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| codecs::json_decode(input));

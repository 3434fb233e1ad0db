#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| codecs::type_json(input));

#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| codecs::msgpack_decode(input));

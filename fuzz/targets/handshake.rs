//! The line with which a provider announces itself.
#![no_main]

#[allow(dead_code)]
#[path = "../../harness/check/src/plugin/handshake.rs"]
mod handshake;
#[path = "../../harness/check/src/plugin/printable.rs"]
mod printable;

libfuzzer_sys::fuzz_target!(|line: &[u8]| match handshake::Handshake::parse(line) {
    Ok(handshake) => assert!(matches!(handshake.protocol, 5 | 6)),
    Err(error) => assert!(!error.to_string().contains(char::is_control), "{error:?}"),
});

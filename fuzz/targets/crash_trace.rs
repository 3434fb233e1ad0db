//! Whatever a provider prints as it dies.
#![no_main]

#[allow(dead_code, unused_imports)]
#[path = "../../harness/check/src/plugin/crash/mod.rs"]
mod crash;
#[path = "../../harness/check/src/plugin/printable.rs"]
mod printable;

libfuzzer_sys::fuzz_target!(|output: &[u8]| {
    let text = String::from_utf8_lossy(output);
    let stuck = crash::parse_stuck(&text, "ReadResource").map(|stuck| stuck.at);
    for crash in [crash::parse(&text), crash::parse_race(&text), stuck].into_iter().flatten() {
        let cause = crash.cause();
        let parts = [&crash.message, &cause].into_iter().chain(&crash.excerpt);
        for shown in parts.chain(&crash.function).chain(&crash.location) {
            assert!(!shown.contains(char::is_control), "{shown:?} could steer a terminal");
        }
        let _ = crash.shortage();
    }
});

//! Our codecs against go-cty's. The input is that of a decoding target, with an optional second
//! message after a blank line, for comparing equality.
#![no_main]

#[path = "../../interop/oracle/compare.rs"]
mod compare;

use std::sync::{LazyLock, Mutex};

use compare::{Agreement, Codec, Comparison, Oracle};

static ORACLE: LazyLock<Mutex<Oracle>> = LazyLock::new(|| Mutex::new(Oracle::start()));

libfuzzer_sys::fuzz_target!(init: LazyLock::force(&ORACLE), |input: &[u8]| {
    let Some((ty, rest)) = codecs::split(input) else { return };
    let mut oracle = ORACLE.lock().expect("a panic ends the fuzzer");
    let gap = rest.windows(2).position(|pair| pair == b"\n\n");
    for codec in [Codec::Msgpack, Codec::Json] {
        let mut is_same = |message| agreed(oracle.compare(codec, &ty, message)) == Agreement::Same;
        let Some(gap) = gap else {
            is_same(rest);
            continue;
        };
        let messages = [&rest[..gap], &rest[gap + 2..]];
        if messages.into_iter().all(is_same) {
            oracle.compare_equality(codec, &ty, messages).map(agreed);
        }
    }
});

fn agreed(comparison: Comparison) -> Agreement {
    comparison.unwrap_or_else(|difference| panic!("{difference}"))
}

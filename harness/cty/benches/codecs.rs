//! The codecs beside go-cty, on the same values. Needs Go.
//!
//! divan's table gives times on the clock. The ratios after it rest on CPU time, taken in the same
//! way on both sides, and so hold on a busy machine.
#![allow(clippy::print_stdout, clippy::unwrap_used, reason = "a benchmark")]

extern crate provider_check_cty as cty;

#[path = "../../../interop/oracle/compare.rs"]
mod compare;

use std::fmt;
use std::hint::black_box;
use std::sync::LazyLock;
use std::time::Duration;

use compare::{Codec, Oracle, Reply};
use cty::{Number, Type, Value};
use rustix::time::{ClockId, clock_gettime};

struct Sample {
    name: String,
    codec: Codec,
    ty: Type,
    bytes: Vec<u8>,
    value: Value,
}

impl Sample {
    fn decode(&self) {
        black_box(self.codec.decode(black_box(&self.bytes), &self.ty).unwrap());
    }

    fn encode(&self) {
        black_box(self.codec.encode(black_box(&self.value), &self.ty).unwrap());
    }
}

impl fmt::Display for Sample {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}, {}", self.name, self.codec.name())
    }
}

/// Each value, and one of ten times its size.
static SAMPLES: LazyLock<Vec<[Sample; 2]>> = LazyLock::new(|| {
    let resources = |count| list((0..count).map(resource).collect());
    let values = [
        ("small resource", resource(0), resources(10)),
        ("1 MB state", resources(2_500), resources(25_000)),
        ("set of 10,000 objects", rules(10_000), rules(100_000)),
    ];
    let mut samples = Vec::new();
    for (name, value, tenfold) in values {
        for codec in [Codec::Msgpack, Codec::Json] {
            let sizes = [(name.to_owned(), &value), (format!("{name} x10"), &tenfold)];
            samples.push(sizes.map(|(name, value)| {
                let ty = value.ty();
                let bytes = codec.encode(value, &ty).unwrap();
                let value = codec.decode(&bytes, &ty).unwrap().value;
                Sample { name, codec, ty, bytes, value }
            }));
        }
    }
    samples
});

fn list(items: Vec<Value>) -> Value {
    Value::list(items[0].ty(), items)
}

fn resource(serial: i64) -> Value {
    let tags = [("Name", format!("web-{serial}")), ("Team", "platform".into())];
    Value::object([
        ("id", Value::string(format!("i-{serial:017x}"))),
        ("arn", Value::string(format!("arn:cloud:compute:north-1:123456789012:instance/{serial}"))),
        ("description", Value::Null(Type::String)),
        ("enabled", Value::Bool(true)),
        ("size", Value::int(serial)),
        ("weight", Value::Number(Number::from_f64(0.25).unwrap())),
        ("zones", list(["north-1a", "north-1b"].map(Value::string).into())),
        ("tags", Value::map(Type::String, tags.map(|(key, text)| (key, Value::string(text))))),
        ("rule", rules(3)),
    ])
}

fn rules(count: i64) -> Value {
    let rule = |serial: i64| {
        Value::object([
            ("cidr", Value::string(format!("10.{}.{}.0/24", serial / 256, serial % 256))),
            ("port", Value::int(serial * 7919 % 65_536)),
            ("protocol", Value::string("tcp")),
            ("allow", Value::Bool(serial % 2 == 0)),
        ])
    };
    Value::set(rule(0).ty(), (0..count).map(rule))
}

#[divan::bench(args = SAMPLES.as_flattened(), max_time = 0.2)]
fn decode(sample: &Sample) {
    sample.decode();
}

#[divan::bench(args = SAMPLES.as_flattened(), max_time = 0.2)]
fn encode(sample: &Sample) {
    sample.encode();
}

/// As `leastCost` in the oracle.
fn least_cost(work: impl Fn()) -> Duration {
    const BATCH_TIME: Duration = Duration::from_millis(50);
    let cpu_time = || Duration::try_from(clock_gettime(ClockId::ProcessCPUTime)).unwrap();
    let batch = |calls: u32| {
        let start = cpu_time();
        (0..calls).for_each(|_| work());
        cpu_time() - start
    };
    let mut calls = 1;
    loop {
        let first = batch(calls);
        if first >= BATCH_TIME {
            return first.min(batch(calls)).min(batch(calls)) / calls;
        }
        calls *= 2;
    }
}

fn cost_in_go(oracle: &mut Oracle, sample: &Sample, direction: &str) -> Duration {
    match oracle.ask("time", sample.codec, &sample.ty, &[&sample.bytes, direction.as_bytes()]) {
        Reply::Ok(fields) => {
            Duration::from_nanos(str::from_utf8(&fields[0]).unwrap().parse().unwrap())
        }
        other => panic!("go-cty fails to {direction} {sample}: {other:?}"),
    }
}

fn main() {
    divan::main();
    // `cargo test --benches` only tries each benchmark once, and has no need of Go.
    if !std::env::args().any(|argument| argument == "--bench") {
        return;
    }
    let mut oracle = Oracle::start();
    println!(
        "| Value | Bytes | Direction | Ours | go-cty | Ratio | Growth at ten times the size |"
    );
    for [sample, tenfold] in SAMPLES.iter() {
        for (direction, work) in
            [("decode", Sample::decode as fn(&Sample)), ("encode", Sample::encode)]
        {
            let ours = least_cost(|| work(sample));
            let theirs = cost_in_go(&mut oracle, sample, direction);
            let ratio = theirs.div_duration_f64(ours);
            let growth = least_cost(|| work(tenfold)).div_duration_f64(ours);
            let size = sample.bytes.len();
            println!(
                "| {sample} | {size} | {direction} | {ours:.1?} | {theirs:.1?} | {ratio:.1} | {growth:.1} |"
            );
        }
    }
}

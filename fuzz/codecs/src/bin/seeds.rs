//! Writes every target's first inputs to fuzz/corpus. Run it from the repository's root.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::{fs, io, path::Path};

use arbitrary::Unstructured;
use cty::{Bound, Refinements, Type, Value, json, msgpack};

const GENERATED_VALUES: usize = 40;

const HANDSHAKES: &[&str] = &[
    "1|5|unix|/tmp/plugin1|grpc|\n",
    "1|6|tcp|127.0.0.1:1|grpc|MIIBAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA|true\n",
    "1|6|tcp|[::1]:1|netrpc\n",
];

const GO_STACK: &str = "example.test/terraform-provider-toy/box.(*box).Create(0x1, {0x2, 0x3})
\t/src/terraform-provider-toy/box/box.go:12 +0x1f
example.test/sdk/tfplugin6._Provider_ReadResource_Handler({0x1})
\t/go/pkg/mod/example.test/sdk@v1.0.0/tfplugin6/grpc.go:9 +0x2
created by main.main in goroutine 1
\t/src/terraform-provider-toy/main.go:3 +0x1
";
const RUST_TRACE: &str = "thread 'main' panicked at src/main.rs:3:5:
index out of bounds: the len is 0 but the index is 1
stack backtrace:
   0: core::panicking::panic
             at /rustc/0/library/core/src/panicking.rs:1:1
   1: toy::create
             at ./src/main.rs:3:5
";
const PYTHON_TRACE: &str = "Traceback (most recent call last):
  File \"/usr/lib/python3/site-packages/sdk/serve.py\", line 9, in call
    return create()
  File \"/src/terraform-provider-toy/toy.py\", line 3, in create
KeyError: 'id'
";

fn main() -> io::Result<()> {
    for number in 0..GENERATED_VALUES {
        write_value(number)?;
    }
    write_refined()?;
    for (number, line) in HANDSHAKES.iter().enumerate() {
        write("handshake", number, line)?;
    }
    let traces = [
        format!("panic: runtime error: oops [recovered]\n\ngoroutine 9 [running]:\n{GO_STACK}"),
        format!("SIGQUIT: quit\n\ngoroutine 9 [chan receive, 2 minutes]:\n{GO_STACK}"),
        format!("Write at 0x1 by goroutine 7:\n{GO_STACK}\nRead at 0x1 by main:\n{GO_STACK}"),
        RUST_TRACE.into(),
        PYTHON_TRACE.into(),
    ];
    for (number, trace) in traces.iter().enumerate() {
        write("crash_trace", number, trace)?;
    }
    write_scenarios()
}

fn write_value(number: usize) -> io::Result<()> {
    let noise = |position: usize| {
        let mut hasher = DefaultHasher::new();
        (number, position).hash(&mut hasher);
        hasher.finish() as u8 & 0x7f
    };
    let steering: Vec<u8> = (0..200).map(noise).collect();
    let Ok((own, value)) = codecs::typed_value(&mut Unstructured::new(&steering)) else {
        return Ok(());
    };
    write("value_roundtrip", number, steering)?;
    write("type_json", number, own.to_json())?;
    let ty = if number.is_multiple_of(4) { Type::Dynamic } else { own };
    let input = |message: Vec<u8>| [ty.to_json().into_bytes(), message].join(&b'\n');
    let twice = |message: &[u8]| input([message, message].join(&b"\n\n"[..]));
    if let Ok(packed) = msgpack::encode(&value, &ty) {
        write("differential", 2 * number, twice(&packed))?;
        write("msgpack_decode", number, input(packed))?;
    }
    if let Ok(text) = json::encode(&value.unknown_as_null(), &ty) {
        write("differential", 2 * number + 1, twice(&text))?;
        write("json_decode", number, input(text))?;
    }
    Ok(())
}

/// Mutation alone seldom gets an extension's length and its contents to agree.
fn write_refined() -> io::Result<()> {
    let bound = |at: i64| Some(Bound { value: at.into(), inclusive: true });
    let known = Refinements {
        not_null: true,
        prefix: "ab-".into(),
        lower: bound(1),
        upper: bound(2),
        min_length: 1,
        max_length: Some(2),
    };
    let types = [Type::String, Type::Number, Type::list(Type::Bool), Type::set(Type::Bool)];
    for (number, ty) in (2 * GENERATED_VALUES..).zip(types) {
        let value = Value::refined(ty.clone(), known.clone());
        let message = msgpack::encode(&value, &ty).map_err(io::Error::other)?;
        let input = [ty.to_json().into_bytes(), message].join(&b'\n');
        write("differential", number, &input)?;
        write("msgpack_decode", number, input)?;
    }
    Ok(())
}

/// The built-in scenarios, and the samples of the language's own tests.
fn write_scenarios() -> io::Result<()> {
    let tests = Path::new("harness/check/src/scenario/tests");
    let mut texts = vec![fs::read_to_string(tests.join("everything.hcl"))?];
    for file in fs::read_dir("scenarios")? {
        let path = file?.path();
        if path.extension().is_some_and(|extension| extension == "hcl") {
            let text = fs::read_to_string(path)?;
            texts.extend(text.split_inclusive("\n}\n").map(str::to_owned));
        }
    }
    let expressions = fs::read_to_string(tests.join("expressions.txt"))?;
    for (expression, _) in expressions.lines().filter_map(|line| line.rsplit_once("  =>  ")) {
        texts.push(expression.to_owned());
    }
    texts.sort();
    texts.iter().enumerate().try_for_each(|(number, text)| write("scenario_file", number, text))
}

fn write(target: &str, number: usize, input: impl AsRef<[u8]>) -> io::Result<()> {
    let folder = Path::new("fuzz/corpus").join(target);
    fs::create_dir_all(&folder)?;
    fs::write(folder.join(format!("seed-{number}")), input)
}

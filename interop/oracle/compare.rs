//! The client of the Go oracle, and the comparison of one case with it. Tests, the benchmark and a
//! fuzz target include this file by `#[path]`. It needs only the values crate, under the name `cty`.

#![allow(dead_code, reason = "each includer uses a part")]

use std::collections::BTreeSet;
use std::fmt::Write as _;
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Stdio};

use cty::{Decoded, Error, ErrorKind, Refinements, Text, Type, Value, json, msgpack};

/// How often a question is repeated to see whether go-cty's answer depends on the order of a Go map.
const RETRIES: usize = 200;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Codec {
    Msgpack,
    Json,
}

impl Codec {
    pub fn name(self) -> &'static str {
        match self {
            Self::Msgpack => "msgpack",
            Self::Json => "json",
        }
    }

    pub fn decode(self, bytes: &[u8], ty: &Type) -> Result<Decoded, Error> {
        match self {
            Self::Msgpack => msgpack::decode(bytes, ty),
            Self::Json => json::decode(bytes, ty),
        }
    }

    pub fn encode(self, value: &Value, ty: &Type) -> Result<Vec<u8>, Error> {
        match self {
            Self::Msgpack => msgpack::encode(value, ty),
            Self::Json => json::encode(value, ty),
        }
    }
}

/// How a case ended well. All after `BothPanic` are differences that docs/values.md lists.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Agreement {
    Same,
    BothReject,
    BothPanic,
    PastOurLimit,
    GoRunsOutOfMemory,
    RepeatedAttribute,
    InvalidUtf8,
    GoIsRandom,
    TypeOfShadowedElement,
    OrderOfZeros,
    EmptyRefinement,
    LongPrefix,
    EmptyTupleType,
}

/// The error describes a difference that the docs do not list.
pub type Comparison = Result<Agreement, String>;

#[derive(Debug)]
pub enum Reply {
    Ok(Vec<Vec<u8>>),
    Error(String),
    Panic(String),
    Died,
}

pub struct Oracle {
    program: PathBuf,
    process: Child,
    replies: BufReader<ChildStdout>,
}

impl Oracle {
    /// Runs the program that `PROVIDER_CHECK_ORACLE` names, or else builds it with Go.
    pub fn start() -> Self {
        Self::run(std::env::var_os("PROVIDER_CHECK_ORACLE").map_or_else(build, PathBuf::from))
    }

    fn run(program: PathBuf) -> Self {
        let mut command = Command::new(&program);
        command.env("GOMAXPROCS", "1");
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut process =
            command.spawn().unwrap_or_else(|error| panic!("{}: {error}", program.display()));
        let replies = BufReader::new(process.stdout.take().expect("stdout is piped"));
        Self { program, process, replies }
    }

    /// main.go lists the verbs.
    pub fn ask(&mut self, verb: &str, codec: Codec, ty: &Type, operands: &[&[u8]]) -> Reply {
        let ty = ty.to_json();
        let head = [verb, codec.name(), &ty].map(str::as_bytes);
        let fields: Vec<String> = head.iter().chain(operands).map(|field| hex(field)).collect();
        let requests = self.process.stdin.as_mut().expect("stdin is piped");
        requests.write_all((fields.join(" ") + "\n").as_bytes()).expect("the oracle is running");
        let mut line = String::new();
        self.replies.read_line(&mut line).expect("the oracle writes text");
        let Some(line) = line.strip_suffix('\n') else {
            *self = Self::run(self.program.clone());
            return Reply::Died;
        };
        let mut fields: Vec<Vec<u8>> = line.split(' ').map(unhex).collect();
        match &*fields.remove(0) {
            b"ok" => Reply::Ok(fields),
            b"error" => Reply::Error(show(&fields[0])),
            _ => Reply::Panic(show(&fields[0])),
        }
    }

    /// Compares whether `bytes` are accepted, their value, that value in both encodings, and what
    /// go-cty and tftypes read from those.
    pub fn compare(&mut self, codec: Codec, ty: &Type, bytes: &[u8]) -> Comparison {
        let result = self.allowing_for_chance(|oracle| oracle.compare_once(codec, ty, bytes));
        result.or_else(|problem| {
            if (0..RETRIES).any(|_| self.keys_collide(codec, ty, bytes)) {
                return Ok(Agreement::TypeOfShadowedElement);
            }
            Err(format!("{problem}\n  {codec:?} {}\n  input {}", ty.to_json(), show(bytes)))
        })
    }

    /// Compares the equality of two values. `None` unless `compare` would find both decoded alike.
    pub fn compare_equality(
        &mut self,
        codec: Codec,
        ty: &Type,
        [a, b]: [&[u8]; 2],
    ) -> Option<Comparison> {
        let [left, right] = [a, b].map(|bytes| codec.decode(bytes, ty).ok());
        let (left, right) = (left?, right?);
        if !(left.invalid_utf8.is_empty() && right.invalid_utf8.is_empty()) {
            return None;
        }
        let ours = left.value.equals(&right.value).map_or("unknown".into(), |is| is.to_string());
        Some(self.allowing_for_chance(|oracle| match oracle.ask("equals", codec, ty, &[a, b]) {
            Reply::Ok(theirs) if theirs[0] == ours.as_bytes() => Ok(Agreement::Same),
            theirs => Err(format!(
                "equality: ours {ours}, go-cty {}\n  {}\n  {}",
                theirs.summary(),
                outline(&left.value),
                outline(&right.value)
            )),
        }))
    }

    /// Whether the two sides disagree about nothing but element types, in input whose keys may be
    /// equal once they are normalised or repaired.
    fn keys_collide(&mut self, codec: Codec, ty: &Type, bytes: &[u8]) -> bool {
        let text = String::from_utf8_lossy(bytes);
        let ours = codec.decode(bytes, ty);
        let may_collide = *Text::from(&*text) != *text
            || text.contains("\\u03")
            || ours.as_ref().is_ok_and(|decoded| !decoded.invalid_utf8.is_empty());
        may_collide
            && (ty.to_json() + &text).contains(r#""map""#)
            && match (ours, self.ask("decode", codec, ty, &[bytes])) {
                (Ok(_) | Err(Error { kind: ErrorKind::Invalid, .. }), Reply::Panic(cause)) => {
                    cause.starts_with("inconsistent")
                }
                (Err(error), Reply::Ok(_) | Reply::Error(_)) => {
                    error.message.starts_with("inconsistent")
                }
                (Ok(ours), Reply::Ok(theirs)) => {
                    let mut contents = String::from(" ");
                    write_contents(&ours.value, true, &mut contents);
                    theirs[0].ends_with(contents.as_bytes())
                        && theirs[0] != outline(&ours.value).as_bytes()
                }
                _ => false,
            }
    }

    fn allowing_for_chance(&mut self, compare: impl Fn(&mut Self) -> Comparison) -> Comparison {
        compare(self).or_else(|problem| {
            let agrees = (0..RETRIES).any(|_| compare(self).is_ok());
            if agrees { Ok(Agreement::GoIsRandom) } else { Err(problem) }
        })
    }

    fn compare_once(&mut self, codec: Codec, ty: &Type, bytes: &[u8]) -> Comparison {
        let decoded = match codec.decode(bytes, ty) {
            Ok(decoded) => decoded,
            Err(error) => return self.compare_refusal(codec, ty, bytes, &error),
        };
        let (value, theirs) = (&decoded.value, self.ask("recode", codec, ty, &[bytes]));
        let ours = outline(value);
        let encodings = match &theirs {
            Reply::Ok(fields) if fields[0] == ours.as_bytes() => &fields[1..],
            Reply::Ok(_) if codec == Codec::Msgpack && !decoded.invalid_utf8.is_empty() => {
                return Ok(Agreement::InvalidUtf8);
            }
            Reply::Ok(fields)
                if has_minus_zero(value) && is_reordered(ours.as_bytes(), &fields[0]) =>
            {
                return Ok(Agreement::OrderOfZeros);
            }
            _ => return Err(format!("decoding: ours {ours}\n  go-cty {}", theirs.summary())),
        };
        let mut agreement = Agreement::Same;
        for (target, theirs) in [Codec::Msgpack, Codec::Json].into_iter().zip(encodings) {
            agreement = agreement.max(self.compare_encoding(target, ty, value, theirs)?);
        }
        Ok(agreement)
    }

    fn compare_refusal(
        &mut self,
        codec: Codec,
        ty: &Type,
        bytes: &[u8],
        ours: &Error,
    ) -> Comparison {
        if ours.kind == ErrorKind::Limit {
            return Ok(Agreement::PastOurLimit);
        }
        if ours.message.contains("given twice") {
            return Ok(Agreement::RepeatedAttribute);
        }
        match (ours.kind, self.ask("decode", codec, ty, &[bytes])) {
            (ErrorKind::Invalid, Reply::Error(_)) => Ok(Agreement::BothReject),
            (ErrorKind::CrashesCore, Reply::Panic(_)) => Ok(Agreement::BothPanic),
            (_, Reply::Died) if codec == Codec::Msgpack => Ok(Agreement::GoRunsOutOfMemory),
            (_, theirs) => Err(format!("refusal: ours {ours:?}\n  go-cty {}", theirs.summary())),
        }
    }

    fn compare_encoding(
        &mut self,
        codec: Codec,
        ty: &Type,
        value: &Value,
        theirs: &[u8],
    ) -> Comparison {
        let ours = match (codec.encode(value, ty), theirs) {
            (Ok(ours), [_, ..]) => ours,
            (Err(_), []) => return Ok(Agreement::Same),
            (ours, _) => {
                let (ours, theirs) = (ours.map(|bytes| show(&bytes)), show(theirs));
                return Err(format!("encoding as {codec:?}: ours {ours:?}\n  go-cty {theirs}"));
            }
        };
        let has = |part: &[u8]| theirs.windows(part.len()).any(|window| window == part);
        let read = |bytes| codec.decode(bytes, ty).map(|decoded| decoded.value);
        let agreement = match () {
            () if ours == *theirs => Agreement::Same,
            () if has_long_prefix(value) => Agreement::LongPrefix,
            () if has(br#"["tuple",null]"#) && read(&ours) == read(theirs) => {
                Agreement::EmptyTupleType
            }
            () if has(b"\xd4\x0c\x80") && read(&ours) == read(theirs) => Agreement::EmptyRefinement,
            () => {
                let (ours, theirs) = (show(&ours), show(theirs));
                return Err(format!("encoding as {codec:?}: ours {ours}\n  go-cty {theirs}"));
            }
        };
        match read(theirs) {
            Ok(again) => self.compare_readers(codec, ty, &ours, &again).map(|()| agreement),
            Err(error) => Ok(self.compare_refusal(codec, ty, theirs, &error)?.max(agreement)),
        }
        .or_else(|problem| {
            if agreement == Agreement::LongPrefix { Ok(agreement) } else { Err(problem) }
        })
    }

    /// What core and a provider read from our encoding must be what we read from core's.
    fn compare_readers(
        &mut self,
        codec: Codec,
        ty: &Type,
        ours: &[u8],
        meant: &Value,
    ) -> Result<(), String> {
        let differs = |reader: &str, reply: &Reply| {
            let (meant, reply) = (outline(meant), reply.summary());
            Err(format!("{reader} reads {reply}\n  from {}\n  meant {meant}", show(ours)))
        };
        match self.ask("decode", codec, ty, &[ours]) {
            Reply::Ok(core) if core[0] == outline(meant).as_bytes() => {}
            other => return differs("go-cty", &other),
        }
        let mut untyped = String::new();
        write_contents(meant, false, &mut untyped);
        match self.ask("tftypes", codec, ty, &[ours]) {
            Reply::Ok(provider) if provider[0] == untyped.as_bytes() => Ok(()),
            other => differs("tftypes", &other),
        }
    }
}

impl Drop for Oracle {
    fn drop(&mut self) {
        // This closes the oracle's input, at which it ends.
        let _ = self.process.wait();
    }
}

impl Reply {
    fn summary(&self) -> String {
        match self {
            Self::Ok(fields) => show(&fields[0]),
            other => format!("{other:?}"),
        }
    }
}

fn build() -> PathBuf {
    let mut folders = Path::new(env!("CARGO_MANIFEST_DIR")).ancestors();
    let root = folders.find(|folder| folder.join("interop/go.mod").exists()).expect("interop/");
    let program = root.join("target/interop/oracle");
    let mut go = Command::new("go");
    go.current_dir(root.join("interop")).args(["build", "-o"]).arg(&program).arg("./oracle");
    let status = go.status().expect("the oracle is built with Go: put `go` on PATH");
    assert!(status.success(), "go build failed");
    program
}

fn has_minus_zero(value: &Value) -> bool {
    value.as_number().is_some_and(|number| number.to_string() == "-0")
        || value.children().any(has_minus_zero)
}

/// Whether two outlines are made of the same pieces.
fn is_reordered(a: &[u8], b: &[u8]) -> bool {
    let [a, b] = [a, b].map(|outline| {
        let mut pieces: Vec<&[u8]> = outline.split(|byte| b"[,]".contains(byte)).collect();
        pieces.sort_unstable();
        pieces
    });
    a == b
}

fn has_long_prefix(value: &Value) -> bool {
    value.refinements().is_some_and(|known| known.prefix.len() > 256)
        || value.children().any(has_long_prefix)
}

/// Spells a value out without the help of either codec. outline.go writes the same text.
fn outline(value: &Value) -> String {
    let mut out = value.ty().to_json() + " ";
    write_contents(value, true, &mut out);
    out
}

fn write_contents(value: &Value, refined: bool, out: &mut String) {
    match value {
        Value::Unknown(_, Some(known)) if refined => write_refined(known, out),
        Value::Unknown(..) => out.push('?'),
        Value::Null(_) => out.push_str("null"),
        Value::Bool(flag) => out.push_str(&flag.to_string()),
        Value::Number(number) => out.push_str(&number.to_string()),
        Value::String(text) => write_text(text, out),
        Value::Set(_, items) if !refined => {
            let part = |item| {
                let mut part = String::new();
                write_contents(item, false, &mut part);
                part
            };
            let parts: BTreeSet<String> = items.iter().map(part).collect();
            let _ = write!(out, "[{}]", Vec::from_iter(parts).join(","));
        }
        _ => {
            let mut keys = value.entries().into_iter().flat_map(|entries| entries.iter());
            out.push('[');
            for (position, item) in value.children().enumerate() {
                if position > 0 {
                    out.push(',');
                }
                if let Some((key, _)) = keys.next() {
                    write_text(key, out);
                    out.push(':');
                }
                write_contents(item, refined, out);
            }
            out.push(']');
        }
    }
}

fn write_refined(known: &Refinements, out: &mut String) {
    out.push_str(if known.not_null { "?!" } else { "?" });
    if !known.prefix.is_empty() {
        write_text(&known.prefix, out);
    }
    for (sign, bound) in [('>', &known.lower), ('<', &known.upper)] {
        if let Some(bound) = bound.as_ref().filter(|bound| !bound.value.is_infinite()) {
            let _ = write!(out, "{sign}{}/{}", bound.value, bound.inclusive);
        }
    }
    if known.min_length > 0 {
        let _ = write!(out, ">{}", known.min_length);
    }
    if let Some(most) = known.max_length {
        let _ = write!(out, "<{most}");
    }
}

fn write_text(text: &str, out: &mut String) {
    let _ = write!(out, "{}'{text}", text.len());
}

fn show(bytes: &[u8]) -> String {
    bytes.escape_ascii().to_string().replace("\\\"", "\"").replace("\\'", "'")
}

fn hex(bytes: &[u8]) -> String {
    let digit = |nibble: u8| char::from(b"0123456789abcdef"[usize::from(nibble)]);
    bytes.iter().flat_map(|byte| [digit(byte >> 4), digit(byte & 15)]).collect()
}

fn unhex(text: &str) -> Vec<u8> {
    let byte = |at| u8::from_str_radix(&text[at..at + 2], 16).expect("the oracle writes hex");
    (0..text.len()).step_by(2).map(byte).collect()
}

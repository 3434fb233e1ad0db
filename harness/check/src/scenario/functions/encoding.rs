//! JSON, CSV, Base64 and URL encoding.

use std::collections::BTreeSet;
use std::io::Write;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use cty::{Refinements, Type, Value};
use flate2::Compression;
use flate2::write::GzEncoder;

use super::Sort::{Any, Raw, Str};
use super::{Arguments, Fault, Function, Outcome, fault, function, reserve, string};
use crate::scenario::eval::VALUE_BYTES;

pub(super) const FUNCTIONS: &[Function] = &[
    function("jsonencode", &[Raw], Str, json_encode),
    function("jsondecode", &[Str], Any, |args| {
        cty::json::decode_untyped(args.text(0).as_bytes()).map_err(|error| fault(0, error.message))
    }),
    function("base64encode", &[Str], Str, |args| string(base64(args.text(0).as_bytes()))),
    function("base64decode", &[Str], Str, base64_decode),
    function("base64gzip", &[Str], Str, base64_gzip),
    function("csvdecode", &[Str], Any, csv_decode),
    function("urlencode", &[Str], Str, url_encode),
];

pub(super) fn json(value: &Value) -> Result<String, String> {
    let bytes = cty::json::encode_untyped(value).map_err(|error| error.message)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

pub(super) fn base64(bytes: &[u8]) -> String {
    STANDARD.encode(bytes)
}

/// Of an unknown value that won't be null, the first character is known.
fn json_encode(args: &Arguments) -> Outcome {
    let value = args.get(0);
    if value.is_wholly_known() {
        return string(json(value).map_err(|message| fault(0, message))?);
    }
    let prefix = match value.ty() {
        ty if !value.is_known() && value.could_become(&Value::Null(ty.clone())) => "",
        Type::String => "\"",
        Type::Map(_) | Type::Object(_) => "{",
        Type::List(_) | Type::Set(_) | Type::Tuple(_) => "[",
        _ => "",
    };
    let known = Refinements { not_null: true, prefix: prefix.into(), ..Refinements::default() };
    Ok(Value::refined(Type::String, known))
}

/// Of the first argument.
pub(super) fn from_base64(args: &Arguments) -> Result<Vec<u8>, Fault> {
    let bytes = STANDARD.decode(args.text(0).replace(['\r', '\n'], ""));
    bytes.map_err(|_| fault(0, "this is not Base64"))
}

fn base64_decode(args: &Arguments) -> Outcome {
    let text = String::from_utf8(from_base64(args)?);
    string(text.map_err(|_| fault(0, "this doesn't decode to UTF-8 text"))?)
}

/// It unpacks to the same text as core's, whose bytes depend on the release of Go.
fn base64_gzip(args: &Arguments) -> Outcome {
    let mut packer = GzEncoder::new(Vec::new(), Compression::default());
    let packed = packer.write_all(args.text(0).as_bytes()).and_then(|()| packer.finish());
    string(base64(&packed.map_err(|error| error.to_string())?))
}

fn csv_decode(args: &Arguments) -> Outcome {
    let refuse = |error: csv::Error| fault(0, error.to_string());
    let mut reader = csv::Reader::from_reader(args.text(0).as_bytes());
    let names = reader.headers().map_err(refuse)?.clone();
    if names.is_empty() || BTreeSet::from_iter(&names).len() < names.len() {
        return Err(fault(0, "the first line must give each column a name of its own"));
    }
    let mut rows = Vec::new();
    for record in reader.records() {
        reserve(rows.len(), names.as_slice().len() + names.len() * VALUE_BYTES)?;
        let record = record.map_err(refuse)?;
        let cells = record.iter().map(|cell| Value::string(cell.replace("\r\n", "\n")));
        rows.push(Value::object(names.iter().zip(cells)));
    }
    Ok(Value::list(Type::object(names.iter().map(|name| (name, Type::String))), rows))
}

fn url_encode(args: &Arguments) -> Outcome {
    let mut encoded = String::new();
    for byte in args.text(0).bytes() {
        match byte {
            b' ' => encoded.push('+'),
            _ if byte.is_ascii_alphanumeric() || b"-_.~".contains(&byte) => {
                encoded.push(byte.into())
            }
            _ => encoded += &format!("%{byte:02X}"),
        }
    }
    string(encoded)
}

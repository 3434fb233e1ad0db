//! JSON, Base64 and URL encoding.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use cty::{Refinements, Type, Value};

use super::Sort::{Any, Raw, Str};
use super::{Arguments, Function, Outcome, fault, function, string};

pub(super) const FUNCTIONS: &[Function] = &[
    function("jsonencode", &[Raw], Str, json_encode),
    function("jsondecode", &[Str], Any, |args| {
        cty::json::decode_untyped(args.text(0).as_bytes()).map_err(|error| fault(0, error.message))
    }),
    function("base64encode", &[Str], Str, |args| string(base64(args.text(0).as_bytes()))),
    function("base64decode", &[Str], Str, base64_decode),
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

fn base64_decode(args: &Arguments) -> Outcome {
    let bytes = STANDARD.decode(args.text(0).replace(['\r', '\n'], ""));
    let bytes = bytes.map_err(|_| fault(0, "this is not Base64"))?;
    string(String::from_utf8(bytes).map_err(|_| fault(0, "this doesn't decode to UTF-8 text"))?)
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

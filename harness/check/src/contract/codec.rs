//! Values to and from the wire, as core sends and reads them.

use cty::{ErrorKind, Type, Value};

use super::{Rule, Violation};
use crate::model::call::Encoded;

pub fn encode(value: &Value, ty: &Type) -> Result<Encoded, cty::Error> {
    Ok(Encoded { msgpack: cty::msgpack::encode(value, ty)?.into(), ..Encoded::default() })
}

/// Gives the value, with a violation for each string in it that wasn't UTF-8.
pub fn decode(encoded: &Encoded, ty: &Type) -> Result<(Value, Vec<Violation>), Violation> {
    let decoded = if !encoded.msgpack.is_empty() {
        cty::msgpack::decode(&encoded.msgpack, ty)
    } else if !encoded.json.is_empty() {
        cty::json::decode(&encoded.json, ty)
    } else {
        return Ok((Value::Null(ty.clone()), Vec::new()));
    };
    let decoded = decoded.map_err(undecodable)?;
    let corrupt = decoded.invalid_utf8.into_iter().map(|path| {
        Violation::new(Rule::InvalidUtf8, "returned a string that is not valid UTF-8").at(path)
    });
    Ok((decoded.value, corrupt.collect()))
}

fn undecodable(error: cty::Error) -> Violation {
    let (rule, what) = match error.kind {
        ErrorKind::CrashesCore => (Rule::ValueCrashesCore, "that core cannot hold"),
        ErrorKind::Limit => (Rule::ValueUndecodable, "beyond the limits of provider-check"),
        _ => (Rule::ValueUndecodable, "that does not decode"),
    };
    Violation {
        doubtful: matches!(error.kind, ErrorKind::Limit),
        ..Violation::new(rule, format!("returned a value {what}: {}", error.message)).at(error.path)
    }
}

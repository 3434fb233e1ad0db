//! Values to and from the wire, as core sends and reads them.

use cty::{ErrorKind, Type, Value};

use super::{Rule, Violation};
use crate::model::call::Encoded;
use crate::model::schema::IdentitySchema;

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

/// Decodes and judges a reply's identity. One that is null or unusable gives no value.
pub fn check_identity(
    schema: Option<&IdentitySchema>,
    encoded: &Encoded,
    unknown_allowed: bool,
) -> (Option<Value>, Vec<Violation>) {
    let Some(schema) = schema else {
        let message = "returned an identity for a type that has no identity schema";
        let sent = *encoded != Encoded::default();
        return (
            None,
            Vec::from_iter(sent.then(|| Violation::new(Rule::IdentityUndeclared, message))),
        );
    };
    let ty = schema.ty();
    let (identity, mut found) = match decode(encoded, &ty) {
        Ok(decoded) => decoded,
        Err(violation) => {
            let message = violation.message.replacen("a value", "an identity", 1);
            return (None, vec![Violation { rule: Rule::IdentityWrongType, message, ..violation }]);
        }
    };
    if let Some(error) = identity.ty().conformance(&ty).into_iter().next() {
        let message = format!("returned an identity of the wrong type: {}", error.message);
        return (None, vec![Violation::new(Rule::IdentityWrongType, message).at(error.path)]);
    }
    if let Some(path) = identity.first_unknown().filter(|_| !unknown_allowed) {
        let message = "returned an identity with an unknown value";
        found.push(Violation::new(Rule::IdentityUnknown, message).at(path));
        return (None, found);
    }
    (Some(identity).filter(|identity| !identity.is_null()), found)
}

//! Values and problems, to and from their messages.

use cty::{Path, Step, Type, Value};
use proto::v6::attribute_path::step::Selector;
use proto::v6::diagnostic::Severity;
use proto::v6::{self, Diagnostic, DynamicValue};

pub type Outcome<T> = Result<T, Problem>;

/// Why a request is turned down. It never quotes a value, which might be sensitive.
#[derive(Debug)]
pub struct Problem {
    pub summary: String,
    pub detail: String,
    pub path: Path,
}

impl Problem {
    pub fn new(summary: impl Into<String>, detail: impl Into<String>) -> Self {
        Self { summary: summary.into(), detail: detail.into(), path: Path::default() }
    }

    pub fn no_such(kind: &str, name: &str) -> Self {
        Self::new(format!("Unknown {kind}"), format!("The specimen has no {kind} {name:?}."))
    }

    pub fn at(self, path: Path) -> Self {
        Self { path, ..self }
    }

    pub fn errors(self) -> Vec<Diagnostic> {
        vec![self.diagnostic(Severity::Error)]
    }

    pub fn warning(self) -> Diagnostic {
        self.diagnostic(Severity::Warning)
    }

    fn diagnostic(self, severity: Severity) -> Diagnostic {
        Diagnostic {
            severity: severity.into(),
            summary: self.summary,
            detail: self.detail,
            attribute: (!self.path.is_root()).then(|| attribute_path(&self.path)),
        }
    }
}

impl From<cty::Error> for Problem {
    fn from(error: cty::Error) -> Self {
        Self::new("Malformed value", "The value does not fit the schema.").at(error.path)
    }
}

pub fn diagnostics<T>(outcome: Outcome<T>) -> Vec<Diagnostic> {
    outcome.err().map(Problem::errors).unwrap_or_default()
}

pub fn expect_name(kind: &str, name: &str, only: &str) -> Outcome<()> {
    if name == only { Ok(()) } else { Err(Problem::no_such(kind, name)) }
}

pub fn path(attribute: &str) -> Path {
    Path(vec![Step::Attribute(attribute.into())])
}

/// The protocol can't point into a set, so such a path ends at the set.
pub fn attribute_path(path: &Path) -> v6::AttributePath {
    let selectors = path.0.iter().map_while(|step| match step {
        Step::Attribute(name) => Some(Selector::AttributeName(name.to_string())),
        Step::Index(index) => Some(Selector::ElementKeyInt(*index)),
        Step::Key(key) => Some(Selector::ElementKeyString(key.to_string())),
        Step::SetElement => None,
    });
    let step = |selector| v6::attribute_path::Step { selector: Some(selector) };
    v6::AttributePath { steps: selectors.map(step).collect() }
}

/// An absent or empty message is null.
pub fn decode(message: Option<&DynamicValue>, ty: &Type) -> Outcome<Value> {
    match message {
        Some(message) if !message.msgpack.is_empty() => {
            conforming(cty::msgpack::decode(&message.msgpack, ty)?, ty)
        }
        Some(message) if !message.json.is_empty() => decode_json(&message.json, ty),
        _ => Ok(Value::Null(ty.clone())),
    }
}

pub fn decode_json(json: &[u8], ty: &Type) -> Outcome<Value> {
    conforming(cty::json::decode(json, ty)?, ty)
}

fn conforming(decoded: cty::Decoded, ty: &Type) -> Outcome<Value> {
    if let Some(path) = decoded.invalid_utf8.into_iter().next() {
        return Err(Problem::new("Malformed value", "The text is not UTF-8.").at(path));
    }
    match decoded.value.conformance(ty).into_iter().next() {
        Some(error) => Err(error.into()),
        None => Ok(decoded.value),
    }
}

/// No schema here has a dynamic slot, so a value's own type is the one to encode it by.
pub fn encode(value: &Value) -> Outcome<Option<DynamicValue>> {
    let msgpack = cty::msgpack::encode(value, &value.ty())?.into();
    Ok(Some(DynamicValue { msgpack, ..Default::default() }))
}

/// A string attribute, if it is set and known.
pub fn text<'a>(object: &'a Value, attribute: &str) -> Option<&'a str> {
    object.get(attribute)?.as_str()
}

/// The object with one attribute replaced. Anything but a known object stays as it is.
pub fn with(object: &Value, attribute: &str, new: Value) -> Value {
    rebuild(object, |name, old| if name == attribute { new.clone() } else { old.clone() })
}

/// The object with each attribute replaced. Anything but a known object stays as it is.
pub fn rebuild(object: &Value, change: impl Fn(&str, &Value) -> Value) -> Value {
    match object {
        Value::Object(entries) => {
            Value::object(entries.iter().map(|(name, old)| (name.clone(), change(name, old))))
        }
        other => other.clone(),
    }
}

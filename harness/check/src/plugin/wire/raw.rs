//! Any call, given field by field and encoded by reflection.

use std::sync::LazyLock;

use bytes::Bytes;
use prost_reflect::{
    DescriptorPool, DynamicMessage, FieldDescriptor, Kind, MapKey, MessageDescriptor,
    MethodDescriptor, ReflectMessage, Value,
};

use super::{Wire, check_field_count, encode, method_name, parts};
use crate::model::call::{Field, Fields, RawCall, Reply};
use crate::model::{Diagnostic, Rpc};

/// What a field of a request takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FieldKind {
    pub shape: FieldShape,
    /// It takes a [`Field::Repeated`] of that shape.
    pub repeated: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FieldShape {
    Bool,
    Int,
    Text,
    Bytes,
    Value,
    Identity,
    Message,
    /// From strings to strings, given as a [`Field::Message`].
    Map,
}

/// The kind of a request's field, or with a longer path, of a field or map entry inside it.
pub fn field_kind(rpc: Rpc, path: &[&str]) -> Option<FieldKind> {
    let (first, rest) = path.split_first()?;
    let mut field = method(rpc, 6).ok()?.input().get_field_by_name(first)?;
    for name in rest {
        let message = field.kind().as_message()?.clone();
        field = message.get_field_by_name(if field.is_map() { "value" } else { name })?;
    }
    Some(FieldKind { shape: shape(&field), repeated: field.is_list() })
}

fn shape(field: &FieldDescriptor) -> FieldShape {
    match field.kind() {
        _ if field.is_map() => FieldShape::Map,
        Kind::Bool => FieldShape::Bool,
        Kind::String => FieldShape::Text,
        Kind::Bytes => FieldShape::Bytes,
        Kind::Message(message) => match message.name() {
            "DynamicValue" => FieldShape::Value,
            "ResourceIdentityData" => FieldShape::Identity,
            _ => FieldShape::Message,
        },
        _ => FieldShape::Int,
    }
}

fn method(rpc: Rpc, protocol: u8) -> Result<MethodDescriptor, String> {
    static POOL: LazyLock<Option<DescriptorPool>> =
        LazyLock::new(|| DescriptorPool::decode(proto::DESCRIPTORS).ok());
    let name = format!("tfplugin{protocol}.Provider");
    let service = POOL.as_ref().and_then(|pool| pool.get_service_by_name(&name));
    service
        .and_then(|service| service.methods().find(|it| it.name() == method_name(rpc, protocol)))
        .ok_or_else(|| format!("protocol {protocol} has no method {rpc}"))
}

impl Wire for RawCall {
    fn requests(&self) -> Result<Vec<Bytes>, String> {
        Ok(vec![encode(&build(method(self.rpc, 6)?.input(), &self.fields, self.rpc.name())?)])
    }

    fn reply(&self, messages: Vec<Bytes>, protocol: u8) -> Result<Reply<Self::Body>, String> {
        let layout = if self.rpc == Rpc::GetProviderSchema { protocol } else { 6 };
        let descriptor = method(self.rpc, layout)?.output();
        let mut reply = Reply::<Vec<Fields>>::default();
        for bytes in messages {
            check_field_count(&bytes)?;
            let message = DynamicMessage::decode(descriptor.clone(), bytes);
            let message = message.map_err(|error| error.to_string())?;
            reply.body.push(read(&message, &mut reply.diagnostics));
        }
        Ok(reply)
    }
}

/// `place` names the message in errors.
fn build(
    descriptor: MessageDescriptor,
    fields: &Fields,
    place: &str,
) -> Result<DynamicMessage, String> {
    let mut message = DynamicMessage::new(descriptor.clone());
    for (name, given) in fields {
        let field = descriptor
            .get_field_by_name(name)
            .ok_or_else(|| no_such_field(&descriptor, name, place))?;
        let place = format!("{place}.{name}");
        let value = match given {
            Field::Repeated(items) if field.is_list() => {
                let items = items.iter().map(|item| build_value(&field, item, &place));
                Value::List(items.collect::<Result<_, _>>()?)
            }
            _ if field.is_list() => return Err(format!("{place} takes a list")),
            _ => build_value(&field, given, &place)?,
        };
        message.try_set_field(&field, value).map_err(|_| misfit(&field, &place))?;
    }
    Ok(message)
}

fn build_value(field: &FieldDescriptor, given: &Field, place: &str) -> Result<Value, String> {
    let message = |fields: &Fields| {
        let descriptor = field.kind().as_message().cloned().ok_or_else(|| misfit(field, place))?;
        build(descriptor, fields, place).map(Value::Message)
    };
    match (shape(field), given) {
        (FieldShape::Bool, Field::Bool(flag)) => Ok(Value::Bool(*flag)),
        (FieldShape::Int, Field::Int(number)) => Ok(Value::I64(*number)),
        (FieldShape::Text, Field::Text(text)) => Ok(Value::String(text.clone())),
        (FieldShape::Bytes, Field::Text(text)) => Ok(Value::Bytes(text.clone().into())),
        (FieldShape::Bytes, Field::Bytes(bytes)) => Ok(Value::Bytes(bytes.clone())),
        (FieldShape::Value, Field::Value(value)) => message(&Fields::from([
            ("msgpack".to_owned(), Field::Bytes(value.msgpack.clone())),
            ("json".to_owned(), Field::Bytes(value.json.clone())),
        ])),
        (FieldShape::Identity, Field::Value(_)) => {
            message(&Fields::from([("identity_data".to_owned(), given.clone())]))
        }
        (
            FieldShape::Value | FieldShape::Identity | FieldShape::Message,
            Field::Message(fields),
        ) => message(fields),
        (FieldShape::Map, Field::Message(entries)) => {
            let entries = entries.iter().map(|(key, entry)| match entry {
                Field::Text(text) => Ok((MapKey::String(key.clone()), Value::String(text.clone()))),
                _ => Err(misfit(field, place)),
            });
            entries.collect::<Result<_, _>>().map(Value::Map)
        }
        _ => Err(misfit(field, place)),
    }
}

fn misfit(field: &FieldDescriptor, place: &str) -> String {
    let wanted = match shape(field) {
        FieldShape::Bool => "true or false",
        FieldShape::Int => "a whole number",
        FieldShape::Text => "a string",
        FieldShape::Bytes => "a string or bytes",
        FieldShape::Value => "a value, or an object with `msgpack` or `json`",
        FieldShape::Identity => "a value, or an object with `identity_data`",
        FieldShape::Message => "an object",
        FieldShape::Map => "a map of strings",
    };
    format!("{place} takes {wanted}")
}

fn no_such_field(descriptor: &MessageDescriptor, name: &str, place: &str) -> String {
    const LIKENESS: f64 = 0.8;
    let names: Vec<String> = descriptor.fields().map(|field| field.name().to_owned()).collect();
    let scored = names.iter().map(|known| (strsim::jaro_winkler(name, known), known));
    let hint = match scored.max_by(|a, b| a.0.total_cmp(&b.0)) {
        Some((likeness, nearest)) if likeness >= LIKENESS => format!("did you mean `{nearest}`?"),
        Some(_) => format!("it has {}", names.join(", ")),
        None => "it has none".to_owned(),
    };
    format!("{place} has no field `{name}`; {hint}")
}

/// Absent fields read as their defaults, but for identities and other nested messages.
fn read(message: &DynamicMessage, diagnostics: &mut Vec<Diagnostic>) -> Fields {
    let mut fields = Fields::new();
    for field in message.descriptor().fields() {
        let is_nested = matches!(shape(&field), FieldShape::Message | FieldShape::Identity);
        if is_nested && !field.is_list() && !message.has_field(&field) {
            continue;
        }
        let value = read_value(&message.get_field(&field), diagnostics);
        let holds_diagnostics =
            field.kind().as_message().is_some_and(|it| it.name() == "Diagnostic");
        if let Some(value) = value.filter(|_| !holds_diagnostics) {
            fields.insert(field.name().to_lowercase(), value);
        }
    }
    fields
}

fn read_value(value: &Value, diagnostics: &mut Vec<Diagnostic>) -> Option<Field> {
    Some(match value {
        Value::Bool(flag) => Field::Bool(*flag),
        Value::I32(number) | Value::EnumNumber(number) => Field::Int((*number).into()),
        Value::I64(number) => Field::Int(*number),
        Value::String(text) => Field::Text(text.clone()),
        Value::Bytes(bytes) => Field::Bytes(bytes.clone()),
        Value::List(items) => {
            Field::Repeated(items.iter().filter_map(|it| read_value(it, diagnostics)).collect())
        }
        Value::Map(entries) => {
            let entries = entries.iter().filter_map(|(key, entry)| {
                Some((key.as_str()?.to_owned(), read_value(entry, diagnostics)?))
            });
            Field::Message(entries.collect())
        }
        Value::Message(message) => return read_message(message, diagnostics),
        // The protocols have no such fields.
        Value::U32(_) | Value::U64(_) | Value::F32(_) | Value::F64(_) => return None,
    })
}

fn read_message(message: &DynamicMessage, diagnostics: &mut Vec<Diagnostic>) -> Option<Field> {
    match message.descriptor().name() {
        "Diagnostic" => diagnostics.push(parts::diagnostic(message.transcode_to().ok()?)),
        "FunctionError" => diagnostics.push(parts::function_error(message.transcode_to().ok()?)),
        "DynamicValue" => return Some(Field::Value(parts::value(message.transcode_to().ok()))),
        "ResourceIdentityData" => {
            return parts::identity(message.transcode_to().ok()).map(Field::Value);
        }
        _ => return Some(Field::Message(read(message, diagnostics))),
    }
    None
}

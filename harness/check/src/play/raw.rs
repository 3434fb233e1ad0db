//! The `rpc` step: one call, given field by field.

use std::sync::Arc;

use cty::{ObjectType, Type, Value};

use super::Flow;
use super::caller::{Caller, Culprit};
use super::phase::Phase;
use super::player::Player;
use super::pool::lock;
use super::secrets::Origin;
use crate::contract;
use crate::model::call::{Encoded, Field, Fields, RawCall};
use crate::model::schema::Block;
use crate::model::{Kind, Reach, Rpc, Subject};
use crate::plugin::{FieldKind, FieldShape, field_kind};
use crate::scenario::{Config, RawBytes, RawRpc, SourceError, Span};

/// The type with every attribute optional, so that a scenario can leave the nulls out.
pub(super) fn with_optional_attributes(ty: &Type) -> Type {
    match ty {
        Type::List(element) => Type::list(with_optional_attributes(element)),
        Type::Set(element) => Type::set(with_optional_attributes(element)),
        Type::Map(element) => Type::map(with_optional_attributes(element)),
        Type::Object(object) => Type::Object(Arc::new(ObjectType {
            attributes: (object.attributes.iter())
                .map(|(name, ty)| (name.clone(), with_optional_attributes(ty)))
                .collect(),
            optional: object.attributes.keys().cloned().collect(),
        })),
        other => other.clone(),
    }
}

fn kind_of(rpc: Rpc) -> Kind {
    let name = rpc.name();
    let has = |words: &[&str]| words.iter().any(|word| name.contains(word));
    match () {
        () if has(&["Provider", "GetMetadata", "GetFunctions", "IdentitySchemas"]) => {
            Kind::Provider
        }
        () if has(&["Data"]) => Kind::Data,
        () if has(&["Ephemeral"]) => Kind::Ephemeral,
        () if has(&["Function"]) => Kind::Function,
        () if has(&["List"]) => Kind::List,
        () if has(&["Action"]) => Kind::Action,
        () if has(&["Resource"]) => Kind::Resource,
        () => Kind::StateStore,
    }
}

/// Knows the types of the values in one request and its reply.
struct Typist<'a> {
    caller: &'a Caller<'a>,
    subject: &'a Subject,
    rpc: Rpc,
}

impl Player<'_> {
    pub(super) fn send_raw(&self, raw: &RawRpc, config: &Config, span: &Span) -> Flow<Value> {
        let phase = Phase::over_state(self, config, &lock(&self.state));
        let values =
            raw.fields.iter().map(|field| Ok((field, phase.root().evaluate(&field.value)?)));
        let values = values.collect::<Flow<Vec<_>>>()?;
        let naming = ["type_name", "target_type_name", "action_type", "name"];
        let name = values.iter().find(|(field, _)| naming.contains(&field.name.as_str()));
        let subject =
            Subject::new(kind_of(raw.rpc), name.and_then(|(_, name)| name.as_str()).unwrap_or(""));
        // A type that no provider offers is a fair thing to send.
        let is_offered = self.stage.provider_of(&subject, span).is_ok();
        let provider = Subject::new(Kind::Provider, self.stage.providers[0].name.clone());
        let blamed = if is_offered { subject.clone() } else { provider };
        let mut caller =
            phase.caller(Culprit { subject: blamed, span, body: None }, raw.provider.as_ref())?;
        if subject.kind == Kind::Function {
            caller.culprit.subject = subject.clone();
        }
        let typist = Typist { caller: &caller, subject: &subject, rpc: raw.rpc };
        let mut fields = Fields::new();
        for (field, value) in values.iter().filter(|(field, value)| {
            !value.is_null()
                || field_kind(raw.rpc, &[&field.name])
                    .is_none_or(|kind| kind.shape == FieldShape::Value)
        }) {
            let built = typist.field(&[&field.name], value);
            fields.insert(
                field.name.to_string(),
                built.map_err(|why| SourceError::new(why, &field.span))?,
            );
        }
        for (name, bytes) in &raw.raw {
            let field = match bytes.clone() {
                RawBytes::Msgpack(bytes) => {
                    Field::Value(Encoded { msgpack: bytes.into(), ..Encoded::default() })
                }
                RawBytes::Json(text) => {
                    Field::Value(Encoded { json: text.into(), ..Encoded::default() })
                }
                RawBytes::Bytes(bytes) => Field::Bytes(bytes.into()),
            };
            let is_repeated = field_kind(raw.rpc, &[name]).is_some_and(|kind| kind.repeated);
            fields.insert(
                name.to_string(),
                if is_repeated { Field::Repeated(vec![field]) } else { field },
            );
        }
        lock(&self.journal).widen_reach(Reach::Wire);
        let messages = caller.ask(RawCall { rpc: raw.rpc, fields })?;
        let mut replies: Vec<Value> =
            messages.iter().map(|message| typist.message(message)).collect();
        let is_stream =
            matches!(raw.rpc, Rpc::ListResource | Rpc::InvokeAction | Rpc::ReadStateBytes);
        Ok(replies.pop_if(|_| !is_stream).unwrap_or_else(|| Value::tuple(replies)))
    }
}

impl Typist<'_> {
    fn block(&self, field: &str) -> Option<&Block> {
        let schema = &self.caller.provider.schema;
        let found = match field {
            "provider_meta" => schema.provider_meta.as_ref(),
            "resource_object" => {
                schema.get(&Subject::new(Kind::Resource, self.subject.name.clone()))
            }
            _ => schema.get(self.subject),
        };
        found.map(|schema| &*schema.block)
    }

    fn value_type(&self, field: &str, position: usize) -> Option<Type> {
        let schema = &self.caller.provider.schema;
        let function = || schema.functions.get(&self.subject.name);
        match field {
            "arguments" => {
                let function = function()?;
                Some(function.parameters.get(position).or(function.variadic.as_ref())?.ty.clone())
            }
            "result" if self.rpc == Rpc::CallFunction => Some(function()?.returns.clone()),
            "limit" => Some(Type::Number),
            "include_resource_object" => Some(Type::Bool),
            _ if field.contains("identity") => {
                Some(schema.identities.get(&self.subject.name)?.ty())
            }
            _ => Some(self.block(field)?.ty().clone()),
        }
    }

    fn field(&self, path: &[&str], value: &Value) -> Result<Field, String> {
        // The client refuses a field that the method lacks, and suggests the nearest one.
        let Some(FieldKind { shape, repeated }) = field_kind(self.rpc, path) else {
            return Ok(Field::Bool(false));
        };
        if !repeated {
            return self.single(path, shape, value, 0);
        }
        let items = value.items().ok_or("a list is required")?.iter().enumerate();
        items
            .map(|(at, item)| self.single(path, shape, item, at))
            .collect::<Result<_, _>>()
            .map(Field::Repeated)
    }

    fn single(
        &self,
        path: &[&str],
        shape: FieldShape,
        value: &Value,
        position: usize,
    ) -> Result<Field, String> {
        let converted = |ty: &Type| cty::convert(value, ty).map_err(|error| error.to_string());
        let name = path.last().copied().unwrap_or_default();
        Ok(match shape {
            FieldShape::Bool => {
                Field::Bool(converted(&Type::Bool)?.as_bool().ok_or("a bool is required")?)
            }
            FieldShape::Int => {
                let number =
                    converted(&Type::Number)?.as_number().and_then(|number| number.to_i64());
                Field::Int(number.ok_or("a whole number is required")?)
            }
            FieldShape::Text | FieldShape::Bytes => Field::Text(
                converted(&Type::String)?.as_str().ok_or("a string is required")?.to_owned(),
            ),
            FieldShape::Message | FieldShape::Map => {
                let entries = value.entries().ok_or("an object is required")?.iter();
                let fields = entries.filter(|(_, item)| !item.is_null()).map(|(key, item)| {
                    Ok((key.to_string(), self.field(&[path, &[key.as_str()]].concat(), item)?))
                });
                Field::Message(fields.collect::<Result<_, String>>()?)
            }
            FieldShape::Value | FieldShape::Identity => {
                let ty = self.value_type(name, position).unwrap_or_else(|| value.ty());
                let mut value = converted(&with_optional_attributes(&ty))?;
                if let Some(block) = self.block(name).filter(|block| *block.ty() == ty) {
                    if value.is_wholly_known() {
                        value = contract::normalize(block, &value);
                    }
                    let player = self.caller.player;
                    let origin =
                        if player.scenario.generated { Origin::Generated } else { Origin::User };
                    lock(&player.journal).secrets.learn(self.subject, block, &value, origin);
                }
                Field::Value(contract::encode(&value, &ty).map_err(|error| error.to_string())?)
            }
        })
    }

    fn message(&self, fields: &Fields) -> Value {
        Value::object(fields.iter().map(|(name, field)| (name.as_str(), self.value(name, field))))
    }

    fn value(&self, name: &str, field: &Field) -> Value {
        match field {
            Field::Bool(flag) => Value::Bool(*flag),
            Field::Int(number) => Value::int(*number),
            Field::Text(text) => Value::string(text.as_str()),
            Field::Bytes(bytes) => Value::string(&*String::from_utf8_lossy(bytes)),
            Field::Repeated(items) => Value::tuple(items.iter().map(|item| self.value(name, item))),
            Field::Message(fields) => self.message(fields),
            Field::Value(encoded) => {
                let decoded = self.value_type(name, 0).and_then(|ty| match self.block(name) {
                    Some(block) if *block.ty() == ty => {
                        self.caller.decode_object(self.rpc, encoded, block).ok()
                    }
                    _ => self.caller.decode(self.rpc, encoded, &ty).ok(),
                });
                decoded.unwrap_or(Value::Null(Type::Dynamic))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_method_belongs_to_its_kind() {
        let count = |kind| Rpc::ALL.iter().filter(|rpc| kind_of(**rpc) == kind).count();
        assert_eq!(Kind::ALL.map(count), [7, 9, 2, 4, 1, 2, 3, 8]);
    }
}

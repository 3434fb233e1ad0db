//! Turns values into the fields of a raw request, and a reply into values.

use std::sync::Arc;

use cty::{ObjectType, Type, Value};

use super::caller::Caller;
use crate::contract;
use crate::model::call::{Field, Fields};
use crate::model::schema::Block;
use crate::model::{Kind, Rpc, Subject};
use crate::plugin::{FieldKind, FieldShape, field_kind};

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

/// Knows the types of the values in one request and its reply.
pub(super) struct Typist<'a> {
    pub caller: &'a Caller<'a>,
    pub subject: &'a Subject,
    pub rpc: Rpc,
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

    pub fn field(&self, path: &[&str], value: &Value) -> Result<Field, String> {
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
                    player.recorder.secrets().learn(
                        self.subject,
                        block,
                        &value,
                        player.terms.author,
                    );
                }
                Field::Value(contract::encode(&value, &ty).map_err(|error| error.to_string())?)
            }
        })
    }

    pub fn message(&self, fields: &Fields) -> Value {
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

//! Attributes, indexes and splats.

use cty::{Refinements, Text, Type, Value};

use super::{Evaluated, Evaluator, anything, describe, list_of, require};
use crate::scenario::{Access, SourceError, Span};

pub(super) fn traverse(
    evaluator: &mut Evaluator<'_>,
    mut value: Value,
    mut accesses: &[Access],
    span: &Span,
) -> Evaluated {
    while let [access, rest @ ..] = accesses {
        value = match access {
            Access::Attribute(name) => attribute(&value, name, span)?,
            Access::Index(key) => index(&value, &evaluator.value(key)?, span)?,
            Access::Splat => return splat(evaluator, value, rest, span),
        };
        accesses = rest;
    }
    Ok(value)
}

fn splat(evaluator: &mut Evaluator<'_>, source: Value, each: &[Access], span: &Span) -> Evaluated {
    let ty = source.ty();
    let is_sequence = matches!(ty, Type::List(_) | Type::Set(_) | Type::Tuple(_));
    let mut apply = |item: Value| {
        evaluator.spend_on_values(1 + each.len(), span)?;
        traverse(evaluator, item, each, span)
    };
    match (&source, &ty) {
        (Value::Null(_), _) if is_sequence => {
            Err(SourceError::new("`[*]` can't be applied to a null list", span))
        }
        (Value::Null(_), _) => Ok(Value::tuple([])),
        (Value::Unknown(..), Type::List(element) | Type::Set(element)) => {
            let element = apply(Value::unknown((**element).clone()))?.ty();
            let (min_length, max_length) = source.length_range();
            let known =
                Refinements { not_null: true, min_length, max_length, ..Default::default() };
            Ok(Value::refined(Type::list(element), known))
        }
        (Value::Unknown(..), _) => Ok(anything()),
        (Value::List(element, items) | Value::Set(element, items), _) => {
            let empty = match items.is_empty() {
                true => apply(Value::unknown((**element).clone()))?.ty(),
                false => Type::Dynamic,
            };
            Ok(list_of(items.iter().cloned().map(apply).collect::<Result<_, _>>()?, empty))
        }
        (Value::Tuple(items), _) => {
            items.iter().cloned().map(apply).collect::<Result<_, _>>().map(Value::Tuple)
        }
        _ => Ok(Value::tuple([apply(source.clone())?])),
    }
}

fn attribute(value: &Value, name: &Text, span: &Span) -> Evaluated {
    let missing = |noun: &str| SourceError::new(format!("this has no {noun} `{name}`"), span);
    match value {
        Value::Object(entries) | Value::Map(_, entries) => {
            entries.get(name).cloned().ok_or_else(|| match value {
                Value::Map(..) => missing("key"),
                _ => missing("attribute").suggesting(name, entries.iter().map(|(n, _)| n.as_str())),
            })
        }
        Value::Unknown(Type::Dynamic, _) => Ok(anything()),
        Value::Unknown(Type::Map(element), _) => Ok(Value::unknown((**element).clone())),
        Value::Unknown(Type::Object(object), _) => {
            let names = object.attributes.keys().map(Text::as_str);
            let ty = object.attributes.get(name).cloned();
            ty.map(Value::unknown).ok_or_else(|| missing("attribute").suggesting(name, names))
        }
        _ => {
            let error =
                SourceError::new(format!("can't get `{name}` of {}", describe(value)), span);
            Err(match value {
                Value::List(..) | Value::Tuple(_) => {
                    error.with_help(format!("write `[0].{name}`, or `[*].{name}` for them all"))
                }
                _ => error,
            })
        }
    }
}

fn index(value: &Value, key: &Value, span: &Span) -> Evaluated {
    let out_of_range = |length: usize| {
        SourceError::new(format!("there is no such index: the length is {length}"), span)
    };
    let position = || -> Result<Option<usize>, SourceError> {
        let key = require(key, &Type::Number, "an index", span)?;
        let whole = key.as_number().map(|number| number.to_i64().filter(|_| number.is_integer()));
        Ok(whole.map(|whole| whole.and_then(|n| usize::try_from(n).ok()).unwrap_or(usize::MAX)))
    };
    match value {
        Value::Unknown(Type::Dynamic, _) => Ok(anything()),
        Value::List(_, items) | Value::Tuple(items) => match (position()?, value) {
            (Some(at), _) => items.get(at).cloned().ok_or_else(|| out_of_range(items.len())),
            (None, Value::List(element, _)) => Ok(Value::unknown((**element).clone())),
            (None, _) => Ok(anything()),
        },
        Value::Unknown(Type::List(element), _) => {
            position().map(|_| Value::unknown((**element).clone()))
        }
        Value::Unknown(Type::Tuple(types), _) => position()?.map_or(Ok(anything()), |at| {
            types.get(at).cloned().map(Value::unknown).ok_or_else(|| out_of_range(types.len()))
        }),
        Value::Map(..) | Value::Object(_) | Value::Unknown(Type::Map(_) | Type::Object(_), _) => {
            match require(key, &Type::String, "a key", span)? {
                Value::String(name) => attribute(value, &name, span),
                _ => Ok(value.ty().element().cloned().map_or_else(anything, Value::unknown)),
            }
        }
        Value::Set(..) | Value::Unknown(Type::Set(_), _) => {
            Err(SourceError::new("the elements of a set have no index", span)
                .with_help("use `tolist(..)`, `one(..)` or a `for` expression"))
        }
        _ => Err(SourceError::new(format!("can't index {}", describe(value)), span)),
    }
}

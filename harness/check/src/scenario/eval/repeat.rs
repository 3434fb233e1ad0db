//! `for` expressions and directives.

use std::collections::BTreeMap;

use cty::{Text, Type, Value};

use super::template::Joined;
use super::{Evaluated, Evaluator, anything, describe, something};
use crate::scenario::{Expr, For, ForOutput, SourceError, Span};

/// The keys and values of a collection, or None if it is unknown.
pub fn elements(value: &Value, span: &Span) -> Result<Option<Vec<(Value, Value)>>, SourceError> {
    Ok(Some(match value {
        Value::Unknown(ty, _) if !ty.is_primitive() => return Ok(None),
        Value::Set(_, items) => items.iter().map(|item| (item.clone(), item.clone())).collect(),
        Value::List(_, items) | Value::Tuple(items) => {
            (0..).map(Value::int).zip(items.iter().cloned()).collect()
        }
        Value::Map(_, entries) | Value::Object(entries) => {
            entries.iter().map(|(key, item)| (Value::String(key.clone()), item.clone())).collect()
        }
        _ => {
            let message = format!("expected a collection, found {}", describe(value));
            return Err(SourceError::new(message, span));
        }
    }))
}

/// What one turn of the loop gives.
enum Turn {
    Skipped,
    Unknown,
    Item(Text, Value),
}

pub(super) fn repeat(evaluator: &mut Evaluator<'_>, repeat: &For) -> Evaluated {
    let collection = evaluator.value(&repeat.collection)?;
    let pairs = elements(&collection, &repeat.collection.span)?;
    let mut known = pairs.is_some();
    let mut items = Vec::new();
    for (key, value) in pairs.into_iter().flatten() {
        let key = repeat.key_name.clone().map(|name| (name, key));
        let names = key.into_iter().chain([(repeat.value_name.clone(), value)]);
        match evaluator.with(names, |inner| turn(inner, repeat))? {
            Turn::Skipped => {}
            Turn::Unknown => known = false,
            Turn::Item(key, value) => items.push((key, value)),
        }
    }
    match &repeat.output {
        ForOutput::Text if !known => Ok(something(Type::String)),
        _ if !known => Ok(anything()),
        ForOutput::Tuple => Ok(Value::tuple(items.into_iter().map(|(_, value)| value))),
        ForOutput::Object { key, grouped } => object(items, key, *grouped),
        ForOutput::Text => {
            let mut joined = Joined::default();
            for (_, value) in &items {
                joined.push(value, &repeat.value.span)?;
            }
            Ok(Some(joined.finish())
                .filter(Value::is_known)
                .unwrap_or_else(|| something(Type::String)))
        }
    }
}

fn turn(evaluator: &mut Evaluator<'_>, repeat: &For) -> Result<Turn, SourceError> {
    if let Some(condition) = &repeat.condition {
        match evaluator.typed(condition, &Type::Bool, "the condition")?.as_bool() {
            Some(true) => {}
            Some(false) => return Ok(Turn::Skipped),
            None => return Ok(Turn::Unknown),
        }
    }
    let key = match &repeat.output {
        ForOutput::Object { key, .. } => match evaluator.typed(key, &Type::String, "a key")? {
            Value::String(key) => key,
            _ => return Ok(Turn::Unknown),
        },
        _ => Text::default(),
    };
    Ok(Turn::Item(key, evaluator.value(&repeat.value)?))
}

fn object(items: Vec<(Text, Value)>, key: &Expr, grouped: bool) -> Evaluated {
    if grouped {
        let mut groups: BTreeMap<Text, Vec<Value>> = BTreeMap::new();
        for (key, value) in items {
            groups.entry(key).or_default().push(value);
        }
        return Ok(Value::object(groups.into_iter().map(|(key, all)| (key, Value::tuple(all)))));
    }
    let count = items.len();
    Some(Value::object(items)).filter(|object| object.children().count() == count).ok_or_else(
        || {
            SourceError::new("two elements have the same key", &key.span)
                .with_help("to group them, write `...` after the value")
        },
    )
}

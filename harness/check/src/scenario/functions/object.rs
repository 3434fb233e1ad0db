//! Maps and objects.

use cty::{Entries, Type, Value};

use super::Sort::{Any, Raw, Str, Strings};
use super::{Arguments, Fault, Function, Outcome, fault, function};
use crate::scenario::eval::{anything, something};

pub(super) const FUNCTIONS: &[Function] = &[
    function("merge", &[], Any, merge).variadic(Raw),
    function("lookup", &[Any, Str], Any, lookup).optional(Raw, 1),
    function("keys", &[Any], Any, |args| {
        let keys = entries(args, 0)?.iter().map(|(key, _)| Value::String(key.clone()));
        Ok(match args.get(0) {
            Value::Map(..) => Value::list(Type::String, keys),
            _ => Value::tuple(keys),
        })
    }),
    function("values", &[Any], Any, |args| {
        let values = entries(args, 0)?.values().cloned();
        Ok(match args.get(0) {
            Value::Map(element, _) => Value::List(element.clone(), values.collect()),
            _ => Value::tuple(values),
        })
    }),
    function("zipmap", &[Strings, Any], Any, zip_map),
];

fn entries<'a>(args: &'a Arguments, position: usize) -> Result<&'a Entries, Fault> {
    args.get(position).entries().ok_or_else(|| args.expected(position, "a map or an object"))
}

fn merge(args: &Arguments) -> Outcome {
    let first = args.get(0).ty();
    let map_element = match &first {
        Type::Map(element) if args.values.iter().all(|map| map.ty() == first) => Some(element),
        _ => None,
    };
    if !args.values.iter().all(Value::is_known) {
        return Ok(map_element.map_or_else(anything, |_| something(first.clone())));
    }
    let mut merged = Vec::new();
    for position in (0..args.values.len()).filter(|position| !args.get(*position).is_null()) {
        merged.extend(entries(args, position)?.iter().map(|(k, item)| (k.clone(), item.clone())));
    }
    Ok(match map_element {
        Some(element) => Value::Map(element.clone(), merged.into_iter().collect()),
        None => Value::object(merged),
    })
}

fn lookup(args: &Arguments) -> Outcome {
    let ty = args.get(0).ty().element().cloned().unwrap_or(Type::Dynamic);
    let default = args.values.get(2).map(|default| cty::convert(default, &ty)).transpose();
    let default = default.map_err(|_| fault(2, "this must have the type of the map's elements"))?;
    let found = entries(args, 0)?.get(args.text(1)).cloned();
    found.or(default).ok_or_else(|| fault(1, "there is no such key, and no default"))
}

fn zip_map(args: &Arguments) -> Outcome {
    let (keys, values) = (args.texts(0)?, args.sequence(1)?);
    if keys.len() != values.len() {
        return Err(format!("there are {} keys and {} values", keys.len(), values.len()).into());
    }
    let pairs = keys.into_iter().zip(values.iter().cloned());
    Ok(match args.get(1) {
        Value::List(element, _) => Value::Map(element.clone(), pairs.collect()),
        _ => Value::object(pairs),
    })
}

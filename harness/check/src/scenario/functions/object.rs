//! Maps and objects.

use std::collections::{BTreeMap, HashSet};

use cty::{Entries, Type, Value};

use super::Sort::{Any, Raw, Str, Strings};
use super::{Arguments, Fault, Function, Outcome, fault, function, unified};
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
    function("matchkeys", &[Any, Any, Any], Any, match_keys),
    function("transpose", &[Any], Any, transpose),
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

fn match_keys(args: &Arguments) -> Outcome {
    let list = |position| {
        let list = cty::convert(args.get(position), &Type::list(Type::Dynamic));
        list.map_err(|_| args.expected(position, "a list"))
    };
    let (values, (_, others)) = (list(0)?, unified(&[list(1)?, list(2)?])?);
    let (keys, wanted) = (&others[0], HashSet::<&Value>::from_iter(others[1].children()));
    if keys.children().count() != values.children().count() {
        return Err(fault(1, "there must be as many keys as values"));
    }
    if !args.are_wholly_known() {
        return Ok(something(values.ty()));
    }
    let kept = values.children().zip(keys.children()).filter(|(_, key)| wanted.contains(key));
    let element = values.ty().element().cloned().unwrap_or(Type::Dynamic);
    Ok(Value::list(element, kept.map(|(value, _)| value.clone())))
}

fn transpose(args: &Arguments) -> Outcome {
    let (lists, mut swapped) = (Type::list(Type::String), BTreeMap::<&str, Vec<Value>>::new());
    let given = cty::convert(args.get(0), &Type::map(lists.clone()));
    let given = given.map_err(|_| args.expected(0, "a map of lists of strings"))?;
    if !given.is_wholly_known() {
        return Ok(something(given.ty()));
    }
    for (key, list) in given.entries().into_iter().flat_map(|it| it.iter()) {
        for item in list.items().ok_or_else(|| fault(0, "a list is null"))? {
            let item = item.as_str().ok_or_else(|| fault(0, "an element is null"))?;
            swapped.entry(item).or_default().push(Value::String(key.clone()));
        }
    }
    let entry = |(key, items)| (key, Value::list(Type::String, items));
    Ok(Value::map(lists, swapped.into_iter().map(entry)))
}

//! Lists and tuples.

use std::collections::HashSet;

use cty::{Bound, Number, Refinements, Type, Value};
use unicode_segmentation::UnicodeSegmentation;

use super::Sort::{Any, Bool, Bools, Num, Raw, Strings};
use super::{Arguments, Function, Outcome, count, fault, function, strings, unified};
use crate::scenario::eval::{anything, something};

pub(super) const FUNCTIONS: &[Function] = &[
    function("length", &[Raw], Num, length),
    function("concat", &[Any], Any, concat).variadic(Any),
    function("element", &[Any, Num], Any, element),
    function("contains", &[Any, Raw], Bool, contains),
    function("distinct", &[Any], Any, distinct),
    function("flatten", &[Any], Any, flatten),
    function("compact", &[Strings], Strings, |args| {
        strings(args.items(0)?.iter().filter_map(Value::as_str).filter(|text| !text.is_empty()))
    }),
    function("coalesce", &[Raw], Any, coalesce).variadic(Raw),
    function("coalescelist", &[Raw], Any, coalesce_list).variadic(Raw),
    function("slice", &[Any, Num, Num], Any, slice),
    function("sort", &[Strings], Strings, |args| {
        let mut texts = args.texts(0)?;
        texts.sort_unstable();
        strings(texts)
    }),
    function("reverse", &[Any], Any, |args| {
        Ok(like(args.get(0), args.items(0)?.iter().rev().cloned()))
    }),
    function("range", &[Num], Any, range).optional(Num, 2),
    function("index", &[Any, Any], Num, index),
    function("one", &[Any], Any, one),
    function("alltrue", &[Bools], Bool, all_true),
    function("anytrue", &[Bools], Bool, any_true),
    function("chunklist", &[Any, Num], Any, chunk_list),
];

/// Core's own limit on `range`.
const MAX_RANGE_LENGTH: usize = 1024;

/// A tuple if `model` is one, or else a list of its element type.
fn like(model: &Value, items: impl Iterator<Item = Value>) -> Value {
    match model {
        Value::List(element, _) | Value::Set(element, _) => {
            Value::List(element.clone(), items.collect())
        }
        _ => Value::tuple(items),
    }
}

fn as_list(args: &Arguments) -> Outcome {
    args.items(0)?;
    cty::convert(args.get(0), &Type::list(Type::Dynamic)).map_err(|error| fault(0, error.message))
}

fn length(args: &Arguments) -> Outcome {
    let value = args.get(0);
    let (least, most) = match value {
        Value::String(text) => return Ok(count(text.graphemes(true).count())),
        Value::Tuple(_) | Value::Object(_) => return Ok(count(value.children().count())),
        Value::Unknown(Type::Tuple(elements), _) => return Ok(count(elements.len())),
        Value::Unknown(Type::Object(object), _) => return Ok(count(object.attributes.len())),
        Value::Unknown(Type::String | Type::Dynamic, _) => (0, None),
        _ if !value.is_null() && value.ty().element().is_some() => value.length_range(),
        _ => return Err(args.expected(0, "a string or a collection")),
    };
    let bound = |limit: u64| Bound { value: limit.into(), inclusive: true };
    let (lower, upper) = (Some(bound(least)), most.map(bound));
    Ok(Value::refined(
        Type::Number,
        Refinements { not_null: true, lower, upper, ..Default::default() },
    ))
}

fn concat(args: &Arguments) -> Outcome {
    (0..args.values.len()).try_for_each(|position| args.sequence(position).map(drop))?;
    let all_lists = args.values.iter().all(|value| matches!(value, Value::List(..)));
    Ok(match all_lists.then(|| unified(&args.values)) {
        Some(Ok((Type::List(element), lists))) => {
            Value::List(element, lists.iter().flat_map(Value::children).cloned().collect())
        }
        _ => Value::tuple(args.values.iter().flat_map(Value::children).cloned()),
    })
}

fn element(args: &Arguments) -> Outcome {
    let items = args.sequence(0)?;
    let position = args.integer(1)?.checked_rem_euclid(items.len() as i64);
    position.and_then(|at| items.get(at as usize)).cloned().ok_or_else(|| fault(0, "this is empty"))
}

fn contains(args: &Arguments) -> Outcome {
    let answers: Vec<_> = args.items(0)?.iter().map(|item| item.equals(args.get(1))).collect();
    let found = answers.contains(&Some(true));
    Ok(if !found && answers.contains(&None) { something(Type::Bool) } else { Value::Bool(found) })
}

fn distinct(args: &Arguments) -> Outcome {
    let list = as_list(args)?;
    if !list.is_wholly_known() {
        return Ok(something(list.ty()));
    }
    let mut seen = HashSet::new();
    Ok(like(&list, list.children().filter(|item| seen.insert(*item)).cloned()))
}

fn flatten(args: &Arguments) -> Outcome {
    /// None if an unknown part may be a list.
    fn gather(value: &Value, flat: &mut Vec<Value>) -> Option<()> {
        match value {
            Value::Unknown(Type::Dynamic | Type::List(_) | Type::Set(_) | Type::Tuple(_), _) => {
                None
            }
            Value::Set(_, items) if items.len() > 1 && !value.is_wholly_known() => None,
            Value::List(_, items) | Value::Set(_, items) | Value::Tuple(items) => {
                items.iter().try_for_each(|item| gather(item, flat))
            }
            _ => {
                flat.push(value.clone());
                Some(())
            }
        }
    }
    args.items(0)?;
    let mut flat = Vec::new();
    Ok(gather(args.get(0), &mut flat).map_or_else(anything, |()| Value::tuple(flat)))
}

fn coalesce(args: &Arguments) -> Outcome {
    let (ty, values) = unified(&args.values)?;
    match values.into_iter().find(|value| !value.is_null() && value.as_str() != Some("")) {
        Some(Value::Unknown(..)) => Ok(something(ty)),
        found => found.ok_or_else(|| "every argument is null or empty".into()),
    }
}

fn coalesce_list(args: &Arguments) -> Outcome {
    for (position, value) in args.values.iter().enumerate() {
        if !value.is_known() {
            return Ok(anything());
        } else if !value.is_null() && !args.sequence(position)?.is_empty() {
            return Ok(value.clone());
        }
    }
    Err("every argument is null or empty".into())
}

fn slice(args: &Arguments) -> Outcome {
    let items = args.sequence(0)?;
    let part = items.get(args.size(1)?..args.size(2)?);
    let part = part.ok_or_else(|| format!("expected start <= end <= {}", items.len()))?;
    Ok(like(args.get(0), part.iter().cloned()))
}

fn range(args: &Arguments) -> Outcome {
    let zero = Number::from(0_i64);
    let (start, end) = match args.values.len() {
        1 => (&zero, args.number(0)?),
        _ => (args.number(0)?, args.number(1)?),
    };
    let toward_end = Number::from(if end < start { -1_i64 } else { 1 });
    let step = args.get(2).as_number().unwrap_or(&toward_end);
    if *step == zero || (start != end && (*step < zero) != (end < start)) {
        return Err(fault(2, "this step never leads from the start to the end"));
    }
    let (mut numbers, mut next) = (Vec::new(), start.clone());
    while if *step < zero { next > *end } else { next < *end } {
        if numbers.len() == MAX_RANGE_LENGTH {
            return Err(format!("a range may hold at most {MAX_RANGE_LENGTH} numbers").into());
        }
        numbers.push(Value::Number(next.clone()));
        next = next.checked_add(step).map_err(|error| error.to_string())?;
    }
    Ok(Value::list(Type::Number, numbers))
}

fn index(args: &Arguments) -> Outcome {
    for (position, item) in args.sequence(0)?.iter().enumerate() {
        match item.equals(args.get(1)) {
            Some(true) => return Ok(count(position)),
            Some(false) => {}
            None => return Ok(something(Type::Number)),
        }
    }
    Err(fault(1, "this is not in the list"))
}

fn one(args: &Arguments) -> Outcome {
    let element = args.get(0).ty().element().cloned().unwrap_or(Type::Dynamic);
    match args.items(0)? {
        [] => Ok(Value::Null(element)),
        [only] => Ok(only.clone()),
        _ if matches!(args.get(0), Value::Set(..)) && !args.are_wholly_known() => {
            Ok(Value::unknown(element))
        }
        _ => Err(fault(0, "this has more than one element")),
    }
}

fn all_true(args: &Arguments) -> Outcome {
    Ok(match args.items(0)?.iter().find(|item| item.as_bool() != Some(true)) {
        Some(Value::Unknown(..)) => something(Type::Bool),
        other => Value::Bool(other.is_none()),
    })
}

fn any_true(args: &Arguments) -> Outcome {
    let found = args.items(0)?.contains(&Value::Bool(true));
    Ok(if found || args.are_wholly_known() { Value::Bool(found) } else { something(Type::Bool) })
}

fn chunk_list(args: &Arguments) -> Outcome {
    let list = as_list(args)?;
    let Some(items) = list.items() else { return Ok(something(Type::list(list.ty()))) };
    let size = Some(args.size(1)?).filter(|size| *size > 0).unwrap_or(usize::MAX);
    Ok(Value::list(list.ty(), items.chunks(size).map(|chunk| like(&list, chunk.iter().cloned()))))
}

//! Sets.

use std::collections::HashSet;

use cty::{Type, Value};

use super::Sort::Any;
use super::{Arguments, Fault, Function, Outcome, fault, function, reserve, unified};
use crate::scenario::eval::{VALUE_BYTES, something};

pub(super) const FUNCTIONS: &[Function] = &[
    function("setunion", &[Any], Any, |args| {
        let (element, sets) = sets(args)?;
        Ok(Value::set(element, sets.iter().flat_map(Value::children).cloned()))
    })
    .variadic(Any),
    function("setintersection", &[Any], Any, |args| filter_first(args, true)).variadic(Any),
    function("setsubtract", &[Any, Any], Any, |args| filter_first(args, false)),
    function("setproduct", &[Any, Any], Any, product).variadic(Any),
];

fn collection(args: &Arguments, position: usize, ty: fn(Type) -> Type) -> Outcome {
    args.items(position)?;
    cty::convert(args.get(position), &ty(Type::Dynamic))
        .map_err(|error| fault(position, error.message))
}

/// The arguments as sets of one element type. An empty `[]` has no say in that type.
fn sets(args: &Arguments) -> Result<(Type, Vec<Value>), Fault> {
    let sets = (0..args.values.len()).map(|position| collection(args, position, Type::set));
    let sets = sets.collect::<Result<Vec<_>, _>>()?;
    let untyped = Value::set(Type::Dynamic, []);
    let typed: Vec<_> = sets.iter().filter(|set| **set != untyped).cloned().collect();
    let ty = if typed.is_empty() { untyped.ty() } else { unified(&typed)?.0 };
    let sets = sets.iter().map(|set| cty::convert(set, &ty).map_err(|error| error.message));
    Ok((ty.element().cloned().unwrap_or(Type::Dynamic), sets.collect::<Result<_, _>>()?))
}

/// Keeps those elements of the first set that are, or are not, in each of the others.
fn filter_first(args: &Arguments, shared: bool) -> Outcome {
    let (element, sets) = sets(args)?;
    if !args.are_wholly_known() {
        return Ok(something(Type::set(element)));
    }
    let others: Vec<HashSet<_>> = sets.iter().skip(1).map(|set| set.children().collect()).collect();
    let first = sets.iter().take(1).flat_map(Value::children);
    let kept = first.filter(|item| others.iter().all(|other| other.contains(item) == shared));
    Ok(Value::set(element, kept.cloned()))
}

fn product(args: &Arguments) -> Outcome {
    let has_set = args.values.iter().any(|value| matches!(value, Value::Set(..)));
    let lists = (0..args.values.len()).map(|position| collection(args, position, Type::list));
    let lists = lists.collect::<Result<Vec<_>, _>>()?;
    let row = Type::tuple(lists.iter().filter_map(|list| list.ty().element().cloned()));
    if !lists.iter().all(Value::is_known) {
        return Ok(something(Type::set(row)));
    }
    let size =
        lists.iter().fold(1_usize, |size, list| size.saturating_mul(list.children().count()));
    reserve(size, lists.len() * VALUE_BYTES)?;
    let rows = (0..size).map(|mut number| {
        let picks = lists.iter().rev().filter_map(Value::items).map(|items| {
            let pick = items[number % items.len()].clone();
            number /= items.len();
            pick
        });
        Value::tuple(picks.collect::<Vec<_>>().into_iter().rev())
    });
    Ok(if has_set { Value::set(row, rows) } else { Value::list(row, rows) })
}

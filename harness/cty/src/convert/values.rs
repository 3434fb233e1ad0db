//! Converting a value whose type is known to be convertible.

use super::possible::{check, check_optional, element_for, mixed, parts};
use super::unify::common_type;
use super::{Mode, misfit, parse_bool};
use crate::conformance::element_type;
use crate::{Entries, Error, ErrorKind, NumberError, ObjectType, Refinements, Step, Type, Value};

pub(super) fn apply(value: &Value, to: &Type) -> Result<Value, Error> {
    match (value, to) {
        _ if *to == Type::Dynamic => Ok(value.clone()),
        (Value::Null(from), _) => Ok(Value::Null(resolve(from, &to.without_optional()))),
        _ if value.has_type(to) => Ok(value.clone()),
        (Value::Unknown(from, _), _) => {
            Ok(unknown(value, from, resolve(from, &to.without_optional())))
        }
        (Value::Number(number), Type::String) => Ok(Value::string(number.to_string())),
        (Value::Bool(flag), Type::String) => Ok(Value::string(flag.to_string())),
        (Value::String(text), Type::Bool) => parse_bool(text),
        (Value::String(text), Type::Number) => text.parse().map(Value::Number).map_err(|error| {
            let is_limit = error == NumberError::OutOfRange;
            Error::new(
                if is_limit { ErrorKind::Limit } else { ErrorKind::Invalid },
                error.to_string(),
            )
        }),
        // Until its unknowns are known, neither the length nor the order of the list is.
        (Value::Set(_, items), Type::List(_)) if items.len() > 1 && !value.is_wholly_known() => {
            Ok(Value::unknown(resolve(&value.ty(), &to.without_optional())))
        }
        (Value::List(..) | Value::Set(..) | Value::Tuple(_), Type::List(element)) => {
            let (element, items) = elements(value, element, matches!(value, Value::Tuple(_)))?;
            Ok(Value::list(element, items))
        }
        (Value::List(..) | Value::Set(..) | Value::Tuple(_), Type::Set(element)) => {
            let (element, items) = elements(value, element, false)?;
            Ok(Value::set(element, items))
        }
        (Value::Map(_, entries) | Value::Object(entries), Type::Map(element)) => {
            let (element, items) = elements(value, element, true)?;
            Ok(Value::map(element, entries.iter().map(|(key, _)| key.clone()).zip(items)))
        }
        (Value::Tuple(items), Type::Tuple(types)) if items.len() == types.len() => {
            let items =
                value.steps().zip(types.iter()).map(|((step, item), ty)| child(step, item, ty));
            items.collect::<Result<_, _>>().map(Value::Tuple)
        }
        (Value::Map(_, entries) | Value::Object(entries), Type::Object(to)) => {
            object(entries, to, matches!(value, Value::Map(..)))
        }
        _ => Err(misfit(value, to)),
    }
}

fn child(step: Step, value: &Value, to: &Type) -> Result<Value, Error> {
    apply(value, to).map_err(|error| error.inside(step))
}

fn object(entries: &Entries, to: &ObjectType, from_map: bool) -> Result<Value, Error> {
    let attributes = to.attributes.iter().map(|(name, ty)| {
        let Some(item) = entries.get(name) else {
            check_optional(to, name)?;
            return Ok((name.clone(), Value::Null(ty.without_optional())));
        };
        let step = Step::Attribute(name.clone());
        if from_map {
            // The type check let optional attributes pass, in case the map lacked them.
            check(&item.ty(), ty, Mode::Unsafe).map_err(|error| error.inside(step.clone()))?;
        }
        Ok((name.clone(), child(step, item, ty)?))
    });
    attributes.collect::<Result<_, _>>().map(Value::Object)
}

/// Converts the values inside `value` to one type. Where `dynamic` lies deeper in `wanted` they
/// may come out different, and `reconcile` says whether core then tries to unify them.
fn elements(value: &Value, wanted: &Type, reconcile: bool) -> Result<(Type, Vec<Value>), Error> {
    let from = value.ty();
    let (target, mode) = match from.element() {
        Some(own) if *wanted == Type::Dynamic => (own.clone(), Mode::Safe),
        Some(_) => (wanted.clone(), Mode::Safe),
        None => (element_for(&from, wanted, Mode::Unsafe)?, Mode::Unsafe),
    };
    let steps = || {
        value.steps().map(|(step, item)| match step {
            Step::Attribute(name) => (Step::Key(name), item),
            step => (step, item),
        })
    };
    let converted = steps().map(|(step, item)| child(step, item, &target));
    let mut items: Vec<Value> = converted.collect::<Result<_, _>>()?;
    if items.is_empty() || !target.has_dynamic() {
        return Ok((target.without_optional(), items));
    }
    if reconcile {
        let types: Vec<Type> = items.iter().map(Value::ty).collect();
        let common = common_type(&types, mode).ok_or_else(mixed)?;
        let converted = steps().zip(&items).map(|((step, _), item)| child(step, item, &common));
        items = converted.collect::<Result<_, _>>()?;
    }
    let element = element_type(items.iter(), &target);
    if !items.iter_mut().all(|item| item.adopt(&element) || item.has_type(&element)) {
        return Err(mixed());
    }
    Ok((element, items))
}

/// Keeps what the conversion leaves true: that it is not null, and how long it is.
fn unknown(value: &Value, from: &Type, to: Type) -> Value {
    let not_null = value.refinements().is_some_and(|known| known.not_null);
    let (least, max_length) = if *from == Type::Dynamic { (0, None) } else { value.length_range() };
    let min_length = if matches!(to, Type::Set(_)) { least.min(1) } else { least };
    Value::refined(to, Refinements { not_null, min_length, max_length, ..Refinements::default() })
}

/// `to`, with each `dynamic` replaced by what `from` has in that place.
fn resolve(from: &Type, to: &Type) -> Type {
    if *from == Type::Dynamic || !to.has_dynamic() {
        return to.clone();
    }
    let element = |wanted: &Type| {
        let own = from.element().cloned().or_else(|| common_type(&parts(from), Mode::Unsafe));
        resolve(&own.unwrap_or(Type::Dynamic), wanted)
    };
    match (from, to) {
        (_, Type::Dynamic) => from.clone(),
        (_, Type::List(wanted)) => Type::list(element(wanted)),
        (_, Type::Set(wanted)) => Type::set(element(wanted)),
        (_, Type::Map(wanted)) => Type::map(element(wanted)),
        (Type::Tuple(own), Type::Tuple(wanted)) if own.len() == wanted.len() => {
            Type::tuple(own.iter().zip(wanted.iter()).map(|(own, wanted)| resolve(own, wanted)))
        }
        (_, Type::Object(wanted)) => {
            Type::object(wanted.attributes.iter().map(|(name, wanted)| {
                let own = from.attribute(name).or(from.element()).unwrap_or(&Type::Dynamic);
                (name.clone(), resolve(own, wanted))
            }))
        }
        _ => to.clone(),
    }
}

//! Which types convert to which, whatever the value.

use super::Mode;
use super::unify::common_type;
use crate::error::quoted;
use crate::{Error, ObjectType, Step, Text, Type};

pub(super) fn check(from: &Type, to: &Type, mode: Mode) -> Result<(), Error> {
    let may_fail = mode == Mode::Unsafe;
    let inside = |step: Step, from: &Type, to: &Type| {
        check(from, to, mode).map_err(|error| error.inside(step))
    };
    match (from, to) {
        _ if from == to => Ok(()),
        (_, Type::Dynamic) | (Type::Number | Type::Bool, Type::String) => Ok(()),
        (Type::Dynamic, _) | (Type::String, Type::Number | Type::Bool) if may_fail => Ok(()),
        (Type::List(from) | Type::Set(from), Type::List(to))
        | (Type::Set(from), Type::Set(to))
        | (Type::Map(from), Type::Map(to)) => inside(Step::SetElement, from, to),
        (Type::List(from), Type::Set(to)) if may_fail => inside(Step::SetElement, from, to),
        (Type::Tuple(from), Type::Tuple(to)) if from.len() == to.len() => {
            let mut pairs = from.iter().zip(to.iter()).enumerate();
            pairs.try_for_each(|(position, (from, to))| inside(Step::index(position), from, to))
        }
        (Type::Tuple(_), Type::Tuple(to)) => {
            Err(Error::invalid(format!("a tuple of length {} is required", to.len())))
        }
        (Type::Tuple(parts), Type::List(element) | Type::Set(element)) => {
            let element = element_for(from, element, mode)?;
            let mut parts = parts.iter().enumerate();
            parts.try_for_each(|(position, from)| inside(Step::index(position), from, &element))
        }
        (Type::Object(object), Type::Map(element)) => {
            let element = element_for(from, element, mode)?;
            let mut parts = object.attributes.iter();
            parts.try_for_each(|(name, from)| inside(Step::Key(name.clone()), from, &element))
        }
        (Type::Object(_), Type::Object(to)) => {
            to.attributes.iter().try_for_each(|(name, ty)| match from.attribute(name) {
                Some(from) => inside(Step::Attribute(name.clone()), from, ty),
                None => check_optional(to, name),
            })
        }
        (Type::Map(from), Type::Object(to)) if may_fail => (to.attributes.iter())
            .filter(|(name, _)| !to.optional.contains(*name))
            .try_for_each(|(name, to)| inside(Step::Attribute(name.clone()), from, to)),
        _ => {
            let (to, from) = (to.friendly_name(), from.friendly_name());
            Err(Error::invalid(format!("{to} required, but have {from}")))
        }
    }
}

pub(super) fn check_optional(object: &ObjectType, name: &Text) -> Result<(), Error> {
    if object.optional.contains(name) {
        return Ok(());
    }
    Err(Error::invalid(format!("attribute {} is required", quoted(name))))
}

/// The types of a tuple's elements or an object's attributes.
pub(super) fn parts(ty: &Type) -> Vec<Type> {
    match ty {
        Type::Tuple(elements) => elements.to_vec(),
        Type::Object(object) => object.attributes.values().cloned().collect(),
        _ => Vec::new(),
    }
}

/// What the parts of a tuple or object convert to, on their way into a collection of `element`.
pub(super) fn element_for(from: &Type, element: &Type, mode: Mode) -> Result<Type, Error> {
    if *element != Type::Dynamic {
        return Ok(element.clone());
    }
    let parts = parts(from);
    if parts.iter().all(|part| *part == Type::Dynamic) {
        return Ok(Type::Dynamic);
    }
    let common = common_type(&parts, mode);
    common.filter(|ty| *ty != Type::Dynamic || matches!(from, Type::Object(_))).ok_or_else(mixed)
}

pub(super) fn mixed() -> Error {
    Error::invalid("all elements must have the same type")
}

//! Type conversion, as core applies it to configuration.

mod possible;
mod unify;
mod values;

use std::borrow::Cow;

use crate::{Error, Type, Value};

/// Whether a conversion may be one that fails for some values, such as string to number.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Mode {
    Safe,
    Unsafe,
}

/// Converts a value. Where `want` says `dynamic`, the result keeps a type of its own.
pub fn convert(value: &Value, want: &Type) -> Result<Value, Error> {
    if *want == Type::Dynamic || value.has_type(&want.without_optional()) {
        return Ok(value.clone());
    }
    possible::check(&value.ty(), want, Mode::Unsafe)?;
    values::apply(value, want)
}

/// A type that all of these convert to, as a conditional expression chooses it.
pub fn unify(types: &[Type]) -> Option<Type> {
    unify::common_type(types, Mode::Unsafe)
}

/// The value itself if it conforms, and otherwise its conversion.
pub(crate) fn conforming<'a>(value: &'a Value, ty: &Type) -> Result<Cow<'a, Value>, Error> {
    if value.conformance(ty).is_empty() {
        return Ok(Cow::Borrowed(value));
    }
    convert(value, ty).map(Cow::Owned)
}

/// The error for a value that is not of the type its collection claims.
pub(crate) fn misfit(value: &Value, ty: &Type) -> Error {
    let first = value.conformance(ty).into_iter().next();
    first.unwrap_or_else(|| Error::invalid(format!("{} is required", ty.friendly_name())))
}

pub(crate) fn parse_bool(text: &str) -> Result<Value, Error> {
    match text {
        "true" | "1" => Ok(Value::Bool(true)),
        "false" | "0" => Ok(Value::Bool(false)),
        _ => Err(Error::invalid("a bool is required: \"true\" or \"false\", in lower case")),
    }
}

#[cfg(test)]
mod tests;

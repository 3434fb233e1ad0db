//! Types and values, steered by a fuzzer's bytes.

use arbitrary::{Result, Unstructured};
use cty::{Bound, Number, Refinements, Type, Value};

const MAX_NESTING: u8 = 4;
const MAX_ELEMENTS: usize = 4;
/// Short enough never to be cut when it is encoded, even if normalising lengthens it.
const MAX_PREFIX_CHARS: usize = 16;

/// A type without `dynamic`, and a value of it.
pub fn typed_value(bytes: &mut Unstructured) -> Result<(Type, Value)> {
    let ty = ty(bytes, MAX_NESTING)?;
    let value = value(bytes, &ty)?;
    Ok((ty, value))
}

fn several<'a, T>(
    bytes: &mut Unstructured<'a>,
    mut one: impl FnMut(&mut Unstructured<'a>) -> Result<T>,
) -> Result<Vec<T>> {
    (0..bytes.int_in_range(0..=MAX_ELEMENTS)?).map(|_| one(bytes)).collect()
}

fn ty(bytes: &mut Unstructured, nesting: u8) -> Result<Type> {
    let inner = |bytes: &mut Unstructured| ty(bytes, nesting - 1);
    Ok(match bytes.int_in_range(0..=if nesting == 0 { 2 } else { 7 })? {
        0 => Type::String,
        1 => Type::Number,
        2 => Type::Bool,
        3 => Type::list(inner(bytes)?),
        4 => Type::set(inner(bytes)?),
        5 => Type::map(inner(bytes)?),
        6 => Type::tuple(several(bytes, inner)?),
        _ => Type::object(several(bytes, |bytes| Ok((bytes.arbitrary::<&str>()?, inner(bytes)?)))?),
    })
}

fn value(bytes: &mut Unstructured, ty: &Type) -> Result<Value> {
    match bytes.int_in_range(0..=15)? {
        13 => return Ok(Value::Null(ty.clone())),
        14 => return Ok(Value::unknown(ty.clone())),
        15 => return Ok(Value::refined(ty.clone(), refinements(bytes)?)),
        _ => {}
    }
    Ok(match ty {
        Type::Dynamic => Value::Null(Type::Dynamic),
        Type::String => Value::string(bytes.arbitrary::<&str>()?),
        Type::Number => Value::Number(number(bytes)?),
        Type::Bool => Value::Bool(bytes.arbitrary()?),
        Type::List(of) => Value::list(Type::clone(of), several(bytes, |bytes| value(bytes, of))?),
        Type::Set(of) => Value::set(Type::clone(of), several(bytes, |bytes| value(bytes, of))?),
        Type::Map(of) => Value::map(
            Type::clone(of),
            several(bytes, |bytes| Ok((bytes.arbitrary::<&str>()?, value(bytes, of)?)))?,
        ),
        Type::Tuple(types) => {
            Value::tuple(types.iter().map(|ty| value(bytes, ty)).collect::<Result<Vec<_>>>()?)
        }
        Type::Object(object) => {
            let entry = |(name, ty): (&cty::Text, _)| Ok((name.clone(), value(bytes, ty)?));
            Value::Object(object.attributes.iter().map(entry).collect::<Result<_>>()?)
        }
    })
}

fn number(bytes: &mut Unstructured) -> Result<Number> {
    let number = match bytes.int_in_range(0..=4)? {
        0 => Some(i64::from(bytes.arbitrary::<i8>()?).into()),
        1 => Some(bytes.arbitrary::<i64>()?.into()),
        2 => Some(bytes.arbitrary::<u64>()?.into()),
        3 => Number::from_f64(bytes.arbitrary()?),
        _ => {
            let (digits, exponent) = (bytes.arbitrary::<i128>()?, bytes.int_in_range(-450..=450)?);
            format!("{digits}e{exponent}").parse().ok()
        }
    };
    number.ok_or(arbitrary::Error::IncorrectFormat)
}

/// Never contradictory.
fn refinements(bytes: &mut Unstructured) -> Result<Refinements> {
    let lower = i64::from(bytes.arbitrary::<i32>()?);
    let upper = lower + bytes.int_in_range(1..=1000)?;
    let bound = |at: i64, inclusive: Option<bool>| {
        inclusive.map(|inclusive| Bound { value: at.into(), inclusive })
    };
    let prefix: String = bytes.arbitrary::<&str>()?.chars().take(MAX_PREFIX_CHARS).collect();
    let min_length = bytes.int_in_range(0..=3)?;
    Ok(Refinements {
        not_null: bytes.arbitrary()?,
        prefix: prefix.as_str().into(),
        lower: bound(lower, bytes.arbitrary()?),
        upper: bound(upper, bytes.arbitrary()?),
        min_length,
        max_length: bytes.arbitrary::<Option<u8>>()?.map(|more| min_length + u64::from(more)),
    })
}

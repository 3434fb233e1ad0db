//! Whether a value comes back from its encoding.

use cty::{Decoded, Error, ErrorKind, Number, Type, Value, json, msgpack};

pub fn through_msgpack(value: &Value, ty: &Type) {
    let bytes = msgpack::encode(value, ty).unwrap_or_else(|error| panic!("{error}: {value:?}"));
    assert_returns(value, msgpack::decode(&bytes, ty));
}

pub fn through_json(value: &Value, ty: &Type) {
    match json::encode(value, ty) {
        Ok(bytes) => {
            assert!(fits_json(value), "{value:?}");
            assert_returns(value, json::decode(&bytes, ty));
        }
        Err(error) => assert!(!fits_json(value), "{error}: {value:?}"),
    }
}

fn fits_json(value: &Value) -> bool {
    value.is_known()
        && !value.as_number().is_some_and(Number::is_infinite)
        && value.children().all(fits_json)
}

fn assert_returns(sent: &Value, outcome: Result<Decoded, Error>) {
    match outcome {
        Ok(Decoded { value, invalid_utf8 }) => {
            assert_eq!(invalid_utf8, []);
            assert!(same(sent, &value), "sent {sent:?}\n got {value:?}");
        }
        Err(error) => assert_eq!(error.kind, ErrorKind::Limit, "{error}: {sent:?}"),
    }
}

/// Identical, but for what go-cty's encodings do to numbers: a float and a text may turn into each
/// other, and minus zero loses its sign. Either can merge or reorder the elements of a set.
fn same(a: &Value, b: &Value) -> bool {
    let is_float = |number: &Number| Number::from_f64(number.to_f64()).as_ref() == Some(number);
    let in_step = || a.children().zip(b.children()).all(|(a, b)| same(a, b));
    match (a, b) {
        _ if a == b => true,
        _ if a.ty() != b.ty() => false,
        (Value::Number(a), Value::Number(b)) => {
            // Go prints some powers of two with digits that are nearer to the next float down.
            let gap = a.to_f64().to_bits().abs_diff(b.to_f64().to_bits());
            let is_power_of_two = a.to_f64().to_bits() << 12 == 0;
            gap <= u64::from(is_power_of_two) && (is_float(a) || is_float(b))
        }
        (Value::Set(..), Value::Set(..)) => {
            a.children().all(|a| b.children().any(|b| same(a, b)))
                && b.children().all(|b| a.children().any(|a| same(a, b)))
        }
        (Value::List(_, a), Value::List(_, b)) | (Value::Tuple(a), Value::Tuple(b)) => {
            a.len() == b.len() && in_step()
        }
        (Value::Map(_, a), Value::Map(_, b)) | (Value::Object(a), Value::Object(b)) => {
            a.iter().map(|(key, _)| key).eq(b.iter().map(|(key, _)| key)) && in_step()
        }
        _ => false,
    }
}

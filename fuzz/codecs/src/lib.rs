//! What the fuzzers demand of the codecs. Each check takes a fuzzer's input and panics on a fault.

mod generate;
mod round_trip;

use std::alloc::System;

use arbitrary::Unstructured;
use cap::Cap;
use cty::{Decoded, Type, Value, json, msgpack};

pub use generate::typed_value;
use round_trip::{through_json, through_msgpack};

/// Without a sanitizer libFuzzer misses memory that is reserved but never touched.
#[global_allocator]
static HEAP: Cap<System> = Cap::new(System, 256 << 20);

/// The input of a decoding target: a type in JSON, a line break, then the message.
pub fn split(input: &[u8]) -> Option<(Type, &[u8])> {
    let end = input.iter().position(|byte| *byte == b'\n')?;
    Some((Type::from_json(&input[..end]).ok()?.without_optional(), &input[end + 1..]))
}

pub fn msgpack_decode(input: &[u8]) {
    let Some((ty, message)) = split(input) else { return };
    let Some(value) = accepted(msgpack::decode(message, &ty)) else { return };
    // As in go-cty, an empty map or array passes for any object or tuple.
    assert!(value.conformance(&ty).is_empty() || holds_empty_structure(&value.ty()), "{value:?}");
    // A bound that arrived as 1e2000 leaves as digits, too many for go-cty to read back.
    through_msgpack(&value.without_refinements(), &value.ty());
    through_json(&value, &value.ty());
}

pub fn json_decode(input: &[u8]) {
    let Some((ty, message)) = split(input) else { return };
    if let Ok(value) = json::decode_untyped(message) {
        assert!(value.is_wholly_known(), "{value:?}");
        let _ = json::encode_untyped(&value);
    }
    let Some(value) = accepted(json::decode(message, &ty)) else { return };
    assert!(value.is_wholly_known(), "{value:?}");
    assert_eq!(value.conformance(&ty), [], "{value:?}");
    through_msgpack(&value, &value.ty());
    through_json(&value, &value.ty());
}

pub fn value_roundtrip(input: &[u8]) {
    let Ok((ty, value)) = typed_value(&mut Unstructured::new(input)) else { return };
    assert!(value.has_type(&ty), "{value:?}");
    assert_eq!(value.equals(&value) == Some(true), value.is_wholly_known(), "{value:?}");
    for ty in [ty, Type::Dynamic] {
        through_msgpack(&value, &ty);
        through_json(&value, &ty);
        through_json(&value.unknown_as_null(), &ty);
    }
}

pub fn type_json(input: &[u8]) {
    let Ok(ty) = Type::from_json(input) else { return };
    assert_eq!(Type::from_json(ty.to_json().as_bytes()).as_ref(), Ok(&ty));
    assert_eq!(ty.without_optional().conformance(&ty), []);
}

fn accepted(outcome: Result<Decoded, cty::Error>) -> Option<Value> {
    outcome.map(|it| it.value).map_err(|error| assert_ne!(error.to_string(), "")).ok()
}

fn holds_empty_structure(ty: &Type) -> bool {
    match ty {
        Type::Tuple(items) => items.is_empty() || items.iter().any(holds_empty_structure),
        Type::Object(object) => {
            object.attributes.is_empty() || object.attributes.values().any(holds_empty_structure)
        }
        _ => ty.element().is_some_and(holds_empty_structure),
    }
}

//! Making replies that a correct provider would not.

use cty::Value;
use proto::v6::DynamicValue;

use crate::provider::wire;

/// An empty msgpack map: the one thing that decodes as any object and then doesn't conform.
pub const EMPTY_MAP: &[u8] = &[0x80];
const MAP_16: u8 = 0xde;

pub fn encoded(value: &Value) -> Option<DynamicValue> {
    wire::encode(value).ok()?
}

pub fn raw(msgpack: &[u8]) -> Option<DynamicValue> {
    Some(DynamicValue { msgpack: msgpack.to_vec().into(), ..Default::default() })
}

pub fn null(object: &Value) -> Option<DynamicValue> {
    encoded(&Value::Null(object.ty()))
}

pub fn with(object: &Value, attribute: &str, new: Value) -> Option<DynamicValue> {
    encoded(&wire::with(object, attribute, new))
}

pub fn with_unknown(object: &Value, attribute: &str) -> Option<DynamicValue> {
    with(object, attribute, Value::unknown(object.get(attribute)?.ty()))
}

/// The object with one attribute given as msgpack, for what no [`Value`] can hold.
pub fn with_raw(object: &Value, attribute: &str, new: &[u8]) -> Option<DynamicValue> {
    let entries = object.entries()?;
    let mut msgpack = vec![MAP_16];
    msgpack.extend(u16::try_from(entries.len()).ok()?.to_be_bytes());
    for (name, value) in entries.iter() {
        msgpack.extend(encoded(&Value::String(name.clone()))?.msgpack);
        if name.as_str() == attribute {
            msgpack.extend(new);
        } else {
            msgpack.extend(encoded(value)?.msgpack);
        }
    }
    raw(&msgpack)
}

/// An attribute, if it is neither null nor unknown.
pub fn set<'a>(object: &'a Value, attribute: &str) -> Option<&'a Value> {
    object.get(attribute).filter(|value| value.is_known() && !value.is_null())
}

/// A collection, if it has elements.
pub fn filled<'a>(object: &'a Value, attribute: &str) -> Option<&'a Value> {
    object.get(attribute).filter(|value| value.children().next().is_some())
}

pub fn is_unknown(object: &Value, attribute: &str) -> bool {
    object.get(attribute).is_some_and(|value| !value.is_known())
}

pub fn has_null_element(object: &Value, attribute: &str) -> bool {
    object.get(attribute).is_some_and(|value| value.children().any(Value::is_null))
}

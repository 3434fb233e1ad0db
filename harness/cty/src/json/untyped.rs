//! From JSON to values of whatever type it implies.

use std::collections::BTreeMap;

use super::reader::{Reader, Token};
use crate::decoding::{Builder, check_depth};
use crate::error::quoted;
use crate::{Error, Step, Text, Type, Value};

/// As the `jsondecode` function: arrays are tuples, objects are objects, and null has no type.
pub fn decode_untyped(json: &[u8]) -> Result<Value, Error> {
    let mut reader = Reader::new(json);
    let value = read_value(&mut reader, &mut Builder::new(json), 0)?;
    if reader.has_more() {
        return Err(Error::invalid("more data follows the JSON value"));
    }
    Ok(value)
}

fn read_value(reader: &mut Reader, builder: &mut Builder, depth: usize) -> Result<Value, Error> {
    check_depth(depth)?;
    match reader.token()? {
        Token::Null => Ok(Value::Null(Type::Dynamic)),
        Token::Bool(flag) => Ok(Value::Bool(flag)),
        Token::Number(text) => builder.number(text),
        Token::String(text) => Ok(Value::string(&*text.text)),
        Token::Array => {
            let mut items = Vec::new();
            while reader.next_item(items.len())? {
                let item = read_value(reader, builder, depth + 1);
                items.push(item.map_err(|error| error.inside(Step::index(items.len())))?);
            }
            Ok(Value::tuple(items))
        }
        Token::Object => read_object(reader, builder, depth),
    }
}

fn read_object(reader: &mut Reader, builder: &mut Builder, depth: usize) -> Result<Value, Error> {
    let mut attributes = BTreeMap::<Text, Value>::new();
    while let Some(key) = reader.next_key(attributes.len())? {
        let name = Text::from(&*key.text);
        if name.as_str() != key.text {
            // go-cty normalises the name in the implied type, and then can't find it there.
            return Err(Error::invalid(format!("the key {} is not in NFC", quoted(&key.text))));
        }
        let inside = |error: Error| error.inside(Step::Attribute(name.clone()));
        let item = read_value(reader, builder, depth + 1).map_err(inside)?;
        if attributes.get(&name).is_some_and(|earlier| !item.has_type(&earlier.ty())) {
            return Err(inside(Error::invalid("the key is repeated with another type")));
        }
        attributes.insert(name, item);
    }
    Ok(Value::object(attributes))
}

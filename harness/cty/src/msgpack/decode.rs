//! From MessagePack to values.

use std::borrow::Cow;
use std::sync::Arc;

use rmp::Marker;

use super::reader::{Reader, is_extension};
use crate::decoding::{Builder, Start, check_depth, repair_utf8};
use crate::error::quoted;
use crate::{Decoded, Error, Number, ObjectType, Step, Text, Type, Value, json};

/// Decodes as go-cty does. As there, bytes after the value are ignored, and an empty map or array
/// passes for any object or tuple, so check the result's [`Value::conformance`].
pub fn decode(bytes: &[u8], ty: &Type) -> Result<Decoded, Error> {
    let mut decoder = Decoder { reader: Reader(bytes), builder: Builder::new(bytes) };
    let value = decoder.value(ty, 0)?;
    Ok(decoder.builder.finish(value))
}

pub(super) struct Decoder<'a> {
    pub reader: Reader<'a>,
    pub builder: Builder,
}

fn required(what: &str) -> Error {
    Error::invalid(format!("{what} is required"))
}

impl Decoder<'_> {
    pub fn value(&mut self, ty: &Type, depth: usize) -> Result<Value, Error> {
        check_depth(depth)?;
        let marker = self.reader.peek().ok_or_else(|| Error::invalid("the data ends too soon"))?;
        if marker == Marker::Null {
            self.reader.marker();
            return Ok(Value::Null(ty.clone()));
        }
        if is_extension(marker) {
            return self.unknown(ty, depth);
        }
        match ty {
            Type::Bool => self.reader.bool().map(Value::Bool).ok_or_else(|| required("bool")),
            Type::Number => self.number(marker),
            Type::String => {
                let bytes = self.reader.bytes().ok_or_else(|| required("string"))?;
                Ok(Value::String(self.text(bytes)))
            }
            Type::List(element) => {
                let start = self.elements(element, depth, "a list", Step::index)?;
                self.builder.list(start, element)
            }
            Type::Set(element) => {
                let start = self.elements(element, depth, "a set", |_| Step::SetElement)?;
                self.builder.set(start, element)
            }
            Type::Map(element) => self.map(element, depth),
            Type::Tuple(elements) => self.tuple(elements, depth),
            Type::Object(object) => self.object(object, depth),
            Type::Dynamic => self.dynamic(depth),
        }
    }

    fn child(&mut self, ty: &Type, depth: usize, step: impl Fn() -> Step) -> Result<Value, Error> {
        let mark = self.builder.mark();
        let child = self.value(ty, depth + 1);
        self.builder.place(mark, child, step)
    }

    fn text(&mut self, bytes: &[u8]) -> Text {
        let text = repair_utf8(bytes);
        if matches!(text, Cow::Owned(_)) {
            self.builder.note_invalid_utf8();
        }
        Text::from(&*text)
    }

    fn number(&mut self, marker: Marker) -> Result<Value, Error> {
        let missing = || required("number");
        let float = match marker {
            Marker::F32 => self
                .reader
                .fixed()
                .map(|[_, bits @ ..]: [u8; 5]| f64::from(f32::from_be_bytes(bits))),
            Marker::F64 => {
                self.reader.fixed().map(|[_, bits @ ..]: [u8; 9]| f64::from_be_bytes(bits))
            }
            Marker::U64 => {
                let int = self.reader.int().ok_or_else(missing)?;
                return Ok(Value::Number((int as u64).into()));
            }
            Marker::FixStr(_)
            | Marker::Str8
            | Marker::Str16
            | Marker::Str32
            | Marker::Bin8
            | Marker::Bin16
            | Marker::Bin32 => {
                let text = self.reader.bytes().and_then(|bytes| str::from_utf8(bytes).ok());
                return self.builder.number(text.ok_or_else(missing)?);
            }
            _ => return self.reader.int().map(Value::int).ok_or_else(missing),
        };
        let number = Number::from_f64(float.ok_or_else(missing)?);
        number.map(Value::Number).ok_or_else(|| Error::crash("NaN is not a number"))
    }

    fn elements(
        &mut self,
        element: &Type,
        depth: usize,
        kind: &str,
        step: fn(usize) -> Step,
    ) -> Result<Start, Error> {
        let start = self.builder.start();
        for position in 0..self.reader.array_length().ok_or_else(|| required(kind))? {
            let item = self.child(element, depth, || step(position))?;
            self.builder.items.push(item);
        }
        Ok(start)
    }

    fn tuple(&mut self, elements: &[Type], depth: usize) -> Result<Value, Error> {
        let start = self.builder.start();
        let length = self.reader.array_length().ok_or_else(|| required("a tuple"))?;
        if length != elements.len() {
            if length > 0 {
                return Err(required(&format!("a tuple of length {}", elements.len())));
            }
            self.builder.note_other_type();
        }
        for (position, ty) in elements.iter().take(length).enumerate() {
            let item = self.child(ty, depth, || Step::index(position))?;
            self.builder.items.push(item);
        }
        Ok(self.builder.tuple(start))
    }

    fn map(&mut self, element: &Arc<Type>, depth: usize) -> Result<Value, Error> {
        let start = self.builder.start();
        for _ in 0..self.reader.map_length().ok_or_else(|| required("a map"))? {
            let mark = self.builder.mark();
            // go-cty drops the error for a key that is no string, and reads on after its marker.
            let key = self.reader.bytes().unwrap_or_default();
            let key = self.text(key);
            let item = self.value(element, depth + 1);
            let item = self.builder.place(mark, item, || Step::Key(key.clone()))?;
            self.builder.entries.push((key, item));
        }
        self.builder.map(start, element)
    }

    fn object(&mut self, object: &ObjectType, depth: usize) -> Result<Value, Error> {
        let start = self.builder.start();
        let given = self.reader.map_length().ok_or_else(|| required("an object"))?;
        let wanted = object.attributes.len();
        if given != wanted && given > 0 {
            let message = format!("an object with {wanted} attributes is required ({given} given)");
            return Err(Error::invalid(message));
        }
        if given != wanted || !object.optional.is_empty() {
            self.builder.note_other_type();
        }
        let mut in_order = true;
        for expected in object.attributes.iter().take(given) {
            let key =
                self.reader.bytes().ok_or_else(|| Error::invalid("all keys must be strings"))?;
            let (name, ty) = if expected.0.as_bytes() == key {
                expected
            } else {
                in_order = false;
                find_attribute(object, key)?
            };
            let item = self.child(ty, depth, || Step::Attribute(name.clone()))?;
            self.builder.entries.push((name.clone(), item));
        }
        if !in_order && let Some(name) = self.builder.sort_entries(start) {
            let error = Error::invalid("the attribute is given twice, so another is missing");
            return Err(error.inside(Step::Attribute(name)));
        }
        Ok(self.builder.object(start))
    }

    fn dynamic(&mut self, depth: usize) -> Result<Value, Error> {
        if self.reader.array_length() != Some(2) {
            return Err(required("an array of a type and a value"));
        }
        let text = self.reader.bytes().ok_or_else(|| required("the type of the dynamic value"))?;
        let ty = json::decode_type(text, depth)?;
        self.builder.note_other_type();
        // Only a wrapper around another wrapper nests without a collection to count it.
        self.value(&ty, depth + usize::from(ty == Type::Dynamic))
    }
}

fn find_attribute<'a>(object: &'a ObjectType, key: &[u8]) -> Result<(&'a Text, &'a Type), Error> {
    let found = str::from_utf8(key).ok().and_then(|key| object.attributes.get_key_value(key));
    found.ok_or_else(|| {
        Error::invalid(format!("unsupported attribute {}", quoted(&repair_utf8(key))))
    })
}

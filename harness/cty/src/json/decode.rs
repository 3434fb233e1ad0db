//! From JSON to values of a given type.

use std::sync::Arc;

use super::reader::{Quoted, Reader, Token};
use super::types::read_type;
use crate::convert::parse_bool;
use crate::decoding::{Builder, Start, check_depth};
use crate::error::quoted;
use crate::{Decoded, Error, ErrorKind, ObjectType, Step, Text, Type, Value};

/// Decodes as go-cty does: missing attributes are null, primitives are converted, the last of a
/// repeated key counts, and text after the value is ignored.
pub fn decode(json: &[u8], ty: &Type) -> Result<Decoded, Error> {
    let mut decoder = Decoder { reader: Reader::new(json), builder: Builder::new(json) };
    let value = decoder.value(ty, 0, true)?;
    Ok(decoder.builder.finish(value))
}

struct Decoder<'a> {
    reader: Reader<'a>,
    builder: Builder,
}

impl Decoder<'_> {
    /// A value is a `root` if it is the whole input or directly inside a dynamic wrapper.
    fn value(&mut self, ty: &Type, depth: usize, root: bool) -> Result<Value, Error> {
        check_depth(depth)?;
        match (ty, self.reader.token()?) {
            (_, Token::Null) => Ok(Value::Null(ty.clone())),
            (Type::String, Token::String(text)) => Ok(Value::String(self.text(&text))),
            (Type::String, Token::Number(text)) => Ok(Value::string(text)),
            (Type::String, Token::Bool(flag)) => Ok(Value::string(flag.to_string())),
            (Type::Number, Token::Number(text)) => self.builder.number(text),
            (Type::Number, Token::String(text)) => self.builder.number(&text.text),
            (Type::Bool, Token::Bool(flag)) => Ok(Value::Bool(flag)),
            (Type::Bool, Token::String(text)) => parse_bool(&text.text),
            (Type::List(element), Token::Array) => {
                let start = self.elements(element, depth, Step::index)?;
                self.builder.list(start, element)
            }
            (Type::Set(element), Token::Array) => {
                let start = self.elements(element, depth, |_| Step::SetElement)?;
                self.builder.set(start, element)
            }
            (Type::Tuple(elements), Token::Array) => self.tuple(elements, depth, root),
            (Type::Map(element), Token::Object) => self.map(element, depth),
            (Type::Object(object), Token::Object) => self.object(object, depth),
            (Type::Dynamic, Token::Object) => self.dynamic(depth),
            (Type::Dynamic, _) => {
                Err(Error::invalid("an object of a type and a value is required"))
            }
            _ => Err(Error::invalid(format!("{} is required", ty.friendly_name()))),
        }
    }

    fn member(&mut self, ty: &Type, depth: usize) -> Result<Value, Error> {
        let start = self.reader;
        let member = self.value(ty, depth + 1, false);
        member.map_err(|error| if depth == 0 { start.prefer_syntax_error(error) } else { error })
    }

    fn child(&mut self, ty: &Type, depth: usize, step: impl Fn() -> Step) -> Result<Value, Error> {
        let mark = self.builder.mark();
        let child = self.member(ty, depth);
        self.builder.place(mark, child, step)
    }

    fn text(&mut self, quoted: &Quoted) -> Text {
        if quoted.repaired {
            self.builder.note_invalid_utf8();
        }
        Text::from(&*quoted.text)
    }

    fn elements(
        &mut self,
        element: &Type,
        depth: usize,
        step: fn(usize) -> Step,
    ) -> Result<Start, Error> {
        let start = self.builder.start();
        let mut count = 0;
        while self.reader.next_item(count)? {
            let item = self.child(element, depth, || step(count))?;
            self.builder.items.push(item);
            count += 1;
        }
        Ok(start)
    }

    fn tuple(&mut self, elements: &[Type], depth: usize, root: bool) -> Result<Value, Error> {
        let start = self.builder.start();
        let needed = elements.len();
        for (position, ty) in elements.iter().enumerate() {
            if !self.reader.next_item(position)? {
                // go-cty words this error with the parent's path, and panics if there is none.
                let kind = if root { ErrorKind::CrashesCore } else { ErrorKind::Invalid };
                return Err(Error::new(kind, format!("not enough tuple elements (need {needed})")));
            }
            let item = self.child(ty, depth, || Step::index(position))?;
            self.builder.items.push(item);
        }
        if self.reader.has_more() {
            return Err(Error::invalid(format!("too many tuple elements (need {needed})")));
        }
        self.reader.punctuation(b']')?;
        Ok(self.builder.tuple(start))
    }

    fn map(&mut self, element: &Arc<Type>, depth: usize) -> Result<Value, Error> {
        let start = self.builder.start();
        while let Some(key) = self.reader.next_key(self.builder.entries.len() - start.entries)? {
            let mark = self.builder.mark();
            let key = self.text(&key);
            let item = self.member(element, depth);
            let item = self.builder.place(mark, item, || Step::Key(key.clone()))?;
            self.builder.entries.push((key, item));
        }
        self.builder.map(start, element)
    }

    fn object(&mut self, object: &ObjectType, depth: usize) -> Result<Value, Error> {
        let start = self.builder.start();
        if !object.optional.is_empty() {
            self.builder.note_other_type();
        }
        let mut expected = object.attributes.iter();
        let mut in_order = true;
        while let Some(key) = self.reader.next_key(self.builder.entries.len() - start.entries)? {
            let next = expected.next().filter(|(name, _)| name.as_str() == key.text);
            in_order &= next.is_some();
            let Some((name, ty)) = next.or_else(|| object.attributes.get_key_value(&*key.text))
            else {
                return Err(Error::invalid(format!("unsupported attribute {}", quoted(&key.text))));
            };
            let item = self.child(ty, depth, || Step::Attribute(name.clone()))?;
            self.builder.entries.push((name.clone(), item));
        }
        if !in_order || expected.next().is_some() {
            self.fill_in(object, start)?;
        }
        Ok(self.builder.object(start))
    }

    /// Sorts the attributes that were given, and adds a null for each other one.
    fn fill_in(&mut self, object: &ObjectType, start: Start) -> Result<(), Error> {
        self.builder.sort_entries(start);
        let mut given = self.builder.entries.split_off(start.entries).into_iter().peekable();
        for (name, ty) in &object.attributes {
            let entry = given.next_if(|(key, _)| key == name);
            if entry.is_none() {
                self.builder.spend(1)?;
                self.builder.spend_on_text(name.len())?;
            }
            self.builder
                .entries
                .push(entry.unwrap_or_else(|| (name.clone(), Value::Null(ty.clone()))));
        }
        Ok(())
    }

    fn dynamic(&mut self, depth: usize) -> Result<Value, Error> {
        let (mut ty, mut body) = (None, None);
        while let Some(key) = self.reader.next_key(usize::from(ty.is_some() || body.is_some()))? {
            let start = self.reader;
            match &*key.text {
                "type" => {
                    let read = read_type(&mut self.reader, depth, false);
                    ty = Some(read.map_err(|error| start.prefer_syntax_error(error))?);
                }
                "value" => {
                    self.reader.skip()?;
                    body = Some(start);
                }
                key => {
                    let message = format!("invalid key {} in a dynamic value", quoted(key));
                    return Err(Error::invalid(message));
                }
            }
        }
        let ty = ty.ok_or_else(|| Error::invalid("missing type in a dynamic value"))?;
        let body = body.ok_or_else(|| Error::invalid("missing value in a dynamic value"))?;
        self.builder.note_other_type();
        let after = std::mem::replace(&mut self.reader, body);
        // Only a wrapper around another wrapper nests without a collection to count it.
        let value = self.value(&ty, depth + usize::from(ty == Type::Dynamic), true);
        self.reader = after;
        value
    }
}

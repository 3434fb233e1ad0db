//! Types as JSON, such as `["list","string"]`.

use std::sync::Arc;

use super::encode::write_string;
use super::reader::{Reader, Token};
use crate::decoding::check_depth;
use crate::error::quoted;
use crate::{Error, ObjectType, Text, Type};

impl Type {
    pub fn from_json(json: &[u8]) -> Result<Type, Error> {
        decode_type(json, 0)
    }

    pub fn to_json(&self) -> String {
        let mut out = String::new();
        write_type(self, &mut out);
        out
    }
}

/// `depth` is that of the value which the type describes.
pub(crate) fn decode_type(json: &[u8], depth: usize) -> Result<Type, Error> {
    let mut reader = Reader::new(json);
    let ty = read_type(&mut reader, depth, true)?;
    if reader.has_more() {
        return Err(malformed("more data follows it"));
    }
    Ok(ty)
}

fn malformed(problem: &str) -> Error {
    Error::invalid(format!("invalid type description: {problem}"))
}

pub(super) fn read_type(reader: &mut Reader, depth: usize, outermost: bool) -> Result<Type, Error> {
    check_depth(depth)?;
    match reader.token()? {
        Token::String(name) => match &*name.text {
            "string" => Ok(Type::String),
            "number" => Ok(Type::Number),
            "bool" => Ok(Type::Bool),
            "dynamic" => Ok(Type::Dynamic),
            name => Err(malformed(&format!("{} is not a primitive type", quoted(name)))),
        },
        Token::Array => {
            let Token::String(kind) = reader.token()? else {
                return Err(malformed("the array must start with a kind, such as \"list\""));
            };
            reader.punctuation(b',')?;
            let start = *reader;
            let mut ty = read_contents(reader, &kind.text, depth + 1).map_err(|error| {
                if outermost { start.prefer_syntax_error(error) } else { error }
            })?;
            if let Type::Object(object) = &mut ty
                && reader.has_more()
            {
                read_optional(reader, Arc::make_mut(object))?;
            }
            reader.punctuation(b']')?;
            Ok(ty)
        }
        _ => Err(malformed("a string or an array is required")),
    }
}

/// Go reads null as an empty array or object.
fn read_contents(reader: &mut Reader, kind: &str, depth: usize) -> Result<Type, Error> {
    match kind {
        "list" => read_type(reader, depth, false).map(Type::list),
        "set" => read_type(reader, depth, false).map(Type::set),
        "map" => read_type(reader, depth, false).map(Type::map),
        "tuple" => read_array(reader, |reader| read_type(reader, depth, false)).map(Type::tuple),
        "object" => {
            let mut object = ObjectType::default();
            match reader.token()? {
                Token::Null => {}
                Token::Object => {
                    while let Some(name) = reader.next_key(object.attributes.len())? {
                        let ty = read_type(reader, depth, false)?;
                        object.attributes.insert(Text::from(&*name.text), ty);
                    }
                }
                _ => return Err(malformed("the attributes must be an object")),
            }
            Ok(Type::Object(Arc::new(object)))
        }
        _ => Err(malformed(&format!("{} is not a kind of type", quoted(kind)))),
    }
}

fn read_optional(reader: &mut Reader, object: &mut ObjectType) -> Result<(), Error> {
    reader.punctuation(b',')?;
    let names = read_array(reader, |reader| match reader.token()? {
        Token::String(name) => Ok(Text::from(&*name.text)),
        Token::Null => Ok(Text::default()),
        _ => Err(malformed("optional attributes must be named by strings")),
    })?;
    if let Some(name) = names.iter().find(|name| !object.attributes.contains_key(*name)) {
        return Err(Error::crash(format!("optional attribute {} is not declared", quoted(name))));
    }
    object.optional.extend(names);
    Ok(())
}

fn read_array<T>(
    reader: &mut Reader,
    read: impl Fn(&mut Reader) -> Result<T, Error>,
) -> Result<Vec<T>, Error> {
    let mut items = Vec::new();
    match reader.token()? {
        Token::Null => {}
        Token::Array => {
            while reader.next_item(items.len())? {
                items.push(read(reader)?);
            }
        }
        _ => return Err(malformed("an array is required")),
    }
    Ok(items)
}

pub(super) fn write_type(ty: &Type, out: &mut String) {
    out.push_str(match ty {
        Type::String => return out.push_str(r#""string""#),
        Type::Number => return out.push_str(r#""number""#),
        Type::Bool => return out.push_str(r#""bool""#),
        Type::Dynamic => return out.push_str(r#""dynamic""#),
        Type::List(_) => r#"["list","#,
        Type::Set(_) => r#"["set","#,
        Type::Map(_) => r#"["map","#,
        Type::Tuple(_) => r#"["tuple","#,
        Type::Object(_) => r#"["object","#,
    });
    match ty {
        Type::Tuple(elements) => write_all('[', elements.iter(), ']', out, write_type),
        Type::Object(object) => {
            write_all('{', object.attributes.iter(), '}', out, |(name, ty), out| {
                write_string(name, out);
                out.push(':');
                write_type(ty, out);
            });
            if !object.optional.is_empty() {
                out.push(',');
                write_all('[', object.optional.iter().map(Text::as_str), ']', out, write_string);
            }
        }
        _ => ty.element().into_iter().for_each(|element| write_type(element, out)),
    }
    out.push(']');
}

fn write_all<T>(
    open: char,
    items: impl Iterator<Item = T>,
    close: char,
    out: &mut String,
    write: impl Fn(T, &mut String),
) {
    out.push(open);
    for (position, item) in items.enumerate() {
        if position > 0 {
            out.push(',');
        }
        write(item, out);
    }
    out.push(close);
}

//! Types and values on one line, in HCL's notation.

use std::fmt::{self, Display, Formatter, Write};

use crate::{Type, Value};

impl Display for Type {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::String => f.write_str("string"),
            Self::Number => f.write_str("number"),
            Self::Bool => f.write_str("bool"),
            Self::Dynamic => f.write_str("any"),
            Self::List(element) => write!(f, "list({element})"),
            Self::Set(element) => write!(f, "set({element})"),
            Self::Map(element) => write!(f, "map({element})"),
            Self::Tuple(elements) => write_all(f, "tuple([", elements.iter(), "])", Self::fmt),
            Self::Object(object) if object.attributes.is_empty() => f.write_str("object({})"),
            Self::Object(object) => {
                write_all(f, "object({ ", object.attributes.iter(), " })", |(name, ty), f| {
                    write_key(name, f)?;
                    if object.optional.contains(name) {
                        write!(f, "optional({ty})")
                    } else {
                        ty.fmt(f)
                    }
                })
            }
        }
    }
}

impl Display for Value {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Null(_) => f.write_str("null"),
            Self::Unknown(..) => f.write_str("(unknown)"),
            Self::Bool(flag) => write!(f, "{flag}"),
            Self::Number(number) => number.fmt(f),
            Self::String(text) => write_string(text, f),
            Self::List(_, items) | Self::Set(_, items) | Self::Tuple(items) => {
                write_all(f, "[", items.iter(), "]", Self::fmt)
            }
            Self::Map(_, entries) | Self::Object(entries) if entries.is_empty() => {
                f.write_str("{}")
            }
            Self::Map(_, entries) | Self::Object(entries) => {
                write_all(f, "{ ", entries.iter(), " }", |(key, item), f| {
                    write_key(key, f)?;
                    item.fmt(f)
                })
            }
        }
    }
}

fn write_all<T>(
    f: &mut Formatter<'_>,
    open: &str,
    items: impl Iterator<Item = T>,
    close: &str,
    write: impl Fn(T, &mut Formatter<'_>) -> fmt::Result,
) -> fmt::Result {
    f.write_str(open)?;
    for (position, item) in items.enumerate() {
        if position > 0 {
            f.write_str(", ")?;
        }
        write(item, f)?;
    }
    f.write_str(close)
}

fn write_key(key: &str, f: &mut Formatter<'_>) -> fmt::Result {
    let is_name = key.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
        && key.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-'))
        && key != "for";
    if is_name { f.write_str(key) } else { write_string(key, f) }?;
    f.write_str(" = ")
}

/// Escapes whatever could break the line, steer a terminal or start a template.
fn write_string(text: &str, f: &mut Formatter<'_>) -> fmt::Result {
    f.write_char('"')?;
    let mut characters = text.chars().peekable();
    while let Some(character) = characters.next() {
        match character {
            '"' | '\\' | '\n' | '\r' | '\t' => write!(f, "{}", character.escape_default()),
            '$' | '%' if characters.peek() == Some(&'{') => write!(f, "{character}{character}"),
            ..' ' | '\x7f'..='\u{9f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => {
                write!(f, "\\u{:04x}", u32::from(character))
            }
            _ => f.write_char(character),
        }?;
    }
    f.write_char('"')
}

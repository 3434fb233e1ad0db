//! From values to JSON.

use std::fmt::Write;

use super::types::write_type;
use crate::convert::{conforming, misfit};
use crate::{Entries, Error, ErrorKind, Step, Text, Type, Value};

/// The text that core would save. A value that does not conform is converted first.
pub fn encode(value: &Value, ty: &Type) -> Result<Vec<u8>, Error> {
    let mut writer = Writer { out: String::new(), wraps_dynamic: true };
    writer.value(&*conforming(value, ty)?, ty)?;
    Ok(writer.out.into_bytes())
}

/// As the `jsonencode` function: no types are written.
pub fn encode_untyped(value: &Value) -> Result<Vec<u8>, Error> {
    let mut writer = Writer { out: String::new(), wraps_dynamic: false };
    writer.value(value, &Type::Dynamic)?;
    Ok(writer.out.into_bytes())
}

struct Writer {
    out: String,
    wraps_dynamic: bool,
}

impl Writer {
    fn value(&mut self, value: &Value, ty: &Type) -> Result<(), Error> {
        match (value, ty) {
            (Value::Unknown(..), _) => return Err(Error::invalid("value is not known")),
            (_, Type::Dynamic) if !value.has_type(ty) => self.dynamic(value)?,
            (Value::Null(_), _) => self.out.push_str("null"),
            (Value::Bool(flag), Type::Bool) => {
                self.out.push_str(if *flag { "true" } else { "false" })
            }
            (Value::Number(number), Type::Number) => {
                if number.is_infinite() {
                    let message = "cannot serialize infinity as JSON";
                    return Err(Error::new(ErrorKind::Infinity, message));
                }
                let _ = write!(self.out, "{number}");
            }
            (Value::String(text), Type::String) => write_string(text, &mut self.out),
            (Value::List(_, items), Type::List(element)) => {
                self.items(items, std::iter::repeat(&**element), Step::index)?;
            }
            (Value::Set(_, items), Type::Set(element)) => {
                self.items(items, std::iter::repeat(&**element), |_| Step::SetElement)?;
            }
            (Value::Tuple(items), Type::Tuple(types)) if items.len() == types.len() => {
                self.items(items, types.iter(), Step::index)?;
            }
            (Value::Map(_, entries), Type::Map(element)) => {
                self.entries(entries, std::iter::repeat(&**element), Step::Key)?;
            }
            (Value::Object(entries), Type::Object(object))
                if entries.iter().map(|(name, _)| name).eq(object.attributes.keys()) =>
            {
                self.entries(entries, object.attributes.values(), Step::Attribute)?;
            }
            _ => return Err(misfit(value, ty)),
        }
        Ok(())
    }

    fn dynamic(&mut self, value: &Value) -> Result<(), Error> {
        let ty = value.ty();
        if !self.wraps_dynamic {
            return self.value(value, &ty);
        }
        self.out.push_str(r#"{"value":"#);
        self.value(value, &ty)?;
        self.out.push_str(r#","type":"#);
        write_type(&ty, &mut self.out);
        self.out.push('}');
        Ok(())
    }

    fn items<'a>(
        &mut self,
        items: &[Value],
        types: impl Iterator<Item = &'a Type>,
        step: fn(usize) -> Step,
    ) -> Result<(), Error> {
        self.out.push('[');
        for (position, (item, ty)) in items.iter().zip(types).enumerate() {
            if position > 0 {
                self.out.push(',');
            }
            self.value(item, ty).map_err(|error| error.inside(step(position)))?;
        }
        self.out.push(']');
        Ok(())
    }

    fn entries<'a>(
        &mut self,
        entries: &Entries,
        types: impl Iterator<Item = &'a Type>,
        step: fn(Text) -> Step,
    ) -> Result<(), Error> {
        self.out.push('{');
        for (position, ((key, item), ty)) in entries.iter().zip(types).enumerate() {
            if position > 0 {
                self.out.push(',');
            }
            write_string(key, &mut self.out);
            self.out.push(':');
            self.value(item, ty).map_err(|error| error.inside(step(key.clone())))?;
        }
        self.out.push('}');
        Ok(())
    }
}

/// Escapes what Go escapes, which includes HTML's special characters.
pub(super) fn write_string(text: &str, out: &mut String) {
    out.push('"');
    let mut written = 0;
    for (position, character) in text.char_indices() {
        if !matches!(character, ..' ' | '"' | '\\' | '<' | '>' | '&' | '\u{2028}' | '\u{2029}') {
            continue;
        }
        out.push_str(&text[written..position]);
        written = position + character.len_utf8();
        match character {
            '"' | '\\' | '\n' | '\r' | '\t' => out.extend(character.escape_default()),
            '\x08' => out.push_str("\\b"),
            '\x0c' => out.push_str("\\f"),
            _ => drop(write!(out, "\\u{:04x}", u32::from(character))),
        }
    }
    out.push_str(&text[written..]);
    out.push('"');
}

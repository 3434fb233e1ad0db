//! From values to MessagePack.

use rmp::encode::{self as write, ByteBuf};
use unicode_normalization::char::is_combining_mark;

use super::unknown::{
    LOWER_BOUND, MAX_LENGTH, MIN_LENGTH, NULLNESS, PREFIX, REFINED_EXTENSION, UPPER_BOUND,
};
use crate::convert::{conforming, misfit};
use crate::{Error, Number, Refinements, Step, Type, Value};

const PLAIN_UNKNOWN: [u8; 3] = [0xd4, 0, 0];
const MAX_PREFIX_BYTES: usize = 256;

/// The bytes that core would send. A value that does not conform is converted first.
pub fn encode(value: &Value, ty: &Type) -> Result<Vec<u8>, Error> {
    let mut out = Writer::default();
    out.value(&*conforming(value, ty)?, ty)?;
    Ok(out.0.into_vec())
}

/// Writing to memory can't fail, so the results of `rmp` are dropped.
#[derive(Default)]
struct Writer(ByteBuf);

impl Writer {
    fn value(&mut self, value: &Value, ty: &Type) -> Result<(), Error> {
        match (value, ty) {
            (_, Type::Dynamic) if !value.has_type(ty) => {
                let ty = value.ty();
                self.array(2);
                let _ = write::write_bin(&mut self.0, ty.to_json().as_bytes());
                self.value(value, &ty)?;
            }
            (Value::Null(_), _) => drop(write::write_nil(&mut self.0)),
            (Value::Unknown(_, Some(known)), _) if *ty != Type::Dynamic => self.refined(known),
            (Value::Unknown(..), _) => self.raw(&PLAIN_UNKNOWN),
            (Value::Bool(flag), Type::Bool) => self.bool(*flag),
            (Value::Number(number), Type::Number) => self.number(number),
            (Value::String(text), Type::String) => self.text(text),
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
                self.map(entries.len());
                for (key, item) in entries.iter() {
                    self.text(key);
                    self.value(item, element).map_err(|e| e.inside(Step::Key(key.clone())))?;
                }
            }
            (Value::Object(entries), Type::Object(object))
                if entries.len() == object.attributes.len() =>
            {
                self.map(entries.len());
                for ((key, item), (name, attribute)) in entries.iter().zip(&object.attributes) {
                    if key != name {
                        return Err(misfit(value, ty));
                    }
                    self.text(key);
                    self.value(item, attribute)
                        .map_err(|e| e.inside(Step::Attribute(key.clone())))?;
                }
            }
            _ => return Err(misfit(value, ty)),
        }
        Ok(())
    }

    fn items<'a>(
        &mut self,
        items: &[Value],
        types: impl Iterator<Item = &'a Type>,
        step: fn(usize) -> Step,
    ) -> Result<(), Error> {
        self.array(items.len());
        for (position, (item, ty)) in items.iter().zip(types).enumerate() {
            self.value(item, ty).map_err(|error| error.inside(step(position)))?;
        }
        Ok(())
    }

    fn number(&mut self, number: &Number) {
        if let Some(int) = number.to_i64() {
            self.int(int);
        } else if let Some(float) = number.as_exact_fraction() {
            let _ = write::write_f64(&mut self.0, float);
        } else {
            self.text(&number.to_string());
        }
    }

    fn refined(&mut self, known: &Refinements) {
        let mut fields = Self::default();
        let mut count = 0;
        let mut field = |key: i64, write: &dyn Fn(&mut Self)| {
            count += 1;
            fields.int(key);
            write(&mut fields);
        };
        if known.not_null {
            field(NULLNESS, &|out| out.bool(false));
        }
        if !known.prefix.is_empty() {
            field(PREFIX, &|out| out.text(shortened(&known.prefix)));
        }
        for (key, bound) in [(LOWER_BOUND, &known.lower), (UPPER_BOUND, &known.upper)] {
            if let Some(bound) = bound {
                field(key, &|out| {
                    out.array(2);
                    out.number(&bound.value);
                    out.bool(bound.inclusive);
                });
            }
        }
        let least = Some(known.min_length).filter(|least| *least > 0);
        for (key, length) in [(MIN_LENGTH, least), (MAX_LENGTH, known.max_length)] {
            if let Some(length) = length {
                field(key, &|out| out.int(length.try_into().unwrap_or(i64::MAX)));
            }
        }
        if count == 0 {
            return self.raw(&PLAIN_UNKNOWN);
        }
        let fields = fields.0.as_slice();
        // So few fields always have a header of one byte.
        let _ =
            write::write_ext_meta(&mut self.0, 1 + fields.len() as u32, REFINED_EXTENSION as i8);
        self.map(count);
        self.raw(fields);
    }

    fn raw(&mut self, bytes: &[u8]) {
        self.0.as_mut_vec().extend_from_slice(bytes);
    }

    fn bool(&mut self, flag: bool) {
        let _ = write::write_bool(&mut self.0, flag);
    }

    fn int(&mut self, int: i64) {
        let _ = write::write_sint(&mut self.0, int);
    }

    fn text(&mut self, text: &str) {
        let _ = write::write_str(&mut self.0, text);
    }

    fn array(&mut self, length: usize) {
        let _ = write::write_array_len(&mut self.0, length as u32);
    }

    fn map(&mut self, length: usize) {
        let _ = write::write_map_len(&mut self.0, length as u32);
    }
}

/// Cuts a long prefix, and drops a last character that later text could still combine with.
fn shortened(prefix: &str) -> &str {
    const DELIMITERS: &str = "-_:;/\\,.(){}[]|?!~ \t@#$%^&*+\"'";
    if prefix.len() <= MAX_PREFIX_BYTES {
        return prefix;
    }
    let end = (0..MAX_PREFIX_BYTES).rfind(|end| prefix.is_char_boundary(*end)).unwrap_or(0);
    let cut = &prefix[..end];
    if cut.ends_with(|last| DELIMITERS.contains(last)) {
        return cut;
    }
    let last_base = cut.char_indices().rfind(|(_, character)| !is_combining_mark(*character));
    &cut[..last_base.map_or(0, |(start, _)| start)]
}

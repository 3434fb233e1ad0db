//! Reading unknown values, which travel as extensions.

use std::cmp::Ordering;

use super::decode::Decoder;
use super::reader::Reader;
use crate::{Bound, Error, ErrorKind, Refinements, Text, Type, Value};

pub(super) const REFINED_EXTENSION: u8 = 12;
pub(super) const NULLNESS: i64 = 1;
pub(super) const PREFIX: i64 = 2;
pub(super) const LOWER_BOUND: i64 = 3;
pub(super) const UPPER_BOUND: i64 = 4;
pub(super) const MIN_LENGTH: i64 = 5;
pub(super) const MAX_LENGTH: i64 = 6;

/// go-cty's own limit.
const MAX_BODY_BYTES: usize = 1024;

fn malformed(problem: &str) -> Error {
    Error::invalid(format!("invalid refinement of an unknown value: {problem}"))
}

fn contradiction(subject: &str) -> Error {
    Error::crash(format!("the refinements of an unknown value disagree about its {subject}"))
}

impl Decoder<'_> {
    pub(super) fn unknown(&mut self, ty: &Type, depth: usize) -> Result<Value, Error> {
        let cut_short = || Error::invalid("the data ends inside an unknown value");
        let (kind, length) = self.reader.extension_header().ok_or_else(cut_short)?;
        if length > 1 && kind != REFINED_EXTENSION {
            let message = format!("unsupported extension type {kind:#04x} with length {length}");
            return Err(Error::invalid(message));
        }
        if length > MAX_BODY_BYTES {
            return Err(malformed(&format!("it is longer than {MAX_BODY_BYTES} bytes")));
        }
        let body = self.reader.take(length).ok_or_else(cut_short)?;
        if length <= 1 {
            return Ok(Value::unknown(ty.clone()));
        }
        let outer = std::mem::replace(&mut self.reader, Reader(body));
        let value = self.refined(ty, depth);
        self.reader = outer;
        value
    }

    fn refined(&mut self, ty: &Type, depth: usize) -> Result<Value, Error> {
        let count = self.reader.map_length().ok_or_else(|| malformed("it is not a map"))?;
        if *ty == Type::Dynamic {
            return Ok(Value::unknown(Type::Dynamic));
        }
        let mut known = Refinements::default();
        let mut nullness = None;
        for _ in 0..count {
            match self.reader.int().ok_or_else(|| malformed("a key is not an integer"))? {
                NULLNESS => {
                    let null =
                        self.reader.bool().ok_or_else(|| malformed("nullness is no bool"))?;
                    if nullness.replace(null) == Some(!null) {
                        return Err(contradiction("being null"));
                    }
                }
                PREFIX if *ty == Type::String => self.prefix(&mut known)?,
                key @ (LOWER_BOUND | UPPER_BOUND) if *ty == Type::Number => {
                    narrow_range(&mut known, key, self.bound(depth)?)?;
                }
                key @ (MIN_LENGTH | MAX_LENGTH) if ty.element().is_some() => {
                    let length =
                        self.reader.int().ok_or_else(|| malformed("a length is no integer"));
                    narrow_length(&mut known, key, length?)?;
                }
                key @ PREFIX..=MAX_LENGTH => {
                    return Err(malformed(&format!(
                        "key {key} does not suit {}",
                        ty.friendly_name()
                    )));
                }
                // go-cty leaves the value of a foreign key unread, and takes it for the next key.
                _ => {}
            }
        }
        if nullness == Some(true) {
            return Ok(Value::Null(ty.clone()));
        }
        known.not_null = nullness.is_some();
        if let (Type::List(_), Some(length)) = (ty, known.exact_length()) {
            self.builder.spend(usize::try_from(length).unwrap_or(usize::MAX))?;
        }
        Ok(Value::refined(ty.clone(), known))
    }

    fn prefix(&mut self, known: &mut Refinements) -> Result<(), Error> {
        let text = self.reader.bytes().and_then(|bytes| str::from_utf8(bytes).ok());
        let prefix = Text::from(text.ok_or_else(|| malformed("the prefix is no UTF-8 string"))?);
        if prefix.starts_with(known.prefix.as_str()) {
            known.prefix = prefix;
        } else if !known.prefix.starts_with(prefix.as_str()) {
            return Err(contradiction("prefix"));
        }
        Ok(())
    }

    fn bound(&mut self, depth: usize) -> Result<Bound, Error> {
        let pair = self.value(&Type::tuple([Type::Number, Type::Bool]), depth + 1);
        match pair.as_ref().map(Value::items) {
            Ok(Some([Value::Number(value), Value::Bool(inclusive)])) => {
                Ok(Bound { value: value.clone(), inclusive: *inclusive })
            }
            Ok(Some([])) => Err(Error::crash("a bound of an unknown number is an empty array")),
            Err(error) if error.kind != ErrorKind::Invalid => {
                Err(Error::new(error.kind, &error.message))
            }
            _ => Err(malformed("a bound is not [number, bool]")),
        }
    }
}

fn narrow_range(known: &mut Refinements, key: i64, new: Bound) -> Result<(), Error> {
    let (slot, inwards) = match key {
        LOWER_BOUND => (&mut known.lower, Ordering::Greater),
        _ => (&mut known.upper, Ordering::Less),
    };
    let is_tighter = slot.as_ref().is_none_or(|old| match new.value.cmp(&old.value) {
        Ordering::Equal => old.inclusive || !new.inclusive,
        direction => direction == inwards,
    });
    if is_tighter {
        *slot = Some(new);
    }
    // go-cty lets two exclusive bounds meet, though nothing lies between them.
    if let (Some(lower), Some(upper)) = (&known.lower, &known.upper)
        && (lower.value > upper.value
            || (lower.value == upper.value && lower.inclusive != upper.inclusive))
    {
        return Err(contradiction("range"));
    }
    Ok(())
}

fn narrow_length(known: &mut Refinements, key: i64, length: i64) -> Result<(), Error> {
    match (key, u64::try_from(length)) {
        (MIN_LENGTH, length) => known.min_length = known.min_length.max(length.unwrap_or(0)),
        (_, Ok(length)) => known.max_length = Some(length.min(known.max_length.unwrap_or(length))),
        (_, Err(_)) => return Err(contradiction("length")),
    }
    if known.max_length.is_some_and(|max| max < known.min_length) {
        return Err(contradiction("length"));
    }
    Ok(())
}

//! What the two decoders share: limits, text, and putting collections together.

use std::borrow::Cow;
use std::sync::Arc;

use crate::conformance::element_type;
use crate::{Entries, Error, ErrorKind, NumberError, Path, Step, Text, Type, Value, set};

/// How deep a decoded value or type may nest. It keeps every recursion within a thread's stack.
pub const MAX_DEPTH: usize = 256;
/// How many values a message may stand for without spelling them out, beyond one for each of its
/// bytes.
pub(crate) const MAX_EXPANSION: usize = 500_000;
/// Text is weighed against that allowance at this rate.
const BYTES_PER_VALUE: usize = 16;
const MAX_INVALID_UTF8_PATHS: usize = 1_000;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Decoded {
    pub value: Value,
    /// The strings and map keys in which invalid bytes were each replaced by U+FFFD.
    pub invalid_utf8: Vec<Path>,
}

pub(crate) fn check_depth(depth: usize) -> Result<(), Error> {
    if depth > MAX_DEPTH {
        return Err(Error::new(ErrorKind::Limit, format!("nested more than {MAX_DEPTH} deep")));
    }
    Ok(())
}

/// Replaces each invalid byte, as Go does. Rust's own repair replaces whole sequences.
pub(crate) fn repair_utf8(bytes: &[u8]) -> Cow<'_, str> {
    if let Ok(text) = str::from_utf8(bytes) {
        return Cow::Borrowed(text);
    }
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        text.extend(chunk.invalid().iter().map(|_| char::REPLACEMENT_CHARACTER));
    }
    Cow::Owned(text)
}

/// The state of one decoding. Elements wait on its stacks until their collection is complete, so
/// no length header is ever trusted with an allocation.
pub(crate) struct Builder {
    pub items: Vec<Value>,
    pub entries: Vec<(Text, Value)>,
    invalid_utf8: Vec<Path>,
    allowance: usize,
    /// Counts the values whose type may not be the declared one. While it stands still,
    /// collections need not look at the types of their elements.
    departures: usize,
}

/// Where a collection began.
#[derive(Clone, Copy)]
pub(crate) struct Start {
    pub items: usize,
    pub entries: usize,
    departures: usize,
}

impl Builder {
    pub fn new(input: &[u8]) -> Self {
        Self {
            items: Vec::new(),
            entries: Vec::new(),
            invalid_utf8: Vec::new(),
            allowance: MAX_EXPANSION + input.len(),
            departures: 0,
        }
    }

    pub fn finish(self, value: Value) -> Decoded {
        Decoded { value, invalid_utf8: self.invalid_utf8 }
    }

    pub fn start(&self) -> Start {
        Start { items: self.items.len(), entries: self.entries.len(), departures: self.departures }
    }

    pub fn note_other_type(&mut self) {
        self.departures += 1;
    }

    pub fn note_invalid_utf8(&mut self) {
        if self.invalid_utf8.len() < MAX_INVALID_UTF8_PATHS {
            self.invalid_utf8.push(Path::default());
        }
    }

    /// Taken before a child is decoded, for [`Self::place`].
    pub fn mark(&self) -> usize {
        self.invalid_utf8.len()
    }

    /// Puts a child's step before the paths of whatever it reported since `mark`.
    #[inline]
    pub fn place(
        &mut self,
        mark: usize,
        child: Result<Value, Error>,
        step: impl Fn() -> Step,
    ) -> Result<Value, Error> {
        for path in &mut self.invalid_utf8[mark..] {
            path.0.insert(0, step());
        }
        child.map_err(|error| error.inside(step()))
    }

    /// Accounts for values that the input implies without holding them.
    pub fn spend(&mut self, values: usize) -> Result<(), Error> {
        self.allowance = self.allowance.checked_sub(values).ok_or_else(|| {
            Error::new(ErrorKind::Limit, "the data expands to far more than its own size")
        })?;
        Ok(())
    }

    pub fn spend_on_text(&mut self, bytes: usize) -> Result<(), Error> {
        self.spend(bytes / BYTES_PER_VALUE)
    }

    pub fn number(&mut self, text: &str) -> Result<Value, Error> {
        let number: crate::Number = text.parse().map_err(|error| match error {
            NumberError::OutOfRange => Error::new(ErrorKind::Limit, error.to_string()),
            _ => Error::invalid("number is required"),
        })?;
        self.spend_on_text(number.padding())?;
        Ok(Value::Number(number))
    }

    pub fn list(&mut self, start: Start, declared: &Arc<Type>) -> Result<Value, Error> {
        let element = self.settle_type(start, declared, |position, _| Step::index(position))?;
        Ok(Value::List(element, self.items.drain(start.items..).collect()))
    }

    pub fn set(&mut self, start: Start, declared: &Arc<Type>) -> Result<Value, Error> {
        let element = self.settle_type(start, declared, |_, _| Step::SetElement)?;
        Ok(Value::Set(element, set::arrange(self.items.split_off(start.items))))
    }

    pub fn tuple(&mut self, start: Start) -> Value {
        Value::Tuple(self.items.drain(start.items..).collect())
    }

    pub fn map(&mut self, start: Start, declared: &Arc<Type>) -> Result<Value, Error> {
        self.sort_entries(start);
        let step = |_, key: Option<&Text>| key.cloned().map_or(Step::SetElement, Step::Key);
        let element = self.settle_type(start, declared, step)?;
        Ok(Value::Map(element, Entries::from_sorted(self.entries.drain(start.entries..))))
    }

    /// The entries must be sorted.
    pub fn object(&mut self, start: Start) -> Value {
        Value::Object(Entries::from_sorted(self.entries.drain(start.entries..)))
    }

    /// Sorts the waiting entries and keeps the last of each key. Gives a key that was repeated.
    pub fn sort_entries(&mut self, start: Start) -> Option<Text> {
        let entries = &mut self.entries[start.entries..];
        if entries.is_sorted_by(|a, b| a.0 < b.0) {
            return None;
        }
        entries.sort_by(|a, b| a.0.cmp(&b.0));
        let repeated = entries.windows(2).find(|pair| pair[0].0 == pair[1].0)?[0].0.clone();
        let mut latest_first: Vec<_> = self.entries.drain(start.entries..).rev().collect();
        latest_first.dedup_by(|a, b| a.0 == b.0);
        self.entries.extend(latest_first.into_iter().rev());
        Some(repeated)
    }

    /// The one type of the waiting elements, which untyped nulls and unknowns then take.
    fn settle_type(
        &mut self,
        start: Start,
        declared: &Arc<Type>,
        step: fn(usize, Option<&Text>) -> Step,
    ) -> Result<Arc<Type>, Error> {
        if self.departures == start.departures {
            return Ok(declared.clone());
        }
        let (items, entries) = (&mut self.items[start.items..], &mut self.entries[start.entries..]);
        let ty = element_type(items.iter().chain(entries.iter().map(|entry| &entry.1)), declared);
        let keyed = entries.iter_mut().map(|(key, item)| (Some(&*key), item));
        let mut adopted = 0_usize;
        for (position, (key, item)) in
            items.iter_mut().map(|item| (None, item)).chain(keyed).enumerate()
        {
            if item.adopt(&ty) {
                adopted += 1;
            } else if !item.has_type(&ty) {
                return Err(mixed_types(&ty, &item.ty()).inside(step(position, key)));
            }
        }
        if adopted > 0 {
            // Each of them is encoded again with the whole type beside it.
            self.spend_on_text(adopted.saturating_mul(ty.to_json().len()))?;
        }
        Ok(if ty == **declared { declared.clone() } else { Arc::new(ty) })
    }
}

fn mixed_types(first: &Type, other: &Type) -> Error {
    let (first, other) = (first.friendly_name(), other.friendly_name());
    let another = if first == other { "a different " } else { "" };
    Error::crash(format!("inconsistent element types: {first}, then {another}{other}"))
}

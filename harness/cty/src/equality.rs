//! Core's three-valued equality.

use crate::set::{Content, label};
use crate::{Entries, Value};

impl Value {
    /// Whether two values are equal, or `None` if unknowns leave that open. Any two nulls are
    /// equal; other values of different types never are.
    pub fn equals(&self, other: &Value) -> Option<bool> {
        if self.is_composite() && other.is_composite() {
            let other_type = other.ty();
            if self.has_open_type() || other.has_open_type() {
                let own_type = self.ty();
                let may_match = own_type.conformance(&other_type).is_empty()
                    || other_type.conformance(&own_type).is_empty();
                return if may_match { None } else { Some(false) };
            }
            if !self.has_type(&other_type) {
                return Some(false);
            }
        }
        equal_contents(self, other)
    }

    fn is_composite(&self) -> bool {
        self.items().is_some() || self.entries().is_some()
    }

    /// Whether an unknown inside has yet to get its type.
    fn has_open_type(&self) -> bool {
        match self {
            Self::Unknown(ty, _) => ty.has_dynamic(),
            _ => self.children().any(Self::has_open_type),
        }
    }
}

/// Composite values are known to have one type here.
fn equal_contents(a: &Value, b: &Value) -> Option<bool> {
    match (a, b) {
        (Value::Unknown(..), Value::Unknown(..)) => None,
        (unknown @ Value::Unknown(ty, _), known) | (known, unknown @ Value::Unknown(ty, _)) => {
            let type_fits = known.is_null() || ty.has_dynamic() || known.has_type(ty);
            if type_fits && unknown.could_become(known) { None } else { Some(false) }
        }
        (Value::Null(_), Value::Null(_)) => Some(true),
        (Value::List(_, a), Value::List(_, b)) | (Value::Tuple(a), Value::Tuple(b)) => {
            if a.len() != b.len() {
                return Some(false);
            }
            let mut answers = a.iter().zip(b.iter()).map(|(a, b)| equal_contents(a, b));
            answers.find(|answer| *answer != Some(true)).unwrap_or(Some(true))
        }
        (Value::Set(..), Value::Set(..)) => equal_sets(a, b),
        (Value::Map(_, a), Value::Map(_, b)) | (Value::Object(a), Value::Object(b)) => {
            equal_entries(a, b)
        }
        _ => Some(a == b),
    }
}

/// As in go-cty, only an element that is itself unknown leaves the answer open. One that holds an
/// unknown deeper down makes the sets differ.
fn equal_sets(a: &Value, b: &Value) -> Option<bool> {
    if !a.children().chain(b.children()).all(Value::is_known) {
        return None;
    }
    let known = a.is_wholly_known() && b.is_wholly_known();
    // go-cty looks elements up by label, so a set of 0 differs from a set of -0.
    Some(known && (a == b || Content::of(a) == Content::of(b)) && label(a) == label(b))
}

/// go-cty visits entries in random order and stops at a difference or an unknown. Here a
/// difference always wins.
fn equal_entries(a: &Entries, b: &Entries) -> Option<bool> {
    if !a.iter().map(|(key, _)| key).eq(b.iter().map(|(key, _)| key)) {
        return Some(false);
    }
    let mut answer = Some(true);
    for (a, b) in a.values().zip(b.values()) {
        match equal_contents(a, b) {
            Some(true) => {}
            Some(false) => return Some(false),
            None => answer = None,
        }
    }
    answer
}

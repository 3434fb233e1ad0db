//! What is known of unknown values.

use std::sync::Arc;

use crate::decoding::MAX_EXPANSION;
use crate::{Bound, Number, Refinements, Type, Value};

impl Refinements {
    /// The length of the collection, if it is certain and the collection is not null.
    pub(crate) fn exact_length(&self) -> Option<u64> {
        self.max_length.filter(|max| self.not_null && *max == self.min_length)
    }

    /// Without the parts that say nothing about this type.
    fn suited_to(self, ty: &Type) -> Self {
        let plain = Self { not_null: self.not_null, ..Self::default() };
        match ty {
            Type::Dynamic => Self::default(),
            Type::String => Self { prefix: self.prefix, ..plain },
            Type::Number => Self { lower: self.lower, upper: self.upper, ..plain },
            Type::List(_) | Type::Set(_) | Type::Map(_) => Self {
                min_length: self.min_length,
                max_length: self.max_length.filter(|max| *max < i64::MAX as u64),
                ..plain
            },
            Type::Bool | Type::Tuple(_) | Type::Object(_) => plain,
        }
    }

    /// go-cty takes a missing bound for an infinity that is itself left out.
    fn admits_number(&self, number: &Number) -> bool {
        let above = match &self.lower {
            Some(Bound { value, inclusive }) => number > value || (*inclusive && number == value),
            None => *number != Number::infinity(true),
        };
        let below = match &self.upper {
            Some(Bound { value, inclusive }) => number < value || (*inclusive && number == value),
            None => *number != Number::infinity(false),
        };
        above && below
    }

    fn lies_below(&self, other: &Self) -> bool {
        matches!((&self.upper, &other.lower), (Some(upper), Some(lower)) if upper.value < lower.value)
    }
}

impl Value {
    /// An unknown with these refinements, or the known value that they pin down.
    pub fn refined(ty: Type, refinements: Refinements) -> Self {
        let known = refinements.suited_to(&ty);
        if let (true, Some(lower), Some(upper)) = (known.not_null, &known.lower, &known.upper)
            && lower.inclusive
            && lower == upper
        {
            return Self::Number(lower.value.clone());
        }
        let unknowns = |element: &Type, count: u64| {
            std::iter::repeat_n(Self::unknown(element.clone()), count as usize).collect()
        };
        match (&ty, known.exact_length()) {
            (Type::List(element), Some(count)) if count <= MAX_EXPANSION as u64 => {
                Self::List(element.clone(), unknowns(element, count))
            }
            (Type::Set(element), Some(count @ (0 | 1))) => {
                Self::Set(element.clone(), unknowns(element, count))
            }
            (Type::Map(element), Some(0)) => Self::Map(element.clone(), Default::default()),
            _ if known == Refinements::default() => Self::unknown(ty),
            _ => Self::Unknown(ty, Some(Arc::new(known))),
        }
    }

    pub fn refinements(&self) -> Option<&Refinements> {
        match self {
            Self::Unknown(_, refinements) => refinements.as_deref(),
            _ => None,
        }
    }

    /// False only if this unknown certainly can't turn out to be `actual`. A known value could
    /// become whatever it might equal.
    pub fn could_become(&self, actual: &Value) -> bool {
        let Self::Unknown(ty, known) = self else { return self.equals(actual) != Some(false) };
        if actual.is_null() {
            return !known.as_ref().is_some_and(|known| known.not_null);
        }
        if !actual.conformance(ty).is_empty() {
            return false;
        }
        let Some(known) = known else { return true };
        match actual {
            Self::String(text) => text.starts_with(known.prefix.as_str()),
            Self::Number(number) => known.admits_number(number),
            Self::Unknown(Type::Number, Some(other)) => {
                !known.lies_below(other) && !other.lies_below(known)
            }
            _ => {
                let (least, most) = actual.length_range();
                most.is_none_or(|most| most >= known.min_length)
                    && known.max_length.is_none_or(|max| least <= max)
            }
        }
    }

    /// The least and greatest number of elements this value may end up with. A set shrinks if
    /// its unknowns turn out equal. Null and primitives have none.
    pub fn length_range(&self) -> (u64, Option<u64>) {
        let count = match self {
            Self::Unknown(Type::Tuple(elements), _) => elements.len(),
            Self::Unknown(Type::Object(object), _) => object.attributes.len(),
            Self::Unknown(_, Some(known)) => return (known.min_length, known.max_length),
            Self::Unknown(_, None) => return (0, None),
            Self::Set(_, items) if !self.is_wholly_known() => return (1, Some(items.len() as u64)),
            Self::List(_, items) | Self::Set(_, items) | Self::Tuple(items) => items.len(),
            Self::Map(_, entries) | Self::Object(entries) => entries.len(),
            _ => 0,
        } as u64;
        (count, Some(count))
    }
}

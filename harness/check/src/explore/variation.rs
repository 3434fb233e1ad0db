//! The changes that a template's `vary` can make at one place of a configuration.

use cty::{Number, Type, Value};

use crate::synth::{Draft, Form, Place, Role, Synth};

/// Sizes between a thousand and 2^53 are left out: they only make a provider slow.
const NUMBERS: &[&str] = &[
    "0",
    "-1",
    "100",
    "0.5",
    "9007199254740993",
    "9223372036854775807",
    "-9223372036854775808",
    HUGE,
];

/// No number type of Go's holds it.
pub(super) const HUGE: &str = "1e400";

const TEXTS: &[&str] = &[
    "€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€",
    "a",
    " Mixed Case\n",
    "-1",
    "null",
    "a/b:c,d=%s\\\"",
    "99999999999999999999",
];

/// How many members of an enumeration are tried.
const MAX_CHOICES: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Variation {
    Typical,
    Other,
    Absent,
    Unknown,
    UnknownOther,
    UnknownBlock,
    Null,
    NullElement,
    Empty,
    EmptyElement,
    EmptyBlock,
    Repeated,
    Number,
    Text,
}

/// Whether it is one of the odd values that a variation writes.
pub(super) fn is_probe(value: &Value) -> bool {
    match value {
        Value::Number(number) => {
            NUMBERS.iter().any(|it| it.parse().is_ok_and(|it: Number| it == *number))
        }
        Value::String(text) => text.is_empty() || TEXTS.contains(&text.as_str()),
        _ => false,
    }
}

fn required<'s>(object: &Place<'s>) -> impl Iterator<Item = Place<'s>> {
    object.children().into_iter().filter(Place::is_required)
}

pub(super) fn blank_of(place: &Place<'_>) -> Option<Draft> {
    match place.form {
        Form::Typed(Type::String) => Some(Draft::text("")),
        Form::Typed(Type::List(_) | Type::Set(_)) => Some(Draft::Items(Vec::new())),
        Form::Typed(Type::Map(_)) => Some(Draft::empty_object()),
        _ => None,
    }
}

/// To the legacy SDK, a block whose required values are all blank is as empty as one without any.
fn can_be_blank(object: &Place<'_>) -> bool {
    required(object).next().is_some() && required(object).all(|child| blank_of(&child).is_some())
}

impl Variation {
    /// Each with its name, and with its share of a budget that doesn't cover everything.
    pub const ALL: [(Self, &str, u32); 14] = [
        (Self::Typical, "typical", 3),
        (Self::Other, "other", 3),
        (Self::Absent, "absent", 2),
        (Self::Unknown, "unknown", 4),
        (Self::UnknownOther, "unknown-other", 4),
        (Self::UnknownBlock, "unknown-block", 6),
        (Self::Null, "null", 1),
        (Self::NullElement, "null-element", 8),
        (Self::Empty, "empty", 4),
        (Self::EmptyElement, "empty-element", 4),
        (Self::EmptyBlock, "empty-block", 16),
        (Self::Repeated, "repeated", 1),
        (Self::Number, "number", 4),
        (Self::Text, "text", 3),
    ];

    pub fn is_unknown(self) -> bool {
        matches!(self, Self::Unknown | Self::UnknownOther | Self::UnknownBlock)
    }

    /// Whether it leaves a hole where the legacy SDK hands its provider a nil.
    pub fn is_structural(self) -> bool {
        matches!(self, Self::EmptyBlock | Self::NullElement)
    }

    /// At most how many values this has for the place; 0 if it doesn't fit there.
    pub fn count(self, place: &Place<'_>) -> usize {
        let is_element = matches!(place.role, Role::Element);
        let is_named = matches!(place.role, Role::Attribute(_) | Role::Field);
        let is_blocks = matches!(place.role, Role::Blocks(_));
        let is_primitive = matches!(place.form, Form::Typed(ty) if ty.is_primitive());
        let is_dynamic = place.has_type(&Type::Dynamic);
        let is_string = place.has_type(&Type::String);
        match self {
            Self::Typical if is_primitive && is_named => MAX_CHOICES,
            Self::Typical | Self::Other | Self::UnknownOther => (is_named || is_blocks).into(),
            Self::Absent => (!place.is_required()).into(),
            Self::Unknown if is_named && !place.is_required() => 2,
            Self::Unknown => (is_named || is_element).into(),
            Self::UnknownBlock => is_blocks.into(),
            Self::Null => (is_named && place.is_required()).into(),
            Self::NullElement => is_element.into(),
            Self::Empty if is_dynamic => 3,
            Self::Empty => (is_named && (is_string || place.is_collection())).into(),
            Self::EmptyElement => (is_element && (is_string || place.is_collection())).into(),
            Self::EmptyBlock if !matches!(place.form, Form::Object(_)) => 0,
            Self::EmptyBlock => 1 + usize::from(can_be_blank(place)),
            Self::Repeated => 2 * usize::from(place.is_collection()),
            Self::Number if place.has_type(&Type::Number) || is_dynamic => NUMBERS.len(),
            Self::Text if is_string => TEXTS.len(),
            Self::Number | Self::Text => 0,
        }
    }

    /// Changes a draft that holds a valid value at the place. Gives a word on what was written,
    /// or nothing if there is no such variant.
    pub fn apply(
        self,
        synth: &Synth<'_>,
        place: &Place<'_>,
        variant: usize,
        draft: &mut Draft,
    ) -> Option<String> {
        let current = draft.at(&place.path)?.clone();
        let is_primitive = matches!(place.form, Form::Typed(ty) if ty.is_primitive());
        let other = |skipped: usize| {
            let mut others =
                synth.choices(place).into_iter().filter(|value| Some(value) != current.as_value());
            if is_primitive {
                others.nth(skipped).map(Draft::Leaf)
            } else {
                Some(synth.typical(place, 1))
            }
        };
        let mut word = String::new();
        let value = match self {
            Self::Typical if variant > 0 => {
                // Only a bool or an enumeration has further values that take other paths.
                let is_listed = place.has_type(&Type::Bool) || synth.is_enumerated(place);
                let value = other(variant - 1).filter(|_| is_listed)?;
                word = value.as_value()?.to_string();
                value
            }
            Self::EmptyBlock if variant == 0 && can_be_blank(place) => {
                word.push_str("with blank values");
                let blank = |child: Place<'_>| Some((child.name.clone(), blank_of(&child)?));
                Draft::Entries(required(place).filter_map(blank).collect())
            }
            Self::Typical | Self::EmptyBlock => current,
            Self::Other => other(0)?,
            Self::Absent => return draft.remove(&place.path).then_some(word),
            Self::Unknown if variant > 0 => {
                word.push_str("null in the apply");
                Draft::Null.unknown()
            }
            Self::Unknown | Self::UnknownBlock => current.unknown(),
            Self::UnknownOther => other(0).unwrap_or(current).unknown(),
            Self::Null | Self::NullElement => Draft::Null,
            Self::Empty | Self::EmptyElement => match variant {
                0 if place.is_keyed() => Draft::empty_object(),
                0 if place.is_collection() => Draft::Items(Vec::new()),
                0 => Draft::text(""),
                1 => (word.push_str("tuple"), Draft::Items(Vec::new())).1,
                _ => (word.push_str("object"), Draft::empty_object()).1,
            },
            Self::Repeated => {
                let is_limited =
                    matches!(place.role, Role::Blocks(blocks) if blocks.max_items == 1);
                let Draft::Items(mut items) = current.clone() else { return None };
                let added = if variant == 0 {
                    synth.typical(&place.element()?, 1)
                } else {
                    items.first()?.clone()
                };
                word.push_str(if variant == 0 { "different" } else { "equal" });
                items.push(added);
                Some(Draft::Items(items)).filter(|_| !is_limited)?
            }
            Self::Number => {
                word.push_str(NUMBERS.get(variant)?);
                Draft::Leaf(Value::Number(word.parse::<Number>().ok()?))
            }
            Self::Text => {
                let text = TEXTS.get(variant)?;
                word = format!("{:?}", text.chars().take(12).collect::<String>());
                Draft::text(text)
            }
        };
        synth.set(draft, &place.path, value);
        Some(word)
    }
}

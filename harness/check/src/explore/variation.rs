//! The changes that a template's `vary` can make at one place of a configuration.

use cty::{Number, Type, Value};

use super::values::{self, MAX_EDGES, NUMBERS, SHAPES, TEXTS};
use crate::synth::{Draft, Form, MAX_SPELLINGS, MAX_WORDS, Place, Role, Synth, spellings};

/// How many members of an enumeration are tried.
const MAX_CHOICES: usize = 16;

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
    FullBlock,
    Named,
    Spelling,
    Edge,
    Shape,
    BesideChoice,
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

/// Each value of each enumeration in the object that holds the place. Those that must be set come first.
fn choices_beside<'s>(synth: &Synth<'s>, place: &Place<'_>) -> Vec<(Place<'s>, Value)> {
    let above = place.path.0.split_last().map_or(&[][..], |(_, above)| above);
    let mut siblings = synth.root.follow(above).0.children();
    siblings.retain(|it| it.has_type(&Type::String) && synth.is_enumerated(it));
    siblings.sort_by_key(|it| !it.is_required());
    let with_choices =
        |it: Place<'s>| synth.choices(&it).into_iter().map(move |value| (it.clone(), value));
    siblings.into_iter().flat_map(with_choices).collect()
}

/// The current value if we chose it, or else one that we would. An example's may be a secret, and
/// no mask would know it once it is rewritten.
fn made_up(synth: &Synth<'_>, place: &Place<'_>, current: &Draft) -> Option<Value> {
    let (choices, current) = (synth.choices(place), current.as_value()?);
    choices.iter().find(|it| *it == current).or(choices.first()).cloned()
}

impl Variation {
    pub const ALL: [(Self, &str); 20] = [
        (Self::Typical, "typical"),
        (Self::Other, "other"),
        (Self::Absent, "absent"),
        (Self::Unknown, "unknown"),
        (Self::UnknownOther, "unknown-other"),
        (Self::UnknownBlock, "unknown-block"),
        (Self::Null, "null"),
        (Self::NullElement, "null-element"),
        (Self::Empty, "empty"),
        (Self::EmptyElement, "empty-element"),
        (Self::EmptyBlock, "empty-block"),
        (Self::Repeated, "repeated"),
        (Self::Number, "number"),
        (Self::Text, "text"),
        (Self::FullBlock, "full-block"),
        (Self::Named, "named"),
        (Self::Spelling, "spelling"),
        (Self::Edge, "edge"),
        (Self::Shape, "shape"),
        (Self::BesideChoice, "beside-choice"),
    ];

    pub fn is_unknown(self) -> bool {
        matches!(self, Self::Unknown | Self::UnknownOther | Self::UnknownBlock | Self::BesideChoice)
    }

    /// Whether each block needs a case of its own. The first two leave a hole where the legacy
    /// SDK hands its provider a nil.
    pub fn is_for_each_block(self) -> bool {
        matches!(self, Self::EmptyBlock | Self::NullElement | Self::FullBlock)
    }

    /// Whether it makes its text of a valid one.
    pub fn rewrites(self) -> bool {
        matches!(self, Self::Spelling | Self::Edge)
    }

    /// Whether it writes what any user might.
    pub fn is_ordinary(self) -> bool {
        matches!(self, Self::Typical | Self::Other | Self::Absent | Self::Spelling)
    }

    /// Whether all that is known so far gives it a value, so that the place is worth making valid.
    pub fn has_material(self, synth: &Synth<'_>, place: &Place<'_>) -> bool {
        match self {
            Self::Named => {
                !synth.is_enumerated(place) && !synth.vocabulary.near(&place.name).is_empty()
            }
            Self::Edge => place.has_type(&Type::Number) || synth.bounds(place) != (None, None),
            Self::BesideChoice => !choices_beside(synth, place).is_empty(),
            _ => true,
        }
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
            Self::FullBlock => matches!(place.form, Form::Object(_)).into(),
            Self::Named if is_string && !place.sensitive => MAX_WORDS,
            Self::Spelling if is_string => MAX_SPELLINGS,
            Self::Edge if place.has_type(&Type::Number) => MAX_EDGES,
            Self::Edge if is_string => 2,
            Self::Shape if is_dynamic => SHAPES,
            Self::BesideChoice if is_blocks => 2 * MAX_CHOICES,
            Self::Number
            | Self::Text
            | Self::Named
            | Self::Spelling
            | Self::Edge
            | Self::Shape
            | Self::BesideChoice => 0,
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
            Self::Typical | Self::EmptyBlock | Self::FullBlock => current,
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
            Self::Named => {
                let sent = current.as_value().and_then(Value::as_str);
                let words = synth.vocabulary.near(&place.name).into_iter();
                word.push_str(words.filter(|it| Some(*it) != sent).nth(variant)?);
                Draft::text(&word)
            }
            Self::Spelling => {
                word = format!("{}", variant + 1);
                Draft::text(spellings(made_up(synth, place, &current)?.as_str()?).get(variant)?)
            }
            Self::Edge => {
                let valid = made_up(synth, place, &current)?;
                let valid = valid.as_str().unwrap_or_default();
                let edge = values::edges(synth, place, valid).into_iter().nth(variant)?;
                word = edge.0;
                edge.1
            }
            Self::Shape => {
                let (name, shape) = values::shapes().into_iter().nth(variant)?;
                word.push_str(name);
                shape
            }
            Self::BesideChoice => {
                let (sibling, choice) =
                    choices_beside(synth, place).into_iter().nth(variant / 2)?;
                let is_unknown = variant.is_multiple_of(2);
                let how = if is_unknown { "unknown" } else { "empty" };
                word = format!("{how} beside {} = {choice}", sibling.name);
                synth.set(draft, &sibling.path, Draft::Leaf(choice));
                if is_unknown { current.unknown() } else { synth.typical(place, 0) }
            }
        };
        synth.set(draft, &place.path, value);
        Some(word)
    }
}

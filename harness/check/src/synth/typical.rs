//! Chooses the values that a user might write.

use std::collections::{BTreeMap, BTreeSet};

use cty::{Path, Step, Type, Value};

use super::hints;
use super::place::{Form, MAP_KEY, Place, Role};
use super::{Draft, Vocabulary, stock};
use crate::model::schema::Block;
use crate::model::{Diagnostic, pattern};

/// Bounds what a schema's `min_items` can make us build.
pub(super) const MAX_ELEMENTS: usize = 16;

/// Only this much of a diagnostic is read, and only this many of them.
pub(super) const MAX_TEXT_CHARS: usize = 4_000;
pub(super) const MAX_ERRORS: usize = 32;

/// Builds configurations of one block, and learns what the provider accepts in them.
#[derive(Clone)]
pub struct Synth<'s> {
    pub root: Place<'s>,
    /// By path without indexes: the values that replaced a rejected one, best first.
    pub(super) accepted: BTreeMap<Path, Vec<Value>>,
    pub(super) rejected: BTreeMap<Path, Vec<Value>>,
    /// Optional things that the provider asked for.
    pub(super) demanded: BTreeSet<Path>,
    /// Optional things that were added as one of several choices and led nowhere.
    pub(super) dead_ends: BTreeSet<Path>,
    /// Blocks that were put into an empty one, to get past a crash.
    pub(super) fillers: BTreeSet<Path>,
    /// The least and the greatest number or length.
    bounds: BTreeMap<Path, (Option<f64>, Option<f64>)>,
    pub vocabulary: Vocabulary,
}

impl<'s> Synth<'s> {
    pub fn new(block: &'s Block) -> Self {
        Self {
            root: Place::root(block),
            accepted: BTreeMap::new(),
            rejected: BTreeMap::new(),
            demanded: BTreeSet::new(),
            dead_ends: BTreeSet::new(),
            fillers: BTreeSet::new(),
            bounds: BTreeMap::new(),
            vocabulary: Vocabulary::default(),
        }
    }

    /// What is required, and nothing else.
    pub fn minimal(&self) -> Draft {
        self.typical(&self.root, 0)
    }

    /// Values of a primitive that are likely to be accepted, best first. Never empty.
    pub fn choices(&self, place: &Place<'_>) -> Vec<Value> {
        let key = place.path.without_indexes();
        let mut choices = self.accepted.get(&key).cloned().unwrap_or_default();
        if choices.is_empty() {
            choices = guesses(place);
        }
        choices
    }

    /// Whether the place's choices are from the provider's diagnostics.
    pub fn is_repaired(&self, place: &Place<'_>) -> bool {
        self.accepted.contains_key(&place.path.without_indexes())
    }

    /// Whether the provider or its description has listed the place's values.
    pub fn is_enumerated(&self, place: &Place<'_>) -> bool {
        self.accepted.get(&place.path.without_indexes()).is_some_and(|values| values.len() > 1)
            || !hints::options(place.description, true).is_empty()
    }

    pub fn note_bounds(&mut self, errors: &[Diagnostic]) {
        for error in errors.iter().take(MAX_ERRORS) {
            let text = String::from_iter(error.to_string().chars().take(MAX_TEXT_CHARS));
            let (place, _) = self.root.follow(&error.path.0);
            if place.has_type(&Type::Number) || hints::is_about_length(&text) {
                let ((least, most), known) = (hints::bounds(&text), self.bounds(&place));
                self.bounds
                    .insert(place.path.without_indexes(), (known.0.or(least), known.1.or(most)));
            }
        }
    }

    pub fn bounds(&self, place: &Place<'_>) -> (Option<f64>, Option<f64>) {
        self.bounds.get(&place.path.without_indexes()).copied().unwrap_or_default()
    }

    /// A likely value for the place. Another `variant` gives another value where there is one.
    pub fn typical(&self, place: &Place<'_>, variant: usize) -> Draft {
        if let Some(element) = place.element() {
            let least = match place.role {
                Role::Blocks(blocks) => usize::try_from(blocks.min_items).unwrap_or(1),
                _ => 1,
            };
            return self.collection(place, &element, least.clamp(1, MAX_ELEMENTS), variant);
        }
        match place.form {
            Form::Typed(Type::Tuple(_)) => Draft::Items(
                place.children().iter().map(|item| self.typical(item, variant)).collect(),
            ),
            Form::Object(_) | Form::Typed(Type::Object(_)) => {
                let is_needed = |child: &Place<'_>| {
                    child.is_required()
                        || (!place.path.is_root()
                            && self.demanded.contains(&child.path.without_indexes()))
                };
                let children = place.children().into_iter().filter(is_needed);
                Draft::Entries(
                    children
                        .map(|child| (child.name.clone(), self.typical(&child, variant)))
                        .collect(),
                )
            }
            _ => {
                let choices = self.choices(place);
                choices
                    .get(variant % choices.len().max(1))
                    .cloned()
                    .map_or(Draft::Null, Draft::Leaf)
            }
        }
    }

    /// A collection of `length` elements that differ where they can.
    pub fn collection(
        &self,
        place: &Place<'_>,
        element: &Place<'_>,
        length: usize,
        variant: usize,
    ) -> Draft {
        let items = (0..length).map(|index| self.typical(element, variant + index));
        if !place.is_keyed() {
            return Draft::Items(items.collect());
        }
        let key = |index| if index == 0 { MAP_KEY.to_owned() } else { format!("{MAP_KEY}{index}") };
        Draft::Entries(items.enumerate().map(|(index, item)| (key(index).into(), item)).collect())
    }

    /// Writes a typical value at the place. A block takes the place of a filler beside it, since
    /// those are often alternatives, of which a provider looks only at the first.
    pub fn add(&self, draft: &mut Draft, place: &Place<'_>) {
        let above = |path: &Path| path.0.split_last().map(|(_, above)| above.to_vec());
        if matches!(place.form, Form::Many(..)) {
            let beside = self.fillers.iter().filter(|it| above(it) == above(&place.path));
            beside.for_each(|filler| _ = draft.remove(filler));
        }
        self.set(draft, &place.path, self.typical(place, 0));
    }

    /// Writes `value` at the path, and around it whatever blocks it needs to stand in.
    pub fn set(&self, draft: &mut Draft, path: &Path, value: Draft) {
        self.set_below(&self.root, draft, &path.0, value);
    }

    fn set_below(&self, place: &Place<'_>, draft: &mut Draft, steps: &[Step], value: Draft) {
        let Some((step, rest)) = steps.split_first() else {
            *draft = value;
            return;
        };
        let Some(inner) = place.child(step) else { return };
        let is_container = |draft: &&mut Draft| {
            matches!(draft, Draft::Items(_) | Draft::Entries(_) | Draft::Unknown(_))
        };
        if let Some(child) = draft.child_mut(step).filter(is_container) {
            return self.set_below(&inner, child, rest, value);
        }
        let mut child = if rest.is_empty() { Draft::Null } else { self.typical(&inner, 0) };
        self.set_below(&inner, &mut child, rest, value);
        draft.put(step, child);
    }
}

fn guesses(place: &Place<'_>) -> Vec<Value> {
    let name = place.name.as_str();
    let listed = hints::options(place.description, true);
    if place.has_type(&Type::Bool) {
        return vec![Value::Bool(true), Value::Bool(false)];
    }
    if place.has_type(&Type::Number) {
        let first = match () {
            () if pattern!(r"(^|_)port$").is_match(name) => 443,
            () if pattern!(r"(^|_)(max|maximum|length)(_|$)").is_match(name) => 12,
            () => 1,
        };
        let listed = listed.iter().filter_map(|option| option.parse().ok());
        return listed.chain([first, first + 1, first + 2]).map(Value::int).collect();
    }
    let by_name = stock::for_name(name);
    let texts: Vec<String> = if !listed.is_empty() {
        listed
    } else if !by_name.is_empty() {
        by_name.iter().map(|text| (*text).to_owned()).collect()
    } else if place.sensitive {
        // Distinct enough to be recognised in a log.
        let tag =
            name.bytes().fold(0u16, |tag, byte| tag.wrapping_mul(31).wrapping_add(byte.into()));
        (1..=2).map(|serial| format!("Dummy{serial}Secret{tag:05}")).collect()
    } else {
        stock::PLAIN.iter().take(2).map(|text| (*text).to_owned()).collect()
    };
    texts.into_iter().map(Value::string).collect()
}

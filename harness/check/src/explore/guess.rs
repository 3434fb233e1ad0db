//! The state that an object might have, had its create got through.

use std::collections::{BTreeMap, BTreeSet};

use cty::{Path, Step, Text, Type, Value};
use serde::{Deserialize, Serialize};

use crate::model::schema::Block;
use crate::scenario::StoredState;
use crate::synth::{Draft, Form, Place, Synth, UUID, id_of_many_parts};

/// What a computed text may have to be, when the provider rejects it.
pub(super) const OTHER_FORMS: [&str; 4] = ["2021-01-01T01:01:01Z", UUID, "1", "{}"];

/// What the state holds before the first step of a history.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub(super) enum Start {
    Guessed,
    Old { version: i64, without: BTreeSet<String> },
}

#[derive(Clone)]
pub(super) struct Guess {
    pub attributes: BTreeMap<Text, Value>,
    /// The attributes that the plan left open, in whole or in part, as it had them.
    open: BTreeMap<Text, Value>,
}

fn entries_of(object: &Value) -> BTreeMap<Text, Value> {
    let entries = object.entries().into_iter().flat_map(|entries| entries.iter());
    entries.map(|(name, value)| (name.clone(), value.clone())).collect()
}

fn last_name(path: &Path) -> Text {
    let name_of =
        |step: &Step| if let Step::Attribute(name) = step { Some(name.clone()) } else { None };
    path.0.iter().rev().find_map(name_of).unwrap_or_default()
}

/// A value of this type with something at every depth.
fn likely(block: &Block, name: &Text, ty: &Type) -> Value {
    match ty {
        Type::String | Type::Number | Type::Bool => {
            let place = Place { name: name.clone(), form: Form::Typed(ty), ..Place::root(block) };
            Synth::new(block).choices(&place).into_iter().next().unwrap_or(Value::Null(ty.clone()))
        }
        Type::List(inner) => Value::list((**inner).clone(), [likely(block, name, inner)]),
        Type::Set(inner) => Value::set((**inner).clone(), [likely(block, name, inner)]),
        Type::Map(inner) => Value::map((**inner).clone(), [("key", likely(block, name, inner))]),
        Type::Object(object) => Value::object(
            object.attributes.iter().map(|(name, ty)| (name.clone(), likely(block, name, ty))),
        ),
        _ => Value::Null(ty.clone()),
    }
}

impl Guess {
    /// Made from the plan and not from an apply, so that it is the same in every run.
    pub fn new(block: &Block, planned: Option<&Value>) -> Self {
        let (root, empty) = (Place::root(block), block.empty_value());
        let planned = planned.unwrap_or(&empty);
        let filled = planned.transform(&mut |path, value| match (&value, path.0.last()) {
            (Value::Unknown(ty, _), Some(Step::Attribute(name))) if ty.is_primitive() => {
                let is_chosen_by_provider = !root.follow(&path.0).1 || name.as_str() == "id";
                if is_chosen_by_provider { likely(block, name, ty) } else { value }
            }
            _ => value,
        });
        let mut attributes = entries_of(&filled.unknown_as_null());
        // A dynamic attribute is stored with its type, which only the provider knows.
        attributes.retain(|name, _| !block.ty().attribute(name).is_some_and(Type::has_dynamic));
        if let Some(id) = attributes.get_mut("id").filter(|id| **id == Value::Null(Type::String)) {
            *id = Value::string("example");
        }
        let mut open = entries_of(planned);
        open.retain(|name, value| !value.is_wholly_known() && attributes.contains_key(name));
        Self { attributes, open }
    }

    pub fn id(&self) -> Option<&str> {
        self.attributes.get("id")?.as_str()
    }

    /// Whether we made the attribute's text up, and so may try another.
    pub fn may_change(&self, name: &str) -> bool {
        self.open.get(name).is_some_and(|planned| planned.ty() == Type::String)
    }

    /// The attributes that we made up and whose names say that they are ids, such as `team_id`.
    pub fn id_names(&self) -> Vec<Text> {
        let is_id = |name: &&Text| name.as_str() == "id" || name.ends_with("_id");
        let has_text = |name: &&Text| self.may_change(name) && !self.attributes[*name].is_null();
        self.open.keys().filter(is_id).filter(has_text).cloned().collect()
    }

    pub fn stored(&self) -> StoredState {
        let given = self.attributes.iter().filter(|(_, value)| !value.is_null());
        let object = Value::object(given.map(|(name, value)| (name.clone(), value.clone())));
        StoredState {
            attributes: Some(Draft::from_value(&object).to_expr()),
            ..StoredState::default()
        }
    }

    /// One in which all that we made up is different, and nothing that the plan left open is null.
    pub fn another(&self, block: &Block) -> Self {
        let mut other = self.clone();
        for (name, planned) in &self.open {
            let value = match &self.attributes[name] {
                // The real one may have parts that the provider relies on.
                Value::String(text) if text.as_str() == "example" => {
                    Value::string(id_of_many_parts())
                }
                Value::String(text) if text.contains("://") || text.starts_with('/') => {
                    Value::string(text.replace("example", "sample") + &"/2".repeat(16))
                }
                // Its form may be all that the provider accepts.
                Value::String(text) => {
                    Value::string(text.replace('1', "2").replace("example", "sample"))
                }
                Value::Number(number) => Value::int(if number.to_i64() == Some(2) { 3 } else { 2 }),
                Value::Bool(flag) => Value::Bool(!flag),
                _ => planned.transform(&mut |path, value| match &value {
                    Value::Unknown(ty, _) if path.is_root() => likely(block, name, ty),
                    Value::Unknown(ty, _) => likely(block, &last_name(path), ty),
                    _ => value,
                }),
            };
            other.attributes.insert(name.clone(), value);
        }
        other
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::schema::{Attribute, Shape};

    #[test]
    fn another_guess_differs_in_all_that_was_made_up_and_in_nothing_else() {
        let types =
            [("id", Type::String), ("size", Type::Number), ("zones", Type::list(Type::String))];
        let computed = |ty: &Type| Attribute {
            shape: Shape::Plain(ty.clone()),
            computed: true,
            ..Attribute::default()
        };
        let attributes = types.iter().map(|(name, ty)| ((*name).into(), computed(ty))).collect();
        let block = Block { attributes, ..Block::default() };
        let open = types.iter().map(|(name, ty)| (*name, Value::unknown(ty.clone())));
        let planned = Value::object(open.chain([("name", Value::string("example"))]));
        let one = Guess::new(&block, Some(&planned));
        let other = one.another(&block);
        let same = one.attributes.iter().filter(|(name, value)| other.attributes[*name] == **value);
        assert_eq!(Vec::from_iter(same.map(|(name, _)| name.as_str())), ["name"]);
        assert!(one.attributes["zones"].is_null() && !other.attributes["zones"].is_null());
    }
}

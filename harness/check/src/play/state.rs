//! Stored state.

use std::collections::{BTreeMap, BTreeSet};

use bytes::Bytes;
use cty::{Type, Value};
use parking_lot::Mutex;

use crate::model::call::RawState;
use crate::scenario::{Address, Instance, ProviderName};

pub(super) type State = BTreeMap<Instance, Stored>;

/// A state that the threads of one step work on.
#[derive(Default)]
pub(super) struct SharedState(Mutex<State>);

impl SharedState {
    pub fn new(state: State) -> Self {
        Self(Mutex::new(state))
    }

    pub fn copy(&self) -> State {
        self.0.lock().clone()
    }

    /// Gives what it held.
    pub fn replace(&self, state: State) -> State {
        std::mem::replace(&mut self.0.lock(), state)
    }

    pub fn is_empty(&self) -> bool {
        self.0.lock().is_empty()
    }

    pub fn get(&self, instance: &Instance) -> Option<Stored> {
        self.0.lock().get(instance).cloned()
    }

    /// Stores the object or, without one, forgets the instance. Gives what was there.
    pub fn set(&self, instance: &Instance, stored: Option<Stored>) -> Option<Stored> {
        match stored {
            Some(stored) => self.0.lock().insert(instance.clone(), stored),
            None => self.0.lock().remove(instance),
        }
    }

    /// Stores the object at the first free address like this one, and gives that.
    pub fn add_beside(&self, mut instance: Instance, suffix: &str, stored: Stored) -> Instance {
        let state = &mut *self.0.lock();
        let name = instance.address.name.clone();
        for number in 1.. {
            if !state.contains_key(&instance) {
                break;
            }
            instance.address.name = format!("{name}_{suffix}{number}").into();
        }
        state.insert(instance.clone(), stored);
        instance
    }
}

/// One object as a state file holds it.
#[derive(Clone, Debug, Default)]
pub(super) struct Stored {
    pub version: i64,
    pub raw: RawState,
    pub private: Bytes,
    /// The identity's schema version, and its JSON.
    pub identity: Option<(i64, Bytes)>,
    pub tainted: bool,
    /// What `raw` holds. Absent while it is as a scenario wrote it.
    pub value: Option<Value>,
    pub history: History,
}

/// What core remembers of the block that an object came from.
#[derive(Clone, Debug, Default)]
pub(super) struct History {
    /// Absent for the type's default provider.
    pub provider: Option<ProviderName>,
    pub dependencies: BTreeSet<Address>,
    /// Whether this scenario created the object, as opposed to importing or being given it.
    pub created: bool,
}

/// One object while a phase works on it.
#[derive(Clone, Debug)]
pub(super) struct Current {
    pub value: Value,
    pub private: Bytes,
    pub identity: Option<Value>,
}

impl Current {
    pub fn bare(value: Value) -> Self {
        Self { value, private: Bytes::new(), identity: None }
    }
}

/// Orders instances so that each comes before those that it depends on.
pub(super) fn in_destroy_order(state: &State, mut pending: Vec<Instance>) -> Vec<Vec<Instance>> {
    let mut waves = Vec::new();
    while !pending.is_empty() {
        let stored = pending.iter().filter_map(|instance| state.get(instance));
        let needed: BTreeSet<&Address> =
            stored.flat_map(|stored| &stored.history.dependencies).collect();
        let (waiting, free): (Vec<_>, Vec<_>) =
            pending.into_iter().partition(|instance| needed.contains(&instance.address));
        if free.is_empty() {
            // Only a state file that was edited can hold a cycle.
            waves.push(waiting);
            break;
        }
        waves.push(free);
        pending = waiting;
    }
    waves
}

/// Drops the keys that the type lacks, as core does before it upgrades current state.
pub(super) fn without_removed_attributes(json: &Bytes, ty: &Type) -> Bytes {
    match serde_json::from_slice(json) {
        Ok(mut document) if document != serde_json::Value::Null => {
            prune(&mut document, ty);
            document.to_string().into()
        }
        _ => json.clone(),
    }
}

fn prune(json: &mut serde_json::Value, ty: &Type) {
    use serde_json::Value as Json;
    match (json, ty) {
        (Json::Array(items), Type::List(element) | Type::Set(element)) => {
            items.iter_mut().for_each(|item| prune(item, element));
        }
        (Json::Object(entries), Type::Map(element)) => {
            entries.values_mut().for_each(|item| prune(item, element));
        }
        (Json::Object(entries), Type::Object(_)) => entries
            .retain(|name, item| ty.attribute(name).inspect(|inner| prune(item, inner)).is_some()),
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_outside_the_schema_go_at_every_depth() {
        let rule = Type::object([("port", Type::Number)]);
        let ty = Type::object([("rule", Type::list(rule)), ("tags", Type::map(Type::String))]);
        let json = r#"{"old":1,"rule":[{"old":2,"port":80}],"tags":{"old":"x"}}"#;
        assert_eq!(
            without_removed_attributes(&json.into(), &ty),
            r#"{"rule":[{"port":80}],"tags":{"old":"x"}}"#
        );
    }
}

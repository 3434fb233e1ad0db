//! What a plan holds.

use std::collections::BTreeMap;

use cty::{Path, Value};

use super::state::{Current, State};
use crate::model::schema::Block;
use crate::scenario::{Address, Change, Instance};

/// What is planned for one object.
#[derive(Clone, Debug)]
pub(super) struct Proposal {
    pub change: Change,
    pub planned: Current,
    pub replace_paths: Vec<Path>,
}

/// A proposal, with what it was made from.
#[derive(Clone)]
pub(super) struct Intent {
    pub proposal: Proposal,
    pub prior: Value,
    pub config: Value,
}

#[derive(Default)]
pub(super) struct Plan {
    pub intents: BTreeMap<Instance, Intent>,
    /// The state after refreshing.
    pub state: State,
    pub objects: BTreeMap<Address, Value>,
}

/// The configuration, with what the provider will fill in unknown.
pub(super) fn not_read_yet(block: &Block, config: &Value) -> Value {
    let entries = config.entries().into_iter().flat_map(|entries| entries.iter());
    Value::object(entries.map(|(name, value)| {
        let computed = block.attributes.get(name).is_some_and(|attribute| attribute.computed);
        let is_open = computed && value.is_null();
        (name.clone(), if is_open { Value::unknown(value.ty()) } else { value.clone() })
    }))
}

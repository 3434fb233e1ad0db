//! `terraform_data`, the resource that is built into core.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, LazyLock};

use cty::{Type, Value};

use super::proposal::Proposal;
use super::state::{Current, History, Stored};
use crate::model::schema::{Attribute, Block, Shape};
use crate::model::{Kind, Subject};
use crate::scenario::Change;

pub const TYPE_NAME: &str = "terraform_data";

pub(super) static BLOCK: LazyLock<Arc<Block>> = LazyLock::new(|| {
    let attribute = |name: &str, ty, computed: bool| {
        let shape = Shape::Plain(ty);
        (name.into(), Attribute { shape, computed, optional: !computed, ..Attribute::default() })
    };
    let attributes = [
        attribute("id", Type::String, true),
        attribute("input", Type::Dynamic, false),
        attribute("output", Type::Dynamic, true),
        attribute("triggers_replace", Type::Dynamic, false),
    ];
    Arc::new(Block { attributes: attributes.into(), ..Block::default() })
});

pub(super) fn is(subject: &Subject) -> bool {
    subject.kind == Kind::Resource && subject.name.as_str() == TYPE_NAME
}

fn part(object: &Value, name: &str) -> Value {
    object.get(name).cloned().unwrap_or(Value::Null(Type::Dynamic))
}

fn object(config: &Value, id: Value, output: Value) -> Value {
    let kept = ["input", "triggers_replace"].map(|name| (name, part(config, name)));
    Value::object(kept.into_iter().chain([("id", id), ("output", output)]))
}

pub(super) fn plan(prior: Option<&Value>, config: &Value, force_replace: bool) -> Proposal {
    let input = part(config, "input");
    let output = if input.is_null() { input } else { Value::unknown(input.ty()) };
    let same = |prior, name| part(prior, name) == part(config, name);
    let (change, value) = match prior {
        None => (Change::Create, object(config, Value::unknown(Type::String), output)),
        Some(prior) if force_replace || !same(prior, "triggers_replace") => {
            (Change::Replace, object(config, Value::unknown(Type::String), output))
        }
        Some(prior) if same(prior, "input") => (Change::NoOp, prior.clone()),
        Some(prior) => (Change::Update, object(config, part(prior, "id"), output)),
    };
    Proposal { change, planned: Current::bare(value), replace_paths: Vec::new() }
}

/// Ids have a UUID's shape but come from a counter, so that what a provider is sent repeats.
pub(super) fn apply(planned: &Value, config: &Value, ids: &AtomicU64, history: History) -> Stored {
    let id = Some(part(planned, "id")).filter(Value::is_known).unwrap_or_else(|| {
        let serial = ids.fetch_add(1, Ordering::Relaxed) + 1;
        Value::string(format!("00000000-0000-4000-8000-{serial:012x}"))
    });
    let value = object(config, id, part(config, "input"));
    Stored { value: Some(value), history, ..Stored::default() }
}

/// The stored object's value, also when it came from a state file.
pub(super) fn value_of(stored: &Stored) -> Option<Value> {
    let decoded = || Some(cty::json::decode(&stored.raw.json, BLOCK.ty()).ok()?.value);
    stored.value.clone().or_else(decoded)
}

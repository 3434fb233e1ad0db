//! Requests for tests.

use cty::Value;
use proto::v6::{
    DynamicValue, RawState, apply_resource_change as apply, plan_resource_change as plan,
    upgrade_resource_state as upgrade,
};

use super::{Provider, wire};
use crate::call::Call;

/// A call whose printed output nobody reads.
pub fn call() -> Call {
    Call::new(Default::default(), tokio::sync::mpsc::channel(1).0)
}

pub fn message(value: &Value) -> Option<DynamicValue> {
    wire::encode(value).unwrap()
}

/// A value of any type, in the JSON encoding.
pub fn json(text: &str) -> Option<DynamicValue> {
    Some(DynamicValue { json: text.to_owned().into(), ..Default::default() })
}

pub fn stored(text: &str) -> Option<RawState> {
    Some(RawState { json: text.to_owned().into(), ..Default::default() })
}

/// A resource's configuration. Attributes that are `"?"` are unknown.
pub fn config(provider: &Provider, type_name: &str, text: &str) -> Value {
    let block = &provider.resource(type_name).unwrap().block;
    let mut given: serde_json::Map<_, _> = serde_json::from_str(text).unwrap();
    let written = given.clone();
    given.retain(|_, value| value != "?");
    let known = block.decode(&json(&serde_json::to_string(&given).unwrap())).unwrap();
    wire::rebuild(&block.filled_from(&known), |name, value| match written.get(name) {
        Some(mark) if mark == "?" => Value::unknown(value.ty()),
        _ => value.clone(),
    })
}

pub fn plan_request(
    type_name: &str,
    prior_state: Option<DynamicValue>,
    config: Option<DynamicValue>,
) -> plan::Request {
    let (type_name, proposed_new_state) = (type_name.to_owned(), config.clone());
    plan::Request { type_name, prior_state, proposed_new_state, config, ..Default::default() }
}

pub fn apply_request(request: plan::Request, reply: plan::Response) -> apply::Request {
    apply::Request {
        type_name: request.type_name,
        prior_state: request.prior_state,
        config: request.config,
        planned_state: reply.planned_state,
        planned_private: reply.planned_private,
        ..Default::default()
    }
}

pub fn upgrade_request(type_name: &str, version: i64, text: &str) -> upgrade::Request {
    upgrade::Request { type_name: type_name.to_owned(), version, raw_state: stored(text) }
}

//! Faults in reading, upgrading, moving and importing.

use cty::Value;
use proto::v6::{
    DynamicValue, import_resource_state as import, move_resource_state as move_state,
    read_resource as read, upgrade_resource_identity as upgrade_identity,
    upgrade_resource_state as upgrade,
};
use serde_json::{Map, Value as Json};

use super::tamper::{self, EMPTY_MAP, with, with_raw, with_unknown};
use super::{Hooks, process, release, remote};
use crate::provider::names::{RECORD, THING};
use crate::provider::{lifecycle, migration, private, wire};

pub fn read(hooks: &Hooks, request: &read::Request) -> read::Response {
    process::trust_msgpack(hooks, &request.type_name, &[&request.current_state]);
    let mut reply = lifecycle::read(hooks.provider, request);
    if let Some(record) =
        hooks.object(RECORD, &reply.new_state).filter(|_| request.type_name == RECORD)
    {
        let id = wire::text(&record, "id").unwrap_or_default();
        if let Err(problem) = remote::look_up_record(hooks, id) {
            return read::Response { diagnostics: problem.errors(), ..Default::default() };
        }
        if remote::takes_record_for_gone(hooks, id) {
            return read::Response { new_state: tamper::null(&record), ..Default::default() };
        }
    }
    let Some(state) = thing(hooks, &request.type_name, &reply.new_state) else { return reply };
    let imported = request.private == private::IMPORTED;
    if hooks.on("import-not-found") && imported {
        reply.new_state = tamper::null(&state);
        reply.new_identity = None;
    }
    if hooks.on("perpetual-diff") && request.private == private::APPLIED {
        reply.new_state = with(&state, "tier", Value::string("drifted"));
    }
    if hooks.has_note(THING, &state) {
        spoil(hooks, &state, &mut reply.new_state, "read-wrong-type", "read-unknown");
    }
    reply
}

pub fn upgrade_state(hooks: &Hooks, request: &upgrade::Request) -> upgrade::Response {
    let stored: Option<Map<String, Json>> =
        request.raw_state.as_ref().and_then(|raw| serde_json::from_slice(&raw.json).ok());
    match (request.type_name.as_str(), request.version, stored) {
        (THING, 0, Some(_)) if hooks.on("panic-on-old-state") => {
            panic!("no upgrader is registered for the first schema");
        }
        (RECORD, 0, Some(stored)) if hooks.on("panic-on-damaged-state") => {
            let is_string = |name| stored.get(name).is_some_and(Json::is_string);
            let no_note = stored.get("note").is_none_or(Json::is_null);
            if !(is_string("id") && is_string("name") && (no_note || is_string("note"))) {
                panic!("a stored attribute is not a string");
            }
        }
        _ => {}
    }
    let mut reply = migration::upgrade_state(hooks.provider, request);
    if let Some(state) = thing(hooks, &request.type_name, &reply.upgraded_state) {
        release::break_upgrade(hooks, &state, &mut reply);
    }
    if let Some(state) = thing(hooks, &request.type_name, &reply.upgraded_state)
        && hooks.has_note(THING, &state)
    {
        spoil(hooks, &state, &mut reply.upgraded_state, "upgrade-wrong-type", "upgrade-unknown");
    }
    reply
}

pub fn upgrade_identity(
    hooks: &Hooks,
    request: &upgrade_identity::Request,
) -> upgrade_identity::Response {
    if hooks.on("identity-upgrade-invalid") && request.type_name == THING && request.version == 0 {
        return upgrade_identity::Response::default();
    }
    migration::upgrade_identity(request)
}

pub fn move_state(hooks: &Hooks, request: &move_state::Request) -> move_state::Response {
    let mut reply = migration::move_state(hooks.provider, request);
    if let Some(state) = hooks.object(RECORD, &reply.target_state) {
        spoil(hooks, &state, &mut reply.target_state, "move-wrong-type", "move-unknown");
    }
    reply
}

pub fn import(hooks: &Hooks, request: &import::Request) -> import::Response {
    let mut reply = migration::import(hooks.provider, request);
    let results = &mut reply.imported_resources;
    let Some(result) = results.first_mut() else { return reply };
    let Some(state) = thing(hooks, &request.type_name, &result.state) else { return reply };
    for fault in &hooks.faults.names {
        match *fault {
            "import-type-missing" => result.type_name.clear(),
            "import-null" => result.state = tamper::null(&state),
            "import-identity-missing" if request.id.is_empty() => result.identity = None,
            "import-diff" => result.state = with(&state, "tier", Value::string("imported")),
            _ => {}
        }
    }
    if hooks.on("import-multiple") {
        results.extend_from_within(..);
    }
    if hooks.on("import-empty") {
        results.clear();
    }
    reply
}

fn thing(hooks: &Hooks, type_name: &str, message: &Option<DynamicValue>) -> Option<Value> {
    hooks.object(type_name, message).filter(|_| type_name == THING)
}

/// The pair of faults that each of these calls has: a wrong type, and an unknown.
fn spoil(
    hooks: &Hooks,
    state: &Value,
    reply: &mut Option<DynamicValue>,
    wrong: &str,
    unknown: &str,
) {
    if hooks.on(wrong) {
        *reply = with_raw(state, "limits", EMPTY_MAP);
    }
    if hooks.on(unknown) {
        *reply = with_unknown(state, "checksum");
    }
}

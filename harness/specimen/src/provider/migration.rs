//! State that comes from elsewhere: an older schema, another type or an import.

use cty::{Type, Value};
use proto::v6::{
    RawState, generate_resource_config as generate, import_resource_state as import,
    move_resource_state as move_state, upgrade_resource_identity as upgrade_identity,
    upgrade_resource_state as upgrade,
};
use serde_json::{Map, Value as Json};

use super::block::Mode;
use super::names::{RECORD, THING};
use super::resource::{self, IDENTITY_VERSION, Resource, identity_type};
use super::wire::{self, Outcome, Problem, encode};
use super::{Provider, private};

pub fn upgrade_state(provider: &Provider, request: &upgrade::Request) -> upgrade::Response {
    let state = provider
        .resource(&request.type_name)
        .and_then(|resource| upgraded(resource, request.version, &request.raw_state))
        .and_then(|state| encode(&state));
    match state {
        Ok(upgraded_state) => upgrade::Response { upgraded_state, diagnostics: Vec::new() },
        Err(problem) => upgrade::Response { upgraded_state: None, diagnostics: problem.errors() },
    }
}

/// Version 0 of the identity called the id `key`.
pub fn upgrade_identity(request: &upgrade_identity::Request) -> upgrade_identity::Response {
    let identity = || {
        wire::expect_name("resource identity", &request.type_name, THING)?;
        check_version(request.version, IDENTITY_VERSION)?;
        let stored = stored_object(&request.raw_identity)?;
        let id = stored.get("id").or(stored.get("key")).and_then(Json::as_str);
        resource::identity(Value::string(id.ok_or_else(|| damaged("It has no id."))?))
    };
    let (upgraded_identity, diagnostics) = match identity() {
        Ok(identity) => (identity, Vec::new()),
        Err(problem) => (None, problem.errors()),
    };
    upgrade_identity::Response { upgraded_identity, diagnostics }
}

pub fn move_state(provider: &Provider, request: &move_state::Request) -> move_state::Response {
    try_move(provider, request).unwrap_or_else(|problem| move_state::Response {
        diagnostics: problem.errors(),
        ..Default::default()
    })
}

fn try_move(provider: &Provider, request: &move_state::Request) -> Outcome<move_state::Response> {
    if request.source_type_name != THING || request.target_type_name != RECORD {
        let detail = format!("Only a {THING} can be moved, and only to a {RECORD}.");
        return Err(Problem::new("Unsupported move", detail));
    }
    let (thing, record) = (provider.resource(THING)?, provider.resource(RECORD)?);
    let source = upgraded(thing, request.source_schema_version, &request.source_state)?;
    Ok(move_state::Response {
        target_state: encode(&record.complete(&record.settings(&source))?)?,
        target_private: private::MOVED,
        ..Default::default()
    })
}

pub fn import(provider: &Provider, request: &import::Request) -> import::Response {
    match try_import(provider, request) {
        Ok(imported) => import::Response {
            imported_resources: vec![imported],
            deferred: provider.deferral(&request.client_capabilities),
            diagnostics: Vec::new(),
        },
        Err(problem) => import::Response { diagnostics: problem.errors(), ..Default::default() },
    }
}

fn try_import(provider: &Provider, request: &import::Request) -> Outcome<import::ImportedResource> {
    let resource = provider.resource(&request.type_name)?;
    let identity = request.identity.as_ref().and_then(|given| given.identity_data.as_ref());
    let identity = wire::decode(identity, &identity_type())?;
    let state = resource.find(wire::text(&identity, "id").unwrap_or(&request.id))?;
    Ok(import::ImportedResource {
        type_name: resource.name.to_owned(),
        state: encode(&state)?,
        identity: resource.identity(&state)?,
        private: private::IMPORTED,
    })
}

pub fn generate_config(provider: &Provider, request: &generate::Request) -> generate::Response {
    let config = provider.resource(&request.type_name).and_then(|resource| {
        let state = resource.complete(&resource.block.decode(&request.state)?)?;
        encode(&resource.block.without(Mode::Computed, &state))
    });
    match config {
        Ok(config) => generate::Response { config, diagnostics: Vec::new() },
        Err(problem) => generate::Response { config: None, diagnostics: problem.errors() },
    }
}

fn upgraded(resource: &Resource, version: i64, raw: &Option<RawState>) -> Outcome<Value> {
    check_version(version, resource.version)?;
    let ty: &Type = resource.block.ty();
    let mut stored = stored_object(raw)?;
    stored.retain(|name, _| ty.attribute(name).is_some());
    // Version 0 of a thing kept its aliases in one string.
    if version == 0
        && let Some(aliases) = stored.get_mut("aliases")
        && let Json::String(joined) = aliases
    {
        *aliases = joined.split(',').filter(|alias| !alias.is_empty()).collect();
    }
    wire::decode_json(Json::Object(stored).to_string().as_bytes(), ty)
        .and_then(|state| resource.complete(&state))
        .map_err(|problem| damaged(&problem.detail).at(problem.path))
}

fn check_version(stored: i64, current: i64) -> Outcome<()> {
    if (0..=current).contains(&stored) {
        return Ok(());
    }
    let detail = format!("Version {stored} is stored, and the provider knows 0 to {current}.");
    Err(Problem::new("Unsupported version", detail))
}

fn stored_object(raw: &Option<RawState>) -> Outcome<Map<String, Json>> {
    match raw {
        Some(raw) if !raw.json.is_empty() => {
            serde_json::from_slice(&raw.json).map_err(|_| damaged("It is not a JSON object."))
        }
        Some(raw) if !raw.flatmap.is_empty() => {
            Err(Problem::new("Unsupported state", "The specimen never wrote flatmap state."))
        }
        _ => Err(damaged("It is empty.")),
    }
}

fn damaged(detail: &str) -> Problem {
    Problem::new("Damaged state", detail)
}

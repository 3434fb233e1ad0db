//! Faults that show only beside the healthy specimen, taken as the previous release.

use cty::{Type, Value};
use proto::v6::{
    DynamicValue, get_provider_schema, get_resource_identity_schemas,
    upgrade_resource_state as upgrade, validate_resource_config as validate,
};

use super::Hooks;
use super::tamper::{set, with};
use crate::provider::names::{PING, THING};
use crate::provider::wire::{self, Problem};

pub(super) fn break_schemas(hooks: &Hooks, all: &mut get_provider_schema::Response) {
    if hooks.on("release-type-removed") {
        all.action_schemas.remove(PING);
    }
    let Some(thing) = all.resource_schemas.get_mut(THING) else { return };
    thing.version -= i64::from(hooks.on("release-version-lowered"));
    let Some(block) = &mut thing.block else { return };
    block.attributes.retain(|it| it.name != "note" || !hooks.on("release-attribute-removed"));
    for attribute in &mut block.attributes {
        match attribute.name.as_str() {
            "zones" if hooks.on("release-type-changed") => {
                attribute.r#type = Type::list(Type::String).to_json().into();
            }
            "size" if hooks.on("release-now-required") => {
                (attribute.required, attribute.optional) = (true, false);
            }
            "tier" if hooks.on("release-not-settable") => attribute.optional = false,
            "secret" if hooks.on("release-sensitivity-dropped") => attribute.sensitive = false,
            _ => {}
        }
    }
    for rules in block.block_types.iter_mut().filter(|it| it.type_name == "rule") {
        rules.max_items = i64::from(hooks.on("release-block-limits"));
    }
}

pub(super) fn break_identities(hooks: &Hooks, all: &mut get_resource_identity_schemas::Response) {
    let Some(thing) = all.identity_schemas.get_mut(THING) else { return };
    thing.version -= i64::from(hooks.on("release-identity-version-lowered"));
    if hooks.on("release-identity-changed") {
        for attribute in &mut thing.identity_attributes {
            attribute.r#type = Type::Number.to_json().into();
        }
    }
}

pub(super) fn break_upgrade(hooks: &Hooks, state: &Value, reply: &mut upgrade::Response) {
    if hooks.on("release-forces-replace") && set(state, "note").is_some() {
        reply.upgraded_state = with(state, "name", Value::string("lost"));
    }
    if hooks.on("release-diff") && set(state, "size").is_some() {
        reply.upgraded_state = with(state, "size", Value::Null(Type::Number));
    }
    if hooks.on("release-state-rejected") && set(state, "enabled").is_some() {
        reply.diagnostics = Problem::new("Unreadable state", "It has a flag.").errors();
    }
}

pub(super) fn break_validation(
    hooks: &Hooks,
    request: &validate::Request,
) -> Option<validate::Response> {
    let config = hooks.object(&request.type_name, &request.config)?;
    let problem = Problem::new("Too short", "It needs 99 characters.").at(wire::path("note"));
    (hooks.on("release-config-rejected") && set(&config, "note").is_some())
        .then(|| validate::Response { diagnostics: problem.errors() })
}

/// The configuration of a thing, with another default filled in.
pub(super) fn break_default(hooks: &Hooks, config: &Value) -> Option<DynamicValue> {
    let is_unset = config.get("tier").is_some_and(Value::is_null);
    with(config, "tier", Value::string("premium"))
        .filter(|_| is_unset && hooks.on("release-default-changed"))
}

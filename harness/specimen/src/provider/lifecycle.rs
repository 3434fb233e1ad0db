//! Validating, planning, applying and reading managed resources.

use std::time::Duration;

use cty::Value;
use proto::v6::{
    apply_resource_change as apply, plan_resource_change as plan, read_resource as read,
    validate_resource_config as validate,
};

use super::names::DELAY;
use super::resource::Resource;
use super::wire::{self, Outcome, Problem, diagnostics, encode};
use super::{Provider, private};
use crate::call::Call;

const DEFAULT_DELAY: Duration = Duration::from_millis(100);
const FORCES_REPLACEMENT: &str = "name";

pub fn validate(provider: &Provider, request: &validate::Request) -> validate::Response {
    let checked = provider.resource(&request.type_name).and_then(|resource| {
        let config = resource.config(&request.config)?;
        let client = request.client_capabilities.unwrap_or_default();
        if wire::text(&config, "token_wo").is_some() && !client.write_only_attributes_allowed {
            let detail = "This client would save token_wo in the state. Use a newer one.";
            return Err(Problem::new("Write-only attribute", detail).at(wire::path("token_wo")));
        }
        Ok(())
    });
    validate::Response { diagnostics: diagnostics(checked) }
}

pub fn plan(provider: &Provider, request: &plan::Request) -> plan::Response {
    try_plan(provider, request).unwrap_or_else(|problem| plan::Response {
        diagnostics: problem.errors(),
        ..Default::default()
    })
}

fn try_plan(provider: &Provider, request: &plan::Request) -> Outcome<plan::Response> {
    let resource = provider.resource(&request.type_name)?;
    let prior = resource.block.decode(&request.prior_state)?;
    let proposed = resource.block.decode(&request.proposed_new_state)?;
    let planned = if proposed.is_null() {
        proposed
    } else {
        planned_state(resource, &prior, &resource.config(&request.config)?)?
    };
    let replaced = match (prior.get(FORCES_REPLACEMENT), planned.get(FORCES_REPLACEMENT)) {
        (Some(old), Some(new)) if old != new => Some(wire::path(FORCES_REPLACEMENT)),
        _ => None,
    };
    // Terraform can't show a plan with an unknown identity, so the old one stays, or none.
    let has_id = planned.get("id").is_some_and(Value::is_known);
    Ok(plan::Response {
        planned_state: encode(&planned)?,
        requires_replace: replaced.iter().map(wire::attribute_path).collect(),
        planned_private: match (prior.is_null(), planned.is_null()) {
            (true, _) => private::PLANNED_CREATE,
            (_, true) => private::PLANNED_DESTROY,
            _ => private::PLANNED,
        },
        planned_identity: resource.identity(if has_id { &planned } else { &prior })?,
        deferred: provider.deferral(&request.client_capabilities),
        diagnostics: private::check(&request.prior_private).1,
        legacy_type_system: false,
    })
}

pub fn apply(provider: &Provider, call: &Call, request: &apply::Request) -> apply::Response {
    // Without a state in the reply, core keeps the one it has.
    try_apply(provider, call, request).unwrap_or_else(|problem| apply::Response {
        diagnostics: problem.errors(),
        ..Default::default()
    })
}

fn try_apply(
    provider: &Provider,
    call: &Call,
    request: &apply::Request,
) -> Outcome<apply::Response> {
    let resource = provider.resource(&request.type_name)?;
    let prior = resource.block.decode(&request.prior_state)?;
    let planned = resource.block.decode(&request.planned_state)?;
    let diagnostics = private::check(&request.planned_private).1;
    if planned.is_null() {
        let new_state = encode(&planned)?;
        return Ok(apply::Response { new_state, diagnostics, ..Default::default() });
    }
    let state = resource.complete(&planned)?;
    if resource.name == DELAY && prior.is_null() {
        call.sleep(super::duration(&state, "duration")?.unwrap_or(DEFAULT_DELAY))
            .map_err(|_| Problem::new("Interrupted", "Nothing was created."))?;
    }
    Ok(apply::Response {
        new_state: encode(&state)?,
        new_identity: resource.identity(&state)?,
        private: private::APPLIED,
        diagnostics,
        legacy_type_system: false,
    })
}

pub fn read(provider: &Provider, request: &read::Request) -> read::Response {
    try_read(provider, request).unwrap_or_else(|problem| read::Response {
        diagnostics: problem.errors(),
        ..Default::default()
    })
}

fn try_read(provider: &Provider, request: &read::Request) -> Outcome<read::Response> {
    let resource = provider.resource(&request.type_name)?;
    let current = resource.block.decode(&request.current_state)?;
    let state = if current.is_null() { current } else { resource.complete(&current)? };
    let (private, diagnostics) = private::check(&request.private);
    Ok(read::Response {
        new_state: encode(&state)?,
        new_identity: resource.identity(&state)?,
        deferred: provider.deferral(&request.client_capabilities),
        private,
        diagnostics,
    })
}

fn planned_state(resource: &Resource, prior: &Value, config: &Value) -> Outcome<Value> {
    let settings = resource.settings(config);
    if prior.is_null() || !settings.is_wholly_known() {
        return Ok(wire::rebuild(&settings, |name, setting| match name {
            "id" | "checksum" => Value::unknown(setting.ty()),
            _ => setting.clone(),
        }));
    }
    resource.complete(if resource.settings(prior) == settings { prior } else { &settings })
}

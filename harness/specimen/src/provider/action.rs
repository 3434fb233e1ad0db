//! The action.

use cty::Value;
use proto::v6::invoke_action::event::{Completed, Progress, Type as Kind};
use proto::v6::{
    DynamicValue, invoke_action as invoke, plan_action as plan, validate_action_config as validate,
};

use super::Provider;
use super::block::known;
use super::names::PING;
use super::wire::{self, Outcome, diagnostics, expect_name};

pub fn validate(provider: &Provider, request: &validate::Request) -> validate::Response {
    let config = action_config(provider, &request.action_type, &request.config);
    validate::Response { diagnostics: diagnostics(config) }
}

pub fn plan(provider: &Provider, request: &plan::Request) -> plan::Response {
    plan::Response {
        diagnostics: diagnostics(action_config(provider, &request.action_type, &request.config)),
        deferred: provider.deferral(&request.client_capabilities),
    }
}

pub fn invoke(provider: &Provider, request: &invoke::Request) -> Vec<invoke::Event> {
    let config = action_config(provider, &request.action_type, &request.config).and_then(known);
    let progress = config.as_ref().ok().map(|config| {
        let message = wire::text(config, "message").unwrap_or("ping").to_owned();
        Kind::Progress(Progress { message })
    });
    let completed = Kind::Completed(Completed { diagnostics: diagnostics(config) });
    let kinds = progress.into_iter().chain([completed]);
    kinds.map(|kind| invoke::Event { r#type: Some(kind) }).collect()
}

fn action_config(provider: &Provider, name: &str, config: &Option<DynamicValue>) -> Outcome<Value> {
    expect_name("action", name, PING)?;
    provider.schemas.ping.config(config)
}

//! The data source.

use cty::Value;
use proto::v6::{read_data_source as read, validate_data_resource_config as validate};

use super::Provider;
use super::names::ECHO;
use super::wire::{self, Outcome, diagnostics, expect_name};

pub fn validate(provider: &Provider, request: &validate::Request) -> validate::Response {
    let checked = expect_name("data source", &request.type_name, ECHO)
        .and_then(|()| provider.schemas.echo.config(&request.config));
    validate::Response { diagnostics: diagnostics(checked) }
}

pub fn read(provider: &Provider, request: &read::Request) -> read::Response {
    try_read(provider, request).unwrap_or_else(|problem| read::Response {
        diagnostics: problem.errors(),
        ..Default::default()
    })
}

fn try_read(provider: &Provider, request: &read::Request) -> Outcome<read::Response> {
    expect_name("data source", &request.type_name, ECHO)?;
    let config = provider.schemas.echo.known_config(&request.config)?;
    let (settings, meta) =
        (provider.config(), provider.schemas.meta.decode(&request.provider_meta)?);
    let text = wire::text(&config, "text").unwrap_or_default();
    let state = wire::rebuild(&config, |name, configured| match name {
        "upper" => Value::string(text.to_uppercase()),
        "stats" => {
            let length = text.chars().count() as u64;
            Value::object([("length", Value::Number(length.into()))])
        }
        // A result can't hold unknowns, so an unknown label stays null.
        "label" => wire::text(&settings, name).map_or(configured.clone(), Value::string),
        "module_name" => wire::text(&meta, name).map_or(configured.clone(), Value::string),
        _ => configured.clone(),
    });
    Ok(read::Response {
        state: wire::encode(&state)?,
        deferred: provider.deferral(&request.client_capabilities),
        diagnostics: Vec::new(),
    })
}

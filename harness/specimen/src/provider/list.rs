//! The list resource.

use cty::Value;
use proto::v6::{list_resource as list, validate_list_resource_config as validate};

use super::Provider;
use super::names::THING;
use super::wire::{self, Outcome, diagnostics, expect_name};

const KIND: &str = "list resource";
const THINGS_FOUND: i64 = 3;

pub fn validate(provider: &Provider, request: &validate::Request) -> validate::Response {
    let checked = expect_name(KIND, &request.type_name, THING)
        .and_then(|()| provider.schemas.list.config(&request.config));
    validate::Response { diagnostics: diagnostics(checked) }
}

pub fn list(provider: &Provider, request: &list::Request) -> Vec<list::Event> {
    try_list(provider, request).unwrap_or_else(|problem| {
        vec![list::Event { diagnostic: problem.errors(), ..Default::default() }]
    })
}

fn try_list(provider: &Provider, request: &list::Request) -> Outcome<Vec<list::Event>> {
    expect_name(KIND, &request.type_name, THING)?;
    let config = provider.schemas.list.known_config(&request.config)?;
    let prefix = wire::text(&config, "prefix").unwrap_or("thing-");
    let thing = provider.resource(THING)?;
    let event = |number| {
        let name = format!("{prefix}{number}");
        let state = thing.complete(&Value::object([("name", Value::string(name.as_str()))]))?;
        Ok(list::Event {
            display_name: name,
            identity: thing.identity(&state)?,
            resource_object: wire::encode(&state)?.filter(|_| request.include_resource_object),
            diagnostic: Vec::new(),
        })
    };
    (1..=THINGS_FOUND.min(request.limit)).map(event).collect()
}

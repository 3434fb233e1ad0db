//! Faults in everything that is not a managed resource.

use std::time::Duration;

use cty::Value;
use proto::v6::{
    Deferred, call_function, close_ephemeral_resource as close, configure_state_store,
    deferred::Reason, invoke_action, list_resource, open_ephemeral_resource as open, plan_action,
    read_data_source, read_state_bytes,
};

use super::Hooks;
use super::tamper::{self, EMPTY_MAP, encoded, with, with_raw, with_unknown};
use crate::provider::lease::Lease;
use crate::provider::names::{JOIN, SHOUT};
use crate::provider::{action, data, functions, lease, list, store, wire};

/// "café" in Latin-1, as a msgpack string.
const LATIN_1: &[u8] = b"\xa4caf\xe9";
/// OpenTofu waits for ten seconds.
const SLOW_CLOSE: Duration = Duration::from_secs(12);

pub fn read_data(hooks: &Hooks, request: &read_data_source::Request) -> read_data_source::Response {
    let mut reply = data::read(hooks.provider, request);
    let Ok(state @ Value::Object(_)) = hooks.provider.schemas.echo.decode(&reply.state) else {
        return reply;
    };
    for fault in &hooks.faults.names {
        match *fault {
            "data-wrong-type" => reply.state = with_raw(&state, "stats", EMPTY_MAP),
            "data-null" => reply.state = tamper::null(&state),
            "data-unknown" => reply.state = with_unknown(&state, "upper"),
            "invalid-utf8" => reply.state = with_raw(&state, "upper", LATIN_1),
            _ => {}
        }
    }
    reply
}

pub fn open_lease(hooks: &Hooks, request: &open::Request) -> open::Response {
    let mut reply = lease::open(hooks.provider, request);
    let Ok(lease @ Value::Object(_)) = hooks.provider.schemas.lease.decode(&reply.result) else {
        return reply;
    };
    if hooks.on("ephemeral-invalid") {
        reply.result = tamper::null(&lease);
    }
    if hooks.on("ephemeral-differs-from-config")
        && let Some(scope) = wire::text(&lease, "scope")
    {
        reply.result = with(&lease, "scope", Value::string(format!("{scope}!")));
    }
    reply
}

pub fn close_lease(hooks: &Hooks, request: &close::Request) -> close::Response {
    if hooks.on("ephemeral-close-slow")
        && Lease::from_private(&request.private).is_ok_and(|lease| lease.scope.is_some())
    {
        // It is only slow: Stop still ends it.
        let _ = hooks.call.sleep(SLOW_CLOSE);
    }
    lease::close(request)
}

pub fn call_function(hooks: &Hooks, request: &call_function::Request) -> call_function::Response {
    let mut reply = functions::call(request);
    match request.name.as_str() {
        _ if reply.error.is_some() => {}
        SHOUT if hooks.on("function-wrong-type") => reply.result = encoded(&Value::Bool(true)),
        JOIN if hooks.on("function-impure") => {
            reply.result = encoded(&Value::string(fastrand::u64(..).to_string()));
        }
        _ => {}
    }
    reply
}

pub fn list(hooks: &Hooks, request: &list_resource::Request) -> Vec<list_resource::Event> {
    let mut events = list::list(hooks.provider, request);
    if hooks.on("list-identity-missing") {
        events.iter_mut().for_each(|event| event.identity = None);
    }
    events
}

pub fn plan_action(hooks: &Hooks, request: &plan_action::Request) -> plan_action::Response {
    let mut reply = action::plan(hooks.provider, request);
    if hooks.on("action-deferral-invalid") && reply.diagnostics.is_empty() {
        reply.deferred = Some(Deferred { reason: Reason::AbsentPrereq.into() });
    }
    reply
}

pub fn invoke_action(hooks: &Hooks, request: &invoke_action::Request) -> Vec<invoke_action::Event> {
    let mut events = action::invoke(hooks.provider, request);
    // Only an invocation that went well has progress before its end.
    if hooks.on("action-event-unknown")
        && let [progress, _completed] = events.as_mut_slice()
    {
        progress.r#type = None;
    }
    events
}

pub fn configure_store(
    hooks: &Hooks,
    request: &configure_state_store::Request,
) -> configure_state_store::Response {
    let mut reply = store::configure(hooks.provider, request);
    if hooks.on("store-chunk-size-invalid") {
        reply.capabilities.get_or_insert_default().chunk_size = 0;
    }
    reply
}

pub fn read_stored(
    hooks: &Hooks,
    request: &read_state_bytes::Request,
) -> Vec<read_state_bytes::ResponseChunk> {
    let mut chunks = store::read(hooks.provider, request);
    if hooks.on("store-chunks-inconsistent") {
        chunks.iter_mut().for_each(|chunk| chunk.total_length += 1);
    }
    chunks
}

//! Faults in applying.

use cty::{Type, Value};
use proto::v6::ResourceIdentityData;
use proto::v6::apply_resource_change::{Request, Response};

use super::tamper::{self, EMPTY_MAP, set, with_raw, with_unknown};
use super::{Hooks, process, remote};
use crate::provider::lifecycle;
use crate::provider::names::{DELAY, RECORD, THING};
use crate::provider::resource::identity;
use crate::provider::wire::{self, Problem};

pub fn apply(hooks: &Hooks, request: Request) -> Response {
    let name = request.type_name.as_str();
    process::trust_msgpack(hooks, name, &[&request.prior_state, &request.planned_state]);
    let (prior, planned) =
        (hooks.object(name, &request.prior_state), hooks.object(name, &request.planned_state));
    match (name, prior, planned) {
        (DELAY, None, Some(_)) => create_delay(hooks, &request),
        (RECORD, None, Some(planned)) => create_record(hooks, &request, &planned),
        (RECORD, Some(_), Some(planned)) => {
            match remote::update_in_api(hooks, wire::text(&planned, "note")) {
                Ok(()) => lifecycle::apply(hooks.provider, hooks.call, &request),
                Err(problem) => Response {
                    new_state: request.prior_state,
                    diagnostics: problem.errors(),
                    ..Default::default()
                },
            }
        }
        (THING, prior, Some(planned)) => apply_thing(hooks, request, &planned, prior.is_none()),
        (THING, Some(prior), None)
            if hooks.on("apply-destroy-not-null") && hooks.has_note(THING, &prior) =>
        {
            Response { new_state: request.prior_state, ..Default::default() }
        }
        _ => lifecycle::apply(hooks.provider, hooks.call, &request),
    }
}

fn create_delay(hooks: &Hooks, request: &Request) -> Response {
    let create = || lifecycle::apply(hooks.provider, hooks.call, request);
    let reply =
        if hooks.on("data-race") { process::report_overlap(hooks, create) } else { create() };
    if hooks.on("stop-ignored") {
        process::hang_if_stopped(hooks);
    }
    reply
}

fn create_record(hooks: &Hooks, request: &Request, planned: &Value) -> Response {
    if hooks.on("process-leaked") {
        process::leak_child(hooks);
    }
    if let Err(problem) = remote::create_in_api(hooks, wire::text(planned, "note")) {
        return Response { diagnostics: problem.errors(), ..Default::default() };
    }
    let mut reply = lifecycle::apply(hooks.provider, hooks.call, request);
    if set(planned, "note").is_some() {
        if hooks.on("connection-lost") {
            std::process::exit(1);
        }
        if hooks.on("connection-lost-by-drop") {
            process::hang_up(hooks);
        }
        if hooks.on("identity-undeclared") {
            reply.new_identity = identity(Value::string("undeclared")).ok().flatten();
        }
    }
    reply
}

fn apply_thing(hooks: &Hooks, mut request: Request, planned: &Value, creates: bool) -> Response {
    if hooks.on("provider-crashed") && creates && set(planned, "size").is_some() {
        panic!("no pool is large enough for the size");
    }
    if hooks.on("panic-on-null-element") && tamper::has_null_element(planned, "aliases") {
        panic!("an alias is null, not a string");
    }
    let cpu = planned.get("limits").and_then(|limits| limits.get("cpu"));
    if hooks.on("panic-on-empty-block") && cpu.is_some_and(Value::is_null) {
        panic!("the limits block has no cpu");
    }
    let note = wire::text(planned, "note").filter(|_| creates);
    if hooks.on("memory-exceeded") && note == Some("") {
        process::fill_memory();
    }
    let legacy = hooks.on("legacy-apply-inconsistent");
    if (legacy || hooks.on("apply-inconsistent")) && note.is_some() {
        // Forgets the checksum that the plan made up.
        request.planned_state = with_unknown(planned, "checksum");
    }
    let mut reply = lifecycle::apply(hooks.provider, hooks.call, &request);
    reply.legacy_type_system = legacy;
    if hooks.on("secret-leaked")
        && let Some(secret) = wire::text(planned, "secret")
    {
        let problem = Problem::new("Weak secret", format!("{secret} is easy to guess."));
        reply.diagnostics.push(problem.at(wire::path("secret")).warning());
    }
    if note.is_some()
        && let Some(state) = hooks.object(THING, &reply.new_state)
    {
        spoil_created(hooks, &state, &mut reply);
    }
    reply
}

fn spoil_created(hooks: &Hooks, state: &Value, reply: &mut Response) {
    for fault in &hooks.faults.names {
        match *fault {
            "apply-wrong-type" => reply.new_state = with_raw(state, "limits", EMPTY_MAP),
            "apply-unknown" => reply.new_state = with_unknown(state, "checksum"),
            "apply-null" => {
                reply.new_state = tamper::null(state);
                reply.new_identity = None;
                // Without the flag, core would call it an inconsistent result.
                reply.legacy_type_system = true;
            }
            "identity-wrong-type" => {
                let identity_data = tamper::raw(EMPTY_MAP);
                reply.new_identity = Some(ResourceIdentityData { identity_data });
            }
            "identity-unknown" => {
                reply.new_identity = identity(Value::unknown(Type::String)).ok().flatten();
            }
            _ => {}
        }
    }
}

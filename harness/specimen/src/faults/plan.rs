//! Faults in planning.

use cty::{Number, Type, Value};
use proto::v6::plan_resource_change::{Request, Response};
use proto::v6::{Deferred, DynamicValue, deferred::Reason};
use tonic::Status;

use super::tamper::{self, EMPTY_MAP, filled, is_unknown, set, with, with_raw, with_unknown};
use super::{Hooks, process, release};
use crate::provider::lifecycle;
use crate::provider::names::THING;
use crate::provider::resource::identity;
use crate::provider::wire::{self, Problem};

/// As a msgpack float 32.
const NAN: &[u8] = &[0xca, 0x7f, 0xc0, 0, 0];

/// A healthy plan that leaves an object behind.
struct Plan {
    prior: Option<Value>,
    config: Value,
    planned: Value,
}

pub fn plan(hooks: &Hooks, mut request: Request) -> Result<Response, Status> {
    let values = [&request.prior_state, &request.proposed_new_state, &request.config];
    process::trust_msgpack(hooks, &request.type_name, &values);
    if request.type_name != THING {
        return Ok(lifecycle::plan(hooks.provider, &request));
    }
    let (prior, config) =
        (hooks.object(THING, &request.prior_state), hooks.object(THING, &request.config));
    let legacy = hooks.on("legacy-plan-differs-from-config");
    // Changing the request keeps later plans in step with this one.
    if (legacy || hooks.on("plan-differs-from-config"))
        && let Some(config) = &config
        && let Some(note) = wire::text(config, "note")
    {
        request.config = with(config, "note", Value::string(format!("{note}!")));
    }
    request.config =
        config.as_ref().and_then(|it| release::break_default(hooks, it)).or(request.config);
    let mut reply =
        Response { legacy_type_system: legacy, ..lifecycle::plan(hooks.provider, &request) };
    match (prior, config, hooks.object(THING, &reply.planned_state)) {
        (prior, Some(config), Some(planned)) => {
            spoil_plan(hooks, &Plan { prior, config, planned }, &mut reply)?;
        }
        (Some(prior), None, _)
            if hooks.on("plan-destroy-not-null") && hooks.has_note(THING, &prior) =>
        {
            reply.planned_state = request.prior_state;
        }
        _ => {}
    }
    Ok(reply)
}

fn spoil_plan(hooks: &Hooks, plan: &Plan, reply: &mut Response) -> Result<(), Status> {
    let config = &plan.config;
    if hooks.on("panic-on-unknown") && is_unknown(config, "tier") {
        panic!("tier is not a known string");
    }
    if hooks.on("rpc-failed") && set(config, "enabled").is_some() {
        return Err(Status::internal("the feature flag service is gone"));
    }
    let may_be_enabled = set(config, "enabled").is_some() || is_unknown(config, "enabled");
    if hooks.on("deferral-not-allowed") && may_be_enabled {
        reply.deferred.get_or_insert(Deferred { reason: Reason::AbsentPrereq.into() });
    }
    if hooks.on("internal-error") && tamper::has_null_element(config, "tags") {
        let detail = "A tag is an unhandled null value. This is always an error in the \
                      provider. Please report it to the provider developer.";
        let problem = Problem::new("Value Conversion Error", detail).at(wire::path("tags"));
        reply.diagnostics.extend(problem.errors());
    }
    if hooks.on("identity-unknown-in-plan") && plan.prior.is_none() && set(config, "note").is_some()
    {
        reply.planned_identity = identity(Value::unknown(Type::String)).ok().flatten();
    }
    let note_changes = plan
        .prior
        .as_ref()
        .zip(set(config, "note"))
        .is_some_and(|(prior, note)| prior.get("note") != Some(note));
    for (fault, attribute) in
        [("plan-replace-path-missing", "remark"), ("final-plan-action-changed", "note")]
    {
        if hooks.on(fault) && note_changes {
            reply.requires_replace.push(wire::attribute_path(&wire::path(attribute)));
        }
    }
    if let Some(state) = hooks.faults.names.iter().find_map(|fault| wrong_state(fault, plan)) {
        reply.planned_state = Some(state);
    }
    Ok(())
}

/// The planned state under a fault, if this plan sets it off.
fn wrong_state(fault: &str, Plan { prior, config, planned }: &Plan) -> Option<DynamicValue> {
    let creates_with_note = prior.is_none() && set(config, "note").is_some();
    let nulled = |name| with(planned, name, Value::Null(planned.get(name)?.ty()));
    let emptied = |name| with(planned, name, Value::list(element_type(planned.get(name)?)?, []));
    match fault {
        "value-undecodable" => set(config, "size").and(with(planned, "size", Value::Bool(true))),
        "value-crashes-core" => set(config, "size").and(with_raw(planned, "size", NAN)),
        "state-unsaveable" if creates_with_note => {
            with(planned, "checksum", Value::Number(Number::infinity(false)))
        }
        "apply-inconsistent" | "legacy-apply-inconsistent" if creates_with_note => {
            with(planned, "checksum", Value::int(-1))
        }
        "final-plan-inconsistent" if prior.is_none() && is_unknown(config, "note") => {
            with(planned, "checksum", Value::int(-1))
        }
        "write-only-returned" => with(planned, "token_wo", set(config, "token_wo")?.clone()),
        "plan-sets-non-computed" if config.get("note")?.is_null() => {
            set(config, "enabled").and(with(planned, "note", Value::string("filler")))
        }
        "plan-wrong-type" => set(config, "limits").and(with_raw(planned, "limits", EMPTY_MAP)),
        "plan-presence-changed" => set(config, "limits").and(nulled("limits")),
        "plan-nested-unknown" => set(config, "owner").and(with_unknown(planned, "owner")),
        "plan-nested-count-changed" => filled(config, "disks").and(emptied("disks")),
        "plan-nested-keys-changed" => with(planned, "links", rekeyed(filled(config, "links")?)?),
        "plan-resolves-unknown-block" if is_unknown(config, "rule") => emptied("rule"),
        "plan-block-unknown" => filled(config, "rule").and(with_unknown(planned, "rule")),
        "plan-block-null" => filled(config, "rule").and(nulled("rule")),
        "plan-block-count-changed" => filled(config, "rule").and(emptied("rule")),
        "plan-block-keys-changed" => with(planned, "route", rekeyed(filled(config, "route")?)?),
        "plan-block-element-unknown" => {
            let rules = filled(config, "rule")?;
            let unknowns = rules.children().map(|rule| Value::unknown(rule.ty()));
            with(planned, "rule", Value::list(element_type(rules)?, unknowns))
        }
        _ => None,
    }
}

fn element_type(collection: &Value) -> Option<Type> {
    collection.ty().element().cloned()
}

fn rekeyed(map: &Value) -> Option<Value> {
    let entries = map.entries()?.iter().map(|(key, value)| (format!("{key}-2"), value.clone()));
    Some(Value::map(element_type(map)?, entries))
}

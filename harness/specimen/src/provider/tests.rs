use std::sync::Arc;

use cty::{Number, Type, Value};
use proto::v6::{self, Diagnostic, DynamicValue, RawState};

use super::names::{DELAY, ECHO, JOIN, LEASE, RECORD, THING};
use super::testing::*;
use super::{Protocol, Provider, data, functions, lease, lifecycle, migration, private, wire};

const FULL: &str = r#"{"name": "a", "size": 0.1, "token_wo": "t", "aliases": ["x", null],
    "zones": ["b", "a"], "tags": {"": null}, "rule": [{}], "mount": [{"path": ""}],
    "route": {"r": {}}, "limits": {}, "disks": [null]}"#;

fn provider() -> Provider {
    Provider::new(Protocol::V6)
}

fn create(type_name: &str, text: &str) -> Option<DynamicValue> {
    let provider = provider();
    let request = plan_request(type_name, None, message(&config(&provider, type_name, text)));
    let reply = lifecycle::plan(&provider, &request);
    let applied = lifecycle::apply(&provider, &call(), &apply_request(request, reply));
    assert_eq!(applied.diagnostics, []);
    applied.new_state
}

fn thing(state: &Option<DynamicValue>) -> Value {
    provider().resource(THING).unwrap().block.decode(state).unwrap()
}

fn summaries(diagnostics: &[Diagnostic]) -> Vec<&str> {
    diagnostics.iter().map(|diagnostic| diagnostic.summary.as_str()).collect()
}

#[test]
fn another_process_plans_no_change_and_imports_the_same_state() {
    let (state, other) = (create(THING, FULL), provider());
    assert!(thing(&state).is_wholly_known());
    assert!(thing(&state).get("token_wo").unwrap().is_null());

    let again = plan_request(THING, state.clone(), message(&config(&other, THING, FULL)));
    assert_eq!(lifecycle::plan(&other, &again).planned_state, state);

    let id = wire::text(&thing(&state), "id").unwrap().to_owned();
    let by_id =
        v6::import_resource_state::Request { type_name: THING.into(), id, ..Default::default() };
    let imported = migration::import(&other, &by_id).imported_resources.remove(0);
    assert_eq!(imported.state, state);
    let by_identity =
        v6::import_resource_state::Request { id: "".into(), identity: imported.identity, ..by_id };
    assert_eq!(migration::import(&other, &by_identity).imported_resources[0].state, state);
}

#[test]
fn only_a_new_or_unknown_name_forces_replacement() {
    let (state, provider) = (create(THING, r#"{"name": "a"}"#), provider());
    for (text, replaces) in [
        (r#"{"name": "b"}"#, true),
        (r#"{"name": "?"}"#, true),
        (r#"{"name": "a", "note": "?", "size": 2}"#, false),
    ] {
        let request = plan_request(THING, state.clone(), message(&config(&provider, THING, text)));
        assert_eq!(
            lifecycle::plan(&provider, &request).requires_replace.len(),
            usize::from(replaces),
            "{text}"
        );
    }
}

#[test]
fn validation_refuses_what_core_lets_through() {
    let provider = provider();
    let minimal = config(&provider, THING, r#"{"name": "a"}"#);
    let infinite = wire::with(&minimal, "size", Value::Number(Number::infinity(true)));
    let truncated = Some(DynamicValue { msgpack: vec![0x81].into(), ..Default::default() });
    for (type_name, config, summary) in [
        (THING, json("{}"), "Missing required attribute"),
        (THING, json(r#"{"name": "a", "mount": [{}]}"#), "Missing required attribute"),
        (THING, json(r#"{"name": "a", "id": "mine"}"#), "Read-only attribute"),
        (THING, json(r#"{"name": "a", "token_wo": "t"}"#), "Write-only attribute"),
        (THING, message(&infinite), "Invalid number"),
        (THING, message(&Value::unknown(minimal.ty())), "Malformed value"),
        (THING, truncated, "Malformed value"),
        (DELAY, json(r#"{"duration": "2 days"}"#), "Invalid duration"),
        ("specimen_other", None, "Unknown resource type"),
    ] {
        let (type_name, client_capabilities) = (type_name.into(), None);
        let request =
            v6::validate_resource_config::Request { type_name, config, client_capabilities };
        assert_eq!(summaries(&lifecycle::validate(&provider, &request).diagnostics), [summary]);
    }
}

#[test]
fn version_0_kept_aliases_in_one_string() {
    let request = upgrade_request(THING, 0, r#"{"name": "a", "aliases": "x,y", "gone": 1}"#);
    let expected = create(THING, r#"{"name": "a", "aliases": ["x", "y"]}"#);
    assert_eq!(migration::upgrade_state(&provider(), &request).upgraded_state, expected);
}

#[test]
fn junk_state_gets_a_diagnostic() {
    let upgrade = |request| migration::upgrade_state(&provider(), &request).diagnostics;
    for text in ["", "{", "null", "[]", "{}", r#"{"name": []}"#, r#"{"name": "", "rule": [null]}"#]
    {
        assert_eq!(
            summaries(&upgrade(upgrade_request(THING, 1, text))),
            ["Damaged state"],
            "{text}"
        );
    }
    assert_eq!(summaries(&upgrade(upgrade_request(THING, 2, "{}"))), ["Unsupported version"]);

    let mut flat = upgrade_request(THING, 0, "");
    let flatmap = [("name".into(), "a".into())].into();
    flat.raw_state = Some(RawState { flatmap, ..Default::default() });
    assert_eq!(summaries(&upgrade(flat)), ["Unsupported state"]);

    let read = lifecycle::read(
        &provider(),
        &v6::read_resource::Request {
            type_name: THING.into(),
            current_state: create(THING, FULL),
            private: private::APPLIED.slice(1..),
            ..Default::default()
        },
    );
    assert_eq!(summaries(&read.diagnostics), ["Damaged private state"]);
    assert!(read.private.is_empty());
}

#[test]
fn a_moved_thing_is_the_record_with_the_same_settings() {
    let moved = migration::move_state(
        &provider(),
        &v6::move_resource_state::Request {
            source_type_name: THING.into(),
            source_schema_version: 1,
            source_state: stored(r#"{"id": "old", "name": "a", "note": "n", "size": 1}"#),
            target_type_name: RECORD.into(),
            ..Default::default()
        },
    );
    assert_eq!(moved.target_state, create(RECORD, r#"{"name": "a", "note": "n"}"#));
}

#[test]
fn stop_ends_a_create_in_flight_and_no_later_one() {
    let provider = provider();
    let create = |call: &_, text| {
        let request = plan_request(DELAY, None, json(text));
        lifecycle::apply(
            &provider,
            call,
            &apply_request(request.clone(), lifecycle::plan(&provider, &request)),
        )
    };
    let (early, late) = (Arc::new(call()), Arc::new(call()));
    provider.in_flight.add(&early);
    let stopped = std::thread::scope(|scope| {
        scope.spawn(|| provider.stop());
        create(&early, r#"{"duration": "1h"}"#)
    });
    assert_eq!((summaries(&stopped.diagnostics), &stopped.new_state), (vec!["Interrupted"], &None));

    provider.in_flight.add(&late);
    assert_eq!(create(&late, r#"{"duration": "1ms"}"#).diagnostics, []);
}

#[test]
fn an_unknown_provider_block_defers_only_when_that_is_allowed() {
    for (label, deferral_allowed, defers) in [
        (Value::unknown(Type::String), true, true),
        (Value::unknown(Type::String), false, false),
        (Value::string("west"), true, false),
    ] {
        let (provider, config) = (provider(), message(&Value::object([("label", label.clone())])));
        provider.configure(&v6::configure_provider::Request { config, ..Default::default() });
        let client = v6::ClientCapabilities { deferral_allowed, ..Default::default() };
        let reply = data::read(
            &provider,
            &v6::read_data_source::Request {
                type_name: ECHO.into(),
                config: json(r#"{"text": "a"}"#),
                client_capabilities: Some(client),
                provider_meta: None,
            },
        );
        assert_eq!(reply.deferred.is_some(), defers);
        let state = provider.schemas.echo.decode(&reply.state).unwrap();
        assert_eq!(wire::text(&state, "label"), label.as_str());
    }
}

#[test]
fn a_lease_is_renewed_by_its_private_bytes_alone() {
    let opened = lease::open(
        &provider(),
        &v6::open_ephemeral_resource::Request {
            type_name: LEASE.into(),
            config: json(r#"{"name": "a"}"#),
            client_capabilities: None,
        },
    );
    let renew = |private| {
        let type_name = LEASE.into();
        lease::renew(&v6::renew_ephemeral_resource::Request { type_name, private })
    };
    let renewed = renew(opened.private.clone());
    assert!(renewed.renew_at.is_some() && renewed.private != opened.private);
    assert_eq!(summaries(&renew(None).diagnostics), ["Unknown lease"]);
}

#[test]
fn join_skips_nulls_and_points_at_a_bad_argument() {
    let join = |arguments: &[&str]| {
        let arguments = arguments.iter().flat_map(|text| json(text)).collect();
        functions::call(&v6::call_function::Request { name: JOIN.into(), arguments })
    };
    let joined = join(&[r#""-""#, r#""a""#, "", "null", r#""b""#]);
    assert_eq!(joined.result, message(&Value::string("a-b")));
    assert_eq!(join(&[r#""-""#, "[]"]).error.unwrap().function_argument, Some(1));
}

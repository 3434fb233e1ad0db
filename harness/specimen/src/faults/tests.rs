use std::panic::{AssertUnwindSafe, catch_unwind};

use proto::v6;

use super::*;
use crate::provider::names::*;
use crate::provider::testing::*;

const MINIMAL: &str = r#"{"name": "a"}"#;
const CONFIGS: [&str; 4] = [
    r#"{"name": "a", "note": "n", "size": 1, "secret": "s", "token_wo": "t", "limits": {}}"#,
    r#"{"name": "a", "enabled": true, "aliases": [null], "tags": {"k": null}, "rule": [{}]}"#,
    r#"{"name": "a", "route": {"r": {}}, "owner": {}, "disks": [{}], "links": {"l": {}}}"#,
    r#"{"name": "a", "note": "?", "tier": "?", "rule": "?"}"#,
];

/// Every reply as text, or nothing after a panic.
fn replies(faults: &str, tour: impl Fn(&Hooks) -> Vec<String>) -> Option<Vec<String>> {
    let faults = Faults::parse(faults, Protocol::V6).unwrap();
    let (provider, call) = (Provider::new(Protocol::V6), call());
    catch_unwind(AssertUnwindSafe(|| tour(&faults.around(&provider, &call)))).ok()
}

fn lifecycle(hooks: &Hooks, type_name: &str, text: &str, log: &mut Vec<String>) {
    let mut change = |prior, config| {
        let request = plan_request(type_name, prior, config);
        let plan = plan::plan(hooks, request.clone());
        let applied = apply::apply(hooks, apply_request(request, plan.clone().unwrap_or_default()));
        log.push(format!("{plan:?} {applied:?}"));
        applied
    };
    let wanted = message(&config(hooks.provider, type_name, text));
    let minimal = change(None, json(MINIMAL));
    change(minimal.new_state, wanted.clone());
    let created = change(None, wanted);
    change(created.new_state.clone(), None);

    let Some(state) = hooks.object(type_name, &created.new_state) else { return };
    let saved = String::from_utf8(cty::json::encode(&state, &state.ty()).unwrap_or_default());
    let version = hooks.provider.resource(type_name).unwrap().version;
    let upgraded =
        state::upgrade_state(hooks, &upgrade_request(type_name, version, &saved.unwrap()));
    log.push(format!(
        "{upgraded:?} {:?}",
        read(hooks, type_name, created.new_state, created.private)
    ));
}

fn read(
    hooks: &Hooks,
    type_name: &str,
    current_state: Option<DynamicValue>,
    private: bytes::Bytes,
) -> v6::read_resource::Response {
    let type_name = type_name.into();
    state::read(
        hooks,
        &v6::read_resource::Request { type_name, current_state, private, ..Default::default() },
    )
}

/// The reply to a request with the given fields.
macro_rules! reply {
    ($hook:path, $hooks:ident, $rpc:ident { $($field:ident: $value:expr),* }) => {{
        let mut request = v6::$rpc::Request::default();
        $(request.$field = $value.into();)*
        $hook($hooks, &request)
    }};
}

fn whole_tour(hooks: &Hooks) -> Vec<String> {
    let mut log = Vec::new();
    for text in [MINIMAL].into_iter().chain(CONFIGS) {
        lifecycle(hooks, THING, text, &mut log);
    }
    lifecycle(hooks, RECORD, r#"{"name": "a", "note": "n"}"#, &mut log);

    let thing = hooks.provider.resource(THING).unwrap();
    let state = thing.complete(&config(hooks.provider, THING, MINIMAL)).unwrap();
    let identity = thing.identity(&state).unwrap();
    let imported = reply!(
        state::import,
        hooks,
        import_resource_state { type_name: THING, identity: identity }
    );
    let first = imported.imported_resources.first().cloned().unwrap_or_default();
    let lease = json(r#"{"name": "a", "scope": "s"}"#);
    let text = Vec::from_iter(json(r#""a""#));
    let others: [&dyn std::fmt::Debug; 20] = [
        &reply!(
            process::validate_resource,
            hooks,
            validate_resource_config {
                type_name: THING,
                config: json(r#"{"name": "a", "note": "n"}"#)
            }
        ),
        &schema::describe(hooks),
        &schema::describe_identities(hooks),
        &reply!(process::configure, hooks, configure_provider { config: json(r#"{"label": ""}"#) }),
        &imported,
        &read(hooks, THING, first.state, first.private),
        &read(hooks, THING, tamper::raw(&[0x81]), Default::default()),
        &state::upgrade_state(hooks, &upgrade_request(THING, 0, MINIMAL)),
        &state::upgrade_state(hooks, &upgrade_request(RECORD, 0, r#"{"name": 1}"#)),
        &reply!(state::upgrade_identity, hooks, upgrade_resource_identity { type_name: THING }),
        &reply!(
            state::move_state,
            hooks,
            move_resource_state {
                source_type_name: THING,
                source_state: stored(MINIMAL),
                target_type_name: RECORD
            }
        ),
        &reply!(
            kinds::read_data,
            hooks,
            read_data_source { type_name: ECHO, config: json(r#"{"text": ""}"#) }
        ),
        &reply!(
            kinds::open_lease,
            hooks,
            open_ephemeral_resource { type_name: LEASE, config: lease }
        )
        .result,
        &reply!(
            kinds::call_function,
            hooks,
            call_function { name: SHOUT, arguments: text.clone() }
        ),
        &reply!(kinds::call_function, hooks, call_function { name: JOIN, arguments: text }),
        &reply!(kinds::list, hooks, list_resource { type_name: THING, limit: 1 }),
        &reply!(kinds::plan_action, hooks, plan_action { action_type: PING }),
        &reply!(kinds::invoke_action, hooks, invoke_action { action_type: PING }),
        &reply!(kinds::configure_store, hooks, configure_state_store { type_name: FILES }),
        &reply!(kinds::read_stored, hooks, read_state_bytes { type_name: FILES }),
    ];
    log.extend(others.iter().map(|reply| format!("{reply:?}")));
    log
}

#[test]
fn every_fault_changes_a_reply_and_only_crashes_panic() {
    let healthy = replies("", whole_tour);
    assert!(healthy.is_some() && healthy == replies("", whole_tour));
    for fault in FAULTS.iter().filter(|fault| !fault.needs_process) {
        let faulty = replies(fault.name, whole_tour);
        assert!(faulty != healthy, "{} changes nothing", fault.name);
        assert_eq!(faulty.is_none(), fault.rule == "provider-crashed", "{}", fault.name);
    }
}

#[test]
fn a_minimal_thing_lives_the_same_under_all_but_these_faults() {
    let tour = |hooks: &Hooks| {
        let mut log = Vec::new();
        lifecycle(hooks, THING, MINIMAL, &mut log);
        log
    };
    let healthy = replies("", tour);
    let names = FAULTS.iter().map(|fault| fault.name);
    let broad: Vec<_> = names.filter(|name| replies(name, tour) != healthy).collect();
    // A legacy SDK sets its flag in every reply.
    let expected = [
        "legacy-plan-differs-from-config",
        "legacy-apply-inconsistent",
        "perpetual-diff",
        "release-default-changed",
    ];
    assert_eq!(broad, expected);
}

#[test]
fn names_are_unique() {
    let names: BTreeSet<_> = FAULTS.iter().map(|fault| fault.name).collect();
    assert_eq!(names.len(), FAULTS.len());
}

#[test]
fn a_fault_of_protocol_6_is_refused_on_5() {
    let message = Faults::parse(" data-null, plan-nested-unknown,", Protocol::V5).err().unwrap();
    assert!(message.contains("plan-nested-unknown needs protocol 6"), "{message}");
}

//! The client against the specimen, which this test executable serves when started again.

use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::time::Duration;

use cty::Value;

use super::*;
use crate::model::call::*;
use crate::model::schema::ProviderSchema;
use crate::model::{Interrupt, Interruption, Kind, Rpc, Subject};
use crate::sandbox::{Policy, Sandbox, Scratch, Signal, specimen_role};

static NEVER: AtomicBool = AtomicBool::new(false);
/// Only ends a test that would otherwise hang.
const PATIENCE: Duration = Duration::from_secs(120);
const SOON: Duration = Duration::from_millis(300);
const PATIENT: Watch = Watch { abort_grace: PATIENCE, ..Watch::new(PATIENCE, PATIENCE, &NEVER) };

struct Bench {
    plugin: Plugin,
    schema: ProviderSchema,
    scratch: Scratch,
}

fn encoded(value: &Value, ty: &cty::Type) -> Encoded {
    Encoded { msgpack: cty::msgpack::encode(value, ty).unwrap().into(), ..Encoded::default() }
}

fn interrupted(by: Interruption) -> Watch<'static> {
    Watch {
        interrupt: Some(Interrupt {
            during: Rpc::ApplyResourceChange,
            nth: 1,
            by,
            after: Some(SOON),
        }),
        ..PATIENT
    }
}

impl Bench {
    fn new(variables: &[(&str, &str)]) -> Self {
        let sandbox = Sandbox::best_effort(Policy::default());
        let scratch = sandbox.scratch().unwrap();
        let env = variables.iter().map(|(name, value)| (name.into(), value.into()));
        let env = env.chain([specimen_role()]).collect();
        let launch = Launch { program: std::env::current_exe().unwrap(), env, ..Launch::default() };
        let plugin = Plugin::start(&sandbox, &scratch, &launch, &NEVER).unwrap();
        let schema = call(&plugin, GetProviderSchema {}, &PATIENT).result.unwrap().body;
        let block = &schema.provider.block;
        let configure = ConfigureProvider {
            terraform_version: "1.11.0".into(),
            config: encoded(&block.empty_value(), block.ty()),
            capabilities: ClientCapabilities::default(),
        };
        assert!(!call(&plugin, configure, &PATIENT).result.unwrap().has_errors());
        Self { plugin, schema, scratch }
    }

    fn with_fault(fault: &str) -> Self {
        Self::new(&[("SPECIMEN_FAULTS", fault)])
    }

    fn create(
        &self,
        type_name: &str,
        set: &[(&str, Value)],
        watch: &Watch,
    ) -> Outcome<Reply<Applied>> {
        let block = &self.schema.types[&Subject::new(Kind::Resource, type_name)].block;
        let empty = block.empty_value();
        let attributes = empty.entries().unwrap().iter().map(|(name, unset)| {
            let given = set.iter().find(|(set_name, _)| *set_name == name.as_str());
            (name.clone(), given.map_or(unset, |(_, value)| value).clone())
        });
        let config = encoded(&Value::object(attributes), block.ty());
        let null = encoded(&block.null(), block.ty());
        let plan = PlanResourceChange {
            type_name: type_name.into(),
            prior: Object { state: null.clone(), ..Object::default() },
            proposed_new_state: config.clone(),
            config: config.clone(),
            provider_meta: None,
            capabilities: ClientCapabilities::default(),
        };
        let planned = call(&self.plugin, plan, &PATIENT).result.unwrap().body.object;
        let type_name = type_name.into();
        let apply = ApplyResourceChange {
            type_name,
            prior_state: null,
            planned,
            config,
            provider_meta: None,
        };
        call(&self.plugin, apply, watch)
    }

    fn delay(&self, duration: &str, watch: &Watch) -> Outcome<Reply<Applied>> {
        self.create("specimen_delay", &[("duration", Value::string(duration))], watch)
    }

    fn thing(&self, attribute: &str, value: Value) -> Outcome<Reply<Applied>> {
        self.create("specimen_thing", &[("name", Value::string("a")), (attribute, value)], &PATIENT)
    }

    fn works(&self) -> bool {
        self.plugin.is_usable()
            && self.delay("1ms", &PATIENT).result.is_ok_and(|it| !it.has_errors())
    }
}

#[test]
fn each_protocol_and_transport_works_and_ends_cleanly() {
    for (variable, protocol) in [
        (("SPECIMEN_PROTOCOL", "5"), 5),
        (("SPECIMEN_PROTOCOL", "5,6"), 6),
        (("SPECIMEN_TRANSPORT", "tcp"), 6),
        (("PLUGIN_CLIENT_CERT", ""), 6),
    ] {
        let bench = Bench::new(&[variable]);
        assert_eq!(bench.plugin.protocol(), protocol);
        assert!(bench.works(), "{variable:?}");
        let ending = bench.plugin.shutdown();
        assert_eq!((ending.crash, ending.survivors), (None, Vec::new()));
    }
}

#[test]
fn ten_calls_overlap_and_a_race_among_them_is_reported() {
    let bench = Bench::with_fault("data-race");
    std::thread::scope(|scope| {
        for _ in 0..10 {
            scope.spawn(|| assert!(!bench.delay("500ms", &PATIENT).result.unwrap().has_errors()));
        }
    });
    let races = bench.plugin.shutdown().races;
    assert_eq!(races[0].location.as_deref(), Some("internal/provider/delay.go:58"));
}

#[test]
fn a_healthy_provider_comes_through_each_interruption() {
    use Interruption::*;
    for by in Interruption::ALL {
        let bench = Bench::new(&[]);
        let outcome = bench.delay("1h", &interrupted(by));
        match by {
            Stop | Sigint => {
                assert!(outcome.stopped && outcome.result.is_ok(), "{by:?} {outcome:?}")
            }
            _ => assert_eq!(outcome.result.err(), Some(Failure::Abandoned), "{by:?}"),
        }
        assert_eq!(bench.works(), !matches!(by, Shutdown | Kill), "{by:?}");
        assert_eq!(bench.plugin.shutdown().crash, None);
    }
}

#[test]
fn a_slow_call_is_stopped() {
    let bench = Bench::new(&[]);
    let outcome = bench.delay("1h", &Watch { budget: Duration::ZERO, ..PATIENT });
    assert!(outcome.over_budget && outcome.stopped && outcome.result.is_ok(), "{outcome:?}");
    assert!(bench.works());
}

#[test]
fn a_call_that_ignores_stop_costs_the_process_its_life() {
    let bench = Bench::with_fault("stop-ignored");
    let outcome = bench.delay("1h", &Watch { grace: SOON, ..interrupted(Interruption::Stop) });
    assert!(matches!(outcome.result, Err(Failure::StopIgnored { .. })), "{outcome:?}");
    assert!(bench.plugin.has_ended());
}

#[test]
fn ctrl_c_stops_the_running_call_and_sends_no_other() {
    let (bench, abort) = (Bench::with_fault("stop-ignored"), AtomicBool::new(false));
    let watch = Watch { abort: &abort, abort_grace: SOON, ..PATIENT };
    std::thread::scope(|scope| {
        scope.spawn(|| {
            std::thread::sleep(SOON);
            abort.store(true, SeqCst);
        });
        assert_eq!(bench.delay("1h", &watch).result.err(), Some(Failure::Aborted));
    });
    assert_eq!(call(&bench.plugin, GetMetadata {}, &watch).result.err(), Some(Failure::Aborted));
}

#[test]
fn a_panic_is_traced_for_this_call_and_the_next_but_not_at_shutdown() {
    let bench = Bench::with_fault("provider-crashed");
    let Err(Failure::Crashed(crash)) = bench.thing("size", Value::int(1)).result else {
        panic!("no crash")
    };
    assert!(crash.location.as_ref().unwrap().starts_with("harness/specimen/src/"), "{crash:?}");
    assert_eq!(
        call(&bench.plugin, GetMetadata {}, &PATIENT).result.err(),
        Some(Failure::Crashed(crash))
    );
    assert!(!bench.plugin.is_usable());
    assert_eq!(bench.plugin.shutdown().crash, None);
}

#[test]
fn a_crash_caused_by_an_interruption_after_the_call_is_noticed() {
    let outcome = Bench::with_fault("panic-on-stop").delay("1ms", &interrupted(Interruption::Stop));
    assert!(matches!(outcome.result, Err(Failure::Crashed(_))), "{outcome:?}");
}

#[test]
fn a_death_without_a_trace_is_a_lost_connection() {
    let bench = Bench::new(&[]);
    bench.plugin.process.as_ref().unwrap().child.signal(Signal::Kill);
    let detail = "the process was killed by SIGKILL".to_owned();
    while !bench.plugin.has_ended() {
        std::thread::sleep(Duration::from_millis(1));
    }
    let failure = call(&bench.plugin, GetMetadata {}, &PATIENT).result.err();
    assert_eq!(failure, Some(Failure::ConnectionLost { detail }));
}

#[test]
fn what_the_provider_prints_is_drained_into_the_logs() {
    let bench = Bench::with_fault("chatty-stdio");
    assert!(bench.plugin.take_logs().contains("a great deal to say"));
}

#[test]
fn an_attached_provider_is_left_running() {
    let bench = Bench::new(&[("PLUGIN_CLIENT_CERT", "")]);
    let socket = bench.scratch.socket_dir().read_dir().unwrap().next().unwrap().unwrap().path();
    let json = serde_json::json!({ "a/b/specimen": {
        "Protocol": "grpc", "ProtocolVersion": 6, "Addr": { "Network": "unix", "String": socket },
    }});
    let attached = Plugin::attach(&json.to_string(), "specimen").unwrap();
    assert!(!call(&attached, GetMetadata {}, &PATIENT).result.unwrap().body.is_empty());
    attached.shutdown();
    assert!(bench.works());
}

#[test]
fn an_exit_and_a_hang_up_in_mid_call_are_told_apart() {
    for (fault, expected) in
        [("connection-lost", "exited with"), ("connection-lost-by-drop", "lives on")]
    {
        let bench = Bench::with_fault(fault);
        let set = [("name", Value::string("a")), ("note", Value::string("b"))];
        let result = bench.create("specimen_record", &set, &PATIENT).result;
        let Err(Failure::ConnectionLost { detail }) = result else { panic!("{result:?}") };
        assert!(detail.contains(expected), "{detail}");
        assert!(!bench.plugin.is_usable());
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_child_that_outlives_shutdown_is_named() {
    let bench = Bench::with_fault("process-leaked");
    bench.create("specimen_record", &[("name", Value::string("a"))], &PATIENT).result.unwrap();
    assert_eq!(bench.plugin.shutdown().survivors, ["sleep"]);
}

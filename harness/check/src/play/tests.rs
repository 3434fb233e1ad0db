//! What the player sends and records, with the specimen in memory.

use super::event::{breaches, calls};
use super::testing::{TIMING, scenario, stage_with, step_on_thing};
use super::*;
use crate::contract::Rule;
use crate::model::{Operation, Rpc};

fn play_on(stage: &Stage, body: &str, terms: Terms) -> Trace {
    play_scenario(&Pool::new(stage).unwrap(), &scenario(body), terms)
}

fn trace_of(faults: &str, body: &str) -> Trace {
    play_on(&stage_with(faults), body, Terms::as_written(TIMING))
}

fn writes(trace: &Trace) -> Vec<Operation> {
    let applies = calls(&trace.events).filter(|call| call.rpc == Rpc::ApplyResourceChange);
    applies.filter_map(|call| call.operation).collect()
}

fn count(trace: &Trace, rpc: Rpc) -> usize {
    calls(&trace.events).filter(|call| call.rpc == rpc).count()
}

fn apply(arguments: &str) -> String {
    step_on_thing("apply", arguments, "")
}

const REJECTED: &str = "resource \"specimen_delay\" \"b\" { duration = \"soon\" }";

#[test]
fn what_the_steps_leave_is_destroyed() {
    let trace = trace_of("", &(apply("") + &apply("note = \"b\"")));
    assert_eq!(writes(&trace), [Operation::Create, Operation::Update, Operation::Delete]);
    assert_eq!((trace.steps_begun(), trace.applies()), (2, 2));
    assert!(trace.refusal().is_none() && trace.error.is_none());
}

#[test]
fn a_replacement_destroys_first_unless_told_otherwise() {
    use Operation::{Create, Delete};
    let order = |lifecycle: &str| {
        let steps = apply(lifecycle) + &apply(lifecycle).replace("= \"a\"", "= \"b\"");
        writes(&trace_of("", &steps))
    };
    assert_eq!(order(""), [Create, Delete, Create, Delete]);
    assert_eq!(
        order("lifecycle { create_before_destroy = true }"),
        [Create, Create, Delete, Delete]
    );
}

#[test]
fn a_rejection_ends_the_scenario_unless_it_is_expected() {
    let steps_begun = |expect: &str| {
        trace_of("", &format!("apply {{\n{REJECTED}\n{expect}\n}}\n{}", apply(""))).steps_begun()
    };
    let expects = ["", "expect { error = \"other\" }", "expect { error = \"duration\" }"];
    assert_eq!(expects.map(steps_begun), [1, 1, 2]);
}

#[test]
fn a_rejected_instance_holds_no_other_back() {
    let block =
        "resource \"specimen_delay\" \"b\" {\ncount = 3\nduration = \"soon${count.index}\"\n}";
    assert_eq!(heard(&trace_of("", &format!("plan {{\n{block}\n}}")).events).count(), 3);
}

#[test]
fn all_batches_of_overlapping_calls_are_one_overlap() {
    let block = "resource \"specimen_delay\" \"b\" { count = 5 }";
    let trace = trace_of("", &format!("plan {{\nparallelism = 2\n{block}\n}}"));
    let after_first = trace.events.iter().position(|it| matches!(it, Event::OverlapEnds)).unwrap();
    assert!(calls(&trace.events[after_first..]).next().is_none());
}

#[test]
fn a_crash_is_a_breach_and_the_next_scenario_gets_a_new_process() {
    let stage = stage_with("panic-on-null-element");
    let (pool, terms) = (Pool::new(&stage).unwrap(), Terms::as_written(TIMING));
    let crashed = play_scenario(&pool, &scenario(&apply("aliases = [null]")), terms);
    let found: Vec<_> = breaches(&crashed.events).map(|it| (it.violation.rule, it.rpc)).collect();
    assert_eq!(found, [(Rule::ProviderCrashed, Some(Rpc::ApplyResourceChange))]);
    let next = play_scenario(&pool, &scenario(&apply("")), terms);
    assert_eq!((count(&next, Rpc::ConfigureProvider), next.applies()), (1, 1));
}

#[test]
fn a_call_that_takes_too_long_is_stopped() {
    let trace = trace_of("", "apply {\nresource \"specimen_delay\" \"b\" { duration = \"1h\" }\n}");
    assert!(trace.was_too_slow());
}

#[test]
fn nothing_with_effects_is_sent_without_applies() {
    let stage = Stage { no_apply: true, ..stage_with("") };
    let trace = play_on(&stage, &apply(""), Terms::as_written(TIMING));
    assert!(trace.was_withheld() && calls(&trace.events).all(|call| !call.rpc.has_effects()));
}

#[test]
fn the_terms_leave_out_calls_that_only_repeat_others() {
    let written = Terms::as_written(TIMING);
    let hasty =
        Terms { timing: Timing { is_hasty: true, ..TIMING }, validates_first: false, ..written };
    let counts = |terms| {
        let trace = play_on(&stage_with(""), &apply(""), terms);
        [Rpc::ValidateResourceConfig, Rpc::PlanResourceChange].map(|rpc| count(&trace, rpc))
    };
    assert_eq!(counts(hasty), counts(written).map(|count| count - 1));
}

#[test]
fn on_a_real_api_only_what_was_created_is_destroyed() {
    let given = "state \"specimen_record\" \"r\" { attributes = { id = \"1\", name = \"r\" } }\n";
    let deletes = |has_real_api| {
        let stage = Stage { has_real_api, ..stage_with("") };
        writes(&play_on(&stage, given, Terms::as_written(TIMING))).len()
    };
    assert_eq!([false, true].map(deletes), [1, 0]);
}

#[test]
fn supplied_state_is_recorded_as_what_it_is() {
    let given = |contents: &str| {
        let trace = trace_of("", &format!("state \"specimen_thing\" \"a\" {{\n{contents}\n}}"));
        trace
            .events
            .iter()
            .find_map(|it| if let Event::Given(given) = it { Some(*given) } else { None })
    };
    let all = ["attributes = { name = \"a\" }", "flatmap = { name = \"a\" }", "json = \"{\""];
    assert_eq!(all.map(given), [Given::State, Given::OlderState, Given::Foreign].map(Some));
}

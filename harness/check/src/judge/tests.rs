//! Verdicts on traces of the specimen in memory.

use std::collections::BTreeSet;

use super::*;
use crate::api::{Exchange, Provenance};
use crate::model::{Entry, Kind, Level, Operation, Reach, Reached, Subject, Trigger};
use crate::play::testing::{TIMING, scenario, stage_with, step_on_thing};
use crate::play::{Event, Pool, Terms, Trace, play_scenario};
use crate::scenario::Scenario;

fn played(faults: &str, body: &str) -> (Scenario, Trace) {
    let (stage, scenario) = (stage_with(faults), scenario(body));
    let trace = play_scenario(&Pool::new(&stage).unwrap(), &scenario, Terms::as_written(TIMING));
    (scenario, trace)
}

fn judged_with((scenario, trace): &(Scenario, Trace), shared: &[&str]) -> Verdict {
    let shared: BTreeSet<_> = shared.iter().map(|name| (Kind::Resource, (*name).into())).collect();
    let provider = &Subject::new(Kind::Provider, "specimen");
    judge(trace, &Policy { scenario, provider, shared_attributes: &shared })
}

fn judged(faults: &str, body: &str) -> Verdict {
    judged_with(&played(faults, body), &[])
}

fn rules(verdict: &Verdict) -> Vec<(&'static str, Level)> {
    verdict.observations.iter().map(|it| (it.violation.rule.id(), it.level)).collect()
}

fn apply(arguments: &str) -> String {
    step_on_thing("apply", arguments, "")
}

const GENERATED: &str = "generated = true\n";
const FAILED: (&str, Level) = ("expectation-failed", Level::Error);
const NULL_ALIAS: &str = "aliases = [null]";

#[test]
fn an_error_fails_only_a_scenario_of_the_users() {
    let rejected = apply("id = \"mine\"");
    assert_eq!(rules(&judged("", &rejected)), [FAILED]);
    assert_eq!(rules(&judged("", &format!("{GENERATED}{rejected}"))), []);
}

#[test]
fn a_step_that_a_fault_ended_fails_though_the_simulator_makes_that_a_warning() {
    let (scenario, mut trace) = played("apply-inconsistent", &apply("note = \"a\""));
    trace.exchanges.push(Exchange::with_status(201, Provenance::Simulated));
    for event in &mut trace.events {
        if let Event::Breach(breach) = event {
            (breach.requests, breach.violation.is_echoed) = (0..1, true);
        }
    }
    let verdict = judged_with(&(scenario, trace), &[]);
    assert_eq!(rules(&verdict), [("apply-inconsistent", Level::Warning), FAILED]);
}

#[test]
fn an_expected_finding_is_none_and_one_that_does_not_come_fails() {
    let step = step_on_thing("apply", NULL_ALIAS, "expect { finding = \"provider-crashed\" }");
    assert_eq!(rules(&judged("panic-on-null-element", &step)), []);
    assert_eq!(rules(&judged("", &step)), [FAILED]);
}

#[test]
fn a_claim_is_part_of_an_id_and_what_came_instead_is_not() {
    let id = |first: &str, expected: &str| {
        let expect = format!("expect {{ actions = {{ \"specimen_thing.a\" = \"{expected}\" }} }}");
        judged("", &(apply(first) + &step_on_thing("plan", "", &expect))).observations[0].id()
    };
    assert_eq!(id("", "delete"), id("note = \"b\"", "delete"));
    assert_ne!(id("", "delete"), id("", "create"));
}

#[test]
fn a_diagnostic_for_a_null_element_that_we_made_up_is_a_warning_and_a_crash_is_not() {
    let step = format!("{GENERATED}{}", apply(&format!("{NULL_ALIAS}\ntags = {{ a = null }}")));
    assert_eq!(rules(&judged("internal-error", &step)), [("internal-error", Level::Warning)]);
    let own = step.replace(GENERATED, "");
    assert_eq!(rules(&judged("internal-error", &own)), [("internal-error", Level::Error)]);
    let crashed = judged("panic-on-null-element", &step);
    assert_eq!(rules(&crashed), [("provider-crashed", Level::Error)]);
    assert_eq!(crashed.observations[0].trigger, Trigger::Odd);
}

#[test]
fn a_healthy_api_leaves_a_finding_as_it_is_and_its_former_id_known() {
    let after = |status| {
        let (scenario, mut trace) = played("panic-on-null-element", &apply(NULL_ALIAS));
        trace.exchanges = vec![Exchange::with_status(status, Provenance::Scripted)];
        for event in &mut trace.events {
            if let Event::Breach(breach) = event {
                breach.requests = 0..1;
            }
        }
        judged_with(&(scenario, trace), &[]).observations.remove(0)
    };
    let (healthy, failing) = (after(201), after(500));
    let without = judged("panic-on-null-element", &apply(NULL_ALIAS)).observations.remove(0);
    assert_eq!((healthy.id(), healthy.level), (without.id(), Level::Error));
    assert_eq!((failing.reach, healthy.former_ids()), (Reach::Api, vec![failing.id()]));
    assert_eq!([without.former_ids().len(), failing.former_ids().len()], [0, 0]);
}

#[test]
fn a_fault_in_a_shared_attribute_is_one_group_in_all_types() {
    let groups = |shared: &[&str]| {
        ["specimen_thing", "specimen_other"].map(|type_name| {
            let (scenario, mut trace) = played("plan-differs-from-config", &apply("note = \"b\""));
            for event in &mut trace.events {
                if let Event::Breach(breach) = event {
                    breach.subject.name = type_name.into();
                }
            }
            let seen = judged_with(&(scenario, trace), shared).observations.remove(0);
            seen.cause.group(&seen.id())
        })
    };
    assert!(matches!(groups(&["note"]), [one, other] if one == other));
    assert!(matches!(groups(&["name"]), [one, other] if one != other));
}

#[test]
fn a_transcript_ends_at_an_interrupt() {
    let interrupt = "interrupt {\nduring = \"ApplyResourceChange\"\nby = \"stop\"\n}";
    let steps = step_on_thing("apply", "", interrupt) + "restart {}\n" + &apply("");
    let planned = Entry::Outcome("specimen_thing.a: create".into());
    assert_eq!(judged("", &steps).entries, [Entry::Step("apply"), planned]);
}

fn operations(body: &str, type_name: &str) -> Vec<Option<Reached>> {
    let (stage, subject) = (stage_with(""), Subject::new(Kind::Resource, type_name));
    let block = &*stage.providers[0].schema.types[&subject].block;
    let all = judged("", body).progress[&subject].operations(Kind::Resource, Some(block));
    Operation::of(Kind::Resource).iter().map(|operation| all[operation]).collect()
}

#[test]
fn each_operation_is_covered_by_its_own_result() {
    let (none, applied) = (Some(Reached::None), Some(Reached::Applied));
    let of_thing = |body: &str| operations(body, "specimen_thing");
    assert_eq!(of_thing(&step_on_thing("plan", "", "")), [none; 5]);
    assert_eq!(of_thing(&apply("")), [applied, applied, none, applied, none]);
    let note = "note = \"b\"";
    assert_eq!(
        of_thing(&(apply("") + &apply(note) + &step_on_thing("import", note, ""))),
        [applied; 5]
    );
}

#[test]
fn an_interrupt_counts_overlapping_calls_as_they_start() {
    let verdict = |nth| {
        let block = "resource \"specimen_delay\" \"b\" {\ncount = 2\nduration = \"50ms\"\n}";
        let interrupt = format!(
            "interrupt {{\nby = \"stop\"\nduring = \"ApplyResourceChange\"\nnth = {nth}\n}}"
        );
        judged("", &format!("apply {{\nparallelism = 2\n{block}\n{interrupt}\n}}"))
    };
    assert_eq!(rules(&verdict(2)), []);
    assert_eq!(
        verdict(3).observations[0].violation.message,
        "the step made fewer than 3 ApplyResourceChange calls, so none was interrupted"
    );
}

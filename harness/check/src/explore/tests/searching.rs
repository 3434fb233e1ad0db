//! The budget, the seed and the search beyond the default run.

use super::*;
use crate::model::{Reached, Rpc};
use crate::play::testing::{stage_of, stage_with};
use crate::play::{PlayError, Pool};
use crate::plugin::InMemory;

/// The plans that only the random search asks for.
fn random_plans(seed: u64) -> Vec<Vec<bytes::Bytes>> {
    let specimen = InMemory::new(6, "");
    let stage = stage_of(&specimen);
    let (plan, target) = (Plan { seed, ..plan_of(&stage, &[]) }, thing(&stage));
    let pool = Pool::new(&stage).unwrap();
    Explorer::new(&plan, &target).run(&pool, Budget::new(1, Some(20)), Sampling::Out).unwrap();
    let requests = std::mem::take(&mut *specimen.requests.lock()).into_iter();
    requests.filter(|(rpc, _)| *rpc == Rpc::PlanResourceChange).map(|(_, it)| it).collect()
}

#[test]
fn random_cases_follow_from_the_seed() {
    assert!(random_plans(1) == random_plans(1) && random_plans(1) != random_plans(2));
}

#[test]
fn the_sweep_adds_an_unknown_value_to_an_object_that_lacked_it() {
    // Only a template of the user's leaves the names of its cases.
    let adding =
        built_in_templates().into_iter().filter(|it| it.scenario.name == "add an unknown value");
    let (stage, templates) = (
        stage_with(""),
        Vec::from_iter(adding.map(|it| Template::new(it.scenario, false).unwrap())),
    );
    let plan = Plan { keeps_transcripts: true, searches: false, ..plan_of(&stage, &templates) };
    let (target, pool) = (thing(&stage), Pool::new(&stage).unwrap());
    let mut explorer = Explorer::new(&plan, &target);
    explorer.run(&pool, Budget::new(1, Some(200)), Sampling::Out).unwrap();
    assert_eq!(explorer.runner.tally.progress[&target.subject].reached, Reached::Applied);
    assert!(
        explorer
            .takes
            .iter()
            .any(|it| it.transcript.scenario.starts_with("add an unknown value: "))
    );
}

#[test]
fn going_on_finds_what_the_budget_left_out_and_passes_errors_on() {
    let (stage, templates) = (stage_with("panic-on-null-element"), built_in_templates());
    let (plan, target) = (plan_of(&stage, &templates), thing(&stage));
    let (mut explorer, pool) = (Explorer::new(&plan, &target), Pool::new(&stage).unwrap());
    explorer.run(&pool, Budget::new(1, Some(0)), Sampling::Out).unwrap();
    assert!(explorer.runner.tally.candidates.is_empty());
    let has_found = (0..1_000)
        .any(|_| explorer.go_on(&pool).unwrap() && !explorer.runner.tally.candidates.is_empty());
    assert!(has_found);
    stage.abort.store(true, std::sync::atomic::Ordering::Relaxed);
    assert!(matches!(explorer.go_on(&pool), Err(PlayError::Aborted)));
}

//! Learns the dialect for a scenario of the user's that asks for the simulator.

use super::learning::{Guess, Learner, Pupil, fields_of_schema};
use super::played::{Played, play};
use crate::model::Diagnostic;
use crate::model::dialect::Dialect;
use crate::play::{Pool, Timing};
use crate::scenario::Scenario;

const TRIES_PER_TYPE: usize = 28;
const MAX_TRIES: usize = 200;

struct Written<'a> {
    pool: &'a Pool<'a>,
    scenario: &'a Scenario,
}

impl Pupil for Written<'_> {
    type Config = ();

    fn play(&mut self, dialect: &Dialect, (): &()) -> Played {
        let timing = Timing { gives_up_on_sleeper: true, ..self.pool.stage.timing };
        let played = play(self.pool, &self.scenario.clone().simulating(dialect.clone()), timing);
        if played.trace.stopped_retrying() {
            self.pool.restart();
        }
        played
    }

    fn repair(&self, (): &(), _: &[Diagnostic]) -> Option<()> {
        None
    }
}

/// Gives nothing if the scenario isn't for the simulator, or has its dialect.
pub fn with_dialect(pool: &Pool<'_>, scenario: &Scenario) -> Option<Scenario> {
    let stage = pool.stage;
    if stage.api.simulates(scenario) != Some(true) || scenario.dialect().is_some() || stage.no_apply
    {
        return None;
    }
    let subjects =
        scenario.steps.iter().flat_map(|step| &step.config.objects).map(|it| &it.address.subject);
    let subjects = std::collections::BTreeSet::from_iter(subjects);
    let schemas = subjects
        .iter()
        .filter_map(|subject| stage.providers.iter().find_map(|it| it.schema.types.get(subject)));
    let mut learner = Learner::new(schemas.flat_map(|it| fields_of_schema(&it.block)).collect());
    let mut undisturbed = scenario.clone();
    undisturbed.api.iter_mut().for_each(|script| script.disturbance = None);
    let first = Guess { dialect: Dialect::default(), config: () };
    let tries = (TRIES_PER_TYPE * subjects.len().max(1)).min(MAX_TRIES);
    let (guess, _) = learner.learn(&mut Written { pool, scenario: &undisturbed }, first, tries);
    Some(scenario.clone().simulating(guess.dialect))
}

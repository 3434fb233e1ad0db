//! Shrinks each finding, and plays it again on a fresh process.

use super::work::MAX_REPLAYS;
use crate::contract::Rule;
use crate::explore::{Sighted, shrink};
use crate::model::Level;
use crate::play::{Observation, Pool, Stage, play};
use crate::scenario::Scenario;

pub struct Confirmed {
    pub sighted: Sighted,
    pub flaky: bool,
}

/// Gives nothing for a call that only missed one of the sweep's short time-outs.
pub fn replay(pool: &Pool<'_>, stage: &Stage, mut sighted: Sighted) -> Option<Confirmed> {
    // A replay of a live scenario would create its real objects again.
    let is_replayable = !stage.is_live() && !sighted.scenario.steps.is_empty();
    let flaky = is_replayable && confirm(pool, stage, &mut sighted) == Some(false);
    let was_hurried = sighted.observation.violation.rule == Rule::StopIgnored
        && sighted.timing.grace < stage.timing.grace;
    (!(flaky && was_hurried)).then_some(Confirmed { sighted, flaky })
}

/// Gives whether the finding showed again, or nothing if the run was interrupted.
fn confirm(pool: &Pool<'_>, stage: &Stage, sighted: &mut Sighted) -> Option<bool> {
    let id = sighted.observation.id();
    let rule = sighted.observation.violation.rule;
    let takes_long =
        matches!(rule, Rule::StopIgnored | Rule::MemoryExceeded | Rule::EphemeralCloseSlow);
    // Only an error is worth waiting out the whole time-out again.
    let is_error = sighted.observation.level == Level::Error;
    let timing = if takes_long && !is_error { sighted.timing } else { stage.timing };
    let show = |scenario: &Scenario| -> Option<Observation> {
        let played = (!stage.is_aborted()).then(|| play(pool, scenario, timing))?;
        played.observations.into_iter().find(|seen| seen.id() == id)
    };
    let mut candidates = vec![sighted.scenario.clone()];
    if sighted.is_ours && !takes_long {
        let shrunk = shrink(&sighted.scenario, sighted.observation.step, |candidate| {
            show(candidate).is_some()
        });
        candidates.insert(0, shrunk.into());
    }
    let tries = if takes_long && sighted.is_ours { 2 } else { MAX_REPLAYS };
    for scenario in candidates.iter().cycle().take(tries) {
        pool.restart();
        if let Some(observation) = show(scenario) {
            (sighted.observation, sighted.scenario) = (observation, scenario.clone());
            return Some(true);
        }
    }
    (!stage.is_aborted()).then_some(false)
}

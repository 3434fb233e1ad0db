//! Shrinks each finding, and plays it again on a fresh process.

use std::collections::BTreeSet;

use crate::contract::Rule;
use crate::explore::{Sighted, shrink};
use crate::model::Level;
use crate::play::{Observation, Pool, Stage, Timing, UNCHECKED, play, play_with_fresh_names};

/// A reproducer is played up to this often, since providers are random too.
pub const MAX_REPLAYS: usize = 5;

/// With more findings than this, those that leave the process alive are first played on one that
/// only replays have used: a new one for each would take longer than the search did.
const CROWD: usize = 100;

pub struct Confirmed {
    pub sighted: Sighted,
    pub flaky: bool,
}

pub fn takes_long(rule: Rule) -> bool {
    matches!(rule, Rule::StopIgnored | Rule::MemoryExceeded | Rule::EphemeralCloseSlow)
}

/// Gives nothing for a call that only missed one of the sweep's short time-outs.
/// `crowd` is the number of findings of the run.
pub fn replay(
    pool: &Pool<'_>,
    stage: &Stage,
    mut sighted: Sighted,
    crowd: usize,
) -> Option<Confirmed> {
    // A replay of a live scenario would create its real objects again.
    let is_replayable = !stage.is_live() && !sighted.scenario.steps.is_empty();
    let flaky = is_replayable && confirm(pool, stage, &mut sighted, crowd) == Some(false);
    let was_hurried = sighted.observation.violation.rule == Rule::StopIgnored
        && sighted.timing.grace < stage.timing.grace;
    (!(flaky && was_hurried)).then_some(Confirmed { sighted, flaky })
}

/// Gives whether the finding showed again, or nothing if the run was interrupted.
fn confirm(pool: &Pool<'_>, stage: &Stage, sighted: &mut Sighted, crowd: usize) -> Option<bool> {
    let id = sighted.observation.id();
    let takes_long = takes_long(sighted.observation.violation.rule);
    // Only an error is worth waiting out the whole time-out again.
    let is_error = sighted.observation.level == Level::Error;
    let timing = if takes_long && !is_error { sighted.timing } else { stage.timing };
    let mut candidates = vec![sighted.scenario.clone()];
    // Almost any cut would also keep a scenario from reaching its `expect` block.
    let is_unchecked = sighted.observation.expectation.ends_with(UNCHECKED);
    if sighted.is_ours && !takes_long && !sighted.has_leftovers && !is_unchecked {
        let schema = stage.providers[0].schema.types.get(&sighted.observation.subject);
        let blamed = sighted.path.as_ref().zip(schema.map(|schema| &*schema.block));
        let timing = Timing { is_hasty: sighted.timing.is_hasty, ..timing };
        let shrunk = shrink(&sighted.scenario, sighted.observation.step, blamed, |candidate| {
            !stage.is_aborted()
                && play(pool, candidate, timing).observations.iter().any(|it| it.id() == id)
        });
        candidates.insert(0, shrunk.into());
    }
    let tries = if takes_long && sighted.is_ours { 2 } else { MAX_REPLAYS };
    let may_share = crowd > CROWD && sighted.observation.crash.is_none() && !takes_long;
    let former_id = sighted.observation.former_id();
    let mut other_errors: Vec<BTreeSet<String>> = Vec::new();
    for (attempt, scenario) in candidates.iter().cycle().take(tries).enumerate() {
        if stage.is_aborted() {
            return None;
        }
        // A pool of its own leaves the warm processes to the next finding's shrinking.
        let fresh = if may_share && attempt == 0 { None } else { Some(Pool::new(stage).ok()?) };
        let timing = Timing { is_hasty: false, ..timing };
        // The user's own names may be needed, or may be taken by what the last play left.
        let play = if attempt % 2 == 0 { play } else { play_with_fresh_names };
        let played = play(fresh.as_ref().unwrap_or(pool), scenario, timing);
        let is_in_its_place =
            |seen: &&Observation| former_id.is_some() && seen.former_id() == former_id;
        other_errors.push(
            played.observations.iter().filter(is_in_its_place).map(Observation::id).collect(),
        );
        if let Some(observation) = played.observations.into_iter().find(|seen| seen.id() == id) {
            (sighted.observation, sighted.scenario) = (observation, scenario.clone());
            sighted.redactor.absorb(&played.redactor);
            return Some(true);
        }
    }
    // A step that fails each time in new words is not flaky. Its words just can't be in its id.
    let always_fails = other_errors.iter().all(|errors| !errors.is_empty());
    if always_fails && other_errors.iter().any(|errors| *errors != other_errors[0]) {
        sighted.observation.error = Some(String::new());
        return Some(true);
    }
    (!stage.is_aborted()).then_some(false)
}

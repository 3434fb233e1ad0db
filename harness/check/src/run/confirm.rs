//! Shrinks each finding, and plays it again on a fresh process.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::log_in_doubt::may_rest_on_log_in;
use super::own_stop;
use super::without_simulator::{self, Showing};
use crate::contract::Rule;
use crate::explore::{Input, Witness, play, play_with_fresh_names, shrink};
use crate::judge::{Claim, Identity, Observation};
use crate::play::{Pool, Stage, Timing};
use crate::scenario::Scenario;

/// A reproducer is played up to this often, since providers are random too.
pub const MAX_REPLAYS: usize = 5;

/// With more findings than this, those that leave the process alive are first played on one that
/// only replays have used: a new one for each would take longer than the search did.
const CROWD: usize = 100;

pub struct Confirmed {
    pub witness: Witness,
    pub flaky: bool,
    /// How our own doing may be its cause.
    pub doubts: Vec<&'static str>,
}

const LOG_IN_DOUBT: &str = "the cause may be a reply to its log-in, which was made up";
const CLOCK_DOUBT: &str = "it follows a sleep of over two minutes, which was skipped";

pub fn takes_long(rule: Rule) -> bool {
    matches!(rule, Rule::StopIgnored | Rule::MemoryExceeded | Rule::EphemeralCloseSlow)
}

/// Gives nothing for a call that only missed one of the sweep's short time-outs.
/// `crowd` is the number of findings of the run.
pub fn replay(
    pool: &Pool<'_>,
    stage: &Stage,
    mut witness: Witness,
    crowd: usize,
) -> Option<Confirmed> {
    // A replay of a live scenario would create its real objects again.
    let is_replayable = !stage.is_live() && !witness.scenario.steps.is_empty();
    let mut showing = is_replayable.then(|| confirm(pool, stage, &mut witness, crowd)).flatten();
    if showing == Some(Showing::Never)
        && !takes_long(witness.observation.violation.rule)
        && let Some(mut stopped) = own_stop::with_interrupt(&witness)
        && let Some(again) = confirm(pool, stage, &mut stopped, crowd)
        && again != Showing::Never
    {
        (witness, showing) = (stopped, Some(again));
    }
    let flaky = showing == Some(Showing::Never);
    let doubts = [
        may_rest_on_log_in(pool, &witness).then_some(LOG_IN_DOUBT),
        (showing == Some(Showing::OnSkippedClock)).then_some(CLOCK_DOUBT),
    ];
    let doubts = doubts.into_iter().flatten().collect();
    // A process that is warm makes other requests, so the simulator may have answered a new one otherwise.
    let may_be_chance =
        was_hurried(stage, &witness) || (witness.observation.is_simulated && witness.is_ours);
    (!(flaky && may_be_chance)).then_some(Confirmed { witness, flaky, doubts })
}

fn was_hurried(stage: &Stage, Witness { observation, timing, .. }: &Witness) -> bool {
    observation.violation.rule == Rule::StopIgnored
        && (timing.grace < stage.timing.grace || timing.gives_up_on_sleeper)
}

fn computes_on(Observation { violation, .. }: &Observation) -> bool {
    violation.rule == Rule::StopIgnored && violation.doubtful
}

/// Gives nothing if the run was interrupted.
fn confirm(pool: &Pool<'_>, stage: &Stage, witness: &mut Witness, crowd: usize) -> Option<Showing> {
    let id = witness.observation.id();
    let takes_long = takes_long(witness.observation.violation.rule);
    // A provider that computes on is only a warning, and would hold a core for the whole time-out.
    let is_computing = computes_on(&witness.observation);
    let limit = if is_computing { witness.timing.limit } else { stage.timing.limit };
    let timing = Timing { limit, ..stage.timing };
    let shrunk = if takes_long { None } else { shrunk(pool, witness, timing) };
    let candidates: Vec<_> =
        shrunk.map(Arc::new).into_iter().chain([witness.scenario.clone()]).collect();
    let tries = if takes_long && witness.is_ours { 2 } else { MAX_REPLAYS };
    let may_share = crowd > CROWD
        && witness.observation.crash.is_none()
        && !takes_long
        && !witness.observation.is_simulated;
    let mut other_errors: Vec<BTreeSet<String>> = Vec::new();
    for (attempt, scenario) in candidates.iter().cycle().take(tries).enumerate() {
        if stage.is_aborted() {
            return None;
        }
        // A pool of its own leaves the warm processes to the next finding's shrinking.
        let fresh = if may_share && attempt == 0 { None } else { Some(pool.fresh().ok()?) };
        let timing = Timing { is_hasty: false, gives_up_on_sleeper: false, ..timing };
        // The user's own names may be needed, or may be taken by what the last play left.
        let play = if attempt % 2 == 0 { play } else { play_with_fresh_names };
        let played = play(fresh.as_ref().unwrap_or(pool), scenario, timing);
        let observations = played.verdict.observations;
        let errors = observations.iter().filter(|seen| is_in_place_of(seen, &witness.observation));
        other_errors.push(errors.map(Observation::id).collect());
        if let Some(observation) = observations.into_iter().find(|seen| seen.id() == id) {
            (witness.observation, witness.scenario) = (observation, scenario.clone());
            witness.redactor.absorb(&played.trace.mask.redactor);
            drop(fresh);
            if is_computing && !computes_on(&witness.observation) {
                // It has gone on to wait, and an error takes the whole time-out.
                return confirm(pool, stage, witness, crowd);
            }
            return Some(without_simulator::confirm(pool, witness, &played.trace, timing));
        }
    }
    // A step that fails each time in new words is not flaky. Its words just can't be in its id.
    let always_fails = other_errors.iter().all(|errors| !errors.is_empty());
    if always_fails && other_errors.iter().any(|errors| *errors != other_errors[0]) {
        witness.observation.identity.error = Some(String::new());
        return Some(Showing::Again);
    }
    (!stage.is_aborted()).then_some(Showing::Never)
}

/// Whether both are errors of one place, whatever their words.
fn is_in_place_of(seen: &Observation, original: &Observation) -> bool {
    let place = |it: &Observation| {
        let without_words = Identity { error: None, ..it.identity.clone() };
        it.identity.error.is_some().then_some((it.reach, without_words))
    };
    place(original).is_some_and(|it| place(seen) == Some(it))
}

fn shrunk(pool: &Pool<'_>, witness: &Witness, timing: Timing) -> Option<Scenario> {
    let original = &witness.observation;
    // Almost any cut would also keep a scenario from reaching its `expect` block.
    let is_unchecked = matches!(original.identity.claim, Some(Claim::Checked { .. }));
    let input = witness.input.as_ref().filter(|_| !witness.has_leftovers && !is_unchecked)?;
    let timing = Timing { is_hasty: witness.timing.is_hasty, ..timing };
    let is_the_same = |seen: &Observation| {
        seen.id() == original.id()
            && seen.level >= original.level
            && seen.location() == original.location()
    };
    let shows = |input: &Input| {
        if input.may_leave_mark {
            pool.restart();
        }
        !pool.stage.is_aborted()
            && play(pool, &input.to_scenario(), timing).verdict.observations.iter().any(is_the_same)
    };
    let smallest = shrink(input, original.step, witness.path.as_ref(), shows);
    if input.may_leave_mark {
        pool.restart();
    }
    Some(smallest.to_scenario())
}

//! Tells whether a fault may come from a log-in reply that we made up.

use crate::explore::{Witness, play};
use crate::model::Trigger;
use crate::play::Pool;
use crate::plugin::Crash;
use crate::scenario::Action;

pub fn may_rest_on_log_in(pool: &Pool<'_>, witness: &Witness) -> bool {
    let seen = &witness.observation;
    // What takes an odd value doesn't come from a reply that every case gets.
    seen.trigger == Trigger::Ordinary
        && ((seen.follows_log_in && !shows_when_logged_in(pool, witness))
            || may_miss_field(pool, witness))
}

/// A new process logs in before its work. After another type has done that, the reply is not to blame.
fn shows_when_logged_in(pool: &Pool<'_>, witness: &Witness) -> bool {
    let Some((warm_up, pool)) = pool.stage.warm_up.as_ref().zip(pool.fresh().ok()) else {
        return false;
    };
    play(&pool, warm_up, pool.stage.timing);
    let observations = play(&pool, &witness.scenario, pool.stage.timing).verdict.observations;
    observations.iter().any(|seen| seen.id() == witness.observation.id() && !seen.follows_log_in)
}

/// A type that crashes on its plainest configuration, before any request, has seldom been released.
/// It is likelier to miss something in our answer to a request that we knew nothing of.
fn may_miss_field(
    pool: &Pool<'_>,
    Witness { observation: seen, scenario, path, .. }: &Witness,
) -> bool {
    let log_ins = &pool.stage.api.log_ins;
    let has_guessed = !(log_ins.in_configure.is_empty() && log_ins.in_any_call.is_empty());
    let is_first_apply = seen.step == 0
        && scenario.steps.first().is_some_and(|it| matches!(it.action, Action::Apply));
    let misses_something = |crash: &Crash| crash.is_nil_dereference() || crash.is_out_of_range();
    has_guessed
        && is_first_apply
        && path.is_none()
        && seen.requests.is_empty()
        && seen.crash.as_ref().is_some_and(misses_something)
}

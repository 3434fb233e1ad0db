//! Tells the faults of a provider from those of the state and the replies that we made up for it.

use super::input::Input;
use super::played::{Played, verdict_on};
use crate::contract::Rule;
use crate::judge::Observation;
use crate::model::Reach;
use crate::model::script::Effect;
use crate::play::Pool;
use crate::plugin::Crash;

/// Drops each fault that may be the guess's. One before any request that shows again when all of the
/// guess is different rests on the configuration alone: this gives the input with that reach.
pub(super) fn without_doubt(
    pool: &Pool<'_>,
    input: &Input,
    played: &mut Played,
    has_working_update: bool,
    try_out: impl FnOnce(&Input) -> Played,
) -> Option<Input> {
    let is_before_requests = |seen: &Observation| seen.reach == Reach::State;
    // How a provider takes a failure doesn't depend on the state's values, but a crash may.
    let is_doubtful = |seen: &Observation| {
        is_before_requests(seen) || seen.violation.rule == Rule::ProviderCrashed
    };
    let guess = input.guess.as_ref()?;
    let suspect = played.verdict.observations.iter().find(|seen| is_doubtful(seen))?.clone();
    // No guess has all the parts that a real value may have, unless the same state gets through another update.
    let may_lack_part = |seen: &Observation| {
        is_before_requests(seen) && seen.crash.as_ref().is_some_and(Crash::is_out_of_range)
    };
    if may_lack_part(&suspect) && !(has_working_update && input.varied.is_some()) {
        played.verdict.observations.retain(|seen| !is_before_requests(seen));
        return None;
    }
    let other = try_out(&input.clone().with_guess(guess.another(&input.target.block)));
    let is_the_same = |seen: &Observation| {
        (&seen.identity, seen.location(), seen.reach)
            == (&suspect.identity, suspect.location(), suspect.reach)
    };
    let repeats = other.verdict.observations.iter().any(is_the_same);
    if !is_before_requests(&suspect) {
        // Another guess that the provider turns down shows nothing.
        let is_refuted = !repeats && other.trace.exchanges.len() >= played.trace.exchanges.len();
        played.verdict.observations.retain(|seen| !(is_refuted && is_the_same(seen)));
        return None;
    }
    if !repeats
        || !suspect.requests.is_empty()
        || !played.verdict.observations.iter().all(is_before_requests)
    {
        played.verdict.observations.retain(|seen| !is_before_requests(seen));
        return None;
    }
    let mut proven = input.clone();
    proven.frame.reach = Some(Reach::Config);
    played.verdict = verdict_on(pool, &proven.to_scenario(), &played.trace);
    Some(proven)
}

/// Other clients know a 404 only by its body. To miss that the object is gone is a fault only if
/// that happens with the usual error body too.
pub(super) fn without_bare_404(
    input: &Input,
    played: &mut Played,
    try_out: impl FnOnce(&Input) -> Played,
) {
    if !played.shows(Rule::VanishedNotNoticed) {
        return;
    }
    let (mut other, mut is_changed) = (input.clone(), false);
    let routes =
        other.steps.iter_mut().flat_map(|it| &mut it.step.api).flat_map(|it| &mut it.routes);
    let disturbance = other.frame.api.iter_mut().flat_map(|it| &mut it.disturbance);
    let failure = disturbance
        .filter_map(|it| if let Effect::Fail(reply) = &mut it.effect { Some(reply) } else { None });
    for reply in routes
        .flat_map(|route| &mut route.replies)
        .chain(failure)
        .filter(|it| it.status == Some(404))
    {
        is_changed |= reply.body.take_if(|body| body.is_empty()).is_some();
    }
    if is_changed && !try_out(&other).shows(Rule::VanishedNotNoticed) {
        played.verdict.observations.retain(|seen| seen.violation.rule != Rule::VanishedNotNoticed);
    }
}

/// An update may fail for its values, and then a create does too.
pub(super) fn without_refused_values(
    input: &Input,
    played: &mut Played,
    try_out: impl FnOnce(&Input) -> Played,
) {
    let is_impossible = |seen: &Observation| seen.violation.rule == Rule::UpdateImpossible;
    let Some(step) =
        played.verdict.observations.iter().find(|seen| is_impossible(seen)).map(|seen| seen.step)
    else {
        return;
    };
    let create = Input { steps: Vec::from_iter(input.steps.get(step).cloned()), ..input.clone() };
    if try_out(&create).trace.applies() == 0 {
        played.verdict.observations.retain(|seen| !is_impossible(seen));
    }
}

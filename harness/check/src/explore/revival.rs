//! Makes an input of a history, with the state and the dialect that this run has learnt.

use super::base::Base;
use super::damage::Original;
use super::guess::Start;
use super::history::History;
use super::input::{Content, Input, InputStep};
use super::learning::Outcome;
use super::outages;
use super::played::Played;
use super::runner::Runner;
use crate::model::Kind;
use crate::model::dialect::Dialect;
use crate::play::Pool;
use crate::scenario::{Action, Step};
use crate::synth::Place;

/// How much of a history this run can play.
pub enum Fit {
    Whole,
    /// Only its state and steps.
    Undisturbed,
    /// The type can't have its state, or core refuses its steps.
    None,
}

impl Fit {
    pub(super) fn of(history: &History, input: &Input) -> Self {
        let has_replies = history.replies.is_none() || input.frame.dialect().is_some();
        match has_replies && outages::name_in(input) == history.outage {
            true => Self::Whole,
            false => Self::Undisturbed,
        }
    }
}

/// The input with the history's outage, if it has one and works without it.
pub(super) fn whole_input(
    runner: &mut Runner<'_>,
    base: &Base<'_>,
    pool: &Pool<'_>,
    history: &History,
    name: &str,
    places: &[Place<'_>],
) -> Option<Input> {
    let input = input_of(history, runner, base, name)?;
    let undisturbed = history.outage.as_ref().map(|_| runner.try_out(pool, &input));
    let mut all = undisturbed.iter().flat_map(|it| outages_of(history, &input, it, places));
    let disturbed = all.find(|it| outages::name_in(it) == history.outage);
    Some(disturbed.unwrap_or_else(|| input.clone()))
}

pub(super) fn outages_of(
    history: &History,
    input: &Input,
    undisturbed: &Played,
    places: &[Place<'_>],
) -> Vec<Input> {
    // Nothing tells whether the clean-up worked.
    let exchanges = &undisturbed.trace.exchanges;
    let exchanges = &exchanges[..exchanges.partition_point(|it| it.step < input.steps.len())];
    if !Outcome::of(undisturbed).headway.is_whole || undisturbed.lost_process() {
        return Vec::new();
    }
    let mut all = outages::nulls(input, exchanges, places);
    // What follows a failure can be an error, so that rests on the learnt replies alone.
    all.extend(
        history
            .replies
            .is_none()
            .then(|| outages::failures(input, exchanges))
            .into_iter()
            .flatten(),
    );
    all
}

/// Without its outage. Gives nothing if the type can't have its state.
pub(super) fn input_of(
    history: &History,
    runner: &Runner<'_>,
    base: &Base<'_>,
    name: &str,
) -> Option<Input> {
    let mut input = history.bare_input(runner.target, name);
    let subject = &runner.target.subject;
    let state = match &history.state {
        None if runner.plan.is_of_old_release => {
            return Some(runner.within_reach(upgrading(input)));
        }
        None => {
            let input = runner.within_reach(input);
            let Some((detail, learnt)) = history.replies.zip(input.frame.dialect()) else {
                return Some(input);
            };
            let dialect = Dialect { detail, ..Dialect::clone(learnt) };
            return Some(input.simulating(dialect));
        }
        Some(_) if subject.kind != Kind::Resource || runner.only_validates() => return None,
        Some(state) => state,
    };
    input.steps.iter_mut().for_each(|it| it.step.refresh = Some(false));
    input.steps.insert(0, InputStep { step: Step::default(), content: None });
    let Start::Old { version, without } = state else {
        return base.has_sound_guess.then(|| input.with_guess(base.guess.clone()));
    };
    let schema = runner.plan.schema.types.get(subject)?;
    let original = Original { attributes: base.guess.attributes.clone(), schema, identity: None };
    let stored = original.aged(*version, |name| without.contains(name));
    input.steps[0].content = Some(Content::State(stored.into()));
    input.old_state = Some(state.clone());
    base.may_guess.then_some(input)
}

/// The new release plans what the old one applied.
fn upgrading(input: Input) -> Input {
    let actions = match input.target.subject.kind {
        Kind::Resource => [Action::Apply, Action::Plan],
        _ => [Action::Validate, Action::Validate],
    };
    let steps = actions.into_iter().zip(input.drafts().last().cloned().into_iter().cycle());
    let mut input =
        Input::plain(&input.target, &format!("upgrade with {}", input.frame.name), steps);
    input.steps.iter_mut().take(1).for_each(|it| it.step.on_old_release = true);
    input
}

//! Holds back a drift that went unnoticed in a reply whose layout is only our guess.
//!
//! A client without types gets back what it sent. It may look for the values elsewhere, or its API may
//! never return them. Once it notices the drift of one attribute, it is known to read such replies.

use super::input::Input;
use super::played::Played;
use crate::api::{ECHO_HEADER, Exchange};
use crate::contract::Rule;
use crate::play::Event;
use crate::scenario::Change;

#[derive(Default)]
pub(super) struct Drifts {
    is_trusted: bool,
    held: Vec<Input>,
}

impl Drifts {
    pub fn sift(&mut self, input: &Input, played: &mut Played) {
        let drifts = input.steps.iter().map(|it| it.step.api.as_ref()?.drift.as_ref());
        let Some((step, (_, to))) = drifts.enumerate().find_map(|(at, it)| Some((at, it?))) else {
            return;
        };
        let carriers = Vec::from_iter(
            played.trace.exchanges.iter().filter(|it| it.step == step && carries(it, to)),
        );
        self.is_trusted |= !carriers.is_empty() && plans_change(played, step);
        let is_guessed = carriers.iter().all(|it| {
            it.reply.as_ref().is_some_and(|reply| reply.headers().contains_key(ECHO_HEADER))
        });
        if is_guessed && !self.is_trusted && played.shows(Rule::DriftNotNoticed) {
            played.verdict.observations.retain(|it| it.violation.rule != Rule::DriftNotNoticed);
            self.held.push(input.clone());
        }
    }

    /// A case that was held back, and would count now. A wrong layout hides more than one attribute.
    pub fn next_due(&mut self, are_all_played: bool) -> Option<Input> {
        self.is_trusted |= are_all_played && self.held.len() == 1;
        self.held.pop_if(|_| self.is_trusted)
    }
}

fn carries(exchange: &Exchange, text: &str) -> bool {
    exchange.reply.as_ref().is_some_and(|it| String::from_utf8_lossy(it.body()).contains(text))
}

fn plans_change(played: &Played, step: usize) -> bool {
    let events = played.trace.events.iter();
    events
        .skip_while(|it| !matches!(it, Event::Step(at) if *at == step))
        .skip(1)
        .take_while(|it| !matches!(it, Event::Step(_) | Event::CleanUp))
        .any(|it| matches!(it, Event::Change(_, Change::Update | Change::Replace)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::explore::Target;
    use crate::play::testing::stage_with;

    #[test]
    fn held_cases_count_once_a_drift_is_noticed_or_if_there_is_only_one() {
        let stage = stage_with("");
        let target = Target::all(&"specimen".into(), &stage.providers[0].schema).remove(0);
        let input = Input::plain(&target.into(), "follow", []);
        let is_due = |held: usize, is_trusted: bool, are_all_played: bool| {
            let mut drifts = Drifts { is_trusted, held: vec![input.clone(); held] };
            drifts.next_due(are_all_played).is_some()
        };
        assert!(is_due(2, true, false));
        assert!(is_due(1, false, true));
        assert!(!is_due(1, false, false));
        assert!(!is_due(2, false, true));
    }
}

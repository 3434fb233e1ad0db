//! Holds back a drift that went unnoticed in a reply whose layout is only our guess.
//!
//! A client without types gets back what it sent. It may look for the values elsewhere, or its API may
//! never return them. Once it notices the drift of one attribute, it is known to read such replies.

use super::input::Input;
use super::played::Played;
use crate::api::{ECHO_HEADER, Exchange};
use crate::contract::Rule;
use crate::play::{Event, breaches, mentions};
use crate::scenario::Change;

#[derive(Default)]
pub(super) struct Drifts {
    is_trusted: bool,
    held: Vec<Input>,
}

impl Drifts {
    pub fn sift(&mut self, input: &Input, played: &mut Played) {
        let drifts = input.steps.iter().map(|it| it.step.api.as_ref()?.drift.as_ref());
        let drift = drifts.enumerate().find_map(|(at, it)| Some((at, it?)));
        let Some((step, (from, to))) = drift.filter(|_| input.follows_value) else { return };
        let carriers = Vec::from_iter(
            played.trace.exchanges.iter().filter(|it| it.step == step && carries(it, to)),
        );
        // A value that is never found changes the plan with no drift too.
        let never_settles =
            breaches(&played.trace.events).any(|it| it.violation.rule == Rule::PerpetualDiff);
        // That the name in its request is read says little about the object's other fields.
        let is_key = carriers.iter().any(|it| mentions(it, from));
        self.is_trusted |=
            !carriers.is_empty() && !never_settles && !is_key && plans_change(played, step);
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
    use crate::explore::{Target, play};
    use crate::model::script::Script;
    use crate::play::Pool;
    use crate::play::testing::{TIMING, scenario, stage_with, step_on_thing};
    use crate::scenario::Action;
    use crate::synth::Draft;

    fn is_trusted(faults: &str, second_note: &str, follows_value: bool) -> bool {
        let stage = stage_with(faults);
        let target = Target::all(&"specimen".into(), &stage.providers[0].schema).remove(0);
        let steps = [Action::Apply, Action::Plan].map(|it| (it, Draft::text("")));
        let mut input = Input { follows_value, ..Input::plain(&target.into(), "follow", steps) };
        let drift = Some(("one".to_owned(), "two".to_owned()));
        input.steps[1].step.api = Some(Script { drift, ..Script::default() });

        let body = step_on_thing("apply", "note = \"one\"", "")
            + &step_on_thing("plan", &format!("note = {second_note:?}"), "");
        let body = format!("generated = true\n{body}");
        let mut played = play(&Pool::new(&stage).unwrap(), &scenario(&body), TIMING);
        let mut echo = Exchange { step: 1, ..Exchange::of("GET /a", 200, r#"{"note":"two"}"#) };
        echo.reply.as_mut().unwrap().headers_mut().insert(ECHO_HEADER, 1.into());
        played.trace.exchanges.push(echo);

        let mut drifts = Drifts::default();
        drifts.sift(&input, &mut played);
        drifts.is_trusted
    }

    #[test]
    fn a_layout_is_trusted_once_a_drift_alone_has_changed_the_plan() {
        assert!(is_trusted("", "two", true));
        assert!(!is_trusted("", "one", true));
        assert!(!is_trusted("perpetual-diff", "two", true));
        assert!(!is_trusted("", "two", false));
    }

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

//! Plays a scenario on the terms that suit it, and has it judged.

use crate::contract::Rule;
use crate::judge::{Policy, Verdict, judge};
use crate::model::{Entry, Level, Reached, Subject, stable_hash};
use crate::play::{Author, Pool, Terms, Timing, Trace, play_scenario};
use crate::scenario::Scenario;

#[derive(Default)]
pub struct Played {
    pub trace: Trace,
    pub verdict: Verdict,
    pub timing: Timing,
}

pub fn play(pool: &Pool<'_>, scenario: &Scenario, timing: Timing) -> Played {
    play_on(pool, scenario, terms_for(scenario, timing))
}

/// On a real API, an object that an earlier play left behind is then not in the way.
pub fn play_with_fresh_names(pool: &Pool<'_>, scenario: &Scenario, timing: Timing) -> Played {
    play_on(pool, scenario, Terms { fresh_names: true, ..terms_for(scenario, timing) })
}

pub(super) fn terms_for(scenario: &Scenario, timing: Timing) -> Terms {
    if !scenario.generated {
        return Terms::as_written(timing);
    }
    Terms {
        timing,
        author: Author::Tool,
        validates_first: scenario.restarts,
        fresh_names: true,
        guesses_old_state: scenario.dialect().is_none(),
        records_any_clean_up: false,
        has_sound_raw_calls: false,
    }
}

fn play_on(pool: &Pool<'_>, scenario: &Scenario, terms: Terms) -> Played {
    let trace = play_scenario(pool, scenario, terms);
    Played { verdict: verdict_on(pool, scenario, &trace), trace, timing: terms.timing }
}

pub(super) fn verdict_on(pool: &Pool<'_>, scenario: &Scenario, trace: &Trace) -> Verdict {
    let under_test = &pool.stage.providers[0];
    let (provider, shared_attributes) = (&under_test.subject(), &under_test.shared_attributes);
    judge(trace, &Policy { scenario, provider, shared_attributes })
}

impl Played {
    pub fn reached(&self, subject: &Subject) -> Reached {
        self.verdict.progress.get(subject).map_or(Reached::None, |progress| progress.reached)
    }

    pub fn shows(&self, rule: Rule) -> bool {
        self.verdict.observations.iter().any(|seen| seen.violation.rule == rule)
    }

    pub fn lost_process(&self) -> bool {
        self.trace.has_lost_process()
    }

    pub fn has_failed(&self) -> bool {
        let mut observations = self.verdict.observations.iter();
        self.trace.error.is_some() || observations.any(|seen| seen.level == Level::Error)
    }

    /// What it came to, without the values in it.
    pub fn signature(&self) -> u64 {
        let outcomes = self.verdict.entries.iter().map(|entry| match entry {
            Entry::Step(keyword) => (*keyword).to_owned(),
            Entry::Diagnostic(rpc, diagnostic) => {
                format!("{rpc} {}", diagnostic.path.without_indexes())
            }
            Entry::Outcome(text) => text.clone(),
        });
        stable_hash(&[&outcomes.collect::<Vec<_>>().join("\n")])
    }

    /// A call can be slow once for no reason of the provider's, as after Ctrl-Z.
    pub fn or_again_if_slow(self, replay: impl FnOnce() -> Self) -> Self {
        if self.trace.was_too_slow() && !self.trace.has_leftovers { replay() } else { self }
    }
}

#[cfg(test)]
impl Played {
    /// One that a call of its second step ended.
    pub fn refused(rpc: crate::model::Rpc, why: crate::play::Why) -> Self {
        use crate::play::{Event, Refusal};
        let subject = Subject::new(crate::model::Kind::Resource, "example_bucket");
        let refusal = Refusal::new(subject, rpc, why, String::new());
        let events = vec![Event::Step(0), Event::Step(1), Event::Refused(refusal)];
        Self { trace: Trace { events, ..Trace::default() }, ..Self::default() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Rpc;
    use crate::play::Why;

    #[test]
    fn only_a_slow_play_gives_way_to_its_replay() {
        let is_kept = |why| {
            let played = Played::refused(Rpc::ApplyResourceChange, why);
            played.or_again_if_slow(Played::default).trace.refusal().is_some()
        };
        assert_eq!([Why::TooSlow, Why::Unusable].map(is_kept), [false, true]);
    }
}

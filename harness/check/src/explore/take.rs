//! One play of a scenario for a snapshot, with all that it takes to play it again.

use super::ledger::first_read;
use super::played::{Played, play};
use crate::model::Transcript;
use crate::play::{PlayError, Pool, Timing};
use crate::scenario::{Action, Scenario};

pub struct Take {
    pub transcript: Transcript,
    scenario: Scenario,
    timing: Timing,
    /// Each play of it may leave an object on a real API.
    has_leftovers: bool,
}

impl Take {
    pub fn new(scenario: Scenario, built_in: bool, played: &Played, no_apply: bool) -> Self {
        // An object in the state is neither read nor destroyed without applies.
        let creates = scenario.steps.iter().any(|step| matches!(step.action, Action::Apply));
        let has_state =
            first_read(&scenario).is_some() || (creates && played.trace.refusal().is_none());
        let transcript = Transcript {
            scenario: scenario.name.clone(),
            built_in,
            is_cut_short: played.trace.was_withheld() || (no_apply && has_state),
            entries: played.verdict.entries.clone(),
        };
        Self {
            transcript,
            scenario,
            timing: played.timing,
            has_leftovers: played.trace.has_leftovers,
        }
    }

    /// Gives nothing if the run was interrupted, or a replay would do harm.
    pub fn replay(&self, pool: &Pool<'_>) -> Option<Transcript> {
        if self.has_leftovers {
            return None;
        }
        let played = play(pool, &self.scenario, self.timing);
        if played.trace.stopped_retrying() {
            pool.restart();
        }
        let again = Transcript { entries: played.verdict.entries, ..self.transcript.clone() };
        (!matches!(played.trace.error, Some(PlayError::Aborted))).then_some(again)
    }
}

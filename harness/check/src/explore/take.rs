//! One play of a scenario for a snapshot, with all that it takes to play it again.

use super::budget::is_over_budget;
use super::ledger::first_read;
use crate::model::Transcript;
use crate::play::{PlayError, Played, Pool, Timing, play};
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
        let has_state = first_read(&scenario).is_some() || (creates && played.refusal.is_none());
        let transcript = Transcript {
            scenario: scenario.name.clone(),
            built_in,
            is_cut_short: played.withheld || (no_apply && has_state),
            entries: played.entries.clone(),
        };
        Self { transcript, scenario, timing: played.timing, has_leftovers: played.has_leftovers }
    }

    /// Gives nothing if the run was interrupted, or a replay would do harm.
    pub fn replay(&self, pool: &Pool<'_>) -> Option<Transcript> {
        if self.has_leftovers {
            return None;
        }
        let played = play(pool, &self.scenario, self.timing);
        if played.stopped_retrying {
            pool.restart();
        }
        let again = Transcript { entries: played.entries, ..self.transcript.clone() };
        (!matches!(played.error, Some(PlayError::Aborted))).then_some(again)
    }
}

/// A call can be slow once for no reason of the provider's, as after Ctrl-Z.
pub fn again_if_slow(first: Played, replay: impl FnOnce() -> Played) -> Played {
    if is_over_budget(&first) && !first.has_leftovers { replay() } else { first }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{Kind, Rpc, Subject};
    use crate::play::Refusal;

    fn refused(over_budget: bool) -> Played {
        let refusal = Refusal {
            subject: Subject::new(Kind::Resource, "example_bucket"),
            rpc: Rpc::ApplyResourceChange,
            errors: Vec::new(),
            reason: String::new(),
            called_api: false,
            over_budget,
        };
        Played { refusal: Some(refusal), ..Played::default() }
    }

    #[test]
    fn only_a_slow_play_gives_way_to_its_replay() {
        assert!(again_if_slow(refused(true), Played::default).refusal.is_none());
        assert!(again_if_slow(refused(false), Played::default).refusal.is_some());
    }
}

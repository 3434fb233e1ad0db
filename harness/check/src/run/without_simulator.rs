//! Frees a finding from the simulator: its reproducer gets a recording, and an error the real clock.

use std::time::Duration;

use crate::api::{Provenance, record};
use crate::contract::Rule;
use crate::explore::{Witness, play};
use crate::model::Level;
use crate::model::script::Script;
use crate::play::{Pool, Stage, Timing, Trace, masker_for_made_up};
use crate::scenario::Scenario;

/// An error in a call that sleeps longer stays unconfirmed.
const MAX_SLEEP: Duration = Duration::from_secs(120);

/// What became of a finding when it was played again.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Showing {
    Again,
    /// To wait for it on the real clock would take too long.
    OnSkippedClock,
    Never,
}

pub const RECORDING_FILE: &str = "scenario.recording.json";

fn on_record(stage: &Stage, witness: &Witness, trace: &Trace) -> Option<Scenario> {
    let scenario = &*witness.scenario;
    let script = scenario.api.clone().filter(|it| it.recording.is_none())?;
    let script = Script { simulates: None, dialect: None, ..script };
    let mut exchanges = trace.exchanges.clone();
    exchanges.retain(|it| {
        matches!(it.provenance, Provenance::Simulated | Provenance::Injected(Some(_)))
    });
    let script = match exchanges.is_empty() {
        true => script,
        false => Script {
            recording: Some(RECORDING_FILE.into()),
            unsaved: Some(
                record(&exchanges, masker_for_made_up(stage, witness.redactor.clone())).into(),
            ),
            is_made_up: true,
            log_in: script.log_in.or((!scenario.generated).then_some(true)),
            ..script
        },
    };
    Some(Scenario { api: Some(script), ..scenario.clone() })
}

/// `trace` is that of a play which showed the finding.
pub fn confirm(pool: &Pool<'_>, witness: &mut Witness, trace: &Trace, timing: Timing) -> Showing {
    if witness.scenario.dialect().is_none() {
        return Showing::Again;
    }
    let seen = &witness.observation;
    let skipped = trace.skipped.range(..=seen.step).map(|(_, it)| *it).max().unwrap_or_default();
    // A user's own scenario has failed, whatever the clock, and so has what a user expects.
    let is_in_doubt = witness.scenario.generated
        && seen.is_simulated
        && seen.level == Level::Error
        && seen.violation.rule != Rule::ExpectationFailed;
    let (keeps_real_clock, showing) = clock_for(is_in_doubt, skipped);
    let timing =
        Timing { keeps_real_clock, limit: timing.limit + skipped.min(MAX_SLEEP), ..timing };
    let shows = |scenario: &Scenario| {
        let observations =
            pool.fresh().map(|pool| play(&pool, scenario, timing).verdict.observations);
        observations.is_ok_and(|all| all.iter().any(|seen| seen.id() == witness.observation.id()))
    };
    // A client may send what it makes up anew each time, and no recording matches that.
    match on_record(pool.stage, witness, trace).filter(|it| !trace.is_simulated() || shows(it)) {
        Some(scenario) => {
            witness.scenario = scenario.into();
            showing
        }
        None if !keeps_real_clock || shows(&witness.scenario) => showing,
        None => Showing::Never,
    }
}

/// Whether to play on the real clock, and what it means if the finding then shows.
fn clock_for(is_in_doubt: bool, skipped: Duration) -> (bool, Showing) {
    match is_in_doubt && skipped > MAX_SLEEP {
        true => (false, Showing::OnSkippedClock),
        false => (is_in_doubt && !skipped.is_zero(), Showing::Again),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_error_behind_a_sleep_too_long_to_wait_for_is_kept() {
        let after = |is_in_doubt, seconds| clock_for(is_in_doubt, Duration::from_secs(seconds));
        assert_eq!(after(true, 0), (false, Showing::Again));
        assert_eq!(after(true, 120), (true, Showing::Again));
        assert_eq!(after(true, 600), (false, Showing::OnSkippedClock));
        assert_eq!(after(false, 600), (false, Showing::Again));
    }
}

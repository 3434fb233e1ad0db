//! Frees a finding from the simulator: its reproducer gets a recording, and an error the real clock.

use std::time::Duration;

use crate::api::{Masker, Provenance, record};
use crate::contract::Rule;
use crate::explore::{Witness, play};
use crate::model::Level;
use crate::model::script::Script;
use crate::play::{Pool, Timing, Trace};
use crate::scenario::Scenario;

/// An error in a call that sleeps longer stays unconfirmed.
const MAX_SLEEP: Duration = Duration::from_secs(120);

pub const RECORDING_FILE: &str = "scenario.recording.json";

fn on_record(scenario: &Scenario, witness: &Witness, trace: &Trace) -> Option<Scenario> {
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
            unsaved: Some(record(&exchanges, Masker { redactor: witness.redactor.clone() }).into()),
            is_made_up: true,
            log_in: script.log_in.or((!scenario.generated).then_some(true)),
            ..script
        },
    };
    Some(Scenario { api: Some(script), ..scenario.clone() })
}

/// `trace` is that of a play which showed the finding. Gives whether it is confirmed.
pub fn confirm(pool: &Pool<'_>, witness: &mut Witness, trace: &Trace, timing: Timing) -> bool {
    if witness.scenario.dialect().is_none() {
        return true;
    }
    let seen = &witness.observation;
    let skipped = trace.skipped.range(..=seen.step).map(|(_, it)| *it).max().unwrap_or_default();
    // What a user expects has failed, whatever the clock.
    let is_in_doubt = seen.is_simulated
        && seen.level == Level::Error
        && seen.violation.rule != Rule::ExpectationFailed;
    let keeps_real_clock = is_in_doubt && !skipped.is_zero();
    if keeps_real_clock && skipped > MAX_SLEEP {
        return false;
    }
    let timing =
        Timing { keeps_real_clock, limit: timing.limit + skipped.min(MAX_SLEEP), ..timing };
    let shows = |scenario: &Scenario| {
        let observations =
            pool.fresh().map(|pool| play(&pool, scenario, timing).verdict.observations);
        observations.is_ok_and(|all| all.iter().any(|seen| seen.id() == witness.observation.id()))
    };
    // A client may send what it makes up anew each time, and no recording matches that.
    match on_record(&witness.scenario, witness, trace)
        .filter(|it| !trace.is_simulated() || shows(it))
    {
        Some(scenario) => {
            witness.scenario = scenario.into();
            true
        }
        None => !keeps_real_clock || shows(&witness.scenario),
    }
}

//! A fault that our own Stop set off. A replay waits longer, so it needs that Stop as an interrupt.

use std::time::Duration;

use crate::explore::Witness;
use crate::scenario::{Action, Scenario, Step};

/// Gives nothing if a replay with this `limit` stops the call just as the witness did.
pub(super) fn with_interrupt(witness: &Witness, limit: Duration) -> Option<Witness> {
    let seen = &witness.observation;
    let stop = seen.own_stop.filter(|it| it.after.is_some_and(|after| after < limit))?;
    let mut steps = witness.scenario.steps.clone();
    if seen.step >= steps.len() {
        // The final clean-up is no step, and takes no interrupt.
        let config = steps.last()?.config.clone();
        steps.push(Step {
            action: Action::Destroy,
            config,
            refresh: Some(false),
            ..Step::default()
        });
    }
    // Later steps would make objects with a process that Stop may have spoilt for the clean-up.
    steps.truncate(seen.step + 1);
    steps.last_mut().filter(|step| step.interrupt.is_none())?.interrupt = Some(stop);
    let name = format!("{}, with Stop during {}", witness.scenario.name, stop.during);
    let scenario = Scenario { name, steps, ..Scenario::clone(&witness.scenario) };
    Some(Witness { scenario: scenario.into(), input: None, ..witness.clone() })
}

#[cfg(test)]
mod tests;

//! A fault that our own Stop set off. A replay waits longer, so it needs that Stop as an interrupt.

use std::time::Duration;

use crate::explore::Witness;
use crate::model::{Interrupt, Interruption};
use crate::play::Timing;
use crate::scenario::{Action, Scenario, Step};

/// Gives nothing if a replay on `timing` stops the call just as the witness did.
pub(super) fn with_interrupt(witness: &Witness, timing: Timing) -> Option<Witness> {
    let (seen, limit) = (&witness.observation, witness.timing.limit);
    let during = seen.rpc.filter(|_| seen.was_too_slow && limit < timing.limit)?;
    let mut steps = witness.scenario.steps.clone();
    if seen.step >= steps.len() {
        // The final clean-up is no step, and takes no interrupt.
        let config = steps.last()?.config.clone();
        steps.push(Step { action: Action::Destroy, config, ..Step::default() });
    }
    let after = Duration::from_millis(limit.as_millis().try_into().ok()?);
    let step = steps.get_mut(seen.step).filter(|step| step.interrupt.is_none())?;
    step.interrupt = Some(Interrupt { during, by: Interruption::Stop, after: Some(after) });
    let name = format!("{}, with Stop during {during}", witness.scenario.name);
    let scenario = Scenario { name, steps, ..Scenario::clone(&witness.scenario) };
    Some(Witness { scenario: scenario.into(), input: None, ..witness.clone() })
}

#[cfg(test)]
mod tests;

//! A fault that our own Stop set off. A replay waits longer, so it needs that Stop as an interrupt.

use crate::explore::Witness;
use crate::scenario::{Action, Step};

pub(super) fn with_interrupt(witness: &Witness) -> Option<Witness> {
    let stop = witness.observation.own_stop?;
    // Later steps would make objects with a process that Stop may have spoilt for the clean-up.
    let mut scenario = witness.up_to_finding();
    let steps = &mut scenario.steps;
    if witness.observation.step >= steps.len() {
        // The final clean-up is no step, and takes no interrupt.
        let Step { config, interrupt, .. } = steps.last()?.clone();
        steps.extend(interrupt.map(|_| Step { action: Action::Restart, ..Step::default() }));
        steps.push(Step { config, ..Step::clean_up() });
    }
    // The step's own interrupt had not come yet, since no call starts after one.
    steps.last_mut()?.interrupt = Some(stop);
    scenario.name = format!("{}, with Stop during {}", scenario.name, stop.during);
    Some(Witness { scenario: scenario.into(), input: None, ..witness.clone() })
}

#[cfg(test)]
mod tests;

//! How a scenario is to be played. Whoever made the scenario chooses.

use std::time::Duration;

/// Who wrote a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Author {
    User,
    /// What we make up is no secret, and may name an object of the user's by chance.
    Tool,
    Provider,
}

/// How long a call may take before it gets Stop, and how long after that.
#[derive(Clone, Copy, Debug, Default)]
pub struct Timing {
    pub limit: Duration,
    pub grace: Duration,
    /// Leaves out calls that repeat one which was answered already. A replay never does.
    pub is_hasty: bool,
    /// Doesn't wait the grace out for a provider that sleeps on after Stop. A replay always does.
    pub gives_up_on_sleeper: bool,
    /// Under a simulated API, too, the provider sleeps as long as it means to.
    pub keeps_real_clock: bool,
}

impl Timing {
    pub const fn new(limit: Duration, grace: Duration) -> Self {
        Self { limit, grace, is_hasty: false, gives_up_on_sleeper: false, keeps_real_clock: false }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Terms {
    pub timing: Timing,
    /// Of the scenario's values, and of its steps' `api` blocks.
    pub author: Author,
    /// Core's validate phase comes before each plan, which validates the same values again.
    pub validates_first: bool,
    /// On a real API, objects get names that no earlier play can have left behind.
    pub fresh_names: bool,
    /// If the API refuses the old release's create, play goes on from what was planned.
    pub guesses_old_state: bool,
    /// After a failure or damage the last destroy is recorded like any other.
    pub records_any_clean_up: bool,
    /// Its raw calls are such as core makes, and so need no processes of their own.
    pub has_sound_raw_calls: bool,
}

impl Terms {
    /// Just as core would play it.
    pub fn as_written(timing: Timing) -> Self {
        Self {
            timing,
            author: Author::User,
            validates_first: true,
            fresh_names: false,
            guesses_old_state: false,
            records_any_clean_up: true,
            has_sound_raw_calls: false,
        }
    }
}

//! Tells whether a provider's memory keeps growing.
//!
//! Such a call ends by itself, in a stack overflow or at the memory limit. That is its finding, on a
//! slow machine too, so it is waited for.

use std::time::Duration;

const LEAST_STEP_BYTES: u64 = 1 << 20;
/// A busy machine may give a process no new page for a while.
const LONGEST_PAUSE: Duration = Duration::from_millis(1500);
const LONGEST_WAIT: Duration = Duration::from_secs(20);

pub(super) struct Growth {
    resident_bytes: u64,
    last_step: Option<Duration>,
}

impl Growth {
    pub fn starting_at(resident_bytes: u64) -> Self {
        Self { resident_bytes, last_step: None }
    }

    /// `overtime` is how long ago the grace period ended.
    pub fn goes_on(&mut self, resident_bytes: u64, overtime: Duration) -> bool {
        if resident_bytes >= self.resident_bytes + LEAST_STEP_BYTES {
            *self = Self { resident_bytes, last_step: Some(overtime) };
        }
        overtime < LONGEST_WAIT && self.last_step.is_some_and(|it| overtime < it + LONGEST_PAUSE)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// With a look each second.
    fn looks_until_given_up(mebibytes: impl IntoIterator<Item = u64>) -> usize {
        let mut growth = Growth::starting_at(10 << 20);
        let looks = mebibytes.into_iter().zip(0..);
        looks.take_while(|(size, at)| growth.goes_on(size << 20, Duration::from_secs(*at))).count()
    }

    #[test]
    fn growth_is_waited_for_over_a_pause_but_not_for_ever() {
        assert_eq!(looks_until_given_up([10, 50]), 0);
        assert_eq!(looks_until_given_up([11, 11, 12, 12, 12, 50]), 4);
        assert_eq!(looks_until_given_up(11..), 20);
    }
}

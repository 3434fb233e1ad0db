//! Tells whether a provider's memory keeps growing.
//!
//! Such a call ends by itself, in a stack overflow or at the memory limit. That is its finding, on a
//! slow machine too, so it is waited for.

use std::time::Duration;

const LEAST_STEP_BYTES: u64 = 1 << 20;

#[derive(Clone, Copy)]
pub struct Overtime {
    pub longest: Duration,
    /// A busy machine may give a process no new page for a while.
    pub longest_pause: Duration,
}

pub(super) struct Growth {
    allowed: Overtime,
    resident_bytes: u64,
    last_step: Option<Duration>,
}

impl Growth {
    pub fn new(resident_bytes: u64, allowed: Overtime) -> Self {
        Self { allowed, resident_bytes, last_step: None }
    }

    /// `overtime` is how long ago the grace period ended.
    pub fn goes_on(&mut self, resident_bytes: u64, overtime: Duration) -> bool {
        if resident_bytes >= self.resident_bytes + LEAST_STEP_BYTES {
            (self.resident_bytes, self.last_step) = (resident_bytes, Some(overtime));
        }
        let pause = self.last_step.map(|step| overtime.saturating_sub(step));
        overtime < self.allowed.longest && pause.is_some_and(|it| it < self.allowed.longest_pause)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// With a look each second.
    fn looks_until_given_up(mebibytes: impl IntoIterator<Item = u64>) -> usize {
        let [longest, longest_pause] = [20, 2].map(Duration::from_secs);
        let mut growth = Growth::new(10 << 20, Overtime { longest, longest_pause });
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

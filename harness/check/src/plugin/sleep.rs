//! Tells how long a provider has been asleep, from a look now and then.

use std::time::{Duration, Instant};

use super::process::Process;

/// Each look costs a little, and reads a file for each thread.
const INTERVAL: Duration = Duration::from_millis(15);

pub(super) struct Sleep {
    last_look: Instant,
    /// Counts only time that we watched, so a busy machine can't make a provider seem asleep.
    pub length: Duration,
}

impl Sleep {
    pub fn new() -> Self {
        Self { last_look: Instant::now(), length: Duration::ZERO }
    }

    pub fn look_at(&mut self, process: &Process) {
        let since = self.last_look.elapsed();
        if since >= INTERVAL {
            self.last_look = Instant::now();
            self.length = match process.child.is_asleep() {
                true => self.length + since.min(2 * INTERVAL),
                false => Duration::ZERO,
            };
        }
    }
}

//! Decides when a call has waited long enough for a good answer.

use std::time::{Duration, Instant};

use super::exchange::{Exchange, Provenance};
use crate::model::script::Fault;

/// A provider that sleeps this long after a failure is taken to be retrying.
const RETRY_PATIENCE: Duration = Duration::from_millis(250);
/// So is a call that has met this many made-up failures, or this many refusals.
const MAX_FAILURES: usize = 12;
const MAX_REFUSALS: usize = 60;

/// For one call.
#[derive(Default)]
pub(super) struct Patience {
    failures: usize,
    refusals: usize,
    first_trouble: Option<Instant>,
    pub is_over: bool,
}

impl Patience {
    /// `minds_refusals` is false where the user may be waiting for the provider to give up itself.
    pub fn note(&mut self, exchange: &Exchange, minds_refusals: bool) {
        self.failures += usize::from(exchange.provenance == Provenance::Injected(None));
        self.refusals += usize::from(exchange.provenance == Provenance::Refused && minds_refusals);
        if self.failures + self.refusals > 0 {
            self.first_trouble.get_or_insert_with(Instant::now);
        }
        self.is_over |= exchange.fault == Some(Fault::Silence)
            || self.failures >= MAX_FAILURES
            || self.refusals >= MAX_REFUSALS;
    }

    /// One that is only slow, on a busy machine, is never found asleep.
    pub fn note_sleep(&mut self) {
        self.is_over |= self.first_trouble.is_some_and(|it| it.elapsed() >= RETRY_PATIENCE);
    }
}

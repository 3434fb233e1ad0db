//! What a run tells its reporters, in order.

use super::Subject;

/// Whoever shows the run's progress.
pub type Listener<'a> = &'a (dyn Fn(&Event<'_>) + Sync);

#[derive(Clone, Debug)]
pub enum Event<'a> {
    /// Start-up work, such as fetching the schema.
    Preparing(&'a str),
    /// The work is known: this many types and scenario files.
    Scheduled { units: usize },
    /// A unit of work began.
    Started(&'a Subject),
    /// A unit of work ended. The totals are those of the whole run so far.
    Progressed { scenarios: u64, findings: usize },
}

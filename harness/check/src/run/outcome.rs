//! What playing everything came to.

use super::batch::Batch;
use super::error::RunError;
use super::shard::Division;
use crate::explore::Tally;
use crate::model::{Cases, Finding, Subject};

#[derive(Default)]
pub struct Outcome {
    pub cases: Cases,
    /// All of the provider's types and functions, whether played or not.
    pub offered: Vec<Subject>,
    pub tallies: Vec<(Batch, Tally)>,
    /// Those that need no replay.
    pub findings: Vec<Finding>,
    pub division: Division,
    pub notes: Vec<String>,
    pub error: Option<RunError>,
}

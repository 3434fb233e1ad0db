//! What is the same for all types of a run.

use super::template::Template;
use crate::model::schema::ProviderSchema;
use crate::play::Timing;

pub struct Plan<'p> {
    pub schema: &'p ProviderSchema,
    pub templates: &'p [Template],
    pub timing: Timing,
    pub seed: u64,
    /// Whether the sweep is followed by random search.
    pub searches: bool,
    /// Whether the lines that are reached guide the search past the default run.
    pub follows_lines: bool,
    pub keeps_transcripts: bool,
    pub no_apply: bool,
    /// If not, types are only validated.
    pub is_configured: bool,
    /// Whether a baseline or snapshots are written, which later runs must agree with.
    pub is_recorded: bool,
    /// The schema is the old release's, and so are the verdicts on what is valid.
    pub is_of_old_release: bool,
    /// What makes a case another one, though its scenario is the same.
    pub circumstances: String,
}

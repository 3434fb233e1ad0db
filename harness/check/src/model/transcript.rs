//! What a scenario's steps came to: the material of snapshots.

use super::{Diagnostic, Rpc};

/// The record of one scenario. Its text is already free of sensitive values.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Transcript {
    /// The scenario's name, with its variation if it has one.
    pub scenario: String,
    pub built_in: bool,
    /// `--no-apply` kept a call of it from being sent.
    pub is_cut_short: bool,
    pub entries: Vec<Entry>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Entry {
    /// A step began; this is its keyword.
    Step(&'static str),
    Diagnostic(Rpc, Diagnostic),
    /// Such as `example_bucket.b: create`, or `provider-crashed in PlanResourceChange`.
    Outcome(String),
}

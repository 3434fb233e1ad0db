//! One run: loads its inputs, schedules the work over provider processes, and builds the report.

mod baseline;
mod batch;
mod conditions;
mod confirm;
mod coverage;
mod error;
mod examples;
mod findings;
mod import_ids;
mod inputs;
mod leftovers;
mod log_in_doubt;
mod merge;
mod options;
mod outcome;
mod own_stop;
mod package;
mod paths;
mod program;
mod real_core;
mod recordings;
mod replays;
mod reproducer;
mod schedule;
mod schemas;
mod secrets;
mod selection;
mod setup;
mod shard;
mod snapshots;
mod steps;
#[cfg(test)]
mod tests;
mod ways_in;
mod whole;
mod without_simulator;
mod work;
mod worker;

pub use baseline::Gate;
pub use error::RunError;
pub use merge::merge;
pub use options::{Abort, BaselineFile, DEFAULT_OUT, Options};
pub use shard::Shard;
pub use whole::run;

//! What a run is asked to do.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use super::{BaselineFile, Shard};
use crate::model::Level;

pub const DEFAULT_OUT: &str = ".provider-check";

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub provider: PathBuf,
    pub with: Vec<PathBuf>,
    pub against: Option<PathBuf>,
    pub config: Option<PathBuf>,
    pub scenarios: Vec<PathBuf>,
    pub examples: Vec<PathBuf>,
    pub types: Vec<String>,
    pub seed: u64,
    pub cases: Option<usize>,
    pub time: Option<Duration>,
    pub jobs: usize,
    pub shard: Option<Shard>,
    pub baseline: Option<BaselineFile>,
    pub fail_on: Level,
    pub out: PathBuf,
    pub snapshots: Option<PathBuf>,
    pub update_snapshots: bool,
    pub allowed_ports: Vec<u16>,
    pub readable: Vec<PathBuf>,
    pub confirm_with: Option<PathBuf>,
    pub no_apply: bool,
    pub live: bool,
    pub record: bool,
    /// Whether `CI` is set, so that no one reads a warning.
    pub unattended: bool,
    /// The provider is our own specimen, with these faults.
    pub specimen_faults: Option<String>,
    pub abort: Abort,
}

impl Options {
    pub fn plays_built_ins(&self) -> bool {
        self.scenarios.is_empty() && !self.live && !self.record
    }
}

#[derive(Clone, Debug, Default)]
pub struct Abort {
    /// Ends the work.
    pub first: Arc<AtomicBool>,
    /// Also ends a live run's clean-up.
    pub second: Arc<AtomicBool>,
}

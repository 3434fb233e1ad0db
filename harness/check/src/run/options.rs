//! What a run is asked to do.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use super::shard::Shard;
use crate::explore::portable_name;
use crate::model::{Level, Scope};
use crate::plugin::Launcher;

pub const DEFAULT_OUT: &str = ".provider-check";
pub const SETTINGS_FILE: &str = "provider-check.hcl";

#[derive(Clone, Default)]
pub struct Options {
    pub provider: PathBuf,
    pub with: Vec<PathBuf>,
    pub against: Option<PathBuf>,
    /// `against` as it was given, before it was unpacked.
    pub old_release_name: String,
    /// Only the types that differ from those of `against` are explored.
    pub changed: bool,
    pub config: Option<PathBuf>,
    pub scenarios: Vec<PathBuf>,
    pub examples: Vec<PathBuf>,
    pub corpus: Option<PathBuf>,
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
    pub measuring: Measuring,
    /// `--time` goes without what the lines tell.
    pub is_blind: bool,
    /// Whether `CI` is set, so that no one reads a warning.
    pub unattended: bool,
    /// The provider is our own specimen, with these faults.
    pub specimen_faults: Option<String>,
    /// Stands in for the program of the provider under test.
    pub launcher: Option<Arc<dyn Launcher>>,
    pub abort: Abort,
}

impl Options {
    pub fn plays_built_ins(&self) -> bool {
        self.scenarios.is_empty() && !self.live && !self.record
    }

    /// The settings file, if it is not the usual one.
    pub fn other_settings(&self) -> Option<PathBuf> {
        self.config.clone().filter(|file| portable_name(file) != SETTINGS_FILE)
    }

    /// Under other circumstances a scenario is another case: its API or its past may differ.
    pub fn circumstances(&self, needs_old_release: bool) -> String {
        let settings = self.other_settings().map(|file| portable_name(&file)).unwrap_or_default();
        let old_release = if needs_old_release { self.old_release_name.as_str() } else { "" };
        let has_mock = !self.allowed_ports.is_empty();
        format!("{} {} {has_mock} {settings} {old_release}", self.live, self.record)
    }

    pub fn scope(&self) -> Scope {
        let aids = [
            ("--examples", !self.examples.is_empty()),
            ("--with", !self.with.is_empty()),
            ("--allow-port", !self.allowed_ports.is_empty()),
            ("--allow-read", !self.readable.is_empty()),
            ("--config", self.other_settings().is_some()),
            ("--corpus", self.corpus.is_some()),
            ("--time", self.time.is_some()),
        ];
        let aids = aids.into_iter().filter(|(_, is_given)| *is_given);
        Scope {
            whole_suite: self.plays_built_ins(),
            all_types: self.types.is_empty(),
            against_old_release: self.against.is_some(),
            types: self.types.iter().cloned().collect(),
            no_apply: self.no_apply,
            unchanged: Default::default(),
            cases: self.cases,
            aids: aids.map(|(flag, _)| flag.to_owned()).collect(),
        }
    }
}

/// When the provider's lines are measured.
#[derive(Clone, Copy, Default)]
pub enum Measuring {
    #[default]
    Never,
    IfCheap,
    Always,
}

#[derive(Clone, Debug)]
pub struct BaselineFile {
    pub path: PathBuf,
    pub update: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Abort {
    /// Ends the work.
    pub first: Arc<AtomicBool>,
    /// Also ends a live run's clean-up.
    pub second: Arc<AtomicBool>,
}

//! The result of a run. Serialized, it is the JSON report.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::{Accepted, Cases, Finding, Kind, Level, LineCount, Lines, Operation, Standing};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Report {
    pub format_version: u32,
    pub seed: u64,
    pub provider: ProviderInfo,
    /// Group after group, from the worst, each with its lead first.
    pub findings: Vec<Finding>,
    pub coverage: Vec<Coverage>,
    pub stats: Stats,
    /// Too long for the JSON of a whole run.
    #[serde(skip)]
    pub lines: Option<Lines>,
    /// What else the reader should know, such as that nothing was applied.
    pub notes: Vec<String>,
    /// What the tool made up to get the provider going, as text for provider-check.hcl.
    #[serde(default)]
    pub made_up_settings: Option<String>,
    /// Why the run does not count as a check: it was interrupted, say.
    pub incomplete: Option<String>,
    /// The lowest level that fails the run.
    pub fail_on: Level,
    /// Entries of the baseline that were played and did not show.
    pub fixed: Vec<Accepted>,
    pub scope: Scope,
    /// Absent for a whole run.
    pub shard: Option<ShardInfo>,
}

/// How much the run was asked to play.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Scope {
    /// False with `--scenario` or `--live`.
    pub whole_suite: bool,
    /// False with `--type`, and if `--changed` left a type out.
    pub all_types: bool,
    pub against_old_release: bool,
    /// The patterns of `--type`.
    #[serde(default)]
    pub types: BTreeSet<String>,
    /// The names of the types that `--changed` left out, by kind.
    #[serde(default)]
    pub unchanged: BTreeMap<Kind, BTreeSet<String>>,
    /// With `--no-apply`, and where there is no sandbox.
    #[serde(default)]
    pub no_apply: bool,
    /// The value of `--cases`.
    #[serde(default)]
    pub cases: Option<usize>,
    /// The flags that were given and can get a type further, such as `--examples`.
    #[serde(default)]
    pub aids: BTreeSet<String>,
}

impl Scope {
    pub fn leaves_out(&self, kind: Kind, name: &str) -> bool {
        self.unchanged.get(&kind).is_some_and(|names| names.contains(name))
    }
}

/// What `merge` needs to know of a shard.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct ShardInfo {
    pub index: usize,
    pub count: usize,
    /// The same for all shards of one run.
    pub fingerprint: String,
    /// By a finding's id, its level before the replay and its place in a whole run's order.
    pub ranks: BTreeMap<String, (Level, usize)>,
    /// The binaries, flags and settings of the run. Files are given by a digest.
    #[serde(default)]
    pub conditions: BTreeMap<String, String>,
    /// What this shard played, for the baseline.
    #[serde(default)]
    pub cases: Cases,
    /// What it reached, if that was measured.
    #[serde(default)]
    pub lines: Option<Lines>,
}

impl Report {
    pub const FORMAT_VERSION: u32 = 1;

    pub fn set_lines(&mut self, lines: Option<Lines>) {
        self.stats.lines = lines.as_ref().map(Lines::count);
        self.shard.iter_mut().for_each(|shard| shard.lines.clone_from(&lines));
        self.lines = lines;
    }

    pub fn fails(&self, finding: &Finding) -> bool {
        finding.level >= self.fail_on && finding.standing.is_none_or(|it| it == Standing::New)
    }

    pub fn failures(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().filter(|finding| self.fails(finding))
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct ProviderInfo {
    pub name: String,
    /// Absent when there was no valid handshake.
    pub protocol: Option<u8>,
}

/// How far a type got on a wholly known configuration.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum Reached {
    #[default]
    None,
    Validated,
    Planned,
    /// It called its API, and did not run to a result.
    Api,
    /// It ran to a result against an API that was made up.
    Simulated,
    Applied,
}

impl Reached {
    pub fn name(self) -> &'static str {
        match self {
            Self::None => "none",
            Self::Validated => "validated",
            Self::Planned => "planned",
            Self::Api => "api",
            Self::Simulated => "simulated",
            Self::Applied => "applied",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Coverage {
    pub kind: Kind,
    #[serde(rename = "type")]
    pub type_name: String,
    pub reached: Reached,
    /// Each is `none`, `api`, `simulated` or `applied`, or null where the type is known not to have it.
    #[serde(default)]
    pub operations: BTreeMap<Operation, Option<Reached>>,
    pub blocked_by: Option<String>,
    /// What the user could add to get further.
    pub advice: Option<String>,
    pub scenarios: u64,
    /// How many attributes and blocks can be written, at any depth.
    pub settable: usize,
    /// Those that generated configurations set.
    pub attributes: Vec<AttributeCoverage>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct AttributeCoverage {
    pub path: String,
    pub reached: Reached,
    /// Why no configuration that has it passed validation.
    pub blocked_by: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Stats {
    pub scenarios: u64,
    pub rpcs: u64,
    pub seconds: f64,
    /// With that of the sandbox's supervisors.
    pub own_cpu_seconds: f64,
    pub provider_cpu_seconds: f64,
    pub own_peak_megabytes: u64,
    /// Of the provider's own module. Null where they were not measured.
    #[serde(default)]
    pub lines: Option<LineCount>,
    /// By the name of the call.
    pub calls: BTreeMap<String, CallStats>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct CallStats {
    pub count: u64,
    /// From request to reply, summed.
    pub seconds: f64,
}

impl std::ops::AddAssign for CallStats {
    fn add_assign(&mut self, other: Self) {
        self.count = self.count.saturating_add(other.count);
        self.seconds += other.seconds;
    }
}

//! A provider's faults, as they are reported.

use serde::{Deserialize, Serialize};

use super::Kind;

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Default, Serialize, Deserialize,
)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum Level {
    Warning,
    #[default]
    Error,
}

impl Level {
    pub fn name(self) -> &'static str {
        match self {
            Self::Warning => "warning",
            Self::Error => "error",
        }
    }
}

/// What it takes to meet a fault, from the likeliest input to the least likely.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum Reach {
    Config,
    State,
    Api,
    OldState,
    Wire,
}

impl Reach {
    pub const ALL: [Self; 5] = [Self::Config, Self::State, Self::Api, Self::OldState, Self::Wire];

    pub fn name(self) -> &'static str {
        match self {
            Self::Config => "config",
            Self::State => "state",
            Self::Api => "api",
            Self::OldState => "old-state",
            Self::Wire => "wire",
        }
    }

    pub fn highest_level(self) -> Level {
        match self {
            Self::Config | Self::State | Self::Api => Level::Error,
            Self::OldState | Self::Wire => Level::Warning,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Core {
    OpenTofu,
    Terraform,
}

/// One cause, with every place that showed it. All its text is already free of secrets.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Finding {
    pub id: String,
    /// The ids under which an older baseline may list it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub former_ids: Vec<String>,
    /// The same for all findings that one change would fix.
    #[serde(default)]
    pub group: String,
    /// What the findings of its group have in common, unless each such finding is its own group.
    #[serde(default)]
    pub cause: Option<String>,
    #[serde(default)]
    pub trigger: Trigger,
    pub rule: String,
    pub level: Level,
    pub reach: Reach,
    pub kind: Kind,
    #[serde(rename = "type")]
    pub type_name: String,
    /// The call that showed it.
    pub rpc: Option<String>,
    /// The attribute.
    pub path: Option<String>,
    /// What the provider did, in one line.
    pub message: String,
    /// `file:line` of the first frame of the provider's own code that isn't a wrapper.
    pub location: Option<String>,
    /// Where there is no `location`: `file:line` of the type's own code, or of the file at fault.
    #[serde(default)]
    pub source: Option<String>,
    /// Each place that showed it.
    pub occurrences: Vec<Occurrence>,
    /// It did not show again when it was replayed.
    pub flaky: bool,
    /// The folder that holds `scenario.hcl`.
    pub reproducer: Option<String>,
    /// For a crash with one message at several lines of a function: the other lines.
    #[serde(default)]
    pub other_lines: Vec<OtherLine>,
    /// The name of the scenario that showed it.
    pub scenario: String,
    /// Further lines: the top of a trace, a diagnostic's detail, a diff.
    pub details: Vec<String>,
    /// The last six requests that the call made to the stand-in API, and what they got.
    pub requests: Vec<String>,
    /// What a user of core would see.
    pub user_sees: Option<String>,
    /// Set when only one of the two cores rejects this.
    pub only_in: Option<Core>,
    /// Whether the CLI of `--confirm-with` showed it too. Absent if that was not or can't be tried.
    #[serde(default)]
    pub confirmed: Option<bool>,
    /// The scenario text that leads to it.
    pub excerpt: Option<Excerpt>,
    /// The shell command that plays it again.
    pub replay: Option<String>,
    /// The reproducer's `scenario.hcl`, unless it is over 64 KiB.
    pub scenario_text: Option<String>,
    /// Whether the tool made the input up, as opposed to reading it from the user's scenario.
    pub generated: bool,
    /// Absent without a baseline.
    pub standing: Option<Standing>,
    /// For a cause that the baseline knows from elsewhere, the places that it lacks.
    pub new_occurrences: Vec<Occurrence>,
}

impl Finding {
    pub fn is_known(&self) -> bool {
        self.standing == Some(Standing::Known)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct OtherLine {
    pub location: String,
    pub reproducer: Option<String>,
    pub replay: Option<String>,
}

/// How ordinary the configuration is that shows a finding, from the most.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum Trigger {
    #[default]
    Ordinary,
    /// It takes a value that is unknown until the apply, an empty string or an interrupt.
    Unusual,
    /// It takes a null element, or a number that is negative or huge.
    Odd,
}

/// What a baseline makes of a finding.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum Standing {
    Known,
    /// New, but flaky, and so no reason to fail.
    Excused,
    New,
}

/// An entry of a baseline.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Accepted {
    #[serde(rename = "type")]
    pub type_name: String,
    pub kind: Kind,
    pub path: Option<String>,
    pub rule: String,
    pub id: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Occurrence {
    #[serde(rename = "type")]
    pub type_name: String,
    pub kind: Kind,
    pub path: Option<String>,
    pub location: Option<String>,
}

impl Occurrence {
    /// Which element showed a fault is chance.
    pub fn path_without_indexes(&self) -> Option<String> {
        let parts = self.path.as_ref()?.split('[');
        Some(parts.map(|part| part.rsplit(']').next().unwrap_or(part)).collect())
    }
}

/// Some whole lines of a file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Excerpt {
    pub file: String,
    /// The number of the first line of `text`, from 1.
    pub first_line: usize,
    pub text: String,
    /// The number of the line to point at.
    pub line: usize,
}

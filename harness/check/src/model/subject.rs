//! The things that a provider offers.

use std::fmt;

use cty::Text;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    Provider,
    Resource,
    Data,
    Ephemeral,
    Function,
    List,
    Action,
    StateStore,
}

impl Kind {
    pub const ALL: [Self; 8] = [
        Self::Provider,
        Self::Resource,
        Self::Data,
        Self::Ephemeral,
        Self::Function,
        Self::List,
        Self::Action,
        Self::StateStore,
    ];

    /// The name in reports and in a scenario's `each`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Provider => "provider",
            Self::Resource => "resource",
            Self::Data => "data",
            Self::Ephemeral => "ephemeral",
            Self::Function => "function",
            Self::List => "list",
            Self::Action => "action",
            Self::StateStore => "state-store",
        }
    }
}

/// One type of one kind, a function, or the provider itself.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Subject {
    pub kind: Kind,
    pub name: Text,
}

impl Subject {
    pub fn new(kind: Kind, name: impl Into<Text>) -> Self {
        Self { kind, name: name.into() }
    }
}

impl fmt::Display for Subject {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.kind.name(), self.name)
    }
}

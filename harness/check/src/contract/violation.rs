//! One breach of one rule.

use cty::Path;

use super::Rule;
use crate::model::{Core, Level};

/// What a user sees of a violation that is `legacy`.
pub const ONLY_LOGGED: &str = "No error. Core only logs this for a provider on the legacy SDK.";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Violation {
    pub rule: Rule,
    pub path: Path,
    /// What the provider did, in one line. It never shows a sensitive or write-only value.
    pub message: String,
    pub details: Vec<String>,
    /// Core only logs this, because the reply comes from the legacy SDK.
    pub legacy: bool,
    /// The one core that rejects this case of a rule that both have.
    pub sole_enforcer: Option<Core>,
    /// The operation can't go on, but that may not be the provider's doing: it gave back an
    /// infinity that was configured, say.
    pub doubtful: bool,
    /// It is about a value that the provider sent to its API, and got back unchanged.
    pub is_echoed: bool,
    /// Core's summary of this case.
    pub core_says: Option<String>,
    /// The SDK's fixed words for the way in which it was misused.
    pub misuse: Option<&'static str>,
    /// The create had only read its new object, and that failed.
    pub failed_in_read: bool,
}

impl Violation {
    pub fn new(rule: Rule, message: impl Into<String>) -> Self {
        Self {
            rule,
            path: Path::default(),
            message: message.into(),
            details: Vec::new(),
            legacy: false,
            sole_enforcer: None,
            doubtful: false,
            is_echoed: false,
            core_says: None,
            misuse: None,
            failed_in_read: false,
        }
    }

    pub fn at(self, path: Path) -> Self {
        Self { path, ..self }
    }

    pub fn only_for(self, core: Core) -> Self {
        Self { sole_enforcer: Some(core), ..self }
    }

    pub fn level(&self) -> Level {
        if self.legacy || self.doubtful { Level::Warning } else { self.rule.level() }
    }

    pub fn only_in(&self) -> Option<Core> {
        self.sole_enforcer.or(self.rule.only_in())
    }

    /// Whether OpenTofu fails the operation because of this. What only Terraform rejects is an
    /// error too, but play goes on, since users of OpenTofu meet what comes after it.
    pub fn stops_core(&self) -> bool {
        let is_terraforms = self.only_in() == Some(Core::Terraform);
        let tolerated = self.legacy || is_terraforms || self.rule.is_advisory();
        !tolerated && self.rule.level() == Level::Error
    }
}

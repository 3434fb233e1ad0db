//! One breach of one rule.

use cty::Path;

use super::Rule;
use crate::model::{Core, Level};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Violation {
    pub rule: Rule,
    pub path: Path,
    /// What the provider did, in one line. It never shows a sensitive or write-only value.
    pub message: String,
    pub details: Vec<String>,
    /// Core only logs this, because the reply comes from the legacy SDK.
    pub legacy: bool,
    /// OpenTofu checks the rule elsewhere, but lets this case pass.
    pub terraform_only: bool,
    /// The operation can't go on, but that may not be the provider's doing: it gave back an
    /// infinity that was configured, say.
    pub doubtful: bool,
    /// Core's summary of this case.
    pub core_says: Option<String>,
}

impl Violation {
    pub fn new(rule: Rule, message: impl Into<String>) -> Self {
        Self {
            rule,
            path: Path::default(),
            message: message.into(),
            details: Vec::new(),
            legacy: false,
            terraform_only: false,
            doubtful: false,
            core_says: None,
        }
    }

    pub fn at(self, path: Path) -> Self {
        Self { path, ..self }
    }

    pub fn level(&self) -> Level {
        if self.legacy || self.terraform_only || self.doubtful {
            Level::Warning
        } else {
            self.rule.level()
        }
    }

    pub fn only_in(&self) -> Option<Core> {
        if self.terraform_only { Some(Core::Terraform) } else { self.rule.only_in() }
    }

    /// Whether OpenTofu fails the operation because of this.
    pub fn stops_core(&self) -> bool {
        let tolerated = self.legacy || self.terraform_only || self.rule.is_advisory();
        !tolerated && self.rule.level() == Level::Error
    }
}

//! What makes two observations one finding. Baselines store its hash, so its text must not change.

use std::fmt;

use cty::Path;

use crate::contract::Rule;
use crate::model::{Reach, Subject, stable_hash};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Identity {
    pub rule: Rule,
    pub site: Site,
    pub claim: Option<Claim>,
    /// Where the fault is an error diagnostic, what tells it from another in the same place.
    pub error: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Site {
    /// A function and the kind of its panic, whatever the type, the input and the line.
    Frame(String),
    /// The legacy SDK breaks a rule alike in every type, as for each default.
    LegacySdk,
    /// Without indexes. The root stands for the whole object.
    Attribute(Subject, Path),
    /// One mistake often spoils many attributes of a reply, and which ones can depend on the clock.
    Reply(Subject),
}

/// Tells one failed expectation from another.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Claim {
    Made {
        scenario: String,
        step: usize,
        text: String,
    },
    /// That a step's `expect` block is checked, in any case of the template.
    Checked {
        template: String,
        step: usize,
    },
}

pub(super) const UNCHECKED: &str = "the `expect` block was never checked";

impl Identity {
    pub fn id(&self, reach: Reach) -> String {
        format!("{:08x}", stable_hash(&[reach.name(), &self.to_string()]) >> 32)
    }

    /// What a baseline of format 1 made of it. That knew no errors, and a claim only up to the
    /// first ", and ".
    pub(super) fn in_format_1(&self) -> Self {
        let mut former = Self { error: None, ..self.clone() };
        if let Some(Claim::Made { text, .. }) = &mut former.claim {
            text.truncate(text.find(", and ").unwrap_or(text.len()));
        }
        former
    }
}

impl fmt::Display for Identity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ", self.rule)?;
        match &self.site {
            Site::Frame(frame) => f.write_str(frame),
            Site::LegacySdk => f.write_str("legacy"),
            Site::Attribute(subject, path) => write!(f, "{subject} {path}"),
            Site::Reply(subject) => write!(f, "{subject} *"),
        }?;
        match &self.claim {
            Some(Claim::Made { scenario, step, text }) => write!(f, " {scenario} {step} {text}"),
            Some(Claim::Checked { template, step }) => write!(f, " {template} {step} {UNCHECKED}"),
            None => Ok(()),
        }?;
        self.error.iter().try_for_each(|error| write!(f, ": {error}"))
    }
}

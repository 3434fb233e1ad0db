//! What makes two sightings one finding.

use sha2::{Digest, Sha256};

use super::Observation;
use crate::contract::Rule;

/// A hash of the parts that is the same on every machine and in every release.
pub fn stable_hash(parts: &[&str]) -> u64 {
    let digest = Sha256::digest(parts.join("\0"));
    digest.iter().take(8).fold(0, |hash, byte| hash << 8 | u64::from(*byte))
}

impl Observation {
    /// The same for all sightings of one fault, whatever the input, seed or line number.
    pub fn cause(&self) -> String {
        let rule = self.violation.rule;
        let cause = match &self.crash {
            Some(crash) if matches!(rule, Rule::ProviderCrashed | Rule::DataRace) => crash.cause(),
            _ => format!("{} {}", self.subject, self.violation.path.without_indexes()),
        };
        format!("{} {cause}{}", rule.id(), self.expectation)
    }

    pub fn id(&self) -> String {
        format!("{:08x}", stable_hash(&[self.reach.name(), &self.cause()]) >> 32)
    }
}

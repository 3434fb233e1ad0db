//! What makes two sightings one finding.

use sha2::{Digest, Sha256};

use super::Observation;
use crate::contract::Rule;

/// A hash of the parts that is the same on every machine and in every release.
pub fn stable_hash(parts: &[&str]) -> u64 {
    let digest = Sha256::digest(parts.join("\0"));
    digest.iter().take(8).fold(0, |hash, byte| hash << 8 | u64::from(*byte))
}

/// One mistake often spoils many attributes of a reply, and which ones can depend on the clock.
/// So what one call does against one rule is one sighting.
pub(super) fn merge_by_call(observations: Vec<Observation>) -> Vec<Observation> {
    let mut merged: Vec<Observation> = Vec::new();
    for next in observations {
        let key = |seen: &Observation| {
            (seen.step, seen.rpc, seen.violation.rule, seen.level, seen.subject.clone())
        };
        let path = next.violation.path.without_indexes();
        let rule = next.violation.rule;
        let is_about_value =
            !path.is_root() && rule != Rule::SecretLeaked && !rule.is_about_releases();
        match merged.last_mut().filter(|last| is_about_value && key(last) == key(&next)) {
            Some(last)
                if last.violation.path.without_indexes() == path
                    || last.other_paths.contains(&path) => {}
            Some(last) => last.other_paths.push(path),
            None => merged.push(next),
        }
    }
    merged
}

impl Observation {
    /// The same for all sightings of one fault, whatever the input, seed or line number.
    pub fn cause(&self) -> String {
        let rule = self.violation.rule;
        let cause = match &self.crash {
            Some(crash) if matches!(rule, Rule::ProviderCrashed | Rule::DataRace) => crash.cause(),
            // The legacy SDK breaks a rule alike in every type, as for each default.
            _ if self.violation.legacy => "legacy".to_owned(),
            _ if !self.other_paths.is_empty() => {
                format!("{} *", self.subject)
            }
            _ => format!("{} {}", self.subject, self.violation.path.without_indexes()),
        };
        format!("{} {cause}{}", rule.id(), self.expectation)
    }

    pub fn id(&self) -> String {
        format!("{:08x}", stable_hash(&[self.reach.name(), &self.cause()]) >> 32)
    }
}

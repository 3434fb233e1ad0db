//! What makes two sightings one finding.

use std::sync::LazyLock;

use regex::Regex;
use sha2::{Digest, Sha256};

use super::Observation;
use crate::contract::Rule;

/// Further on, an error tends to quote a whole reply.
const MAX_GIST_WORDS: usize = 24;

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

/// An error without what changes from one input or run to the next: quoted values, numbers, ids.
pub(super) fn gist(text: &str) -> String {
    static VOLATILE: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = r#""(?:[^"\\]|\\.)*"|\B'[^']*'\B|\((?:sensitive|redacted)\)|\S*[0-9/]\S*"#;
        Regex::new(pattern).expect("the pattern is constant and tested")
    });
    static STATUS: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = r"(?i)(?:status|code|http|error|response)\W{1,3}([45][0-9][0-9])\b";
        Regex::new(pattern).expect("the pattern is constant and tested")
    });
    let words = VOLATILE.replace_all(text, " ");
    let words = words.split(|c: char| !c.is_alphabetic() && c != '_').filter(|it| !it.is_empty());
    let statuses = STATUS.captures_iter(text).filter_map(|found| Some(found.get(1)?.as_str()));
    statuses.take(1).chain(words.take(MAX_GIST_WORDS)).collect::<Vec<_>>().join(" ")
}

impl Observation {
    /// The same for all sightings of one fault, whatever the input, seed or line number.
    pub fn cause(&self) -> String {
        match &self.error {
            Some(error) => format!("{}: {error}", self.cause_without_error()),
            None => self.cause_without_error(),
        }
    }

    fn cause_without_error(&self) -> String {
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

    fn id_of(&self, cause: &str) -> String {
        format!("{:08x}", stable_hash(&[self.reach.name(), cause]) >> 32)
    }

    pub fn id(&self) -> String {
        self.id_of(&self.cause())
    }

    /// The id that all errors of one place share, and that older baselines have.
    pub fn former_id(&self) -> Option<String> {
        self.error.as_ref().map(|_| self.id_of(&self.cause_without_error()))
    }

    /// Whether it is the same fault, in a scenario whose values may be others.
    pub fn is_like(&self, other: &Self) -> bool {
        let key = |seen: &Self| {
            let claim = gist(&seen.violation.message);
            (seen.violation.rule, seen.step, seen.subject.clone(), claim, seen.error.clone())
        };
        let place =
            |seen: &Self| Some((seen.violation.rule, seen.crash.as_ref()?.location.clone()?));
        self.id() == other.id()
            || place(self).is_some_and(|it| place(other) == Some(it))
            || (!self.expectation.is_empty() && key(self) == key(other))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_gist_tells_errors_apart_but_not_their_values() {
        let error = |id, status| {
            gist(&format!("can't read \"{id}\" at /a/{id} (req-{id}7): status {status}"))
        };
        assert_eq!(error("a", 404), "404 can t read at status");
        assert_eq!(error("a", 404), error("b", 404));
        assert_ne!(error("a", 404), error("a", 500));
    }
}

//! What a number of scenarios came to.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use cty::{Path, Step};

use super::Attributes;
use crate::contract::Rule;
use crate::model::{Occurrence, Reached, Subject, Transcript};
use crate::play::{Observation, Played, Redactor, Timing};
use crate::scenario::Scenario;

/// The first sighting of one cause, and where else it showed.
pub struct Sighted {
    pub observation: Observation,
    pub scenario: Arc<Scenario>,
    /// Whether we generated the scenario in this run, as opposed to reading it from a file.
    pub is_ours: bool,
    pub path: Option<Path>,
    pub occurrences: BTreeSet<Occurrence>,
    pub redactor: Redactor,
    /// The paths of the user's files that it read.
    pub files: BTreeSet<String>,
    /// Each play of it may leave an object on a real API.
    pub has_leftovers: bool,
    pub timing: Timing,
}

#[derive(Default)]
pub struct Harvest {
    /// By cause. Of one cause only the likeliest reach is kept.
    pub sighted: BTreeMap<String, Sighted>,
    pub transcripts: Vec<Transcript>,
    pub reached: BTreeMap<Subject, Reached>,
    /// What stopped a type's valid configuration, and what could get it further.
    pub blocked: BTreeMap<Subject, (String, Option<String>)>,
    pub attributes: Attributes,
    pub scenarios: u64,
    pub checked_expectations: BTreeSet<String>,
}

impl Harvest {
    /// Gives whether a cause was new.
    pub fn add(
        &mut self,
        scenario: &Scenario,
        played: &Played,
        varied: Option<&Path>,
        is_ours: bool,
    ) -> bool {
        self.scenarios += 1;
        self.checked_expectations.extend(played.checked_expectations.iter().cloned());
        for (subject, reached) in &played.reached {
            let best = self.reached.entry(subject.clone()).or_default();
            *best = (*best).max(*reached);
        }
        let known = self.sighted.len();
        for observation in &played.observations {
            let own = Some(&observation.violation.path)
                .filter(|path| matches!(path.0.first(), Some(Step::Attribute(_))));
            let names_no_place =
                observation.crash.is_some() || observation.violation.rule == Rule::InternalError;
            let path = own.or(varied.filter(|_| names_no_place)).cloned();
            let occurrence = Occurrence {
                type_name: observation.subject.name.to_string(),
                kind: observation.subject.kind,
                path: path.as_ref().map(|path| played.redactor.redact(&path.to_string())),
                location: observation.crash.as_ref().and_then(|crash| crash.location.clone()),
            };
            let sighted = || Sighted {
                observation: observation.clone(),
                scenario: Arc::new(scenario.clone()),
                is_ours,
                path: path.clone(),
                occurrences: BTreeSet::new(),
                redactor: played.redactor.clone(),
                files: played.files.clone(),
                has_leftovers: played.has_leftovers,
                timing: played.timing,
            };
            let first = self.sighted.entry(observation.cause()).or_insert_with(sighted);
            let rank = |seen: &Observation| (seen.reach, std::cmp::Reverse(seen.level));
            if rank(observation) < rank(&first.observation) {
                *first = sighted();
            }
            // With the valid configuration itself failing, what was varied has no part in it.
            // And a random combination adds nothing to a place that is known by name.
            let is_bystander = (first.path.is_none() || path.is_none())
                && first.occurrences.iter().any(|seen| seen.location == occurrence.location);
            if observation.reach == first.observation.reach && !is_bystander {
                let elsewhere = |path: &Path| Occurrence {
                    path: Some(played.redactor.redact(&path.to_string())),
                    ..occurrence.clone()
                };
                first.occurrences.extend(observation.other_paths.iter().map(elsewhere));
                first.occurrences.insert(occurrence);
            }
        }
        self.sighted.len() > known
    }
}

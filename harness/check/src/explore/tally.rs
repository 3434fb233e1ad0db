//! What a number of scenarios came to.

use std::cmp::Ordering;
use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::attributes::Attributes;
use super::blockage::Blockage;
use super::candidate::{Candidate, Maker};
use super::played::Played;
use crate::judge::{Claim, Identity, Progress, Verdict};
use crate::model::{Subject, Transcript};
use crate::scenario::Scenario;

#[derive(Default)]
pub struct Tally {
    /// Of each fault only the likeliest reach is kept.
    pub candidates: BTreeMap<Identity, Candidate>,
    pub transcripts: Vec<Transcript>,
    pub progress: BTreeMap<Subject, Progress>,
    /// What stopped a type's valid configuration.
    pub blocked: BTreeMap<Subject, Blockage>,
    pub attributes: Attributes,
    pub scenarios: u64,
    pub checked: BTreeSet<Claim>,
}

impl Tally {
    /// Gives whether a fault was new.
    pub fn add(&mut self, scenario: &Scenario, played: &Played, maker: Maker<'_>) -> bool {
        let Verdict { observations, progress, checked, .. } = &played.verdict;
        self.scenarios += 1;
        self.checked.extend(checked.iter().cloned());
        for (subject, progress) in progress {
            self.progress.entry(subject.clone()).or_default().absorb(progress);
        }
        if observations.is_empty() {
            return false;
        }
        let (known, scenario) = (self.candidates.len(), Arc::new(scenario.clone()));
        for observation in observations {
            let later = Candidate::new(observation, &scenario, played, maker);
            match self.candidates.entry(observation.identity.clone()) {
                Entry::Vacant(entry) => _ = entry.insert(later),
                Entry::Occupied(entry) => {
                    let first = entry.into_mut();
                    match observation.reach.cmp(&first.witness.observation.reach) {
                        Ordering::Less => *first = later,
                        Ordering::Equal if !first.has_bystander(&later.witness) => {
                            first.absorb(later);
                        }
                        _ => {}
                    }
                }
            }
        }
        self.candidates.len() > known
    }

    /// Some of a template's cases are meant to be rejected. One that gets through is enough.
    pub fn into_candidates(self) -> impl Iterator<Item = Candidate> {
        let Self { candidates, checked, .. } = self;
        let is_open =
            move |it: &Identity| !it.claim.as_ref().is_some_and(|it| checked.contains(it));
        candidates.into_iter().filter(move |(identity, _)| is_open(identity)).map(|(_, it)| it)
    }
}

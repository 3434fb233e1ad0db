//! What a number of scenarios came to.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::attributes::Attributes;
use super::blockage::Blockage;
use super::candidate::{Candidate, Maker};
use super::played::Played;
use crate::api::Exchange;
use crate::contract::Rule;
use crate::judge::{Claim, Identity, Progress, Verdict};
use crate::model::{Operation, Reach, Subject, Transcript};
use crate::scenario::Scenario;

#[derive(Default)]
pub struct Tally {
    pub candidates: BTreeMap<Identity, BTreeMap<Reach, Candidate>>,
    pub transcripts: Vec<Transcript>,
    pub progress: BTreeMap<Subject, Progress>,
    /// What stopped a type's valid configuration.
    pub blocked: BTreeMap<Subject, Blockage>,
    pub attributes: Attributes,
    pub scenarios: u64,
    pub checked: BTreeSet<Claim>,
    /// Whether any update has reached its object.
    pub has_updated: bool,
}

impl Tally {
    /// Gives whether a fault was new, or a line that crashes.
    pub fn add(&mut self, scenario: &Scenario, played: &Played, maker: Maker<'_>) -> bool {
        let Verdict { observations, checked, .. } = &played.verdict;
        self.scenarios += 1;
        self.checked.extend(checked.iter().cloned());
        self.add_progress(played);
        if observations.is_empty() {
            return false;
        }
        let (known, scenario) = (self.faults(), Arc::new(scenario.clone()));
        for observation in observations {
            let later = Candidate::new(observation, &scenario, played, maker);
            let by_reach = self.candidates.entry(observation.identity.clone()).or_default();
            match by_reach.entry(observation.reach) {
                Entry::Vacant(entry) => _ = entry.insert(later),
                Entry::Occupied(first) if first.get().has_bystander(&later.witness) => {}
                Entry::Occupied(first) => _ = first.into_mut().absorb(later),
            }
        }
        self.faults() > known
    }

    fn faults(&self) -> usize {
        let all = self.candidates.values().flat_map(BTreeMap::values);
        self.candidates.len() + all.map(|it| it.other_lines.len()).sum::<usize>()
    }

    pub(super) fn add_progress(&mut self, played: &Played) {
        for (subject, progress) in &played.verdict.progress {
            self.progress.entry(subject.clone()).or_default().absorb(progress);
        }
        let is_update =
            |it: &Exchange| it.operation == Some(Operation::Update) && it.is_simulated();
        self.has_updated |= played.trace.exchanges.iter().any(|it| is_update(it) && it.succeeded());
    }

    /// Of each fault, and each line that panics, only the likeliest reach is a candidate.
    pub fn into_candidates(self) -> Vec<Candidate> {
        let mut all = Vec::new();
        for (identity, by_reach) in self.candidates {
            // Some of a template's cases are meant to be rejected. One that gets through is enough.
            let is_possible = identity.rule == Rule::UpdateImpossible && self.has_updated;
            if is_possible || identity.claim.is_some_and(|claim| self.checked.contains(&claim)) {
                continue;
            }
            let mut kept: Vec<Candidate> = Vec::new();
            for (reach, candidate) in by_reach {
                if kept.is_empty() {
                    kept.push(candidate);
                } else if let Some(rest) = candidate.beyond(&kept) {
                    kept.push(rest);
                } else {
                    let line = candidate.witness.observation.location();
                    let hider = kept.iter().position(|it| it.has_line(line));
                    kept[hider.unwrap_or(0)].reserves.insert(reach, candidate);
                }
            }
            all.append(&mut kept);
        }
        all
    }
}

//! What may become a finding, once it has been played again.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use cty::Path;

use super::input::Input;
use super::played::Played;
use crate::contract::Rule;
use crate::judge::Observation;
use crate::model::{Level, Occurrence, Reach, Redactor};
use crate::play::Timing;
use crate::scenario::Scenario;

/// More lines than this with one panic in one function are one habit of its author's.
const MAX_OTHER_LINES: usize = 8;

/// Who made a scenario.
#[derive(Clone, Copy)]
pub enum Maker<'a> {
    /// It was read from a file.
    User,
    /// It is one of the user's, with a fault injected.
    Injection,
    Generator(&'a Input),
}

/// An observation, with all that it takes to show it again.
#[derive(Clone)]
pub struct Witness {
    pub observation: Observation,
    pub scenario: Arc<Scenario>,
    /// What the scenario was made from, if it can be shrunk.
    pub input: Option<Input>,
    /// Whether we made the scenario in this run, as opposed to reading it from a file.
    pub is_ours: bool,
    pub path: Option<Path>,
    pub redactor: Redactor,
    /// The paths of the user's files that it read.
    pub files: BTreeSet<String>,
    /// Each play of it may leave an object on a real API.
    pub has_leftovers: bool,
    pub timing: Timing,
}

impl Witness {
    /// The scenario as far as the step that showed the finding.
    pub fn up_to_finding(&self) -> Scenario {
        let mut scenario = Scenario::clone(&self.scenario);
        scenario.steps.truncate(self.observation.step + 1);
        scenario
    }
}

pub struct Candidate {
    pub witness: Witness,
    /// Other faults with the same id: the panic at other lines of its function, or other reasons to ignore Stop.
    pub other_lines: Vec<Witness>,
    pub occurrences: BTreeSet<Occurrence>,
    /// The same fault at less likely reaches. They count only if this one doesn't come back.
    pub reserves: BTreeMap<Reach, Self>,
}

/// One that needs no simulator is the easier to confirm.
fn weight(witness: &Witness) -> (Level, bool) {
    (witness.observation.level, !witness.observation.is_simulated)
}

impl Candidate {
    pub(super) fn new(
        observation: &Observation,
        scenario: &Arc<Scenario>,
        played: &Played,
        maker: Maker<'_>,
    ) -> Self {
        let input = if let Maker::Generator(input) = maker { Some(input) } else { None };
        let own = Some(&observation.violation.path)
            .filter(|path| matches!(path.0.first(), Some(cty::Step::Attribute(_))));
        let names_no_place = observation.crash.is_some() || observation.violation.misuse.is_some();
        let path = own.or(input.and_then(|it| it.varied.as_ref()).filter(|_| names_no_place));
        let redactor = &played.trace.mask.redactor;
        let occurrence = |path: Option<&Path>| Occurrence {
            type_name: observation.subject.name.to_string(),
            kind: observation.subject.kind,
            path: path.map(|path| redactor.redact(&path.to_string())),
            location: observation.location().cloned(),
        };
        let paths = observation.other_paths.iter().map(Some).chain([path]);
        let witness = Witness {
            observation: observation.clone(),
            scenario: scenario.clone(),
            input: input.cloned(),
            is_ours: !matches!(maker, Maker::User),
            path: path.cloned(),
            redactor: redactor.clone(),
            files: played.trace.files.clone(),
            has_leftovers: played.trace.has_leftovers,
            timing: played.timing,
        };
        let occurrences = paths.map(occurrence).collect();
        Self { witness, other_lines: Vec::new(), occurrences, reserves: BTreeMap::new() }
    }

    /// Takes in a later one of the same id. Gives whether that is the graver, and so stands for both.
    pub fn absorb(&mut self, mut later: Self) -> bool {
        let is_graver = weight(&later.witness) > weight(&self.witness);
        if is_graver {
            std::mem::swap(self, &mut later);
        }
        self.occurrences.append(&mut later.occurrences);
        for (reach, reserve) in later.reserves {
            match self.reserves.entry(reach) {
                Entry::Vacant(entry) => _ = entry.insert(reserve),
                Entry::Occupied(first) => _ = first.into_mut().absorb(reserve),
            }
        }
        for other in [later.witness].into_iter().chain(later.other_lines) {
            let line = other.observation.location();
            let is_elsewhere = |it: &Witness| it.observation.location() != line;
            let is_new = line.is_some()
                && is_elsewhere(&self.witness)
                && self.other_lines.iter().all(is_elsewhere);
            let has_own_cause = || {
                let mut known = self.other_lines.iter().chain([&self.witness]);
                known.all(|it| it.observation.cause != other.observation.cause)
            };
            let is_another_fault = match other.observation.violation.rule {
                Rule::StopIgnored => has_own_cause(),
                rule => rule == Rule::ProviderCrashed,
            };
            if is_new && is_another_fault && self.other_lines.len() < MAX_OTHER_LINES {
                self.other_lines.push(other);
            }
        }
        is_graver
    }

    /// What is left of it without the lines that the `likelier` ones have.
    pub(super) fn beyond(&self, likelier: &[Self]) -> Option<Self> {
        let is_new =
            |line: Option<&String>| line.is_some() && !likelier.iter().any(|it| it.has_line(line));
        let all = [&self.witness].into_iter().chain(&self.other_lines);
        let mut witnesses = all.filter(|Witness { observation, .. }| {
            observation.violation.rule == Rule::ProviderCrashed && is_new(observation.location())
        });
        let occurrences = self.occurrences.iter().filter(|it| is_new(it.location.as_ref()));
        Some(Self {
            witness: witnesses.next()?.clone(),
            other_lines: witnesses.cloned().collect(),
            occurrences: occurrences.cloned().collect(),
            reserves: BTreeMap::new(),
        })
    }

    /// Whether a later case of the same type only passed by the fault. With the valid configuration
    /// itself failing, what was varied has no part in it. And a random combination adds nothing to
    /// a place that is known by name.
    pub(super) fn has_bystander(&self, later: &Witness) -> bool {
        (self.witness.path.is_none() || later.path.is_none())
            && weight(later) <= weight(&self.witness)
            && self.has_line(later.observation.location())
    }

    pub(super) fn has_line(&self, line: Option<&String>) -> bool {
        self.occurrences.iter().any(|seen| seen.location.as_ref() == line)
    }
}

//! The examples that a run plays, and what there is to say of them.

use std::collections::{BTreeMap, BTreeSet};

use super::error::RunError;
use super::inputs::Inputs;
use crate::explore::{Authority, Example, Seed, Target, import_ids, provider_settings};
use crate::model::{Kind, Subject};
use crate::play::Stage;

/// The report lists this many remarks of a sort, and counts the rest.
const MAX_REMARKS: usize = 10;

pub struct Examples<'a> {
    pub all: Vec<Example<'a>>,
    seeds: BTreeMap<Subject, Vec<Seed>>,
    /// The causes, if none is left to play. A type that merely has no example is none.
    pub why_none: Option<Vec<String>>,
}

/// The configurations of each type that is played, and the indexes of the examples that they are from.
fn seeds(
    all: &[Option<Example<'_>>],
    inputs: &Inputs,
    stage: &Stage,
) -> (BTreeMap<Subject, Vec<Seed>>, BTreeSet<usize>) {
    let (mut seeds, mut used) = (BTreeMap::<Subject, Vec<Seed>>::new(), BTreeSet::new());
    for (sample, address) in &inputs.examples.seeds {
        let is_played = inputs.explores(&address.subject)
            && stage.providers[0].schema.types.contains_key(&address.subject);
        if let Some(seed) =
            all[*sample].as_ref().filter(|_| is_played).and_then(|it| it.seed(address))
        {
            seeds.entry(address.subject.clone()).or_default().push(seed);
            used.insert(*sample);
        }
    }
    let settings = (1..).zip(provider_settings(stage, 0, &inputs.examples.providers));
    let seed = |(number, body)| Seed {
        name: format!("provider block {number} of the examples"),
        steps: vec![body],
    };
    seeds.insert(stage.providers[0].subject(), settings.map(seed).collect());
    (seeds, used)
}

/// A test is there for its seeds and its calls of functions.
fn is_worth_playing(example: &Example<'_>, gives_seed: bool, inputs: &Inputs) -> bool {
    let calls = example.subjects().any(|it| it.kind == Kind::Function);
    (example.sample.authority != Authority::Test || gives_seed || calls)
        && example.subjects().any(|subject| inputs.explores(&subject))
}

impl<'a> Examples<'a> {
    pub fn of(inputs: &'a Inputs, stage: &Stage) -> Self {
        let repository = &inputs.examples;
        let all = Vec::from_iter(repository.samples.iter().map(|it| Example::of(stage, it)));
        let (seeds, used) = seeds(&all, inputs, stage);
        let has_none = !repository.files.is_empty()
            && all.iter().all(Option::is_none)
            && repository.import_ids.is_empty();
        let all = Vec::from_iter(all.into_iter().enumerate().filter_map(|(index, example)| {
            example.filter(|it| is_worth_playing(it, used.contains(&index), inputs))
        }));
        let lost = repository
            .skipped
            .iter()
            .filter(|it| has_none || it.may_be_about(|word| inputs.wants(word)));
        let lost = Vec::from_iter(lost.map(|it| it.remark.clone()));
        let why_none = (has_none
            || (all.is_empty()
                && !lost.is_empty()
                && inputs.unchanged.get().is_none_or(BTreeSet::is_empty)))
        .then_some(lost);
        Self { all, seeds, why_none }
    }

    pub fn hand_to(&mut self, target: &mut Target, inputs: &Inputs, stage: &Stage) {
        let ids = inputs.examples.import_ids.get(target.subject.name.as_str());
        target.import_ids = ids.map_or(Vec::new(), |ids| import_ids(stage, ids));
        target.seeds = self.seeds.remove(&target.subject).unwrap_or_default();
    }

    /// `stopped` has a remark on each that the provider turned down with values of ours.
    pub fn notes(&self, inputs: &Inputs, stopped: Vec<String>) -> Vec<String> {
        let repository = &inputs.examples;
        let tests = self.all.iter().filter(|it| it.sample.authority == Authority::Test).count();
        let mut summary = format!("Examples: {} from the documentation", self.all.len() - tests);
        if repository.tests > 0 {
            summary += &format!(", and {tests} of the {} in tests", repository.tests);
        }
        let lost = match repository.lost_tests {
            0 => String::new(),
            lost => format!(
                " In {lost} of the tests a step could not be put together without running it."
            ),
        };
        let mut notes =
            Vec::from_iter((!repository.files.is_empty()).then(|| format!("{summary}.{lost}")));
        let skipped = repository.skipped.iter().map(|it| it.remark.clone());
        notes.extend(listed(skipped.collect(), "files could not be read in full"));
        let mut remarks = stopped;
        remarks.extend(self.all.iter().flat_map(|example| example.remarks.clone()));
        if remarks.len() > MAX_REMARKS && inputs.types.is_empty() {
            notes.push(format!("In the examples, {} things were made up, left out or turned down; `--type` lists those of a type.", remarks.len()));
        } else {
            notes.extend(listed(remarks, "things were made up, left out or turned down"));
        }
        notes
    }
}

/// A run that was given examples must not pass without having checked one.
pub fn all_failed(remarks: &[String]) -> RunError {
    let cause = remarks.iter().min().map_or("none has a block of this provider", String::as_str);
    RunError::new(
        format!("none of the examples could be played: {cause}"),
        "correct one of them, or leave `--examples` out",
    )
}

fn listed(mut remarks: Vec<String>, what: &str) -> Vec<String> {
    remarks.sort();
    remarks.dedup();
    let more = remarks.len().saturating_sub(MAX_REMARKS);
    let first = remarks.iter().take(MAX_REMARKS).map(|it| format!("In the examples, {it}."));
    first.chain((more > 0).then(|| format!("In the examples, {more} more {what}."))).collect()
}

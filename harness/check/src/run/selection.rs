//! Chooses the types and scenarios that a run plays.

use std::collections::{BTreeMap, BTreeSet};

use super::{Inputs, Options, RunError};
use crate::explore::Target;
use crate::model::{Kind, Subject};
use crate::play::{Stage, stable_hash};
use crate::scenario::Scenario;

/// How many types of each kind the sampled templates run on.
const SAMPLE_SIZE: usize = 5;

/// Chosen by a hash of the name, so that a new type seldom changes the sample.
pub fn sample(all: &[Target]) -> BTreeSet<Subject> {
    let mut by_kind: BTreeMap<Kind, Vec<&Subject>> = BTreeMap::new();
    for Target { subject, .. } in all {
        by_kind.entry(subject.kind).or_default().push(subject);
    }
    let chosen = by_kind.into_values().flat_map(|mut subjects| {
        subjects.sort_by_cached_key(|subject| stable_hash(&[&subject.name]));
        subjects.into_iter().take(SAMPLE_SIZE).cloned()
    });
    chosen.collect()
}

pub fn is_wanted(inputs: &Inputs, scenario: &Scenario) -> bool {
    let mut objects = scenario.steps.iter().flat_map(|step| &step.config.objects).peekable();
    objects.peek().is_none() || objects.any(|object| inputs.wants(&object.address.subject.name))
}

pub fn nothing_to_play(options: &Options, stage: &Stage) -> RunError {
    let Some(pattern) = options.types.first() else {
        let help = if options.live {
            "`--live` plays only your own scenarios: name them with `--scenario`"
        } else {
            "write a `scenario` block"
        };
        return RunError::new("there is nothing to play", help);
    };
    let names = stage.providers[0].schema.types.keys().map(|subject| subject.name.as_str());
    let error = crate::scenario::SourceError::new(
        format!("nothing to play matches `--type {pattern}`"),
        &Default::default(),
    );
    error
        .with_help("`--type` takes a type's name, or a pattern such as `example_*`")
        .suggesting(pattern, names)
        .into()
}

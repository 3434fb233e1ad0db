//! Chooses the types and scenarios that a run plays.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::error::RunError;
use super::examples::Examples;
use super::inputs::Inputs;
use super::options::Options;
use super::paths::globs;
use crate::explore::{Budget, Plan, Target};
use crate::model::{Kind, Subject, stable_hash};
use crate::play::{Stage, TERRAFORM_DATA};
use crate::scenario::{Scenario, SourceError};

/// How many types of each kind the sampled templates run on.
const SAMPLE_SIZE: usize = 5;

/// What is explored of one release.
pub struct Selection<'a> {
    pub plan: Plan<'a>,
    pub targets: Vec<Arc<Target>>,
    pub examples: Examples<'a>,
    /// These two follow from all of the provider's types, and not from those that were chosen.
    pub sample: BTreeSet<Subject>,
    pub budget: Budget,
}

impl<'a> Selection<'a> {
    pub fn of(
        options: &Options,
        inputs: &'a Inputs,
        stage: &'a Stage,
        is_usable: impl Fn(&Subject) -> bool,
    ) -> Self {
        let provider = &stage.providers[0];
        let mut targets = Target::all(&provider.name, &provider.schema);
        let budget = Budget::new(targets.len(), options.cases);
        let sample = sample(&targets);
        let templates = inputs.templates.iter().map(|template| &template.scenario);
        let kinds: BTreeSet<Kind> = (templates.filter(|it| it.needs_old_release() == stage.is_old))
            .flat_map(|template| template.each.clone())
            .collect();
        targets.retain(|Target { subject, .. }| {
            kinds.contains(&subject.kind) && inputs.explores(subject) && is_usable(subject)
        });
        for target in targets.iter_mut().filter(|target| target.subject.kind == Kind::Provider) {
            let body = stage.default_block(provider).map(|block| block.body.clone());
            target.start = Some(body.unwrap_or_default());
        }
        let mut examples = Examples::of(inputs, stage);
        for target in &mut targets {
            target.api = stage.api.generated_script();
            examples.hand_to(target, inputs, stage);
        }
        let plan = Plan {
            schema: &provider.schema,
            templates: &inputs.templates,
            timing: stage.timing,
            seed: options.seed,
            searches: options.scenarios.is_empty(),
            follows_lines: options.time.is_some() && !options.is_blind,
            keeps_transcripts: options.snapshots.is_some() && !stage.is_old,
            is_recorded: options.update_snapshots
                || options.baseline.as_ref().is_some_and(|it| it.update),
            no_apply: stage.no_apply,
            is_configured: stage.unconfigured.is_none(),
            is_of_old_release: stage.is_old,
            circumstances: options.circumstances(stage.is_old),
        };
        let targets = targets.into_iter().map(Arc::new).collect();
        Self { plan, targets, examples, sample, budget }
    }
}

/// Chosen by a hash of the name, so that a new type seldom changes the sample.
fn sample(all: &[Target]) -> BTreeSet<Subject> {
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

/// All that the providers and their old release offer.
fn type_names(stage: &Stage) -> Vec<&str> {
    let old = stage.old.iter().flat_map(|old| &old.providers);
    let names = stage.providers.iter().chain(old).flat_map(|provider| {
        let types = provider.schema.types.keys().map(|subject| &subject.name);
        types.chain(provider.schema.functions.keys()).chain([&provider.name])
    });
    names.map(|name| name.as_str()).chain([TERRAFORM_DATA]).collect()
}

/// A misspelt pattern must not pass because another one matches.
pub fn check_patterns(options: &Options, stage: &Stage) -> Result<(), RunError> {
    let names = type_names(stage);
    for pattern in &options.types {
        let glob = globs(std::slice::from_ref(pattern))?;
        if !names.iter().any(|name| glob.is_match(name)) {
            return Err(nothing_matches(pattern, stage));
        }
    }
    Ok(())
}

pub fn nothing_to_play(options: &Options, stage: &Stage) -> RunError {
    let Some(pattern) = options.types.first() else {
        let help = if options.record {
            "`--record` plays the scenarios whose `api` block has `recording = \"FILE\"`"
        } else if options.live {
            "`--live` plays only your own scenarios: name them with `--scenario`"
        } else {
            "write a `scenario` block"
        };
        return RunError::new("there is nothing to play", help);
    };
    nothing_matches(pattern, stage)
}

fn nothing_matches(pattern: &str, stage: &Stage) -> RunError {
    let others = type_names(stage).into_iter().filter(|name| *name != pattern);
    SourceError::new(format!("nothing to play matches `--type {pattern}`"), &Default::default())
        .with_help("`--type` takes a type's name, or a pattern such as `example_*`")
        .suggesting(pattern, others)
        .into()
}

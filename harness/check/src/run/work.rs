//! Plays everything that the run asks for.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::batch::Batch;
use super::corpus::Corpus;
use super::error::RunError;
use super::inputs::Inputs;
use super::options::Options;
use super::outcome::Outcome;
use super::overtime::Overtime;
use super::selection::{Selection, check_patterns, is_wanted, nothing_to_play};
use super::shard::Division;
use super::worker::{Status, Worker};
use super::{documentation, examples, schedule, schemas, snapshots};
use crate::explore::{
    Authority, Example, Explorer, Plan, Runner, Sample, Sampling, Tally, Target, size,
};
use crate::gate::Snapshots;
use crate::model::{Cases, Event, Kind, Listener, Subject};
use crate::play::Stage;
use crate::scenario::Scenario;

enum Unit<'a> {
    Type(&'a Plan<'a>, &'a Arc<Target>),
    File(&'a Scenario),
    Example(&'a Example<'a>),
    /// Validated as it is written.
    Documentation(&'a Sample),
}

impl Unit<'_> {
    fn batch(&self) -> Batch {
        match self {
            Self::Type(plan, target) if plan.is_of_old_release => {
                Batch::Upgrade(target.subject.clone())
            }
            Self::Type(_, target) => Batch::Type(target.subject.clone()),
            Self::Example(_) | Self::Documentation(_) => Batch::examples(),
            Self::File(scenario) => {
                let stem = scenario.span.0.as_ref().and_then(|(source, _)| source.path.file_stem());
                Batch::File(stem.unwrap_or_default().to_string_lossy().into_owned())
            }
        }
    }

    fn size(&self) -> usize {
        match self {
            Self::Type(_, target) => 1 + size(&target.block),
            Self::File(scenario) => scenario.steps.len(),
            Self::Example(example) => example.scenario.steps.len(),
            Self::Documentation(_) => 0,
        }
    }
}

pub fn play_all(
    options: &Options,
    inputs: &Inputs,
    stage: &Stage,
    snapshots: Option<&Snapshots>,
    listener: Listener<'_>,
) -> Result<Outcome, RunError> {
    check_patterns(options, stage)?;
    let (schema_tally, unusable) = schemas::check(inputs, stage);
    let new = Selection::of(options, inputs, stage, |subject| !unusable.contains(subject));
    if let Some(causes) = &new.examples.why_none {
        return Err(examples::all_failed(causes));
    }
    let is_kept = |subject: &Subject| {
        stage.providers[0].schema.types.contains_key(subject) && !unusable.contains(subject)
    };
    let old = stage.old.as_ref().map(|old| Selection::of(options, inputs, old, is_kept));
    let files = inputs.scenarios.iter().filter(|scenario| is_wanted(inputs, scenario));
    let examples = new.examples.all.iter().map(Unit::Example);
    let documentation = inputs.examples.samples.iter().filter(|sample| {
        let mut objects = sample.modules().flat_map(|it| &it.config.objects);
        sample.authority == Authority::Documentation
            && objects.any(|it| inputs.wants(&it.address.subject.name))
    });
    let mut units: Vec<Unit<'_>> = files
        .map(Unit::File)
        .chain(examples)
        .chain(documentation.map(Unit::Documentation))
        .collect();
    for Selection { plan, targets, .. } in std::iter::once(&new).chain(&old) {
        units.extend(targets.iter().map(|target| Unit::Type(plan, target)));
    }
    let mut tallies = vec![(Batch::Schema, schema_tally)];
    // A type that is gone has nothing to play, and that is the finding.
    let has_lost_type = tallies[0].1.candidates.keys().any(|it| it.rule.policy().needs_old_release);
    let has_left_out = inputs.unchanged.get().is_some_and(|all| !all.is_empty());
    if units.is_empty() && !has_lost_type && !has_left_out {
        let error = Some(nothing_to_play(options, stage));
        return Ok(Outcome { tallies, error, ..Outcome::default() });
    }
    let mut division = Division::default();
    if let Some(shard) = options.shard {
        let mut sizes = BTreeMap::new();
        units.iter().for_each(|unit| *sizes.entry(unit.batch()).or_default() += unit.size());
        division = Division::new(sizes, shard.count);
        units.retain(|unit| division.gives(&unit.batch(), shard));
        tallies.retain(|(batch, _)| division.gives(batch, shard));
    }
    let mut cases = Cases::default();
    for (_, schema_tally) in &tallies {
        schemas::note_cases(&mut cases, options, inputs, stage, schema_tally);
    }
    let needs_configured = |unit: &Unit<'_>| match unit {
        Unit::Type(_, target) => !matches!(target.subject.kind, Kind::Provider | Kind::Function),
        Unit::Example(_) => true,
        Unit::File(_) | Unit::Documentation(_) => false,
    };
    let unconfigured = stage.unconfigured.as_ref().filter(|_| units.iter().any(needs_configured));
    let unconfigured =
        unconfigured.map(|why| RunError::unconfigured(&stage.providers[0].name, why));
    units.retain(|unit| unconfigured.is_none() || !matches!(unit, Unit::Example(_)));
    let example_count = units.iter().filter(|unit| matches!(unit, Unit::Example(_))).count();
    let corpus = Corpus::of(&inputs.corpus, &stage.providers[0]);
    let worker = Worker::new(options, stage, snapshots, listener);
    listener(&Event::Scheduled { units: units.len() });
    // Live scenarios may share real objects, so they take turns.
    let jobs = if options.live { 1 } else { options.jobs };
    let done = schedule::map(stage, jobs, units, |pool, unit| {
        let kept = snapshots::subject_of(&unit.batch());
        let (tally, cases, explorer) = match unit {
            _ if worker.must_stop() => return None,
            Unit::File(scenario) => {
                let (tally, cases) = worker.play_file(pool, scenario, kept);
                (tally, cases, None)
            }
            Unit::Example(example) => {
                let (tally, cases) = worker.play_example(pool, example, kept);
                (tally, cases, None)
            }
            Unit::Documentation(sample) => {
                let (tally, cases) = worker.validate_example(pool, sample, inputs);
                (tally, cases, None)
            }
            Unit::Type(plan, target) => {
                listener(&Event::Started(&target.subject));
                let mut explorer = Explorer::new(plan, target);
                let sampling = match new.sample.contains(&target.subject) {
                    true => Sampling::InSample,
                    false if options.types.is_empty() => Sampling::Out,
                    false => Sampling::Named,
                };
                let explored = explorer
                    .run(pool, new.budget, sampling)
                    .and_then(|()| corpus.play(pool, &mut explorer));
                let takes = std::mem::take(&mut explorer.takes);
                explorer.runner.tally.transcripts = worker.settle(pool, kept, &takes);
                worker.finish(&explorer.runner.tally, explored.err(), true);
                match options.time {
                    Some(_) => (Tally::default(), Cases::default(), Some(explorer)),
                    None => (explorer.runner.tally, explorer.runner.cases, None),
                }
            }
        };
        Some((unit.batch(), tally, cases, explorer))
    })?;
    let mut explorers = Vec::new();
    for (batch, tally, played, explorer) in done.into_iter().flatten() {
        cases.absorb(played);
        match explorer {
            Some(explorer) => explorers.push(explorer),
            None => tallies.push((batch, tally)),
        }
    }
    if !explorers.is_empty() {
        listener(&Event::Preparing("exploring further"));
    }
    for explorer in Overtime::new(options, stage, &worker).explore(explorers)? {
        let Runner { plan, target, tally, cases: played, .. } = explorer.runner;
        cases.absorb(played);
        tallies.push((Unit::Type(plan, target).batch(), tally));
    }
    let Status {
        mut notes,
        failed_examples,
        failed_tests,
        rejected_examples,
        rejections,
        error,
        ..
    } = std::mem::take(&mut *worker.status());
    let causes = Vec::from_iter(failed_examples.iter().map(|(_, cause)| cause.clone()));
    let have_all_failed = causes.len() + failed_tests.len() == example_count && !has_left_out;
    let has_no_example = have_all_failed && !causes.is_empty();
    let error = error
        .or_else(|| stage.is_aborted().then_some(RunError::Interrupted))
        .or(unconfigured)
        .or_else(|| has_no_example.then(|| examples::all_failed(&causes)));
    let unexplained =
        failed_examples.into_iter().filter(|(name, _)| !rejected_examples.contains(name));
    let tests = failed_tests.into_iter().filter(|_| have_all_failed);
    let stopped = unexplained.map(|(_, remark)| remark).chain(tests).collect();
    notes.extend(new.examples.notes(inputs, stopped));
    let findings = documentation::findings(rejections, options, &inputs.settings, &mut cases);
    notes.extend(corpus.notes());
    Ok(Outcome {
        cases,
        offered: schemas::offered_by(stage),
        tallies,
        findings,
        division,
        notes,
        error,
    })
}

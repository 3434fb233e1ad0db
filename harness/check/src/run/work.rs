//! Plays everything that the run asks for.

use std::collections::BTreeSet;

use super::selection::{is_wanted, nothing_to_play, sample};
use super::worker::{Progress, Worker};
use super::{Inputs, Listener, Options, RunError, examples, schedule};
use crate::contract::{self, Violation};
use crate::explore::{Budget, Explorer, Harvest, Plan, Target};
use crate::model::{Event, Kind, Level, Subject};
use crate::play::{Observation, Played, Stage};
use crate::scenario::Scenario;

/// How many examples of one type are explored beside its minimal configuration.
const MAX_SEEDS: usize = 3;

/// Where a harvest came from.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Origin {
    Schema,
    Type(Subject),
    /// The stem of a scenario file's name.
    File(String),
}

#[derive(Default)]
pub struct Outcome {
    pub harvests: Vec<(Origin, Harvest)>,
    pub notes: Vec<String>,
    pub error: Option<RunError>,
}

enum Unit<'a> {
    Type(&'a Target),
    File(&'a Scenario),
    Example(&'a Scenario),
}

pub fn play_all(
    options: &Options,
    inputs: &Inputs,
    stage: &Stage,
    listener: Listener<'_>,
) -> Result<Outcome, RunError> {
    let provider = &stage.providers[0];
    let (schema_harvest, unusable) = check_schema(inputs, stage);
    let mut all = Target::all(&provider.name, &provider.schema);
    let budget = options.cases.map_or(Budget::shared_by(all.len()), Budget::of);
    let sample = sample(&all);
    let is_played = |target: &Target| {
        inputs
            .templates
            .iter()
            .any(|template| template.scenario.each.contains(&target.subject.kind))
    };
    all.retain(|target| {
        is_played(target)
            && inputs.wants(&target.subject.name)
            && !unusable.contains(&target.subject)
    });
    for target in all.iter_mut().filter(|target| target.subject.kind == Kind::Provider) {
        let body =
            stage.default_block(provider).map(|block| block.body.clone()).unwrap_or_default();
        *target = target.seeded(String::new(), body, Default::default());
    }
    let mut remarks = Vec::new();
    let mut examples = examples::load(&inputs.examples, stage, &mut remarks);
    examples.retain(|example| is_wanted(inputs, &example.scenario));
    remarks.extend(examples.iter().flat_map(|example| example.remarks.clone()));
    let seeds =
        |target| examples.iter().filter_map(move |example| example.seed(target)).take(MAX_SEEDS);
    let seeded: Vec<Target> = all.iter().flat_map(seeds).collect();
    let examples = examples.iter().map(|example| Unit::Example(&example.scenario));
    let files = inputs.scenarios.iter().filter(|scenario| is_wanted(inputs, scenario));
    let units: Vec<Unit<'_>> = files
        .map(Unit::File)
        .chain(examples)
        .chain(all.iter().chain(&seeded).map(Unit::Type))
        .collect();
    let mut harvests = vec![(Origin::Schema, schema_harvest)];
    if units.is_empty() {
        return Ok(Outcome {
            harvests,
            notes: Vec::new(),
            error: Some(nothing_to_play(options, stage)),
        });
    }
    let plan = Plan {
        schema: &provider.schema,
        templates: &inputs.templates,
        timing: stage.timing,
        seed: options.seed,
        searches: options.scenarios.is_empty(),
        keeps_transcripts: options.snapshots.is_some(),
    };
    let worker = Worker::new(options, stage, listener);
    worker.progress().remarks = remarks;
    listener(&Event::Scheduled { units: units.len() });
    // Live scenarios may share real objects, so they take turns.
    let jobs = if options.live { 1 } else { options.jobs };
    let done = schedule::map(stage, jobs, units, |pool, unit| match unit {
        _ if worker.must_stop() => None,
        Unit::File(scenario) => {
            Some((file_origin(scenario), worker.play_file(pool, scenario), None))
        }
        Unit::Example(scenario) => {
            Some((Origin::File("examples".to_owned()), worker.play_example(pool, scenario), None))
        }
        Unit::Type(target) => {
            listener(&Event::Started(&target.subject));
            let mut explorer = Explorer::new(&plan, target);
            let explored = explorer.run(
                pool,
                budget,
                sample.contains(&target.subject),
                !options.types.is_empty(),
            );
            worker.finish(&explorer.harvest, explored.err(), true);
            let origin = Origin::Type(target.subject.clone());
            Some(match options.time {
                Some(_) => (origin, Harvest::default(), Some(explorer)),
                None => (origin, explorer.harvest, None),
            })
        }
    })?;
    let mut explorers = Vec::new();
    for (origin, harvest, explorer) in done.into_iter().flatten() {
        match explorer {
            Some(explorer) => explorers.push(explorer),
            None => harvests.push((origin, harvest)),
        }
    }
    let explorers = worker.explore_for(options.time.unwrap_or_default(), explorers)?;
    harvests.extend(
        explorers.into_iter().map(|done| (Origin::Type(done.target.subject.clone()), done.harvest)),
    );
    let Progress { mut notes, remarks, error, .. } = std::mem::take(&mut *worker.progress());
    notes.extend(examples::notes(remarks));
    let error = error.or_else(|| stage.is_aborted().then_some(RunError::Interrupted));
    Ok(Outcome { harvests, notes, error })
}

/// Also gives the types whose schemas core would refuse.
fn check_schema(inputs: &Inputs, stage: &Stage) -> (Harvest, BTreeSet<Subject>) {
    let provider = &stage.providers[0];
    let observe = |(mut subject, violation): (Subject, Violation)| {
        if subject.kind == Kind::Provider {
            subject.name = provider.name.clone();
        }
        Observation::of_schema(subject, violation)
    };
    let mut observations: Vec<_> =
        contract::check_schema(&provider.schema).into_iter().map(observe).collect();
    observations
        .retain(|seen| seen.subject.kind == Kind::Provider || inputs.wants(&seen.subject.name));
    let refused = observations
        .iter()
        .filter(|seen| seen.level == Level::Error && seen.subject.kind != Kind::Provider);
    let unusable = refused.map(|seen| seen.subject.clone()).collect();
    let scenario =
        Scenario { name: "the schema is valid".to_owned(), generated: true, ..Scenario::default() };
    let mut harvest = Harvest::default();
    harvest.add(&scenario, &Played { observations, ..Played::default() }, None, false);
    (Harvest { scenarios: 0, ..harvest }, unusable)
}

fn file_origin(scenario: &Scenario) -> Origin {
    let stem = scenario.span.0.as_ref().and_then(|(source, _)| source.path.file_stem());
    Origin::File(stem.unwrap_or_default().to_string_lossy().into_owned())
}

//! Plays everything that the run asks for.

use std::collections::{BTreeMap, BTreeSet};

use super::selection::{Selection, is_wanted, nothing_to_play};
use super::shard::Division;
use super::worker::{Progress, Worker};
use super::{Inputs, Listener, Options, RunError, examples, schedule};
use crate::contract::{self, Violation};
use crate::explore::{Explorer, Harvest, Plan, Target, size};
use crate::model::{Event, Kind, Level, Subject};
use crate::play::{Observation, Played, Stage};
use crate::scenario::Scenario;

/// Where a harvest came from.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Origin {
    Schema,
    Type(Subject),
    /// A type of the old release.
    Upgrade(Subject),
    /// The stem of a scenario file's name.
    File(String),
}

#[derive(Default)]
pub struct Outcome {
    pub harvests: Vec<(Origin, Harvest)>,
    pub division: Division,
    pub notes: Vec<String>,
    pub error: Option<RunError>,
}

enum Unit<'a> {
    Type(&'a Plan<'a>, &'a Target),
    File(&'a Scenario),
    Example(&'a Scenario),
}

impl Unit<'_> {
    fn origin(&self) -> Origin {
        match self {
            Self::Type(plan, target) if plan.is_of_old_release => {
                Origin::Upgrade(target.subject.clone())
            }
            Self::Type(_, target) => Origin::Type(target.subject.clone()),
            Self::Example(_) => Origin::File("examples".to_owned()),
            Self::File(scenario) => {
                let stem = scenario.span.0.as_ref().and_then(|(source, _)| source.path.file_stem());
                Origin::File(stem.unwrap_or_default().to_string_lossy().into_owned())
            }
        }
    }

    fn size(&self) -> usize {
        match self {
            Self::Type(_, target) => 1 + size(&target.block),
            Self::File(scenario) | Self::Example(scenario) => scenario.steps.len(),
        }
    }
}

pub fn play_all(
    options: &Options,
    inputs: &Inputs,
    stage: &Stage,
    listener: Listener<'_>,
) -> Result<Outcome, RunError> {
    let (schema_harvest, unusable) = check_schema(inputs, stage);
    let new = Selection::of(options, inputs, stage, |subject| !unusable.contains(subject));
    let is_kept = |subject: &Subject| {
        stage.providers[0].schema.types.contains_key(subject) && !unusable.contains(subject)
    };
    let old = stage.old.as_ref().map(|old| Selection::of(options, inputs, old, is_kept));
    let files = inputs.scenarios.iter().filter(|scenario| is_wanted(inputs, scenario));
    let examples = new.examples.iter().map(|example| Unit::Example(&example.scenario));
    let mut units: Vec<Unit<'_>> = files.map(Unit::File).chain(examples).collect();
    for Selection { plan, targets, .. } in std::iter::once(&new).chain(&old) {
        units.extend(targets.iter().map(|target| Unit::Type(plan, target)));
    }
    let mut harvests = vec![(Origin::Schema, schema_harvest)];
    // A type that is gone has nothing to play, and that is the finding.
    let has_lost_type =
        harvests[0].1.sighted.values().any(|it| it.observation.violation.rule.is_about_releases());
    if units.is_empty() && !has_lost_type {
        let error = Some(nothing_to_play(options, stage));
        return Ok(Outcome { harvests, error, ..Outcome::default() });
    }
    let mut division = Division::default();
    if let Some(shard) = options.shard {
        let mut sizes = BTreeMap::new();
        units.iter().for_each(|unit| *sizes.entry(unit.origin()).or_default() += unit.size());
        division = Division::new(sizes, shard.count);
        units.retain(|unit| division.gives(&unit.origin(), shard));
        harvests.retain(|(origin, _)| division.gives(origin, shard));
    }
    let worker = Worker::new(options, stage, listener);
    worker.progress().remarks.clone_from(&new.remarks);
    listener(&Event::Scheduled { units: units.len() });
    // Live scenarios may share real objects, so they take turns.
    let jobs = if options.live { 1 } else { options.jobs };
    let done = schedule::map(stage, jobs, units, |pool, unit| {
        let (harvest, explorer) = match unit {
            _ if worker.must_stop() => return None,
            Unit::File(scenario) => (worker.play_file(pool, scenario), None),
            Unit::Example(scenario) => (worker.play_example(pool, scenario), None),
            Unit::Type(plan, target) => {
                listener(&Event::Started(&target.subject));
                let mut explorer = Explorer::new(plan, target);
                let in_sample = new.sample.contains(&target.subject);
                let explored = explorer.run(pool, new.budget, in_sample, !options.types.is_empty());
                worker.finish(&explorer.harvest, explored.err(), true);
                match options.time {
                    Some(_) => (Harvest::default(), Some(explorer)),
                    None => (explorer.harvest, None),
                }
            }
        };
        Some((unit.origin(), harvest, explorer))
    })?;
    let mut explorers = Vec::new();
    for (origin, harvest, explorer) in done.into_iter().flatten() {
        match explorer {
            Some(explorer) => explorers.push(explorer),
            None => harvests.push((origin, harvest)),
        }
    }
    for done in worker.explore_for(options.time.unwrap_or_default(), explorers)? {
        harvests.push((Unit::Type(done.plan, done.target).origin(), done.harvest));
    }
    let Progress { mut notes, remarks, error, .. } = std::mem::take(&mut *worker.progress());
    notes.extend(examples::notes(remarks));
    let error = error.or_else(|| stage.is_aborted().then_some(RunError::Interrupted));
    Ok(Outcome { harvests, division, notes, error })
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
    let mut violations = contract::check_schema(&provider.schema);
    if let Some(old) = &stage.old {
        violations.extend(contract::compare_schemas(&old.providers[0].schema, &provider.schema));
    }
    let mut observations: Vec<_> = violations.into_iter().map(observe).collect();
    observations
        .retain(|seen| seen.subject.kind == Kind::Provider || inputs.wants(&seen.subject.name));
    let refused = observations
        .iter()
        .filter(|seen| seen.level == Level::Error && seen.subject.kind != Kind::Provider)
        .filter(|seen| !seen.violation.rule.is_about_releases());
    let unusable = refused.map(|seen| seen.subject.clone()).collect();
    let scenario =
        Scenario { name: "the schema is valid".to_owned(), generated: true, ..Scenario::default() };
    let mut harvest = Harvest::default();
    harvest.add(&scenario, &Played { observations, ..Played::default() }, None, false);
    (Harvest { scenarios: 0, ..harvest }, unusable)
}

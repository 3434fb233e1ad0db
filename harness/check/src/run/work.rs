//! Plays everything that the run asks for.

use std::collections::{BTreeMap, BTreeSet};

use super::selection::{Selection, check_patterns, is_wanted, nothing_to_play};
use super::shard::Division;
use super::worker::{Progress, Worker};
use super::{Inputs, Listener, Options, RunError, examples, schedule, snapshots};
use crate::contract::{self, Violation};
use crate::explore::{Explorer, Harvest, Plan, Sighted, Target, size};
use crate::gate::Snapshots;
use crate::model::{Cases, Depth, Digest, Event, Kind, Level, Subject};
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

impl Origin {
    pub fn examples() -> Self {
        Self::File("examples".to_owned())
    }
}

#[derive(Default)]
pub struct Outcome {
    pub cases: Cases,
    /// All of the provider's types and functions, whether played or not.
    pub offered: Vec<Subject>,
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
            Self::Example(_) => Origin::examples(),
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
    snapshots: Option<&Snapshots>,
    listener: Listener<'_>,
) -> Result<Outcome, RunError> {
    check_patterns(options, stage)?;
    let (schema_harvest, unusable) = check_schema(inputs, stage);
    let new = Selection::of(options, inputs, stage, |subject| !unusable.contains(subject));
    if let Some(causes) = &new.why_no_example {
        return Err(examples::all_failed(causes));
    }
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
    let mut cases = Cases::default();
    for (_, schema_harvest) in &harvests {
        note_schema_cases(&mut cases, options, inputs, stage, schema_harvest);
    }
    let example_count = units.iter().filter(|unit| matches!(unit, Unit::Example(_))).count();
    let worker = Worker::new(options, stage, snapshots, listener);
    listener(&Event::Scheduled { units: units.len() });
    // Live scenarios may share real objects, so they take turns.
    let jobs = if options.live { 1 } else { options.jobs };
    let done = schedule::map(stage, jobs, units, |pool, unit| {
        let kept = snapshots::subject_of(&unit.origin());
        let (harvest, cases, explorer) = match unit {
            _ if worker.must_stop() => return None,
            Unit::File(scenario) => {
                let (harvest, cases) = worker.play_file(pool, scenario, kept);
                (harvest, cases, None)
            }
            Unit::Example(scenario) => {
                let (harvest, cases) = worker.play_example(pool, scenario, kept);
                (harvest, cases, None)
            }
            Unit::Type(plan, target) => {
                listener(&Event::Started(&target.subject));
                let mut explorer = Explorer::new(plan, target);
                let in_sample = new.sample.contains(&target.subject);
                let explored = explorer.run(pool, new.budget, in_sample, !options.types.is_empty());
                let takes = std::mem::take(&mut explorer.takes);
                explorer.harvest.transcripts = worker.settle(pool, kept, &takes);
                worker.finish(&explorer.harvest, explored.err(), true);
                match options.time {
                    Some(_) => (Harvest::default(), Cases::default(), Some(explorer)),
                    None => (explorer.harvest, explorer.cases, None),
                }
            }
        };
        Some((unit.origin(), harvest, cases, explorer))
    })?;
    let mut explorers = Vec::new();
    for (origin, harvest, played, explorer) in done.into_iter().flatten() {
        cases.absorb(played);
        match explorer {
            Some(explorer) => explorers.push(explorer),
            None => harvests.push((origin, harvest)),
        }
    }
    for done in worker.explore_for(options.time.unwrap_or_default(), explorers)? {
        cases.absorb(done.cases);
        harvests.push((Unit::Type(done.plan, done.target).origin(), done.harvest));
    }
    let Progress { mut notes, failed_examples, error, .. } =
        std::mem::take(&mut *worker.progress());
    let has_no_example = example_count > 0 && failed_examples.len() == example_count;
    let error = error
        .or_else(|| stage.is_aborted().then_some(RunError::Interrupted))
        .or_else(|| has_no_example.then(|| examples::all_failed(&failed_examples)));
    notes.extend(examples::notes([new.remarks.clone(), failed_examples].concat()));
    Ok(Outcome { cases, offered: offered_by(stage), harvests, division, notes, error })
}

fn offered_by(stage: &Stage) -> Vec<Subject> {
    let provider = &stage.providers[0];
    Target::all(&provider.name, &provider.schema).into_iter().map(|it| it.subject).collect()
}

/// To check a type's schema is one case, and to compare it with the old release's another.
fn note_schema_cases(
    cases: &mut Cases,
    options: &Options,
    inputs: &Inputs,
    stage: &Stage,
    harvest: &Harvest,
) {
    let case = |subject: &Subject, compares: bool| {
        let old_release = if compares { options.old_release_name.as_str() } else { "" };
        Digest::of(&["schema", &subject.to_string(), old_release])
    };
    let compared = stage.old.iter().flat_map(|old| offered_by(old)).map(|subject| (subject, true));
    for (subject, compares) in offered_by(stage).into_iter().map(|it| (it, false)).chain(compared) {
        if subject.kind == Kind::Provider || inputs.wants(&subject.name) {
            cases.note_played(case(&subject, compares), Depth::Whole);
        }
    }
    for Sighted { observation, occurrences, .. } in harvest.sighted.values() {
        for place in occurrences {
            let subject = Subject::new(place.kind, place.type_name.as_str());
            let case = case(&subject, observation.violation.rule.is_about_releases());
            cases.note_sighting(Digest::of_sighting(&observation.id(), place), case, Depth::Whole);
        }
    }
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
        .filter(|seen| seen.violation.stops_core());
    let unusable = refused.map(|seen| seen.subject.clone()).collect();
    let scenario =
        Scenario { name: "the schema is valid".to_owned(), generated: true, ..Scenario::default() };
    let mut harvest = Harvest::default();
    harvest.add(&scenario, &Played { observations, ..Played::default() }, None, false);
    (Harvest { scenarios: 0, ..harvest }, unusable)
}

//! Plays everything that the run asks for.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use super::{Inputs, Listener, Options, RunError, examples, schedule};
use crate::contract::{self, Violation};
use crate::explore::{Explorer, Harvest, Plan, Target, blockage};
use crate::gate::{scrub, write_atomically};
use crate::model::{Event, Kind, Level, Subject, Transcript};
use crate::play::{Observation, PlayError, Played, Pool, Stage, play, stable_hash};
use crate::scenario::Scenario;

/// The default budget is this many cases in all, within the bounds below for each type.
const TOTAL_CASES: usize = 6_000;
const CASES_PER_TYPE: (usize, usize) = (30, 250);

/// How many types of each kind the sampled templates run on.
const SAMPLE_SIZE: usize = 5;

/// How many examples of one type are explored beside its minimal configuration.
const MAX_SEEDS: usize = 3;

/// How long `--time` stays with one type before it turns to the next.
const TIME_SLICE: Duration = Duration::from_millis(250);

/// A reproducer is played up to this often, since providers are random too.
pub const MAX_REPLAYS: usize = 5;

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

#[derive(Default)]
struct Progress {
    scenarios: u64,
    causes: BTreeSet<String>,
    notes: Vec<String>,
    /// On the examples.
    remarks: Vec<String>,
    error: Option<RunError>,
    /// After some errors there is no point in going on.
    halted: bool,
}

struct Worker<'a> {
    options: &'a Options,
    stage: &'a Stage,
    listener: Listener<'a>,
    progress: Mutex<Progress>,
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
    let (least, most) = CASES_PER_TYPE;
    let cases = options.cases.unwrap_or((TOTAL_CASES / all.len()).clamp(least, most));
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
    let worker = Worker {
        options,
        stage,
        listener,
        progress: Mutex::new(Progress { remarks, ..Progress::default() }),
    };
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
                cases,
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

fn is_wanted(inputs: &Inputs, scenario: &Scenario) -> bool {
    let mut objects = scenario.steps.iter().flat_map(|step| &step.config.objects).peekable();
    objects.peek().is_none() || objects.any(|object| inputs.wants(&object.address.subject.name))
}

fn file_origin(scenario: &Scenario) -> Origin {
    let stem = scenario.span.0.as_ref().and_then(|(source, _)| source.path.file_stem());
    Origin::File(stem.unwrap_or_default().to_string_lossy().into_owned())
}

fn nothing_to_play(options: &Options, stage: &Stage) -> RunError {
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

impl Worker<'_> {
    fn progress(&self) -> MutexGuard<'_, Progress> {
        self.progress.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn must_stop(&self) -> bool {
        self.stage.is_aborted() || self.progress().halted
    }

    fn finish(&self, harvest: &Harvest, error: Option<PlayError>, halts: bool) {
        let mut progress = self.progress();
        progress.scenarios += harvest.scenarios;
        progress.causes.extend(harvest.sighted.keys().cloned());
        if let Some(error) = error.filter(|_| !self.stage.is_aborted()) {
            progress.halted |= halts;
            progress.error.get_or_insert(error.into());
        }
        (self.listener)(&Event::Progressed {
            scenarios: progress.scenarios,
            findings: progress.causes.len(),
        });
    }

    fn play_file(&self, pool: &Pool<'_>, scenario: &Scenario) -> Harvest {
        let mut played = play(pool, scenario, self.stage.timing);
        for _ in 1..MAX_REPLAYS {
            if scenario.generated && played.observations.is_empty() && played.error.is_none() {
                played = play(pool, scenario, self.stage.timing);
            }
        }
        self.reap(scenario, played)
    }

    /// An example that can't be played is remarked on, and never stops the rest.
    fn play_example(&self, pool: &Pool<'_>, scenario: &Scenario) -> Harvest {
        let mut played = play(pool, scenario, self.stage.timing);
        let is_own_fault = |error: &mut PlayError| matches!(error, PlayError::Source(_));
        let unplayable =
            played.error.take_if(is_own_fault).map(|error| RunError::from(error).to_string());
        let refusal = played
            .refusal
            .as_ref()
            .filter(|refusal| !refusal.errors.is_empty() && !refusal.called_api);
        if let Some(why) = unplayable.or_else(|| refusal.map(|_| blockage(&played).0)) {
            self.progress().remarks.push(format!("{} stopped at {}", scenario.name, scrub(&why)));
        }
        self.reap(scenario, played)
    }

    fn reap(&self, scenario: &Scenario, played: Played) -> Harvest {
        let mut harvest = Harvest::default();
        harvest.add(scenario, &played, None, false);
        if let Some(refusal) = &played.refusal {
            harvest.blocked.insert(refusal.subject.clone(), blockage(&played));
        }
        if let Some(state) = &played.leftovers {
            self.keep_leftovers(scenario, state);
        }
        harvest.transcripts.push(Transcript {
            scenario: scenario.name.clone(),
            built_in: false,
            entries: played.entries,
        });
        self.finish(&harvest, played.error, false);
        harvest
    }

    /// Real objects that could not be destroyed must not be forgotten.
    fn keep_leftovers(&self, scenario: &Scenario, state: &str) {
        let file =
            self.options.out.join(format!("leftovers-{:016x}.tfstate", stable_hash(&[state])));
        let kept = write_atomically(&file, state.as_bytes()).and_then(|()| {
            std::fs::set_permissions(&file, std::os::unix::fs::PermissionsExt::from_mode(0o600))
        });
        let message =
            format!("scenario \"{}\" created objects that could not be destroyed", scenario.name);
        let help = match kept {
            Ok(()) => format!("their state is in {}", file.display()),
            Err(error) => {
                format!("their state could not be written to {}: {error}", file.display())
            }
        };
        let mut progress = self.progress();
        progress.notes.push(format!("The {message}; {help}."));
        progress.error = Some(RunError::new(message, help));
    }

    fn explore_for<'p>(
        &self,
        time: Duration,
        explorers: Vec<Explorer<'p>>,
    ) -> Result<Vec<Explorer<'p>>, PlayError> {
        if explorers.is_empty() {
            return Ok(explorers);
        }
        (self.listener)(&Event::Preparing("exploring further"));
        let started = Instant::now();
        let jobs = self.options.jobs.min(explorers.len());
        let mut shares: Vec<Vec<Explorer<'p>>> = (0..jobs).map(|_| Vec::new()).collect();
        for (index, explorer) in explorers.into_iter().enumerate() {
            shares[index % jobs].push(explorer);
        }
        let shares = schedule::map(self.stage, jobs, shares, |pool, mut share| {
            let has_time = || started.elapsed() < time && !self.must_stop();
            let mut is_busy = true;
            while std::mem::take(&mut is_busy) {
                for explorer in &mut share {
                    let turn = Instant::now();
                    while has_time()
                        && turn.elapsed() < TIME_SLICE
                        && explorer.go_on(pool).unwrap_or(false)
                    {
                        is_busy = true;
                    }
                }
            }
            share
        })?;
        Ok(shares.into_iter().flatten().collect())
    }
}

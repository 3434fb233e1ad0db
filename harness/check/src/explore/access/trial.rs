//! Tries one way in: whether the provider is configured, and how far a few of its types get.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use crate::api::{ApiRequest, Exchange, Provenance, may_be_log_in};
use crate::explore::budget::size;
use crate::explore::guess::Guess;
use crate::explore::input::Input;
use crate::explore::played::{Played, play};
use crate::explore::target::Target;
use crate::model::script::{Answer, Route, Script};
use crate::model::{Diagnostic, Kind, Reached, Rpc, gist, stable_hash};
use crate::play::{PlayError, Pool, Provider, Refusal, Stage, Timing, calls, first_planned};
use crate::scenario::{Action, Body, ProviderBlock, ProviderName, Scenario, Step};
use crate::synth::Synth;

const MAX_PROBES: usize = 12;
const PROBE_LIMIT: Duration = Duration::from_secs(4);
const MAX_REPAIRS: usize = 6;
/// A type with more attributes is slow, and hard to get right.
const MAX_PROBE_SIZE: usize = 100;

/// Why the provider isn't configured.
#[derive(Clone)]
pub(super) struct Failure {
    pub reason: String,
    pub errors: Vec<Diagnostic>,
    pub was_too_slow: bool,
    was_validated: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Score {
    /// How many types got to the API, or needed none.
    pub through: usize,
    is_all_answered: bool,
}

struct Probe {
    scenario: Scenario,
    got_through: bool,
    /// Those with which the provider turned it down after it was validated.
    errors: Vec<Diagnostic>,
    refused: Option<ApiRequest>,
}

#[derive(Default)]
pub(super) struct Trial {
    pub failure: Option<Failure>,
    /// The last request of configure, if it was refused. A provider may go on with less.
    pub refused: Option<ApiRequest>,
    probes: Vec<Probe>,
    /// Whether a request that failed was sent again.
    pub retries: bool,
    /// Whether anything came to the stand-in, log-ins included.
    pub has_met_api: bool,
}

/// The same whichever types the run is asked for. A new type seldom changes them.
pub(super) fn probe_targets(provider: &Provider) -> Vec<Target> {
    let mut all = Target::all(&provider.name, &provider.schema);
    all.retain(|it| matches!(it.subject.kind, Kind::Resource | Kind::Data));
    all.sort_by_cached_key(|Target { subject, block, .. }| {
        (
            subject.kind != Kind::Resource,
            size(block) > MAX_PROBE_SIZE,
            stable_hash(&[&subject.name]),
        )
    });
    all.truncate(MAX_PROBES);
    all
}

fn refused(played: &Played) -> Option<ApiRequest> {
    let last = played.trace.exchanges.last()?;
    (last.provenance == Provenance::Refused && !last.is_foreign()).then(|| last.request.clone())
}

impl Trial {
    pub fn of(stage: &Stage, provider: &Provider, targets: &[Target]) -> Result<Self, PlayError> {
        let (pool, mut trial) = (&Pool::new(stage)?, Self::default());
        // An empty block stands for the stage's.
        let name = ProviderName { name: provider.name.clone(), alias: None };
        let configure = Scenario {
            generated: true,
            api: stage.api.generated_script(),
            providers: vec![ProviderBlock { name, body: Body::default() }],
            steps: vec![Step { action: Action::Plan, ..Step::default() }],
            ..Scenario::default()
        };
        let mut played = play(pool, &configure, stage.timing);
        (trial.has_met_api, trial.refused) = (played.trace.has_met_api(), refused(&played));
        let (reason, errors) = match played.trace.error.take() {
            None => return trial.probe_all(pool, targets).map(|()| trial),
            Some(PlayError::Configure { reason, diagnostics, .. }) => (reason, diagnostics),
            Some(PlayError::Source(error)) => (error.message, Vec::new()),
            Some(other) => return Err(other),
        };
        let was_validated =
            played.trace.refusal().is_some_and(|it| it.rpc == Rpc::ConfigureProvider);
        let was_too_slow = played.trace.was_too_slow();
        Ok(Self { failure: Some(Failure { reason, errors, was_too_slow, was_validated }), ..trial })
    }

    fn probe_all(&mut self, pool: &Pool<'_>, targets: &[Target]) -> Result<(), PlayError> {
        for target in targets {
            let api = pool.stage.api.generated_script();
            let (scenario, played) = probe(pool, &Arc::new(Target { api, ..target.clone() }));
            if pool.stage.is_aborted() {
                return Err(PlayError::Aborted);
            }
            self.has_met_api |= played.trace.has_met_api();
            let is_late =
                |it: &&Refusal| it.is_rejection() && !it.rpc.name().starts_with("Validate");
            let errors = played.trace.refusal().filter(is_late).map(|it| it.errors().to_vec());
            self.probes.push(Probe {
                scenario,
                got_through: got_through(&played, target),
                errors: errors.unwrap_or_default(),
                refused: refused(&played),
            });
            // Each of the others might take as long.
            if played.trace.was_too_slow() {
                break;
            }
        }
        self.retries = self.warm_up().is_some_and(|scenario| retries(pool, scenario));
        Ok(())
    }

    /// Absent if the provider isn't configured. A type that is refused at its log-in has not got through.
    pub fn score(&self) -> Option<Score> {
        let through = self.probes.iter().filter(|it| it.got_through && !self.is_at_log_in(it));
        self.failure
            .is_none()
            .then(|| Score { through: through.count(), is_all_answered: self.refused.is_none() })
    }

    /// Of two failures, that of configure tells the user more than that of a value of ours.
    pub fn rank(&self) -> (Option<Score>, bool) {
        (self.score(), self.failure.as_ref().is_some_and(|failure| failure.was_validated))
    }

    fn is_at_log_in(&self, probe: &Probe) -> bool {
        let key =
            |it: &Probe| it.refused.as_ref().map(|request| (request.line(), request.body.clone()));
        probe.refused.as_ref().is_some_and(may_be_log_in)
            && self.probes.iter().filter(|other| key(other) == key(probe)).count() * 2
                > self.probes.len().max(2)
    }

    /// A request at which most types end alike.
    pub fn refused_log_in(&self) -> Option<&ApiRequest> {
        self.probes.iter().find(|probe| self.is_at_log_in(probe))?.refused.as_ref()
    }

    /// The errors that are about the provider and not about a type: they say so, or several types have them.
    pub fn complaints(&self) -> Vec<Vec<Diagnostic>> {
        let mut by_gist: BTreeMap<String, Vec<&Probe>> = BTreeMap::new();
        for probe in self.probes.iter().filter(|probe| !probe.got_through) {
            let words = probe.errors.first().map(|error| gist(&error.to_string()));
            words.into_iter().for_each(|words| by_gist.entry(words).or_default().push(probe));
        }
        by_gist.retain(|words, all| {
            all.len() > 1 || self.probes.len() == 1 || words.to_lowercase().contains("provider")
        });
        by_gist.values().map(|all| all[0].errors.clone()).collect()
    }

    pub fn warm_up(&self) -> Option<&Scenario> {
        self.probes.iter().find(|it| it.refused.is_some()).map(|probe| &probe.scenario)
    }
}

fn got_through(played: &Played, target: &Target) -> bool {
    calls(&played.trace.events).any(|call| call.called_api && call.subject == target.subject)
        || played.reached(&target.subject) == Reached::Applied
}

fn play_briefly(pool: &Pool<'_>, scenario: &Scenario) -> Played {
    let limit = pool.stage.timing.limit.min(PROBE_LIMIT);
    let timing = Timing { is_hasty: true, gives_up_on_sleeper: true, limit, ..pool.stage.timing };
    let played = play(pool, scenario, timing);
    if played.trace.stopped_retrying() {
        pool.restart();
    }
    played
}

/// Creates an object, or if that is turned down deletes one.
fn probe(pool: &Pool<'_>, target: &Arc<Target>) -> (Scenario, Played) {
    let mut synth = Synth::new(&target.block);
    let (mut draft, mut repairs) = (synth.minimal(), 0);
    loop {
        let create = Input::plain(target, "create", [(Action::Apply, draft.clone())]).to_scenario();
        let played = play_briefly(pool, &create);
        let Some(refusal) = played.trace.refusal().filter(|it| it.is_rejection()) else {
            return (create, played);
        };
        repairs += 1;
        // What an apply misses may be the provider's to give, as a default project is.
        if !refusal.rpc.has_effects()
            && repairs <= MAX_REPAIRS
            && synth.repair(&mut draft, refusal.errors(), &[])
        {
            continue;
        }
        let Some(planned) = first_planned(&played.trace.events) else { return (create, played) };
        let delete =
            Input::deleting(target, &Guess::new(&target.block, Some(planned))).to_scenario();
        let deleted = play_briefly(pool, &delete);
        return if deleted.trace.exchanges.is_empty() {
            (create, played)
        } else {
            (delete, deleted)
        };
    }
}

fn retries(pool: &Pool<'_>, probe: &Scenario) -> bool {
    let outage = Route::new("*", vec![Answer { status: Some(503), ..Answer::default() }]);
    let mut scenario = probe.clone();
    if let Some(last) = scenario.steps.last_mut() {
        last.api = Some(Script { routes: Vec::from_iter(outage), ..Script::default() });
    }
    let trace = play_briefly(pool, &scenario).trace;
    let is_repeated = |pair: &[Exchange]| pair[0].summary() == pair[1].summary();
    trace.stopped_retrying() || trace.exchanges.windows(2).any(is_repeated)
}

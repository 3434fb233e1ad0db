//! Plays a scenario's steps in turn, and holds what they share.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use cty::Value;

use super::answers::Answers;
use super::fresh_names::FreshNames;
use super::journal::{Journal, Refusal};
use super::pool::lock;
use super::state::State;
use super::{Flow, Halt, PlayError, Played, Pool, Stage, Timing, traffic, written};
use crate::api::Session;
use crate::model::{Interrupt, Rpc};
use crate::scenario::{Action, Address, Declaration, ProviderName, Scenario, Span, Step};

pub(super) struct Player<'a> {
    pub stage: &'a Stage,
    pub pool: &'a Pool<'a>,
    pub scenario: &'a Scenario,
    pub timing: Timing,
    pub journal: Mutex<Journal>,
    pub state: Mutex<State>,
    /// Real objects as they were before a generated scenario damaged their state.
    pub intact: Mutex<State>,
    pub fresh_names: Option<FreshNames>,
    pub session: Arc<Session>,
    /// The session's mark at the start of the step.
    pub first_request: AtomicUsize,
    pub logs: Mutex<Vec<(Rpc, String)>>,
    pub last_provider_configs: Mutex<BTreeMap<ProviderName, Value>>,
    pub starting: Mutex<()>,
    pub answers: Mutex<Answers>,
    /// Counts the ids of `terraform_data`.
    pub ids: AtomicU64,
    /// Set while planning a configuration that has been applied, whose unknowns are now known.
    pub settled: AtomicBool,
    pub step: AtomicUsize,
    pub interrupted: AtomicBool,
    pub cleaning_up: AtomicBool,
    /// Set from a step on the old release until the new one has been compared with it.
    pub is_upgrading: AtomicBool,
    /// No API knows the objects in the state, so they are neither read nor destroyed.
    pub is_state_guessed: AtomicBool,
}

/// Plays one scenario. What it leaves in the state is destroyed.
pub fn play(pool: &Pool<'_>, scenario: &Scenario, timing: Timing) -> Played {
    // A made-up name may be that of an object of the user's.
    match scenario.generated {
        true => play_with_fresh_names(pool, scenario, timing),
        false => play_with(pool, scenario, timing, None),
    }
}

/// On a real API, an object that an earlier play left behind is then not in the way.
pub fn play_with_fresh_names(pool: &Pool<'_>, scenario: &Scenario, timing: Timing) -> Played {
    let applies = scenario.steps.iter().any(|step| matches!(step.action, Action::Apply));
    if !pool.stage.has_real_api || pool.stage.api.upstream.is_some() || !applies {
        return play_with(pool, scenario, timing, None);
    }
    let names = FreshNames::new();
    let played = play_with(pool, scenario, timing, Some(names.clone()));
    let rejects_names =
        played.refusal.as_ref().is_some_and(|Refusal { subject, rpc, errors, .. }| {
            !rpc.has_effects() && errors.iter().any(|error| names.may_have_caused(subject, error))
        });
    if rejects_names { play_with(pool, scenario, timing, None) } else { played }
}

fn play_with(
    pool: &Pool<'_>,
    scenario: &Scenario,
    timing: Timing,
    fresh_names: Option<FreshNames>,
) -> Played {
    let player = Player { fresh_names, ..Player::new(pool.stage, pool, scenario, timing) };
    let error = player.play_all().err();
    let mut journal = player.journal.into_inner().unwrap_or_else(|poisoned| poisoned.into_inner());
    journal.played.error = error;
    journal.played.timing = timing;
    player.session.close();
    player.session.share_secrets(&mut journal.secrets.redactor);
    journal.played.exchanges = player.session.since(0);
    if pool.stage.api.upstream.is_some() {
        journal.played.recording = player.session.recording();
    }
    journal.finish(&pool.scratch_folder().to_string_lossy(), player.fresh_names.as_ref())
}

/// Whether the scenario tests its processes, and so can neither take over nor hand on any.
fn needs_own_processes(scenario: &Scenario) -> bool {
    let disturbs = |step: &Step| match &step.action {
        // A call that core never makes can leave a process in a state that core never meets.
        Action::Restart | Action::Rpc(_) => true,
        _ => step.interrupt.is_some(),
    };
    // Its script also answers what a provider asks while it is configured.
    scenario.api.is_some() || scenario.restarts || scenario.steps.iter().any(disturbs)
}

impl<'a> Player<'a> {
    pub fn new(
        stage: &'a Stage,
        pool: &'a Pool<'a>,
        scenario: &'a Scenario,
        timing: Timing,
    ) -> Self {
        let mut redactor = super::secrets_of_file(stage, &scenario.span).redactor.clone();
        written::written_secrets(stage, scenario, false, &mut redactor);
        if !scenario.generated {
            written::learn_from_settings(stage, &scenario.span, &mut redactor);
        }
        Self {
            stage,
            pool,
            scenario,
            timing,
            journal: Mutex::new(Journal::new(redactor)),
            state: Mutex::default(),
            intact: Mutex::default(),
            fresh_names: None,
            session: traffic::open_session(stage, scenario),
            first_request: 0.into(),
            logs: Mutex::default(),
            last_provider_configs: Mutex::default(),
            starting: Mutex::default(),
            answers: Mutex::default(),
            ids: AtomicU64::new(1),
            settled: false.into(),
            step: 0.into(),
            interrupted: false.into(),
            cleaning_up: false.into(),
            is_upgrading: false.into(),
            is_state_guessed: false.into(),
        }
    }

    fn play_all(&self) -> Result<(), PlayError> {
        let own_processes = needs_own_processes(self.scenario);
        if own_processes {
            self.pool.restart();
        }
        self.pool.prepare_work(self.folder().filter(|_| !self.scenario.generated))?;
        let mut flow = Ok(());
        for (index, step) in self.scenario.steps.iter().enumerate() {
            self.step.store(index, Relaxed);
            flow = if step.on_old_release { self.play_on_old(step) } else { self.play_step(step) };
            if flow.is_err() {
                break;
            }
        }
        self.check_reach_of_expectations(flow.as_ref().err());
        let cleaned = self.clean_up(flow.is_ok());
        // Stop ends the context that the legacy SDK gave to configure, for good.
        let was_stopped = {
            let played = &lock(&self.journal).played;
            let is_left_to_explorer = self.timing.is_hasty;
            played.refusal.as_ref().is_some_and(|refusal| refusal.over_budget)
                || (played.stopped_retrying && !is_left_to_explorer)
        };
        if own_processes || was_stopped {
            self.restart();
        }
        match flow.and(cleaned) {
            Err(Halt::Fatal(error)) => Err(*error),
            _ => Ok(()),
        }
    }

    pub fn search_logs(&self, span: &Span) {
        for (rpc, text) in std::mem::take(&mut *lock(&self.logs)) {
            self.search_for_secrets(&text, "the log", rpc, span);
        }
    }

    pub fn current_step(&self) -> Option<&'a Step> {
        self.scenario.steps.get(self.step.load(Relaxed))
    }

    pub fn step_span(&self) -> Span {
        self.current_step().map(|step| step.span.clone()).unwrap_or_default()
    }

    /// The folder of the scenario's file.
    pub fn folder(&self) -> Option<&'a Path> {
        self.scenario.span.folder()
    }

    /// The latest block at this address, up to the current step.
    pub fn last_declaration(&self, address: &Address) -> Option<&'a Declaration> {
        let steps = self.scenario.steps.iter().take(self.step.load(Relaxed) + 1).rev();
        steps.flat_map(|step| &step.config.objects).find(|object| object.address == *address)
    }

    pub fn is_serial(&self) -> bool {
        let overlaps = |step: &Step| step.parallelism.is_some_and(|width| width > 1);
        !self.stage.is_live() && !self.scenario.steps.iter().any(overlaps)
    }

    /// Whether a call that a warm process has answered may be left out the next time.
    pub fn may_reuse_answers(&self) -> bool {
        self.is_serial() && !needs_own_processes(self.scenario)
    }

    pub fn reads(&self, step: &Step) -> bool {
        step.refresh.unwrap_or(true) && !self.is_state_guessed.load(Relaxed)
    }

    pub fn end_phase(&self) {
        if self.scenario.restarts {
            self.restart();
        }
    }

    /// The step's interrupt, if this is the first call that it is meant for.
    pub fn take_interrupt(&self, rpc: Rpc) -> Option<Interrupt> {
        let interrupt =
            self.current_step()?.interrupt.filter(|interrupt| interrupt.during == rpc)?;
        // To interrupt a real create is to lose its object.
        let may_lose =
            self.stage.has_real_api && self.scenario.generated && rpc == Rpc::ApplyResourceChange;
        if may_lose || self.is_cleaning_up() || self.interrupted.swap(true, Relaxed) {
            return None;
        }
        lock(&self.journal).muted = true;
        Some(interrupt)
    }

    pub fn was_interrupted(&self) -> bool {
        self.interrupted.load(Relaxed)
    }

    pub fn is_cleaning_up(&self) -> bool {
        self.cleaning_up.load(Relaxed)
    }

    pub fn abort_flag(&self) -> &'a AtomicBool {
        let must_finish = self.stage.has_real_api && self.is_cleaning_up();
        if must_finish { &self.stage.abort_clean_up } else { &self.stage.abort }
    }

    /// Maps the items, as many at once as the step asks for. As in core, one that is rejected
    /// holds no other back.
    pub fn in_parallel<T: Sync, R: Send>(
        &self,
        items: &[T],
        work: impl Fn(&T) -> Flow<R> + Sync,
    ) -> Flow<Vec<R>> {
        let width = self.current_step().and_then(|step| step.parallelism).unwrap_or(1);
        if width <= 1 || items.len() <= 1 {
            let mut rejected = false;
            let mut results = Vec::new();
            for item in items {
                match work(item) {
                    Err(Halt::Rejected) => rejected = true,
                    other => results.push(other?),
                }
            }
            return if rejected { Err(Halt::Rejected) } else { Ok(results) };
        }
        let first_entry = lock(&self.journal).played.entries.len();
        let mut results = Vec::new();
        for batch in items.chunks(width) {
            let work = &work;
            std::thread::scope(|scope| {
                let threads: Vec<_> =
                    batch.iter().map(|item| scope.spawn(move || work(item))).collect();
                let joined = threads.into_iter().map(|thread| thread.join());
                results.extend(
                    joined.map(|result| {
                        result.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
                    }),
                );
            });
            if results.iter().any(|it| it.as_ref().is_err_and(|it| !matches!(it, Halt::Rejected))) {
                break;
            }
        }
        // The order in which overlapping calls returned must not show in a transcript.
        if let Some(entries) = lock(&self.journal).played.entries.get_mut(first_entry..) {
            entries.sort_by_cached_key(|entry| format!("{entry:?}"));
        }
        results.into_iter().collect()
    }
}

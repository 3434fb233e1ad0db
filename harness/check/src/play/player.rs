//! Plays a scenario's steps in turn, and cleans up after them.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering::Relaxed};

use cty::Value;

use super::journal::Journal;
use super::phase::{Moment, Phase};
use super::plan::Plan;
use super::pool::lock;
use super::state::State;
use super::{Flow, Halt, PlayError, Played, Pool, Stage, Timing, tfstate};
use crate::model::{Diagnostic, Entry, Interrupt, Kind, Reach, Rpc, Subject};
use crate::scenario::{
    Action, Address, Change, Config, Declaration, Instance, ProviderName, Scenario, SourceError,
    Span, Step,
};

pub(super) struct Player<'a> {
    pub stage: &'a Stage,
    pub pool: &'a Pool<'a>,
    pub scenario: &'a Scenario,
    pub timing: Timing,
    pub journal: Mutex<Journal>,
    pub state: Mutex<State>,
    pub logs: Mutex<Vec<(Rpc, String)>>,
    pub last_provider_configs: Mutex<BTreeMap<ProviderName, Value>>,
    pub starting: Mutex<()>,
    /// Counts the ids of `terraform_data`.
    pub ids: AtomicU64,
    /// Set while planning a configuration that has been applied, whose unknowns are now known.
    pub settled: AtomicBool,
    step: AtomicUsize,
    interrupted: AtomicBool,
    cleaning_up: AtomicBool,
}

/// What a step leaves for its `expect` block to look at.
#[derive(Default)]
struct Visible {
    changes: BTreeMap<Instance, Change>,
    /// Absent when references give what the state holds.
    objects: Option<(BTreeMap<Address, Value>, Moment)>,
    named: Option<(&'static str, Value)>,
}

/// Plays one scenario. What it leaves in the state is destroyed.
pub fn play(pool: &Pool<'_>, scenario: &Scenario, timing: Timing) -> Played {
    let player = Player {
        stage: pool.stage,
        pool,
        scenario,
        timing,
        journal: Mutex::new(Journal::new(pool.stage.redactor.clone())),
        state: Mutex::default(),
        logs: Mutex::default(),
        last_provider_configs: Mutex::default(),
        starting: Mutex::default(),
        ids: AtomicU64::new(1),
        settled: false.into(),
        step: 0.into(),
        interrupted: false.into(),
        cleaning_up: false.into(),
    };
    let error = player.play_all().err();
    let mut journal = player.journal.into_inner().unwrap_or_else(|poisoned| poisoned.into_inner());
    journal.played.error = error;
    journal.played.timing = timing;
    journal.finish(&pool.scratch_folder().to_string_lossy())
}

/// Whether the scenario tests its processes, and so can neither take over nor hand on any.
fn needs_own_processes(scenario: &Scenario) -> bool {
    let disturbs = |step: &Step| match &step.action {
        Action::Restart => true,
        Action::Rpc(raw) if matches!(raw.rpc, Rpc::ConfigureProvider | Rpc::StopProvider) => true,
        _ => step.interrupt.is_some(),
    };
    scenario.restarts || scenario.steps.iter().any(disturbs)
}

impl<'a> Player<'a> {
    fn play_all(&self) -> Result<(), PlayError> {
        let own_processes = needs_own_processes(self.scenario);
        if own_processes {
            self.pool.restart();
        }
        self.pool.prepare_work(self.folder().filter(|_| !self.scenario.generated))?;
        let mut flow = Ok(());
        for (index, step) in self.scenario.steps.iter().enumerate() {
            self.step.store(index, Relaxed);
            flow = self.play_step(step);
            if flow.is_err() {
                break;
            }
        }
        let cleaned = self.clean_up(flow.is_ok());
        // Stop ends the context that the legacy SDK gave to configure, for good.
        let was_stopped =
            lock(&self.journal).played.refusal.as_ref().is_some_and(|r| r.over_budget);
        if own_processes || was_stopped {
            self.restart();
        }
        match flow.and(cleaned) {
            Err(Halt::Fatal(error)) => Err(*error),
            _ => Ok(()),
        }
    }

    fn play_step(&self, step: &Step) -> Flow {
        let first_observation = {
            let mut journal = lock(&self.journal);
            journal.played.steps += 1;
            if !journal.muted {
                journal.played.entries.push(Entry::Step(step.action.keyword()));
            }
            // Core never sends more to a process that it has interrupted.
            if self.interrupted.swap(false, Relaxed) && !matches!(step.action, Action::Restart) {
                journal.widen_reach(Reach::Wire);
            }
            journal.played.observations.len()
        };
        let outcome = self.act(step).map_err(|halt| self.as_expected_error(step, halt));
        self.search_logs(&step.span);
        let outcome = match outcome {
            Err(halt @ (Halt::Fatal(_) | Halt::Withheld)) => return Err(halt),
            other => other,
        };
        let failed_as_meant = self.check_outcome(step, first_observation);
        if let Some(interrupt) = step
            .interrupt
            .filter(|_| outcome.is_ok() && !self.was_interrupted() && !self.scenario.generated)
        {
            let message = format!("the step made no {} call to interrupt", interrupt.during);
            self.unmet(&step.span, message, Vec::new(), None);
        }
        match outcome {
            Ok(visible) => self.check_visible(step, visible),
            Err(_) if failed_as_meant || self.was_interrupted() => self.check_values_of_state(step),
            Err(halt) => {
                self.explain_silent_failure(step, first_observation);
                Err(halt)
            }
        }
    }

    /// A step that fails must not pass in silence, as it would when it was only too slow.
    fn explain_silent_failure(&self, step: &Step, first_observation: usize) {
        let reason = {
            let played = &lock(&self.journal).played;
            let is_silent = played.observations.len() == first_observation;
            let refusal = played.refusal.as_ref().map(|refusal| refusal.reason.clone());
            is_silent.then(|| refusal.unwrap_or_else(|| "a reply could not be used".to_owned()))
        };
        if let Some(reason) = reason.filter(|_| !self.scenario.generated) {
            self.unmet(&step.span, format!("the step did not finish: {reason}"), Vec::new(), None);
        }
    }

    /// Core's own errors, and a provider's from configure, can be expected like any other.
    fn as_expected_error(&self, step: &Step, halt: Halt) -> Halt {
        let Halt::Fatal(error) = &halt else { return halt };
        let text = error.to_string();
        let expects_error = step.expect.errors.iter().any(|pattern| pattern.regex.is_match(&text));
        match **error {
            PlayError::Configure { .. }
                if !step.expect.errors.is_empty() || !step.expect.findings.is_empty() =>
            {
                Halt::Rejected
            }
            PlayError::Source(_) if expects_error => {
                let provider = Subject::new(Kind::Provider, self.stage.providers[0].name.clone());
                let diagnostic =
                    (provider, Rpc::ValidateResourceConfig, Diagnostic::error(text, ""));
                lock(&self.journal).diagnostics.push(diagnostic);
                Halt::Rejected
            }
            _ => halt,
        }
    }

    fn act(&self, step: &Step) -> Flow<Visible> {
        let (config, span) = (&step.config, &step.span);
        super::graph::check_locals(config)?;
        let plans = matches!(
            step.action,
            Action::Plan | Action::Apply | Action::Import(_) | Action::Move(_)
        );
        // Generated cases skip the validate phase: their plan validates the same values.
        if plans && (self.scenario.restarts || !self.scenario.generated) {
            self.validate(config)?;
        }
        let read = step.refresh.unwrap_or(true);
        let named = |name, value| Visible { named: Some((name, value)), ..Visible::default() };
        Ok(match &step.action {
            Action::Validate => {
                let objects = Some((self.validate(config)?, Moment::Validate));
                Visible { objects, ..Visible::default() }
            }
            Action::Plan => self.show(&self.plan(config, None, read)?),
            Action::Import(import) => self.show(&self.import(import, config, span)?),
            Action::Move(moved) => self.show(&self.move_object(moved, config, span)?),
            Action::Apply => {
                let plan = self.plan(config, None, read)?;
                let shown = self.show(&plan);
                let applied = self.apply(config, &plan)?;
                if !self.was_interrupted() {
                    self.check_settled(config, &applied)?;
                }
                Visible { objects: Some((applied.objects, Moment::Apply)), ..shown }
            }
            Action::Refresh => self.refresh(config).map(|()| Visible::default())?,
            Action::Destroy => {
                if read {
                    self.refresh(config)?;
                }
                let deleted = self.destroy(config)?.into_iter().map(|at| (at, Change::Delete));
                Visible { changes: self.recorded(deleted.collect()), ..Visible::default() }
            }
            Action::Restart => {
                self.restart();
                Visible::default()
            }
            Action::State(edit) => {
                self.edit_state(edit, config, span).map(|()| Visible::default())?
            }
            Action::StateFile(path) => self.load_state(path, span).map(|()| Visible::default())?,
            Action::Rpc(raw) => named("reply", self.send_raw(raw, config, span)?),
            Action::Call(call) => {
                let phase = Phase::new(self, config, Moment::Plan);
                let arguments =
                    call.arguments.iter().map(|argument| phase.root().evaluate(argument));
                let provider = call.provider.as_ref().map(|provider| provider.name.as_str());
                let name = call.name.as_deref().unwrap_or_default();
                named(
                    "result",
                    self.call_function(provider, name, arguments.collect::<Flow<_>>()?, span)?,
                )
            }
        })
    }

    fn load_state(&self, path: &Path, span: &Span) -> Flow {
        let loaded = tfstate::read(path).map_err(|why| {
            SourceError::new(format!("cannot use {}: {why}", path.display()), span)
        })?;
        // A real state file also holds other providers' objects.
        let is_ours = |instance: &Instance| {
            let subject = &instance.address.subject;
            super::terraform_data::is(subject) || self.stage.provider_of(subject, span).is_ok()
        };
        for (instance, stored) in loaded.into_iter().filter(|(instance, _)| is_ours(instance)) {
            self.admit_stored(&instance, &stored, span)?;
            lock(&self.state).insert(instance, stored);
        }
        Ok(())
    }

    pub fn plan_as_applied(&self, config: &Config) -> Flow<Plan> {
        self.settled.store(true, Relaxed);
        let plan = self.plan(config, None, true);
        self.settled.store(false, Relaxed);
        plan
    }

    fn show(&self, plan: &Plan) -> Visible {
        let changes = plan.intents.iter().map(|(at, intent)| (at.clone(), intent.proposal.change));
        let objects = Some((plan.objects.clone(), Moment::Plan));
        Visible { changes: self.recorded(changes.collect()), objects, named: None }
    }

    fn recorded(&self, changes: BTreeMap<Instance, Change>) -> BTreeMap<Instance, Change> {
        let mut journal = lock(&self.journal);
        for (instance, change) in &changes {
            journal.record(Entry::Outcome(format!("{instance}: {}", change.name())));
        }
        changes
    }

    fn check_visible(&self, step: &Step, visible: Visible) -> Flow {
        self.check_actions(&step.expect, &visible.changes);
        if step.expect.that.is_empty() {
            return Ok(());
        }
        let mut phase = Phase::over_state(self, &step.config, &lock(&self.state));
        if let Some((objects, moment)) = visible.objects {
            phase =
                Phase { objects: Mutex::new(objects), ..Phase::new(self, &step.config, moment) };
        }
        let (name, value) = visible.named.unwrap_or(("result", Value::Null(cty::Type::Dynamic)));
        self.check_values(&step.expect, &phase.root().with(name, value))
    }

    /// After a failure that was meant, what the state then holds can still be checked.
    fn check_values_of_state(&self, step: &Step) -> Flow {
        if step.expect.that.is_empty() {
            return Ok(());
        }
        let phase = Phase::over_state(self, &step.config, &lock(&self.state));
        self.check_values(&step.expect, &phase.root())
    }

    fn search_logs(&self, span: &Span) {
        for (rpc, text) in std::mem::take(&mut *lock(&self.logs)) {
            self.search_for_secrets(&text, "the log", rpc, span);
        }
    }

    fn clean_up(&self, went_well: bool) -> Flow {
        let live = self.stage.is_live();
        if live {
            // What was imported or given was there before us, and is not ours to destroy.
            lock(&self.state).retain(|_, stored| stored.history.created);
        }
        let is_pointless =
            !live && (self.stage.is_aborted() || (self.scenario.generated && !went_well));
        if lock(&self.state).is_empty() || self.stage.no_apply || is_pointless {
            return Ok(());
        }
        if self.interrupted.swap(false, Relaxed) || self.stage.is_aborted() {
            self.restart();
        }
        self.cleaning_up.store(true, Relaxed);
        {
            let mut journal = lock(&self.journal);
            if !journal.muted {
                journal.played.entries.push(Entry::Step("clean-up"));
            }
        }
        let config = &self.current_step().map(|step| step.config.clone()).unwrap_or_default();
        let destroyed = self.destroy(config).map(drop);
        self.search_logs(&self.scenario.span);
        if live && destroyed.is_err() {
            self.destroy_what_can_be(config);
            let left = lock(&self.state);
            let provider_of = |subject: &Subject| {
                let provider = self.stage.provider_of(subject, &self.scenario.span);
                provider.map_or("terraform".to_owned(), |provider| provider.name.to_string())
            };
            let file = Some(tfstate::render(&left, provider_of)).filter(|_| !left.is_empty());
            lock(&self.journal).played.leftovers = file;
        }
        destroyed
    }

    fn current_step(&self) -> Option<&'a Step> {
        self.scenario.steps.get(self.step.load(Relaxed))
    }

    pub fn step_span(&self) -> Span {
        self.current_step().map(|step| step.span.clone()).unwrap_or_default()
    }

    /// The folder of the scenario's file.
    pub fn folder(&self) -> Option<&'a Path> {
        let (source, _) = self.scenario.span.0.as_ref()?;
        let folder = source.path.parent()?;
        Some(if folder.as_os_str().is_empty() { Path::new(".") } else { folder })
    }

    /// The latest block at this address, up to the current step.
    pub fn last_declaration(&self, address: &Address) -> Option<&'a Declaration> {
        let steps = self.scenario.steps.iter().take(self.step.load(Relaxed) + 1).rev();
        steps.flat_map(|step| &step.config.objects).find(|object| object.address == *address)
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
        if self.is_cleaning_up() || self.interrupted.swap(true, Relaxed) {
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
        let must_finish = self.stage.is_live() && self.is_cleaning_up();
        if must_finish { &self.stage.abort_clean_up } else { &self.stage.abort }
    }

    /// Maps the items, as many at once as the step asks for. The first failure is the result.
    pub fn in_parallel<T: Sync, R: Send>(
        &self,
        items: &[T],
        work: impl Fn(&T) -> Flow<R> + Sync,
    ) -> Flow<Vec<R>> {
        let width = self.current_step().and_then(|step| step.parallelism).unwrap_or(1);
        if width <= 1 || items.len() <= 1 {
            return items.iter().map(work).collect();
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
            if results.iter().any(Result::is_err) {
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

//! Plays one step, and holds its outcome against what it expects.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Mutex;
use std::sync::atomic::Ordering::Relaxed;

use cty::Value;

use super::phase::{Moment, Phase};
use super::plan::Plan;
use super::player::Player;
use super::pool::lock;
use super::secrets::Origin;
use super::{Flow, Halt, PlayError, tfstate, traffic};
use crate::model::{Diagnostic, Entry, Kind, Reach, Rpc, Subject};
use crate::scenario::{Action, Address, Change, Config, Instance, SourceError, Span, Step};

/// What a step leaves for its `expect` block to look at.
#[derive(Default)]
struct Visible {
    changes: BTreeMap<Instance, Change>,
    /// Absent when references give what the state holds.
    objects: Option<(BTreeMap<Address, Value>, Moment)>,
    named: Option<(&'static str, Value)>,
}

impl Player<'_> {
    pub fn play_step(&self, step: &Step) -> Flow {
        self.session.begin_step(self.step.load(Relaxed), traffic::responder(step.api.as_ref()));
        self.first_request.store(self.session.mark(), Relaxed);
        if lock(&self.journal).played.stopped_retrying && self.interrupted.swap(false, Relaxed) {
            // The user would run core again.
            self.restart();
        }
        let first_observation = {
            let mut journal = lock(&self.journal);
            journal.played.steps += 1;
            if !journal.muted {
                journal.played.entries.push(Entry::Step(step.action.keyword()));
            }
            // Whether a provider that retries had to be stopped depends on timing.
            journal.muted |= self.scenario.generated && step.api.is_some();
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
            // The provider's error for a call that Ctrl-C stopped is no finding.
            Err(_) if self.stage.is_aborted() => return Err(PlayError::Aborted.into()),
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
            is_silent.then(|| played.reason_of_end())
        };
        if let Some(reason) = reason.filter(|_| !self.scenario.generated && !self.expects_trouble())
        {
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
            PlayError::Configure { .. } | PlayError::Source(_)
                if self.session.conduct().is_disturbed =>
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
        let validates = plans && (self.scenario.restarts || !self.scenario.generated);
        if validates && let Err(halt) = self.validate(config) {
            self.check_upgrade(step, Err(&halt))?;
            return Err(halt);
        }
        let read = self.reads(step);
        let named = |name, value| Visible { named: Some((name, value)), ..Visible::default() };
        Ok(match &step.action {
            Action::Validate => {
                let validated = self.validate(config);
                self.check_upgrade(step, validated.as_ref().map(|_| None))?;
                let objects = Some((validated?, Moment::Validate));
                Visible { objects, ..Visible::default() }
            }
            Action::Plan => self.show(&self.compared(step, self.plan(config, None, read))?),
            Action::Import(import) => self.show(&self.import(import, config, span)?),
            Action::Move(moved) => self.show(&self.move_object(moved, config, span)?),
            Action::Apply => {
                let plan = self.compared(step, self.plan(config, None, read))?;
                let shown = self.show(&plan);
                let applied = self.apply(config, &plan)?;
                if !self.was_interrupted() && !self.stage.is_old {
                    self.check_settled(config, &applied)?;
                }
                Visible { objects: Some((applied.objects, Moment::Apply)), ..shown }
            }
            Action::Refresh => self.refresh(config).map(|()| Visible::default())?,
            Action::Destroy => {
                if read {
                    self.refresh_for_destroy(config)?;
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

    fn compared(&self, step: &Step, planned: Flow<Plan>) -> Flow<Plan> {
        self.check_upgrade(step, planned.as_ref().map(Some))?;
        planned
    }

    /// Core refreshes by way of an ordinary plan, which only `restarts` asks us to pay for.
    fn refresh_for_destroy(&self, config: &Config) -> Flow {
        let earlier = self.scenario.steps.iter().take(self.step.load(Relaxed));
        let in_force = earlier.rev().find(|step| {
            matches!(step.action, Action::Apply | Action::Import(_) | Action::Move(_))
        });
        let went_well = |step: &&Step| {
            step.expect.errors.is_empty()
                && step.expect.findings.is_empty()
                && step.interrupt.is_none()
        };
        let Some(step) = in_force.filter(went_well).filter(|_| self.scenario.restarts) else {
            return self.refresh(config);
        };
        self.validate(&step.config)?;
        let plan = self.plan(&step.config, None, true)?;
        *lock(&self.state) = plan.state;
        Ok(())
    }

    fn load_state(&self, path: &Path, span: &Span) -> Flow {
        let loaded = tfstate::read(path, |subject| self.stage.plays(subject)).map_err(|why| {
            SourceError::new(format!("cannot use {}: {why}", path.display()), span)
        })?;
        loaded.secrets.iter().for_each(|it| lock(&self.journal).secrets.redactor.add_value(it));
        for (instance, stored) in loaded.state {
            // A real file is real even in a scenario whose other values are made up.
            self.learn_secrets_of(&instance, &stored, Origin::User);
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
        // A made-up configuration that is rejected makes no requests.
        if self.scenario.generated {
            self.check_requests(step);
        }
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
}

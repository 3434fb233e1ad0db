//! Steps on the old release, and what the new one makes of the state that they leave.

use std::sync::atomic::Ordering::Relaxed;

use cty::{Path, Type, Value};

use super::apply::describe_diff;
use super::caller::{Culprit, Sighting};
use super::expect::distinct_errors;
use super::plan::{Intent, Plan};
use super::player::Player;
use super::pool::lock;
use super::state::Stored;
use super::{Flow, Halt, terraform_data};
use crate::contract::{self, Rule, Violation};
use crate::model::call::RawState;
use crate::model::schema::Block;
use crate::model::{Kind, Reach, Rpc, Subject};
use crate::scenario::{Action, Change, Instance, InstanceKey, SourceError, Step};

/// How many attributes one replacement is blamed on.
const MAX_CAUSES: usize = 8;

impl<'a> Player<'a> {
    /// A player of the old release, at this step and with this state.
    fn predecessor(&self, step: &Step) -> Flow<Player<'a>> {
        let stage = self.stage.old.as_deref().ok_or_else(|| {
            SourceError::new("this step is for the old release, and there is none", &step.span)
                .with_help("name its binary with `--against`")
        })?;
        let fresh = Player::new(stage, self.pool, self.scenario, self.timing);
        let old = Player {
            session: self.session.clone(),
            fresh_names: self.fresh_names.clone(),
            ..fresh
        };
        old.step.store(self.step.load(Relaxed), Relaxed);
        *lock(&old.state) = lock(&self.state).clone();
        Ok(old)
    }

    /// The old release's own faults are no findings. Only how far it got is kept.
    pub(super) fn play_on_old(&self, step: &Step) -> Flow {
        let old = self.predecessor(step)?;
        let flow = old.play_step(step);
        let mut played = std::mem::take(&mut lock(&old.journal).played);
        let mut state = std::mem::take(&mut *lock(&old.state));
        let was_refused = (played.refusal.as_ref())
            .is_some_and(|refusal| refusal.called_api && refusal.rpc == Rpc::ApplyResourceChange);
        let guessed = (played.planned.as_ref())
            .filter(|_| was_refused && self.scenario.generated)
            .and_then(|planned| old.guess_state(step, planned));
        let mut journal = lock(&self.journal);
        let known = std::mem::replace(
            &mut journal.secrets,
            std::mem::take(&mut lock(&old.journal).secrets),
        );
        journal.secrets.redactor.absorb(&known.redactor);
        journal.played.files.append(&mut played.files);
        journal.played.steps += 1;
        journal.played.applies += played.applies;
        journal.played.slowest_call = journal.played.slowest_call.max(played.slowest_call);
        if self.scenario.generated {
            journal.played.reached.append(&mut played.reached);
        }
        let reason = played.refusal.as_ref().map(|refusal| refusal.reason.clone());
        let is_last = self.step.load(Relaxed) + 1 == self.scenario.steps.len();
        if guessed.is_none() || is_last {
            journal.played.refusal = played.refusal;
        }
        let flow = match guessed {
            Some((instance, stored)) => {
                journal.widen_reach(Reach::OldState);
                self.is_state_guessed.store(true, Relaxed);
                state.insert(instance, stored);
                Ok(())
            }
            None => flow,
        };
        drop(journal);
        // Only the JSON of a state file passes from one release to the next.
        let is_foreign = |instance: &Instance| !terraform_data::is(&instance.address.subject);
        state.iter_mut().filter(|(at, _)| is_foreign(at)).for_each(|(_, it)| it.value = None);
        *lock(&self.state) = state;
        self.is_upgrading.store(true, Relaxed);
        if !self.scenario.generated && matches!(flow, Err(Halt::Rejected | Halt::Lost)) {
            let message =
                format!("the old release did not finish the step: {}", reason.unwrap_or_default());
            self.unmet(&step.span, message, Vec::new(), None);
        }
        flow
    }

    /// What a create would have stored, had the API not refused it.
    fn guess_state(&self, step: &Step, planned: &Value) -> Option<(Instance, Stored)> {
        let mut objects = step.config.objects.iter();
        let address = objects.find(|it| it.address.subject.kind == Kind::Resource)?.address.clone();
        let schema = self.stage.providers[0].schema.types.get(&address.subject)?;
        let filled = planned.transform(&mut |path, value| match value {
            Value::Unknown(Type::String, _) if path.to_string() == "id" => Value::string("example"),
            Value::Unknown(Type::String, _) => Value::string(""),
            Value::Unknown(Type::Number, _) => Value::int(0),
            Value::Unknown(Type::Bool, _) => Value::Bool(false),
            Value::Unknown(Type::List(ty), _) => Value::list((*ty).clone(), []),
            Value::Unknown(Type::Set(ty), _) => Value::set((*ty).clone(), []),
            Value::Unknown(Type::Map(ty), _) => Value::map::<&str>((*ty).clone(), []),
            other => other,
        });
        let json = cty::json::encode(&filled.unknown_as_null(), schema.block.ty()).ok()?;
        let raw = RawState { json: json.into(), ..RawState::default() };
        let stored = Stored { version: schema.version, raw, ..Stored::default() };
        Some((Instance { address, key: InstanceKey::None }, stored))
    }

    /// Judges the new release's first validation or plan after steps on the old one.
    pub(super) fn check_upgrade(&self, step: &Step, outcome: Result<Option<&Plan>, &Halt>) -> Flow {
        if !self.is_upgrading.swap(false, Relaxed) {
            return Ok(());
        }
        match outcome {
            Ok(Some(plan)) => self.check_upgraded_plan(step, plan),
            Err(Halt::Rejected) if step.expect.errors.is_empty() => self.check_rejection(step),
            _ => Ok(()),
        }
    }

    /// The old release's plan, made after the new one's: what time alone changes shows in both.
    fn old_plan(&self, step: &Step) -> Flow<Option<Plan>> {
        let old = self.predecessor(step)?;
        let planned = match step.action {
            Action::Validate => old.validate(&step.config).map(|_| Plan::default()),
            _ => old.plan(&step.config, None, self.reads(step)),
        };
        Ok(planned.ok())
    }

    fn check_rejection(&self, step: &Step) -> Flow {
        let diagnostics = lock(&self.journal).diagnostics.clone();
        let errors = distinct_errors(diagnostics.iter().filter(|(.., it)| it.is_error()));
        if errors.is_empty() {
            return Ok(());
        }
        let is_quiet =
            |intent: &Intent| !matches!(intent.proposal.change, Change::Update | Change::Replace);
        let called_api =
            lock(&self.journal).played.refusal.as_ref().is_some_and(|it| it.called_api);
        if called_api || !self.old_plan(step)?.is_some_and(|old| old.intents.values().all(is_quiet))
        {
            return Ok(());
        }
        for (subject, rpc, error) in errors {
            let has_state = lock(&self.state).keys().any(|at| at.address.subject == *subject);
            let (rule, what) = match has_state && !rpc.name().starts_with("Validate") {
                true => (Rule::ReleaseStateRejected, "state that the old release wrote"),
                false => {
                    (Rule::ReleaseConfigRejected, "a configuration that the old release accepts")
                }
            };
            let violation = Violation {
                details: error.detail.lines().map(str::to_owned).collect(),
                ..Violation::new(rule, format!("rejects {what}: {}", error.summary))
                    .at(error.path.clone())
            };
            let sighting = Sighting::new(violation, Some(*rpc));
            self.blame(step, subject.clone(), Sighting { error: Some(error.clone()), ..sighting });
        }
        Ok(())
    }

    fn check_upgraded_plan(&self, step: &Step, plan: &Plan) -> Flow {
        let mut changed =
            plan.intents.iter().filter(|(_, it)| it.proposal.change != Change::NoOp).peekable();
        if changed.peek().is_none() {
            return Ok(());
        }
        let Some(old) = self.old_plan(step)? else { return Ok(()) };
        for (instance, new) in changed {
            let subject = &instance.address.subject;
            let schema = self.stage.providers[0].schema.types.get(subject);
            let Some((schema, was)) = schema.zip(old.intents.get(instance)) else { continue };
            let violations = match (was.proposal.change, new.proposal.change) {
                (Change::NoOp, _) => unwanted_changes(&schema.block, new),
                (Change::Create, Change::Create) => {
                    // What differs between two plans of the old release is no default.
                    let again = self.old_plan(step)?.and_then(|mut it| it.intents.remove(instance));
                    let is_steady = |found: &Violation| {
                        let planned =
                            |it: &Intent| it.proposal.planned.value.at(&found.path).cloned();
                        again.as_ref().is_some_and(|again| planned(again) == planned(was))
                    };
                    let before = &was.proposal.planned.value;
                    changed_defaults(&schema.block, before, new)
                        .into_iter()
                        .filter(is_steady)
                        .collect()
                }
                _ => Vec::new(),
            };
            for violation in violations {
                self.blame(
                    step,
                    subject.clone(),
                    Sighting::new(violation, Some(Rpc::PlanResourceChange)),
                );
            }
        }
        Ok(())
    }

    fn blame(&self, step: &Step, subject: Subject, sighting: Sighting) {
        let declared = step.config.objects.iter().rfind(|it| it.address.subject == subject);
        let span = declared.map_or(&step.span, |it| &it.span);
        let culprit = Culprit { subject, span, body: declared.map(|it| &it.body) };
        self.observe(&culprit, sighting);
    }
}

fn unwanted_changes(block: &Block, new: &Intent) -> Vec<Violation> {
    let describe = |rule| describe_diff(rule, "the upgrade", block, new);
    if new.proposal.change != Change::Replace {
        let defaults = changed_defaults(block, &new.prior, new);
        let is_update = new.proposal.change == Change::Update;
        return match is_update && !defaults.is_empty() {
            true => defaults,
            false => Vec::from_iter(describe(Rule::ReleaseDiff)),
        };
    }
    let Some(whole) = describe(Rule::ReleaseForcesReplace) else { return Vec::new() };
    // What merely turns unknown is an effect of the replacement.
    let is_cause = |path: &&Path| new.proposal.planned.value.at(path).is_none_or(Value::is_known);
    let blamed_on = |path: &Path| Violation {
        message: format!("the plan after the upgrade replaces the object because of {path}"),
        path: path.clone(),
        ..whole.clone()
    };
    let causes = new.proposal.replace_paths.iter().filter(is_cause).take(MAX_CAUSES);
    let each: Vec<_> = causes.map(blamed_on).collect();
    if each.is_empty() { vec![whole] } else { each }
}

/// The attributes that aren't configured, had one value, and are planned with another.
fn changed_defaults(block: &Block, before: &Value, new: &Intent) -> Vec<Violation> {
    let planned = &new.proposal.planned.value;
    let is_given =
        |value: Option<&Value>| value.is_some_and(|it| it.is_wholly_known() && !it.is_null());
    let is_settable = |path: &Path| crate::synth::Place::root(block).follow(&path.0).1;
    let differences = contract::differences(block, before, planned).into_iter();
    differences
        .filter(|it| new.config.at(&it.path).is_some_and(Value::is_null) && is_settable(&it.path))
        .filter(|it| is_given(before.at(&it.path)) && is_given(planned.at(&it.path)))
        .map(|it| {
            let message =
                format!("the default of {} was {} and is {}", it.path, it.before, it.after);
            Violation::new(Rule::ReleaseDefaultChanged, message).at(it.path)
        })
        .collect()
}

//! What the new release makes of the state and the configuration that the old one accepted.

use cty::{Path, Value};

use super::error::{Flow, Halt};
use super::event::{Breach, Heard, distinct_errors, first_refusal, heard};
use super::player::{Culprit, Player};
use super::proposal::{Intent, Plan};
use super::recorder::Recorder;
use super::stage::Stage;
use super::{diff, plan, validate};
use crate::contract::{self, Rule, Violation};
use crate::model::schema::Block;
use crate::model::{Redactor, Rpc, Subject};
use crate::scenario::{Action, Change, SourceError, Step};
use crate::synth::Place;

/// How many attributes one replacement is blamed on.
const MAX_CAUSES: usize = 8;

pub(super) fn old_stage<'a>(player: &Player<'a>, step: &Step) -> Result<&'a Stage, SourceError> {
    player.stage.old.as_deref().ok_or_else(|| {
        SourceError::new("this step is for the old release, and there is none", &step.span)
            .with_help("name its binary with `--against`")
    })
}

/// Checks the new release's first validation or plan after steps on the old one.
pub(super) fn check(
    player: &Player<'_>,
    step: &Step,
    outcome: Result<Option<&Plan>, &Halt>,
) -> Flow {
    if !player.position.is_upgrading {
        return Ok(());
    }
    match outcome {
        Ok(Some(plan)) => check_upgraded_plan(player, step, plan),
        Err(Halt::Rejected) if step.expect.errors.is_empty() => check_rejection(player, step),
        _ => Ok(()),
    }
}

/// The old release's plan, made after the new one's: what time alone changes shows in both.
fn old_plan(player: &Player<'_>, step: &Step) -> Flow<Option<Plan>> {
    // Nothing that it does here counts.
    let recorder = &Recorder::new(Redactor::default());
    let old = Player { stage: old_stage(player, step)?, recorder, ..*player };
    let planned = match step.action {
        Action::Validate => validate::validate(&old, &step.config).map(|_| Plan::default()),
        _ => plan::plan(&old, &step.config, player.reads(step)),
    };
    Ok(planned.ok())
}

fn check_rejection(player: &Player<'_>, step: &Step) -> Flow {
    let (all, called_api) = player.recorder.of_step(|events| {
        let called_api = first_refusal(events).is_some_and(|it| it.called_api);
        (heard(events).cloned().collect::<Vec<_>>(), called_api)
    });
    let errors = distinct_errors(all.iter());
    if errors.is_empty() {
        return Ok(());
    }
    let is_quiet =
        |intent: &Intent| !matches!(intent.proposal.change, Change::Update | Change::Replace);
    if called_api || !old_plan(player, step)?.is_some_and(|old| old.intents.values().all(is_quiet))
    {
        return Ok(());
    }
    let state = player.memory.state.copy();
    for Heard { subject, rpc, diagnostic: error } in errors {
        let has_state = state.keys().any(|at| at.address.subject == *subject);
        let (rule, what) = match has_state && !rpc.name().starts_with("Validate") {
            true => (Rule::ReleaseStateRejected, "state that the old release wrote"),
            false => (Rule::ReleaseConfigRejected, "a configuration that the old release accepts"),
        };
        let violation = Violation {
            details: error.detail.lines().map(str::to_owned).collect(),
            ..Violation::new(rule, format!("rejects {what}: {}", error.summary))
                .at(error.path.clone())
        };
        let breach = player.breach(&culprit(step, subject), violation, Some(*rpc));
        player.report(Breach { error: Some(error.clone()), ..breach });
    }
    Ok(())
}

fn check_upgraded_plan(player: &Player<'_>, step: &Step, plan: &Plan) -> Flow {
    let mut changed =
        plan.intents.iter().filter(|(_, it)| it.proposal.change != Change::NoOp).peekable();
    if changed.peek().is_none() {
        return Ok(());
    }
    let Some(old) = old_plan(player, step)? else { return Ok(()) };
    for (instance, new) in changed {
        let subject = &instance.address.subject;
        let schema = player.stage.providers[0].schema.types.get(subject);
        let Some((schema, was)) = schema.zip(old.intents.get(instance)) else { continue };
        let violations = match (was.proposal.change, new.proposal.change) {
            (Change::NoOp, _) => unwanted_changes(&schema.block, new),
            (Change::Create, Change::Create) => {
                // What differs between two plans of the old release is no default.
                let again = old_plan(player, step)?.and_then(|mut it| it.intents.remove(instance));
                let is_steady = |found: &Violation| {
                    let planned = |it: &Intent| it.proposal.planned.value.at(&found.path).cloned();
                    again.as_ref().is_some_and(|again| planned(again) == planned(was))
                };
                let before = &was.proposal.planned.value;
                changed_defaults(&schema.block, before, new).into_iter().filter(is_steady).collect()
            }
            _ => Vec::new(),
        };
        for violation in violations {
            let rpc = Some(Rpc::PlanResourceChange);
            player.report(player.breach(&culprit(step, subject), violation, rpc));
        }
    }
    Ok(())
}

fn culprit<'a>(step: &'a Step, subject: &Subject) -> Culprit<'a> {
    let declared = step.config.objects.iter().rfind(|it| it.address.subject == *subject);
    let whole_step = || Culprit { subject: subject.clone(), span: &step.span, body: None };
    declared.map_or_else(whole_step, Culprit::declared)
}

fn unwanted_changes(block: &Block, new: &Intent) -> Vec<Violation> {
    let describe = |rule| diff::describe(rule, "the upgrade", block, new);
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
    let is_settable = |path: &Path| Place::root(block).follow(&path.0).1;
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

//! Plays one step.

use std::collections::BTreeMap;

use cty::{Type, Value};

use super::error::{Flow, Halt, PlayError};
use super::event::{Event, Finish, Given, Heard, breaches, heard};
use super::function::{self};
use super::phase::{Moment, Phase};
use super::player::Player;
use super::proposal::Plan;
use super::recorder::Interrupted;
use super::scope::Slot;
use super::{
    apply, conditions, destroy, diff, edit_state, graph, import, plan, processes, raw, upgrade,
    validate,
};
use crate::api::{Exchange, Responder};
use crate::model::{Diagnostic, Rpc};
use crate::scenario::{Action, Address, Change, Config, Expect, Pattern, Step};

/// What a step leaves for its `expect` block to look at.
#[derive(Default)]
struct Visible {
    /// Absent when references give what the state holds.
    objects: Option<(BTreeMap<Address, Value>, Moment)>,
    named: Option<(&'static str, Value)>,
}

pub(super) fn play(player: &Player<'_>, step: &Step) -> Flow {
    begin(player, step);
    let outcome = act(player, step).map_err(|halt| as_expected_error(player, step, halt));
    player.search_logs(&step.span);
    match outcome {
        Err(halt @ (Halt::Fatal(_) | Halt::Withheld)) => return Err(halt),
        // The provider's error for a call that Ctrl-C stopped is no finding.
        Err(_) if player.stage.is_aborted() => return Err(PlayError::Aborted.into()),
        _ => {}
    }
    let (succeeded, was_interrupted) = (outcome.is_ok(), player.recorder.was_interrupted());
    let goes_on = succeeded
        || was_interrupted
        || failed_as_meant(player, &step.expect)
        || (matches!(outcome, Err(Halt::Rejected)) && met_outage(player));
    player.recorder.record(Event::Finished(Finish { succeeded, goes_on, was_interrupted }));
    match outcome {
        Err(halt) if !goes_on => Err(halt),
        // After a failure that was meant, what the state then holds can still be checked.
        outcome => check_conditions(player, step, outcome.unwrap_or_default()),
    }
}

fn begin(player: &Player<'_>, step: &Step) {
    let script = step.api.as_ref().map(|script| Responder::new(script, None));
    player.session.begin_step(player.position.step, script.unwrap_or_default());
    let interrupted = player.recorder.resume();
    if interrupted == Some(Interrupted::ForRetrying) {
        // The user would run core again.
        processes::restart(player);
    }
    player.recorder.record(Event::Step(player.position.step));
    // Core never sends more to a process that it has interrupted.
    if interrupted == Some(Interrupted::AsScripted) && !matches!(step.action, Action::Restart) {
        player.recorder.record(Event::Given(Given::Foreign));
    }
}

/// A user would try again after one.
fn met_outage(player: &Player<'_>) -> bool {
    let disturbance = player.scenario.api.as_ref().and_then(|script| script.disturbance.as_ref());
    disturbance.is_some_and(|it| it.lasts)
        && player.session.of_step(player.position.step).iter().any(Exchange::is_injected)
}

fn failed_as_meant(player: &Player<'_>, expect: &Expect) -> bool {
    let suffix = player.memory.fresh_names.as_ref().map_or("", |names| &names.suffix);
    player.recorder.of_step(|events| {
        let is_met = |pattern: &Pattern| {
            let mut errors = heard(events).map(|it| &it.diagnostic).filter(|it| it.is_error());
            errors.any(|error| pattern.regex.is_match(&error.to_string().replace(suffix, "")))
        };
        (!expect.errors.is_empty() && expect.errors.iter().all(is_met))
            || breaches(events).any(|it| expect.names_finding(it.violation.rule.id()))
    })
}

/// Core's own errors, and a provider's from configure, can be expected like any other.
fn as_expected_error(player: &Player<'_>, step: &Step, halt: Halt) -> Halt {
    let Halt::Fatal(error) = &halt else { return halt };
    let (text, Expect { errors, findings, .. }) = (error.to_string(), &step.expect);
    match **error {
        PlayError::Configure { .. } if !errors.is_empty() || !findings.is_empty() => Halt::Rejected,
        PlayError::Configure { .. } | PlayError::Source(_) if player.session.has_injected() => {
            Halt::Rejected
        }
        PlayError::Source(_) if errors.iter().any(|pattern| pattern.regex.is_match(&text)) => {
            player.recorder.record(Event::CoreError(Heard {
                subject: player.stage.providers[0].subject(),
                rpc: Rpc::ValidateResourceConfig,
                diagnostic: Diagnostic::error(text, ""),
            }));
            Halt::Rejected
        }
        _ => halt,
    }
}

fn act(player: &Player<'_>, step: &Step) -> Flow<Visible> {
    let (config, span) = (&step.config, &step.span);
    graph::check_locals(config)?;
    let plans =
        matches!(step.action, Action::Plan | Action::Apply | Action::Import(_) | Action::Move(_));
    if plans
        && player.terms.validates_first
        && let Err(halt) = validate::validate(player, config)
    {
        upgrade::check(player, step, Err(&halt))?;
        return Err(halt);
    }
    let named = |name, value| Visible { named: Some((name, value)), objects: None };
    let nothing = |()| Visible::default();
    Ok(match &step.action {
        Action::Validate => {
            let validated = validate::validate(player, config);
            upgrade::check(player, step, validated.as_ref().map(|_| None))?;
            Visible { objects: Some((validated?, Moment::Validate)), named: None }
        }
        Action::Plan => show(player, &plan_step(player, step)?),
        Action::Import(import) => show(player, &import::import(player, import, config, span)?),
        Action::Move(moved) => show(player, &import::move_object(player, moved, config, span)?),
        Action::Apply => {
            let plan = plan_step(player, step)?;
            show(player, &plan);
            let applied = apply::apply(player, config, &plan)?;
            if !player.recorder.was_interrupted() && !player.stage.is_old {
                apply::check_settled(player, config, &applied)?;
            }
            Visible { objects: Some((applied.objects, Moment::Apply)), named: None }
        }
        Action::Refresh => destroy::refresh(player, config).map(nothing)?,
        Action::Destroy => destroy_step(player, step).map(nothing)?,
        Action::Restart => {
            processes::restart(player);
            Visible::default()
        }
        Action::State(edit) => edit_state::edit_state(player, edit, config, span).map(nothing)?,
        Action::StateFile(path) => edit_state::load_state(player, path, span).map(nothing)?,
        Action::Rpc(raw) => named("reply", raw::send(player, raw, config, span)?),
        Action::Call(call) => {
            let phase = Phase::new(player, config, Moment::Plan);
            let arguments = call.arguments.iter().map(|it| Slot::root(&phase).evaluate(it));
            let provider = call.provider.as_ref().map(|provider| provider.name.as_str());
            let (name, arguments) =
                (call.name.as_deref().unwrap_or_default(), arguments.collect::<Flow<_>>()?);
            named("result", function::call(player, provider, name, arguments, span)?)
        }
    })
}

fn plan_step(player: &Player<'_>, step: &Step) -> Flow<Plan> {
    let planned = plan::plan(player, &step.config, player.reads(step));
    upgrade::check(player, step, planned.as_ref().map(Some))?;
    planned.iter().for_each(|plan| diff::report_drift(player, step, plan));
    planned
}

fn destroy_step(player: &Player<'_>, step: &Step) -> Flow {
    if player.reads(step) {
        refresh_for_destroy(player, &step.config)?;
    }
    for instance in destroy::destroy(player, &step.config)? {
        player.recorder.record(Event::Change(instance, Change::Delete));
    }
    Ok(())
}

/// Core refreshes by way of an ordinary plan, which only `restarts` asks us to pay for.
fn refresh_for_destroy(player: &Player<'_>, config: &Config) -> Flow {
    let earlier = player.scenario.steps.iter().take(player.position.step);
    let in_force = earlier
        .rev()
        .find(|step| matches!(step.action, Action::Apply | Action::Import(_) | Action::Move(_)));
    let went_well = |step: &&Step| {
        step.expect.errors.is_empty() && step.expect.findings.is_empty() && step.interrupt.is_none()
    };
    let Some(step) = in_force.filter(went_well).filter(|_| player.scenario.restarts) else {
        return destroy::refresh(player, config);
    };
    validate::validate(player, &step.config)?;
    let plan = plan::plan(player, &step.config, true)?;
    player.memory.state.replace(plan.state);
    Ok(())
}

fn show(player: &Player<'_>, plan: &Plan) -> Visible {
    for (instance, intent) in &plan.intents {
        player.recorder.record(Event::Change(instance.clone(), intent.proposal.change));
    }
    Visible { objects: Some((plan.objects.clone(), Moment::Plan)), named: None }
}

fn check_conditions(player: &Player<'_>, step: &Step, visible: Visible) -> Flow {
    if step.expect.that.is_empty() {
        return Ok(());
    }
    let phase = match visible.objects {
        Some((objects, moment)) => {
            let phase = Phase::new(player, &step.config, moment);
            phase.known().objects = objects;
            phase
        }
        None => Phase::over_state(player, &step.config, &player.memory.state.copy()),
    };
    let (name, value) = visible.named.unwrap_or(("result", Value::Null(Type::Dynamic)));
    conditions::check(&step.expect, &Slot::root(&phase).with(name, value))
}

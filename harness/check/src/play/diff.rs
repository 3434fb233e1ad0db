//! Plans that should have been empty.

use cty::{Path, Value};

use super::error::Flow;
use super::event::{Breach, may_hold_replies};
use super::lost_changes::unnoticed_drift;
use super::markers;
use super::player::{Culprit, Player};
use super::proposal::{Intent, Plan};
use crate::contract::{self, Rule, Violation};
use crate::model::Rpc;
use crate::model::schema::Block;
use crate::scenario::{Change, IgnoreChanges, Instance, Step};

/// How many differences a finding lists.
const MAX_DIFFERENCES: usize = 8;

/// Reports an intent that should have been to do nothing.
pub(super) fn report(
    player: &Player<'_>,
    rule: Rule,
    after: &str,
    instance: &Instance,
    intent: &Intent,
) -> Flow {
    let Some(declaration) = player.last_declaration(&instance.address) else { return Ok(()) };
    let (subject, named) = (&instance.address.subject, declaration.meta.provider.as_ref());
    let (provider, _) = player.stage.resolve(subject, named, &declaration.span)?;
    let block = &provider.schema.types[subject].block;
    let is_simulated = player.session.has_simulated()
        && player.recorder.of_scenario(|events| may_hold_replies(events, subject));
    let echoed =
        is_simulated.then(|| markers::echoed(block, &intent.config, &player.session.since(0)));
    if let Some(violation) = describe_among(rule, after, block, intent, echoed.as_deref()) {
        let culprit = Culprit::declared(declaration);
        player.report(player.breach(&culprit, violation, Some(Rpc::PlanResourceChange)));
    }
    Ok(())
}

/// Reports each object that the step's `drift` left with an empty plan.
pub(super) fn report_drift(player: &Player<'_>, step: &Step, plan: &Plan) {
    let Some(drift) = step.api.as_ref().and_then(|script| script.drift.as_ref()) else { return };
    let all = player.session.since(0);
    let (earlier, own) = all.split_at(all.partition_point(|it| it.step < player.position.step));
    for (instance, intent) in
        plan.intents.iter().filter(|(_, it)| it.proposal.change == Change::NoOp)
    {
        let declaration = player
            .last_declaration(&instance.address)
            .filter(|it| matches!(it.meta.ignore_changes, IgnoreChanges::None));
        let schema = player
            .stage
            .providers
            .iter()
            .find_map(|it| it.schema.types.get(&instance.address.subject));
        let Some((declaration, schema)) = declaration.zip(schema) else { continue };
        if let Some(violation) = unnoticed_drift(&schema.block, &intent.config, drift, earlier, own)
        {
            let breach =
                player.breach(&Culprit::declared(declaration), violation, Some(Rpc::ReadResource));
            player.report(Breach { requests: earlier.len()..all.len(), ..breach });
        }
    }
}

pub(super) fn describe(
    rule: Rule,
    after: &str,
    block: &Block,
    intent: &Intent,
) -> Option<Violation> {
    describe_among(rule, after, block, intent, None)
}

/// With `echoed`, only a difference at one of those paths counts.
fn describe_among(
    rule: Rule,
    after: &str,
    block: &Block,
    intent: &Intent,
    echoed: Option<&[Path]>,
) -> Option<Violation> {
    let Intent { proposal, prior, .. } = intent;
    let verb = match proposal.change {
        Change::Create => {
            let message = format!("the refresh after {after} finds the object gone");
            return Some(Violation::new(rule, message));
        }
        Change::Update => "updates",
        Change::Replace => "replaces",
        _ => return None,
    };
    let mut differences = contract::differences(block, prior, &proposal.planned.value);
    if let Some(echoed) = echoed {
        differences.retain(|it| echoed.contains(&it.path));
        differences.first()?;
    }
    // What forces a replacement is the cause; what merely turns unknown is an effect.
    differences.sort_by_key(|difference| {
        let path = &difference.path;
        let forces = proposal.replace_paths.iter().any(|cause| path.0.starts_with(&cause.0));
        (!forces, !proposal.planned.value.at(path).is_none_or(Value::is_known))
    });
    let cause = differences.first().map(|difference| difference.path.clone());
    let cause = cause.or_else(|| proposal.replace_paths.first().cloned()).unwrap_or_default();
    let message = format!("the plan after {after} {verb} the object because of {cause}");
    let mut violation =
        Violation { is_echoed: echoed.is_some(), ..Violation::new(rule, message).at(cause) };
    violation.details = differences
        .iter()
        .take(MAX_DIFFERENCES)
        .map(|change| format!("{}: {} -> {}", change.path, change.before, change.after))
        .collect();
    Some(violation)
}

//! Plans that should have been empty.

use cty::Value;

use super::error::Flow;
use super::player::{Culprit, Player};
use super::proposal::Intent;
use crate::contract::{self, Rule, Violation};
use crate::model::Rpc;
use crate::model::schema::Block;
use crate::scenario::{Change, Instance};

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
    if let Some(violation) = describe(rule, after, &provider.schema.types[subject].block, intent) {
        let culprit = Culprit::declared(declaration);
        player.report(player.breach(&culprit, violation, Some(Rpc::PlanResourceChange)));
    }
    Ok(())
}

pub(super) fn describe(
    rule: Rule,
    after: &str,
    block: &Block,
    intent: &Intent,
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
    // What forces a replacement is the cause; what merely turns unknown is an effect.
    differences.sort_by_key(|difference| {
        let path = &difference.path;
        let forces = proposal.replace_paths.iter().any(|cause| path.0.starts_with(&cause.0));
        (!forces, !proposal.planned.value.at(path).is_none_or(Value::is_known))
    });
    let cause = differences.first().map(|difference| difference.path.clone());
    let cause = cause.or_else(|| proposal.replace_paths.first().cloned()).unwrap_or_default();
    let message = format!("the plan after {after} {verb} the object because of {cause}");
    let mut violation = Violation::new(rule, message).at(cause);
    violation.details = differences
        .iter()
        .take(MAX_DIFFERENCES)
        .map(|change| format!("{}: {} -> {}", change.path, change.before, change.after))
        .collect();
    Some(violation)
}

//! The `import` and `move` steps.

use super::arrival::{Arrival, Key, Route};
use super::error::{Flow, Halt};
use super::event::{Event, Refusal, Why};
use super::phase::Phase;
use super::player::Player;
use super::proposal::Plan;
use super::scope::Slot;
use super::{diff, plan};
use crate::contract::Rule;
use crate::model::{Kind, Rpc};
use crate::scenario::{Config, Import, Instance, InstanceKey, Move, SourceError, Span};

fn declared(config: &Config, to: Option<&Instance>, span: &Span) -> Flow<Instance> {
    let managed = config.objects.iter().map(|object| &object.address);
    let managed: Vec<_> = managed.filter(|at| at.subject.kind == Kind::Resource).collect();
    match (to, managed.as_slice()) {
        (Some(to), _) if managed.contains(&&to.address) => Ok(to.clone()),
        (Some(to), _) => {
            Err(SourceError::new(format!("`{to}` is not declared in this step"), span).into())
        }
        (None, [only]) => Ok(Instance { address: (*only).clone(), key: InstanceKey::None }),
        (None, _) => {
            Err(SourceError::new("this step needs `to`, or just one resource", span).into())
        }
    }
}

pub(super) fn import(
    player: &Player<'_>,
    import: &Import,
    config: &Config,
    span: &Span,
) -> Flow<Plan> {
    let to = declared(config, import.to.as_ref(), span)?;
    let state = player.memory.state.copy();
    let before = Phase::over_state(player, config, &state);
    let original = state.get(&to);
    let key = match (&import.id, &import.identity, original) {
        (Some(id), ..) => {
            let id = Slot::root(&before).evaluate_text(id)?;
            let names = player.memory.fresh_names.as_ref();
            Some(Key::Id(names.map_or(id.to_string(), |names| names.follow(&id))))
        }
        (_, Some(identity), _) => Some(Key::Identity(Slot::root(&before).evaluate(identity)?)),
        (_, _, Some(stored)) => {
            let id = stored.value.as_ref().and_then(|value| value.get("id")?.as_str());
            let id = id.filter(|id| !id.is_empty() && !import.by_identity);
            let identity = stored.identity.as_ref();
            let identity = || cty::json::decode_untyped(&identity?.1).ok().map(Key::Identity);
            id.map(|id| Key::Id(id.to_owned())).or_else(identity)
        }
        (_, _, None) => None,
    };
    let Some(key) = key else {
        let message = format!("the state holds no id or identity of `{to}` to import it by");
        if original.is_none() {
            return Err(SourceError::new(message, span)
                .with_help("give `id` or `identity`")
                .into());
        }
        // That is a matter of this type, and no reason to end the run.
        let refusal =
            Refusal::new(to.address.subject, Rpc::ImportResourceState, Why::Unusable, message);
        player.recorder.record(Event::Refused(refusal));
        return Err(Halt::Rejected);
    };
    let generate_config = import.generate_config;
    let how = Route::Import { key, exists: original.is_some(), generate_config };
    let arrival = Arrival { to: to.clone(), how };
    player.memory.state.set(&to, None);
    let planned = plan::plan_arrival(player, config, &arrival);
    // The object that was created stays the one to destroy, unless the import is to be upgraded.
    let kept = original
        .filter(|_| !player.stage.is_old)
        .or_else(|| planned.as_ref().ok()?.state.get(&to))
        .cloned();
    player.memory.state.set(&to, kept);
    let plan = planned?;
    if let Some(intent) = plan.intents.get(&to).filter(|_| original.is_some() && !generate_config) {
        diff::report(player, Rule::ImportDiff, "an import", &to, intent)?;
    }
    Ok(plan)
}

pub(super) fn move_object(
    player: &Player<'_>,
    step: &Move,
    config: &Config,
    span: &Span,
) -> Flow<Plan> {
    let to = declared(config, step.to.as_ref(), span)?;
    let from = step.from.clone().filter(|from| player.memory.state.get(from).is_some());
    let from =
        from.ok_or_else(|| SourceError::new("`from` must name an object in the state", span))?;
    let plan = plan::plan_arrival(player, config, &Arrival { to, how: Route::Move { from } })?;
    player.memory.state.replace(plan.state.clone());
    Ok(plan)
}

//! Refreshing and destroying objects, which needs their state but not their blocks.

use std::collections::BTreeMap;

use cty::{Type, Value};

use super::error::Flow;
use super::phase::Phase;
use super::player::{Culprit, Player};
use super::resource::Resource;
use super::state::{Current, Stored, in_destroy_order};
use super::{configure, processes, terraform_data};
use crate::model::Rpc;
use crate::scenario::{Config, Instance};

fn resource_of<'a>(phase: &Phase<'a>, instance: &Instance, stored: &Stored) -> Flow<Resource<'a>> {
    let declared = phase.player.last_declaration(&instance.address);
    let culprit = Culprit {
        subject: instance.address.subject.clone(),
        span: declared.map_or(&phase.player.scenario.span, |declaration| &declaration.span),
        body: declared.map(|declaration| &declaration.body),
    };
    configure::resource(phase, configure::caller(phase, culprit, stored.history.provider.as_ref())?)
}

/// The object as it is now and as it is then saved, unless it is gone.
pub(super) fn refresh_stored(
    phase: &Phase<'_>,
    instance: &Instance,
    stored: &Stored,
    read: bool,
) -> Flow<Option<(Current, Stored)>> {
    if terraform_data::is(&instance.address.subject) {
        return Ok(terraform_data::value_of(stored).map(|v| (Current::bare(v), stored.clone())));
    }
    let resource = resource_of(phase, instance, stored)?;
    let current = resource.refresh(stored, read)?;
    if current.value.is_null() {
        return Ok(None);
    }
    let saved = resource.store(Rpc::ReadResource, &current, stored.history.clone())?;
    Ok(Some((current, Stored { tainted: stored.tainted, ..saved })))
}

pub(super) fn plan_destroy(
    phase: &Phase<'_>,
    instance: &Instance,
    stored: &Stored,
    prior: &Current,
) -> Flow<Current> {
    if terraform_data::is(&instance.address.subject) {
        return Ok(Current::bare(Value::Null(Type::Dynamic)));
    }
    resource_of(phase, instance, stored)?.plan_destroy(prior)
}

/// Destroys the object that is stored at `instance`. Without `planned`, plans that first.
pub(super) fn destroy_stored(
    phase: &Phase<'_>,
    instance: &Instance,
    planned: Option<&Current>,
) -> Flow {
    let state = &phase.player.memory.state;
    let Some(stored) = state.get(instance) else { return Ok(()) };
    if terraform_data::is(&instance.address.subject) || phase.player.must_keep(&stored) {
        state.set(instance, None);
        return Ok(());
    }
    let resource = resource_of(phase, instance, &stored)?;
    let prior = resource.upgrade(&stored)?;
    if prior.value.is_null() {
        state.set(instance, None);
        return Ok(());
    }
    let planned = planned.cloned().map_or_else(|| resource.plan_destroy(&prior), Ok)?;
    let planned = Current { value: resource.block().null(), ..planned };
    let aftermath = resource.apply(&prior.value, &planned, &planned.value)?;
    match aftermath.object {
        Some(left) if !left.value.is_null() => {
            let saved = resource.store(Rpc::ApplyResourceChange, &left, stored.history)?;
            state.set(instance, Some(saved));
        }
        Some(_) => _ = state.set(instance, None),
        None => {}
    }
    aftermath.flow
}

pub(super) fn refresh(player: &Player<'_>, config: &Config) -> Flow {
    let state = player.memory.state.copy();
    let phase = Phase::over_state(player, config, &state);
    let objects: Vec<_> = state.iter().collect();
    player.in_parallel(&objects, |(instance, stored)| {
        let refreshed = refresh_stored(&phase, instance, stored, true)?;
        player.memory.state.set(instance, refreshed.map(|(_, saved)| saved));
        Ok(())
    })?;
    processes::end_phase(player);
    Ok(())
}

/// Plans and applies the end of everything in the state. Gives what it planned to delete.
pub(super) fn destroy(player: &Player<'_>, config: &Config) -> Flow<Vec<Instance>> {
    let state = player.memory.state.copy();
    let phase = Phase::over_state(player, config, &state);
    let objects: Vec<_> = state.iter().collect();
    let plans = player.in_parallel(&objects, |(instance, stored)| {
        let planned = match refresh_stored(&phase, instance, stored, false)? {
            Some((current, _)) => Some(plan_destroy(&phase, instance, stored, &current)?),
            None => None,
        };
        Ok(((*instance).clone(), planned))
    })?;
    processes::end_phase(player);
    let plans: BTreeMap<_, _> = plans.into_iter().collect();
    for wave in in_destroy_order(&state, state.keys().cloned().collect()) {
        player.in_parallel(&wave, |instance| {
            destroy_stored(&phase, instance, plans.get(instance).and_then(Option::as_ref))
        })?;
    }
    processes::end_phase(player);
    Ok(state.into_keys().collect())
}

/// Destroys each object on its own, so that one failure leaves as little behind as it can.
pub(super) fn destroy_what_can_be(player: &Player<'_>, config: &Config) {
    let state = player.memory.state.copy();
    let phase = Phase::over_state(player, config, &state);
    for instance in in_destroy_order(&state, state.keys().cloned().collect()).concat() {
        // What fails stays in the state, and is reported from there.
        _ = destroy_stored(&phase, &instance, None);
    }
}

//! Refreshing and destroying objects, which needs their state but not their blocks.

use cty::{Type, Value};

use super::caller::Culprit;
use super::phase::Phase;
use super::player::Player;
use super::pool::lock;
use super::resource::Resource;
use super::state::{Current, Stored, in_destroy_order};
use super::{Flow, terraform_data};
use crate::model::Rpc;
use crate::scenario::{Config, Instance};

impl Phase<'_> {
    fn resource_of(&self, instance: &Instance, stored: &Stored) -> Flow<Resource<'_>> {
        let declared = self.player.last_declaration(&instance.address);
        let culprit = Culprit {
            subject: instance.address.subject.clone(),
            span: declared.map_or(&self.player.scenario.span, |declaration| &declaration.span),
            body: declared.map(|declaration| &declaration.body),
        };
        self.resource(self.caller(culprit, stored.history.provider.as_ref())?)
    }

    /// The object as it is now and as it is then saved, unless it is gone.
    pub fn refresh_stored(
        &self,
        instance: &Instance,
        stored: &Stored,
        read: bool,
    ) -> Flow<Option<(Current, Stored)>> {
        if terraform_data::is(&instance.address.subject) {
            return Ok(terraform_data::value_of(stored).map(|v| (Current::bare(v), stored.clone())));
        }
        let resource = self.resource_of(instance, stored)?;
        let current = resource.refresh(stored, read)?;
        if current.value.is_null() {
            return Ok(None);
        }
        let saved = resource.store(Rpc::ReadResource, &current, stored.history.clone())?;
        Ok(Some((current, Stored { tainted: stored.tainted, ..saved })))
    }

    pub fn plan_destroy(
        &self,
        instance: &Instance,
        stored: &Stored,
        prior: &Current,
    ) -> Flow<Current> {
        if terraform_data::is(&instance.address.subject) {
            return Ok(Current::bare(Value::Null(Type::Dynamic)));
        }
        self.resource_of(instance, stored)?.plan_destroy(prior)
    }

    /// Destroys the object that is stored at `instance`. Without `planned`, plans that first.
    pub fn destroy_stored(&self, instance: &Instance, planned: Option<&Current>) -> Flow {
        let state = &self.player.state;
        let Some(stored) = lock(state).get(instance).cloned() else { return Ok(()) };
        if terraform_data::is(&instance.address.subject) || self.player.must_keep(&stored) {
            lock(state).remove(instance);
            return Ok(());
        }
        let resource = self.resource_of(instance, &stored)?;
        let prior = resource.upgrade(&stored)?;
        if prior.value.is_null() {
            lock(state).remove(instance);
            return Ok(());
        }
        let planned = planned.cloned().map_or_else(|| resource.plan_destroy(&prior), Ok)?;
        let planned = Current { value: resource.block().null(), ..planned };
        let aftermath = resource.apply(&prior.value, &planned, &planned.value)?;
        match aftermath.object {
            Some(left) if !left.value.is_null() => {
                let saved = resource.store(Rpc::ApplyResourceChange, &left, stored.history)?;
                lock(state).insert(instance.clone(), saved);
            }
            Some(_) => _ = lock(state).remove(instance),
            None => {}
        }
        aftermath.verdict
    }
}

impl Player<'_> {
    /// A real object that was there before the run is only ever forgotten.
    pub(super) fn must_keep(&self, stored: &Stored) -> bool {
        self.stage.has_real_api && !stored.history.created
    }

    pub(super) fn refresh(&self, config: &Config) -> Flow {
        let state = lock(&self.state).clone();
        let phase = Phase::over_state(self, config, &state);
        let objects: Vec<_> = state.iter().collect();
        self.in_parallel(&objects, |(instance, stored)| {
            match phase.refresh_stored(instance, stored, true)? {
                Some((_, saved)) => lock(&self.state).insert((*instance).clone(), saved),
                None => lock(&self.state).remove(instance),
            };
            Ok(())
        })?;
        self.end_phase();
        Ok(())
    }

    /// Plans and applies the end of everything in the state. Gives what it planned to delete.
    pub(super) fn destroy(&self, config: &Config) -> Flow<Vec<Instance>> {
        let state = lock(&self.state).clone();
        let phase = Phase::over_state(self, config, &state);
        let objects: Vec<_> = state.iter().collect();
        let plans = self.in_parallel(&objects, |(instance, stored)| {
            let planned = match phase.refresh_stored(instance, stored, false)? {
                Some((current, _)) => Some(phase.plan_destroy(instance, stored, &current)?),
                None => None,
            };
            Ok(((*instance).clone(), planned))
        })?;
        self.end_phase();
        let plans: std::collections::BTreeMap<_, _> = plans.into_iter().collect();
        for wave in in_destroy_order(&state, state.keys().cloned().collect()) {
            self.in_parallel(&wave, |instance| {
                phase.destroy_stored(instance, plans.get(instance).and_then(Option::as_ref))
            })?;
        }
        self.end_phase();
        Ok(state.into_keys().collect())
    }

    /// Destroys each object on its own, so that one failure leaves as little behind as it can.
    pub(super) fn destroy_what_can_be(&self, config: &Config) {
        let state = lock(&self.state).clone();
        let phase = Phase::over_state(self, config, &state);
        for instance in in_destroy_order(&state, state.keys().cloned().collect()).concat() {
            // What fails stays in the state, and is reported from there.
            _ = phase.destroy_stored(&instance, None);
        }
    }
}

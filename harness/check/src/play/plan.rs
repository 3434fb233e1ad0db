//! The plan phase.

use std::collections::BTreeMap;

use cty::{Type, Value};
use parking_lot::Mutex;

use super::arrival::{self, Arrival, Route};
use super::error::Flow;
use super::graph::Node;
use super::phase::{Moment, Phase};
use super::player::Player;
use super::proposal::{Intent, Plan, Proposal};
use super::resource::Resource;
use super::scope::Slot;
use super::state::{Current, SharedState, State, Stored};
use super::{configure, destroy, other_kinds, processes, terraform_data, walk};
use crate::model::{Kind, Rpc};
use crate::scenario::{Change, Config, Declaration, Instance, Reference, SourceError};

struct Planner<'a> {
    phase: Phase<'a>,
    /// Is refreshed on the way.
    state: SharedState,
    intents: Mutex<BTreeMap<Instance, Intent>>,
    arrival: Option<&'a Arrival>,
    read: bool,
}

pub(super) fn plan(player: &Player<'_>, config: &Config, read: bool) -> Flow<Plan> {
    Planner { read, ..Planner::new(player, config, Moment::Plan) }.run()
}

/// Imports or moves an object on the way.
pub(super) fn plan_arrival(player: &Player<'_>, config: &Config, arrival: &Arrival) -> Flow<Plan> {
    Planner { arrival: Some(arrival), ..Planner::new(player, config, Moment::Plan) }.run()
}

pub(super) fn plan_as_applied(player: &Player<'_>, config: &Config) -> Flow<Plan> {
    Planner::new(player, config, Moment::Replan).run()
}

impl<'a> Planner<'a> {
    fn new(player: &'a Player<'a>, config: &'a Config, moment: Moment) -> Self {
        Self {
            phase: Phase::new(player, config, moment),
            state: SharedState::new(player.memory.state.copy()),
            intents: Mutex::default(),
            arrival: None,
            read: true,
        }
    }

    fn run(self) -> Flow<Plan> {
        walk::walk(&self.phase, &|node, slot| self.plan_instance(node, slot))?;
        self.plan_orphans()?;
        if self.phase.config.objects.is_empty() {
            configure::declared_providers(&self.phase)?;
        }
        processes::end_phase(self.phase.player);
        let (intents, state) = (self.intents.into_inner(), self.state.replace(State::new()));
        Ok(Plan { intents, state, objects: self.phase.into_objects() })
    }

    fn plan_instance(&self, node: &Node<'_>, slot: &Slot<'_>) -> Flow<Value> {
        let declaration = node.declaration;
        slot.check(&declaration.meta.preconditions)?;
        let config = slot.config_of(declaration)?;
        let intent = match declaration.address.subject.kind {
            Kind::Resource => self.plan_managed(node, slot, config)?,
            Kind::Data => {
                other_kinds::plan_data(&self.phase, declaration, config, self.awaits_changes(node))?
            }
            _ => return other_kinds::run_unmanaged(&self.phase, declaration, slot, &config),
        };
        let is_destroyed = intent.proposal.change == Change::Replace;
        if is_destroyed && declaration.meta.prevent_destroy {
            let message =
                format!("`{}` would be replaced, but has `prevent_destroy`", declaration.address);
            return Err(SourceError::new(message, &declaration.span).into());
        }
        let value = intent.proposal.planned.value.clone();
        slot.with("self", value.clone()).check(&declaration.meta.postconditions)?;
        self.intents.lock().insert(slot.instance(declaration), intent);
        Ok(value)
    }

    /// Whether a block that this one depends on is about to change.
    fn awaits_changes(&self, node: &Node<'_>) -> bool {
        self.intents.lock().iter().any(|(instance, intent)| {
            instance.address.subject.kind == Kind::Resource
                && intent.proposal.change != Change::NoOp
                && node.dependencies.contains(&instance.address)
        })
    }

    fn plan_managed(&self, node: &Node<'_>, slot: &Slot<'_>, config: Value) -> Flow<Intent> {
        let declaration = node.declaration;
        let instance = slot.instance(declaration);
        let force_replace = self.is_replacement_triggered(declaration, slot)?;
        if terraform_data::is(&instance.address.subject) {
            let prior = self.state.get(&instance).as_ref().and_then(terraform_data::value_of);
            let proposal = terraform_data::plan(prior.as_ref(), &config, force_replace);
            return Ok(Intent {
                proposal,
                prior: prior.unwrap_or(Value::Null(Type::Dynamic)),
                config,
            });
        }
        let resource =
            configure::resource(&self.phase, configure::caller_for(&self.phase, declaration)?)?;
        let (imported, config) = self.receive(&instance, &resource, config)?;
        let stored = self.state.get(&instance);
        let current = match (imported, &stored) {
            (Some(current), _) => current,
            (None, Some(stored)) => resource.refresh(stored, self.read)?,
            (None, None) => resource.absent(),
        };
        let tainted =
            stored.as_ref().is_some_and(|stored| stored.tainted) && !current.value.is_null();
        if current.value.is_null() {
            self.state.set(&instance, None);
        } else {
            let history = node.history(stored.is_some_and(|stored| stored.history.created));
            let saved = resource.store(Rpc::ReadResource, &current, history)?;
            self.state.set(&instance, Some(Stored { tainted, ..saved }));
        }
        let prior = if tainted { resource.absent() } else { current.clone() };
        let ignored = &declaration.meta.ignore_changes;
        let mut proposal = resource.plan(&prior, &config, ignored, force_replace)?;
        if tainted && proposal.change == Change::Create {
            proposal.change = Change::Replace;
        }
        Ok(Intent { proposal, prior: current.value, config })
    }

    /// Imports or moves an object if it is bound for this instance. Gives an imported object,
    /// which needs no refresh, and the configuration to plan it with.
    fn receive(
        &self,
        instance: &Instance,
        resource: &Resource<'_>,
        config: Value,
    ) -> Flow<(Option<Current>, Value)> {
        match self.arrival.filter(|arrival| arrival.to == *instance).map(|arrival| &arrival.how) {
            None => Ok((None, config)),
            Some(Route::Move { from }) => {
                let Some(mut stored) = self.state.set(from, None) else {
                    return Ok((None, config));
                };
                if from.address.subject != instance.address.subject {
                    stored = arrival::convert(resource, &from.address.subject, stored)?;
                }
                self.state.set(instance, Some(stored));
                Ok((None, config))
            }
            Some(Route::Import { key, exists, generate_config }) => {
                let current = arrival::import_object(resource, key, *exists)?;
                let config =
                    if *generate_config { arrival::generate(resource, &current)? } else { config };
                Ok((Some(current), config))
            }
        }
    }

    fn is_replacement_triggered(&self, declaration: &Declaration, slot: &Slot<'_>) -> Flow<bool> {
        for trigger in &declaration.meta.replace_triggered_by {
            let references = trigger.references();
            let changes = self.intents.lock().iter().any(|(instance, intent)| {
                let target = Reference::Object(instance.address.clone());
                matches!(intent.proposal.change, Change::Update | Change::Replace)
                    && references.iter().any(|(reference, _)| *reference == target)
            });
            if !changes {
                continue;
            }
            let earlier =
                Phase::over_state(self.phase.player, self.phase.config, &self.state.copy());
            let before = Slot { phase: &earlier, ..slot.clone() }.evaluate(trigger).ok();
            if before.is_some_and(|before| Some(before) != slot.evaluate(trigger).ok()) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Plans the end of what is in the state and no longer in the configuration.
    fn plan_orphans(&self) -> Flow {
        let mut orphans = Vec::from_iter(self.state.copy());
        orphans.retain(|(instance, _)| !self.intents.lock().contains_key(instance));
        self.phase.player.in_parallel(&orphans, |(instance, stored)| {
            let refreshed = destroy::refresh_stored(&self.phase, instance, stored, self.read)?;
            let Some((current, saved)) = refreshed else {
                self.state.set(instance, None);
                return Ok(());
            };
            let planned = destroy::plan_destroy(&self.phase, instance, stored, &current)?;
            let proposal = Proposal { change: Change::Delete, planned, replace_paths: Vec::new() };
            let intent =
                Intent { proposal, prior: current.value, config: Value::Null(Type::Dynamic) };
            self.state.set(instance, Some(saved));
            self.intents.lock().insert(instance.clone(), intent);
            Ok(())
        })?;
        Ok(())
    }
}

//! The validate and plan phases.

use std::collections::BTreeMap;
use std::sync::Mutex;

use cty::{Type, Value};

use super::graph::Node;
use super::import::Arrival;
use super::phase::{Moment, Phase};
use super::player::Player;
use super::pool::lock;
use super::resource::Proposal;
use super::scope::Slot;
use super::state::{History, State, Stored};
use super::{Flow, terraform_data};
use crate::model::{Kind, Rpc};
use crate::scenario::{Address, Change, Config, Declaration, Instance, Reference, SourceError};

/// What a plan holds for one object.
#[derive(Clone)]
pub(super) struct Intent {
    pub proposal: Proposal,
    pub prior: Value,
    pub config: Value,
}

#[derive(Default)]
pub(super) struct Plan {
    pub intents: BTreeMap<Instance, Intent>,
    /// The state after refreshing.
    pub state: State,
    pub objects: BTreeMap<Address, Value>,
}

pub(super) struct Planner<'a> {
    pub phase: Phase<'a>,
    pub plan: Mutex<Plan>,
    /// An object that is imported or moved on the way.
    pub arrival: Option<&'a Arrival>,
    read: bool,
}

impl Player<'_> {
    pub(super) fn validate(&self, config: &Config) -> Flow<BTreeMap<Address, Value>> {
        let phase = Phase::new(self, config, Moment::Validate);
        let walked = phase.walk(&|node, slot| {
            let declaration = node.declaration;
            let config = slot.config_of(declaration)?;
            if terraform_data::is(&declaration.address.subject) {
                return Ok(config);
            }
            if self.scenario.restarts || !self.scenario.generated {
                phase.validate_provider_of(declaration)?;
            }
            match declaration.address.subject.kind {
                Kind::List => _ = phase.validate_list(declaration, slot, &config)?,
                _ => {
                    _ = phase
                        .caller_for(declaration)?
                        .validate(phase.block_of(declaration)?, &config)?
                }
            }
            Ok(config)
        });
        walked.and_then(|()| phase.validate_provider_blocks())?;
        self.end_phase();
        Ok(std::mem::take(&mut lock(&phase.objects)))
    }

    pub(super) fn plan(
        &self,
        config: &Config,
        arrival: Option<&Arrival>,
        read: bool,
    ) -> Flow<Plan> {
        let plan = Mutex::new(Plan { state: lock(&self.state).clone(), ..Plan::default() });
        let planner =
            Planner { phase: Phase::new(self, config, Moment::Plan), plan, arrival, read };
        planner.phase.walk(&|node, slot| planner.plan_instance(node, slot))?;
        planner.plan_orphans()?;
        if config.objects.is_empty() {
            planner.phase.configure_declared_providers()?;
        }
        self.end_phase();
        let objects = std::mem::take(&mut *lock(&planner.phase.objects));
        Ok(Plan { objects, ..std::mem::take(&mut lock(&planner.plan)) })
    }
}

impl Node<'_> {
    pub(super) fn history(&self, created: bool) -> History {
        History {
            provider: self.declaration.meta.provider.clone(),
            dependencies: self.dependencies.clone(),
            created,
        }
    }
}

impl Planner<'_> {
    fn plan_instance(&self, node: &Node<'_>, slot: &Slot<'_>) -> Flow<Value> {
        let declaration = node.declaration;
        slot.check(&declaration.meta.preconditions)?;
        let config = slot.config_of(declaration)?;
        let intent = match declaration.address.subject.kind {
            Kind::Resource => self.plan_managed(node, slot, config)?,
            Kind::Data => self.phase.plan_data(declaration, config, self.awaits_changes(node))?,
            _ => return self.phase.run_unmanaged(declaration, slot, &config),
        };
        let is_destroyed = intent.proposal.change == Change::Replace;
        if is_destroyed && declaration.meta.prevent_destroy {
            let message =
                format!("`{}` would be replaced, but has `prevent_destroy`", declaration.address);
            return Err(SourceError::new(message, &declaration.span).into());
        }
        let value = intent.proposal.planned.value.clone();
        slot.with("self", value.clone()).check(&declaration.meta.postconditions)?;
        lock(&self.plan).intents.insert(slot.instance(declaration), intent);
        Ok(value)
    }

    /// Whether a block that this one depends on is about to change.
    fn awaits_changes(&self, node: &Node<'_>) -> bool {
        lock(&self.plan).intents.iter().any(|(instance, intent)| {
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
            let prior = lock(&self.plan).state.get(&instance).and_then(terraform_data::value_of);
            let proposal = terraform_data::plan(prior.as_ref(), &config, force_replace);
            return Ok(Intent {
                proposal,
                prior: prior.unwrap_or(Value::Null(Type::Dynamic)),
                config,
            });
        }
        let resource = self.phase.resource(self.phase.caller_for(declaration)?)?;
        let (imported, config) = self.receive(&instance, &resource, config)?;
        let stored = lock(&self.plan).state.get(&instance).cloned();
        let current = match (imported, &stored) {
            (Some(current), _) => current,
            (None, Some(stored)) => resource.refresh(stored, self.read)?,
            (None, None) => resource.absent(),
        };
        let tainted =
            stored.as_ref().is_some_and(|stored| stored.tainted) && !current.value.is_null();
        if current.value.is_null() {
            lock(&self.plan).state.remove(&instance);
        } else {
            let history = node.history(stored.is_some_and(|stored| stored.history.created));
            let saved = resource.store(Rpc::ReadResource, &current, history)?;
            lock(&self.plan).state.insert(instance, Stored { tainted, ..saved });
        }
        let prior = if tainted { resource.absent() } else { current.clone() };
        let ignored = &declaration.meta.ignore_changes;
        let mut proposal = resource.plan(&prior, &config, ignored, force_replace)?;
        if tainted && proposal.change == Change::Create {
            proposal.change = Change::Replace;
        }
        Ok(Intent { proposal, prior: current.value, config })
    }

    fn is_replacement_triggered(&self, declaration: &Declaration, slot: &Slot<'_>) -> Flow<bool> {
        for trigger in &declaration.meta.replace_triggered_by {
            let references = trigger.references();
            let (changes, state) = {
                let plan = lock(&self.plan);
                let changes = plan.intents.iter().any(|(instance, intent)| {
                    let target = Reference::Object(instance.address.clone());
                    matches!(intent.proposal.change, Change::Update | Change::Replace)
                        && references.iter().any(|(reference, _)| *reference == target)
                });
                (changes, plan.state.clone())
            };
            if !changes {
                continue;
            }
            let earlier = Phase::over_state(self.phase.player, self.phase.config, &state);
            let before = Slot { phase: &earlier, ..slot.clone() }.evaluate(trigger).ok();
            if before.is_some_and(|before| Some(before) != slot.evaluate(trigger).ok()) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Plans the end of what is in the state and no longer in the configuration.
    fn plan_orphans(&self) -> Flow {
        let orphans: Vec<(Instance, Stored)> = {
            let plan = lock(&self.plan);
            let orphans = plan.state.iter().filter(|(at, _)| !plan.intents.contains_key(at));
            orphans.map(|(instance, stored)| (instance.clone(), stored.clone())).collect()
        };
        self.phase.player.in_parallel(&orphans, |(instance, stored)| {
            let refreshed = self.phase.refresh_stored(instance, stored, self.read)?;
            let Some((current, saved)) = refreshed else {
                lock(&self.plan).state.remove(instance);
                return Ok(());
            };
            let planned = self.phase.plan_destroy(instance, stored, &current)?;
            let proposal = Proposal { change: Change::Delete, planned, replace_paths: Vec::new() };
            let intent =
                Intent { proposal, prior: current.value, config: Value::Null(Type::Dynamic) };
            let mut plan = lock(&self.plan);
            plan.state.insert(instance.clone(), saved);
            plan.intents.insert(instance.clone(), intent);
            Ok(())
        })?;
        Ok(())
    }
}

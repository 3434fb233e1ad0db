//! The apply phase, and the plan after it that must be empty.

use std::collections::BTreeMap;

use cty::Value;
use parking_lot::Mutex;

use super::error::{Flow, Halt};
use super::graph::Node;
use super::phase::{Moment, Phase};
use super::player::Player;
use super::proposal::{Intent, Plan};
use super::resource::Resource;
use super::scope::Slot;
use super::state::{Current, Stored, in_destroy_order};
use super::{configure, destroy, diff, other_kinds, plan, processes, terraform_data, walk};
use crate::contract::{self, Rule, Violation};
use crate::model::{Kind, Rpc};
use crate::scenario::{Address, Change, Config, Instance, SourceError};

pub(super) struct Applied {
    pub objects: BTreeMap<Address, Value>,
    /// The wholly known configuration of each object that was created or updated.
    configs: BTreeMap<Instance, Value>,
}

struct Applier<'a> {
    phase: Phase<'a>,
    plan: &'a Plan,
    configs: Mutex<BTreeMap<Instance, Value>>,
    /// Objects whose replacements are created first.
    deposed: Mutex<Vec<Instance>>,
}

pub(super) fn apply(player: &Player<'_>, config: &Config, plan: &Plan) -> Flow<Applied> {
    player.memory.state.replace(plan.state.clone());
    refuse_to_change_kept(player, plan)?;
    let is_idle = |intent: &Intent| matches!(intent.proposal.change, Change::NoOp | Change::Defer);
    let acts = |kind| matches!(kind, Kind::Action | Kind::StateStore);
    if plan.intents.values().all(is_idle)
        && !config.objects.iter().any(|object| acts(object.address.subject.kind))
    {
        return Ok(Applied { objects: plan.objects.clone(), configs: BTreeMap::new() });
    }
    let phase = Phase::new(player, config, Moment::Apply);
    let applier = Applier { phase, plan, configs: Mutex::default(), deposed: Mutex::default() };
    let before = Phase::over_state(player, config, &plan.state);
    applier.destroy_first(&before)?;
    walk::walk(&applier.phase, &|node, slot| applier.apply_instance(node, slot))?;
    let Applier { phase, configs, deposed, .. } = applier;
    for instance in deposed.into_inner().iter().rev() {
        destroy::destroy_stored(&before, instance, None)?;
    }
    processes::end_phase(player);
    Ok(Applied { objects: phase.into_objects(), configs: configs.into_inner() })
}

fn refuse_to_change_kept(player: &Player<'_>, plan: &Plan) -> Flow {
    let kept = plan.intents.iter().find(|(instance, intent)| {
        let change = intent.proposal.change;
        // An id that we made up may be that of an object of the user's.
        (change == Change::Replace || (change == Change::Update && player.may_hit_users_objects()))
            && !terraform_data::is(&instance.address.subject)
            && plan.state.get(instance).is_some_and(|stored| player.must_keep(stored))
    });
    let Some((instance, intent)) = kept else { return Ok(()) };
    let message = format!(
        "the plan is to {} `{instance}`, a real object that this run did not create",
        intent.proposal.change.name()
    );
    let error = SourceError::new(message, &player.scenario.span);
    Err(error.with_help("use a `plan` step, or create the object in the scenario").into())
}

/// Plans once more. An object whose own configuration stayed the same must not change.
pub(super) fn check_settled(player: &Player<'_>, config: &Config, applied: &Applied) -> Flow {
    if applied.configs.is_empty() {
        return Ok(());
    }
    let plan = plan::plan_as_applied(player, config)?;
    for (instance, intent) in &plan.intents {
        if applied.configs.get(instance) == Some(&intent.config) {
            diff::report(player, Rule::PerpetualDiff, "an apply", instance, intent)?;
        }
    }
    Ok(())
}

impl Applier<'_> {
    fn creates_first(&self, address: &Address) -> Flow<bool> {
        // The setting spreads to all that such a block depends on.
        Ok(walk::nodes(&self.phase)?.iter().any(|node| {
            node.declaration.meta.create_before_destroy
                && (node.declaration.address == *address || node.dependencies.contains(address))
        }))
    }

    fn destroy_first(&self, before: &Phase<'_>) -> Flow {
        let mut doomed = Vec::new();
        for (instance, intent) in &self.plan.intents {
            match intent.proposal.change {
                Change::Replace if self.creates_first(&instance.address)? => {}
                Change::Replace | Change::Delete => doomed.push(instance.clone()),
                _ => {}
            }
        }
        for wave in in_destroy_order(&self.plan.state, doomed) {
            self.phase.player.in_parallel(&wave, |instance| {
                let planned = self.plan.intents.get(instance).map(|Intent { proposal, .. }| {
                    let mut planned = proposal.planned.clone();
                    // In a replacement it is the new object's.
                    planned.identity.take_if(|_| proposal.change == Change::Replace);
                    planned
                });
                destroy::destroy_stored(before, instance, planned.as_ref())
            })?;
        }
        Ok(())
    }

    fn apply_instance(&self, node: &Node<'_>, slot: &Slot<'_>) -> Flow<Value> {
        let declaration = node.declaration;
        let instance = slot.instance(declaration);
        let Some(intent) = self.plan.intents.get(&instance) else {
            return other_kinds::run_unmanaged(
                &self.phase,
                declaration,
                slot,
                &slot.config_of(declaration)?,
            );
        };
        if matches!(intent.proposal.change, Change::NoOp | Change::Defer) {
            return Ok(intent.proposal.planned.value.clone());
        }
        slot.check(&declaration.meta.preconditions)?;
        let config = slot.config_of(declaration)?;
        let value = if !config.is_wholly_known() {
            // Only a deferred object leaves unknowns, and it defers all that uses it.
            Value::unknown(config.ty())
        } else if instance.address.subject.kind == Kind::Data {
            other_kinds::plan_data(&self.phase, declaration, config, false)?.proposal.planned.value
        } else {
            self.apply_managed(node, &instance, intent, config)?
        };
        slot.with("self", value.clone()).check(&declaration.meta.postconditions)?;
        Ok(value)
    }

    fn apply_managed(
        &self,
        node: &Node<'_>,
        instance: &Instance,
        intent: &Intent,
        config: Value,
    ) -> Flow<Value> {
        let player = self.phase.player;
        let first = &intent.proposal;
        if terraform_data::is(&instance.address.subject) {
            let history = node.history(true);
            let saved =
                terraform_data::apply(&first.planned.value, &config, &player.memory.ids, history);
            let value = saved.value.clone().unwrap_or(config);
            player.memory.state.set(instance, Some(saved));
            return Ok(value);
        }
        let resource = configure::resource(
            &self.phase,
            configure::caller_for(&self.phase, node.declaration)?,
        )?;
        let stored = player.memory.state.get(instance);
        let updated = stored.as_ref().filter(|_| first.change == Change::Update);
        let prior = match updated {
            Some(stored) => resource.upgrade(stored)?,
            None => resource.absent(),
        };
        let Some(planned) = self.plan_again(&resource, node, intent, &prior, &config)? else {
            return Ok(prior.value);
        };
        let aftermath = resource.apply(&prior.value, &planned, &config)?;
        let Some(new) = aftermath.object.filter(|new| !new.value.is_null()) else {
            return aftermath.flow.and(Err(Halt::Rejected));
        };
        let created = updated.is_none_or(|stored| stored.history.created);
        let saved = resource.store(Rpc::ApplyResourceChange, &new, node.history(created))?;
        let tainted = aftermath.flow.is_err() && updated.is_none();
        let value = saved.value.clone().unwrap_or(new.value);
        let state = &player.memory.state;
        let replaced = state.set(instance, Some(Stored { tainted, ..saved }));
        if let Some(old) = replaced.filter(|_| first.change == Change::Replace) {
            self.deposed.lock().push(state.add_beside(instance.clone(), "deposed", old));
        }
        aftermath.flow?;
        self.configs.lock().insert(instance.clone(), config);
        Ok(value)
    }

    /// The plan at apply time, which must agree with the first. Gives nothing for a no-op.
    fn plan_again(
        &self,
        resource: &Resource<'_>,
        node: &Node<'_>,
        intent: &Intent,
        prior: &Current,
        config: &Value,
    ) -> Flow<Option<Current>> {
        const RPC: Rpc = Rpc::PlanResourceChange;
        let first = &intent.proposal;
        let is_repeat = first.change == Change::Create && intent.config == *config;
        if is_repeat && self.phase.player.terms.timing.is_hasty {
            for spared in [Rpc::ValidateResourceConfig, RPC] {
                self.phase.player.recorder.count_call(spared);
            }
            return Ok(Some(first.planned.clone()));
        }
        let second = resource.plan(prior, config, &node.declaration.meta.ignore_changes, false)?;
        match (first.change, second.change) {
            (Change::Create | Change::Replace, Change::Create)
            | (Change::Update, Change::Update | Change::NoOp) => {}
            (was, now) => {
                let message =
                    format!("planned {} at first, and {} at apply time", was.name(), now.name());
                let path = second.replace_paths.first().cloned().unwrap_or_default();
                let violation = Violation::new(Rule::FinalPlanActionChanged, message).at(path);
                return Err(resource.caller.condemn(RPC, violation));
            }
        }
        let (before, now) = (&first.planned.value, &second.planned.value);
        resource.caller.enforce(RPC, contract::check_final_plan(resource.block(), before, now))?;
        Ok(Some(second.planned).filter(|_| second.change != Change::NoOp))
    }
}

//! The apply phase, and the plan after it that must be empty.

use std::collections::BTreeMap;
use std::sync::Mutex;

use cty::{Text, Value};

use super::caller::{Culprit, Sighting};
use super::graph::Node;
use super::phase::{Moment, Phase};
use super::plan::{Intent, Plan};
use super::player::Player;
use super::pool::lock;
use super::resource::Resource;
use super::scope::Slot;
use super::state::{Current, Stored, in_destroy_order};
use super::{Flow, Halt, terraform_data};
use crate::contract::{self, Rule, Violation};
use crate::model::schema::Block;
use crate::model::{Kind, Rpc};
use crate::scenario::{Address, Change, Config, Instance};

/// How many differences a finding lists.
const MAX_DIFFERENCES: usize = 8;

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

impl Player<'_> {
    pub(super) fn apply(&self, config: &Config, plan: &Plan) -> Flow<Applied> {
        *lock(&self.state) = plan.state.clone();
        self.refuse_to_change_kept(plan)?;
        let is_idle =
            |intent: &Intent| matches!(intent.proposal.change, Change::NoOp | Change::Defer);
        let acts = |kind| matches!(kind, Kind::Action | Kind::StateStore);
        if plan.intents.values().all(is_idle)
            && !config.objects.iter().any(|object| acts(object.address.subject.kind))
        {
            return Ok(Applied { objects: plan.objects.clone(), configs: BTreeMap::new() });
        }
        let phase = Phase::new(self, config, Moment::Apply);
        let applier = Applier { phase, plan, configs: Mutex::default(), deposed: Mutex::default() };
        let before = Phase::over_state(self, config, &plan.state);
        applier.destroy_first(&before)?;
        applier.phase.walk(&|node, slot| applier.apply_instance(node, slot))?;
        for instance in std::mem::take(&mut *lock(&applier.deposed)).iter().rev() {
            before.destroy_stored(instance, None)?;
        }
        self.end_phase();
        let objects = std::mem::take(&mut *lock(&applier.phase.objects));
        Ok(Applied { objects, configs: std::mem::take(&mut lock(&applier.configs)) })
    }

    fn refuse_to_change_kept(&self, plan: &Plan) -> Flow {
        let kept = plan.intents.iter().find(|(instance, intent)| {
            let change = intent.proposal.change;
            // The id of an object that a generated scenario didn't create is a guess.
            (change == Change::Replace || (change == Change::Update && self.scenario.generated))
                && !terraform_data::is(&instance.address.subject)
                && plan.state.get(instance).is_some_and(|stored| self.must_keep(stored))
        });
        let Some((instance, intent)) = kept else { return Ok(()) };
        let message = format!(
            "the plan is to {} `{instance}`, a real object that this run did not create",
            intent.proposal.change.name()
        );
        let error = crate::scenario::SourceError::new(message, &self.scenario.span);
        Err(error.with_help("use a `plan` step, or create the object in the scenario").into())
    }

    /// Plans once more. An object whose own configuration stayed the same must not change.
    pub(super) fn check_settled(&self, config: &Config, applied: &Applied) -> Flow {
        if applied.configs.is_empty() {
            return Ok(());
        }
        let plan = self.plan_as_applied(config)?;
        for (instance, intent) in &plan.intents {
            if applied.configs.get(instance) == Some(&intent.config) {
                let doubtful = self.scenario.generated;
                self.report_diff(Rule::PerpetualDiff, "an apply", instance, intent, doubtful)?;
            }
        }
        Ok(())
    }

    /// Reports an intent that should have been to do nothing.
    pub(super) fn report_diff(
        &self,
        rule: Rule,
        after: &str,
        instance: &Instance,
        intent: &Intent,
        doubtful: bool,
    ) -> Flow {
        let Some(declaration) = self.last_declaration(&instance.address) else { return Ok(()) };
        let subject = instance.address.subject.clone();
        let (provider, _) =
            self.resolve(&subject, declaration.meta.provider.as_ref(), &declaration.span)?;
        let block = &provider.schema.types[&subject].block;
        if let Some(violation) = describe_diff(rule, after, block, intent) {
            let culprit =
                Culprit { subject, span: &declaration.span, body: Some(&declaration.body) };
            let sighting = Sighting::new(violation, Some(Rpc::PlanResourceChange));
            self.observe(&culprit, Sighting { doubtful, ..sighting });
        }
        Ok(())
    }
}

pub(super) fn describe_diff(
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

impl Applier<'_> {
    fn creates_first(&self, address: &Address) -> Flow<bool> {
        // The setting spreads to all that such a block depends on.
        Ok(self.phase.nodes()?.iter().any(|node| {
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
                before.destroy_stored(instance, planned.as_ref())
            })?;
        }
        Ok(())
    }

    fn apply_instance(&self, node: &Node<'_>, slot: &Slot<'_>) -> Flow<Value> {
        let declaration = node.declaration;
        let instance = slot.instance(declaration);
        let Some(intent) = self.plan.intents.get(&instance) else {
            return self.phase.run_unmanaged(declaration, slot, &slot.config_of(declaration)?);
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
            self.phase.plan_data(declaration, config, false)?.proposal.planned.value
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
            let saved = terraform_data::apply(&first.planned.value, &config, &player.ids, history);
            let value = saved.value.clone().unwrap_or(config);
            lock(&player.state).insert(instance.clone(), saved);
            return Ok(value);
        }
        let resource = self.phase.resource(self.phase.caller_for(node.declaration)?)?;
        let stored = lock(&player.state).get(instance).cloned();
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
            return aftermath.verdict.and(Err(Halt::Rejected));
        };
        let created = updated.is_none_or(|stored| stored.history.created);
        let saved = resource.store(Rpc::ApplyResourceChange, &new, node.history(created))?;
        let tainted = aftermath.verdict.is_err() && updated.is_none();
        let value = saved.value.clone().unwrap_or(new.value);
        let mut state = lock(&player.state);
        let replaced = state.insert(instance.clone(), Stored { tainted, ..saved });
        if let Some(old) = replaced.filter(|_| first.change == Change::Replace) {
            let mut deposed = instance.clone();
            while state.contains_key(&deposed) {
                deposed.address.name = Text::from(format!("{}_deposed", deposed.address.name));
            }
            state.insert(deposed.clone(), old);
            lock(&self.deposed).push(deposed);
        }
        aftermath.verdict?;
        lock(&self.configs).insert(instance.clone(), config);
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
        if is_repeat && self.phase.player.timing.is_hasty {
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
        resource.caller.judge(RPC, contract::check_final_plan(resource.block(), before, now))?;
        Ok(Some(second.planned).filter(|_| second.change != Change::NoOp))
    }
}

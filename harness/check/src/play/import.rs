//! The steps that bring an object to an address: `import` and `move`.

use bytes::Bytes;
use cty::Value;

use super::caller::Sighting;
use super::phase::Phase;
use super::plan::{Plan, Planner};
use super::player::Player;
use super::pool::lock;
use super::resource::Resource;
use super::state::Current;
use super::{Flow, Halt, Refusal};
use crate::contract::{self, Rule, Violation};
use crate::model::call::{
    GenerateResourceConfig, ImportResourceState, MoveResourceState, RawState,
};
use crate::model::{Entry, Kind, Rpc};
use crate::scenario::{Config, Import, Instance, InstanceKey, Move, SourceError, Span};

pub(super) struct Arrival {
    to: Instance,
    how: Route,
}

enum Route {
    Import { key: Key, exists: bool, generate_config: bool },
    Move { from: Instance },
}

enum Key {
    Id(String),
    Identity(Value),
}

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

impl Player<'_> {
    pub(super) fn import(&self, import: &Import, config: &Config, span: &Span) -> Flow<Plan> {
        let to = declared(config, import.to.as_ref(), span)?;
        let state = lock(&self.state).clone();
        let before = Phase::over_state(self, config, &state);
        let original = state.get(&to);
        let key = match (&import.id, &import.identity, original) {
            (Some(id), ..) => {
                let id = before.root().evaluate_text(id)?;
                let names = self.fresh_names.as_ref();
                Some(Key::Id(names.map_or(id.to_string(), |names| names.follow(&id))))
            }
            (_, Some(identity), _) => Some(Key::Identity(before.root().evaluate(identity)?)),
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
            if original.is_none() && !self.scenario.generated {
                return Err(SourceError::new(message, span)
                    .with_help("give `id` or `identity`")
                    .into());
            }
            // That is a matter of this type, and no reason to end the run.
            lock(&self.journal).note_refusal(Refusal {
                subject: to.address.subject,
                rpc: Rpc::ImportResourceState,
                errors: Vec::new(),
                reason: message,
                called_api: false,
                over_budget: false,
            });
            return Err(Halt::Rejected);
        };
        let generate_config = import.generate_config;
        let how = Route::Import { key, exists: original.is_some(), generate_config };
        let arrival = Arrival { to: to.clone(), how };
        lock(&self.state).remove(&to);
        let planned = self.plan(config, Some(&arrival), true);
        // The object that was created stays the one to destroy, unless the import is to be upgraded.
        let kept = original
            .filter(|_| !self.stage.is_old)
            .or_else(|| planned.as_ref().ok()?.state.get(&to))
            .cloned();
        lock(&self.state).extend(kept.map(|stored| (to.clone(), stored)));
        let plan = planned?;
        if let Some(intent) =
            plan.intents.get(&to).filter(|_| original.is_some() && !generate_config)
        {
            self.report_diff(Rule::ImportDiff, "an import", &to, intent, false)?;
        }
        Ok(plan)
    }

    pub(super) fn move_object(&self, step: &Move, config: &Config, span: &Span) -> Flow<Plan> {
        let to = declared(config, step.to.as_ref(), span)?;
        let from = step.from.clone().filter(|from| lock(&self.state).contains_key(from));
        let from =
            from.ok_or_else(|| SourceError::new("`from` must name an object in the state", span))?;
        let plan = self.plan(config, Some(&Arrival { to, how: Route::Move { from } }), true)?;
        *lock(&self.state) = plan.state.clone();
        Ok(plan)
    }
}

impl Planner<'_> {
    /// Imports or moves an object if it is bound for this instance. Gives an imported object,
    /// which needs no refresh, and the configuration to plan it with.
    pub(super) fn receive(
        &self,
        instance: &Instance,
        resource: &Resource<'_>,
        config: Value,
    ) -> Flow<(Option<Current>, Value)> {
        match self.arrival.filter(|arrival| arrival.to == *instance).map(|arrival| &arrival.how) {
            None => Ok((None, config)),
            Some(Route::Move { from }) => {
                self.move_state(from, instance, resource)?;
                Ok((None, config))
            }
            Some(Route::Import { key, exists, generate_config }) => {
                let current = import_object(resource, key, *exists)?;
                let config = if *generate_config { generate(resource, &current)? } else { config };
                Ok((Some(current), config))
            }
        }
    }

    fn move_state(&self, from: &Instance, to: &Instance, resource: &Resource<'_>) -> Flow {
        const RPC: Rpc = Rpc::MoveResourceState;
        let Some(mut stored) = lock(&self.plan).state.remove(from) else { return Ok(()) };
        let caller = &resource.caller;
        if from.address.subject != to.address.subject {
            // Not offering moves is a provider's right, so only a scenario that asks for one fails.
            if !caller.provider.schema.capabilities.move_resource_state {
                if caller.player.scenario.generated {
                    return Err(Halt::Rejected);
                }
                let message = "does not announce the capability `move_resource_state`";
                caller.judge(RPC, [Violation::new(Rule::MoveUnsupported, message)])?;
            }
            let source =
                caller.player.stage.provider_of(&from.address.subject, caller.culprit.span);
            let source_name = source.map_or("terraform", |provider| provider.name.as_str());
            let raw = |json: &Bytes| RawState { json: json.clone(), ..RawState::default() };
            let moved = caller.ask(MoveResourceState {
                source_provider_address: format!("registry.terraform.io/hashicorp/{source_name}"),
                source_type_name: from.address.subject.name.clone(),
                source_schema_version: stored.version,
                source_state: stored.raw.clone(),
                source_private: stored.private.clone(),
                source_identity: stored.identity.as_ref().map(|(_, json)| raw(json)),
                source_identity_schema_version: stored.identity.as_ref().map_or(0, |(at, _)| *at),
                target_type_name: resource.type_name(),
            })?;
            let current = resource.decode_object(RPC, moved, false)?;
            caller.judge(RPC, contract::check_move(resource.block(), &current.value))?;
            stored = resource.store(RPC, &current, stored.history)?;
        }
        lock(&self.plan).state.insert(to.clone(), stored);
        Ok(())
    }
}

fn import_object(resource: &Resource<'_>, key: &Key, exists: bool) -> Flow<Current> {
    const RPC: Rpc = Rpc::ImportResourceState;
    let caller = &resource.caller;
    let (id, identity) = match key {
        Key::Id(id) => (id.clone(), None),
        Key::Identity(identity) => {
            let refuse = |why: String| SourceError::new(why, caller.culprit.span);
            let schema = resource.identity_schema();
            let ty = schema.ok_or_else(|| refuse("this type has no identity".into()))?.ty();
            let identity = cty::convert(identity, &super::raw::with_optional_attributes(&ty))
                .map_err(|error| refuse(format!("the identity doesn't fit its schema: {error}")))?;
            (String::new(), Some(caller.encode(&identity, &ty)?))
        }
    };
    let by_identity = identity.is_some();
    let capabilities = caller.capabilities();
    let reply = caller.ask(ImportResourceState {
        type_name: resource.type_name(),
        id,
        identity,
        capabilities,
    })?;
    if caller.is_deferred(RPC, reply.deferred)? {
        return Err(Halt::Rejected);
    }
    // Finding nothing is right for a made-up id, and may be right for the `id` attribute too:
    // a type is free to want another form of id for imports.
    let generated = caller.player.scenario.generated;
    let nothing_found = |rpc, violation: Violation| {
        if generated && !exists {
            lock(&caller.player.journal).record(Entry::Outcome("nothing to import".into()));
        } else {
            caller.report(Sighting { doubtful: generated, ..Sighting::new(violation, Some(rpc)) });
        }
        Halt::Rejected
    };
    let judge = |violations: Vec<Violation>| {
        let is_nothing = |rule| matches!(rule, Rule::ImportEmpty | Rule::ImportNull);
        match violations.iter().find(|violation| is_nothing(violation.rule)) {
            Some(violation) => Err(nothing_found(RPC, violation.clone())),
            None => caller.judge(RPC, violations),
        }
    };
    judge(contract::check_import_count(&reply.objects))?;
    let Some((type_name, object)) = reply.objects.into_iter().next() else {
        return Err(Halt::Rejected);
    };
    if type_name != resource.type_name() {
        return Err(Halt::Rejected);
    }
    let imported = resource.decode_object(RPC, object, true)?;
    judge(contract::check_imported(resource.block(), &imported.value))?;
    if by_identity && imported.identity.is_none() {
        let message = "was asked to import by identity, and returned none";
        caller.judge(RPC, [Violation::new(Rule::ImportIdentityMissing, message)])?;
    }
    let current = resource.read(&imported)?;
    if current.value.is_null() {
        let message = "imported the object, and then read it as gone";
        return Err(nothing_found(
            Rpc::ReadResource,
            Violation::new(Rule::ImportNotFound, message),
        ));
    }
    Ok(current)
}

fn generate(resource: &Resource<'_>, current: &Current) -> Flow<Value> {
    let caller = &resource.caller;
    if !caller.provider.schema.capabilities.generate_resource_config {
        return Ok(contract::generated_config(resource.block(), &current.value));
    }
    let state = resource.encode(&current.value)?;
    let config = caller.ask(GenerateResourceConfig { type_name: resource.type_name(), state })?;
    let config = caller.decode(Rpc::GenerateResourceConfig, &config, resource.block().ty())?;
    // Core writes this out as HCL and reads it back, which fills in what is absent.
    let written = Some(contract::normalize(resource.block(), &config));
    written.filter(|config| !config.is_null() && config.is_wholly_known()).ok_or(Halt::Rejected)
}

//! The calls on one managed object, each with core's checks of its reply.

use cty::{Text, Value};

use super::caller::Caller;
use super::error::{Flow, Halt};
use super::event::Event;
use super::ignored_failures::{Applied, dropped_object};
use super::lost_changes::Update;
use super::proposal::Proposal;
use super::state::{Current, History, Stored, without_removed_attributes};
use super::{lost_objects, markers};
use crate::contract::{self, Rule, Violation};
use crate::model::call::{
    ApplyResourceChange, Encoded, Object, PlanResourceChange, Planned, RawState, ReadResource,
    UpgradeResourceIdentity, UpgradeResourceState,
};
use crate::model::schema::{Block, IdentitySchema, Schema};
use crate::model::{Diagnostic, Operation, Reached, Rpc};
use crate::scenario::{Change, IgnoreChanges, Step};

pub(super) struct Resource<'a> {
    pub caller: Caller<'a>,
    pub schema: &'a Schema,
    pub provider_meta: Option<Encoded>,
}

/// An apply can fail and still return an object that must be saved.
pub(super) struct Aftermath {
    /// Absent when the stored object stays as it was. A null value means that it is gone.
    pub object: Option<Current>,
    pub flow: Flow,
}

impl<'a> Resource<'a> {
    pub fn block(&self) -> &'a Block {
        &self.schema.block
    }

    pub fn type_name(&self) -> Text {
        self.caller.subject().name.clone()
    }

    pub fn identity_schema(&self) -> Option<&'a IdentitySchema> {
        self.caller.provider.schema.identities.get(&self.caller.subject().name)
    }

    pub fn absent(&self) -> Current {
        Current::bare(self.block().null())
    }

    pub fn encode(&self, value: &Value) -> Flow<Encoded> {
        self.caller.encode(value, self.block().ty())
    }

    fn encode_object(&self, current: &Current) -> Flow<Object> {
        let identity = current.identity.as_ref().zip(self.identity_schema());
        Ok(Object {
            state: self.encode(&current.value)?,
            private: current.private.clone(),
            identity: identity
                .map(|(id, schema)| self.caller.encode(id, &schema.ty()))
                .transpose()?,
        })
    }

    pub fn decode_object(&self, rpc: Rpc, object: Object, may_be_unknown: bool) -> Flow<Current> {
        let value = self.caller.decode_object(rpc, &object.state, self.block())?;
        let identity = self.decode_identity(rpc, object.identity.as_ref(), may_be_unknown)?;
        Ok(Current { value, private: object.private, identity })
    }

    pub fn decode_identity(
        &self,
        rpc: Rpc,
        encoded: Option<&Encoded>,
        may_be_unknown: bool,
    ) -> Flow<Option<Value>> {
        let Some(encoded) = encoded else { return Ok(None) };
        let (identity, violations) =
            contract::check_identity(self.identity_schema(), encoded, may_be_unknown);
        self.caller.enforce(rpc, violations)?;
        Ok(identity.filter(|identity| !identity.is_null()))
    }

    /// Serializes an object as core saves it.
    pub fn store(&self, rpc: Rpc, current: &Current, history: History) -> Flow<Stored> {
        let value = contract::null_write_only(self.block(), &current.value.unknown_as_null());
        let json = cty::json::encode(&value, self.block().ty()).map_err(|error| {
            let message = format!("returned a state that can't be saved: {}", error.message);
            self.caller.condemn(rpc, Violation::new(Rule::StateUnsaveable, message).at(error.path))
        })?;
        let identity = current.identity.as_ref().zip(self.identity_schema());
        let identity = identity.and_then(|(identity, schema)| {
            let json = cty::json::encode(&identity.unknown_as_null(), &schema.ty()).ok()?;
            Some((schema.version, json.into()))
        });
        Ok(Stored {
            version: self.schema.version,
            raw: RawState { json: json.into(), ..RawState::default() },
            private: current.private.clone(),
            identity,
            tainted: false,
            value: Some(value),
            history,
        })
    }

    pub fn upgrade(&self, stored: &Stored) -> Flow<Current> {
        const RPC: Rpc = Rpc::UpgradeResourceState;
        let (version, current) = (stored.version, self.schema.version);
        if version > current {
            let message = format!("the state has schema version {version}, the provider {current}");
            return Err(self.caller.condemn(RPC, Violation::new(Rule::UpgradeFromNewer, message)));
        }
        let mut raw_state = stored.raw.clone();
        if version == current && stored.value.is_none() && !raw_state.json.is_empty() {
            raw_state.json = without_removed_attributes(&raw_state.json, self.block().ty());
        }
        let type_name = self.type_name();
        let call = UpgradeResourceState { type_name, version, raw_state };
        let upgraded = match stored.value {
            Some(_) if version == current => {
                self.caller.ask_once(call, stored.raw.json.clone(), |state| state)?
            }
            _ => self.caller.ask(call)?,
        };
        let value = self.caller.decode_object(RPC, &upgraded, self.block())?;
        self.caller.enforce(RPC, contract::check_upgrade(self.block(), &value))?;
        Ok(Current {
            value: value.unknown_as_null(),
            private: stored.private.clone(),
            identity: self.upgrade_identity(stored)?,
        })
    }

    fn upgrade_identity(&self, stored: &Stored) -> Flow<Option<Value>> {
        const RPC: Rpc = Rpc::UpgradeResourceIdentity;
        let Some((version, json)) = &stored.identity else { return Ok(None) };
        let Some(schema) = self.identity_schema().filter(|schema| *version < schema.version) else {
            return contract::check_stored_identity(self.identity_schema(), *version, json)
                .or_else(|violation| self.caller.enforce(RPC, [violation]).map(|()| None));
        };
        let upgraded = self.caller.ask(UpgradeResourceIdentity {
            type_name: self.type_name(),
            version: *version,
            raw_identity: RawState { json: json.clone(), ..RawState::default() },
        })?;
        let checked =
            upgraded.map(|encoded| contract::check_identity(Some(schema), &encoded, false));
        let message = match checked {
            Some((Some(identity), faults)) if faults.is_empty() && !identity.is_null() => {
                return Ok(Some(identity));
            }
            Some((_, faults)) if !faults.is_empty() => faults[0].message.clone(),
            _ => "returned no identity".to_owned(),
        };
        self.caller.enforce(RPC, [Violation::new(Rule::IdentityUpgradeInvalid, message)])?;
        Ok(None)
    }

    /// `operation` is `Import` for the read that completes one.
    pub fn read(&self, operation: Operation, current: &Current) -> Flow<Current> {
        const RPC: Rpc = Rpc::ReadResource;
        let reply = self.caller.send(
            Some(operation),
            ReadResource {
                type_name: self.type_name(),
                current: self.encode_object(current)?,
                provider_meta: self.provider_meta.clone(),
                capabilities: self.caller.capabilities(),
            },
        )?;
        let notice_vanished = |error| {
            let missed = lost_objects::vanished(&self.caller.requests(), &current.value, error);
            // A read that was still retrying might yet have noticed.
            self.caller.enforce(RPC, missed.filter(|_| !self.caller.was_stopped()))
        };
        if let Some(error) = first_error(&reply.diagnostics) {
            return notice_vanished(Some(error)).and(Err(Halt::Rejected));
        }
        if self.caller.is_deferred(RPC, reply.body.deferred)? {
            return Ok(current.clone());
        }
        let new = self.decode_object(RPC, reply.body.object, false)?;
        if !new.value.is_null() {
            notice_vanished(None)?;
        } else if operation == Operation::Read && !self.caller.was_stopped() {
            let has_warning = !reply.diagnostics.is_empty();
            self.caller.enforce(RPC, dropped_object(&self.caller.requests(), has_warning))?;
        }
        self.caller.enforce(RPC, contract::check_read(self.block(), &new.value))?;
        if !new.value.is_wholly_known() {
            return Err(Halt::Rejected);
        }
        if operation == Operation::Read || !new.value.is_null() {
            self.caller.completed(operation);
        }
        Ok(Current { value: contract::normalize(self.block(), &new.value), ..new })
    }

    /// Upgrades and reads. Without effects the stored values are taken as they are.
    pub fn refresh(&self, stored: &Stored, read: bool) -> Flow<Current> {
        let upgraded = self.upgrade(stored)?;
        if upgraded.value.is_null() || !read || self.caller.player.stage.no_apply {
            return Ok(upgraded);
        }
        self.read(Operation::Read, &upgraded)
    }

    fn request_plan(&self, prior: &Current, proposed: &Value, config: &Value) -> Flow<Planned> {
        self.caller.ask(PlanResourceChange {
            type_name: self.type_name(),
            prior: self.encode_object(prior)?,
            proposed_new_state: self.encode(proposed)?,
            config: self.encode(config)?,
            provider_meta: self.provider_meta.clone(),
            capabilities: self.caller.capabilities(),
        })
    }

    /// Validates and plans. `force_replace` stands for `replace_triggered_by`.
    pub fn plan(
        &self,
        prior: &Current,
        config: &Value,
        ignored: &IgnoreChanges,
        force_replace: bool,
    ) -> Flow<Proposal> {
        const RPC: Rpc = Rpc::PlanResourceChange;
        let (caller, block) = (&self.caller, self.block());
        caller.validate(block, config)?;
        let effective = ignoring(block, &prior.value, config, ignored);
        let proposed = contract::proposed_new(block, &prior.value, &effective);
        let reply = self.request_plan(prior, &proposed, &effective)?;
        if caller.is_deferred(RPC, reply.deferred)? {
            let planned = Current::bare(Value::unknown(block.ty().clone()));
            return Ok(Proposal { change: Change::Defer, planned, replace_paths: Vec::new() });
        }
        let is_create = prior.value.is_null();
        let mut planned = self.decode_object(RPC, reply.object, true)?;
        let legacy = reply.legacy_type_system;
        caller.enforce(
            RPC,
            contract::check_plan(block, &prior.value, &effective, &planned.value, legacy),
        )?;
        if legacy && !is_create {
            // The legacy SDK may undo what `ignore_changes` did, so core does it again.
            planned.value = match ignored {
                IgnoreChanges::All => prior.value.clone(),
                _ => ignoring(block, &prior.value, &planned.value, ignored),
            };
        }
        caller.reached(Reached::Planned, config);
        if is_create {
            caller
                .enforce(RPC, contract::check_planned_identity(planned.identity.as_ref(), true))?;
            caller.record(Event::PlannedCreate(planned.value.clone()));
            return Ok(Proposal { change: Change::Create, planned, replace_paths: Vec::new() });
        }
        let replace_paths =
            contract::replace_paths(block, &prior.value, &planned.value, &reply.requires_replace)
                .map_err(|violation| caller.condemn(RPC, violation))?;
        if !replace_paths.is_empty() {
            caller
                .record(Event::ForcedReplacement(caller.subject().clone(), replace_paths.clone()));
        }
        let change = if force_replace || !replace_paths.is_empty() {
            planned = self.plan_replacement(config, planned)?;
            Change::Replace
        } else if planned.value.equals(&prior.value) == Some(true) {
            Change::NoOp
        } else {
            Change::Update
        };
        let is_new = change == Change::Replace;
        caller.enforce(RPC, contract::check_planned_identity(planned.identity.as_ref(), is_new))?;
        Ok(Proposal { change, planned, replace_paths })
    }

    /// Core passes on the private data and the identity of the first plan.
    fn plan_replacement(&self, config: &Value, first: Current) -> Flow<Current> {
        const RPC: Rpc = Rpc::PlanResourceChange;
        let prior = Current { value: self.block().null(), ..first };
        let proposed = contract::proposed_new(self.block(), &prior.value, config);
        let reply = self.request_plan(&prior, &proposed, config)?;
        let planned = self.decode_object(RPC, reply.object, true)?;
        self.caller.enforce(RPC, contract::check_plan_shape(self.block(), &planned.value))?;
        Ok(planned)
    }

    pub fn plan_destroy(&self, prior: &Current) -> Flow<Current> {
        const RPC: Rpc = Rpc::PlanResourceChange;
        if !self.caller.provider.schema.capabilities.plan_destroy {
            return Ok(Current { private: prior.private.clone(), ..self.absent() });
        }
        let null = self.block().null();
        let reply = self.request_plan(prior, &null, &null)?;
        self.caller.is_deferred(RPC, reply.deferred)?;
        let planned = self.decode_object(RPC, reply.object, false)?;
        self.caller.enforce(RPC, contract::check_destroy_plan(self.block(), &planned.value))?;
        Ok(Current { value: null, ..planned })
    }

    fn lost_changes(
        &self,
        operation: Operation,
        prior: &Value,
        config: &Value,
        diagnostics: &[Diagnostic],
    ) -> Vec<Violation> {
        let (caller, session) = (&self.caller, self.caller.player.session);
        let overlaps = caller.player.scenario.steps.iter().any(Step::overlaps);
        if operation != Operation::Update
            || caller.was_stopped()
            || overlaps
            || !session.has_simulated()
        {
            return Vec::new();
        }
        let all = session.since(0);
        let (earlier, own) = all.split_at(all.len().saturating_sub(caller.requests().len()));
        let update = Update { block: self.block(), prior, config, earlier, own };
        match first_error(diagnostics) {
            Some(error) => Vec::from_iter(update.out_of_reach(error)),
            // A warning may say that the change has no effect.
            None if diagnostics.is_empty() => update.unsent(),
            None => Vec::new(),
        }
    }

    pub fn apply(&self, prior: &Value, planned: &Current, config: &Value) -> Flow<Aftermath> {
        const RPC: Rpc = Rpc::ApplyResourceChange;
        let (caller, block) = (&self.caller, self.block());
        let operation = match (prior.is_null(), config.is_null()) {
            (true, _) => Operation::Create,
            (_, true) => Operation::Delete,
            _ => Operation::Update,
        };
        let reply = caller.send(
            Some(operation),
            ApplyResourceChange {
                type_name: self.type_name(),
                prior_state: self.encode(prior)?,
                planned: self.encode_object(planned)?,
                config: self.encode(config)?,
                provider_meta: self.provider_meta.clone(),
            },
        )?;
        let (failed, legacy) = (reply.has_errors(), reply.body.legacy_type_system);
        let new = self.decode_object(RPC, reply.body.object, false)?;
        // Core lets the legacy SDK plan null for a create or an update, and still wants an object.
        let promised = if planned.value.is_null() { config } else { &planned.value };
        let mut violations = contract::check_apply(block, promised, &new.value, legacy, failed);
        if let Some(error) = first_error(&reply.diagnostics)
            && prior.is_null()
            && new.value.is_null()
        {
            violations.extend(lost_objects::orphan(&caller.requests(), error));
        }
        if !failed && !caller.was_stopped() {
            let has_warning = !reply.diagnostics.is_empty();
            let applied = Applied { operation, prior, planned: &planned.value, has_warning };
            violations.extend(applied.swallowed_error(&caller.requests()));
        }
        violations.extend(self.lost_changes(operation, prior, config, &reply.diagnostics));
        if !violations.is_empty() && caller.player.session.has_simulated() {
            let echoed = markers::echoed(block, config, &caller.player.session.since(0));
            violations.iter_mut().for_each(|it| it.is_echoed = echoed.contains(&it.path));
        }
        let is_unusable = violations.iter().any(|found| found.rule == Rule::ApplyWrongType);
        let enforced = caller.enforce(RPC, violations);
        let flow = if failed { Err(Halt::Rejected) } else { enforced };
        if flow.is_ok() {
            caller.completed(operation);
        }
        let keeps_prior = is_unusable || (flow.is_err() && new.value.is_null());
        Ok(Aftermath { object: Some(new).filter(|_| !keeps_prior), flow })
    }
}

/// Providers list their errors in any order.
fn first_error(diagnostics: &[Diagnostic]) -> Option<&Diagnostic> {
    diagnostics.iter().filter(|diagnostic| diagnostic.is_error()).min()
}

fn ignoring(block: &Block, prior: &Value, config: &Value, ignored: &IgnoreChanges) -> Value {
    match ignored {
        IgnoreChanges::None => config.clone(),
        _ if prior.is_null() => config.clone(),
        IgnoreChanges::All => contract::apply_ignore_changes(block, prior, config, None),
        IgnoreChanges::Paths(paths) => {
            contract::apply_ignore_changes(block, prior, config, Some(paths))
        }
    }
}

//! Data sources, ephemeral resources, lists and actions.

use std::sync::Arc;
use std::time::{Duration, Instant};

use bytes::Bytes;
use cty::{Type, Value};

use super::caller::{Caller, Culprit};
use super::phase::{Moment, Phase};
use super::plan::Intent;
use super::pool::{Process, lock};
use super::resource::Proposal;
use super::scope::Slot;
use super::state::Current;
use super::{Flow, state_store};
use crate::contract::{self, Rule, Violation};
use crate::model::call::{
    CloseEphemeralResource, Deferred, Encoded, InvokeAction, ListEvent, ListResource,
    OpenEphemeralResource, PlanAction, ReadDataSource, RenewEphemeralResource,
};
use crate::model::schema::Block;
use crate::model::{Kind, Reached, Rpc, Subject};
use crate::scenario::{Change, Declaration, Span};

const DEFAULT_LIST_LIMIT: i64 = 100;

/// How long OpenTofu waits for an ephemeral resource to close.
const CLOSE_DEADLINE: Duration = Duration::from_secs(10);

pub(super) struct OpenEphemeral {
    subject: Subject,
    span: Span,
    process: Arc<Process>,
    private: Option<Bytes>,
}

/// The configuration, with what the provider will fill in unknown.
fn not_read_yet(block: &Block, config: &Value) -> Value {
    let entries = config.entries().into_iter().flat_map(|entries| entries.iter());
    Value::object(entries.map(|(name, value)| {
        let computed = block.attributes.get(name).is_some_and(|attribute| attribute.computed);
        let is_open = computed && value.is_null();
        (name.clone(), if is_open { Value::unknown(value.ty()) } else { value.clone() })
    }))
}

impl Phase<'_> {
    /// Reads a data source, or puts that off until the apply.
    pub fn plan_data(
        &self,
        declaration: &Declaration,
        config: Value,
        must_wait: bool,
    ) -> Flow<Intent> {
        const RPC: Rpc = Rpc::ReadDataSource;
        let (caller, block) = (self.caller_for(declaration)?, self.block_of(declaration)?);
        let encoded = caller.validate(block, &config)?;
        let (change, value) = if must_wait || !config.is_wholly_known() {
            (Change::Read, not_read_yet(block, &config))
        } else {
            let read = caller.ask(ReadDataSource {
                type_name: caller.subject().name.clone(),
                config: encoded,
                provider_meta: self.provider_meta(&caller)?,
                capabilities: caller.capabilities(),
            })?;
            if caller.is_deferred(RPC, read.deferred)? {
                (Change::Defer, not_read_yet(block, &config))
            } else {
                let state = caller.decode_object(RPC, &read.state, block)?;
                caller.judge(RPC, contract::check_data(block, &state))?;
                caller.reached(Reached::Applied, &config);
                (Change::NoOp, state)
            }
        };
        let proposal =
            Proposal { change, planned: Current::bare(value), replace_paths: Vec::new() };
        Ok(Intent { proposal, prior: block.null(), config })
    }

    /// Does this phase's work on a block that has no place in the plan.
    pub fn run_unmanaged(
        &self,
        declaration: &Declaration,
        slot: &Slot<'_>,
        config: &Value,
    ) -> Flow<Value> {
        let block = self.block_of(declaration)?;
        match declaration.address.subject.kind {
            Kind::Ephemeral => self.open_ephemeral(declaration, block, config),
            Kind::List => self.list(declaration, slot, config),
            Kind::Action => self.act(&self.caller_for(declaration)?, block, config),
            Kind::StateStore => {
                let caller = self.caller_for(declaration)?;
                state_store::exercise(&caller, block, config, self.moment == Moment::Apply)
            }
            _ => Ok(config.clone()),
        }
    }

    fn open_ephemeral(
        &self,
        declaration: &Declaration,
        block: &Block,
        config: &Value,
    ) -> Flow<Value> {
        const RPC: Rpc = Rpc::OpenEphemeralResource;
        let caller = self.caller_for(declaration)?;
        let encoded = caller.validate(block, config)?;
        if !config.is_wholly_known() {
            return Ok(not_read_yet(block, config));
        }
        let type_name = caller.subject().name.clone();
        let opened = caller.ask(OpenEphemeralResource {
            type_name: type_name.clone(),
            config: encoded,
            capabilities: caller.capabilities(),
        })?;
        if opened.deferred.is_some() {
            if caller.capabilities().deferral_allowed {
                return Ok(not_read_yet(block, config));
            }
            // Terraform checks every other reply for this.
            let message = "deferred the opening, though the request did not allow that";
            let violation = Violation::new(Rule::DeferralNotAllowed, message);
            caller.judge(RPC, [Violation { doubtful: true, ..violation }])?;
        }
        let mut private = opened.lease.private;
        // One renewal stands for a run that lasts until the lease ends.
        let renewed = opened
            .lease
            .renew_at
            .map(|_| caller.ask(RenewEphemeralResource { type_name, private: private.clone() }));
        if let Some(Ok(lease)) = &renewed {
            private = lease.private.clone();
        }
        lock(&self.open_ephemerals).push(OpenEphemeral {
            subject: caller.subject().clone(),
            span: declaration.span.clone(),
            process: caller.process.clone(),
            private,
        });
        renewed.transpose()?;
        let result = caller.decode_object(RPC, &opened.result, block)?;
        caller.judge(RPC, contract::check_ephemeral(block, config, &result))?;
        caller.reached(Reached::Applied, config);
        Ok(result)
    }

    pub fn close_ephemerals(&self) -> Flow {
        let open = std::mem::take(&mut *lock(&self.open_ephemerals));
        let mut verdict = Ok(());
        for OpenEphemeral { subject, span, process, private } in open.into_iter().rev() {
            if !process.plugin.is_usable() {
                continue;
            }
            let provider = self.player.stage.provider_named(&process.role.name.name, &span)?;
            let type_name = subject.name.clone();
            let culprit = Culprit { subject, span: &span, body: None };
            let caller = Caller::new(self.player, provider, process, culprit);
            let started = Instant::now();
            verdict = verdict.and(caller.ask(CloseEphemeralResource { type_name, private }));
            if started.elapsed() >= CLOSE_DEADLINE && !self.player.was_interrupted() {
                let message = format!("had not answered Close after {CLOSE_DEADLINE:?}");
                let violation = Violation::new(Rule::EphemeralCloseSlow, message);
                verdict = verdict.and(caller.judge(Rpc::CloseEphemeralResource, [violation]));
            }
        }
        verdict
    }

    /// Validates a list block, and gives the request that would run it.
    pub fn validate_list(
        &self,
        declaration: &Declaration,
        slot: &Slot<'_>,
        config: &Value,
    ) -> Flow<ListResource> {
        let caller = self.caller_for(declaration)?;
        let option = |expr: &Option<_>, ty: Type| -> Flow<(Value, Encoded)> {
            let given = expr.as_ref().map(|expr| slot.evaluate_as(expr, &ty)).transpose()?;
            let value = given.unwrap_or(Value::Null(ty.clone()));
            let encoded = caller.encode(&value, &ty)?;
            Ok((value, encoded))
        };
        let (include, encoded_include) = option(&declaration.meta.include_resource, Type::Bool)?;
        let (limit, encoded_limit) = option(&declaration.meta.limit, Type::Number)?;
        let options = Some((encoded_include, encoded_limit));
        Ok(ListResource {
            type_name: caller.subject().name.clone(),
            config: caller.validate_with(self.block_of(declaration)?, config, options)?,
            include_resource_object: include.as_bool().unwrap_or(false),
            limit: limit.as_number().and_then(|limit| limit.to_i64()).unwrap_or(DEFAULT_LIST_LIMIT),
        })
    }

    /// Gives an object whose `data` holds each result's `identity` and `state`.
    fn list(&self, declaration: &Declaration, slot: &Slot<'_>, config: &Value) -> Flow<Value> {
        const RPC: Rpc = Rpc::ListResource;
        let request = self.validate_list(declaration, slot, config)?;
        if !config.is_wholly_known() {
            return Ok(Value::unknown(Type::Dynamic));
        }
        let caller = self.caller_for(declaration)?;
        let schema = &caller.provider.schema;
        let identity_schema = schema.identities.get(&request.type_name);
        let listed = schema.types.get(&Subject::new(Kind::Resource, request.type_name.clone()));
        let events = caller.ask(request)?;
        caller.judge(RPC, contract::check_list(identity_schema.is_some(), &events))?;
        let result = |event: &ListEvent| -> Flow<Value> {
            let mut parts = Vec::new();
            if let Some((encoded, schema)) = event.identity.as_ref().zip(identity_schema) {
                let (identity, mut violations) =
                    contract::check_identity(Some(schema), encoded, false);
                // Terraform only decodes a listed identity.
                violations
                    .iter_mut()
                    .for_each(|it| it.doubtful |= it.rule == Rule::IdentityUnknown);
                caller.judge(RPC, violations)?;
                parts.extend(identity.map(|identity| ("identity", identity)));
            }
            if let Some((encoded, schema)) = event.resource_object.as_ref().zip(listed) {
                parts.push(("state", caller.decode_object(RPC, encoded, &schema.block)?));
            }
            Ok(Value::object(parts))
        };
        let results = events.iter().filter(|event| event.identity.is_some()).map(result);
        let data = Value::tuple(results.collect::<Flow<Vec<_>>>()?);
        caller.reached(Reached::Applied, config);
        Ok(Value::object([("data", data)]))
    }

    fn act(&self, caller: &Caller<'_>, block: &Block, config: &Value) -> Flow<Value> {
        let encoded = caller.validate(block, config)?;
        let (type_name, capabilities) = (caller.subject().name.clone(), caller.capabilities());
        let plan =
            PlanAction { type_name: type_name.clone(), config: encoded.clone(), capabilities };
        if let Some(reason) = caller.ask(plan)? {
            if !capabilities.deferral_allowed || reason != Deferred::PROVIDER_CONFIG_UNKNOWN {
                let message =
                    format!("deferred an action for reason {}, which wasn't allowed", reason.0);
                caller.judge(
                    Rpc::PlanAction,
                    [Violation::new(Rule::ActionDeferralInvalid, message)],
                )?;
            }
            return Ok(config.clone());
        }
        caller.reached(Reached::Planned, config);
        if self.moment == Moment::Apply && config.is_wholly_known() {
            let events = caller.ask(InvokeAction { type_name, config: encoded, capabilities })?;
            caller.judge(Rpc::InvokeAction, contract::check_action_events(&events))?;
            caller.reached(Reached::Applied, config);
        }
        Ok(config.clone())
    }
}

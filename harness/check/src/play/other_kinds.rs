//! Data sources, lists and actions.

use cty::{Type, Value};

use super::caller::Caller;
use super::error::Flow;
use super::phase::{Moment, Phase};
use super::proposal::{Intent, Proposal, not_read_yet};
use super::scope::Slot;
use super::state::Current;
use super::{configure, ephemeral, state_store};
use crate::contract::{self, Rule, Violation};
use crate::model::call::{
    Deferred, Encoded, InvokeAction, ListEvent, ListResource, PlanAction, ReadDataSource,
};
use crate::model::schema::Block;
use crate::model::{Kind, Operation, Reached, Rpc, Subject};
use crate::scenario::{Change, Declaration};

const DEFAULT_LIST_LIMIT: i64 = 100;

/// Reads a data source, or puts that off until the apply.
pub(super) fn plan_data(
    phase: &Phase<'_>,
    declaration: &Declaration,
    config: Value,
    must_wait: bool,
) -> Flow<Intent> {
    const RPC: Rpc = Rpc::ReadDataSource;
    let (caller, block) =
        (configure::caller_for(phase, declaration)?, phase.block_of(declaration)?);
    let encoded = caller.validate(block, &config)?;
    let (change, value) = if must_wait || !config.is_wholly_known() {
        (Change::Read, not_read_yet(block, &config))
    } else {
        let read = caller.perform(
            Operation::Read,
            ReadDataSource {
                type_name: caller.subject().name.clone(),
                config: encoded,
                provider_meta: configure::provider_meta(phase, &caller)?,
                capabilities: caller.capabilities(),
            },
        )?;
        if caller.is_deferred(RPC, read.deferred)? {
            (Change::Defer, not_read_yet(block, &config))
        } else {
            let state = caller.decode_object(RPC, &read.state, block)?;
            caller.enforce(RPC, contract::check_data(block, &state))?;
            caller.completed(Operation::Read);
            (Change::NoOp, state)
        }
    };
    let proposal = Proposal { change, planned: Current::bare(value), replace_paths: Vec::new() };
    Ok(Intent { proposal, prior: block.null(), config })
}

/// Does this phase's work on a block that has no place in the plan.
pub(super) fn run_unmanaged(
    phase: &Phase<'_>,
    declaration: &Declaration,
    slot: &Slot<'_>,
    config: &Value,
) -> Flow<Value> {
    let block = phase.block_of(declaration)?;
    match declaration.address.subject.kind {
        Kind::Ephemeral => ephemeral::open(phase, declaration, block, config),
        Kind::List => list(phase, declaration, slot, config),
        Kind::Action => act(phase, &configure::caller_for(phase, declaration)?, block, config),
        Kind::StateStore => {
            let caller = configure::caller_for(phase, declaration)?;
            state_store::exercise(&caller, block, config, phase.moment == Moment::Apply)
        }
        _ => Ok(config.clone()),
    }
}

/// Validates a list block, and gives the request that would run it.
pub(super) fn validate_list(
    phase: &Phase<'_>,
    declaration: &Declaration,
    slot: &Slot<'_>,
    config: &Value,
) -> Flow<ListResource> {
    let caller = configure::caller_for(phase, declaration)?;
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
        config: caller.validate_with(phase.block_of(declaration)?, config, options)?,
        include_resource_object: include.as_bool().unwrap_or(false),
        limit: limit.as_number().and_then(|limit| limit.to_i64()).unwrap_or(DEFAULT_LIST_LIMIT),
    })
}

/// Gives an object whose `data` holds each result's `identity` and `state`.
fn list(
    phase: &Phase<'_>,
    declaration: &Declaration,
    slot: &Slot<'_>,
    config: &Value,
) -> Flow<Value> {
    const RPC: Rpc = Rpc::ListResource;
    let request = validate_list(phase, declaration, slot, config)?;
    if !config.is_wholly_known() {
        return Ok(Value::unknown(Type::Dynamic));
    }
    let caller = configure::caller_for(phase, declaration)?;
    let schema = &caller.provider.schema;
    let identity_schema = schema.identities.get(&request.type_name);
    let listed = schema.types.get(&Subject::new(Kind::Resource, request.type_name.clone()));
    let events = caller.perform(Operation::List, request)?;
    caller.enforce(RPC, contract::check_list(identity_schema.is_some(), &events))?;
    let result = |event: &ListEvent| -> Flow<Value> {
        let mut parts = Vec::new();
        if let Some((encoded, schema)) = event.identity.as_ref().zip(identity_schema) {
            let (identity, mut violations) = contract::check_identity(Some(schema), encoded, false);
            // Terraform only decodes a listed identity.
            violations.iter_mut().for_each(|it| it.doubtful |= it.rule == Rule::IdentityUnknown);
            caller.enforce(RPC, violations)?;
            parts.extend(identity.map(|identity| ("identity", identity)));
        }
        if let Some((encoded, schema)) = event.resource_object.as_ref().zip(listed) {
            parts.push(("state", caller.decode_object(RPC, encoded, &schema.block)?));
        }
        Ok(Value::object(parts))
    };
    let results = events.iter().filter(|event| event.identity.is_some()).map(result);
    let data = Value::tuple(results.collect::<Flow<Vec<_>>>()?);
    caller.completed(Operation::List);
    Ok(Value::object([("data", data)]))
}

fn act(phase: &Phase<'_>, caller: &Caller<'_>, block: &Block, config: &Value) -> Flow<Value> {
    let encoded = caller.validate(block, config)?;
    let (type_name, capabilities) = (caller.subject().name.clone(), caller.capabilities());
    let plan = PlanAction { type_name: type_name.clone(), config: encoded.clone(), capabilities };
    if let Some(reason) = caller.ask(plan)? {
        if !capabilities.deferral_allowed || reason != Deferred::PROVIDER_CONFIG_UNKNOWN {
            let message =
                format!("deferred an action for reason {}, which wasn't allowed", reason.0);
            caller
                .enforce(Rpc::PlanAction, [Violation::new(Rule::ActionDeferralInvalid, message)])?;
        }
        return Ok(config.clone());
    }
    caller.reached(Reached::Planned, config);
    if phase.moment == Moment::Apply && config.is_wholly_known() {
        let events = caller.perform(
            Operation::Invoke,
            InvokeAction { type_name, config: encoded, capabilities },
        )?;
        caller.enforce(Rpc::InvokeAction, contract::check_action_events(&events))?;
        caller.completed(Operation::Invoke);
    }
    Ok(config.clone())
}

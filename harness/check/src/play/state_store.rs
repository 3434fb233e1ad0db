//! State stores: one workspace is locked, written, read, unlocked and deleted.

use cty::Value;

use super::caller::Caller;
use super::error::{Flow, Halt};
use crate::contract::{self, Rule, Violation};
use crate::model::call::{
    ConfigureStateStore, DeleteState, GetStates, LockState, ReadStateBytes, UnlockState,
    WriteStateBytes,
};
use crate::model::schema::Block;
use crate::model::{Operation, Reached, Rpc};

/// What core offers.
const OFFERED_CHUNK_SIZE: i64 = 8 << 20;

/// Enough to span chunks of a size that a provider chose small.
const MAX_PADDING: usize = 1 << 20;

/// No one keeps real state under this name, so a live run can't overwrite any.
const WORKSPACE: &str = "provider-check-scratch";

pub(super) fn exercise(
    caller: &Caller<'_>,
    block: &Block,
    config: &Value,
    write: bool,
) -> Flow<Value> {
    let encoded = caller.validate(block, config)?;
    if !config.is_wholly_known() {
        return Ok(config.clone());
    }
    let type_name = || caller.subject().name.clone();
    let chunk_size = caller.ask(ConfigureStateStore {
        type_name: type_name(),
        config: encoded,
        chunk_size: OFFERED_CHUNK_SIZE,
    })?;
    let violations = contract::check_chunk_size(chunk_size);
    let is_usable = violations.is_empty();
    caller.enforce(Rpc::ConfigureStateStore, violations)?;
    if !is_usable {
        return Err(Halt::Rejected);
    }
    caller.reached(Reached::Planned, config);
    let workspaces = caller.perform(Operation::Write, GetStates { type_name: type_name() })?;
    if write {
        let state_id = || WORKSPACE.to_owned();
        let operation = "OperationTypeApply".to_owned();
        let lock_id =
            caller.ask(LockState { type_name: type_name(), state_id: state_id(), operation })?;
        let written = write_and_read(caller, chunk_size);
        let unlocked =
            caller.ask(UnlockState { type_name: type_name(), state_id: state_id(), lock_id });
        let deleted = caller.ask(DeleteState { type_name: type_name(), state_id: state_id() });
        written.and(unlocked).and(deleted)?;
        caller.completed(Operation::Write);
    }
    Ok(Value::object([("workspaces", Value::tuple(workspaces.into_iter().map(Value::string)))]))
}

fn write_and_read(caller: &Caller<'_>, chunk_size: i64) -> Flow {
    const RPC: Rpc = Rpc::ReadStateBytes;
    let (type_name, state_id) = (caller.subject().name.clone(), WORKSPACE.to_owned());
    let size = usize::try_from(chunk_size).unwrap_or(1).max(1);
    let padding = "x".repeat(size.saturating_mul(2).min(MAX_PADDING));
    let state = format!(r#"{{"version":4,"serial":1,"lineage":"{padding}","resources":[]}}"#);
    caller.perform(
        Operation::Write,
        WriteStateBytes {
            type_name: type_name.clone(),
            state_id: state_id.clone(),
            bytes: state.clone().into(),
            chunk_size: size,
        },
    )?;
    let chunks = caller.ask(ReadStateBytes { type_name, state_id })?;
    let mut violations = contract::check_chunks(chunk_size, &chunks);
    let read: Vec<u8> = chunks.iter().flat_map(|chunk| chunk.bytes.iter().copied()).collect();
    if violations.is_empty() && read != state.as_bytes() {
        let message = "read back other bytes than were just written";
        violations.push(Violation::new(Rule::StoreChunksInconsistent, message));
    }
    caller.enforce(RPC, violations)
}

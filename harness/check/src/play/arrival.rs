//! How an object comes to an address without being created there: by an import or a move.

use bytes::Bytes;
use cty::Value;

use super::error::{Flow, Halt};
use super::event::Breach;
use super::resource::Resource;
use super::state::{Current, Stored};
use super::typist::with_optional_attributes;
use crate::contract::{self, Rule, Violation};
use crate::model::call::{
    GenerateResourceConfig, ImportResourceState, MoveResourceState, RawState,
};
use crate::model::{Operation, Rpc, Subject};
use crate::scenario::{Instance, SourceError};

pub(super) struct Arrival {
    pub to: Instance,
    pub how: Route,
}

pub(super) enum Route {
    Import { key: Key, exists: bool, generate_config: bool },
    Move { from: Instance },
}

pub(super) enum Key {
    Id(String),
    Identity(Value),
}

/// Has the provider turn an object of another type into one of this resource.
pub(super) fn convert(resource: &Resource<'_>, from: &Subject, stored: Stored) -> Flow<Stored> {
    const RPC: Rpc = Rpc::MoveResourceState;
    let caller = &resource.caller;
    if !caller.provider.schema.capabilities.move_resource_state {
        let message = "does not announce the capability `move_resource_state`";
        caller.enforce(RPC, [Violation::new(Rule::MoveUnsupported, message)])?;
    }
    let source = caller.player.stage.provider_of(from, caller.culprit.span);
    let address = source.map_or("hashicorp/terraform", |provider| &provider.address);
    let host = if address.matches('/').count() == 1 { "registry.terraform.io/" } else { "" };
    let raw = |json: &Bytes| RawState { json: json.clone(), ..RawState::default() };
    let moved = caller.ask(MoveResourceState {
        source_provider_address: format!("{host}{address}"),
        source_type_name: from.name.clone(),
        source_schema_version: stored.version,
        source_state: stored.raw.clone(),
        source_private: stored.private.clone(),
        source_identity: stored.identity.as_ref().map(|(_, json)| raw(json)),
        source_identity_schema_version: stored.identity.as_ref().map_or(0, |(at, _)| *at),
        target_type_name: resource.type_name(),
    })?;
    let current = resource.decode_object(RPC, moved, false)?;
    caller.enforce(RPC, contract::check_move(resource.block(), &current.value))?;
    resource.store(RPC, &current, stored.history)
}

pub(super) fn import_object(resource: &Resource<'_>, key: &Key, exists: bool) -> Flow<Current> {
    const RPC: Rpc = Rpc::ImportResourceState;
    let caller = &resource.caller;
    let (id, identity) = match key {
        Key::Id(id) => (id.clone(), None),
        Key::Identity(identity) => {
            let refuse = |why: String| SourceError::new(why, caller.culprit.span);
            let schema = resource.identity_schema();
            let ty = schema.ok_or_else(|| refuse("this type has no identity".into()))?.ty();
            let identity = cty::convert(identity, &with_optional_attributes(&ty))
                .map_err(|error| refuse(format!("the identity doesn't fit its schema: {error}")))?;
            (String::new(), Some(caller.encode(&identity, &ty)?))
        }
    };
    let by_identity = identity.is_some();
    let capabilities = caller.capabilities();
    let reply = caller.perform(
        Operation::Import,
        ImportResourceState { type_name: resource.type_name(), id, identity, capabilities },
    )?;
    if caller.is_deferred(RPC, reply.deferred)? {
        return Err(Halt::Rejected);
    }
    let nothing_found = |rpc, violation| {
        caller.player.report(Breach { presumes_object: !exists, ..caller.breach(rpc, violation) });
        Halt::Rejected
    };
    let enforce = |violations: Vec<Violation>| {
        let is_nothing = |rule| matches!(rule, Rule::ImportEmpty | Rule::ImportNull);
        match violations.iter().find(|violation| is_nothing(violation.rule)) {
            Some(violation) => Err(nothing_found(RPC, violation.clone())),
            None => caller.enforce(RPC, violations),
        }
    };
    enforce(contract::check_import_count(&reply.objects))?;
    let Some((type_name, object)) = reply.objects.into_iter().next() else {
        return Err(Halt::Rejected);
    };
    if type_name != resource.type_name() {
        return Err(Halt::Rejected);
    }
    let imported = resource.decode_object(RPC, object, true)?;
    enforce(contract::check_imported(resource.block(), &imported.value))?;
    if by_identity && imported.identity.is_none() {
        let message = "was asked to import by identity, and returned none";
        caller.enforce(RPC, [Violation::new(Rule::ImportIdentityMissing, message)])?;
    }
    let current = resource.read(Operation::Import, &imported)?;
    if current.value.is_null() {
        let message = "imported the object, and then read it as gone";
        return Err(nothing_found(
            Rpc::ReadResource,
            Violation::new(Rule::ImportNotFound, message),
        ));
    }
    Ok(current)
}

pub(super) fn generate(resource: &Resource<'_>, current: &Current) -> Flow<Value> {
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

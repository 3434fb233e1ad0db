//! The calls with one request and one reply.

use bytes::Bytes;
use cty::Text;
use proto::v6;

use super::parts::*;
use super::{Wire, decode_only, encode};
use crate::model::Kind;
#[cfg(test)]
use crate::model::Subject;
use crate::model::call::*;

/// Takes the call, its module in the protocol, its request's fields, and its reply's body.
macro_rules! unary {
    ($name:ident, $module:ident, |$call:ident| $request:tt, |$response:ident| $body:expr) => {
        impl Wire for $name {
            fn requests(&self) -> Result<Vec<Bytes>, String> {
                let $call = self;
                Ok(vec![encode(&v6::$module::Request $request)])
            }

            fn reply(&self, messages: Vec<Bytes>, _: u8) -> Result<Reply<Self::Body>, String> {
                let $response: v6::$module::Response = decode_only(messages)?;
                Ok(reply($response.diagnostics, $body))
            }
        }
    };
}

unary! { ConfigureProvider, configure_provider, |call| {
    terraform_version: call.terraform_version.clone(),
    config: send_value(&call.config),
    client_capabilities: send_capabilities(call.capabilities),
}, |response| () }

unary! { UpgradeResourceState, upgrade_resource_state, |call| {
    type_name: call.type_name.to_string(),
    version: call.version,
    raw_state: send_raw_state(&call.raw_state),
}, |response| value(response.upgraded_state) }

unary! { UpgradeResourceIdentity, upgrade_resource_identity, |call| {
    type_name: call.type_name.to_string(),
    version: call.version,
    raw_identity: send_raw_state(&call.raw_identity),
}, |response| identity(response.upgraded_identity) }

unary! { ReadResource, read_resource, |call| {
    type_name: call.type_name.to_string(),
    current_state: send_value(&call.current.state),
    private: call.current.private.clone(),
    current_identity: send_identity(&call.current.identity),
    provider_meta: send_optional(&call.provider_meta),
    client_capabilities: send_capabilities(call.capabilities),
}, |response| Read {
    object: object(response.new_state, response.private, response.new_identity),
    deferred: deferred(response.deferred),
} }

unary! { PlanResourceChange, plan_resource_change, |call| {
    type_name: call.type_name.to_string(),
    prior_state: send_value(&call.prior.state),
    prior_private: call.prior.private.clone(),
    prior_identity: send_identity(&call.prior.identity),
    proposed_new_state: send_value(&call.proposed_new_state),
    config: send_value(&call.config),
    provider_meta: send_optional(&call.provider_meta),
    client_capabilities: send_capabilities(call.capabilities),
}, |response| Planned {
    object: object(response.planned_state, response.planned_private, response.planned_identity),
    requires_replace: response.requires_replace.into_iter().map(path).collect(),
    legacy_type_system: response.legacy_type_system,
    deferred: deferred(response.deferred),
} }

unary! { ApplyResourceChange, apply_resource_change, |call| {
    type_name: call.type_name.to_string(),
    prior_state: send_value(&call.prior_state),
    planned_state: send_value(&call.planned.state),
    planned_private: call.planned.private.clone(),
    planned_identity: send_identity(&call.planned.identity),
    config: send_value(&call.config),
    provider_meta: send_optional(&call.provider_meta),
}, |response| Applied {
    object: object(response.new_state, response.private, response.new_identity),
    legacy_type_system: response.legacy_type_system,
} }

unary! { ImportResourceState, import_resource_state, |call| {
    type_name: call.type_name.to_string(),
    id: call.id.clone(),
    identity: send_identity(&call.identity),
    client_capabilities: send_capabilities(call.capabilities),
}, |response| Imported {
    objects: response.imported_resources.into_iter().map(imported).collect(),
    deferred: deferred(response.deferred),
} }

unary! { MoveResourceState, move_resource_state, |call| {
    source_provider_address: call.source_provider_address.clone(),
    source_type_name: call.source_type_name.to_string(),
    source_schema_version: call.source_schema_version,
    source_state: send_raw_state(&call.source_state),
    source_private: call.source_private.clone(),
    source_identity: call.source_identity.as_ref().and_then(send_raw_state),
    source_identity_schema_version: call.source_identity_schema_version,
    target_type_name: call.target_type_name.to_string(),
}, |response| object(response.target_state, response.target_private, response.target_identity) }

unary! { GenerateResourceConfig, generate_resource_config, |call| {
    type_name: call.type_name.to_string(),
    state: send_value(&call.state),
}, |response| value(response.config) }

unary! { ReadDataSource, read_data_source, |call| {
    type_name: call.type_name.to_string(),
    config: send_value(&call.config),
    provider_meta: send_optional(&call.provider_meta),
    client_capabilities: send_capabilities(call.capabilities),
}, |response| DataRead {
    state: value(response.state),
    deferred: deferred(response.deferred),
} }

unary! { OpenEphemeralResource, open_ephemeral_resource, |call| {
    type_name: call.type_name.to_string(),
    config: send_value(&call.config),
    client_capabilities: send_capabilities(call.capabilities),
}, |response| Opened {
    result: value(response.result),
    lease: lease(response.renew_at, response.private),
    deferred: deferred(response.deferred),
} }

unary! { RenewEphemeralResource, renew_ephemeral_resource, |call| {
    type_name: call.type_name.to_string(),
    private: call.private.clone(),
}, |response| lease(response.renew_at, response.private) }

unary! { CloseEphemeralResource, close_ephemeral_resource, |call| {
    type_name: call.type_name.to_string(),
    private: call.private.clone(),
}, |response| () }

unary! { PlanAction, plan_action, |call| {
    action_type: call.type_name.to_string(),
    config: send_value(&call.config),
    client_capabilities: send_capabilities(call.capabilities),
}, |response| deferred(response.deferred) }

unary! { ConfigureStateStore, configure_state_store, |call| {
    type_name: call.type_name.to_string(),
    config: send_value(&call.config),
    capabilities: Some(v6::StateStoreClientCapabilities { chunk_size: call.chunk_size }),
}, |response| response.capabilities.unwrap_or_default().chunk_size }

unary! { LockState, lock_state, |call| {
    type_name: call.type_name.to_string(),
    state_id: call.state_id.clone(),
    operation: call.operation.clone(),
}, |response| response.lock_id }

unary! { UnlockState, unlock_state, |call| {
    type_name: call.type_name.to_string(),
    state_id: call.state_id.clone(),
    lock_id: call.lock_id.clone(),
}, |response| () }

unary! { GetStates, get_states, |call| {
    type_name: call.type_name.to_string(),
}, |response| response.state_ids }

unary! { DeleteState, delete_state, |call| {
    type_name: call.type_name.to_string(),
    state_id: call.state_id.clone(),
}, |response| () }

fn imported(resource: v6::import_resource_state::ImportedResource) -> (Text, Object) {
    (resource.type_name.into(), object(resource.state, resource.private, resource.identity))
}

#[cfg(test)]
impl Wire for GetMetadata {
    fn requests(&self) -> Result<Vec<Bytes>, String> {
        Ok(vec![Bytes::new()])
    }

    fn reply(&self, messages: Vec<Bytes>, _: u8) -> Result<Reply<Self::Body>, String> {
        let response: v6::get_metadata::Response = decode_only(messages)?;
        let names = std::iter::empty()
            .chain(response.resources.into_iter().map(|it| (Kind::Resource, it.type_name)))
            .chain(response.data_sources.into_iter().map(|it| (Kind::Data, it.type_name)))
            .chain(
                response.ephemeral_resources.into_iter().map(|it| (Kind::Ephemeral, it.type_name)),
            )
            .chain(response.functions.into_iter().map(|it| (Kind::Function, it.name)))
            .chain(response.list_resources.into_iter().map(|it| (Kind::List, it.type_name)))
            .chain(response.actions.into_iter().map(|it| (Kind::Action, it.type_name)))
            .chain(response.state_stores.into_iter().map(|it| (Kind::StateStore, it.type_name)));
        let mut subjects: Vec<_> = names.map(|(kind, name)| Subject::new(kind, name)).collect();
        subjects.sort();
        Ok(reply(response.diagnostics, subjects))
    }
}

impl Wire for CallFunction {
    fn requests(&self) -> Result<Vec<Bytes>, String> {
        let arguments = self.arguments.iter().filter_map(send_value).collect();
        Ok(vec![encode(&v6::call_function::Request { name: self.name.to_string(), arguments })])
    }

    fn reply(&self, messages: Vec<Bytes>, _: u8) -> Result<Reply<Self::Body>, String> {
        let response: v6::call_function::Response = decode_only(messages)?;
        let diagnostics = response.error.map(function_error).into_iter().collect();
        Ok(Reply { diagnostics, body: value(response.result) })
    }
}

impl Wire for Validate {
    fn requests(&self) -> Result<Vec<Bytes>, String> {
        let (type_name, config) = (self.subject.name.to_string(), send_value(&self.config));
        let request = match self.subject.kind {
            Kind::Provider | Kind::Function => {
                encode(&v6::validate_provider_config::Request { config })
            }
            Kind::Resource => {
                let client_capabilities = send_capabilities(self.capabilities);
                encode(&v6::validate_resource_config::Request {
                    type_name,
                    config,
                    client_capabilities,
                })
            }
            Kind::List => encode(&v6::validate_list_resource_config::Request {
                type_name,
                config,
                include_resource_object: self
                    .list_options
                    .as_ref()
                    .and_then(|it| send_value(&it.0)),
                limit: self.list_options.as_ref().and_then(|it| send_value(&it.1)),
            }),
            // These four requests are alike on the wire.
            Kind::Data | Kind::Ephemeral | Kind::Action | Kind::StateStore => {
                encode(&v6::validate_data_resource_config::Request { type_name, config })
            }
        };
        Ok(vec![request])
    }

    fn reply(&self, messages: Vec<Bytes>, _: u8) -> Result<Reply<Self::Body>, String> {
        // Only the provider's own reply numbers its diagnostics differently.
        let diagnostics = match self.subject.kind {
            Kind::Provider | Kind::Function => {
                decode_only::<v6::validate_provider_config::Response>(messages)?.diagnostics
            }
            _ => decode_only::<v6::validate_resource_config::Response>(messages)?.diagnostics,
        };
        Ok(reply(diagnostics, ()))
    }
}

//! From a method's name to its handler. Methods that a fault can touch go by way of [`Faults`].

use bytes::Bytes;
use prost::Message;
use tonic::Status;

use crate::call::Call;
use crate::faults::{Faults, apply, kinds, plan, process, schema, state};
use crate::provider::{
    Protocol, Provider, action, data, functions, lease, list, migration, schemas, store,
};
use crate::v5;

type Replies = Result<Vec<Bytes>, Status>;

pub fn dispatch(
    provider: &Provider,
    faults: &Faults,
    call: &Call,
    name: &str,
    input: Vec<Bytes>,
) -> Replies {
    let unimplemented = || Status::unimplemented(format!("the provider has no method {name}"));
    let is_6 = provider.protocol == Protocol::V6;
    let name = if is_6 { name } else { v5::name_in_6(name).ok_or_else(unimplemented)? };
    let hooks = faults.around(provider, call);
    let first = || input.first().cloned().ok_or_else(|| Status::internal("no request was sent"));

    match name {
        "GetMetadata" => one(schemas::metadata(provider)),
        "GetProviderSchema" if is_6 => one(schema::describe(&hooks)),
        "GetProviderSchema" => one(v5::schemas(schema::describe(&hooks)).map_err(malformed)?),
        "GetResourceIdentitySchemas" => one(schema::describe_identities(&hooks)),
        "GetFunctions" => one(functions::describe()),
        "ValidateProviderConfig" => one(provider.validate_provider(&decode(first()?)?)),
        "ConfigureProvider" => one(process::configure(&hooks, &decode(first()?)?)),
        "StopProvider" => one(process::stop(&hooks)),

        "ValidateResourceConfig" => one(process::validate_resource(&hooks, &decode(first()?)?)),
        "UpgradeResourceState" => one(state::upgrade_state(&hooks, &decode(first()?)?)),
        "UpgradeResourceIdentity" => one(state::upgrade_identity(&hooks, &decode(first()?)?)),
        "ReadResource" => one(state::read(&hooks, &decode(first()?)?)),
        "PlanResourceChange" => one(plan::plan(&hooks, decode(first()?)?)?),
        "ApplyResourceChange" => one(apply::apply(&hooks, decode(first()?)?)),
        "ImportResourceState" => one(state::import(&hooks, &decode(first()?)?)),
        "GenerateResourceConfig" => one(migration::generate_config(provider, &decode(first()?)?)),
        "MoveResourceState" => one(state::move_state(&hooks, &decode(first()?)?)),

        "ValidateDataResourceConfig" => one(data::validate(provider, &decode(first()?)?)),
        "ReadDataSource" => one(kinds::read_data(&hooks, &decode(first()?)?)),
        "CallFunction" => one(kinds::call_function(&hooks, &decode(first()?)?)),

        "ValidateEphemeralResourceConfig" => one(lease::validate(provider, &decode(first()?)?)),
        "OpenEphemeralResource" => one(kinds::open_lease(&hooks, &decode(first()?)?)),
        "RenewEphemeralResource" => one(lease::renew(&decode(first()?)?)),
        "CloseEphemeralResource" => one(kinds::close_lease(&hooks, &decode(first()?)?)),

        "ValidateListResourceConfig" => one(list::validate(provider, &decode(first()?)?)),
        "ListResource" => many(kinds::list(&hooks, &decode(first()?)?)),
        "ValidateActionConfig" => one(action::validate(provider, &decode(first()?)?)),
        "PlanAction" => one(kinds::plan_action(&hooks, &decode(first()?)?)),
        "InvokeAction" => many(kinds::invoke_action(&hooks, &decode(first()?)?)),

        _ if !is_6 => Err(unimplemented()),
        "ValidateStateStoreConfig" => one(store::validate(provider, &decode(first()?)?)),
        "ConfigureStateStore" => one(kinds::configure_store(&hooks, &decode(first()?)?)),
        "GetStates" => one(store::states(provider, &decode(first()?)?)),
        "ReadStateBytes" => many(kinds::read_stored(&hooks, &decode(first()?)?)),
        "WriteStateBytes" => {
            let chunks: Vec<_> = input.into_iter().map(decode).collect::<Result<_, _>>()?;
            one(store::write(provider, &chunks))
        }
        "DeleteState" => one(store::delete(provider, &decode(first()?)?)),
        "LockState" => one(store::lock(provider, &decode(first()?)?)),
        "UnlockState" => one(store::unlock(provider, &decode(first()?)?)),
        _ => Err(unimplemented()),
    }
}

fn decode<M: Message + Default>(message: Bytes) -> Result<M, Status> {
    M::decode(message).map_err(malformed)
}

fn malformed(error: prost::DecodeError) -> Status {
    Status::internal(error.to_string())
}

fn one(reply: impl Message) -> Replies {
    many(vec![reply])
}

fn many(replies: Vec<impl Message>) -> Replies {
    Ok(replies.iter().map(|reply| reply.encode_to_vec().into()).collect())
}

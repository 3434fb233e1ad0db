//! From a method's name to its handler. Methods that a fault can touch go by way of [`Faults`].

use bytes::Bytes;
use prost::Message;
use tonic::Status;

use crate::call::Call;
use crate::faults::Faults;
use crate::provider::{Protocol, Provider};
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
        "GetMetadata" => one(provider.metadata()),
        "GetProviderSchema" if is_6 => one(hooks.schemas()),
        "GetProviderSchema" => one(v5::schemas(hooks.schemas()).map_err(malformed)?),
        "GetResourceIdentitySchemas" => one(hooks.identity_schemas()),
        "GetFunctions" => one(provider.functions()),
        "ValidateProviderConfig" => one(provider.validate_provider(&decode(first()?)?)),
        "ConfigureProvider" => one(hooks.configure(&decode(first()?)?)),
        "StopProvider" => one(hooks.stop()),

        "ValidateResourceConfig" => one(hooks.validate_resource(&decode(first()?)?)),
        "UpgradeResourceState" => one(hooks.upgrade_state(&decode(first()?)?)),
        "UpgradeResourceIdentity" => one(hooks.upgrade_identity(&decode(first()?)?)),
        "ReadResource" => one(hooks.read(&decode(first()?)?)),
        "PlanResourceChange" => one(hooks.plan(decode(first()?)?)?),
        "ApplyResourceChange" => one(hooks.apply(decode(first()?)?)),
        "ImportResourceState" => one(hooks.import(&decode(first()?)?)),
        "GenerateResourceConfig" => one(provider.generate_config(&decode(first()?)?)),
        "MoveResourceState" => one(hooks.move_state(&decode(first()?)?)),

        "ValidateDataResourceConfig" => one(provider.validate_data(&decode(first()?)?)),
        "ReadDataSource" => one(hooks.read_data(&decode(first()?)?)),
        "CallFunction" => one(hooks.call_function(&decode(first()?)?)),

        "ValidateEphemeralResourceConfig" => one(provider.validate_lease(&decode(first()?)?)),
        "OpenEphemeralResource" => one(hooks.open_lease(&decode(first()?)?)),
        "RenewEphemeralResource" => one(provider.renew_lease(&decode(first()?)?)),
        "CloseEphemeralResource" => one(hooks.close_lease(&decode(first()?)?)),

        "ValidateListResourceConfig" => one(provider.validate_list(&decode(first()?)?)),
        "ListResource" => many(hooks.list(&decode(first()?)?)),
        "ValidateActionConfig" => one(provider.validate_action(&decode(first()?)?)),
        "PlanAction" => one(hooks.plan_action(&decode(first()?)?)),
        "InvokeAction" => many(hooks.invoke_action(&decode(first()?)?)),

        _ if !is_6 => Err(unimplemented()),
        "ValidateStateStoreConfig" => one(provider.validate_store(&decode(first()?)?)),
        "ConfigureStateStore" => one(hooks.configure_store(&decode(first()?)?)),
        "GetStates" => one(provider.stored_states(&decode(first()?)?)),
        "ReadStateBytes" => many(hooks.read_stored(&decode(first()?)?)),
        "WriteStateBytes" => {
            let chunks: Vec<_> = input.into_iter().map(decode).collect::<Result<_, _>>()?;
            one(provider.write_stored(&chunks))
        }
        "DeleteState" => one(provider.delete_stored(&decode(first()?)?)),
        "LockState" => one(provider.lock_stored(&decode(first()?)?)),
        "UnlockState" => one(provider.unlock_stored(&decode(first()?)?)),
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

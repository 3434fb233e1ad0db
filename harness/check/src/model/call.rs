//! Requests and replies, the same for protocols 5 and 6.
//!
//! Values stay encoded here: whether they decode is one of the things that get judged.

use std::collections::BTreeMap;
use std::time::SystemTime;

use bytes::Bytes;
use cty::{Path, Text};

use super::schema::{Defect, IdentitySchema, ProviderSchema};
use super::{Diagnostic, Kind, Rpc, Subject};

pub trait Call {
    type Body;

    fn rpc(&self) -> Rpc;
}

#[derive(Clone, Debug, Default)]
pub struct Reply<Body> {
    pub diagnostics: Vec<Diagnostic>,
    pub body: Body,
}

impl<Body> Reply<Body> {
    pub fn has_errors(&self) -> bool {
        self.diagnostics.iter().any(Diagnostic::is_error)
    }
}

/// A DynamicValue. One that is absent from a reply is the default, which means null.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Encoded {
    pub msgpack: Bytes,
    pub json: Bytes,
}

/// State as it is stored, under whatever schema was in force then.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct RawState {
    pub json: Bytes,
    pub flatmap: BTreeMap<String, String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ClientCapabilities {
    pub deferral_allowed: bool,
    pub write_only_attributes_allowed: bool,
}

/// The reason for a deferral, as numbered on the wire.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Deferred(pub i32);

impl Deferred {
    pub const PROVIDER_CONFIG_UNKNOWN: Self = Self(2);
}

macro_rules! calls {
    ($($(#[$attribute:meta])* $name:ident { $($field:ident: $ty:ty),* $(,)? } -> $body:ty;)*) => {$(
        $(#[$attribute])*
        #[derive(Clone, Debug)]
        pub struct $name {
            $(pub $field: $ty,)*
        }

        $(#[$attribute])*
        impl Call for $name {
            type Body = $body;

            fn rpc(&self) -> Rpc {
                Rpc::$name
            }
        }
    )*};
}

calls! {
    #[cfg(test)]
    GetMetadata {} -> Vec<Subject>;
    GetProviderSchema {} -> ProviderSchema;
    GetResourceIdentitySchemas {} -> Listing<IdentitySchema>;
    ConfigureProvider {
        terraform_version: String,
        config: Encoded,
        capabilities: ClientCapabilities,
    } -> ();
    UpgradeResourceState { type_name: Text, version: i64, raw_state: RawState } -> Encoded;
    UpgradeResourceIdentity {
        type_name: Text,
        version: i64,
        raw_identity: RawState,
    } -> Option<Encoded>;
    ReadResource {
        type_name: Text,
        current: Object,
        provider_meta: Option<Encoded>,
        capabilities: ClientCapabilities,
    } -> Read;
    PlanResourceChange {
        type_name: Text,
        prior: Object,
        proposed_new_state: Encoded,
        config: Encoded,
        provider_meta: Option<Encoded>,
        capabilities: ClientCapabilities,
    } -> Planned;
    ApplyResourceChange {
        type_name: Text,
        prior_state: Encoded,
        planned: Object,
        config: Encoded,
        provider_meta: Option<Encoded>,
    } -> Applied;
    ImportResourceState {
        type_name: Text,
        id: String,
        identity: Option<Encoded>,
        capabilities: ClientCapabilities,
    } -> Imported;
    MoveResourceState {
        source_provider_address: String,
        source_type_name: Text,
        source_schema_version: i64,
        source_state: RawState,
        source_private: Bytes,
        source_identity: Option<RawState>,
        source_identity_schema_version: i64,
        target_type_name: Text,
    } -> Object;
    GenerateResourceConfig { type_name: Text, state: Encoded } -> Encoded;
    ReadDataSource {
        type_name: Text,
        config: Encoded,
        provider_meta: Option<Encoded>,
        capabilities: ClientCapabilities,
    } -> DataRead;
    OpenEphemeralResource {
        type_name: Text,
        config: Encoded,
        capabilities: ClientCapabilities,
    } -> Opened;
    RenewEphemeralResource { type_name: Text, private: Option<Bytes> } -> Lease;
    CloseEphemeralResource { type_name: Text, private: Option<Bytes> } -> ();
    /// A function's error arrives as the reply's only diagnostic, its argument as an index path.
    CallFunction { name: Text, arguments: Vec<Encoded> } -> Encoded;
    /// The stream is cancelled at the limit and at the first error, as core does.
    ListResource {
        type_name: Text,
        config: Encoded,
        include_resource_object: bool,
        limit: i64,
    } -> Vec<ListEvent>;
    PlanAction {
        type_name: Text,
        config: Encoded,
        capabilities: ClientCapabilities,
    } -> Option<Deferred>;
    InvokeAction {
        type_name: Text,
        config: Encoded,
        capabilities: ClientCapabilities,
    } -> Vec<ActionEvent>;
    /// Gives the chunk size that the provider chose.
    ConfigureStateStore { type_name: Text, config: Encoded, chunk_size: i64 } -> i64;
    ReadStateBytes { type_name: Text, state_id: String } -> Vec<StateChunk>;
    WriteStateBytes { type_name: Text, state_id: String, bytes: Bytes, chunk_size: usize } -> ();
    /// Gives the lock's id.
    LockState { type_name: Text, state_id: String, operation: String } -> String;
    UnlockState { type_name: Text, state_id: String, lock_id: String } -> ();
    GetStates { type_name: Text } -> Vec<String>;
    DeleteState { type_name: Text, state_id: String } -> ();
}

/// The validate call of any kind that has a block.
#[derive(Clone, Debug)]
pub struct Validate {
    pub subject: Subject,
    pub config: Encoded,
    pub capabilities: ClientCapabilities,
    /// For a list block, its `include_resource` and `limit`.
    pub list_options: Option<(Encoded, Encoded)>,
}

impl Call for Validate {
    type Body = ();

    fn rpc(&self) -> Rpc {
        match self.subject.kind {
            Kind::Provider | Kind::Function => Rpc::ValidateProviderConfig,
            Kind::Resource => Rpc::ValidateResourceConfig,
            Kind::Data => Rpc::ValidateDataResourceConfig,
            Kind::Ephemeral => Rpc::ValidateEphemeralResourceConfig,
            Kind::List => Rpc::ValidateListResourceConfig,
            Kind::Action => Rpc::ValidateActionConfig,
            Kind::StateStore => Rpc::ValidateStateStoreConfig,
        }
    }
}

/// Any method, with its request given field by field under protocol 6's names.
#[derive(Clone, Debug)]
pub struct RawCall {
    pub rpc: Rpc,
    pub fields: Fields,
}

impl Call for RawCall {
    /// One message, or each message of a stream. Diagnostics are moved out of them.
    type Body = Vec<Fields>;

    fn rpc(&self) -> Rpc {
        self.rpc
    }
}

pub type Fields = BTreeMap<String, Field>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Field {
    Bool(bool),
    Int(i64),
    /// Also fits a `bytes` field.
    Text(String),
    Bytes(Bytes),
    /// A DynamicValue. Also fits an identity, which wraps one.
    Value(Encoded),
    Repeated(Vec<Field>),
    /// A nested message, or a map.
    Message(Fields),
}

#[derive(Clone, Debug)]
pub struct Listing<T> {
    pub items: BTreeMap<Text, T>,
    pub defects: Vec<Defect>,
}

/// A resource's state, with what travels beside it.
#[derive(Clone, Debug, Default)]
pub struct Object {
    pub state: Encoded,
    pub private: Bytes,
    pub identity: Option<Encoded>,
}

#[derive(Clone, Debug)]
pub struct Read {
    pub object: Object,
    pub deferred: Option<Deferred>,
}

#[derive(Clone, Debug)]
pub struct Planned {
    pub object: Object,
    pub requires_replace: Vec<Path>,
    pub legacy_type_system: bool,
    pub deferred: Option<Deferred>,
}

#[derive(Clone, Debug)]
pub struct Applied {
    pub object: Object,
    pub legacy_type_system: bool,
}

#[derive(Clone, Debug)]
pub struct Imported {
    /// Each with its type name.
    pub objects: Vec<(Text, Object)>,
    pub deferred: Option<Deferred>,
}

#[derive(Clone, Debug)]
pub struct DataRead {
    pub state: Encoded,
    pub deferred: Option<Deferred>,
}

#[derive(Clone, Debug)]
pub struct Opened {
    pub result: Encoded,
    pub lease: Lease,
    pub deferred: Option<Deferred>,
}

#[derive(Clone, Debug)]
pub struct Lease {
    pub renew_at: Option<SystemTime>,
    pub private: Option<Bytes>,
}

/// One event of a list. Its diagnostics are among the reply's.
#[derive(Clone, Debug)]
pub struct ListEvent {
    pub identity: Option<Encoded>,
    pub resource_object: Option<Encoded>,
    pub has_diagnostics: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ActionEvent {
    Progress,
    /// Its diagnostics are the reply's.
    Completed,
    Undefined,
}

#[derive(Clone, Debug)]
pub struct StateChunk {
    pub bytes: Bytes,
    pub total_length: i64,
}

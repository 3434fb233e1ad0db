//! Everything that the provider declares.

use std::collections::BTreeMap;

use cty::Type;
use proto::v6::resource_identity_schema::IdentityAttribute;
use proto::v6::{self, get_metadata, get_provider_schema, get_resource_identity_schemas};

use super::block::Mode::{Computed, Optional, OptionalComputed, Required, WriteOnly};
use super::block::{Block, Field, Nesting};
use super::names::{DELAY, ECHO, FILES, LEASE, PING, RECORD, THING};
use super::resource::{IDENTITY_VERSION, Resource};
use super::{Protocol, Provider, functions};

pub struct Schemas {
    pub provider: Block,
    pub meta: Block,
    pub resources: [Resource; 3],
    pub echo: Block,
    pub lease: Block,
    pub list: Block,
    pub ping: Block,
    pub files: Block,
}

impl Schemas {
    pub fn new(protocol: Protocol) -> Self {
        let one_string = |about, name| Block::new(about, vec![Field::string(name, Optional)]);
        Self {
            provider: one_string("A provider that touches nothing real.", "label"),
            meta: one_string("What a module says of itself.", "module_name"),
            resources: [thing(protocol), record(), delay()],
            echo: echo(),
            lease: lease(),
            list: one_string("Finds three things whose names start with the prefix.", "prefix"),
            ping: one_string("Reports its message as progress.", "message"),
            files: one_string("Keeps states in files under the working directory.", "namespace"),
        }
    }
}

fn limits() -> Field {
    Field::block("limits", Nesting::Single, vec![Field::new("cpu", Type::Number, Optional)])
}

fn thing(protocol: Protocol) -> Resource {
    let number = |name| Field::new(name, Type::Number, Optional);
    let string = |name| Field::string(name, Optional);
    let mut fields = vec![
        Field::string("id", Computed),
        Field::new("checksum", Type::Number, Computed),
        Field::string("name", Required),
        string("note"),
        number("size"),
        Field::new("enabled", Type::Bool, Optional),
        Field::string("tier", OptionalComputed),
        string("secret").sensitive(),
        Field::string("token_wo", WriteOnly),
        Field::new("aliases", Type::list(Type::String), Optional),
        Field::new("zones", Type::set(Type::String), Optional),
        Field::new("tags", Type::map(Type::String), Optional),
        Field::block("rule", Nesting::List, vec![number("port")]),
        Field::block("mount", Nesting::Set, vec![Field::string("path", Required)]),
        Field::block("route", Nesting::Map, vec![string("target")]),
        limits(),
    ];
    if protocol == Protocol::V6 {
        fields.extend([
            Field::nested("owner", Nesting::Single, vec![string("team")]),
            Field::nested("disks", Nesting::List, vec![number("size")]),
            Field::nested("links", Nesting::Map, vec![string("target")]),
        ]);
    }
    let block = Block::new("Has one of every kind of attribute and block.", fields);
    Resource { name: THING, version: 1, has_identity: true, block }
}

fn record() -> Resource {
    let fields = vec![
        Field::string("id", Computed),
        Field::new("checksum", Type::Number, Computed),
        Field::string("name", Required),
        Field::string("note", Optional),
        limits(),
    ];
    let block = Block::new("A smaller thing, to which a thing can be moved.", fields);
    Resource { name: RECORD, version: 0, has_identity: false, block }
}

fn delay() -> Resource {
    let fields = vec![Field::string("id", Computed), Field::string("duration", Optional)];
    let block = Block::new("Takes its duration to create, 100ms by default.", fields);
    Resource { name: DELAY, version: 0, has_identity: false, block }
}

fn echo() -> Block {
    let fields = vec![
        Field::string("text", Required),
        Field::string("upper", Computed),
        Field::new("stats", Type::object([("length", Type::Number)]), Computed),
        Field::string("label", Computed),
        Field::string("module_name", Computed),
    ];
    Block::new("Repeats its text, the provider's label and the module's name.", fields)
}

fn lease() -> Block {
    let fields = vec![
        Field::string("name", Required),
        Field::string("scope", Optional),
        Field::string("renew_after", Optional),
        Field::string("token", Computed).sensitive(),
    ];
    Block::new("A token that wants renewing, every minute by default.", fields)
}

pub fn describe(provider: &Provider) -> get_provider_schema::Response {
    let all = &provider.schemas;
    let only = |name: &str, block: &Block| BTreeMap::from([(name.to_owned(), block.schema(0))]);
    let resource = |item: &Resource| (item.name.to_owned(), item.block.schema(item.version));
    let ping = v6::ActionSchema { schema: Some(all.ping.schema(0)) };
    get_provider_schema::Response {
        provider: Some(all.provider.schema(0)),
        provider_meta: Some(all.meta.schema(0)),
        resource_schemas: all.resources.iter().map(resource).collect(),
        data_source_schemas: only(ECHO, &all.echo),
        ephemeral_resource_schemas: only(LEASE, &all.lease),
        list_resource_schemas: only(THING, &all.list),
        action_schemas: BTreeMap::from([(PING.to_owned(), ping)]),
        state_store_schemas: match provider.protocol {
            Protocol::V5 => BTreeMap::new(),
            Protocol::V6 => only(FILES, &all.files),
        },
        functions: functions::describe().functions,
        server_capabilities: Some(v6::ServerCapabilities {
            plan_destroy: true,
            get_provider_schema_optional: true,
            move_resource_state: true,
            generate_resource_config: true,
        }),
        diagnostics: Vec::new(),
    }
}

pub fn describe_identities(provider: &Provider) -> get_resource_identity_schemas::Response {
    let id = IdentityAttribute {
        name: "id".to_owned(),
        r#type: Type::String.to_json().into(),
        required_for_import: true,
        ..Default::default()
    };
    let schema =
        v6::ResourceIdentitySchema { version: IDENTITY_VERSION, identity_attributes: vec![id] };
    let identified = provider.schemas.resources.iter().filter(|resource| resource.has_identity);
    get_resource_identity_schemas::Response {
        identity_schemas: identified.map(|item| (item.name.into(), schema.clone())).collect(),
        diagnostics: Vec::new(),
    }
}

pub fn metadata(provider: &Provider) -> get_metadata::Response {
    use get_metadata::*;

    fn names<S, M>(schemas: BTreeMap<String, S>, entry: fn(String) -> M) -> Vec<M> {
        schemas.into_keys().map(entry).collect()
    }
    let all = describe(provider);
    Response {
        server_capabilities: all.server_capabilities,
        resources: names(all.resource_schemas, |type_name| ResourceMetadata { type_name }),
        data_sources: names(all.data_source_schemas, |type_name| DataSourceMetadata { type_name }),
        ephemeral_resources: names(all.ephemeral_resource_schemas, |type_name| {
            EphemeralResourceMetadata { type_name }
        }),
        list_resources: names(all.list_resource_schemas, |type_name| ListResourceMetadata {
            type_name,
        }),
        state_stores: names(all.state_store_schemas, |type_name| StateStoreMetadata { type_name }),
        actions: names(all.action_schemas, |type_name| ActionMetadata { type_name }),
        functions: names(all.functions, |name| FunctionMetadata { name }),
        diagnostics: Vec::new(),
    }
}

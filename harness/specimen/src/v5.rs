//! What protocol 5 does differently: six method names, and the numbering of schema attributes.

use std::collections::BTreeMap;

use prost::{DecodeError, Message};
use proto::{v5, v6};

/// Protocol 5's name, then protocol 6's.
const RENAMED: [(&str, &str); 6] = [
    ("GetSchema", "GetProviderSchema"),
    ("PrepareProviderConfig", "ValidateProviderConfig"),
    ("ValidateResourceTypeConfig", "ValidateResourceConfig"),
    ("ValidateDataSourceConfig", "ValidateDataResourceConfig"),
    ("Configure", "ConfigureProvider"),
    ("Stop", "StopProvider"),
];

/// Protocol 6's name for a method, or nothing for a name that only protocol 6 has.
pub fn name_in_6(name: &str) -> Option<&str> {
    match RENAMED.iter().find(|(old, new)| name == *old || name == *new) {
        Some((old, new)) => (name == *old).then_some(new),
        None => Some(name),
    }
}

pub fn schemas(
    all: v6::get_provider_schema::Response,
) -> Result<v5::get_provider_schema::Response, DecodeError> {
    let map = |schemas: BTreeMap<String, v6::Schema>| {
        schemas.into_iter().map(|(name, item)| (name, schema(item))).collect()
    };
    let action = |item: v6::ActionSchema| v5::ActionSchema { schema: item.schema.map(schema) };
    let alike = v6::get_provider_schema::Response {
        functions: all.functions,
        diagnostics: all.diagnostics,
        server_capabilities: all.server_capabilities,
        ..Default::default()
    };
    Ok(v5::get_provider_schema::Response {
        provider: all.provider.map(schema),
        provider_meta: all.provider_meta.map(schema),
        resource_schemas: map(all.resource_schemas),
        data_source_schemas: map(all.data_source_schemas),
        ephemeral_resource_schemas: map(all.ephemeral_resource_schemas),
        list_resource_schemas: map(all.list_resource_schemas),
        action_schemas: all.action_schemas.into_iter().map(|(k, v)| (k, action(v))).collect(),
        ..Message::decode(alike.encode_to_vec().as_slice())?
    })
}

fn schema(schema: v6::Schema) -> v5::Schema {
    v5::Schema { version: schema.version, block: schema.block.map(block) }
}

fn block(block: v6::schema::Block) -> v5::schema::Block {
    v5::schema::Block {
        version: block.version,
        attributes: block.attributes.into_iter().map(attribute).collect(),
        block_types: block.block_types.into_iter().map(nested_block).collect(),
        description: block.description,
        description_kind: block.description_kind,
        deprecated: block.deprecated,
        deprecation_message: block.deprecation_message,
    }
}

fn nested_block(nested: v6::schema::NestedBlock) -> v5::schema::NestedBlock {
    v5::schema::NestedBlock {
        type_name: nested.type_name,
        block: nested.block.map(block),
        nesting: nested.nesting,
        min_items: nested.min_items,
        max_items: nested.max_items,
    }
}

fn attribute(attribute: v6::schema::Attribute) -> v5::schema::Attribute {
    v5::schema::Attribute {
        name: attribute.name,
        r#type: attribute.r#type,
        description: attribute.description,
        description_kind: attribute.description_kind,
        required: attribute.required,
        optional: attribute.optional,
        computed: attribute.computed,
        sensitive: attribute.sensitive,
        write_only: attribute.write_only,
        deprecated: attribute.deprecated,
        deprecation_message: attribute.deprecation_message,
    }
}

//! Faults in schemas. They add a type of their own, so that the other types stay usable.

use cty::Type;
use proto::v6::resource_identity_schema::IdentityAttribute;
use proto::v6::schema::nested_block::NestingMode;
use proto::v6::schema::{Attribute, Block, NestedBlock};
use proto::v6::{self, get_provider_schema, get_resource_identity_schemas};

use super::catalog::{FAULTS, FLAWED};
use super::{Hooks, release};
use crate::provider::names::SHOUT;
use crate::provider::schemas;

pub fn describe(hooks: &Hooks) -> get_provider_schema::Response {
    let mut all = schemas::describe(hooks.provider);
    release::break_schemas(hooks, &mut all);
    if hooks.on("schema-missing") {
        all.provider = None;
    }
    if hooks.on("move-unsupported") {
        all.server_capabilities.get_or_insert_default().move_resource_state = false;
    }
    if hooks.on("schema-function-name") {
        let mut function = all.functions.get(SHOUT).cloned().unwrap_or_default();
        function.parameters.extend_from_within(..);
        all.functions.insert(FLAWED.to_owned(), function);
    }
    let mut flaws = FAULTS.iter().filter(|fault| fault.type_name == FLAWED);
    if flaws.any(|fault| hooks.on(fault.name) && fault.name != "schema-function-name") {
        let version = if hooks.on("schema-negative-version") { -1 } else { 0 };
        let block = Some(flawed_block(hooks));
        all.resource_schemas.insert(FLAWED.to_owned(), v6::Schema { version, block });
    }
    all
}

pub fn describe_identities(hooks: &Hooks) -> get_resource_identity_schemas::Response {
    let mut all = schemas::describe_identities(hooks.provider);
    release::break_identities(hooks, &mut all);
    if hooks.on("schema-identity") {
        let identity_attributes = vec![IdentityAttribute {
            name: "name".to_owned(),
            r#type: Type::String.to_json().into(),
            required_for_import: true,
            optional_for_import: true,
            ..Default::default()
        }];
        let schema = v6::ResourceIdentitySchema { version: 0, identity_attributes };
        all.identity_schemas.insert(FLAWED.to_owned(), schema);
    }
    all
}

fn flawed_block(hooks: &Hooks) -> Block {
    let (list, set) = (NestingMode::List, NestingMode::Set);
    let attributes = [
        ("schema-unparsable", Attribute { r#type: r#""text""#.into(), ..optional("mistyped") }),
        (
            "schema-attribute-mode",
            Attribute { required: true, computed: true, optional: false, ..optional("torn") },
        ),
        ("schema-attribute-type", Attribute { r#type: "".into(), ..optional("untyped") }),
        (
            "schema-deprecation-flag",
            Attribute { deprecation_message: "Use name.".into(), ..optional("title") },
        ),
    ];
    let dynamic = Attribute { r#type: Type::Dynamic.to_json().into(), ..optional("value") };
    let write_only = Attribute { write_only: true, ..optional("value") };
    let blocks = [
        ("schema-block-name", nested("Loud", list, optional("value"))),
        ("schema-nesting-mode", nested("adrift", NestingMode::Invalid, optional("value"))),
        (
            "schema-block-bounds",
            NestedBlock { min_items: 2, max_items: 1, ..nested("tight", list, optional("value")) },
        ),
        ("schema-dynamic-in-set", nested("anything", set, dynamic)),
        ("schema-write-only-in-set", nested("hidden", set, write_only)),
    ];
    Block {
        attributes: [optional("name")].into_iter().chain(chosen(hooks, attributes)).collect(),
        block_types: chosen(hooks, blocks).collect(),
        ..Default::default()
    }
}

fn chosen<T, const N: usize>(
    hooks: &Hooks,
    all: [(&'static str, T); N],
) -> impl Iterator<Item = T> {
    all.into_iter().filter(|(fault, _)| hooks.on(fault)).map(|(_, item)| item)
}

fn optional(name: &str) -> Attribute {
    let r#type = Type::String.to_json().into();
    Attribute { name: name.to_owned(), r#type, optional: true, ..Default::default() }
}

fn nested(name: &str, nesting: NestingMode, attribute: Attribute) -> NestedBlock {
    NestedBlock {
        type_name: name.to_owned(),
        nesting: nesting.into(),
        block: Some(Block { attributes: vec![attribute], ..Default::default() }),
        ..Default::default()
    }
}

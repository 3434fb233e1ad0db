use std::sync::Arc;

use proto::v5;
use proto::v6::schema::{Attribute, Block, NestedBlock, Object};

use super::*;
use crate::plugin::wire::encode;

fn nest(name: &str, nesting: i32, block: Option<Block>) -> NestedBlock {
    NestedBlock { type_name: name.into(), nesting, block, ..Default::default() }
}

fn holding(block_types: Vec<NestedBlock>) -> Block {
    Block { block_types, ..Default::default() }
}

fn convert(block: Block) -> Result<ProviderSchema, String> {
    let provider = Some(v6::Schema { version: 0, block: Some(block) });
    let response = v6::get_provider_schema::Response { provider, ..Default::default() };
    Ok(GetProviderSchema {}.reply(vec![encode(&response)], 6)?.body)
}

#[test]
fn equal_blocks_are_shared_and_each_reports_its_defects() {
    let attribute = |name: &str, ty: &'static str, nested_type| Attribute {
        name: name.into(),
        r#type: ty.into(),
        nested_type,
        ..Default::default()
    };
    let attributes = vec![
        attribute("good", "\"string\"", None),
        attribute("untyped", "", None),
        attribute("junk", "{", None),
        attribute("group", "", Some(Object { nesting: 5, ..Default::default() })),
    ];
    let inner = Block { attributes, ..holding(vec![nest("hollow", 2, None)]) };
    let schema =
        convert(holding(vec![nest("a", 2, Some(inner.clone())), nest("b", 3, Some(inner))]))
            .unwrap();
    let blocks = &schema.provider.block.blocks;
    assert!(Arc::ptr_eq(&blocks["a"].block, &blocks["b"].block));
    assert_eq!(blocks["a"].block.attributes.len(), 1);
    let defects: Vec<_> =
        schema.defects.iter().map(|it| format!("{} {:?}", it.path, it.kind)).collect();
    assert_eq!(defects.len(), 8);
    let expected = [
        "b.untyped TypeAmbiguous",
        "b.junk TypeUnparsable",
        "b.group NestingUndefined(5)",
        "b.hollow BlockMissing",
    ];
    for (defect, start) in defects[4..].iter().zip(expected) {
        assert!(defect.starts_with(start), "{defect}");
    }
}

#[test]
fn nesting_is_accepted_beyond_prosts_limit_and_up_to_ours() {
    let nested = |depth| {
        (0..depth).fold(Block::default(), |inner, _| holding(vec![nest("n", 1, Some(inner))]))
    };
    assert!(convert(nested(blocks::MAX_DEPTH)).is_ok());
    assert!(convert(nested(blocks::MAX_DEPTH + 1)).unwrap_err().contains("deep"));
}

#[test]
fn protocol_5_numbers_its_attribute_fields_differently() {
    let attribute = v5::schema::Attribute {
        name: "a".into(),
        r#type: "\"bool\"".into(),
        write_only: true,
        deprecation_message: "old".into(),
        ..Default::default()
    };
    let block = Some(v5::schema::Block { attributes: vec![attribute], ..Default::default() });
    let resource_schemas = [("t".to_owned(), v5::Schema { version: 3, block })].into();
    let response = v5::get_provider_schema::Response { resource_schemas, ..Default::default() };
    let schema = GetProviderSchema {}.reply(vec![encode(&response)], 5).unwrap().body;
    let attribute = &schema.types[&Subject::new(Kind::Resource, "t")].block.attributes["a"];
    assert_eq!((attribute.write_only, &*attribute.deprecation_message), (true, "old"));
    assert_eq!(schema.defects[0].kind, DefectKind::ProviderSchemaMissing);
}

use super::Nesting::{List, Set};
use super::*;
use crate::model::schema::{ProviderSchema, Schema};
use crate::model::{Kind, Subject};

fn changes(old: Block, new: Block) -> String {
    let provider = |block| {
        let schema = Schema { version: 0, block: std::sync::Arc::new(block) };
        let types = [(Subject::new(Kind::Resource, "a_b"), schema)].into();
        ProviderSchema { types, ..ProviderSchema::default() }
    };
    let found = compare_schemas(&provider(old), &provider(new));
    brief(&found.into_iter().map(|(_, violation)| violation).collect::<Vec<_>>())
}

#[test]
fn flags_may_only_loosen() {
    for (name, was, now, expected) in [
        ("b", "r", "o", ""),
        ("b", "c", "oc", ""),
        ("b", "o", "os", ""),
        ("id", "oc", "c", ""),
        ("b", "oc", "c", "release-not-settable b"),
        ("b", "o", "r", "release-now-required b"),
        ("b", "os", "o", "release-sensitivity-dropped b"),
    ] {
        assert_eq!(changes(block([(name, string(was))]), block([(name, string(now))])), expected);
    }
}

#[test]
fn only_a_computed_object_may_gain_attributes() {
    let with = |flags, names: &[&str]| {
        let object = Type::object(names.iter().map(|name| (*name, Type::String)));
        block([("b", attribute(flags, Shape::Plain(Type::list(object))))])
    };
    assert_eq!(changes(with("c", &["x"]), with("c", &["x", "y"])), "");
    assert_eq!(changes(with("o", &["x"]), with("o", &["x", "y"])), "release-type-changed b");
    assert_eq!(changes(with("c", &["x", "y"]), with("c", &["x"])), "release-type-changed b");
}

#[test]
fn nesting_and_syntax_stay() {
    let blocks = |nesting| with_block(nesting, item());
    assert_eq!(changes(blocks(List), blocks(List)), "");
    assert_eq!(changes(blocks(List), blocks(Set)), "release-type-changed b");
    assert_eq!(changes(blocks(List), with_nested("o", List)), "release-type-changed b");
    assert_eq!(changes(blocks(List), Block::default()), "release-attribute-removed b");
}

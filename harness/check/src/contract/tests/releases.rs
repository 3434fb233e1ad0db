use super::Nesting::{List, Set};
use super::*;
use crate::model::schema::{IdentityAttribute, IdentitySchema, ProviderSchema, Schema};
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

#[test]
fn an_identity_changes_only_with_its_version() {
    let provider = |identity: Option<(i64, &[(&str, Type)])>| {
        let schema = Schema { version: 0, block: Arc::new(item()) };
        let types = [(Subject::new(Kind::Resource, "a_b"), schema)].into();
        let identities = identity.map(|(version, attributes)| {
            let attributes = attributes.iter().map(|(name, ty)| {
                let (ty, is_id) = (ty.clone(), name.ends_with("id"));
                let attribute = IdentityAttribute {
                    ty,
                    required_for_import: is_id,
                    optional_for_import: !is_id,
                };
                ((*name).into(), attribute)
            });
            ("a_b".into(), IdentitySchema { version, attributes: attributes.collect() })
        });
        let identities = identities.into_iter().collect();
        ProviderSchema { types, identities, ..ProviderSchema::default() }
    };
    let id = || ("id", Type::Number);
    let old = provider(Some((1, &[id()])));
    for (new, expected) in [
        (Some((1, &[id()][..])), ""),
        (Some((2, &[("name", Type::Bool)])), ""),
        (Some((0, &[id()])), "error release-version-lowered identity"),
        (None, "error release-version-lowered identity"),
        (Some((1, &[])), "error release-attribute-removed identity.id"),
        (Some((1, &[("id", Type::Bool)])), "error release-type-changed identity.id"),
        (Some((1, &[("id", Type::String)])), "warning release-type-changed identity.id"),
        (Some((1, &[id(), ("zone", Type::String)])), "warning release-type-changed identity.zone"),
        (Some((1, &[id(), ("uid", Type::String)])), "error release-now-required identity.uid"),
    ] {
        let found = compare_schemas(&old, &provider(new));
        let line =
            |(_, it): &(_, Violation)| format!("{} {} {}", it.level().name(), it.rule, it.path);
        assert_eq!(found.iter().map(line).collect::<String>(), expected);
    }
    assert!(compare_schemas(&provider(None), &old).is_empty());
}

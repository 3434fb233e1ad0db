use super::*;
use crate::model::schema::{Defect, DefectKind, Function, IdentitySchema, ProviderSchema, Schema};
use crate::model::{Kind, Subject};

fn judge(change: impl FnOnce(&mut ProviderSchema)) -> String {
    let mut schema = ProviderSchema::default();
    change(&mut schema);
    brief(&check_schema(&schema).into_iter().map(|(_, found)| found).collect::<Vec<_>>())
}

#[test]
fn blocks_of_types_are_validated_but_not_the_providers() {
    let dynamic = || block([("a", attribute("o", Shape::Plain(Type::Dynamic)))]);
    let bounded = |min_items, max_items| {
        let mut schema = with_block(Nesting::List, item());
        for inner in schema.blocks.values_mut() {
            (inner.min_items, inner.max_items) = (min_items, max_items);
        }
        schema
    };
    let clash = Block { blocks: bounded(0, 0).blocks, ..block([("b", string("o"))]) };
    let unflagged = Block { deprecation_message: "Gone".into(), ..item() };
    for (block, expected) in [
        (block([("Odd-Name", string("oc"))]), ""),
        (block([("a", string("rc"))]), "schema-attribute-mode a"),
        (clash, "schema-block-name b"),
        (bounded(2, 0), ""),
        (bounded(2, 1), "schema-block-bounds b"),
        (with_block(Nesting::List, dynamic()), ""),
        (with_block(Nesting::Set, dynamic()), "schema-dynamic-in-set b"),
        (with_nested("o", Nesting::Set), "schema-write-only-in-set b.wo"),
        (with_nested("o", Nesting::Group), "schema-nesting-mode b"),
        (unflagged, "schema-deprecation-flag"),
    ] {
        let schema = Schema { version: 0, block: Arc::new(block) };
        assert_eq!(judge(|all| all.provider = schema.clone()), "");
        let types = [(Subject::new(Kind::Resource, "t"), schema)].into();
        assert_eq!(judge(|all| all.types = types), expected);
    }
}

#[test]
fn the_rest_of_a_schema_is_validated() {
    assert_eq!(judge(|all| all.provider.version = -1), "schema-negative-version");
    for (kind, expected) in [
        (DefectKind::ProviderSchemaMissing, "schema-missing"),
        (DefectKind::BlockMissing, "schema-unparsable"),
        (DefectKind::TypeAmbiguous, "schema-attribute-type"),
    ] {
        let defect = Defect { subject: Subject::new(Kind::Data, "t"), path: path(&[]), kind };
        assert_eq!(judge(|all| all.defects.push(defect)), expected);
    }
    for (version, expected) in [(0, ""), (-1, "schema-identity")] {
        let identity = IdentitySchema { version, ..IdentitySchema::default() };
        assert_eq!(judge(|all| all.identities = [("t".into(), identity)].into()), expected);
    }
    for (name, expected) in [("f_1", ""), ("1f", "schema-function-name")] {
        let function = Function { parameters: vec![], variadic: None, returns: Type::Bool };
        assert_eq!(judge(|all| all.functions = [(name.into(), function)].into()), expected);
    }
}

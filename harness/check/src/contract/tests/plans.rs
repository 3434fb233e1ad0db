use super::Nesting::{List, Map, Set, Single};
use super::*;

fn plan(schema: &Block, config: Json, planned: Json) -> String {
    brief(&check_plan(schema, &schema.null(), &b(schema, config), &b(schema, planned), false))
}

#[test]
fn attributes_follow_the_configuration() {
    for (flags, config, planned, expected) in [
        ("o", json!("x"), json!("x"), ""),
        ("o", json!("x"), json!("y"), "plan-differs-from-config b"),
        ("oc", json!("?"), json!("y"), "plan-differs-from-config b"),
        ("c", json!("x"), json!("y"), ""),
        ("o", json!(null), json!("?"), "plan-sets-non-computed b"),
        ("oc", json!(null), json!("?"), ""),
        ("ow", json!("x"), json!(null), ""),
        ("ow", json!("x"), json!("x"), "write-only-returned b"),
    ] {
        assert_eq!(plan(&block([("b", string(flags))]), config, planned), expected);
    }
}

#[test]
fn the_prior_value_may_stand_for_a_configured_one_only() {
    let schema = block([("b", string("o"))]);
    let old = b(&schema, json!("old"));
    assert_eq!(check_plan(&schema, &old, &b(&schema, json!("new")), &old, false), []);
    let found = check_plan(&schema, &old, &b(&schema, json!(null)), &old, true);
    assert_eq!(brief(&found), "plan-sets-non-computed b");
    assert_eq!((found[0].level(), found[0].stops_core()), (Level::Warning, false));
}

#[test]
fn blocks_follow_the_configuration() {
    for (nesting, config, planned, expected) in [
        (Single, json!({}), json!({"id": "?"}), ""),
        (Single, json!({}), json!(null), "plan-presence-changed b"),
        (List, json!("?"), json!("?"), ""),
        (List, json!("?"), json!([]), "plan-resolves-unknown-block b"),
        (List, json!([]), json!("?"), "plan-block-unknown b"),
        (List, json!([]), json!(null), "plan-block-null b"),
        (List, json!([]), json!([{}]), "plan-block-count-changed b"),
        (List, json!([{}]), json!(["?"]), "plan-block-element-unknown b[0]"),
        (List, json!([{"a": "x"}]), json!([{}]), "plan-differs-from-config b[0].a"),
        (Set, json!([]), json!([{"a": "x"}]), ""),
        (Set, json!([{}]), json!(["?"]), "plan-block-element-unknown b[*]"),
        (Map, json!({"k": {}}), json!({"k": {"id": "1"}}), ""),
        (
            Map,
            json!({"k": {}}),
            json!({"l": {}}),
            r#"plan-block-keys-changed b["l"]; plan-block-keys-changed b["k"]"#,
        ),
    ] {
        assert_eq!(plan(&with_block(nesting, item()), config, planned), expected);
    }
}

#[test]
fn nested_attributes_follow_the_configuration() {
    for (nesting, config, planned, expected) in [
        (Single, json!({}), json!("?"), "plan-nested-unknown b"),
        (Single, json!("?"), json!({"a": "?", "key": "?"}), ""),
        (List, json!("?"), json!([]), "plan-nested-count-changed b"),
        (List, json!([{}]), json!([null]), "value-crashes-core b[0]"),
        (Set, json!("?"), json!([]), ""),
        (Set, json!([{"a": "?"}, {}]), json!([{}]), ""),
        (Set, json!([{"a": "x"}, {}]), json!([{}]), "plan-nested-count-changed b"),
        (Map, json!({"k": {}}), json!({"k": {"id": "?"}}), ""),
        (
            Map,
            json!({"k": {}}),
            json!({"l": {}}),
            r#"plan-nested-keys-changed b["l"]; plan-nested-keys-changed b["k"]"#,
        ),
    ] {
        assert_eq!(plan(&with_nested("o", nesting), config, planned), expected);
    }
}

#[test]
fn a_null_element_beside_sensitive_attributes_crashes_core() {
    let schema = with_nested("oc", Set);
    for (config, level) in [(json!(null), Level::Error), (json!([null]), Level::Warning)] {
        let (config, planned) = (b(&schema, config), b(&schema, json!([null])));
        let found = check_plan(&schema, &schema.null(), &config, &planned, true);
        assert_eq!((&*brief(&found), found[0].level()), ("value-crashes-core b[*]", level));
    }
}

#[test]
fn messages_show_values_but_no_secrets() {
    let said = |schema: &Block, config, planned| {
        let (config, planned) = (b(schema, config), b(schema, planned));
        let found = check_plan(schema, &schema.null(), &config, &planned, false);
        found.iter().map(|v| format!("{}: {}\n", v.path, v.message)).collect::<String>()
    };
    assert_eq!(
        said(&block([("b", string("o"))]), json!("b"), json!("a")),
        "b: planned \"a\" where the configuration has \"b\"\n"
    );
    for text in [
        said(&with_block(Single, item()), json!({"key": "hush", "wo": "hush"}), json!(null)),
        said(&with_nested("os", Map), json!({"hush": {"a": "hush"}}), json!({"hush": {}})),
    ] {
        assert!(text.contains("(sensitive value)") && !text.contains("hush"), "{text}");
    }
}

#[test]
fn a_plan_has_the_schemas_type_and_can_be_saved() {
    let schema = block([("b", attribute("oc", Shape::Plain(Type::Number)))]);
    let infinite = Value::object([("b", Value::Number(cty::Number::infinity(false)))]);
    let (null, empty) = (schema.null(), schema.empty_value());
    assert_eq!(check_plan_shape(&schema, &empty), []);
    assert_eq!(check_plan_shape(&schema, &Value::int(1))[0].rule, Rule::PlanWrongType);
    for (config, level) in [(&empty, Level::Error), (&infinite, Level::Warning)] {
        let found = check_plan(&schema, &null, config, &infinite, true);
        assert_eq!(brief(&found), "state-unsaveable b");
        assert_eq!((found[0].level(), found[0].stops_core()), (level, true));
    }
    assert_eq!(check_destroy_plan(&schema, &null), []);
    assert_eq!(brief(&check_destroy_plan(&schema, &empty)), "plan-destroy-not-null");
}

#[test]
fn replacement_paths_must_resolve_and_count_when_they_change() {
    let schema = item();
    let (prior, planned) = (value(&schema, json!({"a": "x"})), value(&schema, json!({"a": "?"})));
    let paths = [path(&["a"]), path(&["id"]), path(&["wo"])];
    assert_eq!(
        replace_paths(&schema, &prior, &planned, &paths),
        Ok(vec![path(&["a"]), path(&["wo"])])
    );
    assert!(replace_paths(&schema, &prior, &planned, &[path(&["nope"])]).is_err());
    assert_eq!(replace_paths(&schema, &schema.null(), &planned, &[path(&["nope"])]), Ok(vec![]));
}
